"""Playing one or two runs on one clock. It knows nothing of widgets."""

import math
import weakref
from contextlib import suppress

import numpy as np

from hyperagents.app.state.setup import MOST_EVENTS, Setup, Side
from hyperagents.core.history import History
from hyperagents.core.limits import Budget
from hyperagents.model.engine import NoFurtherEventError
from hyperagents.scenes.beats import Beat
from hyperagents.scenes.narration import narrate

FAST_FORWARD = 1_000_000
SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 2000, 10_000)
_BUDGET = Budget(memory_gb=1.5)
_EVENTS_A_TICK = 125_000  # of a fast-forward: at most a tenth of a second
_PLAIN_EVENTS_A_TICK = 1_500  # the same, until the rule is compiled
_SECONDS_A_BEAT = 3.5


class Run:
    """A history that can be looked into."""

    def __init__(self, history: History) -> None:
        self.history = history

    @property
    def mean_rate(self) -> float:
        """Events a unit of time."""
        return max(self.history.n_events, 1) / (self.history.end or 1)

    @property
    def is_fast(self) -> bool:
        return True

    def time_of(self, event: int) -> float:
        """When an event happens. It is infinite for one that never does."""
        if event > self.history.n_events:
            self._grow(events=event - self.history.n_events)
        return (
            float(self.history.event_times[event]) if event <= self.history.n_events else math.inf
        )

    def reach(self, time: float, last_event: int) -> float:
        """Grow up to a time or an event, and return the time of whichever comes first."""
        if time == math.inf:
            return self.time_of(last_event)
        if time > self.history.end and last_event > self.history.n_events:
            self._grow(events=last_event - self.history.n_events, until=time)
        return min(time, self.time_of(last_event)) if last_event <= self.history.n_events else time

    def events_by(self, time: float) -> int:
        return int(np.searchsorted(self.history.times, time, side="right"))

    def is_over(self, time: float) -> bool:
        """Whether no event follows that time."""
        return self.events_by(time) == self.history.n_events

    def _grow(self, events: int, until: float | None = None) -> None:
        """A recording has no more to give."""


class Simulation(Run):
    """A growth that is simulated as far as it is looked at."""

    def __init__(self, side: Side, seed: int) -> None:
        self._model = side.model_class(**side.parts(), rng=seed, **side.model_options)
        self._model.budget = _BUDGET
        super().__init__(self._model.history)
        weakref.finalize(self, self._model.discard)

    @property
    def mean_rate(self) -> float:
        """An exploding process gets the rate of a nearly critical one."""
        arrivals = self._model.arrivals
        background = arrivals.typical_rate or 1 / self.time_of(1) or 1.0
        return background / (1 - min(arrivals.branching_ratio, 0.9))

    @property
    def is_fast(self) -> bool:
        return self._model.scheduler.is_compiled()

    def is_over(self, time: float) -> bool:
        return super().is_over(time) and self._model.engine.next_time() == math.inf

    def _grow(self, events: int, until: float | None = None) -> None:
        try:
            with suppress(NoFurtherEventError):  # the other side may still go on
                self._model.grow(events, until=until)
        finally:
            self.history = self._model.history


class Player:
    """The clock of a page, and the ways to move it.

    Where the sides are kept at the same event, the clock is that of the first run alone.
    """

    def __init__(self, setup: Setup) -> None:
        self.runs = [
            Simulation(side, setup.seed) if isinstance(side, Side) else Run(side.history)
            for side in setup.sides
        ]
        self.speed, self._stop, self._calendar = setup.view.speed, setup.stop, setup.calendar
        self.is_by_event = setup.view.together == "event"
        self.clock = 0.0
        self.furthest = 0  # the latest event of the first run that has been shown
        self.is_playing = False
        self._rushing_to, self._leaders = 0, 0
        self._last_time: float | None = None  # to go on to, once the fast-forward has arrived
        self._is_slow = False
        self._beats: list[list[Beat]] = []
        self._beat = 0
        self._beat_due = math.inf  # seconds until an explanation goes on by itself

    @property
    def moments(self) -> list[History]:
        timed = [run.history.at(time=self.clock) for run in self._timed]
        others = (run.history for run in self.runs[len(timed) :])
        return timed + [other.at(event=min(self.event, other.n_events)) for other in others]

    @property
    def event(self) -> int:
        """The latest event of the first run."""
        return self.runs[0].events_by(self.clock)

    @property
    def later_time(self) -> float | None:
        """The clock, if it has moved on since the first run's latest event."""
        if self._rushing_to:
            return self._last_time
        return self.clock if self.clock > self.runs[0].time_of(self.event) else None

    @property
    def leading_event(self) -> int:
        return max(run.events_by(self.clock) for run in self._timed)

    @property
    def destination(self) -> int:
        """The event that a fast-forward is heading for, or else the present one."""
        return self._rushing_to or self.event

    @property
    def beats(self) -> list[Beat | None]:
        """What each run's explanation says now."""
        stories = self._beats or [[] for _ in self.runs]
        return [story[min(self._beat, len(story) - 1)] if story else None for story in stories]

    @property
    def has_further_beat(self) -> bool:
        return self._beat + 1 < max(map(len, self._beats), default=0)

    @property
    def is_moving(self) -> bool:
        return self.is_playing or bool(self._rushing_to)

    @property
    def is_held_back(self) -> bool:
        """Whether a fast-forward is running in plain Python."""
        return bool(self._rushing_to) and self._is_slow

    @property
    def needs_ticks(self) -> bool:
        return self.is_moving or self._beat_due < math.inf

    def play(self) -> None:
        self.pause()
        if self.leading_event >= MOST_EVENTS:
            raise ValueError(
                f"The page stops at {MOST_EVENTS:,} events. A scenario can go further."
            )
        self.is_playing = True

    def pause(self) -> None:
        self.is_playing, self._rushing_to = False, 0
        self._beats, self._beat_due = [], math.inf

    def step(self) -> None:
        """Go to the next event of any run."""
        self.pause()
        self._check_more_to_come(self._timed)
        self._advance(math.inf, 1)

    def back(self) -> None:
        """Go to the previous beat of an explanation, or else to the event before the latest."""
        if self._beats and self._beat:
            self._beat, self._beat_due = self._beat - 1, math.inf
            return
        self.pause()
        latest = max(run.time_of(run.events_by(self.clock)) for run in self._timed)
        just_before = math.nextafter(latest, -math.inf)
        self.clock = max(run.time_of(run.events_by(just_before)) for run in self._timed)

    def seek(self, event: int, time: float | None = None) -> None:
        """Go to an event of the first run, and on to a time before its next event."""
        self.pause()
        self.clock = self.runs[0].time_of(max(0, min(event, self.furthest)))
        if event > self.furthest:
            self.rush(event, leaders=1, time=time)
        else:
            self._linger(time)

    def rush(self, event: int = FAST_FORWARD, leaders: int = 2, time: float | None = None) -> None:
        """Go on, over several ticks, until one of the first `leaders` runs has that many events."""
        self.pause()
        self._rushing_to, self._leaders, self._last_time = min(event, MOST_EVENTS), leaders, time
        self.tick(0)

    def explain(self, *, by_itself: bool) -> None:
        """Show the next beat of the event being explained, or the first of the next event."""
        if self.has_further_beat:
            self._beat += 1
        else:
            before = [moment.n_events for moment in self.moments]
            self.step()
            self._beats = [
                narrate(now, self._calendar) if now.n_events > then else []
                for now, then in zip(self.moments, before, strict=True)
            ]
            self._beat = 0
        self._beat_due = _SECONDS_A_BEAT if by_itself and self.has_further_beat else math.inf

    def tick(self, seconds: float) -> None:
        """Let some seconds of the viewer's time pass."""
        if self._rushing_to:
            self._rush_on()
        elif self.is_playing:
            self._play_on(seconds)
        else:
            self._beat_due -= seconds
            if self._beat_due <= 0:
                self.explain(by_itself=True)

    def _rush_on(self) -> None:
        before, time, leaders = self.clock, math.inf, self._timed[: self._leaders]
        self._is_slow = not all(run.is_fast for run in self.runs)
        events = _PLAIN_EVENTS_A_TICK if self._is_slow else _EVENTS_A_TICK
        for run in leaders:
            last_event = min(self._rushing_to, run.events_by(before) + events)
            time = run.reach(time, last_event)
        if time == math.inf:
            time = max(run.history.end for run in leaders)
        self._advance(max(time, before), events)
        has_arrived = any(run.events_by(self.clock) >= self._rushing_to for run in leaders)
        if not has_arrived and self.leading_event >= MOST_EVENTS:
            self.is_by_event = True  # the other side has exploded, and can't keep time
        elif has_arrived or self.clock == before:
            self.pause()
        if has_arrived:
            self._linger(self._last_time)
        else:
            self._check_more_to_come(leaders)

    def _linger(self, time: float | None) -> None:
        if time is not None and time > self.clock:
            next_time = self.runs[0].time_of(self.event + 1)
            self._advance(min(time, math.nextafter(next_time, 0)), _EVENTS_A_TICK)

    def _play_on(self, seconds: float) -> None:
        """Model time passes evenly, so a burst looks like one. Only an explosion slows it."""
        events, stop = self.speed * seconds, self._stop
        last_event, last_time = MOST_EVENTS, math.inf
        if stop and self.clock < stop.last_time and self.leading_event < (stop.events or math.inf):
            last_event, last_time = min(stop.events or last_event, last_event), stop.last_time
        time = min(self.clock + events / self.runs[0].mean_rate, last_time)
        most_events = min(int(20 * events) + 50, last_event - self.leading_event)
        if most_events > _PLAIN_EVENTS_A_TICK and not all(run.is_fast for run in self.runs):
            most_events = _PLAIN_EVENTS_A_TICK
        self._advance(time, most_events)
        if self.leading_event >= last_event or self.clock >= last_time:
            self.pause()
        elif last_time == math.inf:
            self._check_more_to_come(self._timed)

    def _check_more_to_come(self, runs: list[Run]) -> None:
        """Say so when a simulation has ended. That data ends needs no message."""
        simulations = [run for run in runs if isinstance(run, Simulation)]
        if simulations and all(run.is_over(self.clock) for run in runs):
            self.pause()
            last = max(run.history.n_events for run in simulations)
            raise ValueError(f"The arrivals have no further event after event {last:,}.")

    def _advance(self, time: float, most_events: int) -> None:
        """Move the clock on to `time`, or less if any run would make more events than that."""
        most_events = min(most_events, MOST_EVENTS - self.leading_event)
        if most_events <= 0:
            return
        try:
            for run in self._timed:
                time = run.reach(time, run.events_by(self.clock) + most_events)
            for run in self.runs[len(self._timed) :]:
                run.time_of(self.runs[0].events_by(time))
        except Exception:
            time = min(time, *(run.history.end for run in self._timed))  # show how far it got
            raise
        finally:
            self.clock = time if time < math.inf else max(run.history.end for run in self._timed)
            self.furthest = max(self.furthest, self.event)

    @property
    def _timed(self) -> list[Run]:
        return self.runs[:1] if self.is_by_event else self.runs

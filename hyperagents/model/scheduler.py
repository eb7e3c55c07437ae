"""The order in which everything happens."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from hyperagents.core.compiling.interrupts import interrupts_held
from hyperagents.core.limits import Stop
from hyperagents.model.event import apply_steps

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel

_AGENTS_A_STRETCH = 20_000  # made in about a tenth of a second
_WATCHED_EVENTS_A_STRETCH = 1_000


class Scheduler:
    """Runs a model's events. For each, in this order:

    1. agents step at every multiple of `step_interval` before the event's time;
    2. the clock moves to the event's time, and those whose lifetime ends on the way retire;
    3. the rule's steps are applied;
    4. agents are made for the newborn; their `on_birth` is called, then each `on_join`, and
       then `on_leave` and `on_retire` for what has ended;
    5. the model's `on_event` is called;
    6. agents step, if the event's time is itself a multiple of `step_interval`;
    7. the model collects data, if that is due.

    Where no user's code watches the events, whole stretches of them run in one compiled call.
    """

    def __init__(
        self, model: "GrowthModel", step_interval: float | None, has_on_event: bool
    ) -> None:
        self._model, self._engine, self._population = model, model.engine, model.population
        # As a ratio, so that the third step of 0.1 falls at 0.3 and not just after it
        self._interval = step_interval and Fraction(str(step_interval)).as_integer_ratio()
        self._interrupted: list[int] = []
        self.is_running = False
        self._is_mechanism_alone = model.rule.steps == self._engine.rule.steps
        self.needs_agents = not self._is_mechanism_alone or self._population.has_users_class
        has_hooks = has_on_event or bool(self._population.users_hooks)
        self._is_watched = not self._is_mechanism_alone or has_hooks or step_interval is not None
        self._has_departures = self._engine.rule.has_departures
        self._announced = self._engine.events
        self._agent_steps = 0
        if self._interval:
            self._agent_steps = int(self._engine.clock * self._interval[1] // self._interval[0])

    def is_compiled(self) -> bool:
        """Whether events now run as machine code. It doesn't wait for the compiler."""
        return self._is_mechanism_alone and self._engine.load_loop()

    def step(self) -> None:
        """Run one event."""
        if self._is_watched:
            self._exclusively(self._run_watched_event)
        else:
            self._run_mechanism(self._engine.events + 1)

    def run(self, stop: Stop, pause_every: int | None = None) -> Iterator[None]:
        """Run to the stop, yielding after each stretch and at each multiple of `pause_every`."""
        engine = self._engine
        self._prepare(stop)
        if self._is_watched:
            self._interruptibly(self._finish_what_was_cut_short)
        last_event = engine.events + engine.budget.most_events(stop)
        while engine.events < last_event and engine.next_time() <= stop.last_time:
            engine.check_next_event()
            end = min(last_event, engine.last_event_by(stop.last_time))
            if pause_every:
                end = min(end, (engine.events // pause_every + 1) * pause_every)
            # Enlarging arrays and compiling are slow, and Ctrl-C can stop them here.
            engine.make_room_for_event()
            if self._is_mechanism_alone:
                engine.load_loop((last_event if stop.until is None else end) - engine.events)
            self._interruptibly(self._run_stretch, end)
            yield
        if stop.until is None or (engine.events == last_event and stop.events is not None):
            return
        if engine.next_time() <= stop.until:
            cause = engine.arrivals.warning
            raise engine.budget.out_of_events(self._engine.clock, stop, cause)
        while self._next_agent_step() <= stop.until:
            self._interruptibly(self._step_agents, stop.until, True)
        self._interruptibly(self._move_clock, stop.until)

    def refuse_if_running(self) -> None:
        # Hooks also run outside events: for the starting agents, and after `remove()`.
        if self.is_running or self._population.is_catching_up:
            raise ValueError("A step or a hook can't call step() or grow(): an event is under way.")

    def _prepare(self, stop: Stop) -> None:
        if stop.last_time < self._engine.clock:
            raise ValueError(
                f"until = {stop.until:g} is in the past: the clock is {self._engine.clock:g}."
            )
        if stop.events is not None and stop.until is None:
            if self._population.is_awake:
                self._population.afford(stop.events)
            self._engine.expect(stop.events)

    def _run_stretch(self, last_event: int) -> None:
        engine = self._engine
        if self._is_watched:
            last_event = min(last_event, engine.events + _WATCHED_EVENTS_A_STRETCH)
            while engine.events < last_event and not self._interrupted:
                self._run_watched_event()
            return
        if self._population.is_awake:
            agents_an_event = max(sum(engine.rule.growth_per_event[:2]), 1)
            events = 1 + int(_AGENTS_A_STRETCH / agents_an_event)
            last_event = min(last_event, engine.events + events)
        self._run_mechanism(last_event)

    def _run_mechanism(self, last_event: int) -> None:
        if self._population.is_awake:
            self._population.check_budget()
            self._engine.advance(last_event)
            self._population.catch_up()
        else:
            self._engine.advance(last_event)

    def _run_watched_event(self) -> None:
        self._finish_what_was_cut_short()
        self._engine.check_next_event()
        time = self._engine.next_time()
        if self._interval:
            self._step_agents(time, False)
        if self._interrupted:
            return
        if self._has_departures:
            self._move_clock(time)
        if self._is_mechanism_alone:
            self._run_mechanism(self._engine.events + 1)
        else:
            self._apply_in_python(time)
        self._announce_event()
        if self._interval:
            self._step_agents(time, True)

    def _finish_what_was_cut_short(self) -> None:
        """After an exception, call the hooks that were still due, before the clock moves on."""
        if self.needs_agents or self._population.is_awake:
            self._population.wake()
        self._announce_event()

    def _announce_event(self) -> None:
        if self._announced < self._engine.events:
            self._announced = self._engine.events
            self._model.on_event()

    def _apply_in_python(self, time: float) -> None:
        self._population.check_budget()
        before, self._engine.time = self._engine.time, time
        try:
            apply_steps(self._model)
        finally:
            self._engine.time = before
        self._population.catch_up()

    def _move_clock(self, time: float) -> None:
        if self._has_departures:
            self._engine.pass_time(time)
            if self._population.is_awake:
                self._population.catch_up()
        self._engine.time = time

    def _next_agent_step(self) -> float:
        if not self._interval:
            return math.inf
        return (self._agent_steps + 1) * self._interval[0] / self._interval[1]

    def _step_agents(self, until: float, inclusive: bool) -> None:
        while not self._interrupted:
            time = self._next_agent_step()
            if time > until or (time == until and not inclusive):
                break
            self._move_clock(time)
            self._agent_steps += 1
            self._model.step_agents()

    def _interruptibly(self, run: Callable[..., None], *arguments: object) -> None:
        """Ctrl-C ends the work at its next boundary, and is raised then."""
        with interrupts_held() as interrupted:
            self._interrupted = interrupted
            try:
                self._exclusively(run, *arguments)
            finally:
                self._interrupted = []

    def _exclusively(self, run: Callable[..., None], *arguments: object) -> None:
        self.refuse_if_running()
        self.is_running = True
        try:
            run(*arguments)
        finally:
            self.is_running = False

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"is_running": False, "_interrupted": []}

"""The arrays of one growth: their memory, their event times and the compiled loop over them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hyperagents.arrivals.base import Arrivals, next_block
from hyperagents.core import streams
from hyperagents.core.compiling.interrupts import interrupts_held
from hyperagents.core.history import History
from hyperagents.core.indexes.weights import fitness_of, set_fitness
from hyperagents.core.limits import MOST_ROWS, Budget, BudgetError
from hyperagents.core.log import ENDINGS, EVENTS, NODES, Log, latest_change, log_lengths, new_log
from hyperagents.core.tables import Capacity, Lengths, bytes_for, resized
from hyperagents.model.garbage_collection import before_allocating
from hyperagents.model.start import log_of
from hyperagents.rules import Rule
from hyperagents.rules.mechanism import has_room

_SMALLEST_CAPACITY = 2048


class Engine:
    """Applies a rule's built-in steps at the times of an arrival process. It knows no agents."""

    def __init__(
        self, rule: Rule, arrivals: Arrivals, seed: int, budget: Budget, start: History | None
    ) -> None:
        self.rule, self.arrivals, self.budget = rule, arrivals, budget
        self.log: Log = new_log(rule.starting_hyperedges) if start is None else log_of(start)
        self.capacity = Capacity(*self.log.counts.tolist())
        self.rng = streams.stream(seed, streams.STRUCTURE)
        self.state = rule.new_state(self.rng)
        self._has_departures = rule.has_departures or bool(self.log.endings.counts[ENDINGS])
        self.other_bytes = 0  # what agents take from the same budget
        self._arrival_rng = streams.stream(seed, streams.ARRIVALS)
        self._timed = self.events  # the last event whose time is drawn
        self._excitation = 0.0 if start is None else arrivals.excitation(start.end, start.times)
        self._loop: Callable[[int], int] | None = None
        self._passing: Callable[[float], None] | None = None
        self._start_time = 0.0 if start is None else start.end
        self.time = self._start_time  # the clock, if past the latest change
        self.is_steered = False
        if self._has_departures:
            self.state = rule.with_departures(self.state, self.rng)
        self._lay_out(self.capacity, self.state, self._has_departures)

    @property
    def events(self) -> int:
        return self.log.counts.item(EVENTS)

    @property
    def clock(self) -> float:
        return max(self.time, float(latest_change(self.log)))

    @property
    def in_use(self) -> Capacity:
        return Capacity(self._timed, *self._counts()[NODES:])

    @property
    def array_bytes(self) -> int:
        return self._bytes_for(self.capacity)

    def next_time(self) -> float:
        """The time of the next event. Asking changes nothing."""
        event = self.events + 1
        if event > self._timed:
            self._draw_times()
        return self.log.times.item(event)

    def last_event_by(self, time: float) -> int:
        """The last event due by `time`, as far as times are drawn. It looks at least one ahead."""
        self.next_time()
        ahead = self.log.times[self.events + 1 : self._timed + 1]
        return self.events + int(np.searchsorted(ahead, time, side="right"))

    def advance(self, last_event: int) -> None:
        """Apply at least one event, and at most those up to `last_event`."""
        before = self.log.counts.item(EVENTS)
        if before == self._timed:
            self._draw_times()
        while (self._loop or self.load_loop())(last_event) == before:
            self.make_room_for_event()

    def load_loop(self) -> Callable[[int], int]:
        """Bind the compiled loop to the arrays. The first call on a machine compiles it."""
        if self._loop is None:
            self._loop = self.rule.mechanism.bind_loop(
                self.log, self.state, self.rng, self.capacity
            )
        return self._loop

    def pass_time(self, time: float) -> None:
        """Move the clock to a time no later than the next event, and retire whoever is due."""
        if self._passing is None:
            self._passing = self.rule.mechanism.bind_passing(self.log, self.state, self.rng)
        self._passing(time)
        self.time = time

    def allow_departures(self) -> None:
        if not self._has_departures:
            self._steer(self.rule.with_departures(self.state, self.rng), True)
        self.is_steered = True

    def fitness(self, kind: int, item: int) -> float:
        weights = self.rule.weights_in(self.state, kind)
        return 1.0 if weights is None else fitness_of(weights, item)

    def set_fitness(self, kind: int, item: int, fitness: float) -> None:
        if self.rule.weights_in(self.state, kind) is None:
            if fitness == 1:
                return
            self._steer(self.rule.with_weights(self.state, kind, self.rng), self._has_departures)
        if (weights := self.rule.weights_in(self.state, kind)) is None:
            raise ValueError("This rule never chooses a hyperedge, so a fitness would do nothing.")
        self.is_steered = True
        set_fitness(weights, self.log, item, fitness)

    def expect(self, events: int) -> None:
        """Make room for that many more events in one go, or refuse them at once."""
        growth = (events, *(events * rate for rate in self.rule.growth_per_event))
        expected = [count + more for count, more in zip(self._counts(), growth, strict=True)]
        self._reserve(Capacity(*map(int, expected)), f"{events:,} more events")

    def make_room_for_event(self) -> None:
        self.make_room(*self.rule.mechanism.room(self.log, self.state))

    def make_room(self, nodes: int = 0, hyperedges: int = 0, incidences: int = 0) -> None:
        if not has_room(self.log, self.capacity, nodes, hyperedges, incidences):
            needed = np.add(self.log.counts[NODES:], (nodes, hyperedges, incidences))
            self._reserve(Capacity(0, *needed.tolist()), f"Growing past event {self.events:,}")

    def _draw_times(self) -> None:
        self._reserve(Capacity(self._timed + 1, 0, 0, 0), f"Growing past event {self.events:,}")
        last = min(self._timed + next_block(self._timed), self.capacity.events)
        ahead = self.log.times[self._timed + 1 : last + 1]
        now = max(self.log.times[self._timed], self._start_time)
        with interrupts_held():
            self._excitation = self.arrivals.draw(ahead, now, self._excitation, self._arrival_rng)
            self._timed = last

    def _reserve(self, needed: Capacity, purpose: str) -> None:
        """Enlarge the arrays to at least `needed`, doubling them where the budget allows."""
        if all(need <= have for need, have in zip(needed, self.capacity, strict=True)):
            return
        self.budget.check_memory(self._total_bytes(self._enlarged(needed, 1.0, 1.0)), purpose)
        if max(needed) > MOST_ROWS:
            raise BudgetError(f"{purpose} would pass the limit of {MOST_ROWS:,} incidences or ids.")
        capacity = self._enlarged(needed, 2.0, 1.02, _SMALLEST_CAPACITY)
        for factor in (1.25, 1.03, 1.0):
            if self._total_bytes(capacity) > self.budget.memory_bytes:
                capacity = self._enlarged(needed, factor, 1.0)
        before_allocating(self, self._bytes_for(capacity))
        self._lay_out(capacity, self.state, self._has_departures)

    def _steer(self, state: Any, has_departures: bool) -> None:
        """Take on a state with further indexes. They catch up with the log by themselves."""
        needed = bytes_for((self.log, state), self._lengths(self.capacity, state, has_departures))
        self.budget.check_memory(needed + self.other_bytes, "Steering this model")
        self._lay_out(self.capacity, state, has_departures)

    def _lay_out(self, capacity: Capacity, state: Any, has_departures: bool) -> None:
        log, state = resized((self.log, state), self._lengths(capacity, state, has_departures))
        self._loop = self._passing = None
        self.log, self.state, self.capacity = log, state, capacity
        self._has_departures = has_departures

    def _lengths(self, capacity: Capacity, state: Any, has_departures: bool) -> list[Lengths]:
        return [log_lengths(capacity, has_departures), self.rule.state_lengths(state, capacity)]

    def _enlarged(self, needed: Capacity, factor: float, margin: float, spare: int = 0) -> Capacity:
        def enlarge(need: int, have: int) -> int:
            wanted = int(max(have * factor, need * margin + spare))
            return have if need <= have else max(need, min(wanted, MOST_ROWS))

        return Capacity(*map(enlarge, needed, self.capacity))

    def _total_bytes(self, capacity: Capacity) -> int:
        return self._bytes_for(capacity) + self.other_bytes

    def _bytes_for(self, capacity: Capacity) -> int:
        lengths = self._lengths(capacity, self.state, self._has_departures)
        return bytes_for((self.log, self.state), lengths)

    def _counts(self) -> list[int]:
        return self.log.counts.tolist()

    def __getstate__(self) -> dict[str, Any]:
        lengths = self._lengths(self.in_use, self.state, self._has_departures)
        log, state = resized((self.log, self.state), lengths)
        unbound = {"_loop": None, "_passing": None}
        return vars(self) | {"log": log, "state": state, "capacity": self.in_use} | unbound

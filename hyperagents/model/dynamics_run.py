"""The dynamics of one model: its memory, and the calls that keep it up with the clock."""

import math
from typing import Any, NamedTuple

import numpy as np

from hyperagents.core import streams
from hyperagents.core.attributes.table import CHANGES, record_change
from hyperagents.core.compiling.jit import BoundCall
from hyperagents.core.indexes.living import living_lengths, new_living
from hyperagents.core.log import NODES
from hyperagents.core.tables import Capacity, bytes_for, resized
from hyperagents.dynamics import Dynamics
from hyperagents.dynamics.present import CLOCK, Present
from hyperagents.model.engine import Engine
from hyperagents.rules.declaration_checks import check_state

# Transitions and changes in one call, which then takes a fraction of a second
_COMPILED_STRETCH, _PLAIN_STRETCH = 1 << 19, 2000
_SECONDS_A_ROW = 3e-5  # in plain Python


class _Memory(NamedTuple):
    """For the engine's budget. The run itself would make a cycle, and so outlive `discard`."""

    dynamics: Dynamics
    first_state: Any

    def bytes_for(self, capacity: Capacity) -> int:
        own = bytes_for(self.first_state, self.dynamics.state_lengths(capacity))
        return own + bytes_for(new_living(), living_lengths(capacity))


class DynamicsRun:
    def __init__(self, dynamics: Dynamics, engine: Engine, seed: int, is_given: bool) -> None:
        """`is_given` says that the start has the attributes' values."""
        self.dynamics, self._engine = dynamics, engine
        self._rng = streams.stream(seed, streams.DYNAMICS)
        self._attributes = [engine.attributes[NODES, name] for name in dynamics.attributes]
        self._living, self._state = new_living(), dynamics.new_state()
        check_state(type(dynamics).__name__, self._state)
        self._seen = np.array([one.table.counts[CHANGES] for one in self._attributes], np.int64)
        start = engine.clock
        self._clock = np.array([(start, start, math.nan, -1)], CLOCK)
        self._calls: tuple[list[Any], BoundCall, BoundCall] | None = None
        begins = start if dynamics.begins is None else max(dynamics.begins, start)
        self._begins = math.inf if is_given and begins == start else begins
        engine.memory_users.append(_Memory(dynamics, self._state))
        if self._begins == start:
            self._begin(engine.history().alive(NODES), engine.events)

    @property
    def reached(self) -> float:
        return float(self._clock[0]["reached"])

    def follow(self, until: float) -> bool:
        """Go on towards a time, for a fraction of a second at most. Says whether it got there."""
        engine, goal = self._engine, min(until, self._begins)
        for one in self._attributes:
            engine.make_room_for_changes(one, engine.log.counts.item(NODES) + 1)
        compiled, plain = self._bound()
        unread = engine.log.counts.item(-1) - self._living.seen.item(-1)
        loop = compiled.direct or compiled.compiled(unread * _SECONDS_A_ROW)
        if not (loop or plain.plainly)(goal):
            return False
        # An outbreak at an event's own time comes just after that event.
        if goal == self._begins and (until > goal or engine.next_time() > goal):
            nodes = self._living.nodes
            self._begin(np.sort(nodes.items[: nodes.size[0]]), int(self._clock[0]["event"]))
            return False
        return True

    def _begin(self, nodes: Any, event: int) -> None:
        for name, values in self.dynamics.first_values(nodes, self._rng).items():
            stored = self._engine.attributes[NODES, name]
            self._engine.make_room_for_changes(stored, len(values))
            for node, value in values.items():
                record_change(stored.table, node, stored.coding.encode(value), self._begins, event)
        self._begins = math.inf

    def _bound(self) -> tuple[BoundCall, BoundCall]:
        engine = self._engine
        parts: list[Any] = [engine.log, *(one.labelled_table() for one in self._attributes)]
        if not self._calls or [*map(id, parts)] != [*map(id, self._calls[0])]:
            self._living = resized(self._living, living_lengths(engine.capacity))
            self._state = resized(self._state, self.dynamics.state_lengths(engine.capacity))
            # A process sees places and not texts, and its tables must be of one type.
            tables = tuple(t._replace(labels=np.zeros(len(t.labels), "U1")) for t in parts[1:])
            now = Present(engine.log, self._living, tables, self._seen, self._clock)
            arguments = self.dynamics.process.loop, now, self._state, self._rng
            stretches = _COMPILED_STRETCH, _PLAIN_STRETCH
            self._calls = parts, *(BoundCall(*arguments, most) for most in stretches)  # type: ignore[assignment]
        return self._calls[1:]  # type: ignore[index]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_calls": None}

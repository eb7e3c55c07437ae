"""A rule's built-in steps, and the one compiled loop that applies them."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from numpy.random import Generator

from hyperagents.core.compiling.jit import binder, jitable, named
from hyperagents.core.log import EVENTS, HYPEREDGES, INCIDENCES, NODES, Log, commit
from hyperagents.core.tables import Capacity

BuiltInStep = Callable[[Log, Any, Generator], None]

# The loop returns after about this many rows, some hundredths of a second, so Ctrl-C is heard.
_ROWS_A_CALL = 1 << 20


class Mechanism:
    """The jitable functions of a rule. Each takes the log and the rule's state.

    Parameters
    ----------
    name
        Names the compiled code on disk.
    room
        Gives the most nodes, hyperedges and incidences that the next event can add. Room is
        checked before any draw, so enlarging the arrays never disturbs the random stream.
    open_event
        Brings the state up to date with the log, and adds what every event adds. An event that
        fails is opened again with the same random numbers, which must leave the same state.
    steps
        The steps, in order. Users replace them by name.
    close_event
        What follows all steps, users' too. It is never undone.
    pass_time
        What happens between events, up to a time.
    """

    def __init__(
        self,
        name: str,
        room: Callable[[Log, Any], tuple[int, int, int]],
        open_event: BuiltInStep,
        steps: list[BuiltInStep],
        close_event: BuiltInStep | None = None,
        pass_time: Callable[[Log, Any, Generator, float], None] | None = None,
    ) -> None:
        self.room, self.open_event = room, open_event
        self.steps = {step.__name__: step for step in steps}
        self.close_event = close_event or _do_nothing
        self._name, self._pass_time = name, pass_time or _let_time_pass
        self._binders: dict[str, tuple[Any, Any]] = {}

    def bind_loop(self, log: Log, state: Any, rng: Generator, capacity: Capacity) -> Any:
        """A call that applies events up to a given one, while there is room, and says how far."""
        return self._binders_for(state)[0](log, state, rng, capacity)

    def bind_passing(self, log: Log, state: Any, rng: Generator) -> Any:
        """A call that lets time pass up to a given moment."""
        return self._binders_for(state)[1](log, state, rng)

    def _binders_for(self, state: Any) -> tuple[Any, Any]:
        # A state with a part left out is another type, and needs a cache file of its own.
        name = self._name + "_lean" * any(part is None for part in state)
        if name not in self._binders:
            passing = binder(self._pass_time, f"{name}_passing", float)
            self._binders[name] = binder(self._loop(name), name), passing
        return self._binders[name]

    def _loop(self, name: str) -> Callable[..., int]:
        room, pass_time = self.room, self._pass_time
        apply_event = reduce(_in_turn, [self.open_event, *self.steps.values(), self.close_event])

        @jitable
        @named(name)
        def grow(log: Log, state: Any, rng: Generator, capacity: Capacity, last_event: int) -> int:
            last_row = log.counts[INCIDENCES] + _ROWS_A_CALL
            while log.counts[EVENTS] < last_event and log.counts[INCIDENCES] < last_row:
                nodes, hyperedges, incidences = room(log, state)
                if not has_room(log, capacity, nodes, hyperedges, incidences):
                    break
                pass_time(log, state, rng, log.times[log.counts[EVENTS] + 1])
                apply_event(log, state, rng)
                commit(log)
            return log.counts[EVENTS]

        return grow


@jitable
def _do_nothing(log: Log, state: Any, rng: Generator) -> None:
    pass


@jitable
def _let_time_pass(log: Log, state: Any, rng: Generator, time: float) -> None:
    pass


@jitable
def has_room(log: Log, capacity: Capacity, nodes: int, hyperedges: int, incidences: int) -> bool:
    return (
        log.counts[NODES] + nodes <= capacity.nodes
        and log.counts[HYPEREDGES] + hyperedges <= capacity.hyperedges
        and log.counts[INCIDENCES] + incidences <= capacity.incidences
    )


def _in_turn(first: BuiltInStep, second: BuiltInStep) -> BuiltInStep:
    @jitable
    @named(f"{first.__qualname__}_{second.__qualname__}")
    def in_turn(log: Log, state: Any, rng: Generator) -> None:
        first(log, state, rng)
        second(log, state, rng)

    return in_turn

"""A rule's built-in steps, and the one compiled loop that applies them."""

from collections.abc import Callable
from functools import reduce
from typing import Any

from numpy.random import Generator

from hyperagents.core.jit import binder, jitable, named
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
    """

    def __init__(
        self,
        name: str,
        room: Callable[[Log, Any], tuple[int, int, int]],
        open_event: BuiltInStep,
        steps: list[BuiltInStep],
    ) -> None:
        self.room = room
        self.open_event = open_event
        self.steps = {step.__name__: step for step in steps}
        apply_steps = reduce(_in_turn, steps)

        @jitable
        @named(name)
        def grow(log: Log, state: Any, rng: Generator, capacity: Capacity, last_event: int) -> int:
            """Apply events up to `last_event`, while there is room. Returns the event reached."""
            last_row = log.counts[INCIDENCES] + _ROWS_A_CALL
            while log.counts[EVENTS] < last_event and log.counts[INCIDENCES] < last_row:
                nodes, hyperedges, incidences = room(log, state)
                if not has_room(log, capacity, nodes, hyperedges, incidences):
                    break
                open_event(log, state, rng)
                apply_steps(log, state, rng)
                commit(log)
            return log.counts[EVENTS]

        self.bind = binder(grow, name)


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

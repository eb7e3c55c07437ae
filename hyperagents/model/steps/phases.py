"""The parts of an event that the base rule does, around a user's steps.

Each takes `(log, indexes, living, state, rng, capacity, unused)`. It does nothing and returns False
if the arrays have too little room.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.random import Generator

from hyperagents.core.compiling.jit import Binder, jitable
from hyperagents.core.indexes.index_set import Indexes, update_indexes
from hyperagents.core.indexes.living import Living, update_living
from hyperagents.core.log import Log, commit, drop_repeated_incidences
from hyperagents.core.tables import Capacity
from hyperagents.rules.event_checks import check_rows_against
from hyperagents.rules.mechanism import Mechanism, Room, Step, has_room


class Phases(NamedTuple):
    begin: Binder
    steps: dict[Step, Binder]
    finish: Binder


@functools.lru_cache(64)
def phases_of(mechanism: Mechanism, opens: bool) -> Phases:
    """Unless the rule `opens` its events, they start without its newcomer or hyperedge."""
    room, open_event, close_event = mechanism.room, mechanism.open_event, mechanism.close_event
    is_checked = mechanism.is_users

    @jitable
    def read_the_past(log: Log, indexes: Indexes, living: Living) -> None:
        update_living(living, log, False)  # at every event, or its order would depend on who looks
        update_indexes(indexes, log)

    @jitable
    def begin(log: Log, indexes: Indexes, state: Any, rng: Generator) -> None:
        if opens:
            open_event(log, indexes, state, rng)

    @jitable
    def check(log: Log, indexes: Indexes, living: Living) -> None:
        drop_repeated_incidences(log)
        if is_checked:
            check_rows_against(log, indexes, living)

    @jitable
    def finish(log: Log, indexes: Indexes, state: Any, rng: Generator) -> None:
        close_event(log, indexes, state, rng)
        commit(log)

    def phase(prepare: Callable[..., None], step: Step) -> Binder:
        return Binder(_with_room(prepare, room, step), f"{mechanism.loop.name} {step.__name__}")

    steps = {step: phase(_nothing_to_prepare, step) for step in mechanism.steps.values()}
    return Phases(phase(read_the_past, begin), steps, phase(check, finish))


def _with_room(prepare: Callable[..., None], room: Room, step: Step) -> Callable[..., bool]:
    @jitable
    def phase(
        log: Log,
        indexes: Indexes,
        living: Living,
        state: Any,
        rng: Generator,
        capacity: Capacity,
        unused: int,
    ) -> bool:
        prepare(log, indexes, living)
        nodes, hyperedges, incidences = room(log, indexes, state)
        if not has_room(log, capacity, nodes, hyperedges, incidences):
            return False
        step(log, indexes, state, rng)
        return True

    return phase


@jitable
def _nothing_to_prepare(log: Log, indexes: Indexes, living: Living) -> None:
    pass

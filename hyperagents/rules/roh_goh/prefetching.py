"""An event's two choices are drawn early, so that what they will read can be fetched in time.

It triples the speed of large runs. The fetches are guesses, and never change a result.
"""

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.compiling.prefetch import prefetch
from hyperagents.core.indexes.index_set import Indexes
from hyperagents.core.indexes.living import Living, pool_of
from hyperagents.core.log import (
    EVENTS,
    HYPEREDGES,
    INCIDENCES,
    NODES,
    Log,
    old_hyperedges,
    old_incidences,
    owner_of,
)
from hyperagents.core.tables import Floats
from hyperagents.rules.roh_goh.state import State

AHEAD = 16
_FAR, _NEAR = AHEAD - 1, AHEAD // 2


@jitable
def uniform_for(log: Log, uniforms: Floats, kind: int, events_ahead: int) -> float:
    """The number that decides an event's choice of a node or of a hyperedge."""
    return uniforms[_ring_row(log, events_ahead), kind - NODES]


@jitable
def look_ahead(log: Log, indexes: Indexes, state: State, rng: Generator) -> None:
    for column in range(2):
        state.uniforms[_ring_row(log, _FAR), column] = rng.random()
    rows = old_incidences(log) + _FAR * state.growth_per_event[2]
    if indexes.prefers_degree:
        prefetch(log.node_of, int(uniform_for(log, state.uniforms, NODES, _FAR) * rows))
    if indexes.prefers_size:
        prefetch(log.hyperedge_of, int(uniform_for(log, state.uniforms, HYPEREDGES, _FAR) * rows))
    elif indexes.has_members:
        _fetch_members(log, indexes, state)
    _fetch_living(log, indexes, indexes.living, state)


@jitable
def _ring_row(log: Log, events_ahead: int) -> int:
    return (log.counts[EVENTS] + events_ahead) & (AHEAD - 1)


@jitable
def _fetch_members(log: Log, indexes: Indexes, state: State) -> None:
    count, growth, members = old_hyperedges(log), state.growth_per_event[1], indexes.members
    later = int(uniform_for(log, state.uniforms, HYPEREDGES, _FAR) * (count + _FAR * growth))
    prefetch(members.newest, later)
    prefetch(members.length, later)
    sooner = int(uniform_for(log, state.uniforms, HYPEREDGES, _NEAR) * (count + _NEAR * growth))
    row = members.newest[min(sooner, count - 1)]
    prefetch(members.previous, row)
    prefetch(log.node_of, row)


@jitable
def _fetch_living(log: Log, indexes: Indexes, living: Living | None, state: State) -> None:
    if living is None:
        return
    uniforms = state.uniforms
    for kind, preferential in ((NODES, indexes.prefers_degree), (HYPEREDGES, indexes.prefers_size)):
        among = INCIDENCES if preferential else kind
        pool, growth = pool_of(living, among), state.growth_per_event[among - NODES]
        size = pool.size[0]
        if size:
            later = int(uniform_for(log, uniforms, kind, _NEAR) * (size + _NEAR * growth))
            prefetch(pool.items, later)
            sooner = int(uniform_for(log, uniforms, kind, 3) * (size + 3 * growth))
            item = pool.items[min(sooner, size - 1)]
            lists = living.memberships if kind == NODES else living.members
            prefetch(lists.heads, 4 * (owner_of(log, kind, item) if preferential else item))

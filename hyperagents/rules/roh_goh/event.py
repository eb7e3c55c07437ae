"""A Roh–Goh event as a whole: the newcomer, the paper's two steps, and then the options."""

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.index_set import Indexes
from hyperagents.core.log import (
    INCIDENCES,
    NODES,
    NOTHING,
    Log,
    add_hyperedge,
    add_incidence,
    add_node,
    newcomer,
    old_incidences,
)
from hyperagents.rules.mechanism import Mechanism
from hyperagents.rules.roh_goh.options.lifetimes import retire_until
from hyperagents.rules.roh_goh.options.local_events import apply_local_events
from hyperagents.rules.roh_goh.prefetching import look_ahead
from hyperagents.rules.roh_goh.state import State
from hyperagents.rules.roh_goh.steps import hyperedge_based, node_based


@jitable
def open_event(log: Log, indexes: Indexes, state: State, rng: Generator) -> None:
    notes = state.notes[0]
    notes["chosen_node"], notes["has_skipped"] = NOTHING, False
    look_ahead(log, indexes, state, rng)
    add_node(log)


@jitable
def close_event(log: Log, indexes: Indexes, state: State, rng: Generator) -> None:
    # A newcomer whose steps all found nothing to choose gets a hyperedge of its own.
    if state.notes[0]["has_skipped"] and log.counts[INCIDENCES] == old_incidences(log):
        add_incidence(log, add_hyperedge(log), newcomer(log))
    apply_local_events(log, indexes, indexes.living, state, rng)


@jitable
def pass_time(log: Log, indexes: Indexes, state: State, rng: Generator, until: float) -> None:
    retire_until(log, indexes.living, state, rng, until)


@jitable
def room(log: Log, indexes: Indexes, state: State) -> tuple[int, int, int]:
    """A copy, a fusion and a split each add at most a row for each node."""
    nodes = log.counts[NODES] + 1
    _, _, fuse, split = state.local_probabilities
    return 1, 3, 4 + nodes * ((state.copy_probability > 0) + (fuse > 0) + (split > 0))


MECHANISM = Mechanism([node_based, hyperedge_based], room, open_event, close_event, pass_time)

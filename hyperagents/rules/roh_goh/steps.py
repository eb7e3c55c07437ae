"""Roh and Goh's two steps. Each event has added one node, the newcomer, before they run."""

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.index_set import Indexes
from hyperagents.core.indexes.members import copy_hyperedge
from hyperagents.core.log import NOTHING, Log, add_incidence, link, newcomer
from hyperagents.rules.draws import happens
from hyperagents.rules.roh_goh.choices import choose_old_hyperedge, choose_old_node
from hyperagents.rules.roh_goh.state import State


@jitable
def node_based(log: Log, indexes: Indexes, state: State, rng: Generator) -> None:
    """The newcomer and an old node form a new hyperedge of size 2."""
    node = choose_old_node(log, indexes, state)
    if node != NOTHING:
        link(log, node, newcomer(log))


@jitable
def hyperedge_based(log: Log, indexes: Indexes, state: State, rng: Generator) -> None:
    """The newcomer joins an old hyperedge (M), or a copy of it (C)."""
    hyperedge = choose_old_hyperedge(log, indexes, state, rng)
    if hyperedge == NOTHING:
        return
    if happens(state.copy_probability, rng):
        copy(log, indexes, hyperedge, state.keep_probability, rng)
    else:
        merge(log, hyperedge)


@jitable
def merge(log: Log, hyperedge: int) -> None:
    add_incidence(log, hyperedge, newcomer(log))


@jitable
def copy(
    log: Log, indexes: Indexes, hyperedge: int, keep_probability: float, rng: Generator
) -> None:
    duplicate = copy_hyperedge(log, indexes, hyperedge, keep_probability, rng)
    add_incidence(log, duplicate, newcomer(log))

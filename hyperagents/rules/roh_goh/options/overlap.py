"""Choosing the hyperedge among those of the node that the node-based step chose."""

import math

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.index_set import Indexes
from hyperagents.core.indexes.living import Living, length_of, row_at
from hyperagents.core.indexes.weights import Weights, weight_bound
from hyperagents.core.log import NOTHING, Log
from hyperagents.rules.draws import happens
from hyperagents.rules.roh_goh.state import State


@jitable
def overlapping_hyperedge(
    log: Log, indexes: Indexes, living: Living | None, state: State, rng: Generator
) -> int:
    """With the probability of overlap, one of the chosen node's hyperedges. Otherwise NOTHING.

    A hub has too many to read, so we first try uniform candidates, accepted by weight. Once that
    has cost as much as reading them all would, we read them all. Both ways are exact.
    """
    if living is None:
        return NOTHING
    node = state.notes[0]["chosen_node"]
    if node == NOTHING or not happens(state.overlap_probability, rng):
        return NOTHING
    weights, by_size = indexes.hyperedge_weights, indexes.prefers_size
    hyperedge = _try_candidates(log, living, weights, by_size, node, rng)
    if hyperedge == NOTHING:
        hyperedge = _read_all(log, living, weights, by_size, node, rng)
    return hyperedge


@jitable
def _try_candidates(
    log: Log, living: Living, weights: Weights | None, by_size: bool, node: int, rng: Generator
) -> int:
    degree = length_of(living.memberships, node)
    bound = living.members.longest[0] if by_size else 1.0
    if weights is not None:
        bound = weight_bound(weights)
    for _ in range(degree >> 2):
        hyperedge = log.hyperedge_of[row_at(living.memberships, node, int(rng.random() * degree))]
        if weights is not None:
            weight = weights.tree.leaves[hyperedge]
        else:
            weight = _plain_weight(living, by_size, hyperedge)
        if rng.random() * bound < weight:
            return hyperedge
    return NOTHING


@jitable
def _read_all(
    log: Log, living: Living, weights: Weights | None, by_size: bool, node: int, rng: Generator
) -> int:
    chosen, running, latest = NOTHING, 0.0, -math.inf
    for place in range(length_of(living.memberships, node)):
        hyperedge = log.hyperedge_of[row_at(living.memberships, node, place)]
        if weights is not None:
            weight, born = weights.strength[hyperedge], weights.born[hyperedge]
            if weights.ageing and weight > 0:
                # Ages count from the youngest so far: in the common frame all may have underflowed.
                running *= math.exp(weights.ageing * min(latest - born, 0.0))
                latest = max(latest, born)
                weight *= math.exp(weights.ageing * (born - latest))
        else:
            weight = _plain_weight(living, by_size, hyperedge)
        running += weight
        if rng.random() * running < weight:
            chosen = hyperedge
    return chosen


@jitable
def _plain_weight(living: Living, by_size: bool, hyperedge: int) -> float:
    return length_of(living.members, hyperedge) if by_size else 1.0

"""What the Roh–Goh steps work on, and the choices that they all share."""

import math
from typing import NamedTuple

from numpy.random import Generator

from hyperagents.core.choices import choose_old
from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.chains import Chains
from hyperagents.core.indexes.living import Living, choose_living, length_of, row_at, update_living
from hyperagents.core.indexes.weights import (
    NOTHING,
    Weights,
    choose_by_weight,
    update_weights,
    weight_bound,
)
from hyperagents.core.log import NODES, Log
from hyperagents.core.tables import Floats, Integers

CHOSEN_NODE, HAS_SKIPPED, PLANNED_FOR = range(3)


class Options(NamedTuple):
    has_node_step: bool
    has_hyperedge_step: bool
    prefers_degree: bool
    prefers_size: bool
    copy_probability: float
    keep_probability: float
    overlap_probability: float
    local_probabilities: tuple[float, float, float, float]  # join, leave, fuse, split
    retirement_rates: tuple[float, float]  # of a node, of a hyperedge
    growth_per_event: tuple[float, float, float]


class Extras(NamedTuple):
    """The indexes that some options need. Each is kept only while it `is_on`."""

    living: Living
    weights: tuple[Weights, Weights]  # of nodes, of hyperedges
    marks: Integers
    next_retirement: Floats  # one number


class State(NamedTuple):
    options: Options
    uniforms: Floats  # a ring with a row for each coming event and a column for each choice
    keeps_members: bool
    members: Chains  # for copying while nothing leaves
    # Where this is None, numba compiles none of the code that tests for it.
    extras: Extras | None


@jitable
def update_extras(extras: Extras, log: Log) -> None:
    """Let choices see all that has happened, the open event included."""
    if extras.living.is_on:
        update_living(extras.living, log, True)
    for weights in extras.weights:
        if weights.is_on:
            update_weights(weights, log, True)


@jitable
def choose(log: Log, options: Options, extras: Extras | None, kind: int, uniform: float) -> int:
    """A node or a hyperedge by the rule's weights, or NOTHING."""
    preferential = options.prefers_degree if kind == NODES else options.prefers_size
    if extras is not None:
        weights = extras.weights[0] if kind == NODES else extras.weights[1]
        if weights.is_on:
            return choose_by_weight(weights, uniform)
        if extras.living.is_on:
            return choose_living(extras.living, log, kind, preferential, uniform)
    return choose_old(log, kind, preferential, uniform)


@jitable
def choose_overlapping(log: Log, options: Options, extras: Extras, rng: Generator) -> int:
    """One of the chosen node's hyperedges by the rule's weights, or NOTHING.

    A hub has too many to read, so we first try uniform candidates, accepted by weight. Once that
    has cost as much as reading them all would, we read them all. Both ways are exact.
    """
    lists, node = extras.living.memberships, extras.marks[CHOSEN_NODE]
    degree, weights = length_of(lists, node), extras.weights[1]
    bound = extras.living.members.longest[0] if options.prefers_size else 1.0
    if weights.is_on:
        bound = weight_bound(weights)
    for _ in range(degree >> 2):
        hyperedge = log.hyperedge_of[row_at(lists, node, int(rng.random() * degree))]
        weight = (
            weights.tree.leaves[hyperedge]
            if weights.is_on
            else _strength(options, extras, hyperedge)
        )
        if rng.random() * bound < weight:
            return hyperedge
    chosen, running, latest = NOTHING, 0.0, -math.inf
    for place in range(degree):
        hyperedge = log.hyperedge_of[row_at(lists, node, place)]
        weight = _strength(options, extras, hyperedge)
        if weights.is_on and weights.ageing and weight > 0:
            # Ages count from the youngest so far: in the common frame all may have underflowed.
            born = weights.born[hyperedge]
            running *= math.exp(weights.ageing * min(latest - born, 0.0))
            latest = max(latest, born)
            weight *= math.exp(weights.ageing * (born - latest))
        running += weight
        if rng.random() * running < weight:
            chosen = hyperedge
    return chosen


@jitable
def _strength(options: Options, extras: Extras, hyperedge: int) -> float:
    """A hyperedge's weight without ageing."""
    if extras.weights[1].is_on:
        return extras.weights[1].strength[hyperedge]
    return length_of(extras.living.members, hyperedge) if options.prefers_size else 1.0

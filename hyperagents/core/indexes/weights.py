"""Weights fitness·(count + offset)^alpha·exp(−ageing·age) of the nodes or of the hyperedges.

The count is a degree or a size. The factor exp(−ageing·now) is common to all and cancels, so we
hold strength·exp(ageing·(born − frame)), which time leaves alone. The frame moves up before the
newest weight can overflow, and back if all that is left has underflowed.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hyperagents.core.compiling.jit import compiled, jitable
from hyperagents.core.indexes.sum_tree import (
    SumTree,
    find,
    new_tree,
    rebuild_if_resized,
    sum_up,
    total,
    tree_lengths,
)
from hyperagents.core.log import (
    ENDINGS,
    EVENTS,
    INCIDENCES,
    Log,
    committed,
    owner_of,
    total_after,
)
from hyperagents.core.tables import Capacity, Floats, Ids, Integers, Lengths, no_ids

FITNESS_DISTRIBUTIONS = ("equal", "uniform", "exponential", "lognormal")
NOTHING = -1  # what a choice gives when nothing has positive weight

_RETIRED = -1  # as a count; it falls to −n once the n − 1 before it are known to be retired too
_WIDEST_GAP = 64  # of retired items, that is quicker summed than skipped
_WIDEST_FRAME = 200.0  # exp(200) leaves room for any valid strength
_UNDERFLOW, _TINY_TOTAL = 750.0, 1e-150
_ITEMS, _ROWS, _ENDINGS, _EVENT, _WITH_FITNESS, _POSITIVE, _FIRST_IN_FRAME = range(7)
_FRAME, _BOUND, _TOP_FITNESS = range(3)


class Weights(NamedTuple):
    is_on: bool
    kind: int  # NODES or HYPEREDGES
    alpha: float
    offset: float
    ageing: float
    distribution: int  # of fitness
    fitness_rng: Generator
    marks: Integers  # how far the log is read, and the like
    levels: Floats  # the frame, and bounds on any one weight and fitness
    # By node or hyperedge:
    counts: Ids
    born: Floats
    fitness: Floats
    strength: Floats  # the weight without ageing
    tree: SumTree


def new_weights(
    kind: int, rng: Generator, alpha: float, offset: float, ageing: float, fitness: str = "equal"
) -> Weights:
    """Fitness has a stream of its own, so that an agent may ask for it at any moment."""
    law = (float(alpha), float(offset), float(ageing), FITNESS_DISTRIBUTIONS.index(fitness))
    progress = (np.zeros(7, np.int64), np.zeros(3))
    by_item = (no_ids(), np.zeros(0), np.zeros(0), np.zeros(0), new_tree())
    return Weights._make((True, kind, *law, rng.spawn(1)[0], *progress, *by_item))


def weight_lengths(weights: Weights, capacity: Capacity) -> Lengths:
    if not weights.is_on:
        return {}
    items = capacity[weights.kind]
    by_item = dict.fromkeys(("counts", "born", "fitness", "strength"), items)
    return {**by_item, "tree": tree_lengths(items)}


@jitable
def update_weights(weights: Weights, log: Log, with_open_event: bool) -> None:
    """Read what the log has gained since the last call, whoever wrote it."""
    rebuild_if_resized(weights.tree)
    marks, endings = weights.marks, log.endings
    items = log.counts[weights.kind] if with_open_event else committed(log, weights.kind)
    rows = log.counts[INCIDENCES] if with_open_event else committed(log, INCIDENCES)
    # One loop serves all three kinds of news, so that the tree's code is inlined once.
    while True:
        if marks[_ROWS] < rows:
            item = owner_of(log, weights.kind, marks[_ROWS])
            weights.counts[item] += 1
            marks[_ROWS] += 1
            if item >= marks[_ITEMS] or weights.alpha == 0:
                continue
        elif marks[_ITEMS] < items:
            item = marks[_ITEMS]
            _enter(weights, log, item)
        elif marks[_ENDINGS] < endings.counts[ENDINGS]:
            kind, item = endings.kind[marks[_ENDINGS]], endings.item[marks[_ENDINGS]]
            marks[_ENDINGS] += 1
            if kind == INCIDENCES:
                item = owner_of(log, weights.kind, item)
                weights.counts[item] -= 1
            elif kind == weights.kind:
                weights.counts[item] = _RETIRED
            else:
                continue
        else:
            break
        _reweigh(weights, item)
    if weights.ageing and marks[_POSITIVE] and total(weights.tree) < _TINY_TOTAL:
        youngest = _living_before(weights, marks[_ITEMS])
        while weights.strength[youngest] == 0:
            youngest = _living_before(weights, youngest)
        _move_frame(weights, youngest)


@jitable
def has_weight(weights: Weights) -> bool:
    return total(weights.tree) > 0


@jitable
def choose_by_weight(weights: Weights, uniform: float) -> int:
    return find(weights.tree, uniform * total(weights.tree)) if has_weight(weights) else NOTHING


@jitable
def weight_bound(weights: Weights) -> float:
    """No weight is above this. It is the largest one, unless weights have fallen."""
    return weights.levels[_BOUND]


def fitness_bound(weights: Weights) -> float:
    return weights.levels[_TOP_FITNESS]


@compiled
def fitness_of(weights: Weights, item: int) -> float:
    _draw_fitness(weights, item)
    return weights.fitness[item]


@compiled
def set_fitness(weights: Weights, log: Log, item: int, fitness: float) -> None:
    _draw_fitness(weights, item)
    weights.fitness[item] = fitness
    weights.levels[_TOP_FITNESS] = max(weights.levels[_TOP_FITNESS], fitness)
    if item < weights.marks[_ITEMS]:
        rebuild_if_resized(weights.tree)
        _reweigh(weights, item)
    update_weights(weights, log, False)


@jitable
def _enter(weights: Weights, log: Log, item: int) -> None:
    marks, kind = weights.marks, weights.kind
    while marks[_EVENT] <= log.counts[EVENTS] and total_after(log, kind, marks[_EVENT]) <= item:
        marks[_EVENT] += 1
    weights.born[item] = log.times[marks[_EVENT]]
    if item == 0:
        weights.levels[_FRAME] = weights.born[item]
    _draw_fitness(weights, item)
    marks[_ITEMS] = item + 1


@jitable
def _draw_fitness(weights: Weights, last_item: int) -> None:
    rng = weights.fitness_rng
    for item in range(weights.marks[_WITH_FITNESS], last_item + 1):
        if weights.distribution == 0:
            weights.fitness[item] = 1.0
        elif weights.distribution == 1:
            weights.fitness[item] = 1.0 - rng.random()
        elif weights.distribution == 2:
            weights.fitness[item] = rng.standard_exponential()
        else:
            weights.fitness[item] = math.exp(rng.standard_normal())
        weights.marks[_WITH_FITNESS] = item + 1
        weights.levels[_TOP_FITNESS] = max(weights.levels[_TOP_FITNESS], weights.fitness[item])


@jitable
def _reweigh(weights: Weights, item: int) -> None:
    count, strength = weights.counts[item], 0.0
    if count > _RETIRED:
        base = count + weights.offset
        strength = weights.fitness[item] * (base if weights.alpha == 1 else base**weights.alpha)
    weights.marks[_POSITIVE] += int(strength > 0) - int(weights.strength[item] > 0)
    weights.strength[item] = strength
    if strength > 0 and _log_youth(weights, item) > _WIDEST_FRAME:
        _move_frame(weights, item)
    else:
        _write_leaf(weights, item)
        sum_up(weights.tree, item, item)


@jitable
def _log_youth(weights: Weights, item: int) -> float:
    return weights.ageing * (weights.born[item] - weights.levels[_FRAME])


@jitable
def _write_leaf(weights: Weights, item: int) -> None:
    weight = weights.strength[item]
    if weights.ageing and weight > 0:
        weight *= math.exp(_log_youth(weights, item))
    weights.tree.leaves[item] = weight
    weights.levels[_BOUND] = max(weights.levels[_BOUND], weight)


@jitable
def _move_frame(weights: Weights, item: int) -> None:
    """Put the frame at an item's birth. The retired, and those that stay at 0, cost nothing."""
    weights.levels[_FRAME], weights.levels[_BOUND] = weights.born[item], 0.0
    marks = weights.marks
    first_in_old_frame = marks[_FIRST_IN_FRAME]
    other = unsummed = _living_before(weights, marks[_ITEMS])
    while other != NOTHING:
        _write_leaf(weights, other)
        if _log_youth(weights, other) > -_UNDERFLOW:
            marks[_FIRST_IN_FRAME] = other
        older = _living_before(weights, other)
        if 0 <= older < first_in_old_frame and _log_youth(weights, older) <= -_UNDERFLOW:
            older = NOTHING
        if older == NOTHING or other - older > _WIDEST_GAP:
            sum_up(weights.tree, other, unsummed)
            unsummed = older
        other = older


@jitable
def _living_before(weights: Weights, item: int) -> int:
    """The youngest older item that hasn't retired, or NOTHING."""
    found = item - 1
    while found >= 0 and weights.counts[found] <= _RETIRED:
        found += weights.counts[found]
    if found < item - 1:
        weights.counts[item - 1] = found - (item - 1)
    return found

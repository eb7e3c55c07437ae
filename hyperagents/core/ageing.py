"""Node weights (degree + delta)^alpha·exp(−beta·age), and exact draws by them.

The factor exp(−beta·now) is common to all nodes and cancels. So we hold a weight as
(degree + delta)^alpha·exp(beta·(born − frame)), which changes only with the degree. The frame
moves up before the newest weight can overflow.

Weights only rise, so each rise is appended to a running sum as a *share* owned by its node. A
search in that sum finds a node in proportion to its weight, and nothing needs updating.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hyperagents.core.jit import jitable, poisson
from hyperagents.core.log import EVENTS, Log
from hyperagents.core.prefetch import prefetch
from hyperagents.core.tables import Capacity, Floats, Ids, Integers, Lengths, no_ids

# One draw finds about Poisson(1.4) nodes at most, which passes this with probability < 1e-400.
MOST_DRAWN = 256

_WIDEST_FRAME = 200.0  # exp(200) leaves room for any valid delta, alpha and any number of nodes
# A search goes through every 32nd running sum first: those fit in the processor's cache.
_BLOCK = 32
_NEXT_EVENT, _FIRST_SHARE, _SHARES, _HEAVIEST = range(4)
_FRAME, _HEAVIEST_WEIGHT = range(2)


class AgeingWeights(NamedTuple):
    beta: float
    delta: float
    alpha: float
    marks: Integers  # next event to read, first share above zero, shares, heaviest node
    levels: Floats  # frame, heaviest weight
    drawn: Ids  # the result of the latest draw
    # By node:
    born: Floats
    degree: Ids
    # By share:
    running_sum: Floats
    owner: Ids
    # By block of shares:
    block_sum: Floats  # the running sum at its end


def new_weights(beta: float, delta: float, alpha: float = 1.0) -> AgeingWeights:
    marks, levels, drawn = np.zeros(4, np.int64), np.zeros(2), np.zeros(MOST_DRAWN, np.int32)
    growing = np.zeros(0), no_ids(), np.zeros(0), no_ids(), np.zeros(0)
    return AgeingWeights(beta, delta, alpha, marks, levels, drawn, *growing)


def weight_lengths(capacity: Capacity) -> Lengths:
    shares = capacity.nodes + capacity.incidences
    return {
        "born": capacity.nodes,
        "degree": capacity.nodes,
        "running_sum": shares,
        "owner": shares,
        "block_sum": shares // _BLOCK + 1,
    }


@jitable
def update_weights(weights: AgeingWeights, log: Log) -> None:
    """Read the events committed since the last call, whichever steps made them."""
    for event in range(weights.marks[_NEXT_EVENT], log.counts[EVENTS] + 1):
        first_node = log.nodes_after[event - 1] if event else 0
        first_row = log.incidences_after[event - 1] if event else 0
        for row in range(first_row, log.incidences_after[event]):
            node = log.node_of[row]
            weights.degree[node] += 1
            if node < first_node:
                _add_share(weights, node, _latest_rise(weights, weights.degree[node]))
        for node in range(first_node, log.nodes_after[event]):
            weights.born[node] = log.times[event]
            _add_share(weights, node, _attraction(weights, weights.degree[node]))
    weights.marks[_NEXT_EVENT] = log.counts[EVENTS] + 1


@jitable
def has_weight(weights: AgeingWeights) -> bool:
    return weights.marks[_SHARES] > 0


@jitable
def choose_by_weight(weights: AgeingWeights, rng: Generator) -> int:
    """One node, in proportion to its weight."""
    return _owner_at(weights, rng.random() * _total(weights))


@jitable
def draw_nodes(weights: AgeingWeights, rng: Generator) -> int:
    """Draw each node independently with probability p = weight / total into `weights.drawn`.

    The heaviest node gets its own coin. Each other node is drawn if a Poisson process of mean
    −log(1 − p) hits it, which happens with probability p. Those processes are thinned from
    Poisson(rate) candidates in proportion to weight. Returns the number of nodes drawn.
    """
    if not has_weight(weights):
        return 0
    total = _total(weights)
    heaviest = weights.marks[_HEAVIEST]
    heaviest_p = weights.levels[_HEAVIEST_WEIGHT] / total
    count = 0
    if rng.random() < heaviest_p:
        count = _include(weights.drawn, count, heaviest)
    highest_other_p = min(heaviest_p, 1 - heaviest_p)
    if highest_other_p <= 0:
        return count
    rate = -math.log1p(-highest_other_p) / highest_other_p
    for _ in range(poisson(rate, rng)):
        node = choose_by_weight(weights, rng)
        if node == heaviest:
            continue
        # The chance to accept is at least 1 / rate, which mostly spares looking the node up.
        coin = rng.random() * rate
        if coin >= 1:
            p = _attraction(weights, weights.degree[node]) * _youth(weights, node) / total
            if coin * p >= -math.log1p(-p):
                continue
        count = _include(weights.drawn, count, node)
    return count


@jitable
def _total(weights: AgeingWeights) -> float:
    return weights.running_sum[weights.marks[_SHARES] - 1]


@jitable
def _attraction(weights: AgeingWeights, degree: int) -> float:
    base = degree + weights.delta
    return base if weights.alpha == 1 else base**weights.alpha


@jitable
def _latest_rise(weights: AgeingWeights, degree: int) -> float:
    if weights.alpha == 1:
        return 1.0
    return _attraction(weights, degree) - _attraction(weights, degree - 1)


@jitable
def _youth(weights: AgeingWeights, node: int) -> float:
    return math.exp(weights.beta * (weights.born[node] - weights.levels[_FRAME]))


@jitable
def _add_share(weights: AgeingWeights, node: int, amount: float) -> None:
    if amount <= 0:
        return
    _move_frame(weights, weights.born[node])
    youth = _youth(weights, node)
    share = weights.marks[_SHARES]
    weights.running_sum[share] = (weights.running_sum[share - 1] if share else 0.0) + amount * youth
    weights.block_sum[share // _BLOCK] = weights.running_sum[share]
    weights.owner[share] = node
    weights.marks[_SHARES] = share + 1
    weight = _attraction(weights, weights.degree[node]) * youth
    if weight > weights.levels[_HEAVIEST_WEIGHT]:
        weights.levels[_HEAVIEST_WEIGHT] = weight
        weights.marks[_HEAVIEST] = node


@jitable
def _move_frame(weights: AgeingWeights, time: float) -> None:
    """Rescale to a frame at `time`, if due. A share underflows after a few moves and drops out."""
    width = weights.beta * (time - weights.levels[_FRAME])
    # The first node of a history may be born before the frame, with nothing yet to rescale.
    if (width if has_weight(weights) else abs(width)) <= _WIDEST_FRAME:
        return
    factor = math.exp(-abs(width))
    for share in range(weights.marks[_FIRST_SHARE], weights.marks[_SHARES]):
        weights.running_sum[share] *= factor
        weights.block_sum[share // _BLOCK] = weights.running_sum[share]
        if weights.running_sum[share] == 0:
            weights.marks[_FIRST_SHARE] = share + 1
    weights.levels[_HEAVIEST_WEIGHT] *= factor
    weights.levels[_FRAME] = time


@jitable
def _owner_at(weights: AgeingWeights, point: float) -> int:
    """The owner of the share that covers a point of the running sum."""
    last = weights.marks[_SHARES] - 1
    block = weights.marks[_FIRST_SHARE] // _BLOCK
    span = last // _BLOCK + 1 - block
    while span > 1:  # Written without a branch, it is faster than np.searchsorted.
        half = span >> 1
        block += half * (weights.block_sum[block + half - 1] <= point)
        span -= half
    found = first = block * _BLOCK
    prefetch(weights.owner, first)
    prefetch(weights.owner, first + _BLOCK - 1)
    for running_sum in weights.running_sum[first : min(first + _BLOCK - 1, last)]:
        found += running_sum <= point
    return weights.owner[found]


@jitable
def _include(drawn: Ids, count: int, node: int) -> int:
    for place in range(count):
        if drawn[place] == node:
            return count
    drawn[count] = node
    return count + 1

"""The likelihood of the BA kernels' links, in time linear in the number of events.

Each event adds Σ log p over the old nodes that it links and Σ log(1 − p) over all others. A pool
of the old nodes' weights gives the second sum without visiting them:

- The **leader** is the heaviest node. After a long gap its p rounds to 1, so its weight is kept
  as a logarithm, and its 1 − p comes from the weight of the rest.
- The few other **heavy** nodes, with p above 1/16, are visited.
- For the **light** ones Σ log(1 − p) = −Σ_m Σ p^m / m, and ten power sums give that to 1e-13.

The factor exp(−beta_edges·now) cancels, so a weight changes only with its node's degree, and the
total only grows. A light node therefore stays light until it gains a link.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from hyperagents.core.compiling.jit import compiled, jitable
from hyperagents.core.tables import Floats, Integers
from hyperagents.inference.data.joins import AgeingLikelihood, Joins
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Axis, Values

_LIGHT = 1 / 16
_POWERS = 10
_MOST_HEAVY = 32
_WIDEST_FRAME = 40.0  # the tenth power of exp(40) is far from overflow
_OVERWHELMING = 120.0  # the log of a leader's weight beside which the rest is nothing
_LEADER, _HEAVY = range(2)
_LOG_LEADER, _FRAME, _REST, _LEADER_WEIGHT = range(4)

# A probability as (exponent, factor), for exp(exponent)·factor. That spares most logarithms.
_Chance: TypeAlias = tuple[float, float]


class LinksLikelihood(AgeingLikelihood):
    def __init__(self, observed: Observation) -> None:
        super().__init__(observed)
        self.axes["delta"] = Axis(1.0, 1e-12, 1e12)

    def __call__(self, values: Values) -> float:
        log_attraction = np.log(self.degrees + values["delta"])
        return _log_likelihood(self.joins, log_attraction, float(values["beta_edges"]))

    def starts(self, fixed: Values) -> list[Values]:
        return self.with_best_ageing({"delta": 0.1}, fixed)


class _Pool(NamedTuple):
    """Weights are in units of exp(frame)."""

    marks: Integers  # the leader, the number of heavy nodes
    levels: Floats  # the leader's log weight, the frame, the weight of the rest and of the leader
    heavy_nodes: Integers
    heavy_weights: Floats
    power_sums: Floats  # of the light nodes' weights, each divided by its power


@compiled
def _log_likelihood(joins: Joins, log_attraction: Floats, beta: float) -> float:
    pool = _Pool(
        np.array([-1, 0]),
        np.array([-math.inf, -math.inf, 0.0, 0.0]),
        np.zeros(_MOST_HEAVY, np.int64),
        np.zeros(_MOST_HEAVY),
        np.zeros(_POWERS),
    )
    return _follow_events(pool, joins, log_attraction, beta)


@jitable
def _follow_events(pool: _Pool, joins: Joins, log_attraction: Floats, beta: float) -> float:
    chance, old_nodes, old_joins = (0.0, 1.0), 0, 0
    for event in range(len(joins.nodes_after)):
        linked = range(old_joins, joins.joins_after[event])
        # A single old node is linked for certain, which says nothing about the parameters.
        if event >= joins.first and old_nodes > 1:
            chance = _with_links(chance, pool, joins, linked, log_attraction, beta)
        for join in linked:
            youth, degree = beta * joins.node_born[join], joins.degree[join]
            _remove(pool, joins.node[join], log_attraction[degree] + youth)
            _add(pool, joins.node[join], log_attraction[degree + 1] + youth)
        for node in range(old_nodes, joins.nodes_after[event]):
            _add(pool, node, log_attraction[joins.degree_at_birth[node]] + beta * joins.born[node])
        old_nodes, old_joins = joins.nodes_after[event], joins.joins_after[event]
    return chance[0] + math.log(chance[1])


@jitable
def _with_links(
    chance: _Chance, pool: _Pool, joins: Joins, linked: range, log_attraction: Floats, beta: float
) -> _Chance:
    """Multiply by the probability that exactly the nodes of these joins are linked."""
    frame, inverse_total = pool.levels[_FRAME], _settle(pool)
    beyond = max(pool.levels[_LOG_LEADER] - frame - _OVERWHELMING, 0.0)  # log(true total / total)
    heavy_absent, is_leader_linked = 1.0, False
    for place in range(pool.marks[_HEAVY]):
        heavy_absent *= 1 - pool.heavy_weights[place] * inverse_total
    chance = _times(chance, _light_absent(pool, inverse_total), heavy_absent)
    for join in linked:
        log_weight = log_attraction[joins.degree[join]] + beta * joins.node_born[join] - frame
        if joins.node[join] == pool.marks[_LEADER]:
            is_leader_linked, absent = True, 1.0
        else:
            absent = 1 - math.exp(log_weight) * inverse_total  # it was counted so
        chance = _times(chance, log_weight - beyond, inverse_total / absent)
    if is_leader_linked:
        return chance
    return _times(chance, -beyond, pool.levels[_REST] * inverse_total)


@jitable
def _times(chance: _Chance, exponent: float, factor: float) -> _Chance:
    exponent, factor = chance[0] + exponent, chance[1] * factor
    return (exponent, factor) if factor > 1e-200 else (exponent + math.log(factor), 1.0)


@jitable
def _light_absent(pool: _Pool, inverse_total: float) -> float:
    series = 0.0
    for power in range(_POWERS - 1, -1, -1):
        series = (series + pool.power_sums[power]) * inverse_total
    return -series


@jitable
def _add(pool: _Pool, node: int, log_weight: float) -> None:
    levels = pool.levels
    if log_weight > levels[_LOG_LEADER]:
        node, pool.marks[_LEADER] = pool.marks[_LEADER], node
        log_weight, levels[_LOG_LEADER] = levels[_LOG_LEADER], log_weight
        _weigh_leader(pool)
        if node < 0:
            return
    if log_weight - levels[_FRAME] > _WIDEST_FRAME:
        _move_frame(pool, log_weight)
    if pool.marks[_HEAVY] == _MOST_HEAVY:
        _settle(pool)
    place, weight = pool.marks[_HEAVY], math.exp(log_weight - levels[_FRAME])
    pool.heavy_nodes[place], pool.heavy_weights[place] = node, weight
    pool.marks[_HEAVY] = place + 1
    levels[_REST] += weight


@jitable
def _remove(pool: _Pool, node: int, log_weight: float) -> None:
    """Take a node out, to be added again at once with a greater weight."""
    if node == pool.marks[_LEADER]:
        pool.marks[_LEADER], pool.levels[_LOG_LEADER] = -1, -math.inf
        return
    weight = math.exp(log_weight - pool.levels[_FRAME])
    pool.levels[_REST] -= weight
    for place in range(pool.marks[_HEAVY]):
        if pool.heavy_nodes[place] == node:
            _drop_heavy(pool, place)
            return
    _add_powers(pool, weight, -1.0)


@jitable
def _settle(pool: _Pool) -> float:
    """Move the nodes that have become light to the power sums. Returns 1 / total weight."""
    inverse_total = 1 / (pool.levels[_REST] + pool.levels[_LEADER_WEIGHT])
    for place in range(pool.marks[_HEAVY] - 1, -1, -1):
        if pool.heavy_weights[place] * inverse_total <= _LIGHT:
            _add_powers(pool, pool.heavy_weights[place], 1.0)
            _drop_heavy(pool, place)
    return inverse_total


@jitable
def _drop_heavy(pool: _Pool, place: int) -> None:
    last = pool.marks[_HEAVY] - 1
    pool.heavy_nodes[place] = pool.heavy_nodes[last]
    pool.heavy_weights[place] = pool.heavy_weights[last]
    pool.marks[_HEAVY] = last


@jitable
def _add_powers(pool: _Pool, weight: float, sign: float) -> None:
    term = sign
    for power in range(_POWERS):
        term *= weight
        pool.power_sums[power] += term * (1 / (power + 1))


@jitable
def _weigh_leader(pool: _Pool) -> None:
    log_weight = pool.levels[_LOG_LEADER] - pool.levels[_FRAME]
    pool.levels[_LEADER_WEIGHT] = math.exp(min(log_weight, _OVERWHELMING))


@jitable
def _move_frame(pool: _Pool, frame: float) -> None:
    factor, scale = math.exp(pool.levels[_FRAME] - frame), 1.0
    for power in range(_POWERS):
        scale *= factor
        pool.power_sums[power] *= scale
    for place in range(pool.marks[_HEAVY]):
        pool.heavy_weights[place] *= factor
    pool.levels[_REST] *= factor
    pool.levels[_FRAME] = frame
    _weigh_leader(pool)

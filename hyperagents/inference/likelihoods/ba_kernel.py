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
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from hyperagents.core.compiling.jit import compiled, jitable
from hyperagents.core.indexes.weight_law import log_attraction
from hyperagents.core.tables import Floats, Integers
from hyperagents.inference.data.additions import (
    Additions,
    Fault,
    faults_of_old_members,
    faults_of_one_group,
)
from hyperagents.inference.data.joins import Joins
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.ageing import AgeingLikelihood
from hyperagents.inference.likelihoods.base import Axis, Values

_LIGHT = 1 / 16
_POWERS = 10
_MOST_HEAVY = 32
_WIDEST_FRAME = 40.0  # the tenth power of exp(40) is far from overflow
_OVERWHELMING = 120.0  # the log of a leader's weight beside which the rest is nothing
_TOTALS = np.dtype(
    [
        ("leader", np.int64),
        ("heavy", np.int64),  # how many such nodes there are
        ("log_leader", np.float64),  # the logarithm of its weight
        ("leader_weight", np.float64),
        ("rest", np.float64),  # the weight of all others
        ("frame", np.float64),
    ],
    align=True,
)

# A probability as (exponent, factor), for exp(exponent)·factor. That spares most logarithms.
_Chance: TypeAlias = tuple[float, float]


class OldMembersLikelihood(AgeingLikelihood):
    """Of the old nodes that each event draws, under either form of the kernel."""

    takes = "each event adds one hyperedge"
    held = ("delta",)

    @classmethod
    def faults(cls, added: Additions) -> Iterator[Fault]:
        return faults_of_one_group(added)

    def __init__(self, observed: Observation) -> None:
        super().__init__(observed)
        self.axes["delta"] = Axis(1.0, 1e-12, 1e12)

    def __call__(self, values: Values) -> float:
        by_degree = log_attraction(self.degrees, 1, values["delta"])
        return _log_likelihood(self.joins, by_degree, float(values["beta_edges"]))

    def starts(self, fixed: Values) -> list[Values]:
        return self.with_best_ageing({"delta": 0.1}, fixed)


class LinksLikelihood(OldMembersLikelihood):
    takes = "each event adds one node, and links it to old nodes"

    @classmethod
    def faults(cls, added: Additions) -> Iterator[Fault]:
        yield "adds no new node", added.nodes == 0
        yield "adds several new nodes", added.nodes > 1
        yield "has a hyperedge that isn't a link to its new node", added.links < added.hyperedges
        yield from faults_of_old_members(added)


class _Pool(NamedTuple):
    """Weights are in units of exp(frame)."""

    totals: np.ndarray  # one record
    heavy_nodes: Integers
    heavy_weights: Floats
    power_sums: Floats  # of the light nodes' weights, each divided by its power


@compiled
def _log_likelihood(joins: Joins, by_degree: Floats, beta: float) -> float:
    pool = _Pool(
        np.zeros(1, _TOTALS),
        np.zeros(_MOST_HEAVY, np.int64),
        np.zeros(_MOST_HEAVY),
        np.zeros(_POWERS),
    )
    totals = pool.totals[0]
    totals["leader"], totals["log_leader"], totals["frame"] = -1, -math.inf, -math.inf
    return _follow_events(pool, joins, by_degree, beta)


@jitable
def _follow_events(pool: _Pool, joins: Joins, by_degree: Floats, beta: float) -> float:
    chance, old_nodes, old_joins = (0.0, 1.0), 0, 0
    for event in range(len(joins.nodes_after)):
        linked = range(old_joins, joins.joins_after[event])
        # A single old node is linked for certain, which says nothing about the parameters.
        if event >= joins.first and old_nodes > 1:
            chance = _with_links(chance, pool, joins, linked, by_degree, beta)
        for join in linked:
            youth, degree = beta * joins.node_born[join], joins.degree[join]
            _remove(pool, joins.node[join], by_degree[degree] + youth)
            _add(pool, joins.node[join], by_degree[degree + 1] + youth)
        for node in range(old_nodes, joins.nodes_after[event]):
            _add(pool, node, by_degree[joins.degree_at_birth[node]] + beta * joins.born[node])
        old_nodes, old_joins = joins.nodes_after[event], joins.joins_after[event]
    return chance[0] + math.log(chance[1])


@jitable
def _with_links(
    chance: _Chance, pool: _Pool, joins: Joins, linked: range, by_degree: Floats, beta: float
) -> _Chance:
    """Multiply by the probability that exactly the nodes of these joins are linked."""
    totals = pool.totals[0]
    frame, inverse_total = totals["frame"], _settle(pool)
    beyond = max(totals["log_leader"] - frame - _OVERWHELMING, 0.0)  # log(true total / total)
    heavy_absent, is_leader_linked = 1.0, False
    for place in range(totals["heavy"]):
        heavy_absent *= 1 - pool.heavy_weights[place] * inverse_total
    chance = _times(chance, _light_absent(pool, inverse_total), heavy_absent)
    for join in linked:
        log_weight = by_degree[joins.degree[join]] + beta * joins.node_born[join] - frame
        if joins.node[join] == totals["leader"]:
            is_leader_linked, absent = True, 1.0
        else:
            absent = 1 - math.exp(log_weight) * inverse_total  # it was counted so
        chance = _times(chance, log_weight - beyond, inverse_total / absent)
    if is_leader_linked:
        return chance
    return _times(chance, -beyond, totals["rest"] * inverse_total)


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
    totals = pool.totals[0]
    if log_weight > totals["log_leader"]:
        node, totals["leader"] = totals["leader"], node
        log_weight, totals["log_leader"] = totals["log_leader"], log_weight
        _weigh_leader(pool)
        if node < 0:
            return
    if log_weight - totals["frame"] > _WIDEST_FRAME:
        _move_frame(pool, log_weight)
    if totals["heavy"] == _MOST_HEAVY:
        _settle(pool)
    place, weight = totals["heavy"], math.exp(log_weight - totals["frame"])
    pool.heavy_nodes[place], pool.heavy_weights[place] = node, weight
    totals["heavy"] = place + 1
    totals["rest"] += weight


@jitable
def _remove(pool: _Pool, node: int, log_weight: float) -> None:
    """Take a node out, to be added again at once with a greater weight."""
    totals = pool.totals[0]
    if node == totals["leader"]:
        totals["leader"], totals["log_leader"] = -1, -math.inf
        return
    weight = math.exp(log_weight - totals["frame"])
    totals["rest"] -= weight
    for place in range(totals["heavy"]):
        if pool.heavy_nodes[place] == node:
            _drop_heavy(pool, place)
            return
    _add_powers(pool, weight, -1.0)


@jitable
def _settle(pool: _Pool) -> float:
    """Move the nodes that have become light to the power sums. Returns 1 / total weight."""
    totals = pool.totals[0]
    inverse_total = 1 / (totals["rest"] + totals["leader_weight"])
    for place in range(totals["heavy"] - 1, -1, -1):
        if pool.heavy_weights[place] * inverse_total <= _LIGHT:
            _add_powers(pool, pool.heavy_weights[place], 1.0)
            _drop_heavy(pool, place)
    return inverse_total


@jitable
def _drop_heavy(pool: _Pool, place: int) -> None:
    totals = pool.totals[0]
    last = totals["heavy"] - 1
    pool.heavy_nodes[place] = pool.heavy_nodes[last]
    pool.heavy_weights[place] = pool.heavy_weights[last]
    totals["heavy"] = last


@jitable
def _add_powers(pool: _Pool, weight: float, sign: float) -> None:
    term = sign
    for power in range(_POWERS):
        term *= weight
        pool.power_sums[power] += term * (1 / (power + 1))


@jitable
def _weigh_leader(pool: _Pool) -> None:
    totals = pool.totals[0]
    log_weight = totals["log_leader"] - totals["frame"]
    totals["leader_weight"] = math.exp(min(log_weight, _OVERWHELMING))


@jitable
def _move_frame(pool: _Pool, frame: float) -> None:
    totals = pool.totals[0]
    factor, scale = math.exp(totals["frame"] - frame), 1.0
    for power in range(_POWERS):
        scale *= factor
        pool.power_sums[power] *= scale
    for place in range(totals["heavy"]):
        pool.heavy_weights[place] *= factor
    totals["rest"] *= factor
    totals["frame"] = frame
    _weigh_leader(pool)

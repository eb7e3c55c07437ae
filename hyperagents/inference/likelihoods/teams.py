"""The likelihood of Teams. An event costs only its members.

An old node with the share p of all weight is absent with probability exp(−recruitment·p). So all
old nodes together are absent with exp(−recruitment), and each member turns that into
exp(−recruitment)·(exp(recruitment·p) − 1).
"""

import math
from collections.abc import Iterator, Mapping
from functools import cached_property

from hyperagents.core.compiling.jit import compiled, jitable
from hyperagents.core.indexes.weight_law import log_attraction
from hyperagents.core.tables import Floats
from hyperagents.inference.data.additions import (
    Additions,
    Fault,
    faults_of_one_group,
)
from hyperagents.inference.data.joins import Joins
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.ageing import AgeingLikelihood
from hyperagents.inference.likelihoods.base import Axis, Values
from hyperagents.inference.likelihoods.counts import NewNodesLikelihood
from hyperagents.inference.likelihoods.findings import Findings
from hyperagents.rules import Teams

_WIDEST_FRAME = 200.0
_PASSES_KEPT = 32  # more than one slope takes


class TeamsFindings(Findings):
    def sentences(self) -> Iterator[str]:
        if "alpha" in self.intervals and self.intervals["alpha"][1] < math.inf:
            alpha = self.fit.params["alpha"]
            yield f"Among nodes of one age, twice the degree gives {2**alpha:.2g} times the weight."

    def notes(self) -> Iterator[str]:
        if "alpha" in self.intervals:
            yield (
                "alpha shows that degree predicts who joins, and not why. Recent activity, lasting "
                "differences between nodes and a real advantage of the rich all raise it."
            )


class TeamsLikelihood(AgeingLikelihood):
    findings = TeamsFindings
    takes = "each event adds one hyperedge, with at least one member"

    @classmethod
    def faults(cls, added: Additions) -> Iterator[Fault]:
        yield from faults_of_one_group(added)
        yield "adds an empty hyperedge", added.new_members + added.old_members == 0
        yield "recruits a node of degree 0", added.unattached > 0

    @classmethod
    def needs_above_zero(cls, added: Additions) -> Mapping[str, Fault]:
        recruiting = ("has an old member", added.old_members > 0)
        return {**NewNodesLikelihood.needs_above_zero(added), "recruitment": recruiting}

    def __init__(self, observed: Observation) -> None:
        super().__init__(observed)
        self._new_nodes = NewNodesLikelihood(observed)
        self._n_joins = len(self.joins.node) - int(self.joins.joins_after[observed.first - 1])
        most = {name: definition.maximum for name, definition in Teams.parameters().items()}
        self.axes = {
            "lambda_new": Axis(1.0, 1e-12, most["lambda_new"]),
            "recruitment": Axis(1e-15, 1e-12 if self._n_joins else 0, most["recruitment"]),
            "alpha": Axis(1.0, 0, most["alpha"]),
            **self.axes,
        }

    def __call__(self, values: Values) -> float:
        lambda_new, recruitment, alpha, beta = (float(values[name]) for name in self.axes)
        members, recruiting = self._pass(recruitment, alpha, beta)
        not_empty = recruiting * math.log(-math.expm1(-lambda_new - recruitment))
        not_empty += (self.n_events - recruiting) * math.log(-math.expm1(-lambda_new))
        return self._new_nodes(values) + members - recruiting * recruitment - not_empty

    def starts(self, fixed: Values) -> list[Values]:
        start = {
            "lambda_new": (self._new_nodes.n_events + 1) / self.n_events,
            "recruitment": self._n_joins / self.n_events,
            "alpha": 1.0,
        }
        return self.with_best_ageing(start, fixed)

    def _pass(self, recruitment: float, alpha: float, beta: float) -> tuple[float, int]:
        """`_old_members`, which a step in lambda_new alone needn't repeat."""
        key, recent = (recruitment, alpha, beta), self._recent_passes
        if (found := recent.get(key)) is None:
            if len(recent) >= _PASSES_KEPT:
                recent.clear()
            by_degree = log_attraction(self.degrees, alpha, 0)
            found = recent[key] = _old_members(self.joins, by_degree, beta, recruitment)
        return found

    @cached_property
    def _recent_passes(self) -> dict[tuple[float, ...], tuple[float, int]]:
        return {}


@compiled
def _old_members(
    joins: Joins, by_degree: Floats, beta: float, recruitment: float
) -> tuple[float, int]:
    """Σ log(exp(recruitment·p) − 1) over members, and the events that had anyone to recruit."""
    log_p, recruiting, old_nodes, old_joins = 0.0, 0, 0, 0
    total, frame = 0.0, -math.inf  # the total weight is total·exp(frame)
    for event in range(len(joins.nodes_after)):
        members = range(old_joins, joins.joins_after[event])
        if event >= joins.first and total > 0:
            recruiting += 1
            log_rate = math.log(recruitment / total)
            for join in members:
                log_weight = by_degree[joins.degree[join]] + beta * joins.node_born[join]
                log_p += _log_expm1(log_weight - frame + log_rate)
        for join in members:
            youth, degree = beta * joins.node_born[join], joins.degree[join]
            total, frame = _added(total, frame, by_degree[degree + 1] + youth)
            total -= math.exp(by_degree[degree] + youth - frame)
        for node in range(old_nodes, joins.nodes_after[event]):
            log_weight = by_degree[joins.degree_at_birth[node]] + beta * joins.born[node]
            total, frame = _added(total, frame, log_weight)
        old_nodes, old_joins = joins.nodes_after[event], joins.joins_after[event]
    return log_p, recruiting


@jitable
def _added(total: float, frame: float, log_weight: float) -> tuple[float, float]:
    if log_weight == -math.inf:
        return total, frame
    if log_weight - frame > _WIDEST_FRAME:
        return total * math.exp(frame - log_weight) + 1, log_weight
    return total + math.exp(log_weight - frame), frame


@jitable
def _log_expm1(log_x: float) -> float:
    """log(exp(x) − 1), where x may underflow and exp(x) overflow."""
    x = math.exp(log_x)
    if x < 0.01:
        return log_x + x / 2 + x * x / 24 - x**4 / 2880
    return x + math.log(-math.expm1(-x))

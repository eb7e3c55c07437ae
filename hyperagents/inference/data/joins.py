"""A history as the rules' likelihoods read it: births, and old nodes joining hyperedges."""

from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.history import History
from hyperagents.core.tables import Floats, Ids
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Axis, Likelihood, Values


class Joins(NamedTuple):
    """A pass reads these arrays in order, so its time stays linear when they outgrow the cache."""

    first: int  # the first event that counts
    # By event:
    nodes_after: Ids
    joins_after: Ids
    # By node:
    born: Floats  # since the start of the history
    degree_at_birth: Ids
    # By join:
    node: Ids
    node_born: Floats
    degree: Ids  # just before


def joins_of(history: History, first: int) -> Joins:
    born = np.repeat(history.event_times - history.start, np.diff(history.nodes_after, prepend=0))
    nodes_after = np.array(history.nodes_after, np.int32)
    after, at_birth, node, degree = _follow(nodes_after, history.incidences_after, history.node_of)
    return Joins(first, nodes_after, after, born, at_birth, node, born[node], degree)


class AgeingLikelihood(Likelihood):
    """What the likelihoods of rules with ageing weights share."""

    def __init__(self, observed: Observation) -> None:
        history, self.n_events = observed.history, observed.n_events
        self.joins = joins = joins_of(history, observed.first)
        rate = 1 / ((observed.end - history.start) or 1.0)
        self.axes = {"beta_edges": Axis(rate, 0, 1e10 * rate)}
        self.degrees = np.arange(joins.degree.max(initial=joins.degree_at_birth.max(initial=0)) + 2)
        now = (history.times - history.start) @ np.diff(joins.joins_after)
        total_age = float(now - joins.node_born.sum())
        self._typical_ageing = len(joins.node) / total_age if total_age > 0 else rate

    def with_best_ageing(self, start: Values, fixed: Values) -> list[Values]:
        """The likeliest of a few rates of ageing around 1 / the mean age at joining."""
        rates = [factor * self._typical_ageing for factor in (0.1, 1, 10)]
        return [max(({**start, "beta_edges": rate, **fixed} for rate in rates), key=self)]


@compiled
def _follow(nodes_after: Ids, incidences_after: Ids, node_of: Ids) -> tuple[Ids, Ids, Ids, Ids]:
    joins_after = np.zeros(len(nodes_after), np.int32)
    degrees, at_birth = np.zeros(nodes_after[-1], np.int32), np.zeros(nodes_after[-1], np.int32)
    joiner, degree_before = np.empty(len(node_of), np.int32), np.empty(len(node_of), np.int32)
    joins = old_nodes = old_rows = 0
    for event in range(len(nodes_after)):
        for node in node_of[old_rows : incidences_after[event]]:
            if node < old_nodes:
                joiner[joins], degree_before[joins] = node, degrees[node]
                joins += 1
            else:
                at_birth[node] += 1
            degrees[node] += 1
        joins_after[event], old_nodes, old_rows = joins, nodes_after[event], incidences_after[event]
    return joins_after, at_birth, joiner[:joins], degree_before[:joins]

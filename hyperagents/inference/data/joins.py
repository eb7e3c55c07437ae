"""A history as the rules' likelihoods read it: births, and old nodes joining hyperedges."""

from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.history import History
from hyperagents.core.tables import Floats, Ids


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

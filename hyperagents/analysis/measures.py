"""Numbers that describe a History's last moment, in time near-linear in its incidences.

A measure that the history is too small to define is NaN.
"""

import math

import numpy as np
from scipy import sparse

from hyperagents.analysis.snapshots import incidence_matrix
from hyperagents.core.history import History
from hyperagents.core.jit import compiled, jitable
from hyperagents.core.log import NODES
from hyperagents.core.tables import Floats, Ids, Integers

_AGE_CLASSES = 20


def burstiness(history: History) -> dict[str, float]:
    """How unevenly events fall in time.

    `burstiness` is (s − m)/(s + m), from the standard deviation and mean of the gaps between
    events: −1 for steps, 0 for Poisson arrivals, and towards 1 in bursts. `memory` is the
    correlation of each gap with the next.
    """
    gaps = np.diff(history.times)
    mean, deviation = (gaps.mean(), gaps.std()) if len(gaps) > 1 else (0, 0)
    return {
        "burstiness": _ratio(deviation - mean, deviation + mean),
        "memory": _correlation(gaps[:-1], gaps[1:]),
    }


def components(history: History) -> dict[str, float]:
    """The number of connected groups of nodes, and the share of all nodes in the largest.

    An isolated node is a group of its own, and an empty hyperedge is none.
    """
    matrix = incidence_matrix(history)
    members = np.bincount(_roots(*_lists(matrix), matrix.shape[1]))
    return {
        "components": int(np.count_nonzero(members)),
        "largest_component": _ratio(members.max(initial=0), matrix.shape[0]),
    }


def correlation(history: History) -> dict[str, float]:
    """Pearson's correlation, over incidences, of the node's degree and the hyperedge's size.

    `correlation_at_like_age` is what remains within classes of nodes of like age. The classes
    follow birth order, 20 of them for each factor of ten.
    """
    matrix = incidence_matrix(history)
    degrees, sizes = _at_incidences(matrix)
    classes = (_AGE_CLASSES * np.log10(history.alive(NODES) + 1)).astype(np.int32)
    classes = np.repeat(classes, np.diff(matrix.indptr))
    members = np.maximum(np.bincount(classes), 1)
    within = [x - (np.bincount(classes, x) / members)[classes] for x in (degrees, sizes)]
    return {
        "degree_size_correlation": _correlation(degrees, sizes),
        "correlation_at_like_age": _correlation(*within),
    }


def overlap(history: History) -> dict[str, float]:
    """How much hyperedges that meet have in common.

    Take any node and any two of its hyperedges, all such choices alike: `overlap` is the mean
    number of other nodes that the two share. `clustering` is Robins and Alexander's coefficient,
    the share of paths of three incidences that a fourth one closes.
    """
    matrix = incidence_matrix(history)
    degrees, sizes = _at_incidences(matrix)
    one_way = _bipartite(matrix)
    graph = (one_way + one_way.T).tocsr()
    order = np.argsort(np.diff(graph.indptr), kind="stable")
    graph = graph[order].T.tocsr()[order]  # transposing also sorts each list of neighbours
    squares = _count_squares(*_lists(graph))
    return {
        "overlap": _ratio(4 * squares, (degrees - 1).sum()),
        "clustering": _ratio(4 * squares, ((degrees - 1) * (sizes - 1)).sum()),
    }


@compiled
def _roots(starts: Integers, hyperedges_of: Ids, hyperedges: int) -> Ids:
    """The oldest node of each node's component, by union–find. SciPy's search is far slower."""
    parent = np.arange(len(starts) - 1).astype(np.int32)
    first_member = np.full(hyperedges, -1, np.int32)
    for node in range(len(parent)):
        for hyperedge in hyperedges_of[starts[node] : starts[node + 1]]:
            if first_member[hyperedge] < 0:
                first_member[hyperedge] = node
            own, other = _root(parent, node), _root(parent, first_member[hyperedge])
            parent[max(own, other)] = min(own, other)
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]
    return parent


@jitable
def _root(parent: Ids, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@compiled
def _count_squares(starts: Integers, neighbours: Ids) -> float:
    """The 4-cycles of a graph whose vertices and neighbour lists are in order of degree.

    Each is found once, from its vertex of highest degree (Chiba and Nishizeki's method). So a link
    costs the smaller degree of its two ends, and the pairs around a hub are never listed.
    """
    vertices = len(starts) - 1
    paths, counted_for = np.zeros(vertices, np.int32), np.full(vertices, -1, np.int32)
    squares = 0.0
    for top in range(vertices):
        for middle in neighbours[starts[top] : starts[top + 1]]:
            if middle > top:
                break
            for opposite in neighbours[starts[middle] : starts[middle + 1]]:
                if opposite >= top:
                    break
                if counted_for[opposite] != top:
                    counted_for[opposite], paths[opposite] = top, 0
                squares += paths[opposite]
                paths[opposite] += 1
    return squares


def _bipartite(matrix: sparse.csr_array) -> sparse.csr_array:
    """The graph of nodes, then hyperedges, with a link from each node to its hyperedges."""
    nodes, hyperedges = matrix.shape
    starts = np.pad(matrix.indptr, (0, hyperedges), mode="edge")
    shape = (nodes + hyperedges, nodes + hyperedges)
    return sparse.csr_array((matrix.data, matrix.indices + nodes, starts), shape=shape)


def _lists(matrix: sparse.csr_array) -> tuple[Integers, Ids]:
    """Where each row starts, and its columns, in the one pair of types that is compiled."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)


def _at_incidences(matrix: sparse.csr_array) -> tuple[Floats, Floats]:
    degrees, sizes = np.diff(matrix.indptr), np.bincount(matrix.indices)
    return np.repeat(degrees * 1.0, degrees), (sizes * 1.0)[matrix.indices]


def _correlation(x: Floats, y: Floats) -> float:
    """Not `np.corrcoef`, whose last digits may depend on the number of threads."""
    if len(x) < 2:
        return math.nan
    x, y = x - x.mean(), y - y.mean()
    return _ratio((x * y).sum(), math.sqrt((x * x).sum()) * math.sqrt((y * y).sum()))


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan

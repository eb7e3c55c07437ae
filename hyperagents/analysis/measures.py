"""Numbers that describe a History's last moment.

A measure that the history is too small to define is NaN.
"""

import math

import numpy as np
from numpy.typing import NDArray

from hyperagents.core.compiling.jit import compiled_if_worthwhile, jitable
from hyperagents.core.compiling.prefetch import prefetch
from hyperagents.core.history import History
from hyperagents.core.log import NODES
from hyperagents.core.tables import Floats, Ids, Integers

Vertices = NDArray[np.uint32]  # nodes and hyperedges together may outnumber an int32

_AGE_CLASSES = 20
_AHEAD = 8  # the links by which memory is fetched before it is needed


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
    living = history.living()
    roots = _roots(living.node_of, living.hyperedge_of, living.n_nodes, living.n_hyperedges)
    members = np.bincount(roots)
    return {
        "components": int(np.count_nonzero(members)),
        "largest_component": _ratio(members.max(initial=0), living.n_nodes),
    }


def correlation(history: History) -> dict[str, float]:
    """Pearson's correlation, over incidences, of the node's degree and the hyperedge's size.

    `correlation_at_like_age` is what remains within classes of nodes of like age. The classes
    follow birth order, 20 of them for each factor of ten.
    """
    sums = _sums_by_node(history.living())
    linked = sums[0] > 0
    ages = (_AGE_CLASSES * np.log10(history.alive(NODES)[linked] + 1)).astype(np.int64)
    sums = sums[:, linked]
    return {
        "degree_size_correlation": _correlation_within(np.zeros_like(ages), *sums),
        "correlation_at_like_age": _correlation_within(ages, *sums),
    }


def overlap(history: History) -> dict[str, float]:
    """How much hyperedges that meet have in common.

    Take any node and any two of its hyperedges, all such choices alike: `overlap` is the mean
    number of other nodes that the two share. `clustering` is Robins and Alexander's coefficient,
    the share of paths of three incidences that a fourth one closes.
    """
    living = history.living()
    degrees, total_sizes, _ = _sums_by_node(living)
    squares = _count_squares(*_ranked_graph(living))
    return {
        "overlap": _ratio(4 * squares, ((degrees - 1) * degrees).sum()),
        "clustering": _ratio(4 * squares, ((degrees - 1) * (total_sizes - degrees)).sum()),
    }


@compiled_if_worthwhile(lambda node_of, *_: 3e-6 * len(node_of), compiles_quickly=True)
def _roots(node_of: Ids, hyperedge_of: Ids, nodes: int, hyperedges: int) -> Ids:
    """The oldest node of each node's component, by union–find. SciPy's search is far slower."""
    parent = np.arange(nodes).astype(np.int32)
    first_member = np.full(hyperedges, -1, np.int32)
    for row, node in enumerate(node_of):
        hyperedge = hyperedge_of[row]
        if first_member[hyperedge] < 0:
            first_member[hyperedge] = node
        own, other = _root(parent, node), _root(parent, first_member[hyperedge])
        parent[max(own, other)] = min(own, other)
    for node in range(nodes):
        parent[node] = parent[parent[node]]
    return parent


@jitable
def _root(parent: Ids, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


def _sums_by_node(living: History) -> Floats:
    """The sums of 1, s and s² over each node's hyperedges, as three rows.

    Arrays with a value for each incidence would take more memory than the run itself.
    """
    sums = np.zeros((living.n_nodes, 3))
    _add_powers(sums, living.node_of, living.hyperedge_of, living.sizes())
    return sums.T


@compiled_if_worthwhile(lambda sums, node_of, *_: 2e-6 * len(node_of), compiles_quickly=True)
def _add_powers(sums: Floats, node_of: Ids, hyperedge_of: Ids, sizes: Integers) -> None:
    for row, node in enumerate(node_of):
        size = sizes[hyperedge_of[row]]
        sums[node, 0] += 1
        sums[node, 1] += size
        sums[node, 2] += size * size


def _correlation_within(
    classes: Integers, degrees: Floats, total_sizes: Floats, total_squares: Floats
) -> float:
    """Over incidences, with each class's mean degree and size taken away. Arrays are by node."""
    incidences = np.maximum(np.bincount(classes, degrees), 1)
    mean_sizes = total_sizes / degrees
    degree, size = (
        own - (np.bincount(classes, degrees * own) / incidences)[classes]
        for own in (degrees, mean_sizes)
    )
    within_nodes = (total_squares - total_sizes * mean_sizes).sum()
    return _pearson(
        (degrees * degree * size).sum(),
        (degrees * degree**2).sum(),
        (degrees * size**2).sum() + max(within_nodes, 0),
    )


def _ranked_graph(living: History) -> tuple[Integers, Vertices]:
    """Where each vertex's list of neighbours starts, and the lists.

    The vertices are the nodes and the hyperedges, numbered in order of their number of links.
    """
    links = np.concatenate([living.degrees(), living.sizes()])
    order = np.argsort(links, kind="stable")
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    starts = np.append(0, links[order].cumsum())
    nodes, hyperedges = np.split(ranks, [living.n_nodes])
    return starts, _list_neighbours(living.node_of, living.hyperedge_of, nodes, hyperedges, starts)


@compiled_if_worthwhile(lambda node_of, *_: 3e-6 * len(node_of), compiles_quickly=True)
def _list_neighbours(
    node_of: Ids, hyperedge_of: Ids, nodes: Vertices, hyperedges: Vertices, starts: Integers
) -> Vertices:
    neighbours, ends = np.empty(starts[-1], np.uint32), starts.copy()
    for row in range(len(node_of)):
        node, hyperedge = nodes[node_of[row]], hyperedges[hyperedge_of[row]]
        neighbours[ends[node]], neighbours[ends[hyperedge]] = hyperedge, node
        ends[node] += 1
        ends[hyperedge] += 1
    return neighbours


@compiled_if_worthwhile(lambda starts, neighbours: 2e-5 * len(neighbours), compiles_quickly=True)
def _count_squares(starts: Integers, neighbours: Vertices) -> float:
    """The 4-cycles of a graph whose vertices are in order of degree.

    Each is found once, from its top vertex (Chiba and Nishizeki's method). So a link costs the
    smaller degree of its two ends, and the pairs around a hub are never listed.
    """
    # A second set of lists, which hold each vertex's neighbours below the top
    passed, ends = np.empty_like(neighbours), starts.copy()
    # Each top counts its paths up from a `zero` above all earlier counts, so none needs clearing.
    paths = np.zeros(len(starts), np.uint32)
    squares, last = 0.0, len(neighbours) - 1
    for top in range(len(starts) - 1):
        zero = starts[top]
        for place in range(zero, starts[top + 1]):
            soon = neighbours[min(place + _AHEAD, last)]
            later = neighbours[min(place + 2 * _AHEAD, last)]
            prefetch(starts, later)
            prefetch(ends, later)
            prefetch(passed, starts[soon])
            prefetch(passed, ends[soon])
            middle, closed = neighbours[place], 0
            if middle < top:
                for opposite in passed[starts[middle] : ends[middle]]:
                    earlier = max(paths[opposite] - zero, 0)
                    paths[opposite] = zero + earlier + 1
                    closed += earlier
            squares += closed
            passed[ends[middle]] = top
            ends[middle] += 1
    return squares


def _correlation(x: Floats, y: Floats) -> float:
    """Not `np.corrcoef`, whose last digits may depend on the number of threads."""
    if len(x) < 2:
        return math.nan
    x, y = x - x.mean(), y - y.mean()
    return _pearson((x * y).sum(), (x * x).sum(), (y * y).sum())


def _pearson(products: float, squares_of_x: float, squares_of_y: float) -> float:
    return _ratio(products, math.sqrt(squares_of_x) * math.sqrt(squares_of_y))


def _ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan

"""The rate of attachment against degree and against age, measured without a model.

The rate of a bin is the number of times that its nodes joined a hyperedge, over the number that
they would have if each event had chosen its old members uniformly. So 1 means no preference.
"""

import math

import numpy as np
import pandas as pd

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.history import History
from hyperagents.core.tables import Floats
from hyperagents.inference.data.joins import Joins, joins_of
from hyperagents.inference.data.observation import Observation

_AGE_BINS = 14


def log_age_edges(observed: Observation) -> Floats:
    """Edges from 0 to beyond the greatest age, with about 2% of joins in the first bin."""
    history = observed.history
    ages = _ages(history, joins_of(history, observed.first))
    oldest = 1.001 * ((observed.end - history.start) or observed.duration)
    youngest = np.quantile(ages, 0.02) if len(ages) else 0
    return np.append(
        0, np.geomspace(np.clip(youngest, 1e-9 * oldest, oldest / 10), oldest, _AGE_BINS)
    )


def attachment_tables(
    history: History, first: int, age_edges: Floats
) -> tuple[pd.Series, pd.Series]:
    """The rates by degree and by age from event `first` on, where any node was there to choose."""
    joins = joins_of(history, first)
    counted = slice(joins.joins_after[first - 1], None)
    # By event: the joins that a uniform choice gives each old node
    chances = np.append(0, np.diff(joins.joins_after) / np.maximum(joins.nodes_after[:-1], 1))
    chances[:first] = 0

    by_degree = _chances_by_degree(joins, history.degrees(), chances.cumsum())
    degree_edges = np.append(0, 2 ** np.arange(math.ceil(math.log2(len(by_degree))) + 1))
    degrees = np.arange(len(by_degree))
    degree_rates = _rates(
        np.histogram(joins.degree[counted], degree_edges)[0],
        np.histogram(degrees, degree_edges, weights=by_degree)[0],
        degree_edges[:-1],
        degree_edges[1:] - 1,
    )
    by_age = _chances_by_age(joins, history.event_times - history.start, chances, age_edges)
    joined = np.histogram(_ages(history, joins), age_edges)[0]
    return degree_rates, _rates(joined, by_age, age_edges[:-1], age_edges[1:])


def _ages(history: History, joins: Joins) -> Floats:
    """The age of the node at each join that counts."""
    now = np.repeat(history.times - history.start, np.diff(joins.joins_after))
    return (now - joins.node_born)[joins.joins_after[joins.first - 1] :]


def _rates(joined: np.ndarray, expected: Floats, first: np.ndarray, last: np.ndarray) -> pd.Series:
    bins, exposed = pd.MultiIndex.from_arrays([first, last], names=["first", "last"]), expected > 0
    return pd.Series(joined[exposed] / expected[exposed], bins[exposed])


@compiled
def _chances_by_degree(joins: Joins, final_degrees: np.ndarray, chances_so_far: Floats) -> Floats:
    totals = np.zeros((final_degrees.max() if len(final_degrees) else 0) + 1)
    since = np.zeros(len(final_degrees))  # by node: the chances before it had its degree
    old_nodes = old_joins = 0
    for event, so_far in enumerate(chances_so_far):
        for join in range(old_joins, joins.joins_after[event]):
            totals[joins.degree[join]] += so_far - since[joins.node[join]]
            since[joins.node[join]] = so_far
        since[old_nodes : joins.nodes_after[event]] = so_far
        old_nodes, old_joins = joins.nodes_after[event], joins.joins_after[event]
    for node, degree in enumerate(final_degrees):
        totals[degree] += chances_so_far[-1] - since[node]
    return totals


@compiled
def _chances_by_age(joins: Joins, times: Floats, chances: Floats, edges: Floats) -> Floats:
    totals = np.zeros(len(edges) - 1)
    as_old_as = np.zeros(len(edges), np.int64)  # by edge: the nodes that have reached that age
    for event in range(1, len(times)):
        for place, age in enumerate(edges):
            while (
                as_old_as[place] < joins.nodes_after[event - 1]
                and times[event] - joins.born[as_old_as[place]] >= age
            ):
                as_old_as[place] += 1
        for place in range(len(totals)):
            totals[place] += chances[event] * (as_old_as[place] - as_old_as[place + 1])
    return totals

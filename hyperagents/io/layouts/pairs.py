"""Hyperedges of two nodes: a row a pair, or a row a node with its parent."""

import numpy as np

from hyperagents.core.tables import Floats, Integers
from hyperagents.io.cells.column import Column
from hyperagents.io.cells.ids import look_up, number_ids
from hyperagents.io.records import (
    NONE,
    Records,
    Times,
    first_positions,
    joined,
    node_rows,
    pair_rows,
)


def read_pairs(source: Column, target: Column, times: Times | None) -> Records:
    """Pairs of one time that share a newcomer are one event, and any other pair is its own."""
    numbers, ids = number_ids(source, target)
    ends, count = numbers.reshape(2, -1), len(source)
    if times is None:
        return Records(pair_rows(ends[0], ends[1], np.arange(count)), None, node_ids=ids)
    order = np.argsort(times.values, kind="stable")
    ends, when = ends[:, order], times.values[order]
    # Events are ordered by a place among all the ends: their newcomer's first, or else their own.
    younger = first_positions(ends.T.ravel(), len(ids))[ends].max(axis=0, initial=0)
    places = np.where(when[younger // 2] == when, younger, 2 * np.arange(count))
    _, first, events = np.unique(places, return_index=True, return_inverse=True)
    rows = pair_rows(ends[0], ends[1], events)
    return Records(rows, Times(when[first], times.dated), source.rows[order[first]], ids)


def read_parents(node: Column, parent: Column, times: Times | None) -> Records:
    """An event a node, which links it to its parent if it has one."""
    ids, (parents,) = look_up(node, parent, optional=True)
    nodes, children = np.arange(len(node)), np.flatnonzero(parents != NONE)
    order = nodes
    if times is not None:
        is_late = (parents != NONE) & (times.values[parents] > times.values)
        parent.refuse(is_late, "has a later time than this row, which links to it.")
        order = _parents_first(parents, times.values, parent)
        times = Times(times.values[order], times.dated)
    events = np.argsort(order)
    links = pair_rows(children, parents[children], events[children])
    return Records(joined(node_rows(nodes, events), links), times, node.rows[order], ids)


def _parents_first(parents: Integers, times: Floats, column: Column) -> Integers:
    """The rows in their order, but with each node moved behind its ancestors of the same time."""
    rows = np.arange(len(parents))
    is_tied = (parents != NONE) & (times[parents] == times)
    ancestor, depth, last_row = np.where(is_tied, parents, rows), is_tied.astype(np.int64), rows
    for _ in range(len(rows).bit_length()):  # each round looks twice as far up
        last_row = np.maximum(last_row, last_row[ancestor])
        depth, ancestor = depth + depth[ancestor], ancestor[ancestor]
    column.refuse(is_tied[ancestor], "leads to a circle of parents.")
    return np.lexsort((depth, last_row))

"""The growing hypergraph as an append-only log of incidences.

Nodes and hyperedges are numbers in birth order. Event 0 is the starting hypergraph. An event
appends rows and is then committed, which records the totals. Choices read only committed totals,
so they see the state from before the event, and any past moment is a prefix of the arrays.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hyperagents.core.jit import jitable
from hyperagents.core.tables import Capacity, Floats, Ids, Integers, Lengths, no_ids, resized

EVENTS, NODES, HYPEREDGES, INCIDENCES = range(4)


class Log(NamedTuple):
    counts: Integers  # committed events; nodes, hyperedges and incidences with the open event's
    # By event:
    times: Floats  # filled ahead of the events
    nodes_after: Ids
    hyperedges_after: Ids
    incidences_after: Ids
    # By incidence:
    hyperedge_of: Ids
    node_of: Ids


def log_lengths(capacity: Capacity) -> Lengths:
    by_event = ("times", "nodes_after", "hyperedges_after", "incidences_after")
    by_incidence = ("hyperedge_of", "node_of")
    return dict.fromkeys(by_event, capacity.events + 1) | dict.fromkeys(
        by_incidence, capacity.incidences
    )


def new_log(hyperedges: Sequence[Sequence[int]]) -> Log:
    """A log whose event 0, at time 0, holds these hyperedges of nodes numbered from 0."""
    members = [node for hyperedge in hyperedges for node in hyperedge]
    empty = Log(np.zeros(4, np.int64), np.zeros(0), *(no_ids() for _ in range(5)))
    log: Log = resized(empty, log_lengths(Capacity(0, 0, 0, len(members))))
    log.counts[NODES] = max(members, default=-1) + 1
    for nodes in hyperedges:
        hyperedge = add_hyperedge(log)
        for node in nodes:
            add_incidence(log, hyperedge, node)
    _record_totals(log, 0)
    return log


@jitable
def add_node(log: Log) -> int:
    log.counts[NODES] += 1
    return log.counts[NODES] - 1


@jitable
def add_hyperedge(log: Log) -> int:
    log.counts[HYPEREDGES] += 1
    return log.counts[HYPEREDGES] - 1


@jitable
def add_incidence(log: Log, hyperedge: int, node: int) -> None:
    row = log.counts[INCIDENCES]
    log.hyperedge_of[row] = hyperedge
    log.node_of[row] = node
    log.counts[INCIDENCES] = row + 1


@jitable
def link(log: Log, node: int, other: int) -> None:
    """Add a hyperedge of size 2."""
    pair = add_hyperedge(log)
    add_incidence(log, pair, node)
    add_incidence(log, pair, other)


@jitable
def old_nodes(log: Log) -> int:
    return log.nodes_after[log.counts[EVENTS]]


@jitable
def old_hyperedges(log: Log) -> int:
    return log.hyperedges_after[log.counts[EVENTS]]


@jitable
def old_incidences(log: Log) -> int:
    return log.incidences_after[log.counts[EVENTS]]


@jitable
def newcomer(log: Log) -> int:
    """The first node of the open event."""
    return old_nodes(log)


@jitable
def commit(log: Log) -> None:
    event = log.counts[EVENTS] + 1
    _record_totals(log, event)
    log.counts[EVENTS] = event


def roll_back(log: Log) -> None:
    """Forget the open event."""
    log.counts[NODES:] = old_nodes(log), old_hyperedges(log), old_incidences(log)


def drop_repeated_incidences(log: Log) -> None:
    """Keep the first of equal rows in the open event. Steps don't see each other's rows."""
    rows = slice(old_incidences(log), log.counts[INCIDENCES])
    pairs = zip(log.hyperedge_of[rows].tolist(), log.node_of[rows].tolist(), strict=True)
    distinct = dict.fromkeys(pairs)
    if len(distinct) < rows.stop - rows.start:
        log.counts[INCIDENCES] = rows.start
        for hyperedge, node in distinct:
            add_incidence(log, hyperedge, node)


@jitable
def _record_totals(log: Log, event: int) -> None:
    log.nodes_after[event] = log.counts[NODES]
    log.hyperedges_after[event] = log.counts[HYPEREDGES]
    log.incidences_after[event] = log.counts[INCIDENCES]

"""What the sources remember: an index that catches up with the log, whoever wrote it."""

from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.indexes.living import Lists, Living, append_to, length_of
from hyperagents.core.log import EVENTS, Log
from hyperagents.core.tables import Capacity, Floats, Ids, Integers, Lengths, no_ids
from hyperagents.rules.assembly.mixture import LARGEST_TEAM


class Past(NamedTuple):
    """All lists have the oldest first, and keep what has ended."""

    events_read: Integers  # one number
    rows: Ids  # 0, 1, 2 and so on, as a list to pick from
    event_of_row: Ids
    event_of_hyperedge: Ids
    teams: Lists  # by node: its rows in hyperedges that make partners
    by_size: Lists  # by size: the hyperedges
    damping: float
    # Only with damping:
    memberships: Ids  # by node
    weight_before: Floats  # by row: the damped weight of all earlier rows


def new_past(damping: float) -> Past:
    def one_number() -> Integers:
        return np.zeros(1, np.int64)

    teams, by_size = (
        Lists(one_number(), one_number(), no_ids(), no_ids(), no_ids()) for _ in range(2)
    )
    rows, of_row, of_hyperedge, memberships = (no_ids() for _ in range(4))
    return Past(
        one_number(), rows, of_row, of_hyperedge, teams, by_size, damping, memberships, np.zeros(0)
    )


def past_lengths(capacity: Capacity, is_damped: bool) -> Lengths:
    def lists(owners: int, items: int) -> Lengths:
        return {"heads": 4 * owners, "blocks": 4 * items, "place": items}

    return {
        "rows": capacity.incidences,
        "event_of_row": capacity.incidences,
        "event_of_hyperedge": capacity.hyperedges,
        "teams": lists(capacity.nodes, capacity.incidences),
        "by_size": lists(capacity.nodes + 1, capacity.hyperedges),
        "memberships": capacity.nodes * is_damped,
        "weight_before": (capacity.incidences + 1) * is_damped,
    }


@jitable
def read_log(past: Past, log: Log, living: Living) -> None:
    for event in range(past.events_read[0], log.counts[EVENTS] + 1):
        first_hyperedge = log.hyperedges_after[event - 1] if event else 0
        for hyperedge in range(first_hyperedge, log.hyperedges_after[event]):
            past.event_of_hyperedge[hyperedge] = event
            append_to(past.by_size, length_of(living.members, hyperedge), hyperedge)
        first_row = log.incidences_after[event - 1] if event else 0
        for row in range(first_row, log.incidences_after[event]):
            node = log.node_of[row]
            past.rows[row], past.event_of_row[row] = row, event
            if 2 <= length_of(living.members, log.hyperedge_of[row]) <= LARGEST_TEAM:
                append_to(past.teams, node, row)
            if past.damping:
                past.memberships[node] += 1
                weight = damped(past.memberships[node], past.damping)
                past.weight_before[row + 1] = past.weight_before[row] + weight
    past.events_read[0] = log.counts[EVENTS] + 1


@jitable
def damped(rank: int, damping: float) -> float:
    """The weight of a node's first, second or later membership."""
    return float(rank) ** -damping

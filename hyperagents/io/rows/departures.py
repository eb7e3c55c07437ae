"""The endings that a file records, checked in full: compiled code will trust them as indices."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hyperagents.core.endings import Endings
from hyperagents.core.history import History, events_of
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Flags, Floats, Integers


class Departures(NamedTuple):
    """The rows of a file that have ended, each once, in the order of ending."""

    source: str
    row: Integers
    time: Floats
    event: Integers  # the latest by then, numbered as in the History

    def refuse(self, wrong: Flags, problem: str) -> None:
        """Raise an error about the first wrong one, if there is one."""
        if wrong.any():
            number = wrong.argmax() + 1
            raise ValueError(f"{self.source} is damaged: Departure {number:,} {problem}")


def with_departures(
    history: History, departures: Departures, hyperedges: Integers, nodes: Integers
) -> History:
    """Give a history its endings. `hyperedges` and `nodes` go by row, and are negative for none."""
    kinds = np.select([hyperedges < 0, nodes < 0], [NODES, HYPEREDGES], INCIDENCES)
    incidences = np.cumsum(kinds == INCIDENCES) - 1
    items = np.select([hyperedges < 0, nodes < 0], [nodes, hyperedges], incidences)
    kind, item = kinds[departures.row], items[departures.row]
    departures.refuse(item < 0, "names neither a node nor a hyperedge.")
    _check_moments(history, departures)

    turns = {}  # by item, its place among the departures, or one past the last
    for each in (NODES, HYPEREDGES, INCIDENCES):
        is_ours, total = kind == each, history.totals(each)
        departures.refuse(is_ours & (item >= total[departures.event]), "comes before its birth.")
        listings = np.bincount(items[(kinds == each) & (items >= 0)], minlength=total[-1])
        is_repeated = np.isin(item, np.flatnonzero(listings > 1))
        departures.refuse(is_ours & is_repeated, "is of a node or hyperedge that is listed twice.")
        turns[each] = np.full(total[-1], len(kind))
        turns[each][item[is_ours]] = np.flatnonzero(is_ours)

    of_owners = np.minimum(turns[NODES][history.node_of], turns[HYPEREDGES][history.hyperedge_of])
    is_early = np.isin(np.arange(len(kind)), of_owners[of_owners < turns[INCIDENCES]])
    departures.refuse(is_early, "retires a node or hyperedge before its memberships have ended.")
    _check_rejoining(history, departures, turns[INCIDENCES])
    event = departures.event.astype(np.int32)
    endings = Endings(kind.astype(np.int8), item.astype(np.int32), departures.time, event)
    return replace(history, endings=endings)


def _check_moments(history: History, departures: Departures) -> None:
    time, event = departures.time, departures.event
    departures.refuse((event < 0) | (event > history.n_events), "follows an unknown event.")
    bounds = np.r_[history.event_times, history.end]
    departures.refuse(
        ~((bounds[event] <= time) & (time <= bounds[event + 1])),
        "has no time between its event and the next, or the end.",
    )
    is_early = (time < np.maximum.accumulate(time)) | (event < np.maximum.accumulate(event))
    departures.refuse(is_early, "is earlier than the one before it.")


def _check_rejoining(history: History, departures: Departures, turns: Integers) -> None:
    """A node may be in a hyperedge again, but only once it has left."""
    pairs = history.hyperedge_of.astype(np.int64) * history.nodes_after[-1] + history.node_of
    rows = np.argsort(pairs, kind="stable")
    again = np.flatnonzero(pairs[rows[1:]] == pairs[rows[:-1]])
    earlier, later = rows[again], rows[again + 1]
    first_without = departures.event + (departures.time > history.event_times[departures.event])
    first_without = np.r_[first_without, history.n_events + 1]  # for those that never end
    joined = events_of(history.incidences_after)[later]
    if (overlaps := first_without[turns[earlier]] > joined).any():
        raise ValueError(
            f"{departures.source} is damaged: In event {joined[overlaps].min():,} a node joins a "
            "hyperedge that it has not left."
        )

"""The exact likelihoods of Roh and Goh's eight models, which have no parameters."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hyperagents.analysis.node_sets import salts, set_keys, sets_of
from hyperagents.core.history import History, events_of
from hyperagents.core.tables import Floats, Integers


def log_likelihoods(history: History, first: int) -> dict[str, Floats]:
    """By event from `first` on, for each model that could have made all those events."""
    added = np.unique(np.diff(history.hyperedges_after[first - 1 :])).tolist()
    has_one_newcomer = (np.diff(history.nodes_after[first - 1 :]) == 1).all()
    if added not in ([1], [2]) or not (has_one_newcomer and history.incidences_after[first - 1]):
        return {}
    events = _Events(history, first)
    letter, ways = ("M", events.merges()) if added == [1] else ("C", events.copies())
    chances = {
        f"{letter}_{of_node}{of_hyperedge}": sum(
            (by_node[of_node] * by_hyperedge[of_hyperedge] for by_node, by_hyperedge in ways),
            np.zeros(len(events.numbers)),
        )
        for of_node in "RP"
        for of_hyperedge in "RP"
    }
    return {kind: np.log(chance) for kind, chance in chances.items() if chance.all()}


Choice = dict[str, Floats]  # by event, its chance under "R" and under "P"


class _Events:
    """Each way to read the events is a choice of a node and one of a hyperedge."""

    def __init__(self, history: History, first: int) -> None:
        self.history, self.numbers = history, np.arange(first, history.n_events + 1)
        self.event_of_row = events_of(history.incidences_after)
        before = slice(first - 1, -1)
        self.nodes = history.nodes_after[before]  # also the number of each newcomer
        self.hyperedges, self.rows = (
            history.hyperedges_after[before],
            history.incidences_after[before],
        )
        # The rows of these events, each with its event's place among them
        own = slice(self.rows[0], None)
        self.node, self.hyperedge = history.node_of[own], history.hyperedge_of[own]
        self.place = self.event_of_row[own] - first
        self.is_newcomer = self.node == self.nodes[self.place]
        self.nth_new = self.hyperedge - self.hyperedges[self.place]  # below 0 for an old hyperedge

    def merges(self) -> list[tuple[Choice, Choice]]:
        is_late = self.nth_new < 0
        is_valid = (self._sum(is_late) == 1) & (self._sum(is_late & self.is_newcomer) == 1)
        joined = self._sum(is_late * self.hyperedge)
        size = self._count_before(self.history.hyperedge_of, self.event_of_row, joined)
        return [
            (self._link(0), {"R": is_valid / self.hyperedges, "P": is_valid * size / self.rows})
        ]

    def copies(self) -> list[tuple[Choice, Choice]]:
        """Either new hyperedge may be the copy, and any with the same members its original."""
        history = self.history
        if (self.nth_new < 0).any():
            return []
        salt = salts(history.n_nodes)
        starts, members = sets_of(history.hyperedge_of, history.node_of, history.n_hyperedges)
        sets, keys = pd.factorize(set_keys(members, starts, salt))
        born, ways = events_of(history.hyperedges_after), []
        are_equal = sets[self.hyperedges] == sets[self.hyperedges + 1]  # then the ways are one
        for copy in (0, 1):
            is_in_copy = self.nth_new == copy
            original = pd.Index(keys).get_indexer(
                keys[sets[self.hyperedges + copy]] - salt[self.nodes]
            )
            alike = self._count_before(sets, born, original) * self._sum(
                is_in_copy & self.is_newcomer
            )
            alike = alike / (1 + are_equal)
            size = self._sum(is_in_copy) - 1
            choice = {"R": alike / self.hyperedges, "P": alike * size / self.rows}
            ways.append((self._link(1 - copy), choice))
        return ways

    def _link(self, nth: int) -> Choice:
        """That the event's nth hyperedge is the newcomer's pair with a chosen node."""
        is_in_link = self.nth_new == nth
        is_valid = (self._sum(is_in_link) == 2) & (self._sum(is_in_link & self.is_newcomer) == 1)
        chosen = self._sum((is_in_link & ~self.is_newcomer) * self.node) * is_valid
        degree = self._count_before(self.history.node_of, self.event_of_row, chosen)
        return {"R": is_valid / self.nodes, "P": is_valid * degree / self.rows}

    def _sum(self, by_row: np.ndarray) -> Integers:
        return np.bincount(self.place, by_row, len(self.numbers)).astype(np.int64)

    def _count_before(
        self, owners: NDArray[np.integer], events: Integers, wanted: Integers
    ) -> Integers:
        """For each event, how many earlier items have its wanted owner."""
        span = self.history.n_events + 1
        items = np.sort(owners.astype(np.int64) * span + events)
        return np.searchsorted(items, wanted * span + self.numbers) - np.searchsorted(
            items, wanted * span
        )

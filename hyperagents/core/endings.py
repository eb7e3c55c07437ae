"""The part of a History that says what has ended, and when."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperagents.core.tables import Flags, Floats, Ids, no_ids


class Endings(NamedTuple):
    """A row for each node, hyperedge or incidence that has ended, in order.

    A node's or a hyperedge's incidences end before it does.
    """

    kind: NDArray[np.int8]  # NODES, HYPEREDGES or INCIDENCES, as in `core.log`
    item: Ids  # its number; for an incidence, its row
    time: Floats
    event: Ids  # the latest event by then. An ending at that event's time is part of it.

    @classmethod
    def none(cls) -> "Endings":
        return cls(np.zeros(0, np.int8), no_ids(), np.zeros(0), no_ids())

    def __bool__(self) -> bool:
        return len(self.kind) > 0

    def until(self, time: float, event: int) -> "Endings":
        by_time = np.searchsorted(self.time, time, side="right")
        by_event = np.searchsorted(self.event, np.int32(event), side="right")
        return Endings._make(column[: min(by_time, by_event)] for column in self)

    def is_alive(self, kind: int, items: int) -> Flags:
        flags = np.ones(items, bool)
        flags[self.item[self.kind == kind]] = False
        return flags

    def times_by_item(self, kind: int, items: int) -> Floats:
        """When each ended, and NaN for those that haven't."""
        times, rows = np.full(items, np.nan), self.kind == kind
        times[self.item[rows]] = self.time[rows]
        return times

    def counts_by_event(self, kind: int, event_times: Floats) -> NDArray[np.int64]:
        """How many had ended just after each event."""
        rows = self.kind == kind
        events = self.event[rows]
        first_without = events + (self.time[rows] > event_times[events])
        return np.bincount(first_without, minlength=len(event_times) + 1)[:-1].cumsum()

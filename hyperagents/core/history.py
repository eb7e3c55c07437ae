"""The one record of a growth."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hyperagents.core.log import EVENTS, Log
from hyperagents.core.parameters import LARGEST, Parameter
from hyperagents.core.tables import Floats, Ids, Integers

if TYPE_CHECKING:
    import hypernetx
    import networkx

Labels: TypeAlias = NDArray[Any]

_BY_EVENT = ("event_times", "nodes_after", "hyperedges_after", "incidences_after")
_BY_INCIDENCE = ("hyperedge_of", "node_of")


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """A hypergraph with the time of everything that happened to it. It never changes.

    Nodes and hyperedges are numbered from 0 in birth order, and events from 1. Event 0 is the
    starting hypergraph.

    Attributes
    ----------
    event_times, nodes_after, hyperedges_after, incidences_after
        Arrays by event, event 0 included: its time, and the totals just after it.
    hyperedge_of, node_of
        Arrays by incidence, in the order of joining.
    end
        The time up to which the record is complete. It may lie after the last event.
    metadata
        Where the history comes from. A simulation gives its version, seed, rule and arrivals.
        `metadata["dated"]` is true when the times are days since 1970-01-01 UTC.
    node_ids, hyperedge_ids
        What the data calls each node and hyperedge, in birth order. None where they are known by
        their numbers. Tables, snapshots and files show these ids; the arrays hold numbers.
    source_rows
        By event, the row of the file where it first appears (0 for none), or None.
    """

    event_times: Floats
    nodes_after: Ids
    hyperedges_after: Ids
    incidences_after: Ids
    hyperedge_of: Ids
    node_of: Ids
    end: float
    metadata: Mapping[str, Any] = field(default_factory=dict)
    node_ids: Labels | None = None
    hyperedge_ids: Labels | None = None
    source_rows: Integers | None = None

    def __post_init__(self) -> None:
        # The arrays are shared with a model that is still growing, and with other moments.
        last = len(self.event_times) - 1
        lengths = {
            **dict.fromkeys((*_BY_EVENT, "source_rows"), last + 1),
            **dict.fromkeys(_BY_INCIDENCE, self.incidences_after[last]),
            "node_ids": self.nodes_after[last],
            "hyperedge_ids": self.hyperedges_after[last],
        }
        for name, length in lengths.items():
            if (array := getattr(self, name)) is not None:
                view = array[:length]
                view.flags.writeable = False
                object.__setattr__(self, name, view)

    @classmethod
    def of_log(cls, log: Log, end: float, metadata: Mapping[str, Any]) -> "History":
        """The committed events of a log, without a copy."""
        return cls(log.times[: log.counts[EVENTS] + 1], *log[2:], end, metadata)

    @property
    def times(self) -> Floats:
        """The times of events 1, 2, and so on."""
        return self.event_times[1:]

    @property
    def start(self) -> float:
        """The time of the starting hypergraph."""
        return float(self.event_times[0])

    @property
    def n_events(self) -> int:
        return len(self.event_times) - 1

    @property
    def n_nodes(self) -> int:
        return int(self.nodes_after[-1])

    @property
    def n_hyperedges(self) -> int:
        return int(self.hyperedges_after[-1])

    @property
    def n_incidences(self) -> int:
        return len(self.node_of)

    def at(self, *, time: float | None = None, event: int | None = None) -> "History":
        """The history up to a time (events at that time included), or just after an event."""
        if (time is None) == (event is None):
            raise ValueError("Name one moment: at(time=...) or at(event=...).")
        if event is None:
            moment = Parameter(minimum=-LARGEST).check("time", time)
            if moment < self.start:
                raise ValueError(f"time = {time} is before the history starts, at {self.start:g}.")
            last = int(np.searchsorted(self.times, moment, side="right"))
            end = min(moment, self.end)
        else:
            last = Parameter(maximum=self.n_events, whole=True).check("event", event)
            end = float(self.event_times[last])
        return replace(self, event_times=self.event_times[: last + 1], end=end)

    def degrees(self) -> Integers:
        """Each node's number of hyperedges, in birth order."""
        return _tally(self.node_of, self.n_nodes)

    def sizes(self) -> Integers:
        """Each hyperedge's number of nodes, in birth order."""
        return _tally(self.hyperedge_of, self.n_hyperedges)

    def events(self) -> pd.DataFrame:
        """A row an event, event 0 included: its time and the totals just after it."""
        return pd.DataFrame(
            {
                "event": np.arange(self.n_events + 1),
                "time": self.event_times,
                "nodes": self.nodes_after.astype(np.int64),
                "hyperedges": self.hyperedges_after.astype(np.int64),
                "incidences": self.incidences_after.astype(np.int64),
            }
        )

    def nodes(self) -> pd.DataFrame:
        """A row a node, isolated ones included: node, event, born, degree."""
        births = self._dated(self.nodes_after, "born")
        ids = _named(np.arange(self.n_nodes), self.node_ids)
        return pd.DataFrame({"node": ids, **births, "degree": self.degrees()})

    def hyperedges(self) -> pd.DataFrame:
        """A row a hyperedge, empty ones included: hyperedge, event, born, size."""
        births = self._dated(self.hyperedges_after, "born")
        ids = _named(np.arange(self.n_hyperedges), self.hyperedge_ids)
        return pd.DataFrame({"hyperedge": ids, **births, "size": self.sizes()})

    def incidences(self) -> pd.DataFrame:
        """A row a membership: hyperedge, node, event, time.

        Isolated nodes and empty hyperedges have no membership: see `nodes` and `hyperedges`.
        """
        return pd.DataFrame(
            {
                "hyperedge": _named(self.hyperedge_of, self.hyperedge_ids),
                "node": _named(self.node_of, self.node_ids),
                **self._dated(self.incidences_after, "time"),
            }
        )

    def save(self, path: str | PathLike[str], *, nodes: str | PathLike[str] | None = None) -> None:
        """Write a HIF, Parquet or CSV file, as the suffix says. See `hyperagents.io.save`."""
        from hyperagents.io.saving import save

        save(self, path, nodes=nodes)

    def to_hypernetx(self) -> "hypernetx.Hypergraph":
        """A HyperNetX snapshot. See `hyperagents.analysis.snapshots.to_hypernetx`."""
        from hyperagents.analysis.snapshots import to_hypernetx

        return to_hypernetx(self)

    def to_networkx(self, kind: str = "bipartite", **options: Any) -> "networkx.Graph":
        """A NetworkX snapshot. See `hyperagents.analysis.snapshots.to_networkx`."""
        from hyperagents.analysis.snapshots import to_networkx

        return to_networkx(self, kind, **options)

    def __eq__(self, other: object) -> bool:
        """Histories are equal when the same things happened at the same times, ids aside."""
        return isinstance(other, History) and all(
            np.array_equal(getattr(self, name), getattr(other, name))
            for name in _BY_EVENT + _BY_INCIDENCE
        )

    def __repr__(self) -> str:
        return (
            f"<History of {self.n_events:,} events to time {self.end:g}: {self.n_nodes:,} nodes, "
            f"{self.n_hyperedges:,} hyperedges, {self.n_incidences:,} incidences>"
        )

    def _dated(self, totals: Ids, time_column: str) -> dict[str, Any]:
        """The event and the time of each item, from the totals after each event."""
        events = events_of(totals)
        return {"event": events, time_column: self.event_times[events]}


def events_of(totals: Ids) -> Integers:
    """The event of each item, from the totals after each event."""
    return np.repeat(np.arange(len(totals)), np.diff(totals, prepend=0))


def _named(numbers: NDArray[np.integer], ids: Labels | None) -> Labels:
    return numbers.astype(np.int64) if ids is None else ids[numbers]


def _tally(ids: Ids, length: int) -> Integers:
    counts = np.zeros(length, np.int64)
    np.add.at(counts, ids, 1)  # np.bincount would first copy the ids to int64
    return counts

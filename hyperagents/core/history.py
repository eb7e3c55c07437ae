"""The one record of a growth."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hyperagents.core.attributes.record import NOUNS, AttributeRecord
from hyperagents.core.endings import Endings
from hyperagents.core.log import ENDINGS, EVENTS, HYPEREDGES, INCIDENCES, NODES, Log
from hyperagents.core.parameters import LARGEST, Parameter, show, suggest
from hyperagents.core.tables import Floats, Ids, Integers

if TYPE_CHECKING:
    import hypernetx
    import networkx

Labels: TypeAlias = NDArray[Any]

_BY_EVENT = ("event_times", "nodes_after", "hyperedges_after", "incidences_after")
_BY_INCIDENCE = ("hyperedge_of", "node_of")
NOTES_BY_EVENT = ("source_rows", "date_precisions", "utc_offsets")  # each an array, or None


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """A hypergraph with the time of everything that happened to it. It never changes.

    Nodes and hyperedges are numbered from 0 in birth order, and events from 1. Event 0 is the
    starting hypergraph. Where things retire or leave, the arrays and tables keep all that ever was,
    while counts, degrees, sizes and snapshots cover those alive at the end.

    Attributes
    ----------
    event_times, nodes_after, hyperedges_after, incidences_after
        Arrays by event, event 0 included: its time, and how many had been added by then.
    hyperedge_of, node_of
        Arrays by incidence, in the order of joining.
    end
        The time up to which the record is complete. It may lie after the last event.
    metadata
        Where the history comes from. A simulation gives its version, seed, rule and arrivals.
        `metadata["dated"]` is true when the times are days since 1970-01-01 UTC.
        Data that was read gives its file, format and columns.
    node_ids, hyperedge_ids
        What the data calls each node and hyperedge, in birth order. None where they are known by
        their numbers. Tables, snapshots and files show these ids; the arrays hold numbers.
    source_rows
        By event, the row of the file where it first appears (0 for none), or None.
    endings
        What has retired or left, as `Endings`.
    node_names
        Each node's name for display, in birth order, where the data has names beside ids.
    date_precisions, utc_offsets
        By event, how its date was written: the finest unit, as a position in
        `core.dates.PRECISIONS`, and the minutes by which its zone is ahead of UTC. So `2019`
        differs from `2019-01-01`, though their times are equal. None where this is unknown.
    attributes
        An `AttributeRecord` for each attribute of the nodes or hyperedges. `nodes`, `hyperedges`
        and `changes` give them as tables.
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
    endings: Endings = field(default_factory=Endings.none)
    node_names: Labels | None = None
    date_precisions: NDArray[np.int16] | None = None
    utc_offsets: NDArray[np.int16] | None = None
    attributes: tuple[AttributeRecord, ...] = ()

    def __post_init__(self) -> None:
        # The arrays are shared with a model that is still growing, and with other moments.
        last = len(self.event_times) - 1
        lengths = {
            **dict.fromkeys((*_BY_EVENT, *NOTES_BY_EVENT), last + 1),
            **dict.fromkeys(_BY_INCIDENCE, self.incidences_after[last]),
            **dict.fromkeys(("node_ids", "node_names"), self.nodes_after[last]),
            "hyperedge_ids": self.hyperedges_after[last],
        }
        for name, length in lengths.items():
            if (array := getattr(self, name)) is not None:
                view = array[:length]
                view.flags.writeable = False
                object.__setattr__(self, name, view)
        endings = self.endings.until(self.end, last)
        for column in endings:
            column.flags.writeable = False
        object.__setattr__(self, "endings", endings)
        records = (
            one.until(self.end, last, self.totals(one.kind)[last]) for one in self.attributes
        )
        object.__setattr__(self, "attributes", tuple(records))

    @classmethod
    def of_log(
        cls,
        log: Log,
        end: float,
        metadata: Mapping[str, Any],
        attributes: tuple[AttributeRecord, ...] = (),
    ) -> "History":
        """The committed events of a log, without a copy."""
        endings = Endings._make(c[: log.endings.counts[ENDINGS]] for c in log.endings[1:])
        times = log.times[: log.counts[EVENTS] + 1]
        return cls(times, *log[2:7], end, metadata, endings=endings, attributes=attributes)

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
        return int(self.nodes_after[-1]) - self._ended[NODES]

    @property
    def n_hyperedges(self) -> int:
        return int(self.hyperedges_after[-1]) - self._ended[HYPEREDGES]

    @property
    def n_incidences(self) -> int:
        return len(self.node_of) - self._ended[INCIDENCES]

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

    def totals(self, kind: int) -> Ids:
        """By event, how many NODES, HYPEREDGES or INCIDENCES had been added by then."""
        return getattr(self, _BY_EVENT[kind])

    def alive(self, kind: int) -> Integers:
        """The numbers of the living NODES or HYPEREDGES, or the rows of the living INCIDENCES."""
        return np.flatnonzero(self.endings.is_alive(kind, self.totals(kind)[-1]))

    def living(self) -> "History":
        """The history of those alive at the end, as if the others had never been.

        They are numbered afresh, and keep their old numbers as ids.
        """
        return self._survivors if self.endings else self

    def degrees(self) -> Integers:
        """Each living node's number of hyperedges, in birth order."""
        return _tally(self.living().node_of, self.n_nodes)

    def sizes(self) -> Integers:
        """Each living hyperedge's number of nodes, in birth order."""
        return _tally(self.living().hyperedge_of, self.n_hyperedges)

    def events(self) -> pd.DataFrame:
        """A row an event, event 0 included: its time, and the numbers alive just after it."""
        kinds = {"nodes": NODES, "hyperedges": HYPEREDGES, "incidences": INCIDENCES}
        counts = {
            name: self.totals(kind) - self.endings.counts_by_event(kind, self.event_times)
            for name, kind in kinds.items()
        }
        events = np.arange(self.n_events + 1)
        return pd.DataFrame({"event": events, "time": self.event_times, **counts})

    def nodes(self) -> pd.DataFrame:
        """A row a node, isolated and retired ones included: node, event, born, degree.

        If anything has ended, `retired` gives the time, or NaN. If the data has names beside its
        ids, `name` gives them. Each attribute has a column, with its latest values.
        """
        table = self._table(NODES, "node", self.node_ids, "degree", self.degrees())
        if self.node_names is not None and "name" not in table:
            table.insert(1, "name", self.node_names)
        return table

    def hyperedges(self) -> pd.DataFrame:
        """A row a hyperedge, empty and retired ones included: hyperedge, event, born, size.

        If anything has ended, `retired` gives the time, or NaN. Each attribute has a column.
        """
        return self._table(HYPEREDGES, "hyperedge", self.hyperedge_ids, "size", self.sizes())

    def incidences(self) -> pd.DataFrame:
        """A row a membership: hyperedge, node, event, time.

        If anything has ended, `ended` gives the time, or NaN. Isolated nodes and empty hyperedges
        have no membership: see `nodes` and `hyperedges`.
        """
        return pd.DataFrame(
            {
                "hyperedge": _named(self.hyperedge_of, self.hyperedge_ids),
                "node": _named(self.node_of, self.node_ids),
                **self._dated(INCIDENCES, "time", "ended"),
            },
            copy=False,
        )

    def attribute(self, name: str, kind: int | None = None) -> AttributeRecord:
        """The record of an attribute. Without a kind, that of the nodes comes first."""
        records = [one for one in self.attributes if kind in (None, one.kind)]
        if found := [one for one in records if one.name == name]:
            return min(found, key=lambda one: one.kind)
        advice = suggest(name, [one.name for one in records]) if records else "It has none."
        raise ValueError(f"The history has no attribute {show(name)}. {advice}")

    def changes(self, name: str, kind: int | None = None) -> pd.DataFrame:
        """A row for each change of an attribute: node or hyperedge, event, time, the new value."""
        record = self.attribute(name, kind)
        item, value, time, event = record.changes
        ids = _named(item, self.node_ids if record.kind == NODES else self.hyperedge_ids)
        table = pd.DataFrame({NOUNS[record.kind]: ids, "event": event, "time": time})
        table.insert(3, name, record.values(value), allow_duplicates=True)
        return table

    def save(self, path: str | PathLike[str], *, nodes: str | PathLike[str] | None = None) -> None:
        """Write a HIF, Parquet or CSV file, as the suffix says. See `hyperagents.io.save.save`."""
        from hyperagents.io.save import save

        save(self, path, nodes=nodes)

    def to_hypernetx(self, **options: Any) -> "hypernetx.Hypergraph":
        """A HyperNetX snapshot. See `hyperagents.analysis.snapshots.to_hypernetx`."""
        from hyperagents.analysis.snapshots import to_hypernetx

        return to_hypernetx(self, **options)

    def to_networkx(self, kind: str = "bipartite", **options: Any) -> "networkx.Graph":
        """A NetworkX snapshot. See `hyperagents.analysis.snapshots.to_networkx`."""
        from hyperagents.analysis.snapshots import to_networkx

        return to_networkx(self, kind, **options)

    def __eq__(self, other: object) -> bool:
        """Histories are equal when the same things happened at the same times, ids aside."""
        if not isinstance(other, History):
            return False
        pairs = [(getattr(self, name), getattr(other, name)) for name in _BY_EVENT + _BY_INCIDENCE]
        pairs += zip(self.endings, other.endings, strict=True)
        records = [{(a.kind, a.name): a for a in one.attributes} for one in (self, other)]
        return all(np.array_equal(*pair) for pair in pairs) and records[0] == records[1]

    def __repr__(self) -> str:
        return (
            f"<History of {self.n_events:,} events to time {self.end:g}: {self.n_nodes:,} nodes, "
            f"{self.n_hyperedges:,} hyperedges, {self.n_incidences:,} incidences>"
        )

    @cached_property
    def _ended(self) -> list[int]:
        return [int(np.count_nonzero(self.endings.kind == kind)) for kind in range(4)]

    @cached_property
    def _survivors(self) -> "History":
        alive = {kind: self.alive(kind) for kind in (NODES, HYPEREDGES, INCIDENCES)}
        return self.reduced_to(alive)

    def reduced_to(self, kept: Mapping[int, Integers], drop_events: bool = False) -> "History":
        """The history of some NODES, HYPEREDGES and INCIDENCES alone, numbered afresh.

        With `drop_events`, those that added none of them go too. The cost then follows the number
        that are kept, however long the history is.
        """
        births = {kind: events_adding(self.totals(kind), kept[kind]) for kind in kept}
        events: Any = slice(None)
        if drop_events:
            events = np.unique(np.concatenate([[0], *births.values()]))
            births = {kind: np.searchsorted(events, born) for kind, born in births.items()}
        times = self.event_times[events]

        def totals(kind: int) -> Ids:
            return np.bincount(births[kind], minlength=len(times)).cumsum(dtype=np.int32)

        def renumbered(numbers: Ids, kind: int) -> Ids:
            places = np.empty(self.totals(kind)[-1], np.int32)
            places[kept[kind]] = np.arange(len(kept[kind]))
            return places[numbers[kept[INCIDENCES]]]

        notes = {name: getattr(self, name) for name in NOTES_BY_EVENT}
        return replace(
            self,
            event_times=times,
            nodes_after=totals(NODES),
            hyperedges_after=totals(HYPEREDGES),
            incidences_after=totals(INCIDENCES),
            hyperedge_of=renumbered(self.hyperedge_of, HYPEREDGES),
            node_of=renumbered(self.node_of, NODES),
            node_ids=_named(kept[NODES], self.node_ids),
            hyperedge_ids=_named(kept[HYPEREDGES], self.hyperedge_ids),
            endings=Endings.none(),
            attributes=tuple(
                one.reduced_to(kept[one.kind], events if drop_events else None)
                for one in self.attributes
            ),
            node_names=None if self.node_names is None else self.node_names[kept[NODES]],
            **{name: note[events] for name, note in notes.items() if note is not None},
        )

    def _table(
        self, kind: int, name: str, ids: Labels | None, count_name: str, living_counts: Integers
    ) -> pd.DataFrame:
        numbers = np.arange(self.totals(kind)[-1])
        counts = np.zeros_like(numbers)
        counts[self.alive(kind)] = living_counts
        dates = self._dated(kind, "born", "retired")
        values = {one.name: one.values() for one in self.attributes if one.kind == kind}
        columns = {name: _named(numbers, ids), **dates, count_name: counts, **values}
        return pd.DataFrame(columns, copy=False)

    def _dated(self, kind: int, start_column: str, end_column: str) -> dict[str, Any]:
        events = events_of(self.totals(kind))
        columns = {"event": events, start_column: self.event_times[events]}
        if self.endings:
            columns[end_column] = self.endings.times_by_item(kind, len(events))
        return columns


def events_of(totals: Ids) -> Integers:
    """The event of each item, from the totals after each event."""
    return np.repeat(np.arange(len(totals)), np.diff(totals, prepend=0))


def events_adding(totals: Ids, items: Integers) -> Integers:
    """As `events_of`, for some items only."""
    # With any wider type NumPy would first copy all the totals.
    return np.searchsorted(totals, items.astype(totals.dtype), side="right")


def _named(numbers: NDArray[np.integer], ids: Labels | None) -> Labels:
    return numbers.astype(np.int64) if ids is None else ids[numbers]


def _tally(ids: Ids, length: int) -> Integers:
    counts = np.zeros(length, np.int64)
    np.add.at(counts, ids, 1)  # np.bincount would first copy the ids to int64
    return counts

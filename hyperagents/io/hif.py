"""The Hypergraph Interchange Format (Coll et al. 2025), which keeps times in attributes.

HIF can't say that something has ended. So its lists hold the living, and our metadata the departed.
"""

import json
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from hyperagents.core.history import History, Labels, events_of
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.parameters import show
from hyperagents.core.tables import Integers
from hyperagents.io.column import Column, to_arrow
from hyperagents.io.departures import DEPARTED_NOTE, Departures
from hyperagents.io.files import read_text
from hyperagents.io.groups import group_events
from hyperagents.io.header import KEY, Departed, Header, Id, header_text, parse_header, restore
from hyperagents.io.names import candidates
from hyperagents.io.options import WITHOUT_TIMES, Options, option
from hyperagents.io.records import (
    DIRECTION_NOTE,
    NONE,
    START,
    WEIGHTS_NOTE,
    Records,
    Rows,
    Times,
    hyperedge_rows,
    joined,
    node_rows,
)
from hyperagents.io.times import parse_times, written_times

MOST_NESTING = 100


class _Item(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True, gc=False):
    weight: float | UnsetType = UNSET
    attrs: dict[str, Any] = {}


class _Node(_Item):
    node: Id


class _Edge(_Item):
    edge: Id


class _Incidence(_Item):
    edge: Id
    node: Id
    direction: Literal["head", "tail"] | UnsetType = UNSET


class _Document(msgspec.Struct, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: dict[str, Any] = {}
    nodes: list[_Node] = []
    edges: list[_Edge] = []
    incidences: list[_Incidence]


def hif_bytes(history: History) -> bytes:
    """Nodes and edges have `event` and `time`, as has an incidence younger than its edge."""
    times = written_times(history.event_times, history).tolist()
    attrs = [{"event": event, "time": time} for event, time in enumerate(times)]
    nodes, edges = history.nodes(), history.hyperedges()
    joins = history.incidences()
    joins["is_later"] = joins["event"] > edges["event"].to_numpy()[history.hyperedge_of]

    extras: dict[str, Any] = {"event_times": history.event_times}
    if history.endings:
        extras["departed"] = _departed(history, nodes["node"].tolist(), edges["hyperedge"].tolist())
        nodes, edges = nodes.iloc[history.alive(NODES)], edges.iloc[history.alive(HYPEREDGES)]
        joins = joins.iloc[history.alive(INCIDENCES)]

    def rows(table: Any, *names: str) -> Any:
        return zip(*(table[name].tolist() for name in names), strict=True)

    document = _Document(
        metadata={KEY: msgspec.Raw(header_text(history, **extras))},
        nodes=[_Node(id_, attrs=attrs[event]) for id_, event in rows(nodes, "node", "event")],
        edges=[_Edge(id_, attrs=attrs[event]) for id_, event in rows(edges, "hyperedge", "event")],
        incidences=[
            _Incidence(edge, node, attrs=attrs[event]) if is_later else _Incidence(edge, node)
            for edge, node, event, is_later in rows(joins, "hyperedge", "node", "event", "is_later")
        ],
    )
    return msgspec.json.encode(document) + b"\n"


def read_hif(path: Path, options: Options) -> Records:
    source = path.name
    document = _parse(source, read_text(path, options))
    saved, header, departures = document.metadata.get(KEY), None, None
    if options.timed and KEY in document.metadata and "time" not in options.named:
        header = parse_header(source, saved)
        departures = _put_back(source, document, header.departed) if header.departed else None
    mentioned_nodes = [item.node for item in document.nodes] + [i.node for i in document.incidences]
    mentioned_edges = [item.edge for item in document.edges] + [i.edge for i in document.incidences]
    nodes, node_ids = _number(source, mentioned_nodes)
    edges, edge_ids = _number(source, mentioned_edges)
    listed_nodes, members = np.split(nodes, [len(document.nodes)])
    listed_edges, groups = np.split(edges, [len(document.edges)])
    rows = joined(
        node_rows(listed_nodes, np.full(len(listed_nodes), START)),
        hyperedge_rows(listed_edges, np.full(len(listed_edges), START)),
        Rows(groups, members, np.full(len(members), START)),
    )
    records = Records(rows, None, None, node_ids, edge_ids, notes=_set_aside(document))
    records.metadata = {"layout": "HIF", "hif": document.metadata}
    if header is not None:
        records.departures = departures
        _add_saved_events(source, records, document, header)
        return restore(source, records, header)
    if isinstance(saved, dict) and saved.get("departed"):
        records.notes.append(DEPARTED_NOTE)
    if options.timed and (key := _time_key(source, document, options)):
        _add_times(source, records, document, key, options)
    of_nodes = {key for node in document.nodes for key in node.attrs}
    if options.timed and candidates("time", of_nodes, options.named):
        records.notes.append("The nodes' own times are set aside: only edges and incidences count.")
    return records


def _departed(history: History, nodes: list[Id], edges: list[Id]) -> list[dict[str, Any]]:
    """The fields of `Departed` for each ending."""
    members = zip(history.hyperedge_of.tolist(), history.node_of.tolist(), strict=True)
    ids = {
        NODES: [{"node": node} for node in nodes],
        HYPEREDGES: [{"edge": edge} for edge in edges],
        INCIDENCES: [{"edge": edges[edge], "node": nodes[node]} for edge, node in members],
    }
    totals = (history.nodes_after, history.hyperedges_after, history.incidences_after)
    born = {kind: events_of(total).tolist() for kind, total in zip(ids, totals, strict=True)}
    return [
        ids[kind][item]
        | {"place": item, "event": born[kind][item], "ended": time, "ended_event": event}
        for kind, item, time, event in zip(*(c.tolist() for c in history.endings), strict=True)
    ]


def _put_back(source: str, document: _Document, departed: list[Departed]) -> Departures:
    """Return the departed to their places in the document's lists, whose items become the rows."""
    places, times, events = (
        np.array([getattr(gone, name) for gone in departed])
        for name in ("place", "ended", "ended_event")
    )
    has_node = np.array([gone.node is not UNSET for gone in departed])
    has_edge = np.array([gone.edge is not UNSET for gone in departed])
    departures = Departures(source, places.copy(), times, events)
    departures.refuse(~(has_node | has_edge), "names neither a node nor an edge.")
    first_row = 0
    lists: tuple[list[Any], ...] = (document.nodes, document.edges, document.incidences)
    for items, is_ours in zip(lists, (~has_edge, ~has_node, has_node & has_edge), strict=True):
        turns = np.flatnonzero(is_ours)
        total = len(items) + len(turns)
        departures.refuse(is_ours & (places >= total), "has a place beyond the end of its list.")
        is_taken = np.isin(places, np.flatnonzero(np.bincount(places[turns]) > 1))
        departures.refuse(is_ours & is_taken, "shares its place with another.")
        returning = {departed[turn].place: _item(departed[turn]) for turn in turns.tolist()}
        living = iter(items)
        items[:] = [returning.get(place) or next(living) for place in range(total)]
        departures.row[turns] += first_row
        first_row += total
    return departures


def _item(gone: Departed) -> _Item:
    edge: Any = gone.edge
    node: Any = gone.node
    attrs = {"event": gone.event}
    if edge is UNSET:
        return _Node(node, attrs=attrs)
    return _Edge(edge, attrs=attrs) if node is UNSET else _Incidence(edge, node, attrs=attrs)


def _parse(source: str, text: str) -> _Document:
    too_deep = ValueError(f"{source} is nested over the limit of {MOST_NESTING} levels.")
    try:
        document = msgspec.convert(json.loads(text), _Document)
    except RecursionError as error:
        raise too_deep from error
    except msgspec.ValidationError as error:
        raise ValueError(f"{source} is not valid HIF: {str(error)[:300]}") from error
    except ValueError as error:
        raise ValueError(f"{source} is not valid JSON: {error}") from error
    level: list[Any] = [document.metadata]  # the only part that is kept whole
    for _ in range(MOST_NESTING):
        inner = (part.values() if isinstance(part, dict) else part for part in level)
        level = [part for parts in inner for part in parts if isinstance(part, dict | list)]
    if level:
        raise too_deep
    return document


def _number(source: str, ids: list[Id]) -> tuple[Integers, Labels]:
    numbers: dict[Id, int] = {}
    codes = np.array([numbers.setdefault(id_, len(numbers)) for id_ in ids], np.int64)
    for id_ in numbers:
        if isinstance(id_, str):
            id_.encode()  # JSON can spell text that is not Unicode, and so could never be saved
        elif isinstance(id_, float) and not id_.is_integer():
            raise ValueError(f"{source} is not valid HIF: The id {id_} is neither text nor whole.")
    labels = [int(id_) if isinstance(id_, float) else id_ for id_ in numbers]
    is_whole = all(isinstance(id_, int) and abs(id_) < 2**63 for id_ in labels)
    return codes, np.array(labels, np.int64 if is_whole else object)


def _set_aside(document: _Document) -> list[str]:
    notes = []
    is_directed = any(item.direction is not UNSET for item in document.incidences)
    if is_directed or document.network_type == "directed":
        notes.append(DIRECTION_NOTE)
    items = (*document.nodes, *document.edges, *document.incidences)
    if any(item.weight not in (UNSET, 1) or item.attrs.get("weight", 1) != 1 for item in items):
        notes.append(WEIGHTS_NOTE)
    if document.network_type == "asc":
        notes.append("Only the listed faces of the simplicial complex become hyperedges.")
    return notes


def _add_saved_events(source: str, records: Records, document: _Document, header: Header) -> None:
    times, rows = np.array(header.event_times), records.rows
    damaged = ValueError(
        f"{source}: Its events don't match its {KEY} metadata. If another program has changed "
        f"it, give {option('time', 'time')} or {WITHOUT_TIMES}."
    )
    found = [item.attrs.get("event") for item in (*document.nodes, *document.edges)]
    found += [item.attrs.get("event", 0) for item in document.incidences]
    if not all(type(event) is int and 0 <= event < len(times) for event in found):
        raise damaged
    if not len(times) or not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise damaged
    events = np.array(found, np.int64)
    nodes, listed = len(document.nodes), len(document.nodes) + len(document.edges)
    for codes, own in ((rows.node, slice(nodes)), (rows.hyperedge, slice(nodes, listed))):
        born = np.full(codes.max(initial=0) + 1, len(times))
        np.minimum.at(born, codes[own], events[own])
        events[listed:] = np.maximum(events[listed:], born[codes[listed:]])
    if (events == len(times)).any():
        raise damaged
    records.rows = rows._replace(event=events - 1)  # event 0 becomes START
    records.times, records.start = Times(times[1:]), times[0]


def _time_key(source: str, document: _Document, options: Options) -> str | None:
    keys = sorted({key for item in (*document.edges, *document.incidences) for key in item.attrs})
    found = candidates("time", keys, options.named)
    if len(found) > 1 or ("time" in options.named and not found):
        listed = ", ".join(map(show, (found or keys)[:30])) or "none"
        raise ValueError(f"{source}: Choose the attribute of time with {option('time')}: {listed}.")
    return found[0] if found else None


def _add_times(
    source: str, records: Records, document: _Document, key: str, options: Options
) -> None:
    """An incidence has its own time or its edge's. A node arrives with its first incidence."""
    listed = len(document.nodes)
    nodes, rows = records.rows.node[:listed], Rows(*(part[listed:] for part in records.rows))
    items: list[_Edge | _Incidence] = [*document.edges, *document.incidences]
    of_edge = {e.edge: e.attrs[key] for e in document.edges if e.attrs.get(key) is not None}
    cells = [of_edge.get(i.edge) if (own := i.attrs.get(key)) is None else own for i in items]
    edges = np.fromiter((item.edge for item in items), object)
    column = Column(source, key, to_arrow(cells), edges, row_word="edge")
    # An edge with no time of its own arrives with its first incidence.
    is_member = rows.node != NONE
    can_wait = ~is_member & np.isin(rows.hyperedge, rows.hyperedge[is_member])
    kept = np.flatnonzero(~(column.is_empty() & can_wait))
    rows = Rows(*(part[kept] for part in rows))
    events, records.times, _ = group_events(rows.hyperedge, parse_times(column.take(kept), options))
    isolated = np.setdiff1d(nodes, rows.node)
    if len(isolated):
        records.notes.append(f"Nodes in no edge ({len(isolated):,}) are there from the start.")
    start = node_rows(isolated, np.full(len(isolated), START))
    records.rows = joined(start, rows._replace(event=events))
    records.metadata["columns"] = {"time": key}

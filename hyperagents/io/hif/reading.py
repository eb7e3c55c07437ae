"""Reading any HIF file, with times from an attribute."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from msgspec import UNSET

from hyperagents.core.parameters import show
from hyperagents.io.column import Column, to_arrow
from hyperagents.io.departures import DEPARTED_NOTE
from hyperagents.io.groups import group_events
from hyperagents.io.header import KEY, parse_header
from hyperagents.io.hif.document import Document, Item, attribute, read_document
from hyperagents.io.hif.items import untimed_records
from hyperagents.io.hif.saved import read_saved
from hyperagents.io.limits import check_nesting
from hyperagents.io.names import candidates
from hyperagents.io.options import Options, option
from hyperagents.io.records import (
    DIRECTION_NOTE,
    NONE,
    START,
    WEIGHTS_NOTE,
    Records,
    joined,
    node_rows,
)
from hyperagents.io.times import parse_times


def read_hif(path: Path, options: Options) -> Records:
    document, source = read_document(path, options), path.name
    items: list[Item] = [*document.nodes, *document.edges, *document.incidences]
    notes = _set_aside(document, items)
    if options.timed and KEY in document.metadata and "time" not in options.named:
        # Popped, so that its many dicts are freed once they are parsed.
        records = read_saved(source, items, parse_header(source, document.metadata.pop(KEY)))
    else:
        records = _read_foreign(source, document, items, options)
    records.notes[:0] = notes
    return records


def _read_foreign(source: str, document: Document, items: list[Item], options: Options) -> Records:
    saved = document.metadata.pop(KEY, None)  # it describes another reading
    check_nesting(source, document.metadata)
    records = untimed_records(source, items)
    records.metadata = {"layout": "HIF", "hif": document.metadata}
    if isinstance(saved, dict) and saved.get("departed"):
        records.notes.append(DEPARTED_NOTE)
    if not options.timed:
        return records
    edges_and_incidences = items[len(document.nodes) :]
    if key := _time_key(source, edges_and_incidences, options):
        _add_times(source, records, edges_and_incidences, key, options)
    if candidates("time", _attribute_names(document.nodes), options.named):
        records.notes.append("The nodes' own times are set aside: only edges and incidences count.")
    return records


def _set_aside(document: Document, items: list[Item]) -> list[str]:
    notes = []
    directions = {item.direction for item in document.incidences} - {UNSET}
    if directions or document.network_type == "directed":
        notes.append(DIRECTION_NOTE)
    weighted = [attrs for item in items if (attrs := item.attrs) and "weight" in attrs]
    weights = {item.weight for item in items} - {UNSET, 1}
    if weights or any(attrs["weight"] != 1 for attrs in weighted):
        notes.append(WEIGHTS_NOTE)
    if document.network_type == "asc":
        notes.append("Only the listed faces of the simplicial complex become hyperedges.")
    return notes


def _attribute_names(items: Sequence[Item]) -> list[str]:
    return sorted(set(chain.from_iterable([item.attrs for item in items if item.attrs])))


def _time_key(source: str, items: list[Item], options: Options) -> str | None:
    keys = _attribute_names(items)
    found = candidates("time", keys, options.named)
    if len(found) > 1 or ("time" in options.named and not found):
        listed = ", ".join(map(show, (found or keys)[:30])) or "none"
        raise ValueError(f"{source}: Choose the attribute of time with {option('time')}: {listed}.")
    return found[0] if found else None


def _add_times(
    source: str, records: Records, items: list[Item], key: str, options: Options
) -> None:
    """An incidence has its own time or its edge's. A node arrives with its first incidence."""
    is_node = records.rows.hyperedge == NONE
    nodes, rows = records.rows.node[is_node], records.rows.take(~is_node)
    cells, is_member = attribute(items, key), rows.node != NONE
    has_time = np.array([cell is not None for cell in cells])
    # By edge, a row that gives its time, or else one past the last, which is empty
    of_edge = np.full(rows.hyperedge.max() + 1, len(cells))
    of_edge[rows.hyperedge[has_time & ~is_member]] = np.flatnonzero(has_time & ~is_member)
    values = to_arrow([*cells, None]).take(
        np.where(has_time, np.arange(len(cells)), of_edge[rows.hyperedge])
    )
    assert records.hyperedge_ids is not None
    column = Column(source, key, values, records.hyperedge_ids[rows.hyperedge], row_word="edge")
    # An edge with no time of its own arrives with its first incidence.
    can_wait = ~is_member & np.isin(rows.hyperedge, rows.hyperedge[is_member])
    kept = np.flatnonzero(~(column.is_empty() & can_wait))
    rows = rows.take(kept)
    events, records.times, _ = group_events(rows.hyperedge, parse_times(column.take(kept), options))
    isolated = np.unique(nodes[~np.isin(nodes, rows.node)])
    if len(isolated):
        records.notes.append(f"Nodes in no edge ({len(isolated):,}) are there from the start.")
    start = node_rows(isolated, np.full(len(isolated), START))
    records.rows = joined(start, rows._replace(event=events))
    records.metadata["columns"] = {"time": key}

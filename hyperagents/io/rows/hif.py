"""The records of a HIF document. Another program's times are in attributes."""

from dataclasses import replace

import numpy as np

from hyperagents.core.history import Labels
from hyperagents.core.parameters import show
from hyperagents.core.tables import Integers
from hyperagents.io.cells.ids import NONE
from hyperagents.io.cells.times import Times, has_time, parse_times
from hyperagents.io.column_names import candidates
from hyperagents.io.formats.hif import Document
from hyperagents.io.formats.saved_header import KEY
from hyperagents.io.formats.table import Column, to_arrow
from hyperagents.io.limits import check_nesting
from hyperagents.io.options import DEPARTED_NOTE, Options, option
from hyperagents.io.rows.groups import group_events
from hyperagents.io.rows.records import START, Records, Rows, joined, node_rows
from hyperagents.io.rows.saved_hif import restore_events


def read_document(document: Document, options: Options) -> Records:
    if document.header is not None:
        document.add(document.header.departed)
    edges, nodes = (np.concatenate(document.numbers.pop(side)) for side in ("edge", "node"))
    ids = (_labels(document.source, document.ids.pop(side)) for side in ("node", "edge"))
    records = Records(Rows(edges, nodes, np.full(len(nodes), START)), None, None, *ids)
    if document.header is not None:
        restore_events(document, document.header, records, options)
        return records
    saved = document.metadata.pop(KEY, None)  # it describes another reading
    check_nesting(document.source, document.metadata)
    records.metadata = {"format": document.format, "layout": "HIF", "hif": document.metadata}
    options.notes.extend([DEPARTED_NOTE] * bool(isinstance(saved, dict) and saved.get("departed")))
    if options.timed:
        _add_times(document, records, options)
    return records


def _labels(source: str, ids: Labels) -> Labels:
    types = set(map(type, ids))
    for at in (n for n, id_ in enumerate(ids) if type(id_) is float) if float in types else ():
        if not ids[at].is_integer():  # HIF's schema counts 2.0 as an integer
            raise ValueError(
                f"{source} is not valid HIF: The id {ids[at]} is neither text nor whole."
            )
        ids[at] = int(ids[at])
    if str in types:
        "".join(map(str, ids)).encode()  # JSON can spell text that could never be saved
        return ids
    return ids.astype(np.int64) if max(map(abs, ids), default=0) < 2**63 else ids


def _add_times(document: Document, records: Records, options: Options) -> None:
    keys = sorted({*document.attributes["edges"], *document.attributes["incidences"]})
    found = candidates("time", keys, options.named)
    if "time" in options.named and not found:
        listed = ", ".join(map(show, keys[:30])) or "none"
        raise ValueError(
            f"{document.source}: Choose the attribute of time with {option('time')}: {listed}."
        )
    cells = {
        key: np.r_[document.values("edges", key), document.values("incidences", key)]
        for key in found
    }
    if len(found) > 1:
        readings = [
            ({"time": key}, [c for c in cells[key][:1000] if c is not None][:3]) for key in found
        ]
        options.refuse(
            f"{document.source}: The time may be {' or '.join(map(show, found[:6]))}.", readings
        )
    are_used = not candidates("time", document.attributes["nodes"], options.named)
    for key in found:
        nodes = records.rows.node[: document.lengths["nodes"]]
        records.rows = records.rows.take(records.rows.hyperedge != NONE)
        times = _time_incidences(document.source, records, key, cells[key], options)
        column = Column(document.source, key, to_arrow(document.values("nodes", key)), nodes)
        are_used |= _time_nodes(records, times, column, options)
        records.metadata["columns"] = {"time": key}
    if not are_used:
        options.notes.append(
            "Nodes' own times are set aside, unless they are named and written like the edges' "
            "and come before the node's first incidence."
        )


def _time_incidences(
    source: str, records: Records, key: str, cells: Labels, options: Options
) -> Times:
    """An incidence has its own time or its edge's. Returns the times of the rows' new events."""
    rows, is_member = records.rows, records.rows.node != NONE
    is_stated = np.array([cell is not None for cell in cells], bool)
    # By edge, a row that gives its time, or else one past the last, which is empty
    of_edge = np.full(rows.hyperedge.max() + 1, len(cells))
    of_edge[rows.hyperedge[is_stated & ~is_member]] = np.flatnonzero(is_stated & ~is_member)
    places = np.where(is_stated, np.arange(len(cells)), of_edge[rows.hyperedge])
    assert records.hyperedge_ids is not None
    values, edges = to_arrow([*cells, None]).take(places), records.hyperedge_ids[rows.hyperedge]
    column = Column(source, key, values, edges, row_word="edge")
    # An edge with no time of its own arrives with its first incidence.
    can_wait = ~is_member & np.isin(rows.hyperedge, rows.hyperedge[is_member])
    kept = np.flatnonzero(~(column.is_empty() & can_wait))
    kept = kept[has_time(column.take(kept), options)]
    hyperedges = np.unique(rows.hyperedge[kept], return_inverse=True)[1]
    events, times, _ = group_events(hyperedges, parse_times(column.take(kept), options))
    records.rows = rows.take(kept)._replace(event=events)
    assert times is not None
    return times


def _time_nodes(records: Records, times: Times, column: Column, options: Options) -> bool:
    """A node arrives with its first incidence, or alone at its own time if that is earlier.

    Returns whether the nodes have times, and all of these hold.
    """
    nodes: Integers = column.rows
    column = column.take(np.flatnonzero(~column.is_empty()))
    try:
        born = parse_times(column, replace(options, notes=[]))
    except ValueError:
        born = None
    if born is None or born.dated != times.dated:  # the attribute means something else for nodes
        born, column = times.take(nodes[:0]), column.take(nodes[:0])
    rows = records.rows
    joins = np.full(
        max(nodes.max(initial=0), rows.node.max(initial=0)) + 2, np.inf
    )  # NONE finds the last
    np.minimum.at(joins, rows.node, times.values[rows.event])
    early = np.flatnonzero(born.values < joins[column.rows])
    timeless = np.setdiff1d(nodes[np.isinf(joins[nodes])], column.rows[early])
    if len(timeless):
        options.notes.append(f"Nodes in no edge ({len(timeless):,}) are there from the start.")
    arrivals = node_rows(column.rows[early], len(times.values) + np.arange(len(early)))
    records.rows = joined(node_rows(timeless, np.full(len(timeless), START)), rows, arrivals)
    records.times = times.followed_by(born.take(early))
    return bool(len(column)) and not (born.values > joins[column.rows]).any()

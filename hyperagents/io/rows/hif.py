"""The records of a HIF document. Another program's times are in attributes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hyperagents.core.history import Labels
from hyperagents.core.parameters import show
from hyperagents.core.tables import Flags, Integers
from hyperagents.io.cells.ids import NONE
from hyperagents.io.cells.times import Times, has_time, parse_times
from hyperagents.io.column_names import candidates
from hyperagents.io.formats.hif import Document
from hyperagents.io.formats.saved_header import KEY
from hyperagents.io.formats.table import Column, to_arrow
from hyperagents.io.limits import check_nesting
from hyperagents.io.options import DEPARTED_NOTE, Options, option
from hyperagents.io.rows.groups import group_events
from hyperagents.io.rows.records import START, Records, Rows, joined
from hyperagents.io.rows.saved_hif import restore_events


def read_document(document: Document, options: Options) -> Records:
    source = document.origin["file"]
    edges, edge_ids = _number(source, document.ids.pop("edge"))
    nodes, node_ids = _number(source, document.ids.pop("node"))
    rows = Rows(edges, nodes, np.full(len(nodes), START))
    records = Records(rows, None, None, node_ids, edge_ids)
    if document.header:
        restore_events(document, document.header, records, options)
        return records
    saved = document.metadata.pop(KEY, None)  # it describes another reading
    if isinstance(saved, dict) and saved.get("departed"):
        options.notes.append(DEPARTED_NOTE)
    check_nesting(source, document.metadata)
    records.metadata = {**document.origin, "layout": "HIF", "hif": document.metadata}
    if options.timed:
        _add_times(source, document, records, options)
    return records


def _number(source: str, batches: list[tuple[Flags, Labels]]) -> tuple[Integers, Labels]:
    """As Python's objects unless all are whole numbers, since 1 and "1" are two ids."""
    has_id, ids = map(np.concatenate, zip(*batches, strict=True))
    numbers = np.full(len(has_id), NONE)
    numbers[has_id], ids = pd.factorize(ids)
    types = set(map(type, ids)) if ids.dtype == object else set()
    for at in (n for n, id_ in enumerate(ids) if type(id_) is float) if float in types else ():
        if not ids[at].is_integer():  # HIF's schema counts 2.0 as an integer
            raise ValueError(f"{source} is not valid HIF: The id {ids[at]} is not text or whole.")
        ids[at] = int(ids[at])
    if str in types:
        "".join(map(str, ids)).encode()  # JSON can spell text that could never be saved
    elif types and max(map(abs, ids)) < 2**63:
        ids = ids.astype(np.int64)
    return numbers, ids


def _add_times(source: str, document: Document, records: Records, options: Options) -> None:
    is_node = records.rows.hyperedge == NONE
    columns = {key: np.fromiter(cells, object) for key, cells in document.attributes.items()}
    stated = {key: pd.notna(cells) for key, cells in columns.items()}
    found = candidates(
        "time", sorted(k for k in stated if stated[k][~is_node].any()), options.named
    )
    if "time" in options.named and not found:
        listed = ", ".join(map(show, sorted(document.keys)[:30])) or "none"
        raise ValueError(f"{source}: Name an attribute of edges with {option('time')}: {listed}.")
    if len(found) > 1:
        readings = [({"time": key}, columns[key][stated[key] & ~is_node][:3]) for key in found]
        options.refuse(f"{source}: The time may be {' or '.join(map(show, found[:6]))}.", readings)
    are_used = not any(is_stated[is_node].any() for is_stated in stated.values())
    for key in found:
        own = Column(source, key, to_arrow(columns[key][is_node]), records.rows.node[is_node])
        records.rows = records.rows.take(~is_node)
        times = _time_incidences(own, records, columns[key][~is_node], options)
        are_used |= _time_nodes(records, times, own, options)
        records.metadata["columns"] = {"time": key}
    if not are_used:
        options.notes.append(
            "Nodes' own times are set aside, unless they are named and written like the edges' "
            "and come before the node's first incidence."
        )


def _time_incidences(like: Column, records: Records, cells: Labels, options: Options) -> Times:
    """An incidence has its own time or its edge's. Returns the times of the rows' new events."""
    rows, is_member = records.rows, records.rows.node != NONE
    is_stated = pd.notna(cells)
    # By edge, a row that gives its time, or else one past the last, which is empty
    of_edge = np.full(rows.hyperedge.max() + 1, len(cells))
    of_edge[rows.hyperedge[is_stated & ~is_member]] = np.flatnonzero(is_stated & ~is_member)
    places = np.where(is_stated, np.arange(len(cells)), of_edge[rows.hyperedge])
    assert records.hyperedge_ids is not None
    values, edges = to_arrow([*cells, None]).take(places), records.hyperedge_ids[rows.hyperedge]
    column = replace(like, values=values, rows=edges, row_word="edge")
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
        born = parse_times(column, options)
    except ValueError:
        born = None
    if born is None or born.dated != times.dated:  # the attribute means something else for nodes
        born, column = times.take(nodes[:0]), column.take(nodes[:0])
    rows = records.rows
    joins = np.full(np.r_[0, nodes, rows.node].max() + 2, np.inf)  # NONE finds the last
    np.minimum.at(joins, rows.node, times.values[rows.event])
    early = np.flatnonzero(born.values < joins[column.rows])
    timeless = np.setdiff1d(nodes[np.isinf(joins[nodes])], column.rows[early])
    if len(timeless):
        options.notes.append(f"Nodes in no edge ({len(timeless):,}) are there from the start.")
    arrivals = Rows.of_nodes(column.rows[early], len(times.values) + np.arange(len(early)))
    records.rows = joined(Rows.of_nodes(timeless, np.full(len(timeless), START)), rows, arrivals)
    records.times = times.followed_by(born.take(early))
    return bool(len(column)) and not (born.values > joins[column.rows]).any()

"""Times from the attributes of a HIF file that another program wrote."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from hyperagents.core.parameters import show
from hyperagents.core.tables import Floats, Integers
from hyperagents.io.cells.column import Column, to_arrow
from hyperagents.io.cells.times import parse_times
from hyperagents.io.formats.hif.document import Document, Item, attribute
from hyperagents.io.layouts.column_names import candidates
from hyperagents.io.layouts.groups import group_events
from hyperagents.io.options import Options, option
from hyperagents.io.records import NONE, START, Records, Times, joined, node_rows


def add_times(source: str, records: Records, document: Document, options: Options) -> None:
    """Give events to the records of a document's nodes, edges and incidences, in that order."""
    items: list[Item] = [*document.edges, *document.incidences]
    unused = candidates("time", _attribute_names(document.nodes), options.named)
    if key := _time_key(source, items, options):
        nodes = records.rows.node[: len(document.nodes)]
        records.rows = records.rows.take(records.rows.hyperedge != NONE)
        times = _time_incidences(source, records, items, key, options)
        born = _node_times(source, document.nodes, key, times.dated, options)
        if _time_nodes(records, times, nodes, born):
            unused = []
        records.metadata["columns"] = {"time": key}
    if unused:
        records.notes.append(
            "Nodes' own times are set aside, unless they are named and written like the edges' "
            "and come before the node's first incidence."
        )


def _attribute_names(items: Sequence[Item]) -> list[str]:
    return sorted(set(chain.from_iterable([item.attrs for item in items if item.attrs])))


def _time_key(source: str, items: list[Item], options: Options) -> str | None:
    keys = _attribute_names(items)
    found = candidates("time", keys, options.named)
    if len(found) > 1 or ("time" in options.named and not found):
        listed = ", ".join(map(show, (found or keys)[:30])) or "none"
        raise ValueError(f"{source}: Choose the attribute of time with {option('time')}: {listed}.")
    return found[0] if found else None


def _time_incidences(
    source: str, records: Records, items: list[Item], key: str, options: Options
) -> Times:
    """An incidence has its own time or its edge's. Returns the times of the rows' new events."""
    rows = records.rows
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
    events, times, _ = group_events(rows.hyperedge, parse_times(column.take(kept), options))
    records.rows = rows._replace(event=events)
    assert times is not None
    return times


def _node_times(
    source: str, nodes: Sequence[Item], key: str, dated: bool, options: Options
) -> Floats:
    """NaN for none. All are NaN if the attribute seems to mean something else for nodes."""
    born = np.full(len(nodes), np.nan)
    column = Column(source, key, to_arrow(attribute(nodes, key)), np.arange(len(nodes)))
    stated = np.flatnonzero(~column.is_empty())
    try:
        times = parse_times(column.take(stated), options)
    except ValueError:
        return born
    if times.dated == dated:
        born[stated] = times.values
    return born


def _time_nodes(records: Records, times: Times, nodes: Integers, born: Floats) -> bool:
    """A node arrives with its first incidence, or alone at its own time if that is earlier.

    Returns whether the nodes have times, and all of these hold.
    """
    rows = records.rows
    joins = np.full(max(nodes.max(initial=0), rows.node.max()) + 2, np.inf)  # NONE finds the last
    np.minimum.at(joins, rows.node, times.values[rows.event])
    is_early = born < joins[nodes]
    timeless = np.setdiff1d(nodes[np.isinf(joins[nodes])], nodes[is_early])
    if len(timeless):
        records.notes.append(f"Nodes in no edge ({len(timeless):,}) are there from the start.")
    arrivals = node_rows(nodes[is_early], len(times.values) + np.arange(is_early.sum()))
    records.rows = joined(node_rows(timeless, np.full(len(timeless), START)), rows, arrivals)
    records.times = Times(np.r_[times.values, born[is_early]], times.dated)
    return not (np.isnan(born).all() or (born > joins[nodes]).any())

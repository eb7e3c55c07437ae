"""Reading a HIF file of ours, whose metadata holds the events and the departed."""

import numpy as np
import pandas as pd

from hyperagents.core.tables import Flags, Integers
from hyperagents.io.cells.ids import NONE
from hyperagents.io.cells.times import Times
from hyperagents.io.formats.hif import Document
from hyperagents.io.formats.saved_header import KEY, Departed, Header
from hyperagents.io.options import WITHOUT_TIMES, Options, option
from hyperagents.io.rows.departures import Departures
from hyperagents.io.rows.records import Records, Rows

_LOST_JOINS_NOTE = (
    "Another program has dropped the incidences' attributes. Each incidence gets the time of its "
    "edge or its node, whichever is later. The original file has the true times."
)


def restore_events(document: Document, header: Header, records: Records, options: Options) -> None:
    """The rows are the document's nodes, its edges, its incidences, and then the departed."""
    times, source = np.array(header.event_times), document.origin["file"]
    if not len(times) or not np.isfinite(times).all() or (times[1:] < times[:-1]).any():
        raise _mismatch(source)
    events = _events(document, header, records, options)
    records.rows = records.rows._replace(event=events - 1)  # event 0 becomes START
    records.times, records.start = Times(times[1:]), times[0]
    if header.departed:
        records.rows, records.departures = _put_back(source, records.rows, header.departed)
    records.restore(document.origin, header)


def _events(document: Document, header: Header, records: Records, options: Options) -> Integers:
    """Each row's event. An incidence that states none is as old as its younger end."""
    rows, unknown, source = records.rows, len(header.event_times), document.origin["file"]
    is_join = (rows.node != NONE) & (rows.hyperedge != NONE)
    stated = np.fromiter(document.attributes.pop("event"), object)
    living = len(stated) - len(header.departed)
    joins = slice(living - int(is_join[:living].sum()), living)
    is_bare = pd.isna(stated[joins]).all()
    if is_bare and header.late_joins:
        late = {(join.edge, join.node): join.event for join in header.late_joins}
        edge_ids, node_ids = np.asarray(records.hyperedge_ids), np.asarray(records.node_ids)
        ends = zip(edge_ids[rows.hyperedge[joins]], node_ids[rows.node[joins]], strict=True)
        stated[joins] = list(map(late.get, ends))
    stated[joins][pd.isna(stated[joins])] = 0
    stated[living:] = [gone.event for gone in header.departed]
    if set(map(type, stated)) - {int} or ((stated < 0) | (stated >= unknown)).any():
        raise _mismatch(source)
    events = np.array(stated, np.int64)

    def births(ends: Integers) -> Integers:
        """By row, the event that its node, or its edge, is listed with."""
        born = np.full(ends.max(initial=0) + 2, unknown)  # NONE finds the last entry
        np.minimum.at(born, ends[~is_join], events[~is_join])
        return born[ends]

    of_edge, of_node = births(rows.hyperedge), births(rows.node)
    events[is_join] = np.maximum(events, np.maximum(of_edge, of_node))[is_join]
    if (events == unknown).any():
        raise _mismatch(source)
    if is_bare and header.late_joins is None and (of_node > of_edge)[joins].any():
        options.notes.append(_LOST_JOINS_NOTE)
    return events


def _put_back(source: str, rows: Rows, departed: list[Departed]) -> tuple[Rows, Departures]:
    """Move the departed, which are the last rows, to their places in the three lists."""
    places = np.array([gone.place for gone in departed])
    times = np.array([gone.ended for gone in departed])
    events = np.array([gone.ended_event for gone in departed])
    departures = Departures(source, places.copy(), times, events)
    living = len(rows.event) - len(departed)
    has_node, has_edge = rows.node != NONE, rows.hyperedge != NONE
    departures.refuse(~(has_node | has_edge)[living:], "names neither a node nor an edge.")
    order = np.zeros(0, np.int64)
    in_lists: tuple[Flags, ...] = ~has_edge, ~has_node, has_node & has_edge
    for is_listed in in_lists:
        is_gone, length = is_listed[living:], int(is_listed.sum())
        departures.refuse(is_gone & (places >= length), "has a place beyond the end of its list.")
        takers = np.bincount(places[is_gone], minlength=length)
        is_shared = np.isin(places, np.flatnonzero(takers > 1))
        departures.refuse(is_gone & is_shared, "shares its place with another.")
        whole_list = np.empty(length, np.int64)
        whole_list[takers == 0] = np.flatnonzero(is_listed[:living])
        whole_list[places[is_gone]] = living + np.flatnonzero(is_gone)
        departures.row[is_gone] += len(order)
        order = np.r_[order, whole_list]
    return rows.take(order), departures


def _mismatch(source: str) -> ValueError:
    return ValueError(
        f"{source}: Its events don't match its {KEY} metadata. If another program has changed "
        f"it, give {option('time', 'time')} or {WITHOUT_TIMES}."
    )

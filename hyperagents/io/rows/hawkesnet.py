"""hawkesNet's tables: nodes and the links between them, with times or with a table of events.

In its bipartite form a node has the role `event` (our hyperedge) or `perp` (our node).
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hyperagents.core.history import History, Labels
from hyperagents.core.parameters import show
from hyperagents.core.tables import Flags, Floats
from hyperagents.io.cells.ids import look_up
from hyperagents.io.cells.times import Times, has_time, parse_times
from hyperagents.io.column_names import candidates
from hyperagents.io.exports import present
from hyperagents.io.formats.table import Column, Table, to_numpy
from hyperagents.io.layouts.known_tables import refuse_totals
from hyperagents.io.layouts.roles import Roles, needed
from hyperagents.io.options import Options, option
from hyperagents.io.rows.records import Records, Rows, hyperedge_rows, joined, node_rows, pair_rows

HYPEREDGE_ROLE, NODE_ROLE = "event", "perp"


def read_with_nodes(
    links: Roles,
    link_times: Times | None,
    nodes: Table,
    events: Table | None,
    facts: dict[str, Any],
    options: Options,
) -> Records:
    """Without a table of events, each node is one, or each hyperedge if there are roles.

    A link that is later than both its ends is then an event of its own.
    """
    refuse_totals(nodes)
    if (
        options.timed
        and not events
        and present("event_id", nodes.names)
        and not candidates("time", nodes.names, options.named)
    ):
        raise nodes.error(f"Give the table with the time of each event_id as {option('times')}.")
    listed, ends = (
        _column(nodes, "node", options, links),
        [links.column(end) for end in ("source", "target")],
    )
    facts["layout"] = "three tables" if events else "two tables"
    facts["columns"][f"node in {nodes.source}"] = listed.name
    times = Times(np.zeros(len(listed)))
    if options.timed:
        column = _column(events or nodes, "time", options, links)
        facts["columns"][f"time in {column.source}"] = column.name
        kept = has_time(column, options)
        times, time_rows = (
            parse_times(column.take(np.flatnonzero(kept)), options),
            column.rows[kept],
        )
        if not kept.all():  # What has no time is left out with its links.
            gone = (_event_ids(events) if events else listed).trimmed().values.filter(~kept)
            nodes = nodes.where(_not_in(_event_ids(nodes), gone) if events else kept)
            gone, events = (
                listed.trimmed().values.filter(~np.isin(listed.rows, nodes.frame.index)),
                events and events.where(kept),
            )
            is_whole = _not_in(ends[0], gone) & _not_in(ends[1], gone)
            if events:
                is_whole &= ~_not_in(_event_ids(links.table), _event_ids(events).trimmed().values)
            links, listed = (
                links._replace(table=links.table.where(is_whole)),
                nodes.column(listed.name),
            )
            ends, link_times = (
                [e.take(np.flatnonzero(is_whole)) for e in ends],
                link_times and link_times.take(np.flatnonzero(is_whole)),
            )
    ids, (first, second) = look_up(listed, *ends)
    is_hyperedge = _is_hyperedge(nodes)
    if is_hyperedge is not None:
        ends[0].refuse(is_hyperedge[first] == is_hyperedge[second], "is linked to its own role.")
        first, second = np.where(is_hyperedge[first], (first, second), (second, first))
    if events and options.timed:
        _, (born, linked) = look_up(*map(_event_ids, (events, nodes, links.table)))
    else:
        born, when = np.arange(len(ids)), times.values
        is_later = (when[first] > when[second]) | ((when[first] == when[second]) & (first > second))
        linked = np.where(
            is_later | (is_hyperedge is not None and when[first] == when[second]), first, second
        )
        if link_times is not None and len(first):
            if link_times.dated != times.dated:
                raise ValueError(f"Only one of {ends[0].source} and {listed.source} has dates.")
            is_own = link_times.values != when[linked]
            linked = np.where(is_own, len(ids) + np.arange(len(first)), linked)
            times, time_rows = times.followed_by(link_times), np.r_[time_rows, ends[0].rows]
    when = times.values
    is_early = when[linked] < np.maximum(when[born[first]], when[born[second]])
    ends[0].refuse(is_early, "is linked before its own time, or before that of the other end.")

    items = np.arange(len(ids))
    if is_hyperedge is None:
        rows = joined(node_rows(items, born), pair_rows(first, second, linked))
    else:  # A node arrives with the first hyperedge that takes it at its own time, or else alone.
        at_birth, arrival = when[linked] == when[born[second]], np.full(len(ids), len(when))
        np.minimum.at(arrival, second[at_birth], linked[at_birth])
        born = np.where(arrival < len(when), arrival, born)
        hyperedges, members = items[is_hyperedge], items[~is_hyperedge]
        births = hyperedge_rows(hyperedges, born[hyperedges]), node_rows(members, born[members])
        rows = joined(*births, Rows(first, second, linked))
    used = np.arange(len(when)) if events else np.unique(rows.event)
    records = Records(rows._replace(event=np.searchsorted(used, rows.event)), None, node_ids=ids)
    records.hyperedge_ids = None if is_hyperedge is None else ids
    if options.timed:
        records.times, records.source_rows = times.take(used), time_rows[used]
        records.start = 0.0 if not times.dated and _starts_near_zero(when[used]) else None
    return records


def _starts_near_zero(times: Floats) -> bool:
    """A simulation's clock starts at 0 and soon has its first event. Years and Unix times don't."""
    if not len(times):
        return True
    share = min(1, max(0.1, 20 / len(times)))  # of the span: a tenth, or 20 mean gaps
    return bool(0 <= times.min() <= share * np.ptp(times))


def _column(table: Table, role: str, options: Options, links: Roles) -> Column:
    """A time that the user has named may be that of the links."""
    if role in options.named and not candidates(role, table.names, options.named):
        if role not in links.names:
            raise table.error(f"There is no column {show(options.named[role][0])}.")
        options = replace(options, named={})
    return table.column(needed(table, role, options))


def _event_ids(table: Table) -> Column:
    if not (found := present("event_id", table.names)):
        raise table.error("There is no column event_id, by which the three tables are joined.")
    return table.column(found[0])


def _not_in(column: Column, values: Any) -> Flags:
    return ~to_numpy(pc.is_in(column.trimmed().values, values))


def two_tables(history: History) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The links and the nodes, with roles unless the history is a graph."""
    if history.endings:
        raise ValueError(
            "hawkesNet's tables can't say that something has retired or left. Save one file, "
            "without nodes=, or save history.living()."
        )
    nodes, hyperedges, incidences = history.nodes(), history.hyperedges(), history.incidences()
    born = hyperedges["born"].to_numpy()
    node_table = pd.DataFrame({"id": nodes["node"], "time": nodes["born"]})
    if (history.sizes() == 2).all() and (incidences["time"] == born[history.hyperedge_of]).all():
        ends = incidences["node"].to_numpy()[np.argsort(history.hyperedge_of, kind="stable")]
        return pd.DataFrame({"i": ends[::2], "j": ends[1::2], "time": born}), node_table
    ids = _distinct_hyperedge_ids(history, nodes["node"].to_numpy())
    both = pd.concat(
        [
            pd.DataFrame({"id": ids, "time": born, "role": HYPEREDGE_ROLE}),
            node_table.assign(role=NODE_ROLE),
        ]
    )
    order = np.argsort(np.r_[hyperedges["event"], nodes["event"]], kind="stable")
    links = {"i": ids[history.hyperedge_of], "j": incidences["node"], "time": incidences["time"]}
    return pd.DataFrame(links), both.iloc[order]


def _is_hyperedge(nodes: Table) -> Flags | None:
    """None if there are no roles, or only roles of some other meaning."""
    for roles in map(nodes.column, present("role", nodes.names)):
        found = [roles.matches(rf"(?i)^\s*{role}\s*$") for role in (HYPEREDGE_ROLE, NODE_ROLE)]
        if np.any(found):
            roles.refuse(~np.any(found, axis=0), f"is neither {HYPEREDGE_ROLE} nor {NODE_ROLE}.")
            return found[0]
    return None


def _distinct_hyperedge_ids(history: History, node_ids: Labels) -> Labels:
    """Nodes and hyperedges share one column, so a clash puts an h before every hyperedge's id."""
    ids = history.hyperedge_ids
    if ids is None:
        ids = np.arange(history.n_hyperedges) + history.n_nodes
    taken, text = set(map(str, node_ids.tolist())), list(map(str, ids.tolist()))
    while not taken.isdisjoint(text):
        text = [f"h{id_}" for id_ in text]
    return np.array(text, object)

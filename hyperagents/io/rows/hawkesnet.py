"""hawkesNet's tables: nodes and the links between them, with times or with a table of events.

In its bipartite form a node has the role `event` (our hyperedge) or `perp` (our node).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from hyperagents.core.history import History, Labels
from hyperagents.core.parameters import show
from hyperagents.core.tables import Flags, Floats, Integers
from hyperagents.io.cells.ids import look_up
from hyperagents.io.cells.times import Times, has_time, parse_times
from hyperagents.io.column_names import candidates
from hyperagents.io.exports import present
from hyperagents.io.formats.table import Column, Table, to_numpy
from hyperagents.io.layouts.known_tables import refuse_totals
from hyperagents.io.layouts.roles import Roles, needed
from hyperagents.io.options import Options, option
from hyperagents.io.rows.records import Records, Rows, joined

HYPEREDGE_ROLE, NODE_ROLE = "event", "perp"


def read_with_nodes(
    links: Roles, link_times: Times | None, nodes: Table, events: Table | None, options: Options
) -> Records:
    """Without a table of events, each node is one, or each hyperedge if there are roles.

    A link that is later than both its ends is then an event of its own.
    """
    refuse_totals(nodes)
    listed, source = _column(nodes, "node", options, links), links.column("source")
    columns = {f"node in {nodes.source}": listed.name}
    spelt, (first, second) = look_up(listed, source, links.column("target"))
    ids = to_numpy(spelt)
    if (is_hyperedge := _is_hyperedge(nodes)) is not None:
        source.refuse(is_hyperedge[first] == is_hyperedge[second], "is linked to its own role.")
        first, second = np.where(is_hyperedge[first], (first, second), (second, first))
    times, is_dated, time_rows = Times(np.zeros(len(ids))), np.ones(len(ids), bool), listed.rows
    if options.timed:
        column = _column(events or nodes, "time", options, links)
        columns[f"time in {column.source}"], time_rows = column.name, column.rows
        is_dated = has_time(column, options)  # The others get any time, until they are left out.
        times = parse_times(column.take(np.flatnonzero(is_dated)), options)
        times = times.take(is_dated.cumsum() - 1)
    if events and options.timed:
        _, (born, linked) = look_up(*map(_event_ids, (events, nodes, links.table)))
    else:
        born, lead = np.arange(len(ids)), times.values[first] - times.values[second]
        wins_tie = first > second if is_hyperedge is None else True
        linked = np.where((lead > 0) | ((lead == 0) & wins_tie), first, second)
        if link_times is not None and len(source):
            if link_times.dated != times.dated:
                raise ValueError(f"Only one of {source.source} and {listed.source} has dates.")
            is_own = link_times.values != times.values[linked]
            linked = np.where(is_own, len(ids) + np.arange(len(source)), linked)
            times, time_rows = times.followed_by(link_times), np.r_[time_rows, source.rows]
            is_dated = np.r_[is_dated, np.ones(len(source), bool)]
    when, is_kept = times.values, is_dated[linked] & is_dated[born[first]] & is_dated[born[second]]
    is_early = is_kept & (when[linked] < np.maximum(when[born[first]], when[born[second]]))
    source.refuse(is_early, "is linked before its own time, or before that of the other end.")
    rows = _rows(Rows(first, second, linked).take(is_kept), born, when, is_hyperedge)
    rows = rows.take(is_dated[rows.event])
    used = np.flatnonzero(is_dated) if events else np.unique(rows.event)
    records = Records(rows._replace(event=np.searchsorted(used, rows.event)), None, node_ids=ids)
    records.hyperedge_ids = None if is_hyperedge is None else ids
    records.metadata = {"layout": "three tables" if events else "two tables", "columns": columns}
    records.metadata["unused_columns"] = [n for n in links.unused if not events or n != "event_id"]
    if options.timed:
        records.times, records.source_rows = times.take(used), time_rows[used]
        records.start = 0.0 if not times.dated and _starts_near_zero(when[used]) else None
    return records


def _rows(links: Rows, born: Integers, when: Floats, is_hyperedge: Flags | None) -> Rows:
    """With roles, a node arrives with the first hyperedge that takes it at its birth, or alone."""
    if is_hyperedge is None:
        return joined(Rows.of_nodes(np.arange(len(born)), born), Rows.of_pairs(*links))
    at_birth, arrival = when[links.event] == when[born[links.node]], np.full(len(born), len(when))
    np.minimum.at(arrival, links.node[at_birth], links.event[at_birth])
    born = np.where(arrival < len(when), arrival, born)
    hyperedges, nodes = np.flatnonzero(is_hyperedge), np.flatnonzero(~is_hyperedge)
    births = Rows.of_hyperedges(hyperedges, born[hyperedges]), Rows.of_nodes(nodes, born[nodes])
    return joined(*births, links)


def _starts_near_zero(times: Floats) -> bool:
    """A simulation's clock starts at 0 and soon has its first event. Years and Unix times don't."""
    share = np.clip(20 / max(len(times), 1), 0.1, 1)  # of the span: a tenth, or 20 mean gaps
    return not len(times) or bool(0 <= times.min() <= share * np.ptp(times))


def _column(table: Table, role: str, options: Options, links: Roles) -> Column:
    """A time that the user has named may be that of the links."""
    if role in options.named and not candidates(role, table.names, options.named):
        if role not in links.names:
            raise table.error(f"There is no column {show(options.named[role][0])}.")
        options = replace(options, named={})
    if present("event_id", table.names) and not candidates(role, table.names, options.named):
        raise table.error(f"Give the table with the time of each event_id as {option('times')}.")
    return table.column(needed(table, role, options))


def _event_ids(table: Table) -> Column:
    if not (found := present("event_id", table.names)):
        raise table.error("There is no column event_id, by which the three tables are joined.")
    return table.column(found[0])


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
    hyperedge_table = pd.DataFrame({"id": ids, "time": born, "role": HYPEREDGE_ROLE})
    both = pd.concat([hyperedge_table, node_table.assign(role=NODE_ROLE)])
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

"""hawkesNet's two tables: nodes with their times, and links between them.

In its bipartite form a node has the role `event` (our hyperedge) or `perp` (our node).
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hyperagents.core.history import History, Labels
from hyperagents.io.cells.column import Column
from hyperagents.io.cells.ids import look_up
from hyperagents.io.records import (
    Records,
    Rows,
    Times,
    hyperedge_rows,
    joined,
    node_rows,
    pair_rows,
)

HYPEREDGE_ROLE, NODE_ROLE = "event", "perp"


def read_two_tables(
    listed: Column,
    times: Times | None,
    roles: Column | None,
    source: Column,
    target: Column,
    link_times: Times | None,
) -> Records:
    """An event a node, or a hyperedge if there are roles. A later link is an event of its own."""
    ids, (first, second) = look_up(listed, source, target)
    born = np.zeros(len(ids)) if times is None else times.values
    linked = np.maximum(born[first], born[second])
    if times is not None and link_times is not None and len(source):
        if link_times.dated != times.dated:
            raise ValueError(f"Only one of {source.source} and {listed.source} has dates.")
        for column, ends in ((source, first), (target, second)):
            column.refuse(link_times.values < born[ends], "is linked before its own time.")
        linked = link_times.values

    # Each row of either table has a possible event, and those that get used are kept.
    own_events = len(ids) + np.arange(len(source))
    is_hyperedge = _is_hyperedge(roles)
    if is_hyperedge is None:
        is_later = (born[first] > born[second]) | ((born[first] == born[second]) & (first > second))
        younger, nodes = np.where(is_later, first, second), np.arange(len(ids))
        events = np.where(linked == born[younger], younger, own_events)
        rows = joined(node_rows(nodes, nodes), pair_rows(first, second, events))
    else:
        source.refuse(is_hyperedge[first] == is_hyperedge[second], "is linked to its own role.")
        hyperedge, node = np.where(is_hyperedge[first], (first, second), (second, first))
        events = np.where(linked == born[hyperedge], hyperedge, own_events)
        rows = _with_roles(Rows(hyperedge, node, events), is_hyperedge, linked == born[node])
    used, events = np.unique(rows.event, return_inverse=True)

    records = Records(rows._replace(event=events), None, node_ids=ids)
    records.hyperedge_ids = None if is_hyperedge is None else ids
    if times is not None:
        records.times = Times(np.r_[born, linked][used], times.dated)
        records.source_rows = np.r_[listed.rows, source.rows][used]
        records.start = None if times.dated else born.min(initial=0.0)
    return records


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


def _is_hyperedge(roles: Column | None) -> NDArray[np.bool_] | None:
    """None if there are no roles, or only roles of some other meaning."""
    if roles is None or not roles.is_text:
        return None
    hyperedges, nodes = (
        roles.matches(rf"(?i)^\s*{role}\s*$") for role in (HYPEREDGE_ROLE, NODE_ROLE)
    )
    if not (hyperedges | nodes).any():
        return None
    roles.refuse(~(hyperedges | nodes), f"is neither {HYPEREDGE_ROLE} nor {NODE_ROLE}.")
    return hyperedges


def _with_roles(links: Rows, is_hyperedge: NDArray[np.bool_], at_birth: NDArray[np.bool_]) -> Rows:
    """A node arrives with the first hyperedge that takes it at its own time, or else alone."""
    hyperedges, nodes = np.flatnonzero(is_hyperedge), np.flatnonzero(~is_hyperedge)
    never = np.iinfo(np.int64).max
    arrival = np.full(len(is_hyperedge), never)
    np.minimum.at(arrival, links.node[at_birth], links.event[at_birth])
    events = np.where(arrival[nodes] == never, nodes, arrival[nodes])
    return joined(hyperedge_rows(hyperedges, hyperedges), node_rows(nodes, events), links)


def _distinct_hyperedge_ids(history: History, node_ids: Labels) -> Labels:
    """Nodes and hyperedges share one column, so a clash puts an h before every hyperedge's id."""
    ids = history.hyperedge_ids
    if ids is None:
        ids = np.arange(history.n_hyperedges) + history.n_nodes
    taken, text = set(map(str, node_ids.tolist())), list(map(str, ids.tolist()))
    while not taken.isdisjoint(text):
        text = [f"h{id_}" for id_ in text]
    return np.array(text, object)

"""A history as a HIF document."""

from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET

from hyperagents.core.history import History, Labels, events_of
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Integers
from hyperagents.io.cells.times import written_times
from hyperagents.io.formats.header import KEY, Departed, LateJoin, header_text
from hyperagents.io.formats.hif.document import Document, Edge, Incidence, Node
from hyperagents.io.records import NONE, Rows, hyperedge_rows, joined, node_rows


class _Birth(msgspec.Struct, gc=False):
    """The attributes of an item."""

    event: int
    time: float | str


def hif_bytes(history: History) -> bytes:
    """Nodes and edges have `event` and `time`, as has an incidence younger than its edge."""
    born = {kind: events_of(history.totals(kind)) for kind in (NODES, HYPEREDGES, INCIDENCES)}
    node_ids = _id_objects(history.node_ids, len(born[NODES]))
    edge_ids = _id_objects(history.hyperedge_ids, len(born[HYPEREDGES]))
    times = written_times(history.event_times, history).tolist()
    attrs: list[Any] = [*map(_Birth, range(len(times)), times), UNSET]  # NONE finds the last

    nodes, edges, joins = map(history.alive, born)
    edge, node, event = history.hyperedge_of[joins], history.node_of[joins], born[INCIDENCES][joins]
    is_after_edge = event > born[HYPEREDGES][edge]
    is_late = is_after_edge & (event > born[NODES][node])
    late_joins = map(
        LateJoin, edge_ids[edge[is_late]], node_ids[node[is_late]], event[is_late].tolist()
    )
    extras: dict[str, Any] = {
        "event_times": history.event_times.tolist(),
        "late_joins": list(late_joins),
    }
    if history.endings:
        extras["departed"] = _departed(history, born, edge_ids, node_ids)

    def with_attrs(events: Integers, *ids: Labels) -> Any:
        return zip(map(attrs.__getitem__, events.tolist()), *ids, strict=True)

    of_nodes = with_attrs(born[NODES][nodes], node_ids[nodes])
    of_edges = with_attrs(born[HYPEREDGES][edges], edge_ids[edges])
    of_joins = with_attrs(np.where(is_after_edge, event, NONE), edge_ids[edge], node_ids[node])
    document = Document(
        metadata={KEY: msgspec.Raw(header_text(history, **extras))},
        nodes=[Node(id_, attrs=birth) for birth, id_ in of_nodes],
        edges=[Edge(id_, attrs=birth) for birth, id_ in of_edges],
        incidences=[Incidence(group, member, attrs=birth) for birth, group, member in of_joins],
    )
    return msgspec.json.encode(document) + b"\n"


def _id_objects(ids: Labels | None, count: int) -> Labels:
    """Python's objects, which all mentions of an id then share. `NONE` finds `UNSET`."""
    return np.array([*(range(count) if ids is None else ids.tolist()), UNSET], object)


def _departed(
    history: History, born: dict[int, Integers], edge_ids: Labels, node_ids: Labels
) -> list[Departed]:
    kind, item, time, latest_event = history.endings
    everything = joined(
        node_rows(np.arange(len(born[NODES])), born[NODES]),
        hyperedge_rows(np.arange(len(born[HYPEREDGES])), born[HYPEREDGES]),
        Rows(history.hyperedge_of.astype(int), history.node_of.astype(int), born[INCIDENCES]),
    )
    first_rows = np.cumsum([0, *map(len, born.values())])
    gone = everything.take(first_rows[kind - NODES] + item)
    ids = edge_ids[gone.hyperedge], node_ids[gone.node]
    columns = (column.tolist() for column in (*ids, item, gone.event, time, latest_event))
    return [
        Departed(edge=edge, node=node, place=place, event=event, ended=ended, ended_event=latest)
        for edge, node, place, event, ended, latest in zip(*columns, strict=True)
    ]

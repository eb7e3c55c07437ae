"""A history as a HIF document.

HIF can't say that something has ended. So its lists hold the living, and our metadata the departed.
"""

from typing import Any, BinaryIO

import msgspec
import numpy as np

from hyperagents.core.dates import iso_dates
from hyperagents.core.history import History, Labels, events_of
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Integers
from hyperagents.io.formats.hif import Edge, Incidence, Node
from hyperagents.io.formats.saved_header import KEY, Departed, LateJoin, header_text

HIF_START = f'{{"network-type":"undirected","metadata":{{"{KEY}":'.encode()
_ITEMS_AT_ONCE = 50_000


def write_hif(history: History, file: BinaryIO) -> None:
    """Nodes and edges have `event` and `time`, as has an incidence younger than its edge."""
    born = {kind: events_of(history.totals(kind)) for kind in (NODES, HYPEREDGES, INCIDENCES)}
    times = history.event_times
    times = iso_dates(times) if history.metadata.get("dated") else times

    def ids_of(kind: int, items: Integers) -> list[list[Any]]:
        """The ids of their edges and of their nodes, as far as they have them."""
        if kind != INCIDENCES:
            return [_ids(history.node_ids if kind == NODES else history.hyperedge_ids, items)]
        edges, nodes = history.hyperedge_of[items], history.node_of[items]
        return ids_of(HYPEREDGES, edges) + ids_of(NODES, nodes)

    is_after_edge = born[INCIDENCES] > born[HYPEREDGES][history.hyperedge_of]
    is_late = is_after_edge & (born[INCIDENCES] > born[NODES][history.node_of])
    late = np.flatnonzero(is_late & history.endings.is_alive(INCIDENCES, len(is_late)))
    late_joins = map(LateJoin, *ids_of(INCIDENCES, late), born[INCIDENCES][late].tolist())
    extras: dict[str, Any] = {"event_times": history.event_times, "late_joins": list(late_joins)}
    if history.endings:
        extras["departed"] = departed = np.empty(len(history.endings.kind), object)
        for kind, sides in {
            NODES: ["node"],
            HYPEREDGES: ["edge"],
            INCIDENCES: ["edge", "node"],
        }.items():
            is_kind = history.endings.kind == kind
            items, ended, latest = (column[is_kind] for column in history.endings[1:])
            numbers = (column.tolist() for column in (items, born[kind][items], ended, latest))
            names = [*sides, "place", "event", "ended", "ended_event"]
            rows = zip(*ids_of(kind, items), *numbers, strict=True)
            departed[is_kind] = [Departed(**dict(zip(names, row, strict=True))) for row in rows]
    file.write(HIF_START + header_text(history, **extras).encode() + b"}")

    for kind, name, make in (
        (NODES, "nodes", Node),
        (HYPEREDGES, "edges", Edge),
        (INCIDENCES, "incidences", Incidence),
    ):
        file.write(f',"{name}":['.encode())
        alive = history.alive(kind)
        for start in range(0, len(alive), _ITEMS_AT_ONCE):
            items = alive[start : start + _ITEMS_AT_ONCE]
            batch = list(map(make, *ids_of(kind, items)))
            timed = np.flatnonzero(is_after_edge[items] if kind == INCIDENCES else items >= 0)
            events = born[kind][items[timed]]
            for at, event, time in zip(
                timed.tolist(), events.tolist(), times[events].tolist(), strict=True
            ):
                batch[at].attrs = {"event": event, "time": time}
            file.write(b"," * bool(start) + msgspec.json.encode(batch)[1:-1])
        file.write(b"]")
    file.write(b"}\n")


def _ids(ids: Labels | None, numbers: Any) -> list[Any]:
    return (numbers if ids is None else ids[numbers]).tolist()

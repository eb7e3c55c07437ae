"""A history as a HIF document.

HIF can't say that something has ended. So its lists hold the living, and our metadata the departed.
"""

from typing import Any, BinaryIO

import msgspec
import numpy as np

from hyperagents.core.dates import iso_dates
from hyperagents.core.history import History, events_of
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.io.formats.hif import ITEMS
from hyperagents.io.formats.saved_attributes import saved_form
from hyperagents.io.formats.saved_header import KEY, Departed, LateJoin, header_text

HIF_START = f'{{"network-type":"undirected","metadata":{{"{KEY}":'.encode()
_ITEMS_AT_ONCE = 50_000
_LISTS = {NODES: "nodes", HYPEREDGES: "edges", INCIDENCES: "incidences"}


def write_hif(history: History, file: BinaryIO) -> None:
    """Nodes and edges have `event` and `time`, as has an incidence younger than its edge."""
    born = {kind: events_of(history.totals(kind)) for kind in _LISTS}
    times = iso_dates(history.event_times) if history.metadata.get("dated") else history.event_times
    is_after_edge = born[INCIDENCES] > born[HYPEREDGES][history.hyperedge_of]
    is_late = is_after_edge & (born[INCIDENCES] > born[NODES][history.node_of])
    late = np.flatnonzero(is_late & history.endings.is_alive(INCIDENCES, len(is_late)))
    ends = _ids(history, INCIDENCES, late).values()
    joins = list(map(LateJoin, *ends, born[INCIDENCES][late].tolist()))
    extras: dict[str, Any] = {"event_times": history.event_times, "late_joins": joins}
    if history.attributes:
        extras["attributes"] = [saved_form(history, one) for one in history.attributes]
    if history.endings:
        extras["departed"] = departed = np.empty(len(history.endings.kind), object)
        for kind in _LISTS:
            is_kind = history.endings.kind == kind
            items, ended, last = (column[is_kind] for column in history.endings[1:])
            facts = {"place": items, "event": born[kind][items]}
            facts |= {"ended": ended, "ended_event": last}
            columns = _ids(history, kind, items) | {k: v.tolist() for k, v in facts.items()}
            rows = zip(*columns.values(), strict=True)
            departed[is_kind] = [Departed(**dict(zip(columns, row, strict=True))) for row in rows]
    file.write(HIF_START + header_text(history, **extras).encode() + b"}")
    for kind, name in _LISTS.items():
        file.write(f',"{name}":['.encode())
        alive = history.alive(kind)
        latest = {one.name: one.listed() for one in history.attributes if one.kind == kind}
        for start in range(0, len(alive), _ITEMS_AT_ONCE):
            items = alive[start : start + _ITEMS_AT_ONCE]
            batch = list(map(ITEMS[name], *_ids(history, kind, items).values()))
            timed = np.flatnonzero(is_after_edge[items] if kind == INCIDENCES else items >= 0)
            events = born[kind][items[timed]]
            births = zip(timed.tolist(), events.tolist(), times[events].tolist(), strict=True)
            for at, event, time in births:
                batch[at].attrs = {"event": event, "time": time}
            for at, item in enumerate(items.tolist()) if latest else ():  # for other programs
                batch[at].attrs = {key: cells[item] for key, cells in latest.items()} | batch[
                    at
                ].attrs
            file.write(b"," * bool(start) + msgspec.json.encode(batch)[1:-1])
        file.write(b"]")
    file.write(b"}\n")


def _ids(history: History, kind: int, items: Any) -> dict[str, list[Any]]:
    """The ids of some items' edges and of their nodes, as far as they have them."""
    if kind == INCIDENCES:
        edges, nodes = history.hyperedge_of[items], history.node_of[items]
        return _ids(history, HYPEREDGES, edges) | _ids(history, NODES, nodes)
    side, ids = ("node", history.node_ids) if kind == NODES else ("edge", history.hyperedge_ids)
    return {side: (items if ids is None else ids[items]).tolist()}

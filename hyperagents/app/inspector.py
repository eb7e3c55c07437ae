"""The card of a clicked node or hyperedge."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hyperagents.app import words
from hyperagents.app.chart_data import Series, axis, chart
from hyperagents.app.narration import Focus
from hyperagents.core.history import History, events_adding
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Floats
from hyperagents.rules.chances import chances, rule_of


def inspect(
    history: History, kind: int, index: int, state: Mapping[str, Any]
) -> tuple[dict[str, Any], Focus]:
    """The card of a living node or hyperedge, and what to single out. `state` is its agent's."""
    is_node = kind == NODES
    rows = np.flatnonzero((history.node_of if is_node else history.hyperedge_of) == index)
    ended = history.endings.times_by_item(INCIDENCES, len(history.node_of))[rows]
    others = (history.hyperedge_of if is_node else history.node_of)[rows[np.isnan(ended)]]
    if is_node:
        within = f", in hyperedges {words.listed_names(history, HYPEREDGES, others, 5)}"
        count = f"Degree {len(others):,}" + within * bool(len(others))
        focus = Focus({index: ""}, faint=tuple(others[:300].tolist()))
    else:
        count = f"Size {len(others):,}: nodes {words.listed_names(history, NODES, others)}"
        focus = Focus(hyperedges=(index,))
    totals = history.nodes_after if is_node else history.hyperedges_after
    event = int(events_adding(totals, np.array([index]))[0])
    born = history.event_times[event]
    facts = [f"Born at time {words.number(born)}, event {event:,}", count]
    if (shares := chances(rule_of(history), history, kind)) is not None:
        facts.append(f"Chosen next with {words.percent(shares[history.alive(kind) == index][0])}")
    facts += [f"{key}: {str(value)[:60]}" for key, value in state.items()]

    joined = history.event_times[events_adding(history.incidences_after, rows)]
    course = _course(
        "Degree" if is_node else "Size", born, history.end, joined, ended[~np.isnan(ended)]
    )
    title = f"{'Node' if is_node else 'Hyperedge'} {words.names(history, kind, [index])[0]}"
    return {"title": title, "facts": facts, "chart": course}, focus


def _course(name: str, born: float, now: float, rises: Floats, falls: Floats) -> dict[str, Any]:
    changes = np.unique(np.concatenate([[born], rises, falls]))
    changes = changes[np.linspace(0, len(changes) - 1, min(len(changes), 150)).astype(int)]
    counts = np.searchsorted(rises, changes, "right") - np.searchsorted(
        np.sort(falls), changes, "right"
    )
    steps = Series("line", np.append(changes.repeat(2)[1:], now), counts.repeat(2), "#c2185b")
    y = axis(0, 1.1 * max(counts.max(), 2), whole=True)
    return chart(f"{name} over time", [steps], axis(born, now), y)

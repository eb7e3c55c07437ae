"""The card of a clicked node or hyperedge."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hyperagents.app import words
from hyperagents.app.widgets.chart_data import Series, axis, chart
from hyperagents.app.widgets.narration import Focus
from hyperagents.core.history import History, events_adding
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Floats, Ids, Integers

MOST_HIGHLIGHTED = 300  # of a node's hyperedges


def inspect(
    history: History, kind: int, index: int, chance: float | None, state: Mapping[str, Any]
) -> tuple[dict[str, Any], Focus]:
    """The card of a living node or hyperedge, and what to single out. `state` is its agent's."""
    is_node = kind == NODES
    own, other = history.node_of, history.hyperedge_of
    if not is_node:
        own, other = other, own
    event = int(events_adding(history.totals(kind), np.array([index]))[0])
    # Nothing before its birth concerns it, and that may be nearly all of a long run.
    first_row = history.incidences_after[event - 1] if event else 0
    rows = first_row + np.flatnonzero(own[first_row:] == index)
    left_rows, left_at = _departures(history, rows, event)
    others = other[np.setdiff1d(rows, left_rows)]
    if is_node:
        within = f", in hyperedges {words.listed_names(history, HYPEREDGES, others, 5)}"
        count = f"Degree {len(others):,}" + within * bool(len(others))
        focus = Focus({index: ""}, faint=tuple(others[:MOST_HIGHLIGHTED].tolist()))
    else:
        count = f"Size {len(others):,}: nodes {words.listed_names(history, NODES, others)}"
        focus = Focus(hyperedges=(index,))
    born = history.event_times[event]
    facts = [f"Born at time {words.number(born)}, event {event:,}", count]
    if chance is not None:
        facts.append(f"Chosen next with {words.percent(chance)}")
    facts += [f"{key}: {words.cut(value, 60)}" for key, value in state.items()]

    joined = history.event_times[events_adding(history.incidences_after, rows)]
    course = _course("Degree" if is_node else "Size", born, history.end, joined, left_at)
    title = f"{'Node' if is_node else 'Hyperedge'} {words.names(history, kind, [index])[0]}"
    return {"title": title, "facts": facts, "chart": course}, focus


def _departures(history: History, rows: Integers, since_event: int) -> tuple[Ids, Floats]:
    """Those of the incidences that have ended, and when."""
    first = np.searchsorted(history.endings.event, np.int32(since_event))
    kind, item, time, _ = (column[first:] for column in history.endings)
    is_own = (kind == INCIDENCES) & np.isin(item, rows)
    return item[is_own], time[is_own]


def _course(name: str, born: float, now: float, rises: Floats, falls: Floats) -> dict[str, Any]:
    changes = np.unique(np.concatenate([[born], rises, falls]))
    changes = changes[np.linspace(0, len(changes) - 1, min(len(changes), 150)).astype(int)]
    counts = np.searchsorted(rises, changes, "right") - np.searchsorted(falls, changes, "right")
    steps = Series("line", np.append(changes.repeat(2)[1:], now), counts.repeat(2), "#c2185b")
    y = axis(0, 1.1 * max(counts.max(), 2), whole=True)
    return chart(f"{name} over time", [steps], axis(born, now), y)

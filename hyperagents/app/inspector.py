"""The card of a clicked node or hyperedge."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hyperagents.app import words
from hyperagents.app.chart_data import Series, axis, chart
from hyperagents.app.narration import Focus
from hyperagents.core.history import History
from hyperagents.rules.chances import hyperedge_chances, node_chances, rule_of


def inspect(
    history: History, kind: str, index: int, state: Mapping[str, Any]
) -> tuple[dict[str, Any], Focus]:
    """The card of a "node" or a "hyperedge", and what to single out. `state` is its agent's own."""
    is_node = kind == "node"
    rows = np.flatnonzero((history.node_of if is_node else history.hyperedge_of) == index)
    totals = history.nodes_after if is_node else history.hyperedges_after
    event = int(np.searchsorted(totals, np.int32(index), side="right"))
    born = history.event_times[event]
    if is_node:
        others, name = history.hyperedge_of[rows], words.node_names(history, [index])[0]
        count = f"Degree {len(rows):,}" + f", in hyperedges {words.listed(others, 5)}" * bool(
            len(rows)
        )
        focus = Focus({index: ""}, faint=tuple(others[:300].tolist()))
    else:
        others, name = history.node_of[rows], index
        count = f"Size {len(rows):,}: nodes {words.listed(words.node_names(history, others))}"
        focus = Focus(hyperedges=(index,))
    facts = [f"Born at time {words.number(born)}, event {event:,}", count]
    chances = (node_chances if is_node else hyperedge_chances)(rule_of(history), history)
    if chances is not None:
        facts.append(f"Chosen next with {words.percent(chances[index])}")
    facts += [f"{key}: {str(value)[:60]}" for key, value in state.items()]

    kept = np.unique(np.linspace(0, len(rows) - 1, min(len(rows), 150)).astype(int))
    events = np.searchsorted(history.incidences_after, rows[kept].astype(np.int32), side="right")
    times = np.concatenate([[born], history.event_times[events].repeat(2), [history.end]])
    steps = Series("line", times, np.append(0, kept + 1).repeat(2), "#c2185b")
    title = "Degree over time" if is_node else "Size over time"
    y = axis(0, 1.1 * max(len(rows), 2), whole=True)
    course = chart(title, [steps], axis(born, history.end), y)
    return {"title": f"{kind.capitalize()} {name}", "facts": facts, "chart": course}, focus

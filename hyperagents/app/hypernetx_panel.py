"""The HyperNetX panel: a drawing, s-components and s-centralities of the paused moment."""

import base64
import bisect
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import solara
import solara.lab
from matplotlib.figure import Figure

from hyperagents.analysis.plots import plot_snapshot
from hyperagents.analysis.snapshots import SnapshotWarning
from hyperagents.app import words
from hyperagents.app.controls import dialog, field, select, table, tag
from hyperagents.core.history import History

# What HyperNetX finishes in a few seconds, and can still draw legibly
_MOST_HYPEREDGES, _MOST_OVERLAPS, _MOST_DRAWN = 400, 12_000, 80


@dataclass(frozen=True)
class Analysis:
    image: bytes
    notes: list[str]
    components: list[int]  # their numbers of hyperedges, largest first
    centralities: pd.DataFrame


def analyse(history: History, s: int) -> Analysis:
    """Analyse the moment or, if that is too large, the latest one before it that isn't."""
    import hypernetx

    part = _latest(history, _is_affordable)
    drawn = _latest(part, lambda moment: max(moment.n_incidences, moment.n_nodes) <= _MOST_DRAWN)
    notes = [
        f"The {what} event {moment.n_events:,}, as event {history.n_events:,} is too large."
        for what, moment in (("drawing shows", drawn), ("figures are for", part))
        if moment.n_events < history.n_events
    ]
    figure, image = Figure(figsize=(4.6, 4.4), layout="constrained"), io.BytesIO()
    plot_snapshot(drawn, ax=figure.subplots())
    figure.savefig(image, format="png", dpi=180)
    with warnings.catch_warnings(action="ignore", category=SnapshotWarning):
        snapshot = part.to_hypernetx()
    if lost := len(snapshot.isolated_nodes) + len(snapshot.empty_hyperedges):
        notes.append(f"HyperNetX leaves out {lost:,} isolated nodes and empty hyperedges.")
    if not (part.sizes() >= s).any():
        return Analysis(image.getvalue(), notes, [], pd.DataFrame())
    components = snapshot.s_connected_components(s=s, return_singletons=True)
    measures = {
        "betweenness": hypernetx.s_betweenness_centrality(snapshot, s=s),
        "closeness": hypernetx.s_closeness_centrality(snapshot, s=s),
        "harmonic": hypernetx.s_harmonic_centrality(snapshot, s=s),
    }
    central = pd.DataFrame(measures, dtype=float).sort_values(list(measures), ascending=False)
    central.insert(0, "size", [snapshot.size(hyperedge) for hyperedge in central.index])
    central = central.head(8).round(3).rename_axis("hyperedge").reset_index()
    return Analysis(image.getvalue(), notes, sorted(map(len, components), reverse=True), central)


@solara.component
def HyperNetXPanel(moments: dict[str, History], on_close: Callable[[], object]) -> Any:
    """`moments` has each side's by its title. The work runs in a thread."""
    s, set_s = solara.use_state("1")
    title, set_title = solara.use_state(next(iter(moments)))
    task = solara.lab.use_task(
        lambda: analyse(moments[title], int(s)), dependencies=[s, title], raise_error=False
    )
    tools = [field("s", select("s", s, {n: n for n in "1234"}, set_s))]
    if len(moments) > 1:
        tools.insert(0, select("Side", title, {name: name for name in moments}, set_title))
    if task.error:
        contents = tag(
            "p", f"HyperNetX could not analyse this: {task.exception}", class_="ha-warning"
        )
    else:
        contents = (
            _result(task.value, s) if task.finished and task.value else tag("p", "Computing…")
        )
    return dialog(f"HyperNetX at event {moments[title].n_events:,}", on_close, [contents], *tools)


def _result(analysis: Analysis, s: str) -> Any:
    source = "data:image/png;base64," + base64.b64encode(analysis.image).decode()
    components = analysis.components
    found = f"{s}-components: {len(components):,}"
    figures = tag(
        "div",
        tag(
            "p",
            f"Hyperedges are {s}-adjacent if they share {s} or more nodes.",
        ),
        tag(
            "p",
            tag("b", found),
            f", of {words.listed(components)} hyperedges." if components else ".",
        ),
        bool(components) and tag("b", f"The most {s}-central hyperedges"),
        bool(components) and table(analysis.centralities),
        *(tag("div", note, class_="ha-hint") for note in analysis.notes),
        class_="ha-group",
    )
    return tag(
        "div", tag("img", src=source, alt="HyperNetX's drawing"), figures, class_="ha-analysis"
    )


def _is_affordable(moment: History) -> bool:
    if max(moment.n_hyperedges, moment.n_nodes / 5) > _MOST_HYPEREDGES:
        return False
    degrees = moment.degrees()
    return bool(np.sum(degrees * (degrees - 1) // 2) <= _MOST_OVERLAPS)


def _latest(history: History, is_small: Callable[[History], bool]) -> History:
    if is_small(history):
        return history
    events = range(history.n_events + 1)
    first_large = bisect.bisect(
        events, False, key=lambda event: not is_small(history.at(event=event))
    )
    if first_large == 0:
        raise ValueError("It is too large from its start.")
    return history.at(event=first_large - 1)

"""HyperNetX's drawing, s-components and s-centralities of a moment."""

import bisect
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyperagents.analysis.snapshots import SnapshotWarning
from hyperagents.app.state.background import PROCESS_SETTINGS
from hyperagents.core.history import History
from hyperagents.drawing.plots import plot_snapshot
from hyperagents.scenes import words

# What is analysed in a few seconds, and can still be drawn legibly
_MOST_HYPEREDGES, _MOST_NODES, _MOST_OVERLAPS, _MOST_DRAWN = 400, 2000, 12_000, 80
_MOST_LISTED, _LONGEST_LABEL = 8, 30


@dataclass(frozen=True)
class Analysis:
    event: int  # that the figures are for
    drawn_event: int
    image: bytes
    notes: list[str]
    components: list[int]  # their numbers of hyperedges, largest first
    centralities: pd.DataFrame


def analyse(history: History, s: int) -> Analysis:
    """Analyse the moment or, if that is too large, the latest one before it that isn't."""
    part = _latest(history, _is_affordable)
    if part is None:
        raise ValueError(
            f"It is too large from its start on, and now has {history.n_nodes:,} nodes and "
            f"{history.n_hyperedges:,} hyperedges."
        )
    drawn = _latest(part, _is_legible)
    events, notes = (part.n_events, drawn.n_events if drawn else 0), []
    if part.n_events < history.n_events:
        notes.append(f"The page is at event {history.n_events:,}, which is too large to analyse.")
    with PROCESS_SETTINGS, warnings.catch_warnings(action="ignore", category=SnapshotWarning):
        image, snapshot = b"" if drawn is None else _drawing(drawn), part.to_hypernetx()
    if not image:
        notes.append("It is too large to draw.")
    if lost := len(snapshot.isolated_nodes) + len(snapshot.empty_hyperedges):
        notes.append(f"HyperNetX leaves out {lost:,} isolated nodes and empty hyperedges.")
    if not (part.sizes() >= s).any():
        return Analysis(*events, image, notes, [], pd.DataFrame())
    components = snapshot.s_connected_components(s=s, return_singletons=True)
    table = centralities(snapshot, s)
    table = table.sort_values(list(table), ascending=False).head(_MOST_LISTED).round(3)
    table.insert(0, "size", [snapshot.size(hyperedge) for hyperedge in table.index])
    table.insert(0, "hyperedge", [words.cut(hyperedge) for hyperedge in table.index])
    return Analysis(*events, image, notes, sorted(map(len, components), reverse=True), table)


def centralities(snapshot: Any, s: int) -> pd.DataFrame:
    """HyperNetX's values. Its own functions are slow: they build a hypergraph a component."""
    graph = snapshot.get_linegraph(s=s)
    measures = {
        "betweenness": nx.betweenness_centrality(graph),
        "closeness": nx.closeness_centrality(graph, wf_improved=False),
        "harmonic": nx.harmonic_centrality(graph),
    }
    return pd.DataFrame(measures, dtype=float)


def _drawing(moment: History) -> bytes:
    living = moment.living()
    ids = living.node_ids if living.node_names is None else living.node_names
    has_long_ids = ids is not None and any(len(str(id_)) > _LONGEST_LABEL for id_ in ids)
    options: dict[str, Any] = {"with_node_labels": False} if has_long_ids else {}
    figure, image = Figure(figsize=(4.6, 4.4), layout="constrained"), io.BytesIO()
    plot_snapshot(moment, ax=figure.subplots(), **options)
    figure.savefig(image, format="png", dpi=180)
    return image.getvalue()


def _is_legible(moment: History) -> bool:
    return max(moment.n_incidences, moment.n_nodes) <= _MOST_DRAWN


def _is_affordable(moment: History) -> bool:
    if moment.n_hyperedges > _MOST_HYPEREDGES or moment.n_nodes > _MOST_NODES:
        return False
    degrees = moment.degrees()
    return bool(np.sum(degrees * (degrees - 1) // 2) <= _MOST_OVERLAPS)


def _latest(history: History, is_small: Callable[[History], bool]) -> History | None:
    if is_small(history):
        return history
    events = range(history.n_events + 1)
    first_large = bisect.bisect(
        events, False, key=lambda event: not is_small(history.at(event=event))
    )
    return history.at(event=first_large - 1) if first_large else None

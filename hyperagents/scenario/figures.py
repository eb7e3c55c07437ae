"""The figures with a panel for each point of a sweep."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from hyperagents.analysis import plots
from hyperagents.analysis.distributions import tabulate
from hyperagents.analysis.theory import LimitLaw
from hyperagents.arrivals import Steps
from hyperagents.core.history import History
from hyperagents.scenario.drawing import BAND, BAND_TEXT, STYLES, Drawing, grid, literal
from hyperagents.scenario.point import Point
from hyperagents.scenario.run import END, START

_MOST_MOMENTS = 4
_EARLY_EVENTS = 500
_SNAPSHOT_NODES, _SNAPSHOT_INCIDENCES = 16, 28

# Points with their rows of the table of distributions
Panels = list[tuple[Point, pd.DataFrame]]


def law_of(point: Point, quantity: str) -> LimitLaw | None:
    return point.rule.degree_law if quantity == "degree" else point.rule.size_law


def counts_by_replicate(rows: pd.DataFrame, quantity: str, checkpoint: str = END) -> pd.DataFrame:
    """A row a value and a column a replicate."""
    chosen = rows[(rows["quantity"] == quantity) & (rows["checkpoint"] == checkpoint)]
    return chosen.set_index(["value", "replicate"])["count"].unstack(fill_value=0).sort_index()


def draw_distributions(panels: Panels, quantity: str, replicates: int) -> Drawing:
    figure, axes = grid(len(panels))
    for (point, rows), ax in zip(panels, axes, strict=True):
        ax.set_title(literal(point.label), fontsize="medium")
        if quantity == "size" and getattr(point.rule, "sizes_drift", False):
            _draw_drift(ax, rows)
        else:
            _draw_counts(ax, counts_by_replicate(rows, quantity), quantity, law_of(point, quantity))
    caption = f"The distribution of {quantity} at the end of the run."
    if replicates > 1:
        caption += f" Points pool {replicates:,} replicates, and bands hold {BAND_TEXT}."
    if any(law_of(point, quantity) for point, _ in panels):
        caption += " A black line is the exact limit law, where one is known."
    return Drawing(f"{quantity}s", f"{quantity.capitalize()}s", caption, figure)


def draw_beginnings(points: list[Point], seed: int) -> Iterator[Drawing]:
    """Replay the first events of each point, as a seed gives the same run again."""
    histories = [_beginning(point, seed) for point in points]
    if any(not isinstance(point.arrivals, Steps) for point in points):
        figure, axes = grid(len(points))
        for point, history, ax in zip(points, histories, axes, strict=True):
            plots.plot_arrivals(history, point.arrivals, ax=ax)
            ax.legend(frameon=False, fontsize="x-small", loc="upper left", ncols=3, handlelength=1)
            ax.set_title(literal(point.label), fontsize="medium")
        caption = f"The times of events in the run with seed {seed}, up to {_EARLY_EVENTS} of them."
        yield Drawing("arrivals", "Arrivals", caption, figure)
    figure, axes = grid(len(points))
    for point, history, ax in zip(points, histories, axes, strict=True):
        small = history.nodes_after <= _SNAPSHOT_NODES
        small &= history.incidences_after <= _SNAPSHOT_INCIDENCES
        early = history.at(event=max(int(small.sum()) - 1, 0))
        plots.plot_snapshot(early, ax=ax)
        ax.set_title(f"{literal(point.label)}\nafter {early.n_events} events", fontsize="medium")
    caption = f"The start of the run with seed {seed}. Outlines are hyperedges, older ones darker."
    yield Drawing("snapshots", "Snapshots", caption, figure)


def _beginning(point: Point, seed: int) -> History:
    model, stop = point.model(seed), point.stop
    # Fewer where events are large, which also keeps the snapshot within what can be drawn
    most = int(min(_EARLY_EVENTS - _SNAPSHOT_NODES, 1e6 / max(point.rule.growth_per_event)))
    model.grow(most if stop.events is None else min(most, stop.events), until=stop.until)
    return model.history


def _draw_drift(ax: Axes, rows: pd.DataFrame) -> None:
    names = [name for name in rows["checkpoint"].unique() if name != START]
    places = np.unique(np.linspace(len(names) - 1, 0, _MOST_MOMENTS).round().astype(int))
    for place, style in zip(places, STYLES[len(places) - 1 :: -1], strict=True):
        counts = counts_by_replicate(rows, "size", names[place])
        style = style | {"linestyle": "none", "markersize": 3, "label": names[place]}
        _draw_counts(ax, counts, "size", None, "semi-log", **style)


def _draw_counts(
    ax: Axes,
    counts: pd.DataFrame,
    quantity: str,
    law: LimitLaw | None,
    scale: str | None = None,
    **style: Any,
) -> None:
    if counts.empty:
        ax.text(0.5, 0.5, "none", transform=ax.transAxes, ha="center", color="0.4")
        return
    pooled, style = counts.sum(axis=1), {"color": plots.BLUE, "markersize": 4} | style
    scale = scale or plots.natural_scale(pooled, law)
    kind = "log-binned" if scale == "log-log" else "plain"
    plots.plot_tally(pooled, quantity, kind, theory=law, scale=scale, ax=ax, **style)
    if len(counts.columns) > 1:
        bins = tabulate(pooled, kind)
        bins = bins[bins["value"] > 0] if scale == "log-log" else bins
        first, last = (bins.get(end, bins["value"]).to_numpy() for end in ("first", "last"))
        below = np.vstack([np.zeros(len(counts.columns)), counts.cumsum()])
        within = (
            below[counts.index.searchsorted(last + 1)] - below[counts.index.searchsorted(first)]
        )
        shares = within / (last + 1 - first)[:, None] / below[-1]
        band = np.quantile(shares, BAND, axis=1)
        # Drawn as an artist with no say in the limits, as its lower edge may be 0
        edge = np.column_stack(
            [np.r_[bins["value"], bins["value"][::-1]], np.r_[band[0], band[1][::-1]]]
        )
        ax.add_artist(Polygon(edge, facecolor=style["color"], alpha=0.25, zorder=0))

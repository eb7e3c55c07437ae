"""The figures of distributions, with a panel for each point of a sweep."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from hyperagents.analysis.distributions import tabulate
from hyperagents.analysis.theory import LimitLaw
from hyperagents.drawing import plots
from hyperagents.scenario.execution.single_run import END
from hyperagents.scenario.report.drawing import (
    BAND,
    BAND_TEXT,
    STYLES,
    Drawing,
    grid,
    literal,
    spread,
)
from hyperagents.scenario.results.tables import Tables
from hyperagents.scenario.spec.point import Point, label, short
from hyperagents.scenario.spec.scenario import Scenario

_MOST_MOMENTS = 4
_MEANINGS = {
    "degree": "P(k) is the share of nodes that are in k hyperedges",
    "size": "P(s) is the share of hyperedges that have s nodes",
}


class Panel(NamedTuple):
    title: str
    point: Point
    rows: pd.DataFrame  # its part of the table of distributions

    @classmethod
    def of(cls, point: Point, tables: Tables) -> "Panel":
        """With the end alone, or where sizes drift with a few checkpoints up to it."""
        names = [END]
        if point.sizes_drift and len(reached := tables.first(1).read("checkpoints", [point])):
            later = reached.iloc[1:].drop_duplicates("events", keep="last")["checkpoint"]
            names = spread(later.tolist(), _MOST_MOMENTS)
        return cls(point.label, point, tables.read("distributions", [point], at=names))


def merged(panels: list[Panel], likeness: list[Hashable], scenario: Scenario) -> list[Panel]:
    """Give one panel to points that look alike because some swept keys have no effect on them."""
    groups: dict[Hashable, list[Panel]] = {}
    for panel, look in zip(panels, likeness, strict=True):
        groups.setdefault(look, []).append(panel)
    kept = []
    for group in groups.values():
        first = group[0].point.swept
        varied = [key for key in first if any(p.point.swept[key] != first[key] for p in group)]
        if not varied or len(group) < math.prod(len(scenario.sweep[key]) for key in varied):
            kept += group
            continue
        shared = label({key: value for key, value in first.items() if key not in varied})
        free = " and ".join(map(short, varied))
        kept.append(group[0]._replace(title=f"{shared}, any {free}".removeprefix(", ")))
    order = {id(panel.point): place for place, panel in enumerate(panels)}
    return sorted(kept, key=lambda panel: order[id(panel.point)])


def distinct_distributions(panels: list[Panel], quantity: str, scenario: Scenario) -> list[Panel]:
    def look(panel: Panel) -> Hashable:
        rows = panel.rows.loc[panel.rows["quantity"] == quantity, ["replicate", "value", "count"]]
        return panel.point.swept.get("rule.kind"), rows.to_numpy(np.int64).tobytes()

    return merged(panels, list(map(look, panels)), scenario)


def counts_by_replicate(rows: pd.DataFrame, quantity: str, checkpoint: str = END) -> pd.DataFrame:
    """A row a value and a column a replicate."""
    chosen = rows[(rows["quantity"] == quantity) & (rows["checkpoint"] == checkpoint)]
    return chosen.set_index(["value", "replicate"])["count"].unstack(fill_value=0).sort_index()


def draw_distributions(panels: list[Panel], quantity: str, replicates: int) -> Drawing:
    figure, axes = grid(len(panels))
    for (title, point, rows), ax in zip(panels, axes, strict=True):
        ax.set_title(literal(title), fontsize="medium")
        if quantity == "size" and point.sizes_drift:
            _draw_drift(ax, rows)
        else:
            _draw_counts(ax, counts_by_replicate(rows, quantity), quantity, point.law(quantity))
    caption = f"{_MEANINGS[quantity]}, at the end of the run."
    if quantity == "size" and any(panel.point.sizes_drift for panel in panels):
        caption += " Where it may drift, earlier checkpoints are shown too."
    if replicates > 1:
        caption += f" Dots pool {replicates:,} replicates, and bands hold {BAND_TEXT}."
        caption += " A band reaches the axis at values that some runs lack."
    if any(ax.get_xscale() == "log" for ax in axes):
        caption += " On log-log axes, a dot averages a range of values."
    if any(panel.point.law(quantity) for panel in panels):
        caption += " A black line is the exact limit law, where one is known."
    return Drawing(f"{quantity}s", f"{quantity.capitalize()}s", caption, figure)


def _draw_drift(ax: Axes, rows: pd.DataFrame) -> None:
    names = rows["checkpoint"].unique()
    for name, style in zip(names, STYLES[len(names) - 1 :: -1], strict=True):
        counts = counts_by_replicate(rows, "size", name)
        style = style | {"linestyle": "none", "markersize": 3, "label": name}
        _draw_counts(ax, counts, "size", None, "semi-log", **style)
    ax.set_xlim(right=1.25 * ax.get_xlim()[1])  # room for the legend
    ax.legend(frameon=False, fontsize="small", loc="upper right", handletextpad=0, borderpad=0)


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
    pooled, style = counts.sum(axis=1), {"color": plots.BLUE, "markersize": 4, **style}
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
        if (top := band[1].max(initial=0)) > 0:
            ax.update_datalim([(1, top)], updatex=False)
            ax.autoscale(axis="y")

"""The figures with a panel for each point of a sweep."""

import math
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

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
from hyperagents.scenario.point import Point, label
from hyperagents.scenario.run import END, START
from hyperagents.scenario.scenario import Scenario

_MOST_MOMENTS = 4
_EARLY_EVENTS = 500
_SNAPSHOT_NODES, _SNAPSHOT_INCIDENCES = 16, 28


class Panel(NamedTuple):
    title: str
    point: Point
    rows: pd.DataFrame  # its part of the table of distributions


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
        free = " and ".join(key.partition(".")[2].replace("kind", key[:-5]) for key in varied)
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
    caption = f"The distribution of {quantity} at the end of the run."
    if quantity == "size" and any(panel.point.sizes_drift for panel in panels):
        caption += " Where it has no limit, earlier checkpoints are shown too."
    if replicates > 1:
        caption += f" Points pool {replicates:,} replicates, and bands hold {BAND_TEXT}."
    if any(panel.point.law(quantity) for panel in panels):
        caption += " A black line is the exact limit law, where one is known."
    return Drawing(f"{quantity}s", f"{quantity.capitalize()}s", caption, figure)


def draw_beginnings(panels: list[Panel], scenario: Scenario) -> Iterator[Drawing]:
    """Replay the first events of each point, as a seed gives the same run again."""
    seed = scenario.seed
    histories = {panel.point.key: panel.point.beginning(seed, _EARLY_EVENTS) for panel in panels}
    if any(not isinstance(panel.point.arrivals, Steps) for panel in panels):
        likeness: list[Hashable] = [(p.point.arrivals, histories[p.point.key].end) for p in panels]
        shown = merged(panels, likeness, scenario)
        figure, axes = grid(len(shown))
        for (title, point, _), ax in zip(shown, axes, strict=True):
            plots.plot_arrivals(histories[point.key], point.arrivals, ax=ax)
            ax.legend(frameon=False, fontsize="x-small", loc="upper left", ncols=3, handlelength=1)
            ax.set_title(literal(title), fontsize="medium")
        caption = f"The times of events in the run with seed {seed}, up to {_EARLY_EVENTS} of them."
        yield Drawing("arrivals", "Arrivals", caption, figure)
    early = {key: _while_small(history) for key, history in histories.items()}
    likeness = [
        (p.point.swept.get("rule.kind"), early[p.point.key].living().node_of.tobytes())
        for p in panels
    ]
    shown = merged(panels, likeness, scenario)
    figure, axes = grid(len(shown))
    for (title, point, _), ax in zip(shown, axes, strict=True):
        plots.plot_snapshot(early[point.key], ax=ax)
        events = early[point.key].n_events
        ax.set_title(f"{literal(title)}\nafter {events} events", fontsize="medium")
    caption = f"The start of the run with seed {seed}. Outlines are hyperedges, older ones darker."
    yield Drawing("snapshots", "Snapshots", caption, figure)


def _while_small(history: History) -> History:
    small = history.nodes_after <= _SNAPSHOT_NODES
    small &= history.incidences_after <= _SNAPSHOT_INCIDENCES
    small &= history.hyperedges_after <= plots.MOST_DRAWN
    return history.at(event=max(int(small.sum()) - 1, 0))


def _draw_drift(ax: Axes, rows: pd.DataFrame) -> None:
    names = [name for name in rows["checkpoint"].unique() if name != START]
    if not names:
        return
    places = np.unique(np.linspace(len(names) - 1, 0, _MOST_MOMENTS).round().astype(int))
    for place, style in zip(places, STYLES[len(places) - 1 :: -1], strict=True):
        counts = counts_by_replicate(rows, "size", names[place])
        style = style | {"linestyle": "none", "markersize": 3, "label": names[place]}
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

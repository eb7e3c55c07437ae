"""A chart on Matplotlib's axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from hyperagents.scenes.chart_data import Chart
from hyperagents.scenes.colours import SIDE_COLOURS

_STYLES = {"points": "o", "squares": "s", "line": "-", "dashes": "--"}


def paint_chart(ax: Axes, chart: Chart, titles: Sequence[str], size: float) -> None:
    """`titles` name the sides, where there are two. `size` is that of the text."""
    for series in chart.series:
        if series.kind == "ticks":
            heights = np.full(len(series.x), 0.04 + 0.07 * series.lane)
            place = ax.get_xaxis_transform()
            ax.plot(series.x, heights, "|", color=series.colour, markersize=size, transform=place)
        else:
            style, label = _STYLES[series.kind], series.label or None
            ax.plot(series.x, series.y, style, color=series.colour, label=label, ms=size / 2.5)
    for colour, title in zip(SIDE_COLOURS, titles if len(titles) > 1 else (), strict=False):
        ax.plot([], [], color=colour, linewidth=size / 2, label=title)
    for name, axis in (("x", chart.x), ("y", chart.y)):
        scale, own = "log" if axis.log else "linear", getattr(ax, f"{name}axis")
        ax.set(**{f"{name}scale": scale, f"{name}lim": (axis.low, axis.high)})
        own.set_label_text(axis.label, size=size)
        if axis.ticks is not None:
            own.set_ticks([place for place, _ in axis.ticks], [label for _, label in axis.ticks])
        elif axis.log and name == "x" and axis.high < 300:
            own.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
            own.set_major_formatter("{x:g}")
            own.set_minor_formatter(ticker.NullFormatter())
        elif not axis.log:
            own.set_major_locator(ticker.MaxNLocator(5, integer=axis.whole, steps=[1, 2, 5, 10]))
            own.set_major_formatter(lambda value, _: f"{value:,.10g}" * int(value >= 0))
    ax.tick_params(labelsize=0.9 * size)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        corner: Any = "upper left" if chart.rises else "upper right"
        for text in ax.legend(frameon=False, fontsize=0.85 * size, loc=corner).get_texts():
            text.set_parse_math(False)

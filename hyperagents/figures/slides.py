"""Whole figures in 16:9, each with its title and its legend."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from hyperagents.figures.chart import paint_chart
from hyperagents.figures.picture import EM, PLAIN_TEXT, paint_network
from hyperagents.figures.timeline import paint_timeline
from hyperagents.scenes.chart_data import Chart
from hyperagents.scenes.colours import INK, SLATE
from hyperagents.scenes.scene import Key, Scene

FORMATS = ("svg", "png", "pdf")
_INCHES, _DPI = (12.8, 7.2), 200
_MARKERS = {"dot": "o", "hub": "s", "ring": "o"}


def picture_figure(scene: Scene, title: str) -> Figure:
    figure = _titled(title, scene.status)
    ax = figure.add_axes((0.02, 0.1, 0.96, 0.77))
    (paint_timeline if scene.timeline else paint_network)(ax, scene)
    add_legend(figure, scene.legend, (0.015, 0.035), len(scene.legend))
    figure.text(0.025, 0.02, scene.note, size=0.75 * EM, color=SLATE, **PLAIN_TEXT)
    return figure


def chart_figure(chart: Chart, titles: Sequence[str], moment: str) -> Figure:
    figure = _titled(chart.title, " · ".join(filter(None, [*titles[: len(titles) == 1], moment])))
    paint_chart(figure.add_axes((0.11, 0.12, 0.85, 0.73)), chart, titles, 1.25 * EM)
    return figure


def as_bytes(figure: Figure, form: str) -> bytes:
    """In an SVG the text stays text, which a slide program can edit."""
    content = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(content, format=form, dpi=_DPI, facecolor="white")
    return content.getvalue()


def add_legend(
    figure: Figure, keys: Sequence[Key], corner: tuple[float, float], columns: int
) -> Legend:
    labels = [f"{key.before} to {key.label}" if key.before else key.label for key in keys]
    legend = figure.legend(
        [_swatch(key) for key in keys],
        labels,
        loc="lower left",
        bbox_to_anchor=corner,
        ncols=max(columns, 1),
        frameon=False,
        fontsize=0.85 * EM,
        columnspacing=1.2,
        handletextpad=0.5,
        handler_map={tuple: HandlerTuple(ndivide=None, pad=0)},
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return legend


def _titled(title: str, subtitle: str) -> Figure:
    figure = Figure(figsize=_INCHES)
    title = textwrap.shorten(title, 110, placeholder="…")
    size = min(1.4 * EM, 1300 / max(len(title), 1))
    figure.text(0.025, 0.935, title, size=size, weight="bold", color=INK, **PLAIN_TEXT)
    figure.text(0.025, 0.89, subtitle, size=EM, color=SLATE, **PLAIN_TEXT)
    return figure


def _swatch(key: Key) -> Any:
    colour = key.colours[0]
    if key.shape == "ramp":
        return tuple(Patch(color=shade) for shade in key.colours[::3])
    if key.shape == "outline":
        return Patch(edgecolor=colour, facecolor=(colour, 0.2), linewidth=1.5)
    if key.shape == "line":
        return Line2D([], [], color=colour, linewidth=2)
    fill = "white" if key.shape == "ring" else colour
    return Line2D([], [], color=colour, marker=_MARKERS[key.shape], linestyle="", mfc=fill, ms=8)

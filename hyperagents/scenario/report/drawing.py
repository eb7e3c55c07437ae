"""What a report's figures share: their grid, their series and their bands."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import NullLocator

from hyperagents.drawing import plots

Item = TypeVar("Item")

BAND = (0.05, 0.95)
BAND_TEXT = "the middle 90% of runs"

# Each series has its own marker and dashes as well as its colour, so it survives a grey print.
STYLES: list[dict[str, Any]] = [
    {"color": colour, "marker": marker, "linestyle": dashes}
    for colour, marker, dashes in zip(
        (
            plots.BLUE,
            plots.VERMILION,
            plots.GREEN,
            plots.ORANGE,
            plots.PURPLE,
            "#56b4e9",
            "k",
            "0.5",
        ),
        "os^Dv<>P",
        ("-", "--", "-.", ":") * 2,
        strict=True,
    )
]


class Drawing(NamedTuple):
    name: str
    heading: str
    caption: str
    figure: Figure
    table: pd.DataFrame | None = None


def grid(panels: int) -> tuple[Figure, list[Axes]]:
    columns = 2 if panels == 4 else min(panels, 3 if panels in (5, 6, 9) else 4)
    rows = math.ceil(panels / columns)
    size = (3.4 * columns, 2.9 * rows) if panels > 1 else (5.2, 3.8)
    figure = Figure(figsize=size, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(panels)]


def settle(figure: Figure) -> None:
    """Make a finished figure cheap to save in several formats."""
    for axis in (axis for ax in figure.axes for axis in (ax.xaxis, ax.yaxis)):
        low, high = axis.get_view_interval()
        if axis.get_scale() == "log" and high > 300 * low:  # they would be most of the cost
            axis.set_minor_locator(NullLocator())
    ConstrainedLayoutEngine(hspace=0.07, wspace=0.04).execute(figure)
    figure.set_layout_engine(None)  # with any engine, even "none", each saving draws twice


def literal(text: str, width: int = 36) -> str:
    """A user's text as a label: wrapped, and not read as a formula."""
    printable = "".join(c if c.isprintable() else " " for c in text)  # SVG can't hold the rest
    return textwrap.fill(printable, width, max_lines=3, placeholder="…").replace("$", r"\$")


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly spaced ones, with the first and the last.

    >>> spread(range(9), 3), spread("ab", 3)
    ([0, 4, 8], ['a', 'b'])
    """
    return [items[int(n)] for n in np.linspace(0, len(items) - 1, min(most, len(items))).round()]

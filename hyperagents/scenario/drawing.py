"""What a report's figures share: their grid, their series and their bands."""

import math
import textwrap
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hyperagents.analysis import plots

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


def literal(text: str, width: int = 36) -> str:
    """A user's text as a label: wrapped, and not read as a formula."""
    return textwrap.fill(text, width, max_lines=3, placeholder="…").replace("$", r"\$")

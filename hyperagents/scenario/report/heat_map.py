"""The figure of measures against two swept keys at once."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm, LogNorm, Normalize
from matplotlib.image import AxesImage

from hyperagents.scenario.report.columns import axis_name, figure_columns, in_words
from hyperagents.scenario.report.drawing import (
    Drawing,
    finite,
    grid,
    literal,
    name_ticks,
    spans_decades,
)
from hyperagents.scenario.report.trends import varied_keys
from hyperagents.scenario.spec.point import spell
from hyperagents.scenario.spec.scenario import Scenario

_MOST_PANELS = 4
_MOST_NAMES, _MOST_NUMBERS = 16, 8  # along an axis
_MOST_NUMBERED_COLUMNS, _MOST_NUMBERED_ROWS = 5, 8  # whose numbers fit into their cells
_EMPTY = "0.6"
_LEAST_NEGATIVE = 0.1  # as a share of the range, for colours that part at zero


def draw_heat_map(summary: pd.DataFrame, scenario: Scenario) -> Drawing | None:
    """Of the two keys with the most values."""
    keys = sorted(varied_keys(scenario), key=lambda key: -len(scenario.sweep[key]))
    if len(keys) < 2:
        return None
    y, x, *pooled = keys
    y_values, x_values = _values(y, scenario), _values(x, scenario)
    cell_of_run = [_places(summary[y], y_values), _places(summary[x], x_values)]
    is_numbered = len(x_values) <= _MOST_NUMBERED_COLUMNS and len(y_values) <= _MOST_NUMBERED_ROWS
    columns = figure_columns(summary, scenario)
    figure, axes = grid(min(len(columns), _MOST_PANELS))
    for column, ax in zip(columns, axes, strict=False):
        medians = finite(summary[column]).groupby(cell_of_run).median().unstack()
        cells = medians.reindex(index=range(len(y_values)), columns=range(len(x_values)))
        image = _draw_cells(ax, cells.to_numpy(float))
        if is_numbered:
            _write_numbers(ax, image)
        else:
            figure.colorbar(image)
        name_ticks(ax, *_ticks(x, x_values))
        places, names = _ticks(y, y_values)
        ax.set_yticks(places, [literal(name, 14) for name in names])
        ax.set(xlabel=literal(axis_name(x, scenario)), ylabel=literal(axis_name(y, scenario)))
        ax.set_title(literal(in_words(column)), fontsize="medium")
    caption = f"Measures at the end of the run, against {y} and {x}."
    if len(axes) > 1:
        caption += " Each panel has its own scale of colours."
    if scenario.replicates > 1 or pooled:
        caption += " A cell is the median of its runs."
    if pooled:
        caption += f" All values of {', '.join(pooled)} are pooled."
    if any(np.ma.is_masked(ax.images[0].get_array()) for ax in axes):
        caption += " A grey cell has no result."
    if len(columns) > _MOST_PANELS:
        caption += f" These are the first {_MOST_PANELS} of {len(columns)} measures."
    return Drawing("heat_map", "Heat map", caption, figure, columns=columns[:_MOST_PANELS])


def _values(key: str, scenario: Scenario) -> list[Any]:
    """From the scenario, so that a value whose runs all failed keeps its place."""
    values = list(dict.fromkeys(point.swept[key] for point in scenario.points))
    return values if any(isinstance(value, str) for value in values) else sorted(values)


def _places(column: pd.Series, values: list[Any]) -> pd.Series:
    return column.map({value: place for place, value in enumerate(values)})


def _ticks(key: str, values: list[Any]) -> tuple[list[int], list[str]]:
    are_names = any(isinstance(value, str) for value in values)
    places = list(range(len(values)))
    shown = places[:: math.ceil(len(places) / (_MOST_NAMES if are_names else _MOST_NUMBERS))]
    chosen = [values[place] for place in shown]
    rounded = [float(f"{value:.3g}") if isinstance(value, float) else value for value in chosen]
    are_distinct = len(set(rounded)) == len(chosen)
    return shown, [spell(key, value) for value in (rounded if are_distinct else chosen)]


def _draw_cells(ax: Axes, cells: np.ndarray) -> AxesImage:
    known = pd.Series(cells.ravel()).dropna()
    low, high = known.min(), known.max()
    norm: Normalize
    if min(-low, high) > _LEAST_NEGATIVE * (high - low):
        colours, norm = "RdBu_r", CenteredNorm()
    else:
        colours, norm = "viridis", LogNorm() if spans_decades(known) else Normalize()
    palette = colormaps[colours].with_extremes(bad=_EMPTY)
    return ax.imshow(cells, palette, norm, aspect="auto", interpolation="none", origin="lower")


def _write_numbers(ax: Axes, image: AxesImage) -> None:
    cells: Any = image.get_array()
    brightness = image.to_rgba(cells)[..., :3] @ (0.3, 0.59, 0.11)
    for (row, column), value in np.ma.ndenumerate(cells):
        text = f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
        colour = "k" if brightness[row, column] > 0.5 else "w"
        style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": "small"}
        ax.text(column, row, text, color=colour, in_layout=False, **style)

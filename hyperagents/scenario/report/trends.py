"""The figures of measures against each swept key, and against the growth of a run."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hyperagents.core.parameters import counted
from hyperagents.scenario.execution.single_run import END, START
from hyperagents.scenario.report.columns import axis_name, figure_columns, in_words
from hyperagents.scenario.report.drawing import (
    BAND,
    BAND_TEXT,
    STYLES,
    Drawing,
    finite,
    grid,
    literal,
    name_ticks,
    spans_decades,
    spread,
)
from hyperagents.scenario.report.means import explain_means, means_by_moment
from hyperagents.scenario.results.tables import Tables
from hyperagents.scenario.spec.point import label, spell
from hyperagents.scenario.spec.scenario import Scenario

_SAMPLED_SERIES, _MOST_NAMED_TICKS = 5, 16
_MOST_CHECKPOINT_ROWS = 1_000_000
_LEGEND_ROW = 0.22  # inches


def draw_trends(summary: pd.DataFrame, scenario: Scenario) -> Iterator[Drawing]:
    # Curves tell more than names side by side, so they come first.
    swept = scenario.points[0].swept
    for key in sorted(varied_keys(scenario), key=lambda key: isinstance(swept[key], str)):
        figure, note, columns = _draw(summary, scenario, key)
        caption = f"Measures at the end of the run, against {key}.{note}"
        yield Drawing(f"against_{key}", f"Against {key}", caption, figure, columns=columns)


def draw_growth(tables: Tables) -> Iterator[Drawing]:
    scenario = tables.scenario
    if not scenario.plan.moments:
        return
    most_runs = _MOST_CHECKPOINT_ROWS // len(scenario.plan.moments)
    points = scenario.points[:most_runs]
    first = tables.first(most_runs // len(points))
    rows = first.read("checkpoints", points)
    if rows.empty:
        return
    moment = "events" if scenario.plan.events else "time"
    # An end that falls elsewhere in each replicate can't be averaged.
    is_fixed = all((p.stop.until if moment == "events" else p.stop.events) is None for p in points)
    rows = rows[~rows["checkpoint"].isin([START] if is_fixed else [START, END])]
    rows = rows.drop_duplicates([*scenario.sweep, "replicate", moment])
    if len(rows):
        figure, note, columns = _draw(rows, scenario, moment)
        cut = ""
        if scenario.n_runs > most_runs:
            replicates = counted(first.replicates, "replicate")
            cut = f" It draws on {replicates} of the first {counted(len(points), 'point')}."
        yield Drawing(
            "growth",
            "During the run",
            f"Measures at the checkpoints.{note}{cut}",
            figure,
            means_by_moment(rows, columns[0], moment, scenario),
            f"The measure “{in_words(columns[0])}” at checkpoints"
            f"{explain_means(rows, scenario)}{cut}",
            [*columns, moment],
        )


def varied_keys(scenario: Scenario) -> list[str]:
    return [key for key, values in scenario.sweep.items() if len(values) > 1]


def _draw(table: pd.DataFrame, scenario: Scenario, x: str) -> tuple[Figure, str, list[str]]:
    """A panel a measure, and a series for each combination of as many other keys as styles last."""
    others = [key for key in varied_keys(scenario) if key != x]
    apart: list[str] = []
    for key in others:
        if math.prod(len(scenario.sweep[k]) for k in (*apart, key)) <= len(STYLES):
            apart.append(key)
    sampled = ""
    if others and not apart:
        apart, values = [others[0]], list(table[others[0]].unique())
        chosen = spread(values, _SAMPLED_SERIES)
        table = table[table[others[0]].isin(chosen)]
        sampled = f" It shows {len(chosen)} of the {len(values):,} values of {others[0]}."
    is_named = table[x].dtype.kind not in "iuf" or np.isinf(table[x]).any()
    is_named |= len(scenario.sweep.get(x, ())) == 2  # a line would claim what lies between them
    measures = [name for name in figure_columns(table, scenario) if name != x] or ["max_degree"]
    figure, axes = grid(len(measures))
    for measure, ax in zip(measures, axes, strict=True):
        series = _draw_panel(ax, table, x, measure, apart, is_named)
        ax.set(xlabel=literal(axis_name(x, scenario)), ylabel=literal(in_words(measure), 30))
        _draw_truth(ax, measure, scenario)
        _draw_zero(ax, table[measure])
    if apart:
        names = [str(line.get_label()) for line in series]
        abreast = max(1, int(figure.get_figwidth() / (0.7 + 0.085 * max(map(len, names)))))
        figure.legend(series, names, loc="upper center", ncols=abreast, frameon=False)
        figure.set_figheight(figure.get_figheight() + _LEGEND_ROW * ((len(names) - 1) // abreast))
    pooled = [key for key in others if key not in apart]
    note = f" Dots are medians, and {'bars' if is_named else 'bands'} hold {BAND_TEXT}."
    note *= bool(scenario.replicates > 1 or pooled)
    note += sampled + f" All values of {', '.join(pooled)} are pooled." * bool(pooled)
    return figure, note, measures


def _draw_panel(
    ax: Axes, table: pd.DataFrame, x: str, measure: str, apart: list[str], is_named: bool
) -> list[Line2D]:
    """With `is_named`, the values of x stand side by side, as they lie on no scale."""
    series = list(table.groupby(apart, sort=False)) if apart else [((), table)]
    values = table[x].unique().tolist() if is_named else []
    places = {value: place for place, value in enumerate(values)}
    for number, (shared, rows) in enumerate(series):
        name = literal(label(dict(zip(apart, shared, strict=True))))
        shift = 0.5 * ((number + 0.5) / len(series) - 0.5)
        positions = rows[x].map(places) + shift if is_named else rows[x]
        _draw_series(ax, positions, rows[measure], is_named, label=name, **STYLES[number])
    if is_named:
        ticks = spread(range(len(values)), _MOST_NAMED_TICKS)
        name_ticks(ax, ticks, [spell(x, values[tick]) for tick in ticks])
        ax.set_xlim(-0.5, len(values) - 0.5)
    elif spans_decades(table[x]):
        ax.set_xscale("log")
    if spans_decades(table.groupby([x, *apart], sort=False)[measure].median()):
        ax.set_yscale("log")
    return list(ax.lines)


def _draw_series(ax: Axes, x: pd.Series, y: pd.Series, is_named: bool, **style: Any) -> None:
    groups = finite(y).groupby(x)
    low, middle, high = (groups.quantile(share) for share in (BAND[0], 0.5, BAND[1]))
    if is_named:
        ax.vlines(middle.index, low, high, color=style["color"], linewidth=1.2)
        style |= {"linestyle": "none"}
    else:
        ax.fill_between(middle.index, low, high, color=style["color"], alpha=0.18, linewidth=0)
        style |= {"markevery": 1 + len(middle) // 40}
    ax.plot(middle.index, middle, linewidth=1.3, markersize=4.5, **style)


def _draw_truth(ax: Axes, measure: str, scenario: Scenario) -> None:
    """Mark the value that a fitted parameter was simulated with, if all points share it."""
    if measure.startswith("fit."):
        tables = (p.arrivals.to_table() | p.rule.to_table() for p in scenario.points)
        truths = {table.get(measure.removeprefix("fit.")) for table in tables}
        if len(truths) == 1 and (truth := truths.pop()) is not None:
            ax.axhline(truth, color="k", linewidth=0.8)
            ax.set_title(f"simulated with {truth:g}", fontsize="small", loc="right")


def _draw_zero(ax: Axes, values: pd.Series) -> None:
    if values.min() < 0 < values.max() and ax.get_yscale() == "linear":
        ax.axhline(0, color="0.75", linewidth=0.8, zorder=0)

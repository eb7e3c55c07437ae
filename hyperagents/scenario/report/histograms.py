"""How the runs of a single point differ. In a sweep, the bands of the other figures show that."""

import math

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from hyperagents.drawing import plots
from hyperagents.scenario.report.columns import figure_columns, in_words
from hyperagents.scenario.report.drawing import BAND, BAND_TEXT, Drawing, finite, grid, literal
from hyperagents.scenario.report.means import with_error
from hyperagents.scenario.spec.scenario import Scenario

_MOST_BINS = 30


def draw_spread(summary: pd.DataFrame, scenario: Scenario) -> Drawing | None:
    samples = {name: finite(summary[name]).dropna() for name in figure_columns(summary, scenario)}
    samples = {name: values for name, values in samples.items() if _varies(values)}
    if len(scenario.points) > 1 or not samples:
        return None
    figure, axes = grid(len(samples))
    for (name, values), ax in zip(samples.items(), axes, strict=True):
        ax.stairs(*np.histogram(values, _bin_edges(values)), fill=True, color=plots.BLUE, alpha=0.6)
        ax.axvline(values.mean(), color="k", linewidth=1)
        ax.set(xlabel=literal(in_words(name)), ylabel="runs")
        ax.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    caption = (
        f"How the {len(summary):,} runs differ at their end. A black line is the mean. In the "
        f"table, {BAND_TEXT} lie between the columns 5% and 95%."
    )
    table = pd.DataFrame([_statistics(name, values) for name, values in samples.items()])
    return Drawing("spread", "Spread between runs", caption, figure, table, columns=list(samples))


def _varies(values: pd.Series) -> bool:
    """By more than rounding, which leaves no room for bins."""
    return bool(values.max() - values.min() > 1e-12 * values.abs().max())


def _bin_edges(values: pd.Series) -> np.ndarray:
    """Whole numbers get bins of a whole width, or some bins would hold more of them than others."""
    low, high = values.min(), values.max()
    bins = min(_MOST_BINS, math.ceil(1.5 * math.sqrt(len(values))))
    if not (values % 1 == 0).all():
        return np.linspace(low, high, bins + 1)
    width = math.ceil((high - low + 1) / bins)
    return np.asarray(low - 0.5 + float(width) * np.arange((high - low) // width + 2))


def _statistics(name: str, values: pd.Series) -> dict[str, str]:
    numbers = {
        "mean": values.mean(),
        "standard deviation": values.std(),
        "least": values.min(),
        "5%": values.quantile(BAND[0]),
        "median": values.median(),
        "95%": values.quantile(BAND[1]),
        "most": values.max(),
    }
    rounded = {key: x if x % 1 == 0 else float(f"{x:.4g}") for key, x in numbers.items()}
    return {"measure": in_words(name)} | {key: with_error(x, 0) for key, x in rounded.items()}

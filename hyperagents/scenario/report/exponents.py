"""The figure and table of measured against exact tail exponents."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hyperagents.analysis.theory import LimitLaw
from hyperagents.drawing import plots
from hyperagents.scenario.execution.measuring import tail_of
from hyperagents.scenario.report.distributions import Panel, counts_by_replicate
from hyperagents.scenario.report.drawing import BAND, BAND_TEXT, Drawing, literal

MOST_REPLICATES = 20
_IDEAL_SAMPLE = 50_000
_COLUMNS = {
    "tail of": "the distribution that is fitted",
    "measured": "the fitted γ of P(x) ∝ x^−γ",
    "5%": "the γ below which 5% of the runs lie",
    "95%": "the same for 95%",
    "xmin": "the degree or size at which the fitted tail starts",
    "law from xmin": "the γ that the same fit finds in the exact law",
    "exact": "the law's γ far out in its tail",
}


def compare_exponents(panels: dict[str, list[Panel]]) -> pd.DataFrame:
    """A row for each distribution whose exact law has a power-law tail."""
    rows = []
    for quantity, panel in ((name, panel) for name in panels for panel in panels[name]):
        law = panel.point.law(quantity)
        if law is None or math.isinf(law.exponent):
            continue
        counts = counts_by_replicate(panel.rows, quantity).iloc[:, :MOST_REPLICATES]
        samples = (np.repeat(counts.index, counts[replicate]) for replicate in counts)
        tails = pd.DataFrame(map(tail_of, samples), columns=["alpha", "xmin"]).dropna()
        if len(tails):
            xmin = int(tails["xmin"].median())
            low, middle, high = tails["alpha"].quantile([BAND[0], 0.5, BAND[1]])
            row = {"point": panel.title, "tail of": quantity, "measured": middle}
            row |= {"5%": low, "95%": high, "xmin": xmin, "law from xmin": fitted_to(law, xmin)}
            rows.append(row | {"exact": law.exponent})
    return pd.DataFrame(rows)


def fitted_to(law: LimitLaw, xmin: int) -> float:
    """The exponent that the fit finds from `xmin` up in a sample that follows the law exactly."""
    values = np.unique(np.geomspace(xmin, 1e4 * xmin, 5000).round())
    below = 1 - law.at_least(values) / law.at_least(xmin)
    shares = (np.arange(_IDEAL_SAMPLE) + 0.5) / _IDEAL_SAMPLE
    return tail_of(values[np.searchsorted(below, shares) - 1], xmin)[0]


def draw_exponents(table: pd.DataFrame, replicates: int) -> Drawing:
    figure = Figure(figsize=(7, 1.3 + 0.42 * len(table)))
    ax, places = figure.add_subplot(), np.arange(len(table))
    ax.hlines(places, table["5%"], table["95%"], color=plots.BLUE)
    ax.plot(table["measured"], places, "o", color=plots.BLUE, label="measured")
    hollow: dict[str, Any] = {"color": plots.VERMILION, "fillstyle": "none", "markersize": 9}
    ax.plot(table["law from xmin"], places, "D", label="the law, from the same xmin", **hollow)
    ax.plot(table["exact"], places, "k|", markersize=16, markeredgewidth=2, label="exact limit")
    names = table["point"] + ": " + table["tail of"]
    ax.set_yticks(places, [literal(name, 44) for name in names])
    ax.set(xlabel="tail exponent γ", ylim=(len(table) - 0.5, -0.5))
    figure.legend(loc="upper center", ncols=3, frameon=False)
    caption = "Tail exponents, fitted by maximum likelihood from the xmin that fits best."
    if (fitted := min(replicates, MOST_REPLICATES)) > 1:
        caption += f" Dots are medians of {fitted} replicates, and bars hold {BAND_TEXT}."
    caption += (
        " The exact laws reach their exponent only far out in the tail, so a finite run falls "
        "short of it. Diamonds show what the same fit gives for the exact law itself."
    )
    table = table if replicates > 1 else table.drop(columns=["5%", "95%"])
    meanings = (f"“{name}” is {meaning}." for name, meaning in _COLUMNS.items() if name in table)
    return Drawing(
        "exponents", "Tail exponents", caption, figure, table.round(2), " ".join(meanings)
    )

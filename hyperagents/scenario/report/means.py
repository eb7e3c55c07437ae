"""The tables of means over replicates."""

import math

import numpy as np
import pandas as pd

from hyperagents.drawing.html_report import Report
from hyperagents.scenario.report.columns import in_words
from hyperagents.scenario.report.drawing import spread
from hyperagents.scenario.spec.point import spell
from hyperagents.scenario.spec.scenario import Scenario

_MOST_POINTS = 100
_MOST_ABREAST = 5  # columns of numbers that fit across the page


def add_means(
    report: Report, summary: pd.DataFrame, columns: list[str], scenario: Scenario
) -> None:
    """A column that is the same in all of several runs is told in a sentence."""
    are_several = len(summary) > 1
    constant = [c for c in columns if are_several and summary[c].nunique(dropna=False) == 1]
    varying = [name for name in columns if name not in constant]
    report.heading("Means" if scenario.replicates > 1 else "Measures")
    if varying:
        text = f"Each measure at the end of the run{explain_means(summary, scenario)}"
        for names in np.array_split(varying, math.ceil(len(varying) / _MOST_ABREAST)):
            cells = {name: _means(summary, name, scenario) for name in map(str, names)}
            report.text(text)
            report.table(_by_point(pd.DataFrame(cells).rename(columns=in_words), scenario))
            text = "The same for further measures."
    if constant:
        shared = summary[constant].iloc[0].astype(float)
        values = (f"{in_words(name)} = {with_error(shared[name], 0)}" for name in constant)
        report.text(f"Every run ends with {', '.join(values)}.")


def means_by_moment(
    rows: pd.DataFrame, column: str, moment: str, scenario: Scenario
) -> pd.DataFrame:
    """A row a point, and a column for each of a few checkpoints."""
    cells = {}
    for value in spread(sorted(rows[moment].unique().tolist()), _MOST_ABREAST):
        at_moment = rows[[*scenario.sweep]].assign(value=rows[column].where(rows[moment] == value))
        cells[f"{moment} = {spell(moment, value)}"] = _means(at_moment, "value", scenario)
    return _by_point(pd.DataFrame(cells), scenario)


def explain_means(rows: pd.DataFrame, scenario: Scenario) -> str:
    """The end of a sentence that introduces a table of means."""
    is_cut = bool(scenario.sweep) and rows.groupby(list(scenario.sweep)).ngroups > _MOST_POINTS
    return (
        ", as its mean ± the standard error over the replicates that have it"
        * (scenario.replicates > 1)
        + "."
        + f" These are the first {_MOST_POINTS} points." * is_cut
    )


def with_error(mean: float, error: float) -> str:
    """Both to the place of the error's second digit.

    >>> with_error(352.61, 15.2), with_error(1.73512, 0.00022), with_error(21163, 2640)
    ('353 ± 15', '1.73512 ± 0.00022', '21,200 ± 2,600')
    """
    if math.isnan(mean):
        return "–"
    if not 1e-12 * abs(mean) < error < math.inf:
        return f"{mean:,.0f}" if 1e5 < abs(mean) < 1e15 else f"{mean:,.6g}"
    places = 1 - math.floor(math.log10(error))
    style = f",.{max(places, 0)}f" if abs(places) < 12 else ".6g"
    return " ± ".join(format(round(number, places), style) for number in (mean, error))


def _means(rows: pd.DataFrame, column: str, scenario: Scenario) -> pd.Series:
    groups = rows.groupby(list(scenario.sweep) or (lambda _: 0), sort=False)[column]
    means, errors = groups.mean().head(_MOST_POINTS), groups.sem().head(_MOST_POINTS)
    cells = [text.replace(" ", "\xa0") for text in map(with_error, means, errors)]
    return pd.Series(cells, means.index)


def _by_point(cells: pd.DataFrame, scenario: Scenario) -> pd.DataFrame:
    return cells.reset_index(drop=not scenario.sweep)

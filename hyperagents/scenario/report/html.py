"""A scenario's report: one HTML file, and its figures as files of their own."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import pandas as pd
import tomli_w

from hyperagents.core.files import replacing
from hyperagents.core.parameters import counted
from hyperagents.drawing.html_report import Report
from hyperagents.scenario.report import distributions, trends
from hyperagents.scenario.report.distributions import Panel
from hyperagents.scenario.report.drawing import Drawing, settle
from hyperagents.scenario.report.exponents import compare_exponents, draw_exponents
from hyperagents.scenario.report.first_events import draw_beginnings
from hyperagents.scenario.results.folder import record_of
from hyperagents.scenario.results.tables import Tables
from hyperagents.scenario.spec.point import label, spell
from hyperagents.scenario.spec.scenario import Scenario

MOST_PANELS = 24
MOST_REPLICATES = 200  # in a distribution's panel
_MOST_FAILURES = 10
_MOST_MEANS = 100
_STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # spares a search for its place
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "svg.hashsalt": "hyperagents",
    "text.usetex": False,
}


def write_report(tables: Tables, folder: Path) -> None:
    scenario, summary = tables.scenario, tables.read("summary")
    report = Report(scenario.title or "Results of a scenario")
    if scenario.description:
        report.text(scenario.description)
    report.text(_size_of(scenario))
    _add_failures(report, tables)
    if len(summary):
        with matplotlib.rc_context(_STYLE):
            for drawing in _drawings(tables, summary):
                _add_drawing(report, drawing, folder)
        _add_means(report, summary, scenario)
    report.heading("Reproducing this")
    versions = ", ".join(" ".join(pair) for pair in record_of(scenario)["versions"].items())
    report.text(
        f"Made from the scenario below with {versions}. The seed in a row of summary.csv replays "
        "that run, as GrowthModel(rule, arrivals, rng=seed)."
    )
    settings = {k: v for k, v in scenario.plain.items() if k not in ("title", "description")}
    report.code(tomli_w.dumps(settings))
    with replacing(folder / "report.html") as path:
        path.write_text(report.to_html(), "utf-8")


def _drawings(tables: Tables, summary: pd.DataFrame) -> Iterator[Drawing]:
    scenario, first = tables.scenario, tables.first(MOST_REPLICATES)
    shown = (Panel.of(point, first) for point in scenario.points[:MOST_PANELS])
    panels = [panel for panel in shown if len(panel.rows)]
    sections = [
        _distributions(panels, scenario, first.replicates),
        trends.draw_trends(summary, scenario),
    ]
    # The figures that answer the scenario's question come first.
    is_about_distributions = set(scenario.sweep) <= {"rule.kind"} and not scenario.plan.what
    for section in sections if is_about_distributions else reversed(sections):
        yield from section
    yield from trends.draw_growth(tables)
    if replayable := [panel for panel in panels if (panel.rows["replicate"] == 0).any()]:
        yield from draw_beginnings(replayable, scenario)


def _distributions(panels: list[Panel], scenario: Scenario, replicates: int) -> Iterator[Drawing]:
    distinct = {}
    for quantity in ("degree", "size"):
        # The BA kernel's hyperedges are all pairs, which needs no figure.
        values = {
            v for p in panels for v in p.rows["value"][p.rows["quantity"] == quantity].unique()
        }
        if len(values) > 1:
            distinct[quantity] = distributions.distinct_distributions(panels, quantity, scenario)
            yield distributions.draw_distributions(distinct[quantity], quantity, replicates)
    if len(exponents := compare_exponents(distinct)):
        yield draw_exponents(exponents, replicates)


def _add_drawing(report: Report, drawing: Drawing, folder: Path) -> None:
    figure, files = drawing.figure, folder / "figures"
    settle(figure)
    report.heading(drawing.heading)
    with replacing(files / f"{drawing.name}.svg") as path:
        path.write_bytes(report.figure(figure, drawing.caption))
    with replacing(files / f"{drawing.name}.png") as path:
        figure.savefig(path, dpi=200)
    if drawing.table is not None:
        report.table(drawing.table)


def _size_of(scenario: Scenario) -> str:
    points, replicates = len(scenario.points), scenario.replicates
    runs = counted(scenario.n_runs, "run")
    cut = f" Figures with a panel a point show the first {MOST_PANELS}." * (points > MOST_PANELS)
    return f"{runs}: {counted(points, 'point')} × {counted(replicates, 'replicate')}.{cut}"


def _add_failures(report: Report, tables: Tables) -> None:
    failures = tables.read("failures")
    if len(failures):
        report.notice(
            f"{len(failures):,} of {tables.scenario.n_runs:,} runs failed and are left out of all "
            "that follows, which may bias it. failures.csv lists them."
        )
        for row in failures.head(_MOST_FAILURES).to_dict("records"):
            point = label({key: row[key] for key in tables.scenario.sweep})
            report.text(f"{point} (replicate {row['replicate']}): {row['error']}")


def _add_means(report: Report, summary: pd.DataFrame, scenario: Scenario) -> None:
    names = list(dict.fromkeys(["nodes", *trends.telling_measures(summary, scenario)]))
    groups = summary.groupby(list(scenario.sweep) or (lambda _: 0), sort=False)
    means, errors = groups[names].mean().head(_MOST_MEANS), groups[names].sem().head(_MOST_MEANS)
    cells = {
        name: [text.replace(" ", "\xa0") for text in map(_with_error, means[name], errors[name])]
        for name in names
    }
    report.heading("Means")
    report.text(
        "Each measure at the end of the run"
        + ", as its mean ± the standard error over the replicates that have it"
        * (scenario.replicates > 1)
        + "."
        + f" These are the first {len(means)} points." * (groups.ngroups > len(means))
    )
    table = pd.DataFrame(cells, means.index).rename(columns=trends.in_words)
    report.table(table.reset_index(drop=not scenario.sweep))
    for name, measure in scenario.plan.what.items():
        if meaning := (measure.__doc__ or "").strip().partition("\n")[0]:
            report.text(f"{spell('measure.what', name)}: {meaning}")


def _with_error(mean: float, error: float) -> str:
    """Both to the place of the error's second digit.

    >>> _with_error(352.61, 15.2), _with_error(1.73512, 0.00022), _with_error(21163, 2640)
    ('353 ± 15', '1.73512 ± 0.00022', '21,200 ± 2,600')
    """
    if math.isnan(mean):
        return "–"
    if not 1e-12 * abs(mean) < error < math.inf:
        return f"{mean:,.0f}" if 1e5 < abs(mean) < 1e15 else f"{mean:,.6g}"
    places = 1 - math.floor(math.log10(error))
    style = f",.{max(places, 0)}f" if abs(places) < 12 else ".6g"
    return " ± ".join(format(round(number, places), style) for number in (mean, error))

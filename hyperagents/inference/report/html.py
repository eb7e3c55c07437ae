"""A fit's report: what was found and whether it holds, and then the evidence."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import pandas as pd

from hyperagents.core.compiling.frozen_code import is_users_code
from hyperagents.core.origin import describe_reading
from hyperagents.drawing.html_report import Report
from hyperagents.inference.choosing.choice import MARGIN
from hyperagents.inference.data.observation import Moment
from hyperagents.inference.holdout import holdout_sentence
from hyperagents.inference.power_law import PowerLawFit
from hyperagents.inference.report import figures, groups, sources, summary
from hyperagents.inference.report.checks import Checks
from hyperagents.inference.result import Fit

_LONGEST_LIST = 30  # that a report spells out


def report(
    fit: Fit,
    checks: Checks,
    tail: PowerLawFit | None,
    comparison: pd.DataFrame | None,
    title: str,
    until: Moment,
) -> Report:
    report = Report(title)
    report.text(f"{summary.headline(fit)} {describe_reading(fit.history.metadata)}".strip())
    report.heading("What was found")
    for paragraph in summary.paragraphs(fit):
        report.text(" ".join(paragraph))
    if comparison is not None:
        report.text(sources.comparison_sentence(comparison))
    for answer, verdict in zip(checks.answers, checks.holds.values(), strict=True):
        (report.notice if verdict.answer == "no" else report.text)(answer)
    if until is not None:
        report.text(summary.forecast_sentence(fit, until))
    if notes := fit.notes:
        report.heading("What to keep in mind")
        for note in notes:
            report.text(note)
    if fit.has_sources:
        sources.add_sources(report, fit)
    if comparison is not None:
        sources.add_comparison(report, comparison)
    _add_estimates(report, fit)
    if fit.held_out and fit.holdout is not None:
        report.heading("Does it forecast?")
        report.text(holdout_sentence(fit, fit.held_out, fit.holdout))
        report.table(summary.printed_holdout(fit.holdout))

    verdicts = checks.verdicts
    if checks.rescaled_gaps is not None:
        report.heading("Does it reproduce the timing?")
        report.text(verdicts["rescaled_gaps"])
        report.figure(
            figures.arrivals_figure(fit, checks.rescaled_gaps),
            "Left: the rate of events. Right: the gaps between events, on a clock that runs at the "
            "fitted intensity. Under the right process they follow the line.",
        )
    if checks.tables:
        _add_structure(report, fit, checks, tail)
    return report


def add_scenario(report: Report, fit: Fit, scenario: str, folder: Path) -> None:
    report.heading("Simulate it")
    is_own = any(is_users_code(type(part)) for part in (fit.rule, fit.arrivals) if part)
    # Plain letters need no quoting in any shell.
    name = re.sub(r"[^\w.-]", "_", folder.resolve().name, flags=re.ASCII).lstrip(".-")
    beside = " Put your module there too." * is_own
    report.text(f"In the folder of this report, this command grows new histories.{beside}")
    report.code(f"hyperagents run scenario.toml --out {name}-runs" + " --allow-code" * is_own)
    if fit.rule is None:
        report.text("No rule was fitted, so the file has a stand-in. Put in the one that you want.")
    if fit.arrivals is None:
        report.text("No arrivals were fitted, so its events come at the data's mean rate.")
    tables = tomllib.loads(scenario)
    report.text("The fitted model is:")
    report.code("\n".join(_section(role, tables[role]) for role in fit.parts))


def _section(name: str, table: dict[str, Any]) -> str:
    """As in the scenario file, but rounded, and with a list on one line."""

    def shown(value: Any) -> str:
        if isinstance(value, list) and len(value) > _LONGEST_LIST and name == "rule":
            return f"[…]  # {len(value):,} entries, which the file has"
        if isinstance(value, list):
            return f"[{', '.join(map(shown, value))}]"
        return repr(float(f"{value:.6g}")) if isinstance(value, float) else json.dumps(value)

    lines = (f"{key} = {shown(value)}" for key, value in table.items())
    return "\n".join([f"[{name}]", *map(summary.wrapped, lines), ""])


def _add_estimates(report: Report, fit: Fit) -> None:
    report.heading("Estimates")
    report.table(summary.printed_table(fit))
    parts = [part.parameters() for part in (fit.arrivals, fit.rule) if part]
    meanings = (f"{n} is {one.meaning}" for p in parts for n, one in p.items() if n in fit.params)
    report.text(f"Here {'; '.join(meanings)}. Intervals take the model to be true.")
    report.text(summary.search_outcome(fit))
    if fit.rivals is not None:
        report.heading("Which arrivals?")
        report.text(
            "The BIC weighs how well a model fits against its number of parameters. The plain "
            f"Hawkes process stands unless a model with more of them is {MARGIN} ahead. The "
            "intervals allow for each background that is about as good as the chosen one."
            + " The ratios here are those of the spread times, before the correction."
            * bool(fit.estimates[0].corrected)
        )
        report.table(summary.printed_rivals(fit.rivals))


def _add_structure(report: Report, fit: Fit, checks: Checks, tail: PowerLawFit | None) -> None:
    def judge(*names: str) -> None:
        report.text(" ".join(checks.verdicts.get(name, "") for name in names))

    report.heading("Does it reproduce who is chosen?")
    report.text(checks.yardstick)
    judge("attachment_by_degree", "attachment_by_age")
    report.figure(
        figures.attachment_figure(fit, checks),
        "How often old nodes join a hyperedge, counted without the model. At 1 there is no "
        "preference. The band is the same count in histories that the fitted rule grew at the "
        "observed times.",
    )
    report.heading("Does it reproduce the hypergraph?")
    judge("degrees", "sizes")
    report.figure(
        figures.distributions_figure(checks),
        "The final hypergraph in logarithmic bins, and the band of the same simulated histories.",
    )
    if checks.groups is not None:
        runs = min(checks.replicates, groups.MOST_RUNS)
        report.heading("Do its groups build on each other as the data's do?")
        report.text(
            f"The data beside the median and the range of {runs} simulated "
            "histories. An intersection is what two hyperedges that meet have in common. "
            f"Pairs and transitivity leave out hyperedges of over {groups.LARGEST} members. A "
            "dash marks what is undefined, or would take too long to count."
            + " Times are in days."
            * fit.observed.is_dated
        )
        report.table(groups.printed_groups(checks.groups))
    if tail:
        report.heading("Do the degrees follow a power law?")
        report.text(
            f"From degree {tail.xmin:,} up ({tail.n_tail:,} nodes), the nearest power law has the "
            f"exponent {tail.alpha:.2f} ± {tail.stderr:.2f}. {tail.verdict}"
        )

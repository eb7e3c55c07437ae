"""A fit as files: an HTML report, JSON, and a scenario that simulates the fitted model."""

import contextlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from hyperagents.core.compiling.frozen_code import is_users_code
from hyperagents.core.files import replacing
from hyperagents.core.model_part import ModelPart, code_name
from hyperagents.core.origin import READING_KEYS, describe_reading
from hyperagents.drawing.html_report import Report
from hyperagents.inference.power_law import PowerLawFit, fit_power_law
from hyperagents.inference.report import figures, summary
from hyperagents.inference.report.checks import Checks
from hyperagents.inference.result import Fit
from hyperagents.version import __version__

FILES = ("report.html", "fit.json", "scenario.toml")


def save(fit: Fit, checks: Checks, folder: Path, title: str) -> None:
    tail, scenario = _degree_tail(fit), tomli_w.dumps(_scenario(fit, title))
    record = json.dumps(_plain(_record(fit, checks, tail)), indent=1, allow_nan=False)
    texts = (_report(fit, checks, tail, title, scenario).to_html(), record + "\n", scenario)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in zip(FILES, texts, strict=True):
        with replacing(folder / name) as path:
            path.write_text(text, encoding="utf-8", errors="replace")


def check_unused(folder: Path, names: Iterable[str], overwrite: bool) -> None:
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. The results need a folder.")
    if not overwrite and (taken := [name for name in names if (folder / name).exists()]):
        raise ValueError(
            f"{folder} already holds {taken[0]}. Name another folder, or replace it with "
            "--overwrite (in Python, overwrite=True)."
        )


def _degree_tail(fit: Fit) -> PowerLawFit | None:
    with contextlib.suppress(ValueError):  # too few different degrees
        return fit_power_law(fit.history.degrees())
    return None


def _scenario(fit: Fit, title: str) -> dict[str, Any]:
    description = f"{summary.headline(fit)} A run starts afresh, at time 0."
    if fit.rule is None:
        description += " No rule was fitted: put in the one that you want."
    if fit.arrivals is None:
        description += " No arrivals were fitted, so events come at the data's mean rate."
    mean_rate = {"kind": "poisson", "rate": fit.n_events / fit.observed.duration}
    return {
        "title": title,
        "description": description,
        "seed": 1,
        "replicates": 5,
        "rule": _table(fit.rule) if fit.rule else {"kind": "M_PP"},
        "arrivals": _table(fit.arrivals) if fit.arrivals else mean_rate,
        "stop": {"events": fit.n_events},
    }


def _table(part: ModelPart) -> dict[str, Any]:
    """A scenario names a user's class by its module, whatever kind the class declares."""
    return part.to_table() | ({"kind": code_name(type(part))} if is_users_code(type(part)) else {})


def _record(fit: Fit, checks: Checks, tail: PowerLawFit | None) -> dict[str, Any]:
    names = (
        *("n_events", "start", "end", "resolution", "params", "fixed", "stderr", "level"),
        *("intervals", "log_params", "log_stderr", "branching_ratio", "branching_interval"),
        *("log_likelihood", "aic", "converged", "at_boundary", "undetermined", "notes"),
    )
    metadata = fit.history.metadata
    return {
        "version": __version__,
        "data": {key: metadata[key] for key in READING_KEYS if key in metadata},
        "rule": fit.rule and fit.rule.to_table(),
        "arrivals": fit.arrivals and fit.arrivals.to_table(),
        "dated": fit.observed.is_dated,
        "tied_events": fit.observed.tied,
        **{name: getattr(fit, name) for name in names},
        "checks": {name: value for name, value in vars(checks).items() if name != "rescaled_gaps"},
        "degree_tail": tail and asdict(tail),
    }


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _report(
    fit: Fit, checks: Checks, tail: PowerLawFit | None, title: str, scenario: str
) -> Report:
    report = Report(title)
    report.text(summary.headline(fit))
    if reading := describe_reading(fit.history.metadata):
        report.text(reading)
    report.heading("Estimates")
    report.table(summary.printed_table(fit))
    report.text(" ".join(summary.findings(fit)))
    for note in fit.notes:
        report.notice(note)
    parts = [part.parameters() for part in (fit.arrivals, fit.rule) if part]
    meanings = [f"{name} is {one.meaning}" for part in parts for name, one in part.items()]
    report.text(f"Here {'; '.join(meanings)}. Intervals take the model to be true.")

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
    report.heading("Simulate it")
    is_own = any(is_users_code(type(part)) for part in (fit.rule, fit.arrivals) if part)
    command = "hyperagents run scenario.toml" + " --allow-code" * is_own
    beside = " Put your module beside that file." * is_own
    report.text(f"The command {command} grows new histories from this model.{beside}")
    report.code(scenario[scenario.index("\n[rule]") + 1 :])
    return report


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
    if tail:
        report.text(
            f"From degree {tail.xmin:,} up ({tail.n_tail:,} nodes), the nearest power law has the "
            f"exponent {tail.alpha:.2f} ± {tail.stderr:.2f}. Between it and an exponential tail, "
            f"the data favours {'' if tail.favours == 'neither' else 'the '}{tail.favours} "
            f"(p = {tail.p_value:.2g})."
        )

"""A fit as files: an HTML report, JSON, and a scenario that simulates the fitted model."""

import contextlib
import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from hyperagents.core.compiling.frozen_code import is_users_code
from hyperagents.core.dates import show_time
from hyperagents.core.files import replacing
from hyperagents.core.model_part import ModelPart, code_name
from hyperagents.core.origin import READING_KEYS
from hyperagents.inference.compare import USUAL_HOLDOUT, compare_observed
from hyperagents.inference.data.observation import Moment
from hyperagents.inference.data.patterns import rules_from
from hyperagents.inference.power_law import PowerLawFit, fit_power_law
from hyperagents.inference.report import html, summary
from hyperagents.inference.report.checks import Checks
from hyperagents.inference.result import Fit
from hyperagents.version import __version__

FILES = ("report.html", "fit.json", "scenario.toml")
FORECAST_FILE = "forecast.hif.json"


def save(fit: Fit, checks: Checks, folder: Path, title: str, until: Moment = None) -> None:
    """With `until`, the files give the forecast of the number of events up to that time."""
    tail, scenario = _degree_tail(fit), tomli_w.dumps(_scenario(fit, title))
    comparison = _comparison(fit)
    numbers = _record(fit, checks, tail, until) | _on_rules(fit, comparison)
    record = json.dumps(_plain(numbers), indent=1, allow_nan=False)
    report = html.report(fit, checks, tail, comparison, title, until)
    html.add_scenario(report, fit, scenario, folder)
    texts = (report.to_html(), record + "\n", scenario)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in zip(FILES, texts, strict=True):
        with replacing(folder / name) as path:
            path.write_text(text, encoding="utf-8", errors="replace")
    (folder / FORECAST_FILE).unlink(missing_ok=True)  # it would pass for this model's


def check_unused(folder: Path, overwrite: bool) -> None:
    names = (*FILES, FORECAST_FILE)
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file. The results need a folder.")
    if not overwrite and (taken := [name for name in names if (folder / name).exists()]):
        raise ValueError(
            f"{folder} already holds {taken[0]}. Name another folder, or replace it with "
            "--overwrite (in Python, overwrite=True)."
        )


def _degree_tail(fit: Fit) -> PowerLawFit | None:
    with contextlib.suppress(ValueError):  # too few different degrees
        return fit_power_law(fit.history.degrees(), rng=fit.seed)
    return None


def _comparison(fit: Fit) -> pd.DataFrame | None:
    """Where several models compete. A fit that leaves out the rule asks for none."""
    rules = rules_from(fit.history, fit.observed.first)
    if (fit.rule is None and rules) or len(rules) == 1:
        return None
    with contextlib.suppress(ValueError):  # too few events, or no model at all
        return compare_observed(fit.observed, USUAL_HOLDOUT, fit.seed)
    return None


def _on_rules(fit: Fit, comparison: pd.DataFrame | None) -> dict[str, Any]:
    return {
        "comparison": comparison,
        "sources": fit.sources if fit.has_sources else None,
        "shares_by_period": fit.shares_by_period() if fit.has_sources else None,
    }


def _scenario(fit: Fit, title: str) -> dict[str, Any]:
    description = f"{summary.headline(fit)} A run starts afresh, with the window's start as time 0."
    if fit.rule is None:
        description += " No rule was fitted. M_PP is only a stand-in: put in the one that you want."
    if fit.arrivals is None:
        description += " No arrivals were fitted, so events come at the data's mean rate."
    mean_rate = {"kind": "poisson", "rate": fit.n_events / fit.observed.duration}
    arrivals, stop = fit.arrivals and fit.arrivals.counted_from(fit.start), {"events": fit.n_events}
    if fit.arrivals and fit.arrivals.counted_from(fit.observed.duration) != fit.arrivals:
        stop = {"events": 3 * fit.n_events, "until": fit.observed.duration}  # type: ignore[dict-item]
    return {
        "title": title,
        "description": description,
        "seed": 1,
        "replicates": 5,
        "rule": _table(fit.rule) if fit.rule else {"kind": "M_PP"},
        "arrivals": _table(arrivals) if arrivals else mean_rate,
        "stop": stop,
    }


def _table(part: ModelPart) -> dict[str, Any]:
    """A scenario names a user's class by its module, whatever kind the class declares."""
    return part.to_table() | ({"kind": code_name(type(part))} if is_users_code(type(part)) else {})


def _record(fit: Fit, checks: Checks, tail: PowerLawFit | None, until: Moment) -> dict[str, Any]:
    names = (
        *("n_events", "start", "end", "resolution", "params", "fixed", "stderr", "level"),
        *("intervals", "log_params", "log_stderr", "branching_ratio", "branching_interval"),
        *("log_likelihood", "aic", "converged", "at_boundary", "undetermined", "notes"),
        *("seed", "rivals", "matched"),
    )
    metadata = fit.history.metadata
    return {
        "version": __version__,
        "data": {key: metadata[key] for key in READING_KEYS if key in metadata},
        "rule": fit.rule and fit.rule.to_table(),
        "arrivals": fit.arrivals and fit.arrivals.to_table(),
        "dated": fit.observed.is_dated,
        **{
            f"{name}_date": show_time(getattr(fit, name), True) if fit.observed.is_dated else None
            for name in ("start", "end")
        },
        "findings": list(summary.findings(fit)),
        "verdicts": {subject: verdict._asdict() for subject, verdict in checks.holds.items()},
        "tied_events": fit.observed.tied,
        **{name: getattr(fit, name) for name in names},
        "checks": {
            name: value
            for name, value in vars(checks).items()
            if name not in ("rescaled_gaps", "holds")
        },
        "degree_tail": tail and tail.to_dict(),
        "holdout": fit.holdout,
        "forecast": None
        if until is None
        else {"until": str(until), **fit.forecast_count(until, rng=fit.seed)._asdict()},
    }


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, so they become null."""
    if isinstance(value, pd.DataFrame):
        value = (value.reset_index() if value.index.name else value).to_dict("records")
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value

"""A fit in words."""

import math
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from hyperagents.core.dates import show_duration, show_time

if TYPE_CHECKING:
    from hyperagents.inference.result import Fit


def summary(fit: "Fit") -> str:
    table = printed_table(fit).to_string(index=False).splitlines()
    parts = [
        _wrapped(headline(fit)),
        "\n".join(line.rstrip() for line in table),
        "\n".join(_wrapped(line) for line in findings(fit)),
        "\n".join(_wrapped(f"Note: {note}") for note in fit.notes),
    ]
    return "\n\n".join(filter(None, parts))


def headline(fit: "Fit") -> str:
    parts = [
        fit.rule.title if fit.rule else "",
        f"{fit.arrivals.title} arrivals" if fit.arrivals else "",
    ]
    model, is_dated = " with ".join(filter(None, parts)), fit.observed.is_dated
    start, end = (show_time(time, is_dated) for time in (fit.start, fit.end))
    if is_dated and fit.observed.duration > 30:
        start, end = start.split()[0], end.split()[0]
    return (
        f"{model[0].upper()}{model[1:]}, fitted to {fit.n_events:,} events from {start} to {end}. "
        f"Rates are per {'day' if is_dated else 'unit of the times'}."
    )


def printed_table(fit: "Fit") -> pd.DataFrame:
    table = fit.table()
    shown = table.drop(columns="status").map(lambda x: "–" if math.isnan(x) else f"{x:.4g}")
    ranges = (shown["low"] + " to " + shown["high"]).where(table["low"].notna(), "–")
    columns = {
        "estimate": shown["estimate"],
        "std. error": shown["stderr"],
        f"{100 * fit.level:g}% interval": ranges,
        "log": shown["log_estimate"],
        "error of log": shown["log_stderr"],
    }
    if table["status"].ne("fitted").any():
        columns["status"] = table["status"]
    return pd.DataFrame(columns).reset_index()


def status(fit: "Fit", name: str) -> str:
    if name in fit.fixed:
        return "fixed"
    if name in fit.undetermined:
        return "undetermined"
    return "at boundary" if name in fit.at_boundary else "fitted"


def findings(fit: "Fit") -> Iterator[str]:
    search = "converged" if fit.converged else "did not converge"
    yield f"Log-likelihood {fit.log_likelihood:,.2f}, AIC {fit.aic:,.2f}. The search {search}."
    for term in fit.findings:
        yield from term.sentences()
    for name, subject in _fading(fit):
        if name in fit.fixed or 0 < fit.intervals[name][0] < fit.intervals[name][1] < math.inf:
            half_life = show_duration(math.log(2) / fit.params[name], fit.observed.is_dated)
            yield f"{subject.capitalize()} halves in {half_life}."


def notes(fit: "Fit") -> Iterator[str]:
    if not fit.converged:
        yield "The search did not converge, so these values may not be the maximum."
    yield from _on_resolution(fit)
    for name in fit.at_boundary:
        if fit.params[name] == 0:
            yield f"{name} is at its boundary, 0. It has no standard error: read its interval."
        else:
            yield f"{name} stopped at a limit of the search, and the likelihood rises beyond it."
    if fit.undetermined:
        yield (
            f"The data doesn't determine {', '.join(fit.undetermined)}: the likelihood stays high "
            "out to 0 or to infinity."
        )
    for term in fit.findings:
        yield from term.notes()


def _on_resolution(fit: "Fit") -> Iterator[str]:
    if not fit.resolution:
        return
    step = show_duration(fit.resolution, fit.observed.is_dated)
    if fit.observed.is_spread:
        yield (
            f"{fit.observed.tied:,} of {fit.history.n_events:,} events tie with an earlier one, so "
            f"all were spread at random within the resolution of {step}."
        )
    for name, subject in _fading(fit):
        if fit.params[name] * fit.resolution > 1:
            scale = show_duration(1 / fit.params[name], fit.observed.is_dated)
            yield (
                f"The time scale 1/{name}, {scale}, is finer than the data can show ({step}). "
                f"It may reflect how times were recorded, and not how {subject} fades."
            )


def _fading(fit: "Fit") -> Iterator[tuple[str, str]]:
    for term in fit.findings:
        yield from (pair for pair in term.fading.items() if fit.params[pair[0]])


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 100, subsequent_indent="  ")

"""Fitted arrivals in words."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from hyperagents.arrivals import VaryingHawkes
from hyperagents.arrivals.baseline import Baseline, Cycle
from hyperagents.core.dates import DAYS_IN, show_duration

if TYPE_CHECKING:
    from hyperagents.inference.result import Fit

_CALENDAR = {DAYS_IN["day"]: "daily", DAYS_IN["week"]: "weekly", DAYS_IN["year"]: "yearly"}
_LONGEST = 32  # letters, for the cycles in a table's cell
_TURN = 1.2  # the factor by which a peak or a trough must stand out
_COUNTS = {2: "two", 3: "three", 4: "four"}


def describe_model(arrivals: VaryingHawkes, scales: int, is_dated: bool) -> str:
    """Such as "trend of 4 knots, weekly cycle, no bursts"."""
    baseline, knots = arrivals.baseline, len(arrivals.trend)
    parts = [f"trend of {knots} knots" if knots > 2 else "straight trend"] * baseline.has_trend
    names = [_name(cycle, is_dated) for cycle in baseline.cycles]
    parts += names if len(", ".join(names)) < _LONGEST else [f"{_COUNTS[len(names)]} cycles"]
    if not parts and scales < 2:
        return "plain Hawkes" if scales else "Poisson"
    bursts = {0: "no bursts", 1: "bursts"}.get(scales) or f"bursts on {_COUNTS[scales]} time scales"
    return ", ".join([*parts, bursts])


def findings(fit: "Fit") -> Iterator[str]:
    ratio, (low, high) = fit.branching_ratio, fit.branching_interval  # type: ignore[misc]
    figures = f"Branching ratio {ratio:.3g} ({low:.3g} to {high:.3g})."
    if low > 0:
        yield (
            f"Events come in bursts, as if each set off {ratio:.2f} others on average. {figures} "
            "Outside causes that each bring several events would look the same."
        )
    elif high == 0:
        yield "Excitation is held at 0."
    elif any(one.branching_ratio == 0 for one in fit.close_fits) and ratio:
        yield f"Events may come in bursts, or the background rate may change. {figures}"
    else:
        yield f"The data doesn't show that events set each other off. {figures}"
    if isinstance(fit.arrivals, VaryingHawkes):
        baseline, is_dated = fit.arrivals.baseline, fit.observed.is_dated
        if baseline.has_trend:
            yield _trend(baseline, fit.arrivals.mu, fit.start, fit.end)
        for cycle in baseline.cycles:
            yield (
                f"The background has a {_name(cycle, is_dated)}, between {cycle.levels.min():.2g} "
                f"and {cycle.levels.max():.2g} times its mean."
            )


def show_period(period: float, is_dated: bool) -> str:
    return show_duration(period, True) if is_dated else f"{float(f'{period:.5g}'):,.15g}"


def _trend(baseline: Baseline, mu: float, start: float, end: float) -> str:
    moments = np.union1d(baseline.knots.clip(start, end), [start, end])
    rates = mu * np.interp(moments, baseline.knots, baseline.levels)
    first, last = rates[0], rates[-1]
    turns = [f"as high as {rates.max():.3g}"] * bool(rates.max() > _TURN * max(first, last))
    turns += [f"as low as {rates.min():.3g}"] * bool(_TURN * rates.min() < min(first, last))
    between = f" In between it goes {' and '.join(turns)}." * bool(turns)
    return f"The background rate has a trend, from {first:.3g} to {last:.3g}.{between}"


def _name(cycle: Cycle, is_dated: bool) -> str:
    for period, word in _CALENDAR.items():
        if is_dated and math.isclose(cycle.period, period):
            return f"{word} cycle"
    return f"cycle of period {show_period(cycle.period, is_dated)}"

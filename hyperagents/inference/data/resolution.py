"""The step to which times were rounded, as a user gives it or as all the times show it."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from hyperagents.core.dates import DAYS_IN, as_dates
from hyperagents.core.parameters import Parameter, choose, show
from hyperagents.core.tables import Floats

_MONTHS_IN = {"year": 12, "month": 1}


@dataclass(frozen=True)
class Resolution:
    """A recorded time stands for any moment from it to one step later."""

    step: float  # on average, where it is a number of calendar months
    months: int = 0

    def widths(self, times: Floats) -> Floats:
        if not self.months:
            return np.full(len(times), self.step)
        # Counting from the next day serves the last days of months as well as the first.
        month = as_dates(times + 1).astype("datetime64[M]")
        return ((month + np.timedelta64(self.months, "M")).astype("datetime64[D]") - month).astype(
            float
        )


def given_resolution(resolution: float | str, is_dated: bool) -> Resolution:
    if not isinstance(resolution, str):
        return Resolution(Parameter().check("resolution", resolution))
    if not is_dated:
        raise ValueError(
            f"resolution = {show(resolution)} needs dates. These times are numbers, so give one."
        )
    return of_unit(choose("resolution", resolution, DAYS_IN))


def of_unit(unit: str) -> Resolution:
    return Resolution(DAYS_IN[unit], _MONTHS_IN.get(unit, 0))


def exact_resolution(distinct: Floats, is_dated: bool) -> Resolution | None:
    """The coarsest calendar unit or step that two or more sorted times all lie on, if any."""
    if is_dated and (months := _common_months(distinct)):
        return Resolution(months * DAYS_IN["month"], months)
    gaps = np.unique(np.diff(distinct))
    rounding = 4 * np.spacing(abs(distinct).max())
    tick = DAYS_IN["millisecond"] if is_dated else 1.0
    ticks = np.round(gaps / tick)
    if rounding < tick / 10 and ticks[0] and abs(gaps - ticks * tick).max() <= rounding:
        return Resolution(int(np.gcd.reduce(ticks.astype(np.int64))) / round(1 / tick))
    # Times that were rescaled or printed carry more error than their last bit.
    steps = (_common_step(gaps, max(share * gaps[0], rounding)) for share in (1e-4, 1e-7, 0))
    return next((Resolution(step) for step in steps if step), None)


def _common_months(distinct: Floats) -> int:
    """The step in months, if all dates are one day of their month, or all the last. Else 0."""
    if np.diff(distinct).min() < 27 or np.ptp(distinct % 1) > 1e-6:
        return 0
    for dates in (as_dates(distinct), as_dates(distinct + 1)):
        months = dates.astype("datetime64[M]")
        if np.ptp((dates - months).astype(int)) == 0:
            return int(np.gcd.reduce(np.diff(months).astype(int)))
    return 0


def _common_step(gaps: Floats, error: float) -> float | None:
    """The greatest common divisor of sorted gaps that are each off by up to `error`."""
    parts = 1  # the steps in the least gap
    while True:
        steps = gaps / gaps[0] * parts
        slack = error * (parts + steps) / gaps[0]
        between = np.flatnonzero(abs(steps - steps.round()) > slack)
        if not len(between):
            return float(gaps.sum() / steps.round().sum())
        misfit, allowed = steps[between[0]], slack[between[0]]
        # Some fraction with a larger denominator would lie that close by chance.
        fraction = Fraction(misfit).limit_denominator(max(int(math.sqrt(0.03 / allowed)), 1))
        if abs(misfit - fraction) > allowed:
            return None
        parts *= fraction.denominator

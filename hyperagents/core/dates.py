"""Times and durations as people write them. A dated history counts days from 1970-01-01 UTC."""

import datetime
import numbers
from typing import Any

import numpy as np
import pandas as pd

from hyperagents.core.parameters import LARGEST, Parameter, show
from hyperagents.core.tables import Floats

DAYS_IN = {
    "year": 365.2425,
    "month": 365.2425 / 12,
    "week": 7.0,
    "day": 1.0,
    "hour": 1 / 24,
    "minute": 1 / 1440,
    "second": 1 / 86_400,
    "millisecond": 1 / 86_400_000,
}
_EPOCH = np.datetime64(0, "s")
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # of the years 1 and 9999


def as_days(dates: Any) -> Floats:
    """From dates, or from their ISO spelling."""
    try:
        stamps = pd.DatetimeIndex(pd.to_datetime(dates, utc=True, format="ISO8601"))
        dates = stamps.tz_localize(None)
    except pd.errors.OutOfBoundsDatetime:
        pass  # pandas reads the years 1678 to 2261, and NumPy any, but without time zones
    return (np.asarray(dates, "datetime64[us]") - _EPOCH) / np.timedelta64(1, "D")


def as_time(key: str, moment: Any, is_dated: bool) -> float:
    """A user's moment on the clock of a history."""
    if is_dated and isinstance(moment, int) and 1000 <= moment < 3000:
        raise ValueError(
            f"{key} = {moment} may be a year or a count of days since 1970. Write '{moment}' for "
            f"the year, or {moment}.0 for the days."
        )
    if not is_dated or isinstance(moment, numbers.Real):
        time = Parameter(minimum=-LARGEST).check(key, moment)
        if is_dated and not is_on_calendar(time):
            raise ValueError(
                f"{key} = {time:g} counts days since 1970, and lies outside the years 1 to 9999. "
                "Give a date, such as '2001-05-31'."
            )
        return time
    try:
        if isinstance(moment, str | datetime.date | np.datetime64):
            return Parameter(minimum=-LARGEST).check(key, as_days([moment])[0])
    except ValueError:
        pass
    raise ValueError(f"{key} = {show(moment)} is not a date, such as '2001-05-31'.")


def is_on_calendar(days: float) -> bool:
    """Whether Python and Matplotlib have a date for it."""
    return _FIRST_DAY <= days <= _LAST_DAY


def show_time(time: float, is_dated: bool) -> str:
    if not is_dated or not is_on_calendar(time):
        return f"{time:.14g}" if abs(time) >= 1e6 else f"{time:.6g}"
    stamp = str(_EPOCH + np.timedelta64(round(time * 86_400), "s"))
    return stamp.replace("T", " ").removesuffix(":00").removesuffix(" 00:00")


def show_duration(duration: float, is_dated: bool) -> str:
    """Such as "2.5 months", or "40 time units" where the times are numbers."""
    if not is_dated:
        return _counted(duration, "time unit")
    unit = next((unit for unit, days in DAYS_IN.items() if duration > 0.9995 * days), "millisecond")
    return _counted(duration / DAYS_IN[unit], unit)


def _counted(count: float, unit: str) -> str:
    rounded = float(f"{count:.3g}")
    return f"{rounded:,.12g} {unit}" + "s" * (rounded != 1)

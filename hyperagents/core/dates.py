"""Times and durations as people write them. A dated history counts days from 1970-01-01 UTC."""

import calendar
import contextlib
import datetime
import functools
import numbers
import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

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
PRECISIONS = ("year", "month", "day", "hour", "minute", "second")
YEAR, MONTH, DAY, HOUR, MINUTE, SECOND = range(len(PRECISIONS))
_MICROSECONDS_A_DAY = 86_400_000_000
_EPOCH = np.datetime64(0, "s")
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # of the years 1 and 9999

_CLOCK = re.compile(
    r"(?:^|[ T:_])(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([AP]M)?"
    r" ?(?:Z|UTC?|GMT)?(?:([+-]\d\d?):?(\d\d)?)?(?: \([\w ]+\))?",
    re.IGNORECASE,
)
_COMPACT_CLOCK = re.compile(r"(?:(?<=^\d{8})[ T_]?|(?<=\d)T)(\d\d):?(\d\d)?:?(\d\d)?(?![\d:])")
_CLOCK_FORMAT = re.compile(r"[ T]%[HI]:%M(:%S(\.%f)?)?( ?%p)?( ?%z|Z)?$")
# In mail these are North America's zones. Elsewhere CST may be China's.
_MAIL_ZONE = re.compile(r"(\d [A-Z][a-z]{2} \d{4} [\d:]+ )([ECMP])([SD])T$")
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+", re.IGNORECASE)
_MONTHS = [name.lower() for name in calendar.month_name]
# The orders that can be read only one way. Y is a year, b a month's name and n a small number.
_ORDERS = {
    "Y": "%Y",
    "Yn": "%Y %m",
    "nY": "%m %Y",
    "Yb": "%Y %b",
    "bY": "%b %Y",
    "Ynn": "%Y %m %d",
    "Ybn": "%Y %b %d",
    "nbY": "%d %b %Y",
    "bnY": "%b %d %Y",
}
_DIRECTIVES = {SECOND: "STXc", MINUTE: "MR", HOUR: "HI", DAY: "dejxDFwua", MONTH: "mbB"}
_NO_DATE = np.iinfo(np.int64).min, 0, 0  # NumPy's NaT
_Parsed = tuple[datetime.datetime, int]  # with its precision


def as_days(dates: Any) -> Floats:
    """From dates of NumPy, pandas or Python. A date with no zone is taken as UTC."""
    array = np.asarray(dates)
    if array.dtype.kind != "M":
        # pandas is quick with zones but has only the years 1678 to 2261, and NumPy has any.
        with contextlib.suppress(pd.errors.OutOfBoundsDatetime):
            array = pd.to_datetime(array, utc=True, format="ISO8601").tz_localize(None).to_numpy()
    return (array.astype("datetime64[us]") - _EPOCH) / np.timedelta64(1, "D")


def as_dates(days: Floats) -> NDArray[np.datetime64]:
    """The calendar day of each time."""
    return np.floor(days).astype(np.int64).astype("datetime64[D]")


def parse_dates(
    texts: Iterable[str], date_format: str | None = None
) -> tuple[Floats, NDArray[np.int16]]:
    """The days, which are NaN for what is no date, and a row each of precision and UTC offset.

    A date such as 01/02/2024 needs a `date_format`, which may leave out the time of day.

    >>> days, forms = parse_dates(["1970", "2 Jan 1970 8:00 +0200", "01/02/1970"])
    >>> days.tolist(), forms[:2].tolist()
    ([0.0, 1.25, nan], [[0, 0], [4, 120]])
    """
    day_format = _CLOCK_FORMAT.sub("", date_format or "")
    read_day = functools.cache(lambda text: _day(text, day_format))
    is_whole = bool(re.search("%[HIMSTRXc]", day_format))
    parsed = (_parse(text, read_day, is_whole) for text in texts)
    rows = np.fromiter(parsed, np.dtype((np.int64, 3))).reshape(-1, 3)
    return as_days(rows[:, 0].view("datetime64[us]")), rows[:, 1:].astype(np.int16)


def iso_dates(days: Floats) -> NDArray[np.str_]:
    """In the coarsest ISO 8601 form that loses nothing, the same for all."""
    for unit in ("D", "s", "ms", "us"):
        ticks = np.timedelta64(1, "D") // np.timedelta64(1, unit)
        dates = np.rint(days * ticks).astype(np.int64).astype(f"datetime64[{unit}]")
        if np.array_equal(as_days(dates), days):
            break
    return np.datetime_as_string(dates, timezone="UTC")


def iso_dates_as_written(
    days: Floats, precisions: NDArray[np.int16], offsets: NDArray[np.int16]
) -> NDArray[Any]:
    """In ISO 8601, each with its own precision and zone, unless it has moved off that step."""
    texts, shifts = iso_dates(days).astype(object), offsets.astype("timedelta64[m]")
    micros = np.rint(days * _MICROSECONDS_A_DAY).astype(np.int64)
    local = (micros + 500) // 1000 * 1000 * np.timedelta64(1, "us") + _EPOCH + shifts
    # Years alone would be read back as numbers.
    for precision, unit in enumerate("YMDmms" if precisions.any() else "D"):
        cut = local.astype(f"datetime64[{unit}]")
        fits = (precisions == precision) & (as_days(cut - shifts) == days)
        zones = [_zone(offset) * (precision > DAY) for offset in offsets[fits].tolist()]
        texts[fits] = np.char.add(np.datetime_as_string(cut[fits]), np.array(zones, str))
    return texts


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
            return Parameter(minimum=-LARGEST).check(key, parse_dates([str(moment)])[0][0])
    except ValueError:
        pass
    raise ValueError(f"{key} = {show(moment)} is not a date, such as '2001-05-31'.")


def is_on_calendar(days: Any) -> Any:
    """Whether Python and Matplotlib have a date for a time, or for each of an array."""
    return (days >= _FIRST_DAY) & (days <= _LAST_DAY)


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


def _parse(
    text: str, read_day: Callable[[str], _Parsed | None], is_whole: bool
) -> tuple[int, int, int]:
    """Microseconds since 1970, the precision and the UTC offset."""
    clock = None
    if not is_whole:
        if named := text.endswith("T") and _MAIL_ZONE.search(text):
            behind = 5 + "ECMP".index(named[2]) - (named[3] == "D")
            text = f"{text[: named.end(1)]}-0{behind}00"
        if not _CLOCK.search(text):
            text = _COMPACT_CLOCK.sub(lambda c: f" {c[1]}:{c[2] or '00'}:{c[3] or '00'}", text)
        if clock := _CLOCK.search(text):
            text = f"{text[: clock.start()].removesuffix(' at')} {text[clock.end() :]}".strip()
    if (found := read_day(text)) is None:
        return _NO_DATE
    moment, precision = found
    zone = moment.utcoffset()
    offset = round(zone.total_seconds() / 60) if zone else 0
    seconds = moment.hour * 3600 + moment.minute * 60 + moment.second + moment.microsecond / 1e6
    if clock:
        hours, minutes, second = int(clock[1]), int(clock[2]), (clock[3] or "0").replace(",", ".")
        if precision != DAY or hours > (12 if clock[4] else 24) or max(minutes, float(second)) > 60:
            return _NO_DATE
        if clock[4]:
            hours = hours % 12 + 12 * (clock[4].upper() == "PM")
        if clock[5]:
            offset = int(clock[5]) * 60 + int(clock[5][0] + (clock[6] or "0"))
        seconds = hours * 3600 + minutes * 60 + float(second)
        precision = SECOND if clock[3] else MINUTE
    day = moment.toordinal() - 1 + _FIRST_DAY
    return day * _MICROSECONDS_A_DAY + round((seconds - 60 * offset) * 1e6), precision, offset


def _day(text: str, day_format: str) -> _Parsed | None:
    """In the user's format, or else in an order that can be read only one way."""
    bare = _WEEKDAY.sub("", text).strip(" ,")
    if day_format:
        found = _with_format(text, day_format) or _with_format(bare, day_format)
        if found or day_format.startswith("%Y"):  # the usual orders would contradict such a one
            return found
    if re.fullmatch(r"\d{8}", bare):
        return _with_format(bare, "%Y%m%d")
    words = re.findall(r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", bare.lower()))
    order = "".join("b" if not w.isdigit() else "Y" if len(w) == 4 else "n" for w in words)
    if order not in _ORDERS or not bare[0].isalnum():
        return None
    short = (w[:3] if any(month.startswith(w) for month in _MONTHS) else w for w in words)
    return _with_format(" ".join(short), _ORDERS[order])


def _with_format(text: str, date_format: str) -> _Parsed | None:
    if re.search("%[UWV]", date_format) and not re.search("%[aAuw]", date_format):
        # strptime ignores a week that has no day, so give it its first.
        text, date_format = f"{text} {int('%U' not in date_format)}", f"{date_format} %w"
    try:
        moment = datetime.datetime.strptime(text, date_format)
    except (ValueError, re.error):  # the second for a directive that is given twice
        return None
    stated = set(re.findall("%(.)", date_format))
    return moment, next((p for p, letters in _DIRECTIVES.items() if stated & set(letters)), YEAR)


def _zone(offset: int) -> str:
    hours, minutes = divmod(abs(offset), 60)
    return f"{'-' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "Z"

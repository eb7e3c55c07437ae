"""Times from numbers and dates as people write them, and dates back from times."""

import re
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.tseries.api import guess_datetime_format

from hyperagents.core.history import History
from hyperagents.core.tables import Floats
from hyperagents.io.cells.column import Column, to_numpy
from hyperagents.io.layouts.column_names import words_of
from hyperagents.io.options import WITHOUT_TIMES, Options, option
from hyperagents.io.records import Times

_TICKS_A_DAY = {"D": 1, "s": 86_400, "ms": 86_400_000, "us": 86_400_000_000}
_SPACES = " \xa0\u202f'"
_NUMBER = r"^[+-]?(([1-9]\d{{0,2}}([{0}]\d{{3}})+|\d+)([{1}]\d*)?|[{1}]\d+)([eE][+-]?\d+)?$"
_NUMBER_BY_DECIMAL = {
    ".": _NUMBER.format("," + _SPACES, "."),
    ",": _NUMBER.format("." + _SPACES, ","),
}
_COMPACT_DATE = r"^(1[7-9]|2[01])\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])$"
_ZONE = r":\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?)$"
_LONGEST_DATE = 64
_GUESSES = 12  # how many of a column's dates may suggest its format


def parse_times(column: Column, options: Options) -> Times:
    """Numbers as they are, or dates as days since 1970-01-01 UTC."""
    if column.is_text:
        column = column.holding(pc.utf8_trim_whitespace(column.values))
    column.refuse(column.is_empty(), f"is empty. Fill it in, or give {WITHOUT_TIMES}.")
    kind = column.values.type
    if not len(column):
        return Times(np.zeros(0))
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return Times(_days(to_numpy(column.values)), dated=True)
    if options.date_format:
        return _dates(column.as_text(), options.date_format)
    if _holds_compact_dates(column):
        return _dates(column.as_text(), "%Y%m%d")
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        numbers = to_numpy(column.values).astype(float)
    elif pa.types.is_duration(kind):
        numbers = to_numpy(column.values) / np.timedelta64(1, "D")
    elif _is_number(column.take(np.arange(1)).as_text()):
        numbers = _numbers(column.as_text(), options.decimal)
    else:
        return _dates(column.as_text(), None)
    column.refuse(~np.isfinite(numbers), "is not a finite number.")
    return Times(numbers)


def looks_like_time(text: str) -> bool:
    cell = Column("", "", pa.array([text.strip()]), np.arange(1))
    return _is_number(cell) or any(_formats([text.strip()]))


def written_times(times: Floats, history: History) -> NDArray[Any]:
    """Times of a history as files show them: numbers, or dates in the coarsest exact ISO form."""
    if not history.metadata.get("dated"):
        return times
    for unit, ticks in _TICKS_A_DAY.items():
        dates = np.rint(times * ticks).astype(np.int64).astype(f"datetime64[{unit}]")
        if np.array_equal(_days(dates), times):
            break
    return np.datetime_as_string(dates, timezone="UTC")


def _days(dates: NDArray[np.datetime64]) -> Floats:
    return dates.astype("datetime64[us]").astype(np.int64) / _TICKS_A_DAY["us"]


def _is_number(cell: Column) -> bool:
    return any(cell.matches(pattern).all() for pattern in _NUMBER_BY_DECIMAL.values())


def _holds_compact_dates(column: Column) -> bool:
    """Taken for numbers, 20240131 and 20240201 would lie 70 apart."""
    is_named_so = {"date", "day"} & set(words_of(column.name))
    return bool(is_named_so and column.as_text().matches(_COMPACT_DATE).all())


def _cast(column: Column, kind: pa.DataType) -> NDArray[Any]:
    column.values[:100].cast(kind)  # Arrow fails slowly, with a message for each value
    return to_numpy(column.values.cast(kind))


def _numbers(column: Column, decimal: str | None) -> Floats:
    # Semicolons part the cells where commas are decimal, and there 1.234 may be a whole number.
    if decimal == "." or (decimal is None and column.separator != ";"):
        try:
            return _cast(column, pa.float64())
        except pa.ArrowInvalid:
            pass
    fits = {mark: column.matches(_NUMBER_BY_DECIMAL[mark]) for mark in decimal or ".,"}
    if len(fits) == 2 and all(fit.all() for fit in fits.values()):
        doubtful = column.matches(r"\." if column.separator == ";" else "[.,]")
        column.refuse(doubtful, f"may have decimals or thousands. Give {option('decimal')}.")
    mark = max(fits, key=lambda mark: (fits[mark].sum(), mark == ","))
    column.refuse(~fits[mark], "is not a number like the others.")
    bare = pc.replace_substring_regex(column.values, rf"[^\d{mark}eE+-]", "")
    return to_numpy(pc.replace_substring(bare, ",", ".").cast(pa.float64()))


def _dates(column: Column, date_format: str | None) -> Times:
    if date_format is None:
        for zone in (None, "UTC"):
            try:
                return Times(_days(_cast(column, pa.timestamp("us", zone))), dated=True)
            except pa.ArrowInvalid:
                pass  # not strict ISO 8601
    encoded = column.values.dictionary_encode()
    texts, each = to_numpy(encoded.dictionary), to_numpy(encoded.indices)
    distinct = column.holding(encoded.dictionary)
    # pandas would take "now" and "today" for dates.
    column.refuse(~distinct.matches(r"\d")[each], "is neither a number nor a date.")
    readings: dict[str, NDArray[np.datetime64]] = {}
    for candidate in [date_format] if date_format else _formats(texts[:_GUESSES].tolist()):
        readings[candidate] = _parse(texts, candidate)
    if not readings:
        column.fail(0, f"is neither a number nor a known date. Give {option('date_format')}.")
    best, *others = sorted(readings, key=lambda candidate: np.isnat(readings[candidate]).sum())
    dates = readings[best]
    column.refuse(np.isnat(dates)[each], f"is not a date of the form {best}.")
    for other in others:
        if not np.isnat(readings[other]).any():
            advice = f"Give {option('date_format', best)} or {other}."
            column.refuse((readings[other] != dates)[each], f"can be read two ways. {advice}")
    if best == "ISO8601" and (zoned := distinct.matches(_ZONE)[each]).any():
        column.refuse(~zoned, "has no time zone, though other times have.")
    return Times(_days(dates)[each], dated=True)


def _parse(texts: NDArray[np.object_], date_format: str) -> NDArray[np.datetime64]:
    try:
        dates = pd.to_datetime(texts, format=date_format, utc=True, errors="coerce")
    except Exception as error:  # a directive given twice raises re.error
        raise ValueError(f"date_format = {date_format!r} is not valid: {error}") from error
    return dates.tz_localize(None).to_numpy()


def _formats(samples: list[str]) -> Iterator[str]:
    """The formats that some dates may be in."""
    found: dict[str, None] = {}
    for sample in samples:
        # pandas recognises a twelve-hour clock only in the morning.
        sample = re.sub(r"(?i)\d\d?(:[\d:.]+ ?)[AP]M", r"01\1AM", sample[:_LONGEST_DATE])
        for day_first in (True, False):
            with warnings.catch_warnings(action="ignore"):
                try:
                    guess = guess_datetime_format(sample, dayfirst=day_first)
                except (ValueError, ArithmeticError):
                    continue
            # Nobody writes the day between year and month, or after the month and a point.
            if (
                guess
                and "%Y" in guess
                and not guess.startswith(("%Y-%d", "%Y/%d", "%Y.%d", "%m.%d"))
            ):
                found["ISO8601" if guess.startswith("%Y-%m") else guess] = None
    yield from found

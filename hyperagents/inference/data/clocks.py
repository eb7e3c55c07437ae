"""Reading recorded times as local time, in which dates are rounded."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hyperagents.core.dates import DAYS_IN, is_on_calendar
from hyperagents.core.history import History
from hyperagents.core.tables import Floats, Integers

MILLISECONDS_IN = {unit: round(days * 86_400_000) for unit, days in DAYS_IN.items()}
_DAY = MILLISECONDS_IN["day"]


class Recorded(NamedTuple):
    times: Floats  # in order
    offsets: Integers | None  # from UTC, in minutes
    is_dated: bool

    @classmethod
    def of(cls, history: History) -> "Recorded":
        is_dated, zones = bool(history.metadata.get("dated")), history.utc_offsets
        if not is_dated or zones is None or not zones.any():
            return cls(history.times, None, is_dated)
        return cls(history.times, zones[1:].astype(np.int64), is_dated)

    @property
    def changes_zone(self) -> bool:
        return self.offsets is not None and bool(np.ptp(self.offsets))

    @property
    def day_lengths(self) -> tuple[float, ...]:
        """How long a day may be. Plain numbers often count days, seconds or milliseconds."""
        return (1.0,) if self.is_dated else (1.0, 86_400.0, 86_400_000.0)

    def only(self, events: Integers) -> "Recorded":
        offsets = None if self.offsets is None else self.offsets[events]
        return Recorded(self.times[events], offsets, self.is_dated)

    def clock(self, day: float = 1.0) -> Integers:
        """Milliseconds since 1970 in local time, if a day has this length."""
        clock = np.rint(self.times * (_DAY / day)).astype(np.int64)
        return clock if self.offsets is None else clock + self.offsets * 60_000

    def likely_clocks(self, step: float) -> Iterator[tuple[float, Integers]]:
        """Each clock that times with this step may be on, after the length of its day."""
        for day in self.day_lengths:
            if not (is_on_calendar(self.times[[0, -1]] / day).all() and _suits_clock(step / day)):
                continue
            clock = self.clock(day)
            if step < 0.9 * day or not (clock % _DAY).any():
                yield day, clock
                continue
            # Whole days off midnight are from a zone between 10 hours behind and 13 ahead, or
            # else were stamped with an hour such as noon.
            for hours in (13.5, 1.5):
                yield day, (clock + round(hours * MILLISECONDS_IN["hour"])) // _DAY * _DAY


def _suits_clock(step: float) -> bool:
    """An odd step, in days, meets round times only now and then, which would look like heaps."""
    if not 0 < step < 0.9:
        return True
    seconds = step * 86_400
    ratio = max(seconds, 1 / seconds)
    return ratio > 1e6 or abs(ratio - round(ratio)) < 1e-6 * ratio

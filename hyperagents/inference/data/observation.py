"""The data as a likelihood sees it: a window of a history whose times don't tie."""

import datetime
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hyperagents.core.dates import as_days, as_time, is_on_calendar, show_duration, show_time
from hyperagents.core.endings import Endings
from hyperagents.core.history import History
from hyperagents.core.parameters import LARGEST, show
from hyperagents.core.streams import Seed, as_seed
from hyperagents.core.tables import Floats, no_ids
from hyperagents.inference.data.patterns import HAD_ENDINGS
from hyperagents.inference.data.resolution import Resolution, find_resolution, given_resolution
from hyperagents.inference.data.ties import spread

Data: TypeAlias = History | ArrayLike
Moment: TypeAlias = float | str | datetime.date | np.datetime64 | None


@dataclass(frozen=True)
class Observation:
    history: History  # up to the end of the window
    start: float
    first: int  # the first event in the window
    tied: int  # the events that were recorded at the same time as the one before
    resolution: Resolution | None
    widths: Floats | None = None  # of the span that each event was spread over, if any was

    @property
    def end(self) -> float:
        return self.history.end

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def times(self) -> Floats:
        return self.history.event_times[self.first :]

    @property
    def n_events(self) -> int:
        return len(self.times)

    @property
    def is_dated(self) -> bool:
        return bool(self.history.metadata.get("dated"))

    @property
    def is_spread(self) -> bool:
        return bool(self.tied and self.resolution and self.resolution.step)

    @property
    def spreading_notes(self) -> list[str]:
        """Sentences on how the events were spread, for the notes of a fit."""
        if not (self.is_spread and self.resolution):
            return []
        step = show_duration(self.resolution.step, self.is_dated)
        return [
            f"{self.tied:,} of {self.history.n_events:,} events tie with an earlier one, so "
            f"all were spread at random within the resolution of {step}."
        ]

    def gaps(self) -> Floats:
        """From the start to the first event, between events, and from the last to the end."""
        gaps = np.diff(self.times, prepend=self.start, append=self.end)
        # Spread times may still round to the same number.
        least = np.spacing(max(abs(self.start), abs(self.end))) / 2
        np.maximum(gaps[1:-1], least, out=gaps[1:-1])
        return gaps


def observe(
    data: Data, start: Moment, end: Moment, resolution: float | str | None, rng: Seed
) -> Observation:
    whole = data if isinstance(data, History) else history_of_times(data)
    if whole.endings:  # they have no bearing on the arrivals, and no rule is fitted with them
        whole = replace(
            whole, endings=Endings.none(), metadata={**whole.metadata, HAD_ENDINGS: True}
        )
    is_dated = bool(whole.metadata.get("dated"))
    opens, closes = _window(whole, start, end, is_dated)
    if is_dated and not (is_on_calendar(whole.start) and is_on_calendar(closes)):
        raise ValueError("The dates must lie within the years 1 to 9999.")
    history = replace(whole.at(time=closes), end=closes)
    tied = int(np.count_nonzero(history.times[1:] == history.times[:-1]))
    grid = None if resolution is None else given_resolution(resolution, is_dated)
    if tied:
        grid = grid or find_resolution(whole.times, is_dated)
    widths = None
    if tied and grid and grid.step:
        generator = np.random.default_rng(as_seed(rng))
        history, widths = spread(history, history.times, grid.widths(history.times), generator)
        if start is None and opens == whole.times[0]:
            opens = float(history.times[0])
    first = int(np.searchsorted(history.times, opens)) + 1
    return Observation(history, opens, first, tied, grid, widths)


def history_of_times(data: Any) -> History:
    """A history whose events add nothing, from numbers or dates in any order."""
    try:
        array = np.asarray(data)
        is_dated = array.dtype.kind == "M" or isinstance(next(array.flat, 0), datetime.date)
        if array.ndim != 1 or not (is_dated or array.dtype.kind in "iufO"):
            raise TypeError
        times = as_days(array) if is_dated else array.astype(float, copy=False)
    except (TypeError, ValueError):
        raise ValueError(
            f"{show(data)} is not a History or a list of times. For a file or a table, pass "
            "ha.read(...), and for a model its history."
        ) from None
    if not (times[1:] >= times[:-1]).all():
        times = np.sort(times)
    if not len(times):
        raise ValueError("There are no times, and there must be at least one.")
    if not -LARGEST < times[0] <= times[-1] < LARGEST:  # NaN is sorted last
        raise ValueError(f"The times must be finite and below {LARGEST:g}, with none missing.")
    nothing = np.zeros(len(times) + 1, np.int32)
    totals, metadata = (nothing, nothing, nothing), {"dated": True} if is_dated else {}
    return History(np.append(times[0], times), *totals, no_ids(), no_ids(), times[-1], metadata)


def _window(history: History, start: Moment, end: Moment, is_dated: bool) -> tuple[float, float]:
    if not history.n_events and end is None:
        raise ValueError("The history has no events. A likelihood needs data with times.")
    opens = history.start if start is None else as_time("start", start, is_dated)
    closes = float(history.times[-1]) if end is None else as_time("end", end, is_dated)
    if closes < max(opens, history.start):
        raise ValueError(
            f"The window ends at {show_time(closes, is_dated)}, before it or the data starts, at "
            f"{show_time(max(opens, history.start), is_dated)}."
        )
    return opens, closes

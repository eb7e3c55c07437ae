"""Times as their data has them."""

from dataclasses import dataclass

import numpy as np

from hyperagents.core.dates import DAY, DAYS_IN, PRECISIONS, SECOND, is_on_calendar
from hyperagents.core.history import History
from hyperagents.core.tables import Floats
from hyperagents.scenes import words

_UNITS = "YMDmms"  # NumPy's, by precision


@dataclass(frozen=True, eq=False)
class Calendar:
    """How to spell the times of a clock. Without data they are plain numbers.

    Attributes
    ----------
    data, times
        The data, and the times of its events on this clock, event 0 included.
    """

    data: History | None = None
    times: Floats | None = None

    @classmethod
    def of(cls, history: History) -> "Calendar":
        return cls(history, history.event_times) if history.metadata.get("dated") else cls()

    @property
    def origin(self) -> float:
        """What to add to the clock, to get the data's time."""
        if self.data is None or self.times is None:
            return 0.0
        return self.data.start - float(self.times[0])

    @property
    def is_dated(self) -> bool:
        return bool(self.data and self.data.metadata.get("dated"))

    def show(self, time: float) -> str:
        """Such as "time 2.5" or "2019-03". An event of the data has its time as it was written."""
        if self.data is None or self.times is None:
            return f"time {words.number(time)}"
        data, event = self.data, max(int(np.searchsorted(self.times, time, "right")) - 1, 0)
        is_event = self.times[event] == time
        time = float(data.event_times[event]) if is_event else time + self.origin
        if not self.is_dated or not is_on_calendar(time):
            return f"time {time:.10g}" if is_event else f"time {round(time, 2):.10g}"
        event = max(event, min(1, data.n_events))  # event 0 has no date of its own
        precision = DAY if data.event_times[event] % 1 == 0 else SECOND
        if data.date_precisions is not None:
            precision = int(data.date_precisions[event])
        minutes = 0 if data.utc_offsets is None else int(data.utc_offsets[event])
        local = np.datetime64(round(time * 86_400) + 60 * minutes, "s")
        return str(local.astype(f"datetime64[{_UNITS[precision]}]")).replace("T", " ")

    def ticks(self, low: float, high: float) -> list[tuple[float, str]]:
        """A few round times between two of the clock, with their labels."""
        from matplotlib import dates, ticker

        precisions = self.data.date_precisions if self.data else None
        if precisions is not None and len(precisions) > 1:
            unit = PRECISIONS[precisions[1:].max()]
            if high - low < 2 * DAYS_IN[unit]:  # ticks would be finer than the data
                return [(high, self.show(high))]
        low, high = low + self.origin, high + self.origin
        if self.is_dated and is_on_calendar(low) and is_on_calendar(high + 1):
            locator = dates.AutoDateLocator(minticks=2, maxticks=5)
            places = locator.tick_values(*dates.num2date([low, max(high, low + 1e-3)]))
            formats = ["%Y", "%b %Y", "%d %b", "%H:%M", "%H:%M", "%H:%M:%S"]
            zeros = ["%Y", "%b %Y", "%d %b", "%d %b", "%H:%M", "%H:%M:%S"]
            labels = dates.ConciseDateFormatter(locator, None, formats, None, zeros).format_ticks(
                places
            )
        else:
            places = ticker.MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
            labels = [f"{place:{',' * (self.data is None)}.10g}" for place in places]
        return [
            (float(place - self.origin), label)
            for place, label in zip(places, labels, strict=True)
            if low <= place <= high
        ]

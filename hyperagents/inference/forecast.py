"""An observed history, continued by a fitted model.

Each run first draws its own parameters from the estimates' law, so runs differ by what the data
leaves open as well as by chance.
"""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hyperagents.arrivals import Arrivals
from hyperagents.core import streams
from hyperagents.core.dates import as_time, show_time
from hyperagents.core.history import History
from hyperagents.core.limits import Budget, BudgetError, SignedStop, Stop
from hyperagents.core.streams import Seed, as_seed
from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Moment, history_of_times

if TYPE_CHECKING:
    from hyperagents.inference.result import Fit

_FEWEST_RUNS, _MOST_RUNS, _EVENTS_IN_ALL = 39, 399, 10**7
_REMEMBERED = 10**4  # events; for a longer past it pays to cut off what is forgotten


class CountRange(NamedTuple):
    """Numbers of further events. One that would pass the budget of events is infinite."""

    low: float
    median: float
    high: float


def forecast(fit: "Fit", events: int | None, until: Moment, rng: Seed) -> History:
    """Without a rule, the result has the times of events and nothing else."""
    from hyperagents.model.growth_model import GrowthModel  # Mesa is slow to import

    past, seed, stop = fit.history, as_seed(rng), _stop(fit, events, until)
    generator = streams.stream(seed, streams.ESTIMATES)
    arrivals = fit.drawn("arrivals", generator)
    if fit.rule is None:
        return _times_only(past, _coming_times(past, arrivals, stop, seed), stop)
    model = GrowthModel(fit.drawn("rule", generator), arrivals, rng=seed, start=past)
    if events is None:
        # Times cost little beside growth, so they tell first whether it would be too large.
        model.engine.expect(len(_coming_times(past, arrivals, stop, seed)))
    model.grow(events, until=stop.until)
    return model.history


def forecast_count(fit: "Fit", until: Moment, level: float, rng: Seed) -> CountRange:
    """If the data can't tell bursts from a changing background, the range allows for both."""
    seed, stop = as_seed(rng), _stop(fit, None, until)
    assert fit.arrivals is not None
    _coming_times(fit.history, fit.arrivals, stop, seed)  # refuses a time that is too far off
    low, median, high = _count_range(fit, stop, level, seed)
    is_bursty = bool(fit.branching_ratio)
    if rival := next(
        (one for one in fit.close_fits if bool(one.branching_ratio) != is_bursty), None
    ):
        other = _count_range(rival, stop, level, seed)
        low, high = min(low, other.low), max(high, other.high)
    return CountRange(low, median, high)


def _count_range(fit: "Fit", stop: Stop, level: float, seed: int) -> CountRange:
    generator, most = streams.stream(seed, streams.ESTIMATES), Budget().events
    counts: list[int] = []
    while len(counts) < _FEWEST_RUNS or (len(counts) < _MOST_RUNS and sum(counts) < _EVENTS_IN_ALL):
        arrivals = fit.drawn("arrivals", generator)
        try:
            counts.append(len(_times(fit.history, arrivals, stop, as_seed(generator))))
        except BudgetError:
            counts.append(most + 1)
    # With this method a further run falls between the two ends as often as the level says.
    low, median, high = np.quantile(
        counts, [(1 - level) / 2, 0.5, (1 + level) / 2], method="weibull"
    )
    ends = math.floor(low), round(median), math.ceil(high)
    return CountRange(*(math.inf if count > most else count for count in ends))


def _stop(fit: "Fit", events: int | None, until: Moment) -> SignedStop:
    if fit.arrivals is None:
        raise ValueError("A forecast needs arrivals, and this fit has a rule only.")
    is_dated = fit.observed.is_dated
    end = None if until is None else as_time("until", until, is_dated)
    if end is not None and end < fit.end:
        last = show_time(fit.end, is_dated)
        raise ValueError(f"until = {until} is in the past: the fitted window ends at {last}.")
    return SignedStop(events, end)


def _times(past: History, arrivals: Arrivals, stop: Stop, seed: int) -> Floats:
    times = past.times
    if len(times) > _REMEMBERED:
        times = times[np.searchsorted(times, past.end - 2 * arrivals.memory) :]
    return arrivals.times_from(past.end, arrivals.new_state(times, past.end), stop, seed)


def _coming_times(past: History, arrivals: Arrivals, stop: Stop, seed: int) -> Floats:
    try:
        return arrivals.times_from(past.end, arrivals.new_state(past.times, past.end), stop, seed)
    except BudgetError:
        if stop.until is None or stop.events is not None:
            raise
    count = arrivals.mean_count(past.end, stop.until, arrivals.new_state(past.times, past.end))
    size = "over 1e+100" if count >= 1e100 else f"about {count:.2g}"
    expected = "" if math.isnan(count) else f": the model expects {size} by then"
    excess = f"The forecast would pass the budget of {Budget().events:,} events{expected}."
    raise BudgetError(" ".join(filter(None, [excess, arrivals.warning, "Choose an earlier time."])))


def _times_only(past: History, coming: Floats, stop: Stop) -> History:
    future, end = history_of_times(np.append(past.times, coming)), stop.until
    if end is None or len(coming) == stop.events:
        end = max(future.end, past.end)
    times = np.append(past.start, future.times)
    return replace(future, event_times=times, end=end, metadata=past.metadata)

"""An observed history, continued by a fitted model."""

import math
from dataclasses import replace

import numpy as np

from hyperagents.arrivals import Arrivals
from hyperagents.core.dates import as_time, show_time
from hyperagents.core.history import History
from hyperagents.core.limits import Budget, BudgetError, SignedStop, Stop
from hyperagents.core.streams import Seed, as_seed
from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Moment, Observation, history_of_times
from hyperagents.rules import Rule


def forecast(
    observed: Observation,
    rule: Rule | None,
    arrivals: Arrivals | None,
    events: int | None,
    until: Moment,
    rng: Seed,
) -> History:
    """Without a rule, the result has the times of events and nothing else."""
    from hyperagents.model.growth_model import GrowthModel  # Mesa is slow to import

    if arrivals is None:
        raise ValueError("A forecast needs arrivals, and this fit has a rule only.")
    past, seed = observed.history, as_seed(rng)
    end = None if until is None else as_time("until", until, observed.is_dated)
    if end is not None and end < past.end:
        last = show_time(past.end, observed.is_dated)
        raise ValueError(f"until = {until} is in the past: the fitted window ends at {last}.")
    stop = SignedStop(events, end)
    if rule is None:
        return _times_only(past, _coming_times(past, arrivals, stop, seed), stop)
    model = GrowthModel(rule, arrivals, rng=seed, start=past)
    if events is None:
        # Times cost little beside growth, so they tell first whether it would be too large.
        model.engine.expect(len(_coming_times(past, arrivals, stop, seed)))
    model.grow(events, until=end)
    return model.history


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

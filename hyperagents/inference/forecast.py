"""An observed history, continued by a fitted model."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from hyperagents.arrivals import Arrivals, Hawkes
from hyperagents.core.dates import as_time, show_time
from hyperagents.core.history import History
from hyperagents.core.limits import Budget, BudgetError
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
    if rule is None:
        return _times_only(past, _waits(past, arrivals, events, end, seed), events, end)
    model = GrowthModel(rule, arrivals, rng=seed, start=past)
    if events is None:
        # Times cost little beside growth, so they tell first whether it would be too large.
        model.engine.expect(len(_waits(past, arrivals, events, end, seed)))
    model.grow(events, until=end)
    return model.history


def _waits(
    past: History, arrivals: Arrivals, events: int | None, end: float | None, seed: int
) -> Floats:
    """The times of the coming events, since the end of the past."""
    span = None if end is None else end - past.end
    excitation = arrivals.excitation(past.end, past.times)
    try:
        return arrivals.simulate(events=events, until=span, rng=seed, excitation=excitation)
    except BudgetError:
        if span is None or events is not None:
            raise
        expected = _expected_count(arrivals, excitation, span)
        size = f"about {expected:.2g}" if expected < 1e100 else "over 1e+100"
        raise BudgetError(
            f"The forecast would pass the budget of {Budget().events:,} events: the model expects "
            f"{size} by then. {arrivals.cause_of_many_events()}Choose an earlier time."
        ) from None


def _expected_count(arrivals: Arrivals, excitation: float, span: float) -> float:
    """The events of a fresh start, and those that descend from the past."""
    count = arrivals.expected_count(span)
    if isinstance(arrivals, Hawkes) and count < math.inf:
        count += excitation * span * float(special.exprel((arrivals.K - arrivals.beta) * span))
    return count


def _times_only(past: History, waits: Floats, events: int | None, end: float | None) -> History:
    future = history_of_times(np.append(past.times, past.end + waits))
    if end is None or len(waits) == events:
        end = max(future.end, past.end)
    times = np.append(past.start, future.times)
    return replace(future, event_times=times, end=end, metadata=past.metadata)

"""An observed history, continued by a fitted model."""

from dataclasses import replace

import numpy as np

from hyperagents.arrivals import Arrivals
from hyperagents.core.history import History
from hyperagents.core.streams import Seed
from hyperagents.inference.dates import as_time, show_time
from hyperagents.inference.observation import Moment, Observation, history_of_times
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
    past = observed.history
    end = None if until is None else as_time("until", until, observed.is_dated)
    if end is not None and end < past.end:
        last = show_time(past.end, observed.is_dated)
        raise ValueError(f"until = {until} is in the past: the fitted window ends at {last}.")
    if rule is not None:
        model = GrowthModel(rule, arrivals, rng=rng, start=past)
        model.grow(events, until=end)
        return model.history
    waits = arrivals.simulate(
        events=events,
        until=None if end is None else end - past.end,
        rng=rng,
        excitation=arrivals.excitation(past.end, past.times),
    )
    future = history_of_times(np.append(past.times, past.end + waits))
    if end is None or len(waits) == events:
        end = max(future.end, past.end)
    times = np.append(past.start, future.times)
    return replace(future, event_times=times, end=end, metadata=past.metadata)

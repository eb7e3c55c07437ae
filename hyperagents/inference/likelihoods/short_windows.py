"""How far the likelihood-ratio test is off where a Hawkes rate hasn't settled in the window.

The mean rate settles over a time of 1/(beta − K). In a window of few such times the test's
statistic runs above chi-squared, as near a unit root. Its mean in simulations gives the factor (a
bootstrap Bartlett correction). The fits that miss look the most regular, so the simulations are
not of the estimate, but of the least settled process that the plain test accepts.
"""

import math

import numpy as np

from hyperagents.arrivals import Hawkes
from hyperagents.core import streams
from hyperagents.core.limits import SignedStop
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.likelihoods.branching_ratio import at_highest_ratio
from hyperagents.inference.optimise.search import Peak, climb
from hyperagents.inference.replicas import retimed

_SETTLED = 30  # such times, beyond which simulations show no excess
_FEWEST_RUNS, _MOST_RUNS, _EVENTS_IN_ALL = 10, 60, 10**6
_MOST_GROWTH = 3  # a run stops at this multiple of the data's events
_ENOUGH = 0.01


def inflation(peaks: list[Peak], observed: Observation, level: float, seed: int) -> float:
    top = peaks[0]
    if (top.values["beta"] - top.values["K"]) * observed.duration > _SETTLED:
        return 1.0
    truth = at_highest_ratio(peaks, level) if {"K", "beta"} <= {*top.surface.free} else top.values
    runs = int(np.clip(_EVENTS_IN_ALL // observed.n_events, _FEWEST_RUNS, _MOST_RUNS))
    rng = streams.stream(seed, streams.CALIBRATION)
    found = [_statistic(top, truth, observed, streams.as_seed(rng)) for _ in range(runs)]
    known = [one for one in found if math.isfinite(one)]
    return max(float(np.mean(known)), 1.0) if known else 1.0


def _statistic(top: Peak, truth: Values, observed: Observation, seed: int) -> float:
    """Twice the gain over the truth, for each free parameter. Chi-squared's mean is 1."""
    arrivals = Hawkes(truth["mu"], truth["K"], truth["beta"])
    stop = SignedStop(_MOST_GROWTH * observed.n_events, observed.end)
    try:
        likelihood = top.surface.likelihood.on(retimed(observed, arrivals, stop, seed))
    except ValueError:  # no event
        return math.nan
    best = climb(likelihood, truth, top.surface.free, _ENOUGH)
    return 2 * (best.height - likelihood(truth)) / len(top.surface.free)

"""How far the likelihood-ratio test is off where a Hawkes rate hasn't settled in the window.

The mean rate settles over a time of 1/(beta − K). In a window of few such times the test's
statistic runs above chi-squared, as near a unit root. Its mean in simulations gives the factor (a
bootstrap Bartlett correction), and the highest over the parameters serves for all. The fits that
miss look the most regular, so the simulations are not of the estimate, but of the process
nearest to critical that the plain test accepts.
"""

import math

import numpy as np

from hyperagents.arrivals import Hawkes
from hyperagents.core import streams
from hyperagents.core.limits import SignedStop
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.likelihoods.branching_ratio import nearest_to_critical, with_ratio_held
from hyperagents.inference.optimise.search import Peak, climb, find_peaks
from hyperagents.inference.replicas import retimed

_SETTLED = 60  # such times, beyond which simulations show no excess
_FEWEST_RUNS, _MOST_RUNS, _EVENTS_IN_ALL = 10, 30, 10**6
_FEWEST_GENERATIONS = 20  # beta·duration; with fewer, a critical process looks regular again
_MOST_GROWTH = 3  # a run stops at this multiple of the data's events
_ENOUGH = 0.01


def inflation(peaks: list[Peak], observed: Observation, level: float, seed: int) -> float:
    top = peaks[0]
    if (top.values["beta"] - top.values["K"]) * observed.duration > _SETTLED:
        return 1.0
    truth: Values = top.values
    if {"K", "beta"} <= {*top.surface.free}:
        truth = nearest_to_critical(peaks, level, _FEWEST_GENERATIONS / observed.duration)
    runs = int(np.clip(_EVENTS_IN_ALL // observed.n_events, _FEWEST_RUNS, _MOST_RUNS))
    rng = streams.stream(seed, streams.CALIBRATION)
    found = [_statistics(top, truth, observed, streams.as_seed(rng)) for _ in range(runs)]
    known = [one for one in found if one and math.isfinite(sum(one))]
    return max(float(np.mean(known, axis=0).max()), 1.0) if known else 1.0


def _statistics(top: Peak, truth: Values, observed: Observation, seed: int) -> list[float]:
    """The tests of each true value, on one simulation. Chi-squared's mean is 1."""
    arrivals = Hawkes(truth["mu"], truth["K"], truth["beta"])
    stop, free = SignedStop(_MOST_GROWTH * observed.n_events, observed.end), top.surface.free
    try:
        likelihood = top.surface.likelihood.on(retimed(observed, arrivals, stop, seed))
    except ValueError:  # no event
        return []
    held = [climb(likelihood, truth, [n for n in free if n != name], _ENOUGH) for name in free]
    if {"K", "beta"} <= {*free}:
        held.append(with_ratio_held(likelihood, truth, free, _ENOUGH))
    best = find_peaks(likelihood, {n: v for n, v in truth.items() if n not in free}, truth)[0]
    return [2 * max(best.height - peak.height, 0) for peak in held]

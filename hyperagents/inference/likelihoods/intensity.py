"""The likelihood of any arrival process, from its intensity and its compensator."""

import numpy as np

from hyperagents.arrivals import Arrivals
from hyperagents.inference.data.observation import Observation


def intensity_log_likelihood(arrivals: Arrivals, observed: Observation) -> float:
    """Σ log intensity over the window's events, less the intensity's integral over the window."""
    times = observed.history.times
    with np.errstate(divide="ignore"):
        at_events = np.log(arrivals.intensity(observed.times, times)).sum()
    window = np.array([observed.start, observed.end])
    return float(at_events - arrivals.compensator(window, times).sum())

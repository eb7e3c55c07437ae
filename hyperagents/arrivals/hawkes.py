"""Self-exciting arrivals."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hyperagents.arrivals.base import Arrivals
from hyperagents.core.compiling.jit import compiled
from hyperagents.core.parameters import parameter
from hyperagents.core.tables import Floats

_BATCH = 256


@dataclass(frozen=True)
class Hawkes(Arrivals):
    """Each event raises the rate of further events for a while, so they come in bursts.

    The intensity is mu + K·Σ exp(−beta·(t − t_i)) over earlier events, as in hawkesNet. The
    branching ratio is therefore K/beta, and from 1 up the rate grows without limit.

    Simulation is exact and needs no thinning (Dassios and Zhao's method): the next gap is the
    shorter of a wait for the background rate and a wait for the fading excitation.

    >>> Hawkes(mu=0.5, K=0.5, beta=0.5).expected_count(until=50)
    337.5
    """

    kind = "hawkes"
    mu: float = parameter("the background rate of events", positive=True)
    K: float = parameter("the jump in the rate at each event")
    beta: float = parameter("the rate at which a jump fades", positive=True)

    @property
    def branching_ratio(self) -> float:
        return self.K / self.beta

    def draw(self, out: Floats, time: float, excitation: float, rng: Generator) -> float:
        return _draw(out, time, excitation, self.mu, self.K, self.beta, rng)

    def excitation(self, at: float, times: Floats) -> float:
        return self.K * float(np.exp(-self.beta * (at - times)).sum())

    def _intensity(self, at: Floats, times: Floats) -> Floats:
        earlier = np.searchsorted(times, at, side="left")
        excited = earlier > 0
        latest = earlier[excited] - 1
        fading = np.exp(-self.beta * (at[excited] - times[latest]))
        intensity = np.full_like(at, self.mu)
        intensity[excited] += self.K * faded_counts(times, self.beta)[latest] * fading
        return intensity

    def _expected_count(self, until: float) -> float:
        x = (self.K - self.beta) * until
        if x > 700:
            return math.inf
        # (exp(x) − 1 − x) / x², by its series where the difference would cancel
        growth = 1 / 2 + x / 6 + x * x / 24 if abs(x) < 1e-4 else (math.expm1(x) - x) / x / x
        return self.mu * until * (1 + self.K * until * growth)


@compiled
def _draw(
    out: Floats, time: float, excitation: float, mu: float, K: float, beta: float, rng: Generator
) -> float:
    """Each pass over a batch is free of coin-flip branches, which makes it twice as fast."""
    falls, fades, ratios = np.empty(_BATCH), np.empty(_BATCH), np.empty(_BATCH)
    excited = np.empty(_BATCH, np.int64)
    for first in range(0, len(out), _BATCH):
        gaps = out[first : first + _BATCH]
        for event in range(len(gaps)):
            gaps[event] = rng.standard_exponential() / mu
            # The excitation fires once it has fallen by this much, which it may never do.
            falls[event] = beta * rng.standard_exponential()
            fades[event] = math.exp(-beta * gaps[event])
        count = 0
        for event in range(len(gaps)):
            # What is left of it when it would fire, and when the background would
            at_firing, at_background = excitation - falls[event], excitation * fades[event]
            excited[count], ratios[count] = event, excitation / at_firing
            count += at_firing > at_background
            excitation = max(at_firing, at_background) + K
        for place in range(count):
            gaps[excited[place]] = math.log(ratios[place]) / beta
        for event in range(len(gaps)):
            time += gaps[event]
            gaps[event] = time
    return excitation


@compiled
def faded_counts(times: Floats, beta: float) -> Floats:
    """Σ exp(−beta·(t_j − t_i)) over i ≤ j, for each event j."""
    sums = np.ones(len(times))
    for event in range(1, len(times)):
        sums[event] += sums[event - 1] * math.exp(-beta * (times[event] - times[event - 1]))
    return sums

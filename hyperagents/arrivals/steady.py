"""Arrivals at a constant rate."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from hyperagents.arrivals.base import Arrivals
from hyperagents.core.parameters import parameter
from hyperagents.core.tables import Floats


@dataclass(frozen=True)
class Steps(Arrivals):
    """Event n happens at time n, as in Roh and Goh's paper.

    >>> Steps().simulate(until=3.5).tolist()
    [1.0, 2.0, 3.0]
    """

    kind = "steps"

    def draw(self, out: Floats, time: float, excitation: float, rng: Generator) -> float:
        np.add(np.arange(1.0, len(out) + 1), math.floor(time), out=out)
        return 0.0

    def _intensity(self, at: Floats, times: Floats) -> Floats:
        return np.ones_like(at)

    def _expected_count(self, until: float) -> float:
        return float(math.floor(until))


@dataclass(frozen=True)
class Poisson(Arrivals):
    """Events happen independently of each other, `rate` of them a unit of time."""

    kind = "poisson"
    rate: float = parameter("the mean number of events a unit of time", default=1.0, positive=True)

    def draw(self, out: Floats, time: float, excitation: float, rng: Generator) -> float:
        rng.standard_exponential(out=out)
        out /= self.rate
        out[:1] += time  # before the sum, so that rounding is the same however the calls are cut
        np.cumsum(out, out=out)
        return 0.0

    def _intensity(self, at: Floats, times: Floats) -> Floats:
        return np.full_like(at, self.rate)

    def _expected_count(self, until: float) -> float:
        return self.rate * until

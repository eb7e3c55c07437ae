"""The rule and the arrivals of a model in which nothing grows."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from hyperagents.arrivals import Arrivals
from hyperagents.core.indexes.weight_law import WeightLaw
from hyperagents.core.tables import Floats
from hyperagents.rules import Rule
from hyperagents.rules.mechanism import Mechanism


@dataclass(frozen=True)
class NoGrowth(Rule):
    kind, title = "none", "No growth"
    mechanism = Mechanism([], room=(0, 0, 0))

    def weight_law(self, kind: int) -> WeightLaw:
        return WeightLaw()  # so that agents' own choices can go by fitness


@dataclass(frozen=True)
class NoArrivals(Arrivals):
    kind, title = "none", "No arrivals"
    is_random = False

    def draw(self, out: Floats, time: float, state: Any, rng: Generator) -> None:
        out.fill(math.inf)

    def rates(self, at: Floats, times: Floats) -> Floats:
        return np.zeros_like(at)

    def rate_integrals(self, moments: Floats, times: Floats) -> Floats:
        return np.zeros_like(moments[1:])

"""Sums that fade with each of several memories, and are only touched when they change."""

import math
from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import jitable
from hyperagents.core.tables import Floats, Integers

_TABULATED = 512  # events
_FORGOTTEN = 100  # memories; what is older counts as 0, as numbers near underflow are very slow


class Fading(NamedTuple):
    rates: Floats
    factors: Floats  # by the number of events that have passed, and by rate
    sums: Floats  # by item and rate, as they stood at the item's latest event
    latest: Integers  # by item


def new_fading(items: int, rates: Floats) -> Fading:
    exponents = np.outer(np.arange(_TABULATED), rates)
    factors = np.exp(-exponents) * (exponents < _FORGOTTEN)
    return Fading(rates, factors, np.zeros((items, len(rates))), np.zeros(items, np.int64))


@jitable
def add_weight(fading: Fading, item: int, event: int, weight: float) -> None:
    passed = event - fading.latest[item]
    for memory in range(len(fading.rates)):
        before = fading.sums[item, memory]
        faded = before * _factor(fading, passed, memory) if before else 0.0
        fading.sums[item, memory] = faded + weight
    fading.latest[item] = event


@jitable
def write_shares(parts: Fading, part: int, wholes: Fading, whole: int, out: Floats) -> None:
    """For each memory, one sum as a share of another that holds it."""
    passed = wholes.latest[whole] - parts.latest[part]
    for memory in range(len(parts.rates)):
        if parts.sums[part, memory]:
            faded = parts.sums[part, memory] * _factor(parts, passed, memory)
            out[memory] = faded / wholes.sums[whole, memory]


@jitable
def _factor(fading: Fading, passed: int, memory: int) -> float:
    if passed < _TABULATED:
        return fading.factors[passed, memory]
    exponent = fading.rates[memory] * passed
    return math.exp(-exponent) if exponent < _FORGOTTEN else 0.0

"""Random draws that steps share."""

import math

from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable


def poisson(mean: float, rng: Generator) -> int:
    """`rng.poisson` for `jitable` functions, which can't call it: numba's version allocates."""
    return rng.poisson(mean)


@jitable
def most_of_poisson(mean: float) -> int:
    """A count that a Poisson draw passes with probability below 1e-300, for a rule's room."""
    return int(mean + 40 * math.sqrt(mean)) + 512


@jitable
def happens(probability: float, rng: Generator) -> bool:
    """True with that probability. It draws nothing for 0 or 1."""
    return probability >= 1 or (probability > 0 and rng.random() < probability)

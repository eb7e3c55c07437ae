"""Exact times of a Hawkes process with a varying background and several time scales.

The next event is the earliest of the background's next, which comes by thinning, and one wait for
each time scale, which comes by inversion as in the plain process.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hyperagents.arrivals.baseline import Baseline
from hyperagents.core.compiling.jit import compiled_if_worthwhile, jitable
from hyperagents.core.tables import Floats, Integers

_MOST_STEPS = 2.0**48  # of a cycle; beyond them a time no longer tells which step it is in


class Background(NamedTuple):
    """A baseline as plain arrays. Each cycle is given as the share of its highest level."""

    knots: Floats
    peaks: Floats  # the rate at each knot, if all cycles were at their highest
    shares: Floats  # of all cycles in a row
    firsts: Integers  # where each cycle starts in `shares`, and where the last ends
    steps: Floats
    phases: Floats

    @classmethod
    def of(cls, mu: float, baseline: Baseline) -> "Background":
        cycles = baseline.cycles
        return cls(
            baseline.knots,
            baseline.levels * mu * math.prod(cycle.levels.max() for cycle in cycles),
            np.concatenate([np.zeros(0), *(one.levels / one.levels.max() for one in cycles)]),
            np.cumsum([0, *(len(cycle.levels) for cycle in cycles)], dtype=np.int64),
            np.array([cycle.step for cycle in cycles], float),
            np.array([cycle.phase for cycle in cycles], float),
        )


@compiled_if_worthwhile(lambda out, *_: 2e-5 * len(out))
def draw_times(
    out: Floats,
    time: float,
    waiting: float,
    left: Floats,
    jumps: Floats,
    betas: Floats,
    background: Background,
    rng: Generator,
) -> float:
    """Fill `out`, and update the excitations that are `left`.

    `waiting` is the background's next event, or NaN if it is still to be drawn. It is returned.
    """
    for event in range(len(out)):
        if math.isnan(waiting):
            waiting = _next_background(background, time, rng)
        until_background = gap = waiting - time
        for scale in range(len(left)):
            # An excitation fires once it has fallen by this much, which it may never do.
            fall = betas[scale] * rng.standard_exponential()
            if fall < left[scale]:
                gap = min(gap, -math.log1p(-fall / left[scale]) / betas[scale])
        if time == math.inf or gap == math.inf:
            out[event:] = math.inf
            break
        if gap == until_background:
            time, waiting = waiting, math.nan
        else:
            time = min(time + gap, waiting)
        for scale in range(len(left)):
            left[scale] = left[scale] * math.exp(-betas[scale] * gap) + jumps[scale]
        out[event] = time
    return waiting


@jitable
def _next_background(background: Background, time: float, rng: Generator) -> float:
    """Candidates come at the highest rate between two knots, and each is kept by its share."""
    knots, peaks, last = background.knots, background.peaks, len(background.knots) - 1
    coming = np.searchsorted(knots, time, side="right")
    while True:
        before, after = max(coming - 1, 0), min(coming, last)
        end = knots[coming] if coming <= last else math.inf
        highest = max(peaks[before], peaks[after])
        candidate = time + rng.standard_exponential() / highest if highest > 0 else math.inf
        if candidate >= end:
            if coming > last:
                return math.inf
            time, coming = end, coming + 1
            continue
        rate = peaks[before]
        if before < after:
            rate += (peaks[after] - rate) * (candidate - knots[before]) / (end - knots[before])
        # A clock too coarse to move on would offer the same candidate for ever.
        if rng.random() * highest < rate * _share(background, candidate) or candidate == time:
            return candidate
        time = candidate


@jitable
def _share(background: Background, time: float) -> float:
    share, firsts = 1.0, background.firsts
    for cycle in range(len(background.steps)):
        steps = (time - background.phases[cycle]) / background.steps[cycle]
        if abs(steps) < _MOST_STEPS:
            place = math.floor(steps) % (firsts[cycle + 1] - firsts[cycle])
            share *= background.shares[firsts[cycle] + place]
    return share

"""Trends to try, from a constant to one of many knots.

The counts are fitted on a fine grid of knots by weighted least squares. The knot that matters least
is then taken out, again and again, so that the last ones stand where the rate really turns.
"""

import math
from typing import NamedTuple

import numpy as np

from hyperagents.arrivals.baseline import Baseline, Cycle
from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Observation

_SIZES = (2, 3, 4, 5, 6, 8, 11, 15, 20, 27, 36, 48, 64)
_EVENTS_A_KNOT, _MOST_KNOTS = 15, 160  # of the fine grid
_LEAST_START = 0.02  # of the mean level


class Trend(NamedTuple):
    knots: Floats
    levels: Floats
    misfit: float  # chi-squared, beyond that of the fine grid

    def penalty(self, n_events: int) -> float:
        """What it adds to the BIC. Inner knots pay at least what choosing their times gains."""
        if (inner := len(self.knots) - 2) < 0:
            return 0.0
        by_chance = 2 * math.log(math.comb(_MOST_KNOTS, inner)) + 2 * inner
        return math.log(n_events) + max(inner * math.log(n_events), by_chance)


def trends_to_try(observed: Observation, cycles: tuple[Cycle, ...]) -> list[Trend]:
    """The constant first, and then ever more knots."""
    edges = _grid(observed)
    exposures = Baseline.flat(cycles).integrals(edges) / observed.duration
    counts = np.diff(
        np.searchsorted(observed.times, edges[1:-1]), prepend=0, append=observed.n_events
    )
    knots = (edges[::2] - observed.start) / observed.duration
    levels, covariance = _least_squares(counts, exposures)
    trends, misfit = [], 0.0
    while True:
        if len(knots) in _SIZES:
            starting = np.maximum(levels, _LEAST_START * observed.n_events)
            trends.append(Trend(observed.start + knots * observed.duration, starting, misfit))
        if len(knots) == 1:
            return [Trend(np.zeros(1), np.ones(1), misfit), *reversed(trends)]
        bends = _bends(knots)
        spreads = bends @ covariance
        variances = np.maximum((spreads * bends).sum(axis=1), 1e-12)
        losses = (bends @ levels) ** 2 / variances
        least = losses.argmin()
        pull = spreads[least] / variances[least]
        levels = levels - pull * (bends[least] @ levels)
        covariance = covariance - np.outer(pull, spreads[least])
        kept = np.arange(len(knots)) != least + 1
        knots, levels, covariance = knots[kept], levels[kept], covariance[kept][:, kept]
        misfit += losses[least]


def _grid(observed: Observation) -> Floats:
    """Cells, two between each pair of knots, that are finer where events are dense."""
    spans = int(np.clip(observed.n_events // _EVENTS_A_KNOT, 1, _MOST_KNOTS - 1))
    times = np.linspace(observed.start, observed.end, 8 * spans + 1)
    passed = (
        np.linspace(0, 1, len(times)) + np.searchsorted(observed.times, times) / observed.n_events
    )
    knots = np.unique(np.interp(np.linspace(0, passed[-1], spans + 1), passed, times))
    return np.interp(np.arange(2 * len(knots) - 1) / 2, np.arange(len(knots)), knots)


def _least_squares(counts: Floats, exposures: Floats) -> tuple[Floats, Floats]:
    """The levels at the knots, as events a window, and their covariance for Poisson counts."""
    cells = np.arange(len(counts))
    design = np.zeros((len(counts), len(counts) // 2 + 1))
    share = np.where(cells % 2, 0.75, 0.25)
    design[cells, cells // 2], design[cells, cells // 2 + 1] = 1 - share, share
    design *= exposures[:, None]

    def nearby(values: Floats) -> Floats:
        return np.convolve(values, np.ones(5))[2:-2]

    variances = np.maximum(nearby(counts) * exposures / np.maximum(nearby(exposures), 1e-300), 1)
    weighted = design.T / variances
    vague = np.eye(design.shape[1]) / (100.0 * counts.sum()) ** 2  # for knots with no exposure
    covariance = np.linalg.inv(weighted @ design + vague)
    return covariance @ (weighted @ counts), covariance


def _bends(knots: Floats) -> Floats:
    """For each knot that may go, the contrast of levels that is 0 without it."""
    if len(knots) == 2:
        return np.array([[-1.0, 1.0]])
    inner = np.arange(len(knots) - 2)
    share = (knots[1:-1] - knots[:-2]) / (knots[2:] - knots[:-2])
    bends = np.zeros((len(inner), len(knots)))
    bends[inner, inner], bends[inner, inner + 1], bends[inner, inner + 2] = share - 1, 1, -share
    return bends

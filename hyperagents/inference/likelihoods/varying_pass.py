"""The two halves of the varying process's log-likelihood, each with its gradient and Hessian.

Both take `raw`: mu, the trend's levels, each cycle's, and each time scale's K and beta. The
background is a product with one factor each for mu, the trend and the cycles.
"""

import itertools
import math

import numpy as np

from hyperagents.arrivals.baseline import Baseline
from hyperagents.core.compiling.jit import compiled
from hyperagents.core.tables import Floats, Ids
from hyperagents.inference.likelihoods.base import Slope
from hyperagents.inference.likelihoods.excitation import areas, faded


def exposures(baseline: Baseline, start: float, end: float) -> Floats:
    """The time that the window spends under each combination of levels: an axis a factor."""
    edges = baseline.edges(start, end)
    widths = np.diff(edges)
    middles = edges[:-1] + widths / 2
    shape = (1, len(baseline.knots), *(len(cycle.levels) for cycle in baseline.cycles))
    places = [cycle.places(middles) for cycle in baseline.cycles]
    shares, before = np.modf(baseline.between_knots(middles))
    totals = np.zeros(math.prod(shape))
    for knot, weights in ((before, 1 - shares), (before + 1, shares)):
        cells = np.ravel_multi_index((0, knot.astype(int), *places), shape, mode="clip")
        totals += np.bincount(cells, widths * weights, len(totals))
    return totals.reshape(shape)


def integral(exposures: Floats, factors: list[slice], raw: Floats) -> tuple[float, Slope]:
    """The background's integral over the window."""
    hessian = np.zeros((len(raw), len(raw)))
    for pair in itertools.combinations(range(len(factors)), 2):
        block = np.moveaxis(exposures, pair, (0, 1))
        for other in reversed(range(len(factors))):
            if other not in pair:
                block = block @ raw[factors[other]]
        hessian[factors[pair[0]], factors[pair[1]]] = block
    hessian += hessian.T
    gradient = hessian @ raw / (len(factors) - 1)  # each other factor gives it once
    return float(gradient[0] * raw[0]), Slope(gradient, hessian)


@compiled
def events_pass(
    data: tuple[Floats, Floats, Ids],
    duration: float,
    n_knots: int,
    earlier: Floats,
    raw: Floats,
    intensities: Floats,
) -> tuple[float, Floats, Floats]:
    """Σ log intensity, less the excitations' integrals. It fills `intensities`, unless empty.

    `data` has the gaps, and for each event its place between the knots and its cycles' levels as
    places in `raw`. `earlier` has each time scale's faded count and two derivatives at the start.
    """
    gaps, between, places = data
    n_events, n_scales = len(gaps) - 1, len(earlier)
    first_scale, first_cycle = len(raw) - 2 * n_scales, 3 if n_knots > 1 else 1
    n_levels = first_cycle + places.shape[1]
    # The numbers that bear on one event: their places in `raw`, and the derivatives by them
    size = n_levels + 2 * n_scales
    index, by = np.zeros(size, np.uint64), np.zeros(size)
    for place in range(2 * n_scales):
        index[n_levels + place] = first_scale + place
    sums, height = earlier.copy(), 0.0
    gradient, hessian = np.zeros(len(raw)), np.zeros((len(raw), len(raw)))
    for event in range(n_events):
        background, by[0] = raw[0], 1 / raw[0]  # first the derivatives of the background's log
        if n_knots > 1:
            knot = min(int(between[event]), n_knots - 2)
            share = between[event] - knot
            level = (1 - share) * raw[1 + knot] + share * raw[2 + knot]
            background *= level
            index[1], index[2] = 1 + knot, 2 + knot
            by[1], by[2] = (1 - share) / level, share / level
        for cycle in range(places.shape[1]):
            level = raw[places[event, cycle]]
            background *= level
            index[first_cycle + cycle], by[first_cycle + cycle] = places[event, cycle], 1 / level
        intensity = background
        for scale in range(n_scales):
            K, beta = raw[first_scale + 2 * scale], raw[first_scale + 2 * scale + 1]
            A, A1, A2 = faded(sums[scale, 0], sums[scale, 1], sums[scale, 2], gaps[event], beta)
            sums[scale, 0], sums[scale, 1], sums[scale, 2] = A, A1, A2
            intensity += K * A
        height += math.log(intensity)
        if len(intensities):
            intensities[event] = intensity
        inverse = 1 / intensity
        for one in range(n_levels):
            by_level = by[one] * background * inverse
            # The background bends between two factors, and the two knots are one factor.
            for other in range(first_cycle if one == 1 and n_knots > 1 else one + 1, n_levels):
                hessian[index[one], index[other]] += by_level * by[other]
            by[one] = by_level
        for scale in range(n_scales):
            jump = first_scale + 2 * scale
            by[n_levels + 2 * scale] = sums[scale, 0] * inverse
            by[n_levels + 2 * scale + 1] = raw[jump] * sums[scale, 1] * inverse
            hessian[jump, jump + 1] += sums[scale, 1] * inverse
            hessian[jump + 1, jump + 1] += raw[jump] * sums[scale, 2] * inverse
            sums[scale, 0] += 1
        for one in range(size):
            row, by_one = index[one], by[one]
            gradient[row] += by_one
            for other in range(one, size):
                hessian[row, index[other]] -= by_one * by[other]

    for scale in range(n_scales):
        jump = first_scale + 2 * scale
        K, beta = raw[jump], raw[jump + 1]
        at_start = earlier[scale, 0], earlier[scale, 1], earlier[scale, 2]
        at_end = faded(sums[scale, 0], sums[scale, 1], sums[scale, 2], gaps[n_events], beta)
        area, area1, area2 = areas(at_start, at_end, gaps, duration, beta)
        height -= K * area
        gradient[jump] -= area
        gradient[jump + 1] -= K * area1
        hessian[jump, jump + 1] -= area1
        hessian[jump + 1, jump + 1] -= K * area2
    for row in range(len(raw)):
        for column in range(row):
            hessian[row, column] = hessian[column, row]
    return height, gradient, hessian

"""The exact mean number of events under a varying background and several time scales.

The mean excitations e follow the linear equation e' = K·(background + Σe) − beta·e. Scaled by √K
its matrix is symmetric, so it falls apart into modes that each grow or fade exponentially.
"""

import math
from collections.abc import Sequence

import numpy as np

from hyperagents.arrivals.baseline import Baseline
from hyperagents.arrivals.hawkes import Excitation
from hyperagents.core.tables import Floats

MOST_STEPS = 10**6


def mean_count(
    mu: float,
    baseline: Baseline,
    excitations: Sequence[Excitation],
    left: Floats,
    start: float,
    end: float,
) -> float:
    """`left` is each excitation at the start. NaN if the cycles have over `MOST_STEPS` steps."""
    if sum((end - start) / cycle.step for cycle in baseline.cycles) > MOST_STEPS:
        return math.nan
    jumps, betas = np.array(excitations, float).reshape(-1, 2).T
    roots = np.sqrt(jumps)
    growths, modes = np.linalg.eigh(np.outer(roots, roots) - np.diag(betas))
    weights, inherited = roots @ modes, (left / roots) @ modes
    # An explosion overflows, and the infinities may then meet in a NaN.
    with np.errstate(over="ignore", invalid="ignore"):
        widths, remaining, first, last = _pieces(mu, baseline, start, end)
        areas, span = widths * (first + last) / 2, np.array([end - start])
        count = areas.sum()
        for growth, weight, from_the_past in zip(growths, weights, inherited, strict=True):
            # An event has weight²·u·φ₁(growth·u) descendants within the time u. Over a piece,
            # that is what they have within the time that remains after it, plus the rest.
            second, third = _phi(2, growth * widths), _phi(3, growth * widths)
            within = widths * (widths * (first * (second - third) + last * third))
            after = areas * (remaining * _phi(1, growth * remaining))
            count += weight**2 * (after + within * np.exp(growth * remaining)).sum()
            if from_the_past:
                count += weight * from_the_past * (span * _phi(1, growth * span)).item()
    return math.inf if math.isnan(count) else float(count)


def _pieces(mu: float, baseline: Baseline, start: float, end: float) -> list[Floats]:
    """Each piece's width, the time after it, and the background at its ends, unless both are 0."""
    edges = baseline.edges(start, end)
    widths = np.diff(edges)
    levels = mu * Baseline.flat(baseline.cycles).at(edges[:-1] + widths / 2)
    trend = baseline._replace(cycles=()).at(edges)
    first, last = levels * trend[:-1], levels * trend[1:]
    return [column[first + last > 0] for column in (widths, end - edges[1:], first, last)]


def _phi(order: int, x: Floats) -> Floats:
    """Σ xⁿ/(n + order)!, which is (exp(x) − 1)/x for order 1."""
    is_small = np.abs(x) < 0.1  # where the differences would cancel
    large = x[~is_small]
    closed = np.expm1(large) / large
    for lower in range(1, order):
        closed = (closed - 1 / math.factorial(lower)) / large
    values = np.empty_like(x)
    values[~is_small] = closed
    series = [1 / math.factorial(n + order) for n in reversed(range(9))]
    values[is_small] = np.polyval(series, x[is_small])
    return values

"""Finding a step that times keep only roughly, as months do, or days with daylight saving."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from hyperagents.core.tables import Floats, Integers

TOLERANCE = 0.12  # of a step. A run of months is off by up to 0.1, and a clock change by 0.04.
_LEAST_SHARE = 0.8  # of the gaps must fit. Each stray time spoils two.
_CHANCE = 1e-5
_SAMPLE = 2000  # gaps are enough to judge a step


class Lattice(NamedTuple):
    step: float
    widths: Floats  # from each time to the next lattice point, or 0 for a time off the lattice


def find_lattice(
    distinct: Floats, counts: Integers, least_count: float, finer: float, hints: Iterable[float]
) -> Lattice | None:
    """The coarsest lattice that holds most events, judged by the times with `least_count` or more.

    `finer` is a step that the times are known to lie on, or 0. `hints` are steps worth trying.
    """
    chosen = counts >= least_count
    points = distinct[chosen]
    if len(points) < 3 or 2 * counts[chosen].sum() < counts.sum():
        return None
    gaps = np.diff(points)
    sample = np.sort(gaps[:: len(gaps) // _SAMPLE + 1])
    short = np.quantile(sample, [0, 0.05, 0.25, 0.5], method="lower")
    guesses = {*short, *short[:2] / 2, *short[:2] / 3, *hints}
    # Beyond 1e12 steps, rounding errors would pass for a fit.
    least = max(1.9 * finer, 1e-12 * abs(points).max(), 1e-300)
    steps = {_refined(sample, guess) for guess in guesses if guess > least}
    fitting = [step for step in steps if step > least and _is_beyond_chance(sample, step, finer)]
    if not fitting:
        return None
    lattice = _laid_out(distinct, counts, points, max(fitting))
    is_on = lattice.widths > 0
    is_rounded = _looks_rounded(distinct[is_on], counts[is_on], counts.sum(), lattice.step)
    return lattice if is_rounded else None


def _fits(gaps: Floats, step: float, tolerance: float = TOLERANCE) -> np.ndarray:
    steps = gaps / step
    return (steps > 0.5) & (abs(steps - steps.round()) <= tolerance)


def _refined(gaps: Floats, step: float) -> float:
    """Short gaps fix the step well enough to count the steps in longer ones, and so on."""
    for reach in (1.5, 2.5, 4.5, 8.5, 16.5, 64.5, 1024.5):
        near = gaps[: np.searchsorted(gaps, reach * step)]
        if len(near := near[_fits(near, step, 0.25)]):
            step = float(near.sum() / (near / step).round().sum())
    return step


def _is_beyond_chance(gaps: Floats, step: float, finer: float) -> bool:
    fitting = np.count_nonzero(_fits(gaps, step))
    by_chance = 2 * TOLERANCE + finer / step
    return bool(
        fitting >= _LEAST_SHARE * len(gaps) and bdtrc(fitting - 1, len(gaps), by_chance) < _CHANCE
    )


def _looks_rounded(points: Floats, counts: Integers, total: int, step: float) -> bool:
    """Rounding that fills neighbouring points also makes ties. A steady beat makes none."""
    neighbours = np.count_nonzero(np.diff(points) < 1.5 * step)
    ties = counts.sum() - len(counts)
    return bool(2 * counts.sum() >= total and ties + 3 >= neighbours / 10)


def _laid_out(distinct: Floats, counts: Integers, points: Floats, step: float) -> Lattice:
    # The lattice is laid through the points that fit both neighbours, so that it can't drift.
    fits = _fits(np.diff(points), step)
    anchors = points[np.append(True, fits) & np.append(fits, True)]
    numbers = np.append(0, (np.diff(anchors) / step).round().cumsum())
    step = float(np.ptp(anchors) / numbers[-1])
    inside = distinct.clip(anchors[0], anchors[-1])
    positions = np.interp(inside, anchors, numbers) + (distinct - inside) / step
    nearest = positions.round()
    misses = abs(positions - nearest)
    near = np.flatnonzero(misses <= TOLERANCE)
    if (np.diff(nearest[near]) == 0).any():
        # The 2nd of a month is near the lattice too, so the time with most events takes the point.
        near = near[np.lexsort((misses[near], -counts[near], nearest[near]))]
        near = near[np.append(True, np.diff(nearest[near]) > 0)]
    widths = np.zeros(len(distinct))
    widths[near] = np.append(np.diff(distinct[near]) / np.diff(nearest[near]), step)
    return Lattice(step, widths)

"""Indirect inference: the parameters whose simulated data gives the estimates that the real gave.

This takes the bias out of an estimator, and finds its true variance (Gouriéroux, Monfort and
Renault, 1993). Data is simulated at points around the present guess. A regression of its estimates
on those points then gives the next guess, until that lies among the points.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import linalg, optimize

from hyperagents.core.tables import Floats
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.optimise.normal_law import NormalLaw

Estimator = Callable[[Values], Values | None]  # simulates from these values, and estimates them

_ROUNDS, _MOST_ROUNDS = 3, 7
_NARROWEST, _WIDEST = 0.1, 0.5  # the points' standard deviation, along the widest coordinate
_REACH = 2.5  # of a step, and of the points that still count, in the points' standard deviations
_MOST_WIDENING = 3.0  # of a standard error in one round
_PRIOR_RUNS = 10  # the weight of the plain variance beside the simulated one
_OUTLIER = 3.0


def corrected(
    plain: NormalLaw, keys: list[int], estimator: Estimator, runs: int, rng: Generator
) -> NormalLaw | None:
    """Correct the coordinates at `keys`, by about that many runs. None if they lead nowhere."""
    coordinates, block = plain.coordinates, np.ix_(keys, keys)
    low, high, seen = coordinates.low[keys], coordinates.high[keys], plain.centre[keys]
    plain_root = np.linalg.cholesky(plain.covariance[block]).astype(float)
    centre, root = seen, plain_root
    a_round = 2 * math.ceil(max(runs / _ROUNDS, 2 * len(keys) + 2) / 2)
    points, misses = np.zeros((2, 0, len(keys)))
    for done in range(1, _MOST_ROUNDS + 1):
        widest = np.linalg.norm(root, axis=1).max()
        spread = np.clip(2 * widest, _NARROWEST, max(_WIDEST, widest)) / widest
        for point in (centre + spread * _design(a_round, len(keys), rng) @ root.T).clip(low, high):
            whole = plain.centre.copy()
            whole[keys] = point
            if (found := estimator(plain.values_at(whole))) is not None:
                miss = np.linalg.solve(plain_root, coordinates.point(found)[keys] - seen)
                points, misses = np.vstack([points, point]), np.vstack([misses, miss])
        offsets = np.linalg.solve(root, (points - centre).T).T
        near = np.linalg.norm(offsets, axis=1) <= _REACH * spread * math.sqrt(len(keys))
        if near.sum() < len(keys) + 3:
            return None
        level, slopes = _regression(offsets[near], misses[near], np.linalg.solve(plain_root, root))
        vague = np.eye(len(keys)) / _MOST_WIDENING
        step = _step(level, slopes, root, low - centre, high - centre, vague / spread)
        length = np.linalg.norm(np.linalg.solve(root, step)) / spread
        centre = (centre + step * min(_REACH / (length or 1), 1)).clip(low, high)
        information = slopes.T @ slopes / (1 + 1 / near.sum())
        sizes, directions = np.linalg.eigh(information)
        widening = directions / np.sqrt(np.maximum(sizes, _MOST_WIDENING**-2))
        root = np.linalg.cholesky(root @ widening @ widening.T @ root.T)
        if done >= _ROUNDS and length < 1:
            break
    else:
        return None
    # The other coordinates keep their correlations with these.
    stretch, whole = np.eye(len(plain.centre)), plain.centre.copy()
    stretch[block], whole[keys] = root @ np.linalg.inv(plain_root), centre
    return replace(plain, centre=whole, covariance=stretch @ plain.covariance @ stretch.T)


def _design(count: int, size: int, rng: Generator) -> Floats:
    """Points in opposite pairs, with no correlation between the axes and a variance of 1."""
    half = np.linalg.qr(
        rng.choice([-1.0, 1.0], (count // 2, size)) + rng.normal(0, 0.3, (count // 2, size))
    )[0]
    return np.vstack([half, -half]) * math.sqrt(count / 2)


def _regression(offsets: Floats, misses: Floats, unbiased: Floats) -> tuple[Floats, Floats]:
    """The mean miss at the centre and its slopes, in units of the misses' own scatter.

    `unbiased` are the slopes of an estimator without bias. They stand in where the points lie on a
    bound and so don't vary.
    """
    size = offsets.shape[1]
    design = np.column_stack([np.ones(len(offsets)), offsets])
    prior = 0.3 * np.eye(size + 1)[1:]
    for _ in range(3):
        rows, values = np.vstack([design, prior]), np.vstack([misses, 0.3 * unbiased.T])
        solution = np.linalg.lstsq(rows, values, rcond=None)[0]
        residuals = misses - design @ solution
        limit = _OUTLIER * np.maximum(1.48 * np.median(abs(residuals), axis=0), 1)
        misses = design @ solution + residuals.clip(-limit, limit)
    residuals = residuals.clip(-limit, limit)
    scatter = residuals.T @ residuals + _PRIOR_RUNS * np.eye(size)
    scale = np.linalg.cholesky(scatter / (len(offsets) - size - 1 + _PRIOR_RUNS))
    scaled = linalg.solve_triangular(scale, solution.T, lower=True)
    return scaled[:, 0], scaled[:, 1:]


def _step(
    level: Floats, slopes: Floats, root: Floats, least: Floats, most: Floats, damping: Floats
) -> Floats:
    """The move within bounds that brings the mean miss nearest to 0."""
    units = np.linalg.norm(root, axis=1)
    matrix = np.vstack([slopes, 0.3 * damping]) @ np.linalg.inv(root) * units
    wanted = np.append(-level, np.zeros(len(root)))
    bounds = least / units, most / units
    return units * optimize.lsq_linear(matrix, wanted, bounds, method="bvls").x

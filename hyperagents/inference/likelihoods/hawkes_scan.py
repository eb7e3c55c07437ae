"""The Hawkes likelihood at its best for each of many betas, to find all its hills.

Over the mean rate, the intensity at an event is background + excited·x, where x is the sum A of
`excitation.py` over its mean in time. The two shares stand for mu and K. At its best a model
expects as many events as there are, so they add up to 1 unless one is held. Either way a single
unknown is left, in which the likelihood is concave.
"""

import math
from typing import NamedTuple

import numpy as np

from hyperagents.core.compiling.jit import compiled, jitable
from hyperagents.core.tables import Floats

FACTOR = 3  # between the betas, which lets `scan` cube its decays for the next


class _Line(NamedTuple):
    """The shares at a distance of 0, and how they change with it."""

    background: float
    excited: float
    background_slope: float
    excited_slope: float


@compiled
def scan(
    gaps: Floats,
    duration: float,
    betas: Floats,
    earlier: Floats,
    weights: Floats,
    stride: int,
    mu: float,
    K: float,
) -> tuple[Floats, Floats, Floats]:
    """For each beta the gain over Poisson on every `stride`-th event, with the best mu and K.

    `earlier` is A at the start, by beta. `mu` and `K` are held, unless they are 0. With
    `weights`, the mean rate over another model's intensity at each event, that model takes the
    place of the constant rate.
    """
    n_events = len(gaps) - 1
    gains, jumps = np.zeros(len(betas)), np.zeros(len(betas))
    mus = np.full(len(betas), n_events / duration)
    decays, sampled = np.exp(-betas[0] * gaps), np.empty((n_events + stride - 1) // stride)
    distance = 0.5
    for place, beta in enumerate(betas):
        A = earlier[place]
        for sample in range(len(sampled)):
            sampled[sample] = A * decays[sample * stride]
            if len(weights):
                sampled[sample] *= weights[sample * stride]
            for decay in decays[sample * stride : min((sample + 1) * stride, n_events)]:
                A = A * decay + 1
        area = (n_events + earlier[place] - A * decays[n_events]) / beta
        if area > 0:
            line = _line(mu * duration / n_events, K * area / n_events)
            distance = _best_distance(sampled, duration / area, line, 1 - 0.5 / n_events, distance)
            background = line.background + distance * line.background_slope
            excited = line.excited + distance * line.excited_slope
            gains[place] = _gain(sampled, duration / area, background, excited)
            mus[place], jumps[place] = background * n_events / duration, excited * n_events / area
        for event, decay in enumerate(decays):
            decays[event] = decay * decay * decay if decay > 1e-30 else 0.0
    return gains, mus, jumps


@jitable
def _line(background: float, excited: float) -> _Line:
    """The shares that are open, when those that aren't 0 are held."""
    if background or excited:
        return _Line(background, excited, 0.0 if background else 1.0, 0.0 if excited else 1.0)
    return _Line(1.0, 0.0, -1.0, 1.0)


@jitable
def _best_distance(
    sampled: Floats, scale: float, line: _Line, most: float, distance: float
) -> float:
    """By Newton's method within a bracket. x is scale·A."""
    is_held = not line.background_slope and not line.excited_slope
    if is_held or (line.excited_slope and sampled.mean() * scale <= line.background):
        return 0.0
    low, high = 0.0, most
    for _ in range(60):
        slope, bend = -len(sampled) * (line.background_slope + line.excited_slope), 0.0
        for A in sampled:
            change = line.background_slope + line.excited_slope * (scale * A)
            rise = change / (line.background + line.excited * (scale * A) + distance * change)
            slope += rise
            bend += rise * rise
        low, high = (distance, high) if slope > 0 else (low, distance)
        if slope * slope < 1e-3 * bend and distance > 0:
            break
        distance += slope / bend
        if not low < distance < high:
            distance = (low + high) / 2
    return distance


@jitable
def _gain(sampled: Floats, scale: float, background: float, excited: float) -> float:
    gain = len(sampled) * (1 - background - excited)
    if not excited:
        return gain + len(sampled) * math.log(background)
    for A in sampled:
        gain += math.log(background + excited * scale * A)
    return gain

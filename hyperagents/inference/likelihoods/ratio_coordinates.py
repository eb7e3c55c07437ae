"""Coordinates in which the estimates of self-exciting arrivals are nearly normal.

The likelihood is concave in mu, the levels and each K/beta, and holds a weighted sum of them to the
number of events. So these stay linear. A beta becomes the logarithm of its time scale 1/beta. Half
a step of rounded times is added to that, so that a time scale of 0 is within reach.
"""

import math

import numpy as np

from hyperagents.arrivals.varying import SCALE_SUFFIXES
from hyperagents.core.tables import Floats
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.optimise.surface import Surface

_FASTEST = 30  # beta·step; rounded times can't tell any faster excitation from this one


def total_ratio(values: Values) -> float:
    """The branching ratio, over all time scales."""
    return math.fsum(values[f"K{s}"] / values[f"beta{s}"] for s in scales_of(values))


def scales_of(values: Values) -> list[str]:
    return [suffix for suffix in SCALE_SUFFIXES if f"K{suffix}" in values]


class RatioCoordinates:
    def __init__(self, surface: Surface, step: float) -> None:
        self.free, self._held, self._half_step = surface.free, surface.held, step / 2
        self.axes = dict(surface.axes)
        scales = scales_of(dict.fromkeys(self.axes, 0.0))
        self._jumps = {f"K{s}": f"beta{s}" for s in scales if f"K{s}" in self.free}
        self._betas = [f"beta{s}" for s in scales if f"beta{s}" in self.free]
        for beta in self._betas if step else ():
            fastest = min(self.axes[beta].highest, _FASTEST / step)
            self.axes[beta] = self.axes[beta]._replace(highest=fastest)
        self._rate = self.axes["mu"].scale * surface.likelihood.n_events
        ends = np.array([self._ends(name) for name in self.free]).reshape(-1, 2)
        self.low, self.high = ends.min(axis=1), ends.max(axis=1)

    def point(self, values: Values) -> Floats:
        plain = {**values, **{K: values[K] / values[beta] for K, beta in self._jumps.items()}}
        coordinates = (self._coordinate(name, plain[name]) for name in self.free)
        return np.fromiter(coordinates, float).clip(self.low, self.high)

    def values(self, point: Floats) -> dict[str, float]:
        values = {**self._held, **dict(zip(self.free, point.tolist(), strict=True))}
        if "mu" in self.free:
            values["mu"] *= self._rate
        for beta in self._betas:
            values[beta] = 1 / (math.exp(values[beta]) - self._half_step)
        return values | {jump: values[jump] * values[beta] for jump, beta in self._jumps.items()}

    def _ends(self, name: str) -> tuple[float, float]:
        if name in self._jumps:
            return 0.0, math.inf
        _, lowest, highest = self.axes[name]
        return self._coordinate(name, lowest), self._coordinate(name, highest)

    def _coordinate(self, name: str, value: float) -> float:
        if name in self._betas:
            return math.log(1 / value + self._half_step)
        return value / self._rate if name == "mu" else value

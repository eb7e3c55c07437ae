"""Estimates as a normal law, in coordinates where that is a fair picture of their uncertainty."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.random import Generator

from hyperagents.core.tables import Floats
from hyperagents.inference.likelihoods.base import Axis, Values
from hyperagents.inference.optimise.intervals import Interval, z_of
from hyperagents.inference.optimise.search import Peak

_NUDGE = 1e-4  # of a standard error


class Coordinates(Protocol):
    """Of the `free` parameters, each between `low` and `high`. A `Surface` is such."""

    free: list[str]
    low: Floats
    high: Floats

    @property
    def axes(self) -> Mapping[str, Axis]: ...

    def point(self, values: Values) -> Floats: ...

    def values(self, point: Floats) -> dict[str, float]: ...


@dataclass(frozen=True, eq=False)
class NormalLaw:
    """A coordinate at a bound, or one that the data says nothing about, has no variance here."""

    coordinates: Coordinates
    centre: Floats
    covariance: Floats

    @classmethod
    def around(cls, peak: Peak, step: float = 0.0) -> "NormalLaw":
        """By the curvature at a peak. `step` is the resolution of rounded times."""
        surface, covariance = peak.surface, np.nan_to_num(peak.covariance)
        coordinates = surface.likelihood.coordinates(surface, step)
        centre = coordinates.point(peak.values)
        jacobian = _derivatives(
            lambda point: coordinates.point(surface.values(point)), peak.point, covariance
        ).reshape(len(centre), len(centre))
        return cls(coordinates, centre, jacobian.T @ covariance @ jacobian)

    @cached_property
    def values(self) -> dict[str, float]:
        return self.values_at(self.centre)

    def values_at(self, point: Floats) -> dict[str, float]:
        return self.coordinates.values(point.clip(self.coordinates.low, self.coordinates.high))

    def draw(self, rng: Generator, inflation: float = 1.0) -> dict[str, float]:
        normals = rng.standard_normal(len(self.centre))
        return self.values_at(self.centre + math.sqrt(inflation) * self._root @ normals)

    def stderr(self, of: Callable[[Values], float]) -> float:
        gradient = self._gradient(of)
        return math.sqrt(max(float(gradient @ self.covariance @ gradient), 0.0))

    def interval(self, of: Callable[[Values], float], level: float) -> Interval:
        """A function's values at the two likeliest points that are as far off as the level says."""
        gradient = self._gradient(of)
        heading = self.covariance @ gradient
        reach = heading * z_of(level) / (math.sqrt(max(float(gradient @ heading), 0.0)) or 1.0)
        ends = [of(self.values_at(self.centre + way * reach)) for way in (-1, 0, 1)]
        return min(ends), max(ends)

    def interval_of(self, name: str, level: float) -> Interval:
        """An end that reaches the limit of the parameter's range is open."""
        (low, high), axis = self.interval(lambda v: v[name], level), self.coordinates.axes[name]
        return (
            axis.open_end if math.isclose(low, axis.lowest, rel_tol=1e-6) else low,
            math.inf if math.isclose(high, axis.highest, rel_tol=1e-6) else high,
        )

    def _gradient(self, of: Callable[[Values], float]) -> Floats:
        return _derivatives(lambda point: of(self.values_at(point)), self.centre, self.covariance)

    @cached_property
    def _root(self) -> Floats:
        variances, directions = np.linalg.eigh(self.covariance)
        return directions * np.sqrt(np.maximum(variances, 0))


def _derivatives(
    function: Callable[[Floats], Floats | float], point: Floats, covariance: Floats
) -> Floats:
    """By each coordinate, in central differences. They are 0 by one that has no variance."""
    nudges, zero = _NUDGE * np.sqrt(covariance.diagonal().clip(0)), 0 * function(point)
    return np.array(
        [
            (function(point + move) - function(point - move)) / (2 * nudge) if nudge else zero
            for nudge, move in zip(nudges, np.diag(nudges), strict=True)
        ]
    )

"""Profile-likelihood intervals: the values that a likelihood-ratio test doesn't reject."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import optimize, special

from hyperagents.core.tables import Floats
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.optimise.search import Peak, climb

Interval = tuple[float, float]

# An end's z-score may be off by these shares:
_QUADRATIC = 0.005  # for Wald's end to stand as it is
_NEARLY_QUADRATIC = 0.02  # for it to be corrected in proportion
_EXACT = 2e-4  # for the search for it to stop

_FIRST_STEP = 1.0  # the longest, in coordinates
_ENOUGH = 1e-5  # a rise that isn't worth a step
_CLEARLY_HIGHER = 0.01


def hull(intervals: Sequence[Interval]) -> Interval:
    return min(low for low, _ in intervals), max(high for _, high in intervals)


def floor_of(peak: Peak, level: float, inflation: float) -> float:
    """The height of the log-likelihood at the ends of intervals."""
    return peak.height - inflation * z_of(level) ** 2 / 2


def interval(peaks: list[Peak], name: str, level: float, inflation: float) -> Interval:
    """The interval around all peaks that are high enough. An open end is 0 or infinite.

    `inflation` is the factor by which the test's statistic runs above chi-squared.
    """
    profile = _Profile(peaks, name, level, inflation)
    low, high = profile.wald() or (None, None)
    return profile.end(-1, low), profile.end(1, high)


class _Profile:
    """The log-likelihood along one parameter, at its highest over the others."""

    def __init__(self, peaks: list[Peak], name: str, level: float, inflation: float) -> None:
        self._top, self._surface, self._name = peaks[0], peaks[0].surface, name
        self._index = self._surface.free.index(name)
        self._others = [other for other in self._surface.free if other != name]
        self._floor = floor_of(self._top, level, inflation)
        self._peaks = [self._top, *(peak for peak in peaks[1:] if peak.height > self._floor)]
        self._least = self._surface.likelihood.axes[name].open_end
        self._z = z_of(level) * math.sqrt(inflation)

    def wald(self) -> Interval | None:
        """Wald's interval, if the likelihood at its ends shows that it is also the profile's."""
        top, surface, index, ends = self._top, self._surface, self._index, []
        along_ridge = top.covariance[index] * self._z / math.sqrt(top.covariance[index, index])
        for point in (top.point - along_ridge, top.point + along_ridge):
            is_inside = ((surface.low < point) & (point < surface.high)).all()
            if not is_inside or abs(self._excess(surface.height(point))) > _QUADRATIC:
                return None
            ends.append(surface.values(point)[self._name])
        return ends[0], ends[1]

    def end(self, direction: int, walds: float | None) -> float:
        """Follow the outermost peak's ridge, and then any other that is still above the floor."""
        peak = max(self._peaks, key=lambda peak: direction * peak.point[self._index])
        end = (
            walds if walds is not None and peak is self._top else self._walk(peak, peak, direction)
        )
        rivals: list[Values] = [other.values for other in self._peaks if other is not peak]
        while self._least < end < math.inf and (higher := self._above_floor(end, rivals)):
            end = self._walk(higher, peak, direction)
        return end

    def _above_floor(self, value: float, rivals: list[Values]) -> Peak | None:
        held = {n: v for n, v in self._top.values.items() if n not in self._others}
        held[self._name] = value
        starts = rivals + self._surface.likelihood.hidden_hills(held, self._floor)
        peaks = [self._climb({**start, **held}) for start in starts]
        best = max(peaks, key=lambda peak: peak.height, default=None)
        return best if best and best.height > self._floor + _CLEARLY_HIGHER else None

    def _walk(self, start: Peak, guide: Peak, direction: int) -> float:
        """Go from `start` down to the floor. The shape of `guide` suggests the first step."""
        surface, index = self._surface, self._index
        origin = surface.point(start.values)
        width, heading = _ridge(guide, index)
        points, excesses = {0.0: origin}, {0.0: self._excess(start.height)}

        def moved(point: Floats, distance: float) -> Floats:
            point = point.copy()
            point[index] = origin[index] + direction * distance
            return point.clip(surface.low, surface.high)

        def excess(distance: float) -> float:
            if distance not in points:
                # Starting on the origin's side keeps the walk on its ridge.
                inner = max(nearer for nearer in points if nearer < distance)
                slant = (points[inner] - origin) / inner if inner else direction * heading
                guesses = (moved(p, distance) for p in (points[inner], origin + slant * distance))
                best = self._climb(surface.values(max(guesses, key=surface.height)))
                points[distance] = surface.point(best.values)
                excesses[distance] = self._excess(best.height)
            return excesses[distance] if abs(excesses[distance]) > _EXACT else 0.0

        def value_at(distance: float) -> float:
            return surface.values(moved(origin, distance))[self._name]

        farthest = abs((surface.low if direction < 0 else surface.high)[index] - origin[index])
        near, far = 0.0, min(self._z * width, _FIRST_STEP, farthest)
        if start is self._top and far == self._z * width and abs(excess(far)) < _NEARLY_QUADRATIC:
            return value_at(far / (1 + excess(far)))
        while not farthest or excess(far) < 0:
            if far == farthest:
                return self._least if direction < 0 else math.inf
            near, far = far, min(2 * far, far + 4 * _FIRST_STEP, farthest)
        return value_at(optimize.brentq(excess, near, far, xtol=1e-4 * min(far, 1), rtol=1e-4))

    def _climb(self, start: Values) -> Peak:
        return climb(self._surface.likelihood, start, self._others, _ENOUGH)

    def _excess(self, height: float) -> float:
        """The share by which a height's z-score passes the floor's. It is capped, to be finite."""
        return min(self._z_score(height) / self._z - 1, 10)

    def _z_score(self, height: float) -> float:
        return math.sqrt(2 * max(self._top.height - height, 0))


def z_of(level: float) -> float:
    return float(special.ndtri((1 + level) / 2))


def _ridge(peak: Peak, index: int) -> tuple[float, Floats]:
    """A coordinate's standard error, and how the others follow it, as far as the peak shows."""
    variance, curvature = peak.covariance[index, index], -peak.hessian[index, index]
    if math.isnan(variance):
        return curvature**-0.5 if curvature > 0 else math.inf, np.zeros(len(peak.point))
    return math.sqrt(variance), np.nan_to_num(peak.covariance[index] / variance)

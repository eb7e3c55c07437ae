"""Profile-likelihood intervals: the values that a likelihood-ratio test doesn't reject."""

import math

import numpy as np
from scipy import optimize, special

from hyperagents.inference.search import Peak, climb

Interval = tuple[float, float]

_QUADRATIC = 0.005  # Wald's ends serve where their z-scores are right within this share
_FIRST_STEP = 1.0  # the longest, in coordinates


def interval(peaks: list[Peak], name: str, level: float) -> Interval:
    """The interval around all peaks that are high enough. An open end is 0 or infinity."""
    z = special.ndtri((1 + level) / 2)
    floor = peaks[0].height - z * z / 2
    ends = [
        end
        for peak in peaks
        if peak.height > floor
        for end in _around(peak, name, math.sqrt(2 * (peak.height - floor)))
    ]
    return min(ends), max(ends)


def _around(peak: Peak, name: str, z: float) -> Interval:
    index = peak.surface.free.index(name)
    return _wald(peak, index, z) or (_profile(peak, index, z, -1), _profile(peak, index, z, 1))


def _wald(peak: Peak, index: int, z: float) -> Interval | None:
    """Wald's interval, if the likelihood at its two ends shows that it is also the profile's."""
    surface, ends = peak.surface, []
    along_ridge = peak.covariance[index] * z / math.sqrt(peak.covariance[index, index])
    for point in (peak.point - along_ridge, peak.point + along_ridge):
        is_inside = ((surface.low < point) & (point < surface.high)).all()
        if not is_inside or abs(_z_score(peak, surface.height(point)) / z - 1) > _QUADRATIC:
            return None
        ends.append(surface.values(point)[surface.free[index]])
    return ends[0], ends[1]


def _profile(peak: Peak, index: int, z: float, direction: int) -> float:
    """Walk away from the peak, maximising over the other parameters, until the z-score is z."""
    surface = peak.surface
    name, others = surface.free[index], surface.free[:index] + surface.free[index + 1 :]
    visited = {0.0: (peak.values, -z)}

    def value_at(distance: float) -> float:
        point = peak.point.copy()
        point[index] = max(point[index] + direction * distance, surface.low[index])
        return surface.values(point)[name]

    def excess(distance: float) -> float:
        if distance not in visited:
            # Starting on the peak's side keeps the walk on the peak's ridge.
            start, _ = visited[max(nearer for nearer in visited if nearer < distance)]
            best = climb(surface.likelihood, {**start, name: value_at(distance)}, others, 1e-5)
            visited[distance] = best.values, min(_z_score(peak, best.height) - z, 10 * z)
        return visited[distance][1]

    farthest = abs((surface.low if direction < 0 else surface.high)[index] - peak.point[index])
    wald_distance = z * math.sqrt(peak.covariance[index, index])
    near, far = 0.0, min(float(np.fmin(1.1 * wald_distance, _FIRST_STEP)), farthest)
    while excess(far) < 0:
        if far == farthest:
            return 0.0 if direction < 0 else math.inf
        near, far = far, min(2 * far, far + 4 * _FIRST_STEP, farthest)
    return value_at(optimize.brentq(excess, near, far, xtol=1e-4 * min(far, 1), rtol=1e-4))


def _z_score(peak: Peak, height: float) -> float:
    return math.sqrt(2 * max(peak.height - height, 0))

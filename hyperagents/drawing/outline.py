"""The rounded outline of a hyperedge."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from hyperagents.core.tables import Floats

_STEPS = np.linspace(0, 1, 13)[:, None]
_DEEPEST = 0.4  # of a side's length. A deeper bow would cross its neighbours.


def outline(points: Floats, pad: float) -> Floats:
    """A polygon around the points. Its sides bow inward, so as to enclose few strangers."""
    corners = _corners(points)
    inner = np.delete(points, corners, axis=0)
    starts = points[corners]
    ends = np.roll(starts, -1, axis=0)
    if np.ptp(starts, axis=0).max() < 1e-6:
        return starts[0] + pad * _directions(np.linspace(0, 2 * np.pi, 36))
    # The incentre, for a triangle: bows that aim at it never cross.
    weights = np.roll(np.hypot(*(ends - starts).T), -1) if len(starts) == 3 else None
    centre, sides = np.average(starts, axis=0, weights=weights), []
    for start, end in zip(starts, ends, strict=True):
        inward = np.array([start[1] - end[1], end[0] - start[0]])
        bow = ((inner - start) @ inward / ((centre - start) @ inward + 1e-9)).min(initial=0.9)
        middle = (start + end) / 2
        deepest = _DEEPEST * np.hypot(*inward) / (np.hypot(*(centre - middle)) + 1e-9)
        control = middle + np.clip(bow, 0, deepest) * (centre - middle)
        curve = (1 - _STEPS) ** 2 * start + 2 * _STEPS * (1 - _STEPS) * control + _STEPS**2 * end
        heading = (1 - _STEPS) * (control - start) + _STEPS * (end - control)
        sides.append((curve, np.arctan2(heading[:, 1], heading[:, 0]) - np.pi / 2))
    pieces = []
    for (curve, outward), (_, arriving) in zip(sides, sides[-1:] + sides[:-1], strict=True):
        turn = (outward[0] - arriving[-1] + 1e-9) % (2 * np.pi)
        pieces.append(curve[0] + pad * _directions(arriving[-1] + turn * _STEPS.ravel()))
        pieces.append(curve + pad * _directions(outward))
    return np.concatenate(pieces)


def _corners(points: Floats) -> list[int]:
    """Those of the convex hull, anticlockwise."""
    try:
        return ConvexHull(points).vertices.tolist()
    except QhullError:  # they lie on one line
        order = np.lexsort(points.T)
        return [order[0], order[-1]]


def _directions(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles)])

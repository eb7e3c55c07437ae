"""The power law of one tail, and the search for the tail that lies closest to its law."""

import math
from typing import Any

import numpy as np
from scipy import optimize, special

from hyperagents.core.tables import Floats

_SHORTEST_TAIL = 10  # any law is near a shorter one
_UNDERFLOW = 690.0  # the greatest alpha·log(xmin) at which the zeta function is a normal number
_ROUGHNESS = 3e-7  # how far off a distance may be when it comes from a rough alpha
_MOST_STEPS = 50
_ALLOWANCE = 5_000_000  # values in fitted tails: enough for every tail of 3,000 different values


def closest_tail(distinct: Floats, frequencies: Floats) -> "Tail":
    """The tail with the least KS distance, or all the values if they are too few to choose."""
    candidates = _count_candidates(frequencies)
    if candidates < 2:
        return Tail(distinct[0], distinct, frequencies)
    return _search(distinct, frequencies, candidates, goal=None)


def closest_is_within(goal: float, distinct: Floats, frequencies: Floats, hint: float) -> bool:
    """Whether the KS distance of `closest_tail` is below the goal. `hint` is a likely xmin.

    Any one tail below the goal settles that, so this is much quicker than finding the closest.
    """
    candidates = _count_candidates(frequencies)
    start = int(np.searchsorted(distinct[: max(candidates - 1, 0)], hint))
    if Tail(distinct[start], distinct[start:], frequencies[start:]).ks_distance < goal:
        return True
    return candidates >= 2 and _search(distinct, frequencies, candidates, goal).ks_distance < goal


def _count_candidates(frequencies: Floats) -> int:
    return int(np.count_nonzero(frequencies[::-1].cumsum()[:0:-1] >= _SHORTEST_TAIL))


def _search(distinct: Floats, frequencies: Floats, candidates: int, goal: float | None) -> "Tail":
    """Of the tails from the first few values, the one with the least KS distance.

    Fitting each would take quadratic time. But where one tail is farthest from its law, its
    neighbours are far from theirs too, and that one place is enough to rule most of them out.
    Values without noise, such as 1/rank, leave thousands of tails all but tied. So once the
    search has used its allowance, a tail must promise an ever greater margin to be fitted.

    With a goal, the search looks only for a tail below that distance, and stops at the first.
    """
    at_least = np.append(frequencies[::-1].cumsum()[::-1], 0)
    log_sums = (frequencies * np.log(distinct))[::-1].cumsum()[::-1]
    alphas = _rough_alphas(distinct[:candidates], log_sums[:candidates] / at_least[:candidates])
    starts = np.flatnonzero(_is_gentle(alphas, distinct[:candidates]))
    totals, least = np.zeros(candidates), np.zeros(candidates)  # least: what the distance must be
    totals[starts] = special.zeta(alphas[starts], distinct[starts])
    best = Tail(distinct[0], distinct, frequencies)
    tail, start = best, 0
    allowance, margin = _ALLOWANCE + 10 * len(distinct), 0.0
    while goal is None or best.ks_distance >= goal:
        place = start + tail.farthest
        reach = starts[starts <= place]
        shares = at_least[place] / at_least[reach], at_least[place + 1] / at_least[reach]
        distances = _distances(alphas[reach], totals[reach], distinct[place], *shares)
        least[reach] = np.maximum(least[reach], distances - _ROUGHNESS)
        allowance -= len(tail.values)
        if allowance < 0:
            margin = 2 * margin + _ROUGHNESS
        to_beat = best.ks_distance if goal is None else goal
        starts = starts[(least[starts] <= to_beat - margin) & (starts != start)]
        if not len(starts):
            break
        likeliest = starts[least[starts] == least[starts].min()]
        start = likeliest[len(likeliest) // 2]
        tail = Tail(distinct[start], distinct[start:], frequencies[start:])
        best = min(best, tail, key=lambda tail: (tail.ks_distance, tail.xmin))
    return best


def _rough_alphas(xmins: Floats, mean_logs: Floats) -> Floats:
    """The exponents of many tails at once, by Newton's method from the continuous estimate."""
    alphas = 1 + 1 / np.maximum(mean_logs - np.log(xmins - 0.5), 1e-9)
    unsettled = np.arange(len(alphas))
    for _ in range(_MOST_STEPS):
        unsettled = unsettled[_is_gentle(alphas[unsettled], xmins[unsettled])]
        if not len(unsettled):
            break
        slope, bend = _log_zeta_slopes(alphas[unsettled], xmins[unsettled])
        steps = -(mean_logs[unsettled] + slope) / bend
        alphas[unsettled] += steps
        unsettled = unsettled[abs(steps) > 1e-4 * (alphas[unsettled] - 1)]
    return alphas


def _log_zeta_slopes(alpha: Any, xmin: Any) -> tuple[Any, Any]:
    """The first and second derivative of log zeta by alpha."""
    step = 1e-3 * (alpha - 1)
    below, at, above = (np.log(special.zeta(alpha + shift, xmin)) for shift in (-step, 0, step))
    return (above - below) / (2 * step), ((above - at) - (at - below)) / step**2


def _steepest(xmin: Any) -> Any:
    return _UNDERFLOW / np.log(xmin + 1)


def _is_gentle(alpha: Any, xmin: Any) -> Any:
    return alpha < 0.999 * _steepest(xmin)


def _distances(alpha: Any, total: Any, value: Any, data_from: Floats, data_above: Floats) -> Floats:
    """Between two steps of the data's curve, the law is farthest from it at either end."""
    law_from = special.zeta(alpha, value) / total
    law_above = law_from - value**-alpha / total
    return np.maximum(abs(law_from - data_from), abs(law_above - data_above))


class Tail:
    """The values from xmin up, and their law. It is `farthest` from them at that index."""

    def __init__(self, xmin: float, values: Floats, frequencies: Floats) -> None:
        self.xmin, self.values, self.frequencies = xmin, values, frequencies
        self.size = frequencies.sum()
        mean_log = self.mean(np.log(values))
        self.alpha = optimize.minimize_scalar(
            lambda alpha: alpha * mean_log + self._log_zeta(alpha),
            bounds=(1 + 1e-6, _steepest(xmin)),
            options={"xatol": 1e-9},
        ).x
        above, total = 1 - frequencies.cumsum() / self.size, special.zeta(self.alpha, xmin)
        distances = _distances(self.alpha, total, values, above + frequencies / self.size, above)
        self.farthest = int(distances.argmax())
        self.ks_distance = float(distances.max()) if _is_gentle(self.alpha, xmin) else math.inf

    def stderr(self) -> float:
        _, information = _log_zeta_slopes(self.alpha, self.xmin)
        return 1 / math.sqrt(self.size * information)

    def log_probabilities(self) -> Floats:
        return -self.alpha * np.log(self.values) - self._log_zeta(self.alpha)

    def share_from(self, value: float) -> float:
        """The law's probability of this value or more."""
        return float(special.zeta(self.alpha, value) / special.zeta(self.alpha, self.xmin))

    def mean(self, quantity: Floats) -> float:
        return float(self.frequencies @ quantity / self.size)

    def _log_zeta(self, alpha: float) -> float:
        return math.log(special.zeta(alpha, self.xmin))

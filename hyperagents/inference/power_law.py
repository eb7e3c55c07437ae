"""The tail of a distribution as a discrete power law (Clauset, Shalizi and Newman 2009)."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from hyperagents.analysis.distributions import tally
from hyperagents.core.parameters import Parameter
from hyperagents.core.tables import Floats

_SHORTEST_TAIL = 10  # any law is near a shorter one
_UNDERFLOW = 690.0  # the greatest alpha·log(xmin) at which the zeta function is a normal number
_ROUGHNESS = 3e-7  # how far off a distance may be when it comes from a rough alpha
_MOST_STEPS = 50
_ALLOWANCE = 5_000_000  # values in fitted tails: enough for every tail of 3,000 different values


@dataclass(frozen=True)
class PowerLawFit:
    """P(x) = x^−alpha / zeta(alpha, xmin), for whole x from xmin up.

    Attributes
    ----------
    alpha, stderr, xmin
        The exponent, its standard error with xmin taken as known, and where the tail starts.
    n_tail, ks_distance, log_likelihood
        The number of values in the tail, and how well the law fits them.
    log_likelihood_ratio, p_value
        The log-likelihood less that of the best exponential tail, and the two-sided p-value of
        Vuong's test that neither is closer. A small p-value means that the sign can be trusted.
    """

    alpha: float
    stderr: float
    xmin: int
    n_tail: int
    ks_distance: float
    log_likelihood: float
    log_likelihood_ratio: float
    p_value: float

    @property
    def favours(self) -> str:
        """At the 5% level: "power law", "exponential" or "neither"."""
        if self.p_value >= 0.05:
            return "neither"
        return "power law" if self.log_likelihood_ratio > 0 else "exponential"


def fit_power_law(values: ArrayLike, *, xmin: int | None = None) -> PowerLawFit:
    """Fit a power law to the tail of whole numbers, by exact maximum likelihood.

    Unless it is given, xmin is the value whose tail lies closest to its fitted law in
    Kolmogorov–Smirnov distance, among tails of ten values or more. Zeros are below any tail, and
    a tail so steep that xmin^alpha nears 1e300 is no power law. Beyond 3,000 different values, the
    search may settle for a tail that is all but as close as the closest.

    Examples
    --------
    >>> tail = fit_power_law(np.random.default_rng(1).zipf(2.5, 100_000))
    >>> round(tail.alpha, 1), tail.favours
    (2.5, 'power law')
    """
    xmin = Parameter(default=None, minimum=1, whole=True).check("xmin", xmin)
    counts = tally(values).loc[xmin or 1 :]
    if len(counts) < 2:
        raise ValueError(f"A power law needs at least two different values from {xmin or 1} up.")
    distinct, frequencies = counts.index.to_numpy(float), counts.to_numpy(float)
    long_enough = np.count_nonzero(frequencies[::-1].cumsum()[:0:-1] >= _SHORTEST_TAIL)
    if xmin or long_enough < 2:
        best = _Tail(xmin or distinct[0], distinct, frequencies)
    else:
        best = _closest_tail(distinct, frequencies, int(long_enough))
    if best.ks_distance == math.inf:
        raise ValueError("The values lie too close together for a power law: alpha is huge.")
    return best.to_fit()


def _closest_tail(distinct: Floats, frequencies: Floats, candidates: int) -> "_Tail":
    """Of the tails from the first few values, the one with the least KS distance.

    Fitting each would take quadratic time. But where one tail is farthest from its law, its
    neighbours are far from theirs too, and that one place is enough to rule most of them out.
    Values without noise, such as 1/rank, leave thousands of tails all but tied. So once the
    search has used its allowance, a tail must promise an ever greater margin to be fitted.
    """
    at_least = np.append(frequencies[::-1].cumsum()[::-1], 0)
    log_sums = (frequencies * np.log(distinct))[::-1].cumsum()[::-1]
    alphas = _rough_alphas(distinct[:candidates], log_sums[:candidates] / at_least[:candidates])
    starts = np.flatnonzero(_is_gentle(alphas, distinct[:candidates]))
    totals, least = np.zeros(candidates), np.zeros(candidates)  # least: what the distance must be
    totals[starts] = special.zeta(alphas[starts], distinct[starts])
    best = _Tail(distinct[0], distinct, frequencies)
    tail, start = best, 0
    allowance, margin = _ALLOWANCE + 10 * len(distinct), 0.0
    while True:
        place = start + tail.farthest
        reach = starts[starts <= place]
        shares = at_least[place] / at_least[reach], at_least[place + 1] / at_least[reach]
        distances = _distances(alphas[reach], totals[reach], distinct[place], *shares)
        least[reach] = np.maximum(least[reach], distances - _ROUGHNESS)
        allowance -= len(tail.values)
        if allowance < 0:
            margin = 2 * margin + _ROUGHNESS
        starts = starts[(least[starts] <= best.ks_distance - margin) & (starts != start)]
        if not len(starts):
            return best
        likeliest = starts[least[starts] == least[starts].min()]
        start = likeliest[len(likeliest) // 2]
        tail = _Tail(distinct[start], distinct[start:], frequencies[start:])
        best = min(best, tail, key=lambda tail: (tail.ks_distance, tail.xmin))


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


class _Tail:
    """The values from xmin up, and their law. It is `farthest` from them at that index."""

    def __init__(self, xmin: float, values: Floats, frequencies: Floats) -> None:
        self.xmin, self.values, self.frequencies = xmin, values, frequencies
        self.size = frequencies.sum()
        mean_log = self._mean(np.log(values))
        self.alpha = optimize.minimize_scalar(
            lambda alpha: alpha * mean_log + self._log_zeta(alpha),
            bounds=(1 + 1e-6, _steepest(xmin)),
            options={"xatol": 1e-9},
        ).x
        above, total = 1 - frequencies.cumsum() / self.size, special.zeta(self.alpha, xmin)
        distances = _distances(self.alpha, total, values, above + frequencies / self.size, above)
        self.farthest = int(distances.argmax())
        self.ks_distance = float(distances.max()) if _is_gentle(self.alpha, xmin) else math.inf

    def to_fit(self) -> PowerLawFit:
        log_p = -self.alpha * np.log(self.values) - self._log_zeta(self.alpha)
        excess = self.values - self.xmin
        mean_excess = self._mean(excess)
        ratios = log_p + excess * math.log1p(1 / mean_excess) + math.log1p(mean_excess)
        spread = math.sqrt(self._mean((ratios - self._mean(ratios)) ** 2) / self.size)
        _, information = _log_zeta_slopes(self.alpha, self.xmin)
        return PowerLawFit(
            alpha=float(self.alpha),
            stderr=1 / math.sqrt(self.size * information),
            xmin=int(self.xmin),
            n_tail=int(self.size),
            ks_distance=self.ks_distance,
            log_likelihood=float(self.frequencies @ log_p),
            log_likelihood_ratio=float(self.frequencies @ ratios),
            p_value=math.erfc(abs(self._mean(ratios)) / (spread or math.inf) / math.sqrt(2)),
        )

    def _log_zeta(self, alpha: float) -> float:
        return math.log(special.zeta(alpha, self.xmin))

    def _mean(self, quantity: Floats) -> float:
        return float(self.frequencies @ quantity / self.size)

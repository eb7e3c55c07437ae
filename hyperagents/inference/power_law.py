"""The tail of a distribution as a discrete power law (Clauset, Shalizi and Newman 2009)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from hyperagents.analysis.distributions import tally
from hyperagents.core.parameters import Parameter
from hyperagents.core.tables import Floats

_SHORTEST_TAIL = 10  # any law is near a shorter one
_UNDERFLOW = 690.0  # the greatest alpha·log(xmin) at which the zeta function is a normal number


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
    Kolmogorov–Smirnov distance, among tails of ten values or more. Zeros are below any tail.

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
    starts = [xmin] if xmin else distinct[: max(long_enough, 1)]
    tails = [_Tail(start, distinct[n:], frequencies[n:]) for n, start in enumerate(starts)]
    best = min(tails, key=lambda tail: tail.ks_distance)
    if best.ks_distance == math.inf:
        raise ValueError("The values lie too close together for a power law: alpha is huge.")
    return best.to_fit()


class _Tail:
    def __init__(self, xmin: float, values: Floats, frequencies: Floats) -> None:
        self.xmin, self.values, self.frequencies = xmin, values, frequencies
        self.size = frequencies.sum()
        mean_log, steepest = self._mean(np.log(values)), _UNDERFLOW / math.log(xmin + 1)
        self.alpha = optimize.minimize_scalar(
            lambda alpha: alpha * mean_log + self._log_zeta(alpha),
            bounds=(1 + 1e-6, steepest),
            options={"xatol": 1e-9},
        ).x
        self.ks_distance = self._ks_distance() if self.alpha < 0.999 * steepest else math.inf

    def to_fit(self) -> PowerLawFit:
        log_p = -self.alpha * np.log(self.values) - self._log_zeta(self.alpha)
        excess = self.values - self.xmin
        mean_excess = self._mean(excess)
        ratios = log_p + excess * math.log1p(1 / mean_excess) + math.log1p(mean_excess)
        spread = math.sqrt(self._mean((ratios - self._mean(ratios)) ** 2) / self.size)
        step = 1e-3 * (self.alpha - 1)
        around = [self._log_zeta(self.alpha + shift) for shift in (-step, 0, step)]
        return PowerLawFit(
            alpha=float(self.alpha),
            stderr=float(step / math.sqrt(self.size * np.diff(around, 2)[0])),
            xmin=int(self.xmin),
            n_tail=int(self.size),
            ks_distance=self.ks_distance,
            log_likelihood=float(self.frequencies @ log_p),
            log_likelihood_ratio=float(self.frequencies @ ratios),
            p_value=math.erfc(abs(self._mean(ratios)) / (spread or math.inf) / math.sqrt(2)),
        )

    def _ks_distance(self) -> float:
        """Between two steps of the data's curve, the law is farthest from it at either end."""
        total = special.zeta(self.alpha, self.xmin)
        law_from = special.zeta(self.alpha, self.values) / total
        law_above = law_from - self.values**-self.alpha / total
        above = 1 - self.frequencies.cumsum() / self.size
        data_from = above + self.frequencies / self.size
        return float(max(abs(law_from - data_from).max(), abs(law_above - above).max()))

    def _log_zeta(self, alpha: float) -> float:
        return math.log(special.zeta(alpha, self.xmin))

    def _mean(self, quantity: Floats) -> float:
        return float(self.frequencies @ quantity / self.size)

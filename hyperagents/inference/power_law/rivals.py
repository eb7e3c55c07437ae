"""Other laws for the same tail, fitted by maximum likelihood and tested against the power law."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special

from hyperagents.core.tables import Floats
from hyperagents.inference.power_law.tail import Tail

LEVEL = 0.05
# A wide lognormal all but equals the power law, and Vuong's test can then find a trivial
# difference significant. This is what AIC charges for a parameter.
_LEAST_RATIO = 1.0
_FLATTEST = 1e-5  # keeps sigma finite where the best lognormal is the limit of ever wider ones
_NARROW = 1e-4  # over a narrower interval, the density in the middle is the more exact
_SUMMED_TERMS = 256


@dataclass(frozen=True)
class Rival:
    """Another law for the tail, and how it compares with the power law.

    Attributes
    ----------
    params, log_likelihood
        The maximum-likelihood estimates by name, and the maximum.
    log_likelihood_ratio, p_value
        The power law's log-likelihood less this one, and the p-value of the test that the two
        fit equally well.
    """

    params: dict[str, float]
    log_likelihood: float
    log_likelihood_ratio: float
    p_value: float

    @property
    def fits(self) -> str:
        """Against the power law, at the 5% level: "better", "worse" or "alike"."""
        if self.p_value >= LEVEL or abs(self.log_likelihood_ratio) < _LEAST_RATIO:
            return "alike"
        return "worse" if self.log_likelihood_ratio > 0 else "better"


def exponential(tail: Tail) -> Rival:
    """P(x) is proportional to exp(−rate·x)."""
    excess = tail.values - tail.xmin
    mean_excess = tail.mean(excess)
    rate = math.log1p(1 / mean_excess)
    return _by_vuongs_test(tail, {"rate": rate}, -rate * excess - math.log1p(mean_excess))


def lognormal(tail: Tail) -> Rival:
    """A lognormal variable, rounded to the nearest whole number, given that it is xmin or more.

    Towards a power law, mu and sigma run off to infinity along a narrow ridge. So the search is
    over the slope and the bend of the log-density of the standardised log(x), which stay near 1.
    """
    logs = np.log(tail.values)
    centre = tail.mean(logs)
    spread = math.sqrt(tail.mean((logs - centre) ** 2))
    start = np.array([math.log(tail.xmin - 0.5) - centre]) / spread
    lower = (np.log(tail.values - 0.5) - centre) / spread
    widths = np.log1p(1 / (tail.values - 0.5)) / spread

    def log_probabilities(point: Floats) -> Floats:
        curve = _NormalCurve(point[0], math.hypot(point[1], _FLATTEST))
        return curve.log_area(lower, widths) - curve.log_area_beyond(start, side=1)

    best = optimize.minimize(
        lambda point: -tail.mean(log_probabilities(point)),
        [0.0, 1.0],
        method="Nelder-Mead",
        options={"initial_simplex": [[0, 1], [1, 0.2], [0.7, 0.8]], "fatol": 1e-10},
    ).x
    sigma = spread / math.hypot(best[1], _FLATTEST)
    params = {"mu": float(centre - best[0] * sigma**2 / spread), "sigma": sigma}
    return _by_vuongs_test(tail, params, log_probabilities(best))


def truncated_power_law(tail: Tail) -> Rival:
    """P(x) is proportional to x^−alpha · exp(−rate·x), where alpha and rate are 0 or more.

    The power law is the case rate = 0, on the boundary. So twice the gain in log-likelihood is
    referred to an even mixture of 0 and chi-squared with one degree of freedom.
    """
    mean_log = tail.mean(np.log(tail.values / tail.xmin))
    mean_excess = tail.mean(tail.values - tail.xmin)

    def best_alpha(log_rate: float) -> optimize.OptimizeResult:
        rate = math.exp(log_rate)
        logs, weights = _summation_rule(tail.xmin, rate)
        return optimize.minimize_scalar(
            lambda alpha: (
                alpha * mean_log + rate * mean_excess + math.log(weights @ np.exp(-alpha * logs))
            ),
            bounds=(0, tail.alpha),
            options={"xatol": 1e-9},
        )

    # From a cut-off too far out to matter, to the exponential's rate, at which alpha is 0.
    rates = 1e-6 / tail.values[-1], math.log1p(1 / mean_excess)
    log_rate = optimize.minimize_scalar(
        lambda log_rate: best_alpha(log_rate).fun, bounds=np.log(rates), options={"xatol": 1e-7}
    ).x
    best = best_alpha(log_rate)
    plain = float(tail.frequencies @ tail.log_probabilities())
    gain = float(-tail.size * best.fun - plain)
    if gain <= 1e-11 * tail.size:  # the error of the sums
        return Rival({"alpha": float(tail.alpha), "rate": 0.0}, plain, 0.0, 1.0)
    alpha = float(best.x) if best.x > 1e-6 else 0.0  # the search never quite reaches a bound
    params = {"alpha": alpha, "rate": math.exp(log_rate)}
    return Rival(params, plain + gain, -gain, math.erfc(math.sqrt(gain)) / 2)


RIVALS = {
    "exponential": exponential,
    "lognormal": lognormal,
    "truncated power law": truncated_power_law,
}


def _by_vuongs_test(tail: Tail, params: dict[str, float], log_probabilities: Floats) -> Rival:
    ratios = tail.log_probabilities() - log_probabilities
    mean = tail.mean(ratios)
    stderr = math.sqrt(tail.mean((ratios - mean) ** 2) / tail.size)
    return Rival(
        params,
        log_likelihood=float(tail.frequencies @ log_probabilities),
        log_likelihood_ratio=float(tail.frequencies @ ratios),
        p_value=math.erfc(abs(mean) / (stderr or math.inf) / math.sqrt(2)),
    )


def _summation_rule(xmin: float, rate: float) -> tuple[Floats, Floats]:
    """Points log(x/xmin) and weights that sum f(x)·exp(−rate·(x − xmin)) over x from xmin up.

    A far cut-off would take too many terms. So after the first few, the sum of a smooth f is an
    integral, taken in even steps of log(x − edge), with Euler and Maclaurin's first correction.
    """
    step, edge = 0.25, _SUMMED_TERMS - 0.5
    beyond = np.exp(np.arange(-30, math.log(40 / rate), step))
    excess = np.concatenate([np.arange(_SUMMED_TERMS), [edge - 0.5, edge + 0.5], edge + beyond])
    weights = np.concatenate([np.ones(_SUMMED_TERMS), [-1 / 24, 1 / 24], step * beyond])
    return np.log1p(excess / xmin), weights * np.exp(-rate * excess)


@dataclass(frozen=True)
class _NormalCurve:
    """exp(−slope·u − (bend·u)²/2), with areas that stay exact however far away its peak is."""

    slope: float
    bend: float

    def log_height(self, u: Floats) -> Floats:
        return -self.slope * u - (self.bend * u) ** 2 / 2

    def log_area_beyond(self, u: Floats, side: Floats | int) -> Floats:
        """To the right of u where side is 1, and to the left where it is −1."""
        z = side * (self.slope / self.bend + self.bend * u) / math.sqrt(2)
        log_erfcx = np.log(special.erfcx(abs(z)))
        past_peak = z < 0  # where erfcx itself would overflow
        log_erfcx[past_peak] = z[past_peak] ** 2 + np.log(special.erfc(z[past_peak]))
        return self.log_height(u) + log_erfcx + math.log(math.sqrt(math.pi / 2) / self.bend)

    def log_area(self, lower: Floats, widths: Floats) -> Floats:
        middles = lower + widths / 2
        areas = self.log_height(middles) + np.log(widths)
        wide = widths > _NARROW
        middles, halves = middles[wide], widths[wide] / 2
        # Subtracting the two areas that lead away from the peak loses the fewest digits.
        side = np.where(self.slope + self.bend**2 * middles < 0, -1.0, 1.0)
        near = self.log_area_beyond(middles - side * halves, side)
        far = self.log_area_beyond(middles + side * halves, side)
        areas[wide] = near + np.log(-np.expm1(far - near))
        return areas

"""The likelihood of plain Hawkes arrivals, with its derivatives, in one pass over the events."""

import math

import numpy as np

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Slope, Values
from hyperagents.inference.likelihoods.counts import poisson_height
from hyperagents.inference.likelihoods.excitation import (
    SLOWEST,
    ExcitationLikelihood,
    Sums,
    areas,
    faded,
)
from hyperagents.inference.likelihoods.hawkes_findings import HawkesFindings
from hyperagents.inference.optimise.search import GAIN_BY_CHANCE

_SAMPLE = 25_000  # events, for a first scan of a long history
_DECISIVE = 100  # a gain over Poisson that a sample's noise can't produce
_MOST_HILLS = 3  # to climb, where mu or K is held


class HawkesLikelihood(ExcitationLikelihood):
    findings = HawkesFindings

    def __init__(self, observed: Observation) -> None:
        super().__init__(observed)
        self._duration = observed.duration
        self._latest: tuple[tuple[float, ...], float, Slope] | None = None

    def __call__(self, values: Values) -> float:
        return self._evaluate(values)[0]

    def slope(self, values: Values) -> Slope:
        return self._evaluate(values)[1]

    def starts(self, fixed: Values) -> list[Values]:
        """With beta held the likelihood is concave, so a scan over beta finds every hill."""
        rate = self.n_events / self._duration
        if "beta" in fixed or fixed.get("K") == 0:
            return [{"mu": rate / 2, "K": fixed.get("beta", 0) / 2, "beta": rate, **fixed}]
        if fixed:
            gains, starts = self._scan(fixed, stride=1)
            return [starts[i] for i in _hills(gains, math.inf)[:_MOST_HILLS]]
        stride = max(self.n_events // _SAMPLE, 1)
        while True:
            gains, starts = self._scan(fixed, stride)
            if stride == 1 or gains.max() > _DECISIVE:
                break
            stride = max(stride // 8, 1)
        if gains.max() <= 0:
            return [{"mu": rate, "K": 0.0, "beta": rate}]
        noise = 4 * math.sqrt(2 * gains.max()) if stride > 1 else 0
        return [starts[i] for i in _hills(gains, 4 + 0.15 * gains.max() + noise) if gains[i] > 0]

    def hidden_hills(self, fixed: Values, floor: float) -> list[Values]:
        """Where a constant rate does nearly as well, every time scale is open to excitation."""
        is_weak = poisson_height(self.n_events, self._duration) > floor - GAIN_BY_CHANCE
        return self.starts(fixed) if is_weak and "beta" not in fixed else []

    def _scan(self, fixed: Values, stride: int) -> tuple[Floats, list[Values]]:
        """The gain over Poisson at each time scale, and the values that give it."""
        # A jump that is held can only vanish by fading within the least gap.
        fastest = self.axes["beta"].highest if "K" in fixed else self.fastest
        mu, K = (float(fixed.get(name, 0)) for name in ("mu", "K"))
        slowest, no_weights = SLOWEST / self._duration, np.zeros(0)
        gains, mus, jumps, betas = self.scanned(slowest, fastest, no_weights, stride, mu, K)
        rows = zip(mus, jumps, betas, strict=True)
        return gains, [{"mu": mu, "K": K, "beta": beta} for mu, K, beta in rows]

    def _evaluate(self, values: Values) -> tuple[float, Slope]:
        mu, K, beta = key = tuple(float(values[name]) for name in self.axes)
        latest = self._latest
        if latest is None or latest[0] != key:
            earlier = self.earlier_sums(beta)
            height, gradient, hessian = _pass(self.gaps, self._duration, earlier, mu, K, beta)
            latest = self._latest = key, height, Slope(gradient, hessian)
        return latest[1:]


def _hills(heights: Floats, margin: float) -> list[int]:
    """The local maxima within a margin of the highest, highest first."""
    padded = np.concatenate([[-math.inf], heights, [-math.inf]])
    is_hill = (
        (heights > padded[:-2]) & (heights >= padded[2:]) & (heights >= heights.max() - margin)
    )
    return sorted(np.flatnonzero(is_hill).tolist(), key=lambda i: -heights[i])


@compiled
def _pass(
    gaps: Floats,
    duration: float,
    earlier: Sums,
    mu: float,
    K: float,
    beta: float,
) -> tuple[float, Floats, Floats]:
    """The log-likelihood, its gradient and its Hessian."""
    n_events = len(gaps) - 1
    A, A1, A2 = earlier
    height = by_mu = by_K = by_beta = bend = 0.0
    mu_mu = mu_K = mu_beta = K_K = K_beta = beta_beta = 0.0
    for event in range(n_events):
        A, A1, A2 = faded(A, A1, A2, gaps[event], beta)
        intensity = mu + K * A
        height += math.log(intensity)
        inverse = 1 / intensity
        share, share1 = A * inverse, A1 * inverse
        by_mu += inverse
        by_K += share
        by_beta += share1
        bend += A2 * inverse
        mu_mu += inverse * inverse
        mu_K += inverse * share
        mu_beta += inverse * share1
        K_K += share * share
        K_beta += share * share1
        beta_beta += share1 * share1
        A += 1
    at_end = faded(A, A1, A2, gaps[n_events], beta)
    area, area1, area2 = areas(earlier, at_end, gaps, duration, beta)
    gradient = np.array([by_mu - duration, by_K - area, K * (by_beta - area1)])
    mixed = by_beta - K * K_beta - area1
    hessian = np.array(
        [
            [-mu_mu, -mu_K, -K * mu_beta],
            [-mu_K, -K_K, mixed],
            [-K * mu_beta, mixed, K * (bend - K * beta_beta - area2)],
        ]
    )
    return height - mu * duration - K * area, gradient, hessian

"""The likelihood of Hawkes arrivals, with its derivatives, in one pass over the events.

The intensity at an event is mu + K·A, where A = Σ exp(−beta·lag) over earlier events. A follows
from its value at the event before, and so do its derivatives by beta.
"""

import math

import numpy as np

from hyperagents.core.jit import compiled, jitable
from hyperagents.core.tables import Floats
from hyperagents.inference.likelihood import Axis, Likelihood, Slope, Values
from hyperagents.inference.observation import Observation
from hyperagents.inference.search import climb

_SLOWEST = 0.01  # beta·duration; below it the excitation hardly fades within the window
_SCAN_FACTOR = 3  # between the betas of a scan; `_scan` cubes its decays to match
_SAMPLE = 25_000  # events, for a first scan of a long history
_DECISIVE = 100  # a gain over Poisson that a sample's noise can't produce
_FEW_OFFSPRING = 5


class HawkesLikelihood(Likelihood):
    """Events before the window excite those within it, and are not counted."""

    def __init__(self, observed: Observation) -> None:
        self.n_events, self._duration = observed.n_events, observed.duration
        self._earlier_lags = observed.start - observed.history.times[: observed.first - 1]
        self._gaps = observed.gaps()
        rate = 1 / (self._duration or 1.0)
        self._fastest = 1 / float(self._gaps[1:-1].min(initial=1 / rate))
        self.axes = {
            "mu": Axis(rate, 1e-9 * rate, 1e3 * (self.n_events + 1) * rate),
            "K": Axis(1e-3 * rate, 0, 1e4 * self._fastest),
            "beta": Axis(rate, 0.01 * _SLOWEST * rate, 1e3 * self._fastest),
        }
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
        slowest = _SLOWEST / self._duration
        steps = math.ceil(math.log(self._fastest / slowest, _SCAN_FACTOR))
        betas = slowest * float(_SCAN_FACTOR) ** np.arange(steps + 1)
        if fixed:
            return self._starts_by_climbing(np.append(betas, self.axes["beta"].highest), fixed)
        stride = max(self.n_events // _SAMPLE, 1)
        earlier = np.array([self._earlier_sums(beta)[0] for beta in betas])
        while True:
            gains, mus, jumps = _scan(self._gaps, self._duration, betas, earlier, stride)
            if stride == 1 or gains.max() > _DECISIVE:
                break
            stride = max(stride // 8, 1)
        if gains.max() <= 0:
            return [{"mu": rate, "K": 0.0, "beta": rate}]
        noise = 4 * math.sqrt(2 * gains.max()) if stride > 1 else 0
        hills = _hills(gains, 4 + 0.15 * gains.max() + noise)
        return [{"mu": mus[i], "K": jumps[i], "beta": betas[i]} for i in hills if gains[i] > 0]

    def is_fluke(self, values: Values) -> bool:
        """Any two events that fall very close by chance make a peak at beta = 1 / their gap."""
        return 0 < self.n_events * values["K"] / values["beta"] < _FEW_OFFSPRING

    def _starts_by_climbing(self, betas: Floats, fixed: Values) -> list[Values]:
        free = [name for name in ("mu", "K") if name not in fixed]
        starts = (self.starts({**fixed, "beta": beta})[0] for beta in betas.tolist())
        peaks = [climb(self, start, free, 1e-2) for start in starts]
        heights = np.array([peak.height for peak in peaks])
        return [peaks[i].values for i in _hills(heights, math.inf)[:3]]

    def _earlier_sums(self, beta: float) -> tuple[float, float, float]:
        lags = self._earlier_lags
        if not len(lags):
            return 0.0, 0.0, 0.0
        decays = np.exp(-beta * lags)
        return float(decays.sum()), -float(decays @ lags), float(decays @ lags**2)

    def _evaluate(self, values: Values) -> tuple[float, Slope]:
        mu, K, beta = key = tuple(float(values[name]) for name in self.axes)
        latest = self._latest
        if latest is None or latest[0] != key:
            earlier = self._earlier_sums(beta)
            height, gradient, hessian = _pass(self._gaps, self._duration, earlier, mu, K, beta)
            latest = self._latest = key, height, Slope(gradient, hessian)
        return latest[1:]


class ByBranchingRatio(Likelihood):
    """The same likelihood with K/beta in place of K, for the interval of that ratio."""

    def __init__(self, hawkes: HawkesLikelihood) -> None:
        self._hawkes, self.n_events = hawkes, hawkes.n_events
        ratio = Axis(1e-3 / self.n_events, 0, 1e6)
        self.axes = {"mu": hawkes.axes["mu"], "ratio": ratio, "beta": hawkes.axes["beta"]}

    def __call__(self, values: Values) -> float:
        return self._hawkes(_with_jump(values))

    def slope(self, values: Values) -> Slope:
        gradient, hessian = self._hawkes.slope(_with_jump(values))
        jacobian = np.array([[1, 0, 0], [0, values["beta"], values["ratio"]], [0, 0, 1]])
        bend_of_jump = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0]])
        return Slope(
            gradient @ jacobian, jacobian.T @ hessian @ jacobian + gradient[1] * bend_of_jump
        )

    def starts(self, fixed: Values) -> list[Values]:
        return [with_ratio(start) for start in self._hawkes.starts(fixed)]


def with_ratio(values: Values) -> Values:
    return {**values, "ratio": values["K"] / values["beta"]}


def _with_jump(values: Values) -> Values:
    return {**values, "K": values["ratio"] * values["beta"]}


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
    earlier: tuple[float, float, float],
    mu: float,
    K: float,
    beta: float,
) -> tuple[float, Floats, Floats]:
    """The log-likelihood, its gradient and its Hessian. A1 and A2 are A's derivatives by beta."""
    n_events = len(gaps) - 1
    A, A1, A2 = earlier
    height = by_mu = by_K = by_beta = bend = 0.0
    mu_mu = mu_K = mu_beta = K_K = K_beta = beta_beta = 0.0
    for event in range(n_events):
        A, A1, A2 = _faded(A, A1, A2, gaps[event], beta)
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
    A, A1, A2 = _faded(A, A1, A2, gaps[n_events], beta)

    # The integral of A over the window, and its derivatives
    area = _area(n_events + earlier[0] - A, gaps, earlier[0], duration, beta)
    area1 = (earlier[1] - A1 - area) / beta
    area2 = (earlier[2] - A2 - 2 * area1) / beta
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


@jitable
def _faded(A: float, A1: float, A2: float, gap: float, beta: float) -> tuple[float, float, float]:
    decay = math.exp(-beta * gap)
    return decay * A, decay * (A1 - gap * A), decay * (A2 - gap * (2 * A1 - gap * A))


@jitable
def _area(lost: float, gaps: Floats, earlier: float, duration: float, beta: float) -> float:
    """What A has lost to fading, over beta. For a slow fade that cancels, so sum it directly."""
    if beta * duration >= _SLOWEST:
        return lost / beta
    lost, lag = -earlier * math.expm1(-beta * duration), 0.0
    for event in range(len(gaps) - 1, 0, -1):
        lag += gaps[event]
        lost -= math.expm1(-beta * lag)
    return lost / beta


@compiled
def _scan(
    gaps: Floats, duration: float, betas: Floats, earlier: Floats, stride: int
) -> tuple[Floats, Floats, Floats]:
    """For each beta the best mu and K, and their gain over Poisson on every `stride`-th event.

    At its best a model expects as many events as there are. That leaves one unknown, the share of
    them that it puts down to excitation.
    """
    n_events = len(gaps) - 1
    gains, mus, jumps = np.zeros(len(betas)), np.zeros(len(betas)), np.zeros(len(betas))
    decays, sampled = np.exp(-betas[0] * gaps), np.empty((n_events + stride - 1) // stride)
    share = 0.5
    for place, beta in enumerate(betas):
        A = earlier[place]
        for sample in range(len(sampled)):
            sampled[sample] = A * decays[sample * stride]
            for decay in decays[sample * stride : min((sample + 1) * stride, n_events)]:
                A = A * decay + 1
        area = (n_events + earlier[place] - A * decays[n_events]) / beta
        if area > 0:
            share, gains[place] = _best_share(sampled, duration / area, 1 - 0.5 / n_events, share)
            mus[place], jumps[place] = (1 - share) * n_events / duration, share * n_events / area
        for event, decay in enumerate(decays):
            decays[event] = decay * decay * decay if decay > 1e-30 else 0.0
    return gains, mus, jumps


@jitable
def _best_share(sampled: Floats, scale: float, most: float, share: float) -> tuple[float, float]:
    """Maximise Σ log(1 + share·(scale·A − 1)), by Newton's method within a bracket."""
    if sampled.mean() * scale <= 1:
        return 0.0, 0.0
    low, high = 0.0, most
    for _ in range(60):
        slope = bend = 0.0
        for A in sampled:
            rise = (scale * A - 1) / (1 + share * (scale * A - 1))
            slope += rise
            bend += rise * rise
        low, high = (share, high) if slope > 0 else (low, share)
        if slope * slope < 1e-3 * bend and share > 0:
            break
        share += slope / bend
        if not low < share < high:
            share = (low + high) / 2
    gain = 0.0
    for A in sampled:
        gain += math.log(1 + share * (scale * A - 1))
    return share, gain

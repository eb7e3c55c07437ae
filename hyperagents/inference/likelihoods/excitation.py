"""What the likelihoods of self-exciting arrivals share.

A time scale adds K·A to the intensity, where A = Σ exp(−beta·lag) over earlier events. A follows
from its value at the event before, and so do its derivatives by beta, A1 and A2.
"""

import math
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from hyperagents.arrivals.hawkes import Excitation
from hyperagents.arrivals.varying import SCALE_SUFFIXES
from hyperagents.core.compiling.jit import jitable
from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Axis, Likelihood, Values
from hyperagents.inference.likelihoods.chance import gain_by_chance
from hyperagents.inference.likelihoods.hawkes_scan import FACTOR, scan
from hyperagents.inference.likelihoods.ratio_coordinates import (
    RatioCoordinates,
    scales_of,
    total_ratio,
)
from hyperagents.inference.optimise.search import GAIN_BY_CHANCE, Peak, climb
from hyperagents.inference.optimise.surface import Surface

Sums: TypeAlias = tuple[float, float, float]  # A, A1 and A2

SLOWEST = 0.01  # beta·duration; below it the excitation hardly fades within the window
_FORGOTTEN = 300.0  # beta·gap
_FEW_OFFSPRING = 5


def values_of_scales(excitations: Iterable[Excitation]) -> dict[str, float]:
    values: dict[str, float] = {}
    for suffix, (K, beta) in zip(SCALE_SUFFIXES, excitations, strict=False):
        values |= {f"K{suffix}": K, f"beta{suffix}": beta}
    return values


class ExcitationLikelihood(Likelihood):
    """Events before the window excite those within it, and are not counted."""

    def __init__(self, observed: Observation) -> None:
        if observed.tied and not observed.is_spread:
            raise ValueError("Times tie, which sends beta to infinity. Give a resolution above 0.")
        super().__init__(observed)
        self._earlier_lags = observed.start - observed.history.times[: observed.first - 1]
        self.gaps = observed.gaps()
        rate = 1 / (observed.duration or 1.0)
        self.fastest = 1 / float(self.gaps[1:-1].min(initial=1 / rate))
        self.axes = {
            "mu": Axis(rate, 1e-9 * rate, 1e3 * (self.n_events + 1) * rate),
            "K": Axis(1e-3 * rate, 0, 1e4 * self.fastest),
            "beta": Axis(rate, 0.01 * SLOWEST * rate, 1e3 * self.fastest),
        }

    def coordinates(self, surface: Surface, step: float = 0.0) -> RatioCoordinates:
        return RatioCoordinates(surface, step)

    def is_fluke(self, values: Values) -> bool:
        """Any two events that fall very close by chance make a peak at beta = 1 / their gap."""
        return 0 < self.n_events * total_ratio(values) < _FEW_OFFSPRING

    def blurred_rates(self, values: Values) -> list[float]:
        return [values["beta"]] if values["K"] else []

    def has_effect(self, top: Peak, level: float) -> bool:
        """Whether a peak is higher than chance would make it, on a background without any."""
        scales, free = scales_of(top.values), top.surface.free
        calm = {**top.values, **{f"K{suffix}": 0.0 for suffix in scales}}
        if "mu" in free:
            calm["mu"] = self.n_events / self.observed.duration
        background = [name for name in free if name == "mu" or name in self.nuisance]
        return top.height - climb(self, calm, background, 0.01).height > gain_by_chance(self, level)

    def earlier_sums(self, beta: float) -> Sums:
        lags = self._earlier_lags
        if not len(lags):
            return 0.0, 0.0, 0.0
        decays = np.exp(-beta * lags)
        return float(decays.sum()), -float(decays @ lags), float(decays @ lags**2)

    def scanned(
        self, slowest: float, fastest: float, weights: Floats, stride: int, mu: float, K: float
    ) -> tuple[Floats, ...]:
        """`scan`'s gains, mus and jumps over a range of time scales, and their betas."""
        steps = max(math.ceil(math.log(fastest / slowest, FACTOR)), 0)
        betas = slowest * float(FACTOR) ** np.arange(steps + 1)
        earlier = np.array([self.earlier_sums(beta)[0] for beta in betas])
        duration = self.observed.duration
        return *scan(self.gaps, duration, betas, earlier, weights, stride, mu, K), betas

    def best_addition(self, intensities: Floats, slowest: float, sample: int) -> Excitation | None:
        """The time scale that adds most to a model with these intensities at the events."""
        weights = self.n_events / self.observed.duration / intensities
        slowest = max(slowest, SLOWEST / self.observed.duration)
        stride = max(self.n_events // sample, 1)
        gains, _, jumps, betas = self.scanned(slowest, self.fastest, weights, stride, 0.0, 0.0)
        flukes = [
            self.is_fluke({"K": K, "beta": beta}) for K, beta in zip(jumps, betas, strict=True)
        ]
        best = np.where(gains > 0, gains - GAIN_BY_CHANCE * np.array(flukes), -math.inf).argmax()
        return Excitation(jumps[best], betas[best]) if gains[best] > 0 and jumps[best] else None


@jitable
def faded(A: float, A1: float, A2: float, gap: float, beta: float) -> Sums:
    # Smaller decays add nothing to any sum, and their squares are slow subnormal numbers.
    decay = math.exp(-beta * gap) if beta * gap < _FORGOTTEN else 0.0
    return decay * A, decay * (A1 - gap * A), decay * (A2 - gap * (2 * A1 - gap * A))


@jitable
def areas(at_start: Sums, at_end: Sums, gaps: Floats, duration: float, beta: float) -> Sums:
    """The integral of A over the window, and its derivatives: what A has lost, over beta."""
    lost = len(gaps) - 1 + at_start[0] - at_end[0]
    if beta * duration < SLOWEST:  # that difference cancels, so sum it directly
        lost, lag = -at_start[0] * math.expm1(-beta * duration), 0.0
        for event in range(len(gaps) - 1, 0, -1):
            lag += gaps[event]
            lost -= math.expm1(-beta * lag)
    area = lost / beta
    area1 = (at_start[1] - at_end[1] - area) / beta
    return area, area1, (at_start[2] - at_end[2] - 2 * area1) / beta

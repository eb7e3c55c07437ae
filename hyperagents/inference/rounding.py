"""Estimates from rounded times.

Spreading events within their steps blurs what fades about as fast as a step lasts, so the estimates
are biased. Simulating the whole procedure shows by how much.
"""

import math
from dataclasses import replace

import numpy as np

from hyperagents.core import streams
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.estimate import Estimate, FittedPart
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.optimise import indirect
from hyperagents.inference.optimise.normal_law import NormalLaw
from hyperagents.inference.optimise.search import climb
from hyperagents.inference.replicas import remade, rounded_like

_FEWEST_RUNS, _MOST_RUNS, _EVENTS_IN_ALL = 24, 72, 10**6
_SLIGHT = 3.0  # of the blur below; up to it, the bias is a small part of a standard error
_ENOUGH = 0.01


def without_bias(fitted: FittedPart, observed: Observation, level: float, seed: int) -> FittedPart:
    """The part's estimates, corrected where the rounding is coarse enough to matter."""
    if not observed.is_spread:
        return fitted
    return replace(
        fitted,
        estimates=[
            _corrected(term, fitted, observed, seed)
            if _blur(term, observed) > _SLIGHT and term.likelihood.has_effect(term.top, level)
            else term
            for term in fitted.estimates
        ],
    )


def _corrected(
    estimate: Estimate, fitted: FittedPart, observed: Observation, seed: int
) -> Estimate:
    top, likelihood = estimate.top, estimate.likelihood
    plain, rng = NormalLaw.around(top, observed.step), streams.stream(seed, streams.CALIBRATION)
    keys = [
        place
        for place, name in enumerate(top.surface.free)
        if name not in likelihood.nuisance and not math.isnan(top.stderr[name])
    ]
    if not keys or np.linalg.eigvalsh(plain.covariance[np.ix_(keys, keys)]).min() < 1e-14:
        return replace(estimate, is_blurred=True)

    def estimator(values: Values) -> Values | None:
        try:
            replica = rounded_like(
                observed, remade(observed, fitted.built(values), streams.as_seed(rng)), rng
            )
        except ValueError:  # as when these values give no event
            return None
        peak = climb(likelihood.on(replica), top.values, top.surface.free, _ENOUGH)
        return peak.values if math.isfinite(peak.height) else None

    runs = int(np.clip(_EVENTS_IN_ALL // observed.n_events, _FEWEST_RUNS, _MOST_RUNS))
    return Estimate(estimate.peaks, indirect.corrected(plain, keys, estimator, runs, rng), True)


def _blur(estimate: Estimate, observed: Observation) -> float:
    """It grows with the bias, as a share of the standard error."""
    assert observed.widths is not None
    rate = max(estimate.likelihood.blurred_rates(estimate.top.values), default=0.0)
    blurs = np.minimum(rate * observed.widths, 1) ** 1.5
    return float(blurs.mean()) * math.sqrt(observed.n_events)

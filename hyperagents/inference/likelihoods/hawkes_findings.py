"""What a fit of Hawkes arrivals finds: the branching ratio, and how far to trust it."""

import math
from collections.abc import Collection, Iterator, Mapping

from hyperagents.inference.likelihoods import short_windows
from hyperagents.inference.likelihoods.branching_ratio import ratio_interval
from hyperagents.inference.likelihoods.counts import poisson_height
from hyperagents.inference.likelihoods.findings import Findings
from hyperagents.inference.optimise.intervals import Interval, floor_of
from hyperagents.inference.optimise.search import GAIN_BY_CHANCE


class HawkesFindings(Findings):
    @property
    def fading(self) -> Mapping[str, str]:
        return {"beta": "excitation"} if self.fit.params["K"] else {}

    @property
    def inflation(self) -> float:
        fit = self.fit
        return short_windows.inflation(fit.params, fit.observed.duration) if fit.params["K"] else 1

    @property
    def unbounded(self) -> Collection[str]:
        """Any jump passes for none if it fades fast enough, and no jump may fade at any rate."""
        fit, top = self.fit, self.peaks[0]
        if {"K", "beta"} & set(fit.fixed):
            return ()
        mu = fit.fixed.get("mu", fit.n_events / fit.observed.duration)
        steady = top.surface.likelihood({**fit.params, "mu": mu, "K": 0.0})
        return ("K", "beta") if steady > floor_of(top, fit.level, self.inflation) else ()

    @property
    def branching_interval(self) -> Interval:
        fit = self.fit
        K, beta = (fit.intervals.get(name, (fit.params[name],) * 2) for name in ("K", "beta"))
        highest = K[1] / beta[0] if beta[0] else math.inf if K[1] else 0.0
        if K[0] == 0 or "K" in fit.fixed or "beta" in fit.fixed:
            return K[0] / beta[1], highest
        low, high = ratio_interval(self.peaks, fit.level, self.inflation)
        return low, high if beta[0] else math.inf

    @property
    def gain_over_poisson(self) -> float:
        return self.peaks[0].height - poisson_height(self.fit.n_events, self.fit.observed.duration)

    def sentences(self) -> Iterator[str]:
        low, high = self.fit.branching_interval  # type: ignore[misc]
        yield f"Branching ratio K/beta {self.fit.branching_ratio:.4g} ({low:.4g} to {high:.4g})."

    def notes(self) -> Iterator[str]:
        fit, (best, *others) = self.fit, self.peaks
        if fluke := next((peak for peak in others if peak.height > best.height + 1e-3), None):
            yield (
                f"The log-likelihood is {fluke.height - best.height:.2f} higher at beta = "
                f"{fluke.values['beta']:.4g}. That peak was passed over: it rests on a few events "
                "that fall close together, as some do by chance."
            )
        gain, all_fitted = self.gain_over_poisson, {"mu", "K", "beta"} <= set(fit.stderr)
        if all_fitted and gain < GAIN_BY_CHANCE:
            yield (
                f"Excitation gains only {max(gain, 0):.2f} in log-likelihood over a constant "
                "rate, which chance can explain. Poisson arrivals would do."
            )
            return
        if fit.branching_ratio and fit.branching_ratio >= 1:
            yield (
                "With a branching ratio of 1 or more, the fitted rate grows without limit. A "
                "trend in the data has this effect too, and a long forecast carries it on."
            )
        if all_fitted and self.inflation > 1:
            yield (
                "The window is too short for the rate to settle at this branching ratio, so mu "
                "tends to come out high. The intervals are widened to allow for that, and the "
                "standard errors are not."
            )

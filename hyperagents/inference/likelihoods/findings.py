"""What a likelihood has to say about its own part of a fit."""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperagents.inference.estimate import Estimate
    from hyperagents.inference.result import Fit


class Findings:
    """The defaults say nothing. Name a subclass as the likelihood's `findings`.

    Attributes
    ----------
    fit, estimate, peaks
        The whole fit, its part for this likelihood, and where that search ended, the best first.
    leads
        Whether its sentences come before those of the other terms.
    """

    leads = False

    def __init__(self, fit: "Fit", estimate: "Estimate") -> None:
        self.fit, self.estimate, self.peaks = fit, estimate, estimate.peaks

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        return {name: self.interval(name) for name in self.estimate.stderr}

    def interval(self, name: str) -> tuple[float, float]:
        estimate = self.estimate
        if name in self.unbounded:
            return estimate.likelihood.axes[name].open_end, math.inf
        if estimate.corrected and not math.isnan(estimate.stderr[name]):
            return estimate.corrected.interval_of(name, self.fit.level)
        return self.own_interval(name)

    def own_interval(self, name: str) -> tuple[float, float]:
        """From the likelihood alone."""
        from hyperagents.inference.optimise.intervals import interval  # it imports likelihoods

        return interval(self.peaks, name, self.fit.level, self.inflation)

    def sentences(self) -> Iterator[str]:
        """Results in words, with which a printed fit opens."""
        return iter(())

    def notes(self) -> Iterator[str]:
        """What a reader of the estimates must be warned of."""
        return iter(())

    @property
    def fading(self) -> Mapping[str, str]:
        """The parameters that are rates of fading, each with what fades."""
        return self.peaks[0].surface.likelihood.fading

    @property
    def inflation(self) -> float:
        """The factor by which the test behind the intervals runs above chi-squared."""
        return 1.0

    @property
    def unbounded(self) -> Collection[str]:
        """The fitted parameters that could take any value, whatever their profiles show."""
        return ()

    @property
    def branching_interval(self) -> tuple[float, float] | None:
        return None

    @property
    def gain_over_poisson(self) -> float | None:
        return None

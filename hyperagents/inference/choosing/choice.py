"""The arrivals that "auto" takes, their rivals, and the doubt that those leave."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import pandas as pd

from hyperagents.arrivals import Arrivals, Hawkes, VaryingHawkes
from hyperagents.arrivals.hawkes import Excitation
from hyperagents.inference.choosing.search import PLAIN, STEADY, Candidate, Search, Shape
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.estimate import Estimate, FittedPart
from hyperagents.inference.likelihoods.base import Values
from hyperagents.inference.likelihoods.chance import gain_by_chance
from hyperagents.inference.likelihoods.excitation import values_of_scales
from hyperagents.inference.likelihoods.ratio_coordinates import total_ratio
from hyperagents.inference.optimise.intervals import interval
from hyperagents.inference.optimise.normal_law import NormalLaw
from hyperagents.inference.optimise.search import Peak, climb
from hyperagents.inference.report.arrival_words import describe_model

# In BIC: the lead that a model needs over the plain process, and over any other to rule it out
MARGIN, _CLOSE = 10, 6
_FEWEST_EVENTS = 20
_MOST_LISTED = 4
_NOTABLE = 0.1  # a change in the branching ratio
_DRIFT = 0.1  # of the window. Even in the plain process, slower excitation is a trend.
_IDLE_GAIN = 2
_NEARLY_CRITICAL, EXPLODING = 0.9, 3  # branching ratios


class Choice:
    """The plain Hawkes process stands unless one with more parameters wins by the margin.

    Attributes
    ----------
    part, peaks
        The class of the chosen arrivals, and where the search for their values ended.
    dropped
        K and beta, if the data gave no reason for them. K is then 0.
    """

    def __init__(
        self,
        observed: Observation,
        plain: list[Peak],
        held: Values,
        periods: Sequence[float],
        level: float,
    ) -> None:
        self._observed, self._plain_peaks, self._held, self._level = observed, plain, held, level
        self._search = Search(observed, held, periods)
        self._plain = self._search.run(plain[0])
        self._chosen = self._choose()
        shape = self._chosen.shape
        self.dropped = () if shape.scales else ("K", "beta")
        self.part: type[Arrivals] = Hawkes if shape in (PLAIN, STEADY) else VaryingHawkes
        self.peaks = plain if shape == PLAIN else [self._polished()]

    @staticmethod
    def is_possible(observed: Observation) -> bool:
        """Whether there are enough events, far enough apart on the clock, to choose by."""
        tick = math.ulp(max(abs(observed.start), abs(observed.end)))
        return observed.n_events >= _FEWEST_EVENTS and observed.duration > 1e6 * tick

    def table(self) -> pd.DataFrame:
        """The chosen model, the plain ones, the best of each other kind, and why each lost."""
        best_of_kind: dict[Shape, Candidate] = {}
        for one in (self._chosen, *self._search.candidates()):
            best_of_kind.setdefault(one.shape._replace(trend=min(one.shape.trend, 1)), one)
        listed = list(best_of_kind.values())[:_MOST_LISTED]
        plain = (one for one in self._search.candidates() if one.shape in (PLAIN, STEADY))
        rows = [
            {
                "arrivals": describe_model(one.arrivals, one.shape.scales, self._observed.is_dated),
                "branching ratio": one.arrivals.branching_ratio,
                "log-likelihood": one.peak.height,
                "BIC behind": one.bic - self._chosen.bic,
                "outcome": self._outcome(one),
            }
            for one in sorted({*listed, *self._rivals, *plain}, key=self._place)
        ]
        return pd.DataFrame(rows)

    def rival_parts(self) -> list[FittedPart]:
        """The models on other backgrounds that are about as good as the chosen one."""
        return [
            FittedPart(Hawkes, [Estimate(self._plain_peaks)])
            if one is self._plain
            else FittedPart(VaryingHawkes, [Estimate([one.peak])])
            for one in self._rivals
        ]

    def notes(self) -> Iterator[str]:
        """What the data can't tell apart."""
        is_dated, is_excited = self._observed.is_dated, self._is_excited(self._chosen)
        if other := next((r for r in self._rivals if self._is_excited(r) != is_excited), None):
            model = describe_model(other.arrivals, other.shape.scales, is_dated)
            ratio = other.arrivals.branching_ratio
            size = "far above 1" if ratio > EXPLODING else f"of {ratio:.2g}"
            yield (
                "The data can't tell bursts from a changing background. Another model does about "
                f"as well ({model}), with a branching ratio {size}. The intervals allow for both."
            )
        ratio = self._chosen.arrivals.branching_ratio
        close = (one for one in self._search.candidates() if one.bic < self._chosen.bic + MARGIN)
        slow = (one.arrivals.branching_ratio for one in close if one.mimics_trend)
        if (higher := max(slow, default=0.0)) > ratio + _NOTABLE:
            yield (
                "Very slow excitation can't be told from a trend, and counts as trend here. As "
                f"excitation it would raise the branching ratio to {higher:.2g}."
            )

    def _choose(self) -> Candidate:
        candidates = [one for one in self._search.candidates() if not one.mimics_trend]
        simplest = min(one.bic for one in candidates if one.shape in (PLAIN, STEADY))
        for one in candidates:
            margin = MARGIN if one.penalty > self._plain.penalty else 0
            if one.shape not in (PLAIN, STEADY) and one.bic < simplest - margin:
                return self._settled(one)
        if self._held or self._plain.arrivals.beta * _DRIFT * self._observed.duration > 1:
            return self._plain
        if self._is_excited(self._plain):
            return self._settled(next(one for one in candidates if one is not self._plain))
        return self._search.without_excitation(self._plain)

    def _settled(self, candidate: Candidate) -> Candidate:
        """On a given background a test decides whether there is excitation, and not the BIC."""
        if candidate.shape.scales or not (excited := self._search.with_another_scale(candidate)):
            return candidate
        return excited if self._is_excited(excited) and not excited.mimics_trend else candidate

    def _is_excited(self, candidate: Candidate) -> bool:
        if self._held or not candidate.shape.scales:
            return bool(candidate.arrivals.excitations)
        gain = candidate.peak.height - self._search.without_excitation(candidate).peak.height
        return gain > gain_by_chance(candidate.peak.surface.likelihood, self._level)

    @cached_property
    def _rivals(self) -> list[Candidate]:
        """For each other background within the margin, the model that would be chosen on it."""
        by_background = {self._chosen.shape[:2]: self._chosen}
        for one in self._search.candidates():
            margin = MARGIN if one is self._plain else _CLOSE
            if one.bic < self._chosen.bic + margin and not one.mimics_trend:
                by_background.setdefault(one.shape[:2], one)
        # Explosive excitation draws a steep curve with few parameters, which is no evidence for it.
        if self._chosen.arrivals.branching_ratio > _NEARLY_CRITICAL:
            floor = self._chosen.peak.height - MARGIN / 2
            calm = (one for one in self._search.candidates() if not one.shape.scales)
            if twin := next((one for one in calm if one.peak.height > floor), None):
                by_background.setdefault(twin.shape[:2], twin)
        others = [self._settled(one) for one in list(by_background.values())[1:]]
        rivals = (
            one if self._held or self._is_excited(one) else self._search.without_excitation(one)
            for one in others
        )
        return [one for one in rivals if not self._adds_nothing(one)]

    def _adds_nothing(self, rival: Candidate) -> bool:
        """Whether it is the chosen model over again, with further parameters that are idle."""
        chosen = self._chosen
        is_larger = rival.shape.scales == chosen.shape.scales and rival.penalty > chosen.penalty
        return is_larger and rival.peak.height < chosen.peak.height + _IDLE_GAIN

    @cached_property
    def unseen_ratio(self) -> float:
        """The highest ratio that could hide in the data. The slowest excitation hides best."""
        beta = self._search.slowest
        peak = self._search.refitted(self._chosen, [Excitation(0.1 * beta, beta)], {"beta": beta})
        highest = interval([peak], "K", self._level, 1.0)[1] / beta
        best = self._chosen if self._chosen.shape.scales else None
        if best := best or self._search.with_another_scale(self._chosen):
            highest = max(
                highest, NormalLaw.around(best.peak).interval(total_ratio, self._level)[1]
            )
        return highest

    def _polished(self) -> Peak:
        rough = self._chosen.peak
        likelihood, values = rough.surface.likelihood, rough.values
        if self.part is Hawkes:
            likelihood = self._plain.peak.surface.likelihood
        scales = sorted(self._chosen.arrivals.excitations, key=lambda one: -one.beta)
        return climb(likelihood, values | values_of_scales(scales), rough.surface.free)

    def _place(self, candidate: Candidate) -> tuple[bool, float]:
        return candidate is not self._chosen, candidate.bic

    def _outcome(self, candidate: Candidate) -> str:
        behind = candidate.bic - self._chosen.bic
        if candidate is self._chosen:
            return "chosen"
        if candidate.mimics_trend:
            return "its slowest excitation is a trend"
        if behind < _CLOSE or candidate in self._rivals:
            return "about as good"
        gain = candidate.peak.height - self._chosen.peak.height
        return "fits worse" if gain < 0 else "gains too little for its parameters"

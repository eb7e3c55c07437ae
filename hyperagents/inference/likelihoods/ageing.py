"""What the likelihoods of rules with ageing weights share."""

from typing import ClassVar

import numpy as np

from hyperagents.inference.data.joins import joins_of
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.likelihoods.base import Axis, Likelihood, Values


class AgeingLikelihood(Likelihood):
    fading: ClassVar = {"beta_edges": "a node's weight"}

    def __init__(self, observed: Observation) -> None:
        super().__init__(observed)
        history = observed.history
        self.joins = joins = joins_of(history, observed.first)
        rate = 1 / ((observed.end - history.start) or 1.0)
        self.axes = {"beta_edges": Axis(rate, 0, 1e10 * rate)}
        self.degrees = np.arange(joins.degree.max(initial=joins.degree_at_birth.max(initial=0)) + 2)
        now = (history.times - history.start) @ np.diff(joins.joins_after)
        total_age = float(now - joins.node_born.sum())
        self._typical_ageing = len(joins.node) / total_age if total_age > 0 else rate

    def with_best_ageing(self, start: Values, fixed: Values) -> list[Values]:
        """The likeliest of a few rates of ageing around 1 / the mean age at joining."""
        rates = [factor * self._typical_ageing for factor in (0.1, 1, 10)]
        return [max(({**start, "beta_edges": rate, **fixed} for rate in rates), key=self)]

"""Whether data drawn from the fitted law lies as far from its own fit as the real data does."""

import math
from dataclasses import dataclass

import numpy as np

from hyperagents.core.parameters import LARGEST
from hyperagents.core.streams import REPLICATES, stream
from hyperagents.core.tables import Floats
from hyperagents.inference.power_law.tail import Tail, closest_is_within

_MOST_REPLICATES = 999  # so that the least p-value is 0.001
_ENOUGH_AS_FAR = 100  # so that only a p-value above 0.1 comes from fewer replicates


@dataclass(frozen=True)
class GoodnessOfFit:
    """The share of simulated data sets that lie at least as far from their law as the data does.

    A small `p_value` rejects the power law. `seed`, passed as `rng`, repeats the test.
    """

    p_value: float
    replicates: int
    seed: int


@dataclass(frozen=True)
class Bootstrap:
    """The semi-parametric bootstrap of Clauset, Shalizi and Newman (2009, section 4.1).

    A replicate draws its tail from the law, and its body from the real values below xmin. It is
    then fitted as the data was. If xmin was given, the body plays no part and is empty.
    """

    tail: Tail
    body_values: Floats
    body_frequencies: Floats
    xmin_is_given: bool
    seed: int

    def run(self) -> GoodnessOfFit:
        """Stop once enough replicates are as far as the data (Besag and Clifford's rule)."""
        rng = stream(self.seed, REPLICATES)
        sampler = TailSampler(self.tail)
        replicates = as_far = 0
        while replicates < _MOST_REPLICATES:
            values, frequencies = self._draw(sampler, rng)
            if len(values) < 2:  # real data of this kind is refused, so it is no fair comparison
                continue
            replicates += 1
            as_far += not self._is_closer(values, frequencies)
            if as_far == _ENOUGH_AS_FAR:
                return GoodnessOfFit(as_far / replicates, replicates, self.seed)
        return GoodnessOfFit((as_far + 1) / (replicates + 1), replicates, self.seed)

    def _draw(self, sampler: "TailSampler", rng: np.random.Generator) -> tuple[Floats, Floats]:
        weights = np.append(self.body_frequencies, self.tail.size)
        counts = rng.multinomial(int(weights.sum()), weights / weights.sum())
        tail_values, tail_counts = sampler.draw(counts[-1], rng)
        values = np.append(self.body_values, tail_values)
        frequencies = np.append(counts[:-1], tail_counts).astype(float)
        return values[frequencies > 0], frequencies[frequencies > 0]

    def _is_closer(self, values: Floats, frequencies: Floats) -> bool:
        xmin, distance = self.tail.xmin, self.tail.ks_distance
        if self.xmin_is_given:
            return Tail(xmin, values, frequencies).ks_distance < distance
        return closest_is_within(distance, values, frequencies, hint=xmin)


class TailSampler:
    """Exact draws from a tail's law, in a time that depends on the number of different values.

    Values that are expected once or more share one multinomial draw. The rest are drawn singly.
    """

    def __init__(self, tail: Tail) -> None:
        self.alpha = tail.alpha
        first_share = 1 - tail.share_from(tail.xmin + 1)
        expected_once = tail.xmin * max(tail.size * first_share, 1) ** (1 / self.alpha)
        self.common = tail.xmin + np.arange(math.ceil(expected_once - tail.xmin))
        self.first_rare = tail.xmin + len(self.common)
        shares = first_share * (self.common / tail.xmin) ** -self.alpha
        shares = np.append(shares, tail.share_from(self.first_rare))
        self.shares = shares / shares.sum()

    def draw(self, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Values in rising order, and how often each was drawn, which may be never."""
        counts = rng.multinomial(size, self.shares)
        rare, rare_counts = np.unique(self._draw_rare(counts[-1], rng), return_counts=True)
        return np.append(self.common, rare), np.append(counts[:-1], rare_counts).astype(float)

    def _draw_rare(self, size: int, rng: np.random.Generator) -> Floats:
        """Rejection sampling from a continuous power law, rounded down."""
        drawn = np.empty(0)
        while missing := size - len(drawn):
            logs = rng.exponential(1 / (self.alpha - 1), missing)
            logs = np.minimum(logs, math.log(LARGEST / self.first_rare))  # alpha near 1 overflows
            proposed = np.floor(self.first_rare * np.exp(logs))
            chances = self._weight(proposed) / self._weight(self.first_rare)
            drawn = np.append(drawn, proposed[rng.random(missing) < chances])
        return drawn

    def _weight(self, value: Floats | float) -> Floats:
        """The law's probability over that of the proposal, up to a factor. It falls with value."""
        return -1 / (value * np.expm1((1 - self.alpha) * np.log1p(1 / value)))

"""The shape of a background rate: a trend that is linear between knots, times cycles of steps."""

from typing import NamedTuple

import numpy as np

from hyperagents.core.tables import Floats, Integers

MOST_PIECES = 10**7


class Cycle(NamedTuple):
    """Levels that follow each other in equal steps. The first begins at the time `phase`."""

    levels: Floats
    period: float
    phase: float

    @property
    def step(self) -> float:
        return self.period / len(self.levels)

    def places(self, times: Floats) -> Integers:
        """The number of the level at each time."""
        steps = np.floor((times - self.phase) / self.step).clip(-(2**62), 2**62)
        return steps.astype(np.int64) % len(self.levels)


class Baseline(NamedTuple):
    """Before its first knot and after its last, the trend keeps the level that it has there."""

    knots: Floats
    levels: Floats
    cycles: tuple[Cycle, ...] = ()

    @classmethod
    def flat(cls, cycles: tuple[Cycle, ...] = ()) -> "Baseline":
        return cls(np.zeros(1), np.ones(1), cycles)

    @property
    def has_trend(self) -> bool:
        return len(self.knots) > 1

    @property
    def knot_weights(self) -> Floats:
        """The share of each knot's level in the trend's mean, from the first knot to the last."""
        if not self.has_trend:
            return np.ones(1)
        widths = np.diff(self.knots)
        return (np.append(widths, 0) + np.append(0, widths)) / (2 * widths.sum())

    def normalised(self) -> "Baseline":
        """The same shape, with the trend and each cycle averaging 1."""
        cycles = tuple(one._replace(levels=one.levels / one.levels.mean()) for one in self.cycles)
        return Baseline(self.knots, self.levels / (self.knot_weights @ self.levels), cycles)

    def at(self, times: Floats) -> Floats:
        factors = np.interp(times, self.knots, self.levels)
        for cycle in self.cycles:
            factors *= cycle.levels[cycle.places(times)]
        return factors

    def between_knots(self, times: Floats) -> Floats:
        """For each time, the number of the knot before it plus its share of the way to the next."""
        return np.interp(times, self.knots, np.arange(len(self.knots), dtype=float))

    def edges(self, start: float, end: float) -> Floats:
        """The sorted times that cut a span into pieces, on each of which the shape is linear."""
        edges = [np.array([start, end]), self.knots]
        for cycle in self.cycles:
            first, last = ((time - cycle.phase) / cycle.step for time in (start, end))
            if last - first > MOST_PIECES:
                raise ValueError(
                    f"The cycle of period {cycle.period:g} changes its level {last - first:.2g} "
                    f"times in this span, and may do so {MOST_PIECES:,} times."
                )
            edges.append(cycle.phase + cycle.step * np.arange(np.ceil(first), last))
        return np.unique(np.concatenate(edges).clip(start, end))

    def integrals(self, moments: Floats) -> Floats:
        """The integral from each of the sorted moments to the next."""
        if len(moments) < 2:
            return np.zeros(0)
        edges = np.union1d(self.edges(moments[0], moments[-1]), moments)
        widths = np.diff(edges)
        owners = np.searchsorted(moments, edges[:-1], side="right") - 1
        areas = widths * self.at(edges[:-1] + widths / 2)
        return np.bincount(owners, areas, len(moments) - 1).astype(float)

"""The span of time that each event's recorded time stands for."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from hyperagents.core.tables import Floats, Integers
from hyperagents.inference.data.resolution import Resolution


class Rounding(NamedTuple):
    """A resolution that some events have, and how that is known."""

    resolution: Resolution
    source: Literal["given", "written", "step", "lattice", "heap"]


@dataclass
class Spans:
    """Arrays by event. `kinds` holds positions in `roundings`."""

    starts: Floats
    widths: Floats
    kinds: Integers
    roundings: list[Rounding]

    @classmethod
    def uniform(cls, times: Floats, rounding: Rounding) -> "Spans":
        kinds = np.zeros(len(times), np.int64)
        return cls(times.copy(), rounding.resolution.widths(times), kinds, [rounding])

    def assign(self, events: np.ndarray, rounding: Rounding, widths: Floats) -> None:
        if rounding not in self.roundings:
            self.roundings.append(rounding)
        self.kinds[events], self.widths[events] = self.roundings.index(rounding), widths

    def steps(self) -> Floats:
        return np.array([rounding.resolution.step for rounding in self.roundings])[self.kinds]

    def counts(self, events: Integers | slice = slice(None)) -> dict[Rounding, int]:
        """How many of these events have each rounding that occurs among them."""
        counts = np.bincount(self.kinds[events]).tolist()
        return {one: count for one, count in zip(self.roundings, counts, strict=False) if count}

    def commonest(self) -> Resolution:
        counts = self.counts()

        def events_with(resolution: Resolution) -> int:
            return sum(n for one, n in counts.items() if one.resolution.step == resolution.step)

        return max((one.resolution for one in counts), key=events_with)

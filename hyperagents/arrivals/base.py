"""What every arrival process offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hyperagents.core import streams
from hyperagents.core.compiling.interrupts import interrupts_held
from hyperagents.core.limits import Budget, Stop
from hyperagents.core.parameters import Parameter, Settings
from hyperagents.core.tables import Floats, resized

# Times are drawn ahead in blocks that double up to this size.
FIRST_BLOCK, LARGEST_BLOCK = 256, 65_536


@dataclass(frozen=True)
class Arrivals(Settings, ABC):
    """A process that gives the times of events, starting at time 0."""

    kind: ClassVar[str]

    @abstractmethod
    def draw(self, out: Floats, time: float, excitation: float, rng: Generator) -> float:
        """Fill `out` with the next event times after `time`, and return the new excitation.

        The excitation is all that the process remembers of its past. The times must not depend
        on how they are cut into calls.
        """

    @abstractmethod
    def _intensity(self, at: Floats, times: Floats) -> Floats: ...

    @abstractmethod
    def _expected_count(self, until: float) -> float: ...

    @property
    def branching_ratio(self) -> float:
        """The mean number of events that one event sets off directly."""
        return 0.0

    def excitation(self, at: float, times: Floats) -> float:
        """What `draw` needs to go on at a time, after these events in time order."""
        return 0.0

    def intensity(self, at: ArrayLike, times: ArrayLike = ()) -> Floats:
        """The rate of events at the moments `at`, given the events strictly before each."""
        moments, events = np.asarray(at, float), np.sort(np.asarray(times, float), axis=None)
        if not (np.isfinite(moments).all() and np.isfinite(events).all()):
            raise ValueError("The intensity needs finite times.")
        return self._intensity(moments.ravel(), events).reshape(moments.shape)[()]

    def expected_count(self, until: float) -> float:
        """The mean number of events from time 0 to `until`."""
        return self._expected_count(Parameter().check("until", until))

    def simulate(
        self,
        *,
        events: int | None = None,
        until: float | None = None,
        rng: streams.Seed = None,
        budget: Budget | None = None,
        excitation: float = 0.0,
    ) -> Floats:
        """Event times alone. They equal those of a `GrowthModel` with the same `rng`.

        `excitation` is what earlier events still add to the rate at time 0.
        """
        excitation = Parameter().check("excitation", excitation)
        stop, budget = Stop(events, until), budget or Budget()
        generator = streams.stream(streams.as_seed(rng), streams.ARRIVALS)
        # One time past the budget tells whether the run would have passed it.
        wanted = budget.most_events(stop) + (stop.events is None)
        likely = (
            wanted
            if stop.until is None
            else int(min(wanted, 1.2 * self._expected_count(stop.until)))
        )
        times, drawn, time = np.zeros(0), 0, 0.0
        while drawn < wanted and time <= stop.last_time:
            end = min(wanted, drawn + next_block(max(drawn, likely)))
            if end > len(times):
                length = wanted if stop.until is None else min(wanted, max(end, 4 * drawn))
                budget.check_memory(length * times.itemsize, f"{length:,} event times")
                times = resized(times, length)
            with interrupts_held():
                excitation = self.draw(times[drawn:end], time, excitation, generator)
            drawn, time = end, times[end - 1]
        count = np.searchsorted(times[:drawn], stop.last_time, side="right")
        if count > budget.most_events(stop):
            raise budget.out_of_events(times[count - 2], stop, self.cause_of_many_events())
        return times[:count]

    def cause_of_many_events(self) -> str:
        """A sentence for the error at the event budget, if the process explains it."""
        if self.branching_ratio < 1:
            return ""
        return (
            f"The branching ratio K/beta is {self.branching_ratio:.3g}, and from 1 up the rate of "
            "events grows without limit. "
        )


def next_block(drawn: int) -> int:
    return min(max(drawn, FIRST_BLOCK), LARGEST_BLOCK)

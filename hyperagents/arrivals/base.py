"""What an arrival process declares. The model, the fit, sweeps and the page know no more of it."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from hyperagents.core import streams
from hyperagents.core.compiling.frozen_code import is_users_code
from hyperagents.core.compiling.interrupts import interrupts_held
from hyperagents.core.limits import Budget, Stop
from hyperagents.core.model_part import ModelPart
from hyperagents.core.parameters import Parameter
from hyperagents.core.tables import Floats, resized

# Times are drawn ahead in blocks that double up to this size.
FIRST_BLOCK, LARGEST_BLOCK = 256, 65_536
_LATEST = np.finfo(float).max


@dataclass(frozen=True)
class Arrivals(ModelPart, ABC):
    """A process that gives the times of events, starting at time 0.

    It is a frozen dataclass of its parameters. A subclass writes `draw`, `rates` and
    `rate_integrals`, and `new_state` if it remembers its past.

    Attributes
    ----------
    title, likelihoods
        Its name for readers, and the `Likelihood` classes that fit it.
    is_random
        False for a process whose times are fixed. Figures of those would say nothing.
    """

    kind: ClassVar[str]
    is_random: ClassVar[bool] = True

    def new_state(self, past: Floats, now: float) -> Any:
        """All that `draw` must remember at the time `now`, after the events at the times `past`."""
        return None

    @abstractmethod
    def draw(self, out: Floats, time: float, state: Any, rng: Generator) -> Any:
        """Fill `out` with the next event times after `time`, and return the new state.

        The times must not depend on how they are cut into calls, so draw for one event after
        another. Where no further event will happen, write infinity.
        """

    @abstractmethod
    def rates(self, at: Floats, times: Floats) -> Floats:
        """The intensity at each moment, given the sorted event `times` strictly before it."""

    @abstractmethod
    def rate_integrals(self, moments: Floats, times: Floats) -> Floats:
        """The compensator: the intensity's integral from each of the sorted moments to the next."""

    def mean_count(self, start: float, end: float, state: Any) -> float:
        """The mean number of events between two times, from a state. NaN if it isn't known."""
        return math.nan

    @property
    def branching_ratio(self) -> float:
        """The mean number of events that one event sets off directly."""
        return 0.0

    @property
    def memory(self) -> float:
        """The time after which an event no longer changes the intensity visibly."""
        return math.inf

    @property
    def typical_rate(self) -> float:
        """The usual rate of events without excitation. It sets the pace of the page."""
        return float(self.intensity(0.0))

    def counted_from(self, origin: float) -> Self:
        """The same process on a clock that shows 0 where this one shows `origin`."""
        return self

    def intensity(self, at: ArrayLike, times: ArrayLike = ()) -> Floats:
        """The rate of events at the moments `at`, given the events strictly before each."""
        moments, events = np.asarray(at, float), np.sort(np.asarray(times, float), axis=None)
        if not (np.isfinite(moments).all() and np.isfinite(events).all()):
            raise ValueError("The intensity needs finite times.")
        rates = self.rates(moments.ravel(), events)
        return self._one_each("rates", rates, moments.size).reshape(moments.shape)[()]

    def intensity_curve(self, moments: Floats, times: Floats) -> tuple[Floats, Floats]:
        """The points of a chart: the sorted moments, with any that it would miss, and the rates."""
        return moments, self.intensity(moments, times)

    def compensator(self, moments: Floats, times: Floats) -> Floats:
        """The intensity's integral from each of the sorted moments to the next."""
        integrals = self.rate_integrals(moments, times)
        return self._one_each("rate_integrals", integrals, max(len(moments) - 1, 0))

    def expected_count(self, until: float) -> float:
        """The mean number of events from time 0 to `until`. NaN if it isn't known."""
        until = Parameter().check("until", until)
        return self.mean_count(0.0, until, self.new_state(np.zeros(0), 0.0))

    def simulate(
        self,
        *,
        events: int | None = None,
        until: float | None = None,
        rng: streams.Seed = None,
        budget: Budget | None = None,
    ) -> Floats:
        """Event times alone. They equal those of a `GrowthModel` with the same `rng`."""
        state = self.new_state(np.zeros(0), 0.0)
        return self.times_from(0.0, state, Stop(events, until), rng, budget)

    def times_from(
        self, start: float, state: Any, stop: Stop, rng: streams.Seed, budget: Budget | None = None
    ) -> Floats:
        """As `simulate`, from any time and state."""
        budget = budget or Budget()
        generator = streams.stream(streams.as_seed(rng), streams.ARRIVALS)
        # One time past the budget tells whether the run would have passed it.
        likely = wanted = budget.most_events(stop) + (stop.events is None)
        if stop.until is not None:
            expected = self.mean_count(start, stop.until, state)
            likely = 0 if math.isnan(expected) else int(min(wanted, 1.2 * expected))
        times, drawn, time = np.zeros(0), 0, start
        while drawn < wanted and time <= stop.last_time and time < math.inf:
            end = min(wanted, drawn + next_block(max(drawn, likely)))
            if end > len(times):
                length = wanted if stop.until is None else min(wanted, max(end, 4 * drawn))
                budget.check_memory(length * times.itemsize, f"{length:,} event times")
                times = resized(times, length)
            with interrupts_held():
                state = self.draw_checked(times[drawn:end], time, state, generator)
            drawn, time = end, times.item(end - 1)
        count = np.searchsorted(times[:drawn], min(stop.last_time, _LATEST), side="right")
        if count > budget.most_events(stop):
            raise budget.out_of_events(times[count - 2], stop, self.warning)
        return times[:count]

    def draw_checked(self, out: Floats, time: float, state: Any, rng: Generator) -> Any:
        """`draw`, and for a user's process a check of its times, which all later code trusts."""
        if not is_users_code(type(self).draw):
            return self.draw(out, time, state, rng)
        out.fill(math.nan)
        state = self.draw(out, time, state, rng)
        if not (out[0] >= time and (out[1:] >= out[:-1]).all()):
            raise ValueError(
                f"{type(self).__name__}.draw must fill all of `out` with times in order, none of "
                f"them before {time:g}."
            )
        return state

    def _one_each(self, method: str, values: Any, count: int) -> Floats:
        if np.shape(values) != (count,):
            raise ValueError(
                f"{type(self).__name__}.{method} must give an array of {count:,} values here, and "
                f"gave the shape {np.shape(values)}."
            )
        return np.asarray(values)


def next_block(drawn: int) -> int:
    return min(max(drawn, FIRST_BLOCK), LARGEST_BLOCK)

"""Where a run stops, and what it may use on the way."""

import math
from dataclasses import dataclass

from hyperagents.core.memory_limit import memory_limit
from hyperagents.core.parameters import LARGEST, Settings, parameter

MOST_ROWS = 2**31 - 1  # ids and row numbers are int32


class BudgetError(ValueError):
    """A run would pass its `Budget`. What has grown so far is intact and can grow on."""


class MemoryBudgetError(BudgetError):
    """It is the memory that would run out."""


@dataclass(frozen=True)
class Stop(Settings):
    """The end of a run: a number of events, a model time, or whichever of both comes first."""

    events: int | None = parameter("the number of events to add", default=None, whole=True)
    until: float | None = parameter("the model time to reach", default=None)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.events is None and self.until is None:
            raise ValueError(
                "The run has no stop: give events (a number of events), until (a model time) "
                "or both."
            )

    @property
    def last_time(self) -> float:
        return math.inf if self.until is None else self.until


@dataclass(frozen=True)
class SignedStop(Stop):
    """The stop of a run whose clock is below 0, as it is for dates before 1970."""

    until: float | None = parameter("the model time to reach", default=None, minimum=-LARGEST)


@dataclass(frozen=True)
class Budget(Settings):
    """What a run may use before it ends with a `BudgetError`.

    Parameters
    ----------
    events
        The most events that one run may add when only a time stops it. A run that is given its
        number of events needs no such limit.
    memory_gb
        The most memory for the model's arrays and agents. The default is half of what the
        machine, the container or the batch job allows.
    """

    events: int = parameter(
        "the most events of a run that only a time stops", default=10**7, minimum=1, whole=True
    )
    memory_gb: float | None = parameter(
        "the most memory for arrays and agents, in GB", default=None, positive=True
    )

    @property
    def memory_bytes(self) -> float:
        return memory_limit() / 2 if self.memory_gb is None else self.memory_gb * 1e9

    def most_events(self, stop: Stop) -> int:
        return self.events if stop.events is None else stop.events

    def out_of_events(self, time: float, stop: Stop, cause: str) -> BudgetError:
        shortfall = (
            f"The budget of {self.events:,} events ran out at time {time:.6g}, short of "
            f"until = {stop.last_time:g}."
        )
        advice = "Stop earlier, give a number of events, or raise budget.events."
        return BudgetError(" ".join(filter(None, [shortfall, cause, advice])))

    def check_memory(self, needed_bytes: float, purpose: str) -> None:
        if needed_bytes > self.memory_bytes:
            raise MemoryBudgetError(
                f"{purpose} would take {_gigabytes(needed_bytes)}, over the memory budget of "
                f"{_gigabytes(self.memory_bytes)}. Ask for fewer events, or raise "
                "budget.memory_gb."
            )


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:,.0f} GB" if 1e11 < size < 1e21 else f"{size / 1e9:.3g} GB"

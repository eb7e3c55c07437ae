"""When events happen."""

from hyperagents.arrivals.base import Arrivals
from hyperagents.arrivals.hawkes import Hawkes
from hyperagents.arrivals.steady import Poisson, Steps
from hyperagents.arrivals.varying import VaryingHawkes
from hyperagents.core.history import History
from hyperagents.core.model_part import recorded_part

ARRIVALS: dict[str, type[Arrivals]] = {
    cls.kind: cls for cls in (Steps, Poisson, Hawkes, VaryingHawkes)
}


def arrivals_of(history: History) -> Arrivals | None:
    """The process that timed a history, if that is known."""
    return recorded_part(history, "arrivals", ARRIVALS)


__all__ = ["ARRIVALS", "Arrivals", "Hawkes", "Poisson", "Steps", "VaryingHawkes", "arrivals_of"]

"""When events happen."""

from hyperagents.arrivals.base import Arrivals
from hyperagents.arrivals.hawkes import Hawkes
from hyperagents.arrivals.steady import Poisson, Steps

ARRIVALS: dict[str, type[Arrivals]] = {cls.kind: cls for cls in (Steps, Poisson, Hawkes)}

__all__ = ["ARRIVALS", "Arrivals", "Hawkes", "Poisson", "Steps"]

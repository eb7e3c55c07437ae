"""What happens to nodes between events."""

from hyperagents.dynamics.base import Dynamics
from hyperagents.dynamics.contagion import Contagion

DYNAMICS: dict[str, type[Dynamics]] = {Contagion.kind: Contagion}

__all__ = ["DYNAMICS", "Contagion", "Dynamics"]

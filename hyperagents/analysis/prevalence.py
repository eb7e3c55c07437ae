"""How far a contagion has spread."""

import math

import numpy as np

from hyperagents.core.history import History
from hyperagents.core.log import NODES


def prevalence(history: History) -> dict[str, float]:
    """The shares of the living nodes in the states of a contagion.

    Returns
    -------
    prevalence
        The share of the nodes that is infected.
    recovered
        The share of the nodes that has recovered and is immune.
    """
    states = history.attribute("state", NODES).values()[history.alive(NODES)]
    shares = [float(np.mean(states == state)) if len(states) else math.nan for state in "IR"]
    return dict(zip(("prevalence", "recovered"), shares, strict=True))

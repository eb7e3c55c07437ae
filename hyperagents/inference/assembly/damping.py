"""The damping, set by matching the largest degrees.

The likelihood sees one event at a time, and hardly minds a model whose hubs run away in the long
run. So the damping is 0 unless the regrown hubs are far too large, and else makes them fit.
"""

import math
from collections.abc import Callable

import numpy as np

from hyperagents.core.history import History
from hyperagents.core.streams import replicate_seed
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.replicas import regrown
from hyperagents.rules import Rule

HUBS = 10
_FAR, _NEAR = math.log(1.5), math.log(1.1)
_FEWEST_EVENTS = 1000  # with fewer, chance alone sets hubs that far apart
_MOST_RUNS, _EVENTS_A_TRIAL = 5, 60_000
_FIRST_TRY, _LONGEST_STEP, _MOST_TRIES = 0.2, 0.3, 4


def matched_damping(observed: Observation, rule_with: Callable[[float], Rule], seed: int) -> float:
    """`rule_with` fits all else at a given damping."""
    if observed.n_events < _FEWEST_EVENTS:
        return 0.0
    runs = range(min(math.ceil(_EVENTS_A_TRIAL / observed.n_events), _MOST_RUNS))
    target = _log_of_hubs(observed.history)

    def excess(damping: float) -> float:
        rule = rule_with(damping)
        grown = (regrown(observed, rule, replicate_seed(seed, run)).history for run in runs)
        return float(np.mean([_log_of_hubs(history) for history in grown])) - target

    tried, damping = {0.0: excess(0.0)}, _FIRST_TRY
    if tried[0.0] < _FAR:
        return 0.0
    for _ in range(_MOST_TRIES):
        tried[damping] = excess(damping)
        if abs(tried[damping]) < _NEAR or (damping := _next_try(tried)) in tried:
            break
    best = min(tried, key=lambda one: abs(tried[one]))
    # Hubs that damping doesn't mend have another cause.
    return best if abs(tried[best]) < tried[0.0] / 2 else 0.0


def _next_try(tried: dict[float, float]) -> float:
    """Where the line through the two best tries meets the data."""
    best, second = sorted(tried, key=lambda one: abs(tried[one]))[:2]
    slope = min((tried[best] - tried[second]) / (best - second), -0.1)
    step = np.clip(-tried[best] / slope, -_LONGEST_STEP, _LONGEST_STEP)
    return round(float(np.clip(best + step, 0, 1)), 2)


def _log_of_hubs(history: History) -> float:
    """The mean of several varies far less than the largest degree does."""
    return math.log(np.sort(history.degrees())[-HUBS:].mean())

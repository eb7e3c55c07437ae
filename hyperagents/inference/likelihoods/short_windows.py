"""How far the likelihood-ratio test is off where a Hawkes rate hasn't settled in the window.

The mean rate settles over a time of 1/(beta − K). In a window of few such times the test's
statistic runs above chi-squared, as near a unit root, and plain profile intervals are too narrow.
Simulating the factor for each fit doesn't mend that, as the fits that miss look the most regular.
"""

import numpy as np

from hyperagents.inference.likelihoods.base import Values

# In simulations at a branching ratio near 1, the statistic's 95th percentile was up to 1.9 times
# chi-squared's. `benchmarks/fitting_coverage.py` measures the result.
_SETTLING_TIMES, _INFLATIONS = (3, 30), (1.9, 1.0)


def inflation(values: Values, duration: float) -> float:
    settling_times = (values["beta"] - values["K"]) * duration
    return float(np.interp(settling_times, _SETTLING_TIMES, _INFLATIONS))

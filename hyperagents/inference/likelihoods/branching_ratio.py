"""The interval of the branching ratio K/beta."""

from typing import Any

import numpy as np

from hyperagents.inference.likelihoods.base import Axis, Likelihood, Slope, Values
from hyperagents.inference.optimise.intervals import Interval, interval
from hyperagents.inference.optimise.search import Peak, climb


def ratio_interval(peaks: list[Peak], level: float, inflation: float) -> Interval:
    """From the peaks of a search in which K and beta were both free."""
    return interval(_by_ratio(peaks), "ratio", level, inflation)


def nearest_to_critical(peaks: list[Peak], level: float, slowest: float) -> Values:
    """The likeliest values with a ratio of 1, or as near below it as the ratio's interval goes."""
    same_peaks = _by_ratio(peaks)
    top, highest = same_peaks[0], interval(same_peaks, "ratio", level, 1.0)[1]
    anchor = {**top.values, "ratio": min(highest, 1.0)}
    likelihood, others = top.surface.likelihood, [n for n in top.surface.free if n != "ratio"]
    values = climb(likelihood, anchor, others).values
    if values["beta"] < slowest:
        values = climb(
            likelihood, values | {"beta": slowest}, [n for n in others if n != "beta"]
        ).values
    return _with_jump(values)


def with_ratio_held(hawkes: Likelihood, start: Values, free: list[str], enough: float) -> Peak:
    return climb(_ByRatio(hawkes), _with_ratio(start), [n for n in free if n != "K"], enough)


def _by_ratio(peaks: list[Peak]) -> list[Peak]:
    by_ratio = _ByRatio(peaks[0].surface.likelihood)
    free = ["ratio" if name == "K" else name for name in peaks[0].surface.free]
    return [climb(by_ratio, _with_ratio(peak.values), free, 1e-5) for peak in peaks]


class _ByRatio(Likelihood):
    """The same likelihood with K/beta in place of K."""

    def __init__(self, hawkes: Any) -> None:
        self._hawkes, self.n_events = hawkes, hawkes.n_events
        ratio = Axis(1e-3 / self.n_events, 0, 1e6)
        self.axes = {"mu": hawkes.axes["mu"], "ratio": ratio, "beta": hawkes.axes["beta"]}

    def __call__(self, values: Values) -> float:
        return self._hawkes(_with_jump(values))

    def slope(self, values: Values) -> Slope:
        gradient, hessian = self._hawkes.slope(_with_jump(values))
        jacobian = np.array([[1, 0, 0], [0, values["beta"], values["ratio"]], [0, 0, 1]])
        bend_of_jump = np.array([[0, 0, 0], [0, 0, 1], [0, 1, 0]])
        return Slope(
            gradient @ jacobian, jacobian.T @ hessian @ jacobian + gradient[1] * bend_of_jump
        )

    def starts(self, fixed: Values) -> list[Values]:
        return [_with_ratio(start) for start in self._hawkes.starts(fixed)]


def _with_ratio(values: Values) -> Values:
    return {**values, "ratio": values["K"] / values["beta"]}


def _with_jump(values: Values) -> Values:
    return {**values, "K": values["ratio"] * values["beta"]}

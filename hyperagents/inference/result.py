"""The result of a fit."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hyperagents.arrivals import ARRIVALS, Arrivals
from hyperagents.core.history import History
from hyperagents.core.streams import Seed
from hyperagents.inference.data.observation import Moment, Observation
from hyperagents.inference.forecast import forecast
from hyperagents.inference.likelihoods import short_windows
from hyperagents.inference.likelihoods.branching_ratio import ratio_interval
from hyperagents.inference.likelihoods.hawkes import HawkesLikelihood
from hyperagents.inference.optimise.intervals import Interval, floor_of, interval
from hyperagents.inference.optimise.search import Peak
from hyperagents.inference.report import checks, summary
from hyperagents.rules import RULES, Rule


class Fit:
    """Maximum-likelihood estimates, how sure they are, and what to know about them.

    `print(fit)` shows it all. Rates are in the history's own unit of time: per day, for dates.

    Attributes
    ----------
    params, fixed
        The values of all parameters by name, and of those that were held.
    stderr
        The standard errors of the fitted parameters. One is NaN where the estimate is at a
        boundary or the likelihood is flat, and its interval still holds there.
    rule, arrivals
        The fitted `Rule` and `Arrivals`, or None for what was not fitted.
    log_likelihood, aic, converged, at_boundary
        The height of the maximum, Akaike's criterion, whether the search reached a maximum, and
        the parameters that ended at a limit of their range.
    history, start, end, n_events
        The history as it was fitted, with tied times spread; the window, and the events in it.
    resolution
        The step to which times were rounded, where it was given or times tie. Otherwise None.
    """

    def __init__(
        self, observed: Observation, kinds: Mapping[str, str], peaks: list[list[Peak]], level: float
    ) -> None:
        self.observed, self.level, self.peaks = observed, level, peaks
        self.history, self.n_events = observed.history, observed.n_events
        self.start, self.end = observed.start, observed.end
        self.resolution = observed.resolution.step if observed.resolution else None
        tops = [term[0] for term in peaks]
        self.params = {
            name: float(top.values[name]) for top in tops for name in top.surface.likelihood.axes
        }
        self.stderr = {name: error for top in tops for name, error in top.stderr.items()}
        self.fixed = {name: v for name, v in self.params.items() if name not in self.stderr}
        self.log_likelihood = sum(top.height for top in tops)
        self.aic = 2 * len(self.stderr) - 2 * self.log_likelihood
        self.converged = all(top.converged for top in tops)
        self.at_boundary = [name for top in tops for name in top.at_bound]
        self.rule: Rule | None = self._settings(RULES, kinds.get("rule"))
        self.arrivals: Arrivals | None = self._settings(ARRIVALS, kinds.get("arrivals"))

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Profile-likelihood intervals of the fitted parameters. An open end is 0 or infinity."""
        # Any jump passes for none if it fades fast enough, and no jump may fade at any rate.
        unbounded = ("K", "beta") if self._may_lack_excitation() else ()
        inflations = dict.fromkeys(("mu", "K", "beta"), self.inflation)
        return {
            name: (0.0, math.inf)
            if name in unbounded
            else interval(term, name, self.level, inflations.get(name, 1.0))
            for term in self.peaks
            for name in term[0].surface.free
        }

    @property
    def undetermined(self) -> list[str]:
        """The fitted parameters whose intervals are open, other than at a valid value of 0."""
        axes = {n: a for term in self.peaks for n, a in term[0].surface.likelihood.axes.items()}
        return [
            name
            for name, (low, high) in self.intervals.items()
            if high == math.inf or low < axes[name].lowest
        ]

    @property
    def log_params(self) -> dict[str, float]:
        """The natural logarithms of the parameters."""
        return {name: math.log(v) if v else -math.inf for name, v in self.params.items()}

    @property
    def log_stderr(self) -> dict[str, float]:
        return {name: e / (self.params[name] or math.nan) for name, e in self.stderr.items()}

    @property
    def branching_ratio(self) -> float | None:
        """The mean number of events that one event sets off directly: K/beta."""
        return None if self.arrivals is None else self.arrivals.branching_ratio

    @cached_property
    def branching_interval(self) -> Interval | None:
        """The profile-likelihood interval of the branching ratio, for Hawkes arrivals."""
        if self._hawkes is None:
            return None
        K, beta = (self.intervals.get(name, (self.params[name],) * 2) for name in ("K", "beta"))
        highest = K[1] / beta[0] if beta[0] else math.inf if K[1] else 0.0
        if K[0] == 0 or "K" in self.fixed or "beta" in self.fixed:
            return K[0] / beta[1], highest
        low, high = ratio_interval(self._hawkes, self.peaks[0], self.level, self.inflation)
        return low, high if beta[0] else math.inf

    @property
    def gain_over_poisson(self) -> float | None:
        """What Hawkes arrivals add to the log-likelihood of the best constant rate."""
        if self._hawkes is None:
            return None
        return self.peaks[0][0].height - self._hawkes.poisson_height

    @property
    def notes(self) -> list[str]:
        """What a reader of the numbers must know: ties, boundaries, what the data can't tell."""
        return list(summary.notes(self))

    def table(self) -> pd.DataFrame:
        """A row a parameter: estimate, stderr, low, high, log_estimate, log_stderr and status."""
        columns = {
            "estimate": self.params,
            "stderr": self.stderr,
            "low": {name: low for name, (low, _) in self.intervals.items()},
            "high": {name: high for name, (_, high) in self.intervals.items()},
            "log_estimate": self.log_params,
            "log_stderr": self.log_stderr,
        }
        index = pd.Index(list(self.params), name="parameter")
        statuses = [summary.status(self, name) for name in self.params]
        return pd.DataFrame(columns, index, dtype=float).assign(status=statuses)

    def check(self, replicates: int = checks.REPLICATES, *, rng: Seed = 0) -> checks.Checks:
        """Compare the data with the fitted model, and with that many histories grown by it."""
        return checks.run_checks(self.observed, self.rule, self.arrivals, replicates, rng)

    def forecast(
        self, events: int | None = None, *, until: Moment = None, rng: Seed = None
    ) -> History:
        """The history, grown on by the fitted model for `events` more events or up to a time."""
        return forecast(self.observed, self.rule, self.arrivals, events, until, rng)

    def save(
        self,
        folder: str | Path,
        *,
        title: str = "A fitted model",
        checks: checks.Checks | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write report.html, fit.json and scenario.toml. The checks default to `self.check()`."""
        from hyperagents.inference.report import files  # Matplotlib is slow to import

        files.check_unused(Path(folder), files.FILES, overwrite)
        files.save(self, checks or self.check(), Path(folder), title)

    def __repr__(self) -> str:
        return summary.summary(self)

    @property
    def _hawkes(self) -> HawkesLikelihood | None:
        first_term = self.peaks[0][0].surface.likelihood
        return first_term if isinstance(first_term, HawkesLikelihood) else None

    @property
    def inflation(self) -> float:
        """The factor on the test behind the arrivals' intervals: above 1 in too short a window."""
        if self._hawkes is None or not self.params["K"]:
            return 1.0
        return short_windows.inflation(self.params, self.observed.duration)

    def _may_lack_excitation(self) -> bool:
        """Whether K and beta are both fitted, and K = 0 lies within K's interval."""
        if self._hawkes is None or {"K", "beta"} & set(self.fixed):
            return False
        mu = self.fixed.get("mu", self.n_events / self.observed.duration)
        steady = self._hawkes({**self.params, "mu": mu, "K": 0.0})
        return steady > floor_of(self.peaks[0][0], self.level, self.inflation)

    def _settings(self, kinds: Mapping[str, Any], kind: str | None) -> Any:
        if kind is None:
            return None
        return kinds[kind](**{name: self.params[name] for name in kinds[kind].parameters()})

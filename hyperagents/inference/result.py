"""The result of a fit."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from hyperagents.arrivals import Arrivals
from hyperagents.core.history import History
from hyperagents.core.streams import Seed
from hyperagents.inference.data.observation import Moment, Observation
from hyperagents.inference.forecast import forecast
from hyperagents.inference.likelihoods.findings import Findings
from hyperagents.inference.optimise.intervals import Interval, interval
from hyperagents.inference.optimise.search import Peak
from hyperagents.inference.report import checks, summary
from hyperagents.rules import Rule

Parts = Mapping[str, Any]  # the classes that are fitted, under "arrivals" and "rule"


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
        self, observed: Observation, parts: Parts, peaks: list[list[Peak]], level: float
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
        self.rule: Rule | None = self._fitted(parts.get("rule"))
        self.arrivals: Arrivals | None = self._fitted(parts.get("arrivals"))

    @property
    def findings(self) -> list[Findings]:
        """What each term of the likelihood has to say, the arrivals' first."""
        return [term[0].surface.likelihood.findings(self, term) for term in self.peaks]

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Profile-likelihood intervals of the fitted parameters. An open end is 0 or infinite."""
        intervals = {}
        for term in self.findings:
            surface, unbounded = term.peaks[0].surface, term.unbounded
            for name in surface.free:
                if name in unbounded:
                    intervals[name] = surface.likelihood.axes[name].open_end, math.inf
                else:
                    intervals[name] = interval(term.peaks, name, self.level, term.inflation)
        return intervals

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
        """The natural logarithms of the parameters. A negative one has NaN."""
        return {name: _logarithm(value) for name, value in self.params.items()}

    @property
    def log_stderr(self) -> dict[str, float]:
        positive = {name: v if v > 0 else math.nan for name, v in self.params.items()}
        return {name: error / positive[name] for name, error in self.stderr.items()}

    @property
    def branching_ratio(self) -> float | None:
        """The mean number of events that one event sets off directly: K/beta."""
        return None if self.arrivals is None else self.arrivals.branching_ratio

    @cached_property
    def branching_interval(self) -> Interval | None:
        """The profile-likelihood interval of the branching ratio, for Hawkes arrivals."""
        return self.findings[0].branching_interval

    @property
    def gain_over_poisson(self) -> float | None:
        """What Hawkes arrivals add to the log-likelihood of the best constant rate."""
        return self.findings[0].gain_over_poisson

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
    def inflation(self) -> float:
        """The factor on the test behind the arrivals' intervals: above 1 in too short a window."""
        return self.findings[0].inflation

    def _fitted(self, part: Any) -> Any:
        return part and part(**{name: self.params[name] for name in part.parameters()})


def _logarithm(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf if value == 0 else math.nan

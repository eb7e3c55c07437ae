"""The result of a fit."""

import math
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.random import Generator

from hyperagents.arrivals import Arrivals
from hyperagents.core.history import History
from hyperagents.core.parameters import Parameter
from hyperagents.core.streams import Seed, as_seed
from hyperagents.inference.assembly.findings import AssemblyFindings
from hyperagents.inference.choosing import doubt
from hyperagents.inference.choosing.choice import Choice
from hyperagents.inference.data.observation import Moment, Observation
from hyperagents.inference.estimate import FittedPart
from hyperagents.inference.forecast import CountRange, forecast, forecast_count
from hyperagents.inference.holdout import HeldOut, holdout_table
from hyperagents.inference.likelihoods.findings import Findings
from hyperagents.inference.optimise.intervals import Interval
from hyperagents.inference.report import checks, summary
from hyperagents.rules import Rule
from hyperagents.rules.assembly.mixture import SOURCES

LEVEL = Parameter(minimum=0.01, maximum=0.999999)


class Fit:
    """Maximum-likelihood estimates, how sure they are, and what to know about them.

    `print(fit)` shows it all. Rates are in the history's own unit of time: per day, for dates.

    Attributes
    ----------
    params, fixed
        The values of all parameters by name, and of those that were held. The levels of a trend
        and of cycles are in `arrivals`.
    matched
        The parameters that were set by matching simulations, and not by likelihood.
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
        self,
        observed: Observation,
        parts: Mapping[str, FittedPart],
        level: float,
        seed: int,
        choice: Choice | None = None,
        held_out: HeldOut | None = None,
    ) -> None:
        """`parts` has the "arrivals" first, and then the "rule", as far as they were fitted."""
        self.observed, self.parts, self.level, self.seed = observed, parts, level, seed
        self.choice, self.held_out = choice, held_out
        self._counts: dict[tuple[str, float, int], CountRange] = {}  # a report asks several times
        self.history, self.n_events = observed.history, observed.n_events
        self.start, self.end = observed.start, observed.end
        self.resolution = observed.resolution.step if observed.resolution else None
        self.estimates = terms = [term for part in parts.values() for term in part.estimates]
        self.params = {name: float(term.values[name]) for term in terms for name in term.shown}
        self._dropped = choice.dropped if choice else ()
        errors = {name: error for term in terms for name, error in term.stderr.items()}
        errors |= dict.fromkeys(self._dropped, math.nan)
        self.stderr = {name: errors[name] for name in self.params if name in errors}
        self.matched = [name for term in terms for name in term.matched]
        self.fixed = {n: v for n, v in self.params.items() if n not in [*errors, *self.matched]}
        self.log_likelihood = sum(term.top.height for term in terms)
        self.aic = 2 * sum(term.n_parameters for term in terms) - 2 * self.log_likelihood
        self.converged = all(term.top.converged for term in terms)
        at_bound = [*(name for term in terms for name in term.at_bound), *self._dropped[:1]]
        self.at_boundary = [name for name in self.params if name in at_bound]
        self.rule: Rule | None = parts["rule"].built() if "rule" in parts else None
        self.arrivals: Arrivals | None = parts["arrivals"].built() if "arrivals" in parts else None

    @cached_property
    def findings(self) -> list[Findings]:
        """What each term of the likelihood has to say, the arrivals' first."""
        return [term.likelihood.findings(self, term) for term in self.estimates]

    @cached_property
    def intervals(self) -> dict[str, Interval]:
        """Confidence intervals of the fitted parameters. An open end is 0 or infinite."""
        intervals = {name: ends for term in self.findings for name, ends in term.intervals.items()}
        if self.choice:
            for name, ends in self.findings[0].intervals.items():
                intervals[name] = doubt.parameter_interval(self, name, ends)
        return {name: intervals.get(name, (0.0, math.inf)) for name in self.stderr}

    @property
    def undetermined(self) -> list[str]:
        """The fitted parameters whose intervals hold every value, or are open but at a valid 0."""
        axes = {n: a for term in self.estimates for n, a in term.likelihood.axes.items()}
        return [
            name
            for name, (low, high) in self.intervals.items()
            if high == math.inf or low < axes[name].lowest or (low, high) == axes[name][1:]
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
        """The mean number of events that one event sets off directly: the sum of K/beta."""
        return None if self.arrivals is None else self.arrivals.branching_ratio

    @cached_property
    def branching_interval(self) -> Interval | None:
        """The confidence interval of the branching ratio, for self-exciting arrivals."""
        own = self.findings[0].branching_interval
        return doubt.ratio_interval(self, own) if own and self.choice else own

    @cached_property
    def close_fits(self) -> list["Fit"]:
        """Under "auto", the fits of the other arrivals that the data can't tell from these."""
        parts = self.choice.rival_parts() if self.choice else []
        return [Fit(self.observed, {"arrivals": part}, self.level, self.seed) for part in parts]

    @property
    def rivals(self) -> pd.DataFrame | None:
        """Under "auto", a row for the chosen arrivals and for each rival, with why it lost."""
        return self.choice.table() if self.choice else None

    @cached_property
    def holdout(self) -> pd.DataFrame | None:
        """With `holdout=`, the events that followed the window beside their forecasts."""
        return holdout_table(self, self.held_out) if self.held_out else None

    @property
    def shares(self) -> pd.Series:
        """For Assembly: the share of old members that each source explains. They sum to 1."""
        index = pd.Index(SOURCES, name="source")
        return pd.Series(self._assembly.estimate.explained, index, name="share")

    @property
    def sources(self) -> pd.DataFrame:
        """For Assembly: each source's `share` and its typical `memory` in events, with intervals.

        A memory that is longer than the data is infinite.
        """
        return self._assembly.sources.copy()

    def shares_by_period(self, periods: int | None = None) -> pd.DataFrame:
        """For Assembly: `shares`, fitted anew to periods with equally many events.

        A row has the period's `start` and `end` too. By default there are up to 6.
        """
        return self._assembly.shares_by_period(periods)

    def memberships(self) -> pd.DataFrame:
        """For Assembly: the incidences, each with its likeliest `source` and `probability`."""
        return self._assembly.memberships()

    @property
    def has_sources(self) -> bool:
        """Whether Assembly was fitted, to data with any old member."""
        return isinstance(self.findings[-1], AssemblyFindings) and self.shares.notna().all()

    @property
    def _assembly(self) -> AssemblyFindings:
        if not isinstance(self.findings[-1], AssemblyFindings):
            raise AttributeError('Only Assembly has sources. Fit it with rule="assembly".')
        return self.findings[-1]

    @property
    def gain_over_poisson(self) -> float | None:
        """What the arrivals add to the log-likelihood of the best constant rate."""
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
        return checks.run_checks(self, replicates, rng)

    def forecast(
        self, events: int | None = None, *, until: Moment = None, rng: Seed = None
    ) -> History:
        """The history, grown on by the fitted model for `events` more events or up to a time.

        Each seed draws its own parameters, as far as the data leaves them open.
        """
        return forecast(self, events, until, rng)

    def forecast_count(
        self, until: Moment, *, level: float | None = None, rng: Seed = 0
    ) -> CountRange:
        """The number of further events up to a time: `low`, `median` and `high`.

        The range allows for chance and for the estimates' uncertainty, at the fit's own level
        unless another is given. It takes the model to hold on, and a trend to stay where it ended.
        """
        level = self.level if level is None else LEVEL.check("level", level)
        key = str(until), level, as_seed(rng)
        if key not in self._counts:
            self._counts[key] = forecast_count(self, until, level, key[2])
        return self._counts[key]

    def drawn(self, role: str, rng: Generator) -> Any:
        """The "rule" or the "arrivals", with values drawn from the estimates' law."""
        part = self.parts[role]
        terms = (term for term in self.findings if term.estimate in part.estimates)
        draws = (term.estimate.law.draw(rng, term.inflation) for term in terms)
        return part.built({name: value for draw in draws for name, value in draw.items()})

    def save(
        self,
        folder: str | Path,
        *,
        title: str = "A fitted model",
        checks: checks.Checks | None = None,
        forecast: Moment = None,
        overwrite: bool = False,
    ) -> None:
        """Write report.html, fit.json and scenario.toml. The checks default to `self.check()`.

        With `forecast`, a time, they give the range of the number of events up to it, and
        forecast.hif.json has one history grown on to it.
        """
        from hyperagents.inference.report import files  # Matplotlib is slow to import

        files.check_unused(Path(folder), overwrite)
        future = None if forecast is None else self.forecast(until=forecast, rng=self.seed)
        files.save(self, checks or self.check(rng=self.seed), Path(folder), title, forecast)
        if future is not None:
            future.save(Path(folder, files.FORECAST_FILE))

    def __repr__(self) -> str:
        return summary.summary(self)

    @property
    def inflation(self) -> float:
        """The factor on the test behind the arrivals' intervals: above 1 in too short a window."""
        return self.findings[0].inflation


def _logarithm(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf if value == 0 else math.nan

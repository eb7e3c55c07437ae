"""Whether a fitted model reproduces its data."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike

from hyperagents.analysis.distributions import distribution
from hyperagents.arrivals import Arrivals
from hyperagents.core.history import History
from hyperagents.core.parameters import Parameter
from hyperagents.core.streams import Seed, as_seed, replicate_seed
from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Observation
from hyperagents.inference.report.attachment import attachment_tables, log_age_edges
from hyperagents.rules import Rule

REPLICATES = 79  # the second lowest and second highest of these leave out 5% of further runs
_RUNS_A_RANK = 40  # 2.5% on each side
_BINS_A_DECADE = 5
_REPLICATES = Parameter(minimum=2, maximum=100_000, whole=True)


@dataclass(frozen=True, eq=False)
class Checks:
    """The data beside the fitted model. What the model lacks a part for is None.

    Attributes
    ----------
    rescaled_gaps, ks_distance, ks_p_value
        The fitted intensity's integral over each gap between events, and the Kolmogorov–Smirnov
        test that these are exponential with mean 1, as they are under the right process. The
        parameters come from the same data, so the p-value errs on the high side.
    spread_share
        The share of gaps that were 0 before tied events were spread.
    degrees, sizes
        Log-binned P(k) and P(s): a row a bin, with `observed`, and `low`, `median` and `high` of
        the simulated histories. The band is a 95% band from 39 replicates up.
    attachment_by_degree, attachment_by_age
        How often old nodes in a bin join a hyperedge, as a multiple of what a uniform choice would
        give. It is measured without the model, in the data and in the simulated histories alike.
    """

    rescaled_gaps: Floats | None = None
    ks_distance: float | None = None
    ks_p_value: float | None = None
    spread_share: float = 0.0
    replicates: int = 0
    degrees: pd.DataFrame | None = None
    sizes: pd.DataFrame | None = None
    attachment_by_degree: pd.DataFrame | None = None
    attachment_by_age: pd.DataFrame | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: t for name, t in vars(self).items() if isinstance(t, pd.DataFrame)}

    @property
    def band_level(self) -> float:
        """The chance that a further simulated history lies in the band, in any one bin."""
        return 1 - 2 * (int(_left_out(self.replicates)) + 1) / (self.replicates + 1)

    @property
    def verdicts(self) -> dict[str, str]:
        """A sentence for each check."""
        sentences = {}
        if self.ks_p_value is not None:
            verdict = "don't follow" if self.ks_p_value < 0.05 else "are consistent with"
            p = f"p = {self.ks_p_value:.2g}" if self.ks_p_value > 1e-10 else "p < 1e-10"
            sentences["rescaled_gaps"] = (
                f"The gaps between events {verdict} the fitted arrivals "
                f"(KS distance {self.ks_distance:.3g}, {p})."
            )
            if self.ks_p_value >= 0.05 and self.spread_share > 0.5:
                sentences["rescaled_gaps"] += "\nThat says little: most gaps come from spreading."
        for name, table in self.tables.items():
            telling = table[(table["observed"] > 0) | (table["median"] > 0)]
            if len(telling) > 1:
                inside = telling["observed"].between(telling["low"], telling["high"]).sum()
                sentences[name] = (
                    f"{name.replace('_', ' ').capitalize()}: the data lies in the simulated band "
                    f"in {inside} of {len(telling)} bins."
                )
        return sentences

    @property
    def yardstick(self) -> str:
        """How to read the verdicts on the tables."""
        return (
            f"The bands come from {self.replicates:,} simulated histories. Under the right rule "
            f"they hold about {self.band_level:.0%} of bins."
        )

    def __repr__(self) -> str:
        return "\n".join([*self.verdicts.values(), *[self.yardstick] * bool(self.tables)])


def run_checks(
    observed: Observation, rule: Rule | None, arrivals: Arrivals | None, replicates: int, rng: Seed
) -> Checks:
    from scipy import stats  # slow to import

    replicates = _REPLICATES.check("replicates", replicates)
    checks = Checks()
    if arrivals is not None and len(gaps := rescaled_gaps(observed, arrivals)):
        test = stats.kstest(gaps, "expon")
        spread_share = observed.tied / observed.history.n_events
        checks = Checks(gaps, float(test.statistic), float(test.pvalue), spread_share)
    if rule is None:
        return checks
    edges, seed = log_age_edges(observed), as_seed(rng)
    ours = _measure(observed.history, observed.first, edges)
    runs = (_regrown(observed, rule, replicate_seed(seed, n + 1)) for n in range(replicates))
    theirs = [_measure(run, observed.first, edges) for run in runs]
    tables = {name: _banded(name, ours[name], [run[name] for run in theirs]) for name in ours}
    return replace(checks, replicates=replicates, **tables)


def rescaled_gaps(observed: Observation, arrivals: Arrivals) -> Floats:
    """The integral of the intensity from each event in the window to the next."""
    return arrivals.compensator(observed.times, observed.history.times)


@dataclass(frozen=True, eq=False)
class _Recorded(Arrivals):
    """Given times. What it remembers of its past is how many it has handed out."""

    kind = "recorded"
    times: Floats

    def new_state(self, past: Floats, now: float) -> int:
        return 0

    def draw(self, out: Floats, time: float, state: int, rng: Generator) -> int:
        self.times.take(np.arange(len(out)) + state, out=out, mode="clip")
        return state + len(out)

    def rates(self, at: Floats, times: Floats) -> Floats:
        return np.where(np.isin(at, self.times), math.inf, 0.0)

    def rate_integrals(self, moments: Floats, times: Floats) -> Floats:
        return np.diff(np.searchsorted(self.times, moments, side="right")).astype(float)


def _regrown(observed: Observation, rule: Rule, seed: int) -> History:
    """The window's events made anew by the rule. Their times stay, so only the rule is on trial."""
    from hyperagents.model.growth_model import GrowthModel  # Mesa is slow to import

    past = observed.history.at(event=observed.first - 1)
    start = replace(past, node_ids=None, hyperedge_ids=None, node_names=None)
    model = GrowthModel(rule, _Recorded(observed.times), rng=seed, start=start)
    model.grow(events=observed.n_events)
    return model.history


def _measure(history: History, first: int, age_edges: Floats) -> dict[str, pd.Series]:
    """Each measure by the first and last value of its bins."""

    def binned(values: np.ndarray) -> pd.Series:
        table = distribution(values, "log-binned", bins_a_decade=_BINS_A_DECADE)
        return table.set_index(["first", "last"])["probability"]

    by_degree, by_age = attachment_tables(history, first, age_edges)
    return {
        "degrees": binned(history.degrees()),
        "sizes": binned(history.sizes()),
        "attachment_by_degree": by_degree,
        "attachment_by_age": by_age,
    }


def _banded(name: str, observed: pd.Series, simulated: list[pd.Series]) -> pd.DataFrame:
    table = pd.concat([observed, *simulated], axis=1, ignore_index=True).sort_index()
    # An empty bin has probability 0, but no rate of attachment.
    table = table.dropna(subset=0) if name.startswith("attachment") else table.fillna(0.0)
    runs = table.drop(columns=0)
    lowest_first, known = np.sort(runs.to_numpy(float)), runs.count(axis=1).to_numpy()
    bins, rank = np.arange(len(table)), _left_out(known)
    columns = {
        "observed": table[0],
        "low": lowest_first[bins, rank],
        "median": lowest_first[bins, known // 2],
        "high": lowest_first[bins, known - 1 - rank],
    }
    return pd.DataFrame(columns).reset_index()


def _left_out(runs: ArrayLike) -> np.ndarray:
    """How many runs lie beyond the band on each side."""
    return np.maximum(np.add(runs, 1) // _RUNS_A_RANK - 1, 0)

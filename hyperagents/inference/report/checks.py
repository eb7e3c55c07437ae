"""Whether a fitted model reproduces its data."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import pandas as pd

from hyperagents.core.parameters import Parameter
from hyperagents.core.streams import Seed, as_seed
from hyperagents.core.tables import Floats
from hyperagents.inference.report import timing
from hyperagents.inference.report.structure import compare_structure, left_out
from hyperagents.inference.report.summary import wrapped
from hyperagents.inference.report.verdict import Verdict, show_p

if TYPE_CHECKING:
    from hyperagents.inference.result import Fit

REPLICATES = 79  # the second lowest and second highest of these leave out 5% of further runs
_REPLICATES = Parameter(minimum=2, maximum=100_000, whole=True)
_SUBJECTS = {
    "timing": "the timing",
    "who is chosen": "who is chosen",
    "hypergraph": "the hypergraph",
}


@dataclass(frozen=True, eq=False)
class Checks:
    """The data beside the fitted model. What the model lacks a part for is None.

    Attributes
    ----------
    holds
        A `Verdict` on "timing", "who is chosen" and "hypergraph": its `answer` is "yes", "no" or
        "unclear", and its `reason` gives the size of the misfit.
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
    groups
        A row for each measure of repeats, transitivity, hubs, recency and intersections, with
        `observed`, and the `low`, `median` and `high` of up to 19 simulated histories.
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
    holds: dict[str, Verdict] = field(default_factory=dict)
    seed: int = 0
    groups: pd.DataFrame | None = None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Those with a row a bin."""
        tables = {name: t for name, t in vars(self).items() if isinstance(t, pd.DataFrame)}
        return {name: table for name, table in tables.items() if name != "groups"}

    @property
    def band_level(self) -> float:
        """The chance that a further simulated history lies in the band, in any one bin."""
        return 1 - 2 * (int(left_out(self.replicates)) + 1) / (self.replicates + 1)

    @property
    def answers(self) -> list[str]:
        """A question and its answer for each verdict."""
        return [f"Does the model hold for {_SUBJECTS[s]}? {one}" for s, one in self.holds.items()]

    @property
    def verdicts(self) -> dict[str, str]:
        """A sentence for each check."""
        sentences = {}
        if self.ks_p_value is not None:
            verdict = "don't follow" if self.ks_p_value < 0.05 else "are consistent with"
            sentences["rescaled_gaps"] = (
                f"The gaps between events {verdict} the fitted arrivals "
                f"(KS distance {self.ks_distance:.3g}, {show_p(self.ks_p_value)})."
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
        return "\n".join(wrapped(answer) for answer in self.answers)


def run_checks(fit: "Fit", replicates: int, rng: Seed) -> Checks:
    replicates, seed = _REPLICATES.check("replicates", replicates), as_seed(rng)
    checks, observed = Checks(seed=seed), fit.observed
    if fit.arrivals is not None:
        arrivals = timing.arrivals_as_spread(fit)
        if len(gaps := timing.rescaled_gaps(observed, arrivals)):
            misfits = timing.misfits(observed, arrivals, gaps)
            distance, p_value, _ = misfits["gaps"]
            holds = {"timing": timing.timing_verdict(fit, misfits, seed)}
            spread_share = observed.tied / observed.history.n_events
            checks = Checks(gaps, distance, p_value, spread_share, holds=holds, seed=seed)
    if fit.rule is None:
        return checks
    tables, verdicts, groups = compare_structure(observed, fit.rule, replicates, seed)
    return replace(
        checks, replicates=replicates, holds=checks.holds | verdicts, groups=groups, **tables
    )

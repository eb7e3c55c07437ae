"""How often 95% intervals hold the truth. Run: python benchmarks/fitting_coverage.py [RUNS]

Width is the intervals' median width over the range of the middle 95% of estimates: 1 is ideal.
"""

import math
import sys

import numpy as np
import pandas as pd

import hyperagents as ha

HAWKES, EVENTS = ha.Hawkes(mu=1, K=0.5, beta=1), {"events": 3000}
CASES = [
    (ha.BAKernel(2), HAWKES, EVENTS),
    (ha.BAKernel(0.05), HAWKES, EVENTS),
    (ha.BAKernel(0.001), HAWKES, EVENTS),
    (ha.BAKernel(0), HAWKES, EVENTS),
    (ha.BipartiteBAKernel(1, 2.4), HAWKES, EVENTS),
    (ha.BipartiteBAKernel(0.001, 0.7), HAWKES, EVENTS),
    (ha.Teams(0.5, 1.5, 1.25, 0.5), HAWKES, EVENTS),
    (ha.Teams(0.5, 1.5, 0.8, 0.001), HAWKES, EVENTS),
    # The short, critical example of hawkesNet's page
    (ha.BAKernel(2, 0.0005), ha.Hawkes(0.5, 0.5, 0.5), {"until": 50}),
]


def run(rule: ha.Rule, arrivals: ha.Hawkes, stop: dict[str, int], seed: int) -> pd.DataFrame:
    model = ha.GrowthModel(rule, arrivals, rng=seed)
    model.grow(**stop)
    truth = rule.to_table() | arrivals.to_table() | {"K/beta": arrivals.branching_ratio}
    fixed = {"delta": truth["delta"]} if "delta" in truth else {}
    fit = ha.fit(model.history, rule.kind, end=model.clock, fixed=fixed)
    table = fit.table().drop(index=list(fixed), columns="status")
    table.loc["K/beta", ["estimate", "low", "high"]] = fit.branching_ratio, *fit.branching_interval
    return table.assign(truth=table.index.map(truth), converged=fit.converged)


def summarise(runs: pd.DataFrame) -> pd.Series:
    truth = runs["truth"].iloc[0]
    off = abs(runs["log_estimate"] - math.log(truth)) if truth else math.nan
    return pd.Series(
        {
            "covered": ((runs["low"] <= truth) & (truth <= runs["high"])).mean(),
            "width": (runs["high"] - runs["low"]).median()
            / np.ptp(runs["estimate"].quantile([0.025, 0.975])),
            "Wald's on the log scale": (off <= 1.96 * runs["log_stderr"]).mean() or math.nan,
            "converged": runs["converged"].mean(),
        }
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for number, (rule, arrivals, stop) in enumerate(CASES):
        seeds = range(number * count, (number + 1) * count)
        runs = pd.concat(run(rule, arrivals, stop, seed) for seed in seeds)
        print(f"\n{rule}, {arrivals}, {stop}, {count} runs")
        print(runs.groupby(level=0, sort=False).apply(summarise).round(3).to_string(na_rep="–"))

"""How often 95% intervals and forecasts hold the truth, under the fit's defaults.

Run: python benchmarks/fitting_coverage.py [RUNS] [WORD ...], where the words pick cases by name.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import hyperagents as ha

HAWKES = ha.Hawkes(mu=1, K=0.5, beta=1)
RISE = {"trend": (2, 10), "trend_times": (0, 365)}
WEEK = {"cycle": (10, 10, 10, 10, 10, 2, 2), "period": 7}
WAVES = {"trend": 3 + 2 * np.sin(np.arange(101) / 8), "trend_times": np.arange(101) * 3.65}
GROWTH = {"trend": np.exp(np.arange(101) / 33), "trend_times": np.arange(101) * 3.65}
JUMP = {"trend": (2, 10), "trend_times": (200, 200.001)}
NEW_YEAR = pd.Timestamp("2015-01-01")


def on_grid(step: float) -> Callable:
    return lambda history, rng: replace(
        history,
        event_times=np.floor(history.event_times / step) * step,
        end=np.floor(history.times[-1] / step) * step,
    )


def in_20_steps(history: ha.History, rng: np.random.Generator) -> ha.History:
    return on_grid(history.end / 19.999)(history, rng)


def days_of(history: ha.History) -> pd.DatetimeIndex:
    return NEW_YEAR + pd.to_timedelta(np.floor(history.times), "D")


def months_and_one_day(history: ha.History, rng: np.random.Generator) -> np.ndarray:
    days = days_of(history).to_numpy()
    dates, one = days.astype("datetime64[M]").astype(days.dtype), rng.integers(len(days))
    dates[one] = days[one]
    return dates


def local_midnights(history: ha.History, rng: np.random.Generator) -> pd.DatetimeIndex:
    return days_of(history).tz_localize("Europe/Berlin").tz_convert("UTC")


def some_years(history: ha.History, rng: np.random.Generator) -> np.ndarray:
    days = days_of(history).to_numpy()
    return np.where(rng.random(len(days)) < 0.15, days.astype("datetime64[Y]"), days)


@dataclass(frozen=True)
class Case:
    arrivals: ha.Arrivals
    until: float
    rule: ha.Rule | None = None
    recorded: Callable | None = None  # turns the exact history into the data
    fitted_as: str = "auto"
    forecasts: bool = False


CASES = {
    "no bursts: Poisson": Case(ha.Poisson(5), 365, forecasts=True),
    "no bursts: Poisson, as hawkes": Case(ha.Poisson(5), 365, fitted_as="hawkes"),
    "no bursts: a rise from 2 to 10": Case(ha.VaryingHawkes(6, **RISE), 365, forecasts=True),
    "no bursts: weekdays": Case(ha.VaryingHawkes(54 / 7, **WEEK), 365, forecasts=True),
    "no bursts: waves": Case(ha.VaryingHawkes(6, **WAVES), 365),
    "no bursts: an exponential rise": Case(ha.VaryingHawkes(6, **GROWTH), 365),
    "no bursts: a jump from 2 to 10": Case(ha.VaryingHawkes(6, **JUMP), 365),
    "no bursts: months, one with its day": Case(ha.Poisson(1), 3652, None, months_and_one_day),
    "no bursts: local midnights": Case(ha.Poisson(3), 1096, None, local_midnights),
    "no bursts: days, 15% only years": Case(ha.Poisson(2), 1826, None, some_years),
    "bursts on a rise": Case(ha.VaryingHawkes(6, 4, 10, **RISE), 365, forecasts=True),
    "bursts on weekdays": Case(ha.VaryingHawkes(54 / 7, 4, 10, **WEEK), 365, forecasts=True),
    "bursts on two time scales": Case(ha.VaryingHawkes(0.5, 5, 20, K2=0.3, beta2=1), 3000),
    "plain": Case(HAWKES, 300, forecasts=True),
    "plain: ratio 0.9": Case(ha.Hawkes(0.2, 0.9, 1), 2000),
    "plain: ba, beta_edges 2": Case(HAWKES, 1500, ha.BAKernel(2)),
    "plain: ba, beta_edges 0": Case(HAWKES, 1500, ha.BAKernel(0)),
    "plain: ba_bip": Case(HAWKES, 1500, ha.BipartiteBAKernel(1, 2.4)),
    "plain: teams": Case(HAWKES, 1500, ha.Teams(0.5, 1.5, 1.25, 0.5)),
    "critical, as in hawkesNet": Case(ha.Hawkes(0.5, 0.5, 0.5), 50, forecasts=True),
    "critical, as hawkes": Case(ha.Hawkes(0.5, 0.5, 0.5), 50, fitted_as="hawkes", forecasts=True),
    "rounded to 0.9/beta": Case(HAWKES, 2500, None, on_grid(0.9)),
    "rounded to 10/beta": Case(HAWKES, 2500, None, on_grid(10)),
    "rounded: teams on 20 times": Case(
        ha.Poisson(2), 1000, ha.Teams(0.5, 1.5, 1, 0.01), in_20_steps, "poisson"
    ),
}
AHEAD = 0.25  # of the window, for forecasts


def run(case: Case, seed: int) -> dict[str, float]:
    """Whether each interval holds the truth, and the estimate of the branching ratio."""
    model = ha.GrowthModel(case.rule or "M_RR", case.arrivals, rng=seed)
    model.grow(until=case.until)
    exact = model.history
    data = case.recorded(exact, np.random.default_rng(seed)) if case.recorded else exact
    fit = ha.fit(data, case.rule and case.rule.kind, case.fitted_as)
    truth = case.rule.to_table() if case.rule else {}
    if case.arrivals.branching_ratio:
        truth |= case.arrivals.to_table()
    ends = {name: fit.intervals[name] for name in truth if name in fit.intervals}
    if fit.branching_interval:
        truth["ratio"], ends["ratio"] = case.arrivals.branching_ratio, fit.branching_interval
    if case.forecasts:
        low, _, high = fit.forecast_count((1 + AHEAD) * case.until, rng=seed)
        model.grow(until=(1 + AHEAD) * case.until)
        truth["forecast"], ends["forecast"] = model.history.n_events - exact.n_events, (low, high)
    held = {name: 100.0 * (low <= truth[name] <= high) for name, (low, high) in ends.items()}
    low, high = fit.branching_interval or (0, 0)
    return held | {"estimate": fit.branching_ratio, "low": low, "high": high}


def main(count: int, words: list[str]) -> None:
    print(f"The share of {count} runs in which each interval holds the truth, in %\n")
    for number, (name, case) in enumerate(CASES.items()):
        if not words or any(word in name for word in words):
            started = time.process_time()
            runs = pd.DataFrame(run(case, number * 10_000 + seed) for seed in range(count))
            medians = [runs.pop(column).median() for column in ("estimate", "low", "high")]
            shares = ", ".join(f"{column} {share:.1f}" for column, share in runs.mean().items())
            print(f"{name}: {shares}")
            ratios = "  median ratio {:.2f} ({:.2f} to {:.2f})".format(*medians)
            print(f"{ratios}; {(time.process_time() - started) / count:.2f} s a run", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200, sys.argv[2:])

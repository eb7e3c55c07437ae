"""Assembly: its speed, its intervals, and how it does on data.

Run: python benchmarks/assembly.py [FILE ...]. With files of group data it measures those alone.
"""

import sys
from dataclasses import replace

import numpy as np
from copy_model import held_out_log_likelihood
from timing import compile_at_once, describe_machine, seconds

import hyperagents as ha

SHARES = ["anyone", "active", "partner", "closure", "repeat"]


def grown(rule: ha.Rule, events: int, seed: int = 1, start: object = None) -> ha.History:
    model = ha.GrowthModel(rule, rng=seed, start=start)
    model.grow(events=events)
    return model.history


def with_hub(history: ha.History) -> ha.History:
    """One more node, in every second hyperedge."""
    rows = history.incidences()[["hyperedge", "node", "time"]]
    hub = rows.drop_duplicates("hyperedge")[::2].assign(node=history.n_nodes)
    return ha.read(rows.merge(hub, how="outer"))


def with_crowd(rule: ha.Rule, events: int) -> ha.History:
    """A hyperedge of 5,000 old members, halfway."""
    crowd = ha.Assembly(team_size=5000, newcomers=0)
    return grown(rule, events // 2, start=grown(crowd, 1, start=grown(rule, events // 2)))


def speed() -> None:
    rule = ha.Assembly(memory=1000)
    ha.fit(grown(rule, 2000), "assembly", None)
    for name, one in {"defaults": ha.Assembly(), "memory 1000": rule}.items():
        print(f"10^6 events, {name}: {seconds(lambda one=one: grown(one, 10**6), 3):.2f} s")
    makers = {
        "plain": lambda events: grown(rule, events),
        "a hub in half of the events": lambda events: with_hub(grown(rule, events)),
        "a hyperedge of 5,000": lambda events: with_crowd(rule, events),
    }
    print("\n20,000 and 200,000 events")
    for name, make in makers.items():
        times = [_fit_and_growth(make(events)) for events in (20_000, 200_000)]
        for work, (small, large) in zip(("fit", "grow on"), np.transpose(times), strict=True):
            print(f"{name}, {work}: {small:.3f} s and {large:.3f} s, {large / small:.1f} times")


def _fit_and_growth(history: ha.History) -> tuple[float, float]:
    rule = ha.fit(history, "assembly", None).rule
    return (
        seconds(lambda: ha.fit(history, "assembly", None), 1),
        seconds(lambda: grown(rule, history.n_events, start=history), 3),
    )


def coverage(runs: int = 100) -> None:
    print(f"\nThe share of 95% intervals that hold the truth, in {runs} runs of 3,000 events")
    base = ha.Assembly(3, 0.25, 0.15, 0.25, 0.45, 0.15, repeat=0.2, memory=100)
    cases = {
        "memory 100": base,
        "endless memory": replace(base, memory=None),
        "no partners or repeats": ha.Assembly(3, 0.25, 0.5, 0.5, 0, 0, 0),
    }
    for name, rule in cases.items():
        fits = [ha.fit(grown(rule, 3000, seed), "assembly", None) for seed in range(runs)]
        shares = [
            np.mean(
                [fit.intervals[n][0] <= getattr(rule, n) <= fit.intervals[n][1] for fit in fits]
            )
            for n in SHARES
        ]
        ends = np.array([fit.sources.loc["active", ["memory_low", "memory_high"]] for fit in fits])
        memory = np.mean((ends[:, 0] <= (truth := rule.memory or np.inf)) & (truth <= ends[:, 1]))
        damped = np.mean([bool(fit.matched) for fit in fits])
        print(f"{name}: shares {np.round(shares, 2)}, memory {memory:.0%}, damped {damped:.0%}")


def on_data(path: str) -> None:
    history = ha.read(path)
    fit = ha.fit(history, "assembly", None)
    took = seconds(lambda: ha.fit(history, "assembly", None), 3)
    print(f"\n{path}: the fit takes {took:.2f} s, and damping is {fit.rule.damping}")
    print(ha.compare(history).drop(columns="rule").round(3).to_string())
    print(f"Hyperedge Copy Model: {held_out_log_likelihood(fit.history, 0.2):.3f}")
    print(fit.check(19).groups.round(3).to_string(), flush=True)


if __name__ == "__main__":
    compile_at_once()
    print(describe_machine("numba", "numpy"))
    for path in sys.argv[1:]:
        on_data(path)
    if not sys.argv[1:]:
        speed()
        coverage()

"""Fits, beside intensify, hawkesbook and a direct sum. Run: python benchmarks/fitting.py"""

from unittest import mock

import hawkesbook
import intensify
import numpy as np
from timing import describe_machine, seconds

import hyperagents as ha
from hyperagents.inference.likelihoods.ba_kernel import LinksLikelihood
from hyperagents.inference.likelihoods.base import Values

HAWKES = ha.Hawkes(mu=0.5, K=0.25, beta=0.5)


class DirectSum:
    """The links' log-likelihood, event by event, with NumPy over all old nodes."""

    def __init__(self, history: ha.History, delta: float) -> None:
        self.born, self.delta = history.times, delta
        self.members = np.split(history.node_of, history.incidences_after[1:-1])

    def __call__(self, values: Values) -> float:
        attraction, total = np.full(len(self.born), self.delta), 0.0
        for old, members in enumerate(self.members):
            linked = members[members < old]
            if old > 1:
                ages = self.born[old - 1] - self.born[:old]
                weights = attraction[:old] * np.exp(-values["beta_edges"] * ages)
                total += sum_of_coins(weights / weights.sum(), linked)
            attraction[linked] += 1
            attraction[old] += len(linked)
        return total


class TabulatedSum:
    """The same in one array, with a term for every event and old node. Its memory is quadratic.

    All that beta_edges leaves unchanged is computed once, outside the timing.
    """

    def __init__(self, history: ha.History, delta: float) -> None:
        born, attraction, ages, linked = history.times, [], [], []
        for event in range(3, history.n_events + 1):
            old, rows = event - 1, history.incidences_after[event - 1 : event + 1]
            attraction.append(np.bincount(history.node_of[: rows[0]], minlength=old) + delta)
            ages.append(born[old - 1] - born[:old])  # from the newest, so that none overflows
            linked.append(np.isin(np.arange(old), history.node_of[slice(*rows)]))
        self.lengths = np.array([len(row) for row in ages])
        self.firsts = self.lengths.cumsum() - self.lengths
        self.attraction, self.ages = np.concatenate(attraction), np.concatenate(ages)
        self.linked = np.flatnonzero(np.concatenate(linked))

    def __call__(self, values: Values) -> float:
        weights = self.attraction * np.exp(-values["beta_edges"] * self.ages)
        p = weights / np.repeat(np.add.reduceat(weights, self.firsts), self.lengths)
        return sum_of_coins(p, self.linked)


def sum_of_coins(p: np.ndarray, linked: np.ndarray) -> float:
    terms = np.log1p(-p)
    terms[linked] = np.log(p[linked])
    return terms.sum()


def grown(rule: ha.Rule, events: int) -> ha.History:
    model = ha.GrowthModel(rule, HAWKES, rng=1)
    model.grow(events=events)
    return model.history


def hawkes() -> None:
    times = HAWKES.simulate(events=10**6, rng=1)
    end = times[-1]

    # The peers need a start, and both get the same.
    def by_intensify() -> float:
        model = intensify.Hawkes(mu=1.0, kernel=intensify.ExponentialKernel(alpha=0.3, beta=1.0))
        return model.fit(times, T=end).log_likelihood

    def by_hawkesbook() -> float:
        found = hawkesbook.exp_mle(times, end, np.array([1.0, 0.3, 1.0]))
        return hawkesbook.exp_log_likelihood(times, end, found)

    def with_intervals() -> float:
        fit = ha.fit(times, None, "hawkes", start=0)
        return fit.intervals and fit.log_likelihood

    contenders = {
        "hyperagents, with standard errors": lambda: (
            ha.fit(times, None, "hawkes", start=0).log_likelihood
        ),
        "hyperagents, with intervals too": with_intervals,
        "intensify, with standard errors": by_intensify,
        "hawkesbook": by_hawkesbook,
    }
    print("\nHawkes arrivals, 1,000,000 events")
    for name, fit in contenders.items():
        height = fit()
        print(f"  {name:<36}{seconds(fit, 3):7.3f} s   log-likelihood {height:.3f}")


def two_exponentials() -> None:
    times = ha.VaryingHawkes(0.1, 5, 20, K2=0.25, beta2=1).simulate(until=10**5, rng=1)
    shape = ha.VaryingHawkes(0.2, 3, 10, K2=0.6, beta2=2)  # the start of both

    def by_intensify() -> float:
        kernel = intensify.SumExponentialKernel([0.3, 0.3], [10.0, 2.0])
        return intensify.Hawkes(mu=0.2, kernel=kernel).fit(times, T=1e5).log_likelihood

    contenders = {
        "hyperagents": lambda: ha.fit(times, None, shape, start=0, end=1e5).log_likelihood,
        "hyperagents, auto": lambda: ha.fit(times, start=0, end=1e5).log_likelihood,
        "intensify": by_intensify,
    }
    print(f"\nTwo exponentials, {len(times):,} events")
    for name, fit in contenders.items():
        height = fit()
        print(f"  {name:<36}{seconds(fit):7.3f} s   log-likelihood {height:.3f}")


def auto() -> None:
    print("\nThe default, auto: the fit, and the fit with all its intervals")
    for events in (30_000, 10**6):
        rich = ha.VaryingHawkes(
            *(events / 2000, 200, 1000, [1, 4, 2, 3], [0, 300, 600, 1000]),
            *([1, 1, 4, 6, 5, 3], 1, 0, [3, 3, 3, 3, 3, 1, 1], 7),
            K2=15,
            beta2=50,
        )
        plain = HAWKES.simulate(events=events, rng=1)
        cases = {
            "Poisson": ha.Poisson().simulate(events=events, rng=1),
            "plain Hawkes": plain,
            "plain Hawkes, rounded to 1/beta": np.floor(plain * HAWKES.beta),
            "a trend, two cycles, two time scales": rich.simulate(events=events, rng=1),
        }
        for name, times in cases.items():
            repeats = 3 if events < 10**5 else 1
            alone = seconds(lambda times=times: ha.fit(times), repeats)
            in_all = seconds(lambda times=times: str(ha.fit(times)), repeats)
            print(f"  {events:,} events, {name}: {alone:.2f} s and {in_all:.2f} s", flush=True)


def ba_kernel(beta_edges: float) -> None:
    rule = ha.BAKernel(beta_edges)
    small, medium, large = (grown(rule, events) for events in (2000, 10**5, 10**6))
    print(f"\nThe BA kernel with beta_edges = {beta_edges:g}, and Hawkes arrivals")
    estimate = ha.fit(small, "ba", "hawkes").params["beta_edges"]
    ours = seconds(lambda: [ha.fit(small, "ba", "hawkes") for _ in range(20)]) / 20
    print(f"  2,000 events: {1000 * ours:.2f} ms, estimate {estimate:.6g}")
    for direct_sum in (DirectSum, TabulatedSum):
        stand_in = direct_sum(small, rule.delta)
        with mock.patch.object(LinksLikelihood, "__call__", stand_in), np.errstate(all="ignore"):
            estimate = ha.fit(small, "ba", "hawkes").params["beta_edges"]
            theirs = seconds(lambda: ha.fit(small, "ba", "hawkes"), 3)
        name = direct_sum.__name__
        print(f"    on a {name}: {theirs:.2f} s, estimate {estimate:.6g}: {theirs / ours:.0f}×")
    at_medium, at_large = (
        seconds(lambda h=h: ha.fit(h, "ba", "hawkes"), 3) for h in (medium, large)
    )
    growth = at_large / at_medium
    print(f"  10^5 events {at_medium:.3f} s; 10^6 events {at_large:.2f} s: {growth:.1f}×")


def teams() -> None:
    history = grown(ha.Teams(0.5, 1.5, 1.0, 0.05), 10**5)
    ha.fit(history.at(event=100), "teams")
    print(f"\nTeams, 10^5 events: {seconds(lambda: ha.fit(history, 'teams', 'hawkes'), 3):.2f} s")


def without_excitation() -> None:
    times = ha.Poisson().simulate(events=10**6, rng=1)
    taken = seconds(lambda: ha.fit(times, None, "hawkes").intervals, 1)
    print(f"\nPoisson data fitted as Hawkes, 10^6 events, with intervals: {taken:.2f} s")


def power_law() -> None:
    values = np.floor(1e6 * (1 + np.random.default_rng(1).pareto(1.5, 10**5)))
    taken = seconds(lambda: ha.fit_power_law(values), 3)
    print(f"\nA power law, {len(np.unique(values)):,} different values: {taken:.2f} s")


if __name__ == "__main__":
    print(describe_machine("numba", "numpy", "intensify", "hawkesbook"))
    hawkes()
    two_exponentials()
    auto()
    for ageing in (0, 0.05, 2):
        ba_kernel(ageing)
    teams()
    without_excitation()
    power_law()

"""Hawkes times alone, beside hawkesbook and hawkes-rs."""

from collections.abc import Callable, Sized

import hawkesbook
import numpy as np
from hawkes import univariate
from timing import compile_at_once, describe_machine, seconds

import hyperagents as ha


def contenders(ratio: float, events: int) -> dict[str, Callable[[], Sized]]:
    mu, beta = 1 - ratio, 1.0  # so that the mean rate is 1
    theta, until = np.array([mu, ratio * beta, beta]), float(events)
    ours, theirs = ha.Hawkes(*theta), univariate.Parameters(mu, ratio, beta)
    return {
        "hyperagents": lambda: ours.simulate(until=until, rng=1),
        "hawkesbook, thinning": lambda: hawkesbook.exp_simulate_by_thinning(theta, until),
        "hawkesbook, composition": lambda: hawkesbook.exp_simulate_by_composition(theta, events),
        "hawkes-rs": lambda: univariate.simulate(theirs, until, 1),
    }


def events_a_second(simulate: Callable[[], Sized], calls: int) -> float:
    simulate()
    counts: list[int] = []
    time = seconds(lambda: counts.extend(len(simulate()) for _ in range(calls)))
    return float(np.mean(counts)) * calls / time


def main() -> None:
    compile_at_once()
    print(describe_machine("numba", "hawkesbook", "hawkes-rs"), "\nMillion events a second\n")
    for events in (10**3, 10**4, 10**6):
        for ratio in (0.05, 0.5, 0.95):
            speeds = (
                f"{name} {events_a_second(simulate, 10**6 // events) / 1e6:.0f}"
                for name, simulate in contenders(ratio, events).items()
            )
            print(f"{events:,} events, branching ratio {ratio}: {'; '.join(speeds)}")


if __name__ == "__main__":
    main()

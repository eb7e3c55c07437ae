"""Growth in bulk, beside NetworKit's generator of ordinary graphs. It needs 5 GB."""

import resource
import sys

import networkit
from timing import compile_at_once, describe_machine, in_fresh_process, seconds

import hyperagents as ha

HAWKES = ha.Hawkes(mu=0.5, K=0.25, beta=0.5)
CONTENDERS = {
    "M_PP": ("M_PP", None),
    "C_PR": ("C_PR", None),
    **{f"BA kernel, beta_edges {beta}": (ha.BAKernel(beta), HAWKES) for beta in (0, 0.05, 2)},
}


def grow(rule: ha.Rule | str, arrivals: ha.Arrivals | None, events: int) -> ha.History:
    model = ha.GrowthModel(rule, arrivals, rng=1)
    model.grow(events=events)
    return model.history


def time_growth(name: str, events: int, repeats: int = 5) -> float:
    grow(*CONTENDERS[name], 1000)
    return seconds(lambda: grow(*CONTENDERS[name], events), repeats)


def time_networkit(nodes: int) -> float:
    networkit.setNumberOfThreads(1)
    return seconds(lambda: networkit.generators.BarabasiAlbertGenerator(2, nodes).generate())


def time_and_peak_gb(events: int) -> tuple[float, float]:
    time = time_growth("M_PP", events, repeats=1)
    kilobytes = 1 if sys.platform == "darwin" else 1024
    return time, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * kilobytes / 1e9


def main() -> None:
    compile_at_once()
    print(describe_machine("numba", "networkit"), "\nWarm, building the model included\n")
    time, peak = in_fresh_process(time_and_peak_gb, 10**8)
    print(f"100,000,000 events of M_PP: {time:.1f} s, and the process peaks at {peak:.1f} GB")
    for events in (10**6, 10**7):
        peer = time_networkit(events)
        print(f"\nNetworKit, {events:,} nodes with 2 links each, one thread: {peer:.3f} s")
        for name in CONTENDERS:
            ours = time_growth(name, events)
            print(f"  {name}: {ours:.3f} s, {peer / ours:.2f}× as fast")


if __name__ == "__main__":
    main()

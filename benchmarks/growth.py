"""Growth, beside plain Mesa and NetworKit. Run: python benchmarks/growth.py [EVENTS]"""

import resource
import sys

import networkit
from plain_mesa import PlainModel
from timing import describe_machine, in_fresh_process, seconds

import hyperagents as ha

HAWKES = ha.Hawkes(mu=0.5, K=0.25, beta=0.5)


def grow(rule: ha.Rule | str, events: int, arrivals: ha.Arrivals | None = None) -> ha.GrowthModel:
    model = ha.GrowthModel(rule, arrivals, rng=1)
    model.grow(events=events)
    return model


def time_growth(rule: ha.Rule | str, events: int, arrivals: ha.Arrivals | None = None) -> float:
    grow(rule, events, arrivals)
    return seconds(lambda: grow(rule, events, arrivals))


def time_networkit(nodes: int) -> float:
    networkit.setNumberOfThreads(1)
    return seconds(lambda: networkit.generators.BarabasiAlbertGenerator(2, nodes).generate())


def time_steps(contender: str, kind: str, events: int) -> float:
    def run(steps: int) -> object:
        model = (PlainModel if contender == "plain" else ha.GrowthModel)(kind, rng=1)
        if contender == "agents":
            assert len(model.agents) == 3  # from now on every agent is made at birth
        for _ in range(steps):
            model.step()
        return model

    run(1000)
    return seconds(lambda: run(events), repeats=1)


def peak_gb(events: int) -> float:
    grow("M_PP", events)
    kilobytes = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * kilobytes / 1e9


def main(events: int) -> None:
    print(describe_machine("mesa", "numba", "networkit"))
    print(f"{events:,} events, warm, building the model included\n")
    peak = in_fresh_process(peak_gb, 10 * events)
    print(f"M_PP, ten times the events, peak of the whole process: {peak:.2f} GB")
    peer = time_networkit(events)
    print(f"NetworKit's BA generator, 2 links a node, one thread: {peer:.3f} s\n")
    for kind in ("M_PP", "C_PR"):
        plain = in_fresh_process(time_steps, "plain", kind, events)
        print(f"{kind}, plain Mesa: {plain:.1f} s")
        ours = time_growth(kind, events)
        print(
            f"  grow(): {ours:.3f} s, {plain / ours:.0f}× plain Mesa, {peer / ours:.1f}× NetworKit"
        )
        for contender, label in (("lazy", "no agent asked for"), ("agents", "every agent made")):
            ours = in_fresh_process(time_steps, contender, kind, events)
            print(f"  step(), {label}: {ours:.1f} s, {plain / ours:.2f}× plain Mesa")
    print()
    for beta_edges in (0, 0.05, 2):
        ours = time_growth(ha.BAKernel(beta_edges), events, HAWKES)
        print(
            f"BA kernel, beta_edges {beta_edges}: {ours:.3f} s, {ours / peer:.1f}× NetworKit's time"
        )
    print()
    for rule in (ha.RohGoh("M_PP"), ha.RohGoh("C_PR"), ha.BAKernel(0), ha.BAKernel(2)):
        ratio = time_growth(rule, 10 * events) / time_growth(rule, events)
        print(f"{rule}: ten times the events take {ratio:.1f}× the time")


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**6)

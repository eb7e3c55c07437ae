"""Snapshots beside HyperNetX's own construction, and a history's calls at two sizes."""

import io
import warnings
from contextlib import suppress
from dataclasses import replace
from functools import partial

import hypernetx
import numpy as np
from matplotlib.figure import Figure
from timing import compile_at_once, describe_machine, seconds

import hyperagents as ha

HAWKES = ha.Hawkes(mu=0.5, K=0.25, beta=0.5)


def grown(rule: ha.Rule | str, events: int, start: ha.History | None = None) -> ha.History:
    model = ha.GrowthModel(rule, rng=1, start=start)
    model.grow(events=events)
    return model.history


def tied_with_long_ids(events: int) -> ha.History:
    history = grown("M_PR", events)
    ids = np.array([f"{number:0200}" for number in range(history.n_nodes)], object)
    times = np.zeros(events + 1)
    return replace(history, event_times=times, end=0.0, node_ids=ids, hyperedge_ids=ids)


def plotted(plot, history: ha.History, **options) -> None:
    figure = Figure()
    plot(history, ax=figure.subplots(), **options)
    figure.savefig(io.BytesIO())


def refused(history: ha.History) -> None:
    with suppress(ValueError):
        history.to_networkx("line", max_links=1000)


SHAPES = {
    "C_PP": partial(grown, "C_PP"),
    "lifetimes": lambda events: grown(ha.RohGoh("C_PR", node_lifetime=events / 3), events),
    "ties, long ids": tied_with_long_ids,
}
CALLS = {
    "at()": lambda history: history.at(time=history.end / 2),
    "degrees()": ha.History.degrees,
    "nodes()": ha.History.nodes,
    "incidences()": ha.History.incidences,
    "events()": ha.History.events,
    "plot_degrees()": partial(plotted, ha.plot_degrees),
    "plot_arrivals()": partial(plotted, ha.plot_arrivals, arrivals=HAWKES),
    "as a start": partial(grown, "M_PP", 100),
    "refusing a line graph": refused,
}


def time_call(call, history: ha.History) -> float:
    return seconds(lambda: call(replace(history)), repeats=3)  # a copy has nothing cached


def snapshots() -> None:
    for rule, events in (("M_PP", 100), ("M_PP", 30_000), ("C_PP", 10_000), ("ba", 30_000)):
        history = grown(rule, events)
        table = history.incidences()[["hyperedge", "node"]]
        peer, ours = seconds(partial(hypernetx.Hypergraph, table)), seconds(history.to_hypernetx)
        print(
            f"{rule}, {len(table):,} incidences: to_hypernetx() {ours:.3f} s, "
            f"from a ready DataFrame {peer:.3f} s, {ours / peer:.2f}× the time"
        )


def main() -> None:
    compile_at_once()
    print(describe_machine("hypernetx", "pandas"), "\n")
    warnings.simplefilter("ignore", ha.SnapshotWarning)
    snapshots()
    for shape, make in SHAPES.items():
        usual, large = make(10**5), make(10**6)
        print(f"\n{shape}: {len(usual.node_of):,} and {len(large.node_of):,} incidences")
        for name, call in CALLS.items():
            times = (f"{time_call(call, history) * 1000:.1f} ms" for history in (usual, large))
            print(f"  {name}: {' and '.join(times)}")


if __name__ == "__main__":
    main()

"""Stepping and making agents, beside plain Mesa. Run: python benchmarks/agents.py [EVENTS]"""

import gc
import sys

import mesa
from plain_mesa import PlainModel
from timing import compile_at_once, describe_machine, in_fresh_process, seconds

import hyperagents as ha


class Person(ha.NodeAgent):
    def __init__(self, model: ha.GrowthModel) -> None:
        super().__init__(model)
        self.informed = False


class BareModel(mesa.Model):
    """What Mesa alone costs: as many agents an event, which do and hold nothing."""

    def __init__(self, kind: str) -> None:
        super().__init__(rng=1)
        self.agents_an_event = range(3 if kind[0] == "C" else 2)

    def step(self) -> None:
        for _ in self.agents_an_event:
            mesa.Agent(self)


def stepped(model: mesa.Model, events: int) -> mesa.Model:
    for _ in range(events):
        model.step()
    return model


def grown(model: ha.GrowthModel, events: int) -> ha.GrowthModel:
    model.grow(events=events)
    gc.collect()  # grow() puts off full collections, so charge it for one
    return model


def awake(kind: str) -> ha.GrowthModel:
    model = ha.GrowthModel(kind, rng=1)
    assert len(model.agents) == 3  # from now on every agent is made
    return model


CONTENDERS = {
    "plain Mesa": (lambda kind: PlainModel(kind, rng=1), stepped),
    "step(), no agent asked for": (lambda kind: ha.GrowthModel(kind, rng=1), stepped),
    "grow(), every agent made": (awake, grown),
    "grow(), a class of one's own": (
        lambda kind: ha.GrowthModel(kind, rng=1, node_class=Person),
        grown,
    ),
    "step(), every agent made": (awake, stepped),
    "empty Mesa agents and no hypergraph": (BareModel, stepped),
}


def time_run(name: str, kind: str, events: int) -> float:
    build, run = CONTENDERS[name]
    run(build(kind), 1000)
    return seconds(lambda: run(build(kind), events), repeats=1)


def main(events: int) -> None:
    compile_at_once()
    print(describe_machine("mesa"), f"\n{events:,} events, warm, building the model included")
    for kind in ("M_PP", "C_PR"):
        print(f"\n{kind}")
        times = {name: in_fresh_process(time_run, name, kind, events) for name in CONTENDERS}
        for name, time in times.items():
            print(f"  {name}: {time:.1f} s, {times['plain Mesa'] / time:.2f}× as fast")


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**6)

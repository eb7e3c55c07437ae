"""Roh and Goh's rule as a competent Mesa user would write it: the baseline of the benchmarks.

Every choice takes constant time, since a list holds each node once for each of its hyperedges,
and another each hyperedge once for each of its members.
"""

from collections import Counter

import mesa


class Node(mesa.Agent):
    def __init__(self, model: "PlainModel") -> None:
        super().__init__(model)
        self.born = model.clock
        self.hyperedges: list[Hyperedge] = []
        model.nodes.append(self)


class Hyperedge(mesa.Agent):
    def __init__(self, model: "PlainModel", members: list[Node]) -> None:
        super().__init__(model)
        self.born = model.clock
        self.members: list[Node] = []
        model.hyperedges.append(self)
        for node in members:
            self.add(node)

    def add(self, node: Node) -> None:
        self.members.append(node)
        node.hyperedges.append(self)
        self.model.node_stubs.append(node)
        self.model.hyperedge_stubs.append(self)


class PlainModel(mesa.Model):
    def __init__(self, kind: str = "M_PP", rng: int | None = None) -> None:
        super().__init__(rng=rng)
        self.clock = 0
        self.copies = kind[0] == "C"
        self.nodes: list[Node] = []
        self.hyperedges: list[Hyperedge] = []
        self.node_stubs: list[Node] = []
        self.hyperedge_stubs: list[Hyperedge] = []
        self.node_urn = self.node_stubs if kind[2] == "P" else self.nodes
        self.hyperedge_urn = self.hyperedge_stubs if kind[3] == "P" else self.hyperedges
        Hyperedge(self, [Node(self), Node(self)])

    def step(self) -> None:
        self.clock += 1
        node = self.random.choice(self.node_urn)
        hyperedge = self.random.choice(self.hyperedge_urn)
        newcomer = Node(self)
        Hyperedge(self, [node, newcomer])
        if self.copies:
            Hyperedge(self, [*hyperedge.members, newcomer])
        else:
            hyperedge.add(newcomer)


class MeasuredModel(PlainModel):
    """For `batch_run`. It takes a sweep's default measures once, at its end."""

    def __init__(self, kind: str, events: int, replicate: int) -> None:
        super().__init__(kind, rng=replicate)
        self.events = events
        self.datacollector = mesa.DataCollector({"degrees": tally_degrees, "sizes": tally_sizes})

    def step(self) -> None:
        """All events in one step, which spares `batch_run` a collection after each."""
        for _ in range(self.events):
            super().step()
        self.datacollector.collect(self)
        self.running = False


def tally_degrees(model: PlainModel) -> Counter[int]:
    return Counter(len(node.hyperedges) for node in model.nodes)


def tally_sizes(model: PlainModel) -> Counter[int]:
    return Counter(len(hyperedge.members) for hyperedge in model.hyperedges)

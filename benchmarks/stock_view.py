"""Mesa's stock network view of a growing hypergraph, as the peer of `benchmarks/live_page.py`."""

import os

import networkx as nx
from mesa.space import NetworkGrid
from mesa.visualization import SolaraViz, make_space_component

import hyperagents as ha
from hyperagents.app import keep_solara_offline


class OnNetwork(ha.GrowthModel):
    """Mesa draws graphs only, so this keeps the clique graph in a `NetworkGrid`."""

    def __init__(self, rng=1):
        super().__init__("C_PR", rng=rng)
        self.grow(events=int(os.environ.get("NODES", 1000)))
        self.place_agents()

    def step(self):
        super().step()
        self.place_agents()

    def place_agents(self):
        self.grid = NetworkGrid(nx.Graph(self.history.to_networkx("clique").edges))
        for node in self.nodes:
            node.pos = None
            self.grid.place_agent(node, node.index)


keep_solara_offline()
view = make_space_component(lambda agent: {"size": 10})
page = SolaraViz(OnNetwork(), components=[view], play_interval=1)

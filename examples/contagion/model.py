"""Group contagion in a growing hypergraph, where the infected attract fewer newcomers."""

from agents import Group, Person

import hyperagents as ha


class Contagion(ha.GrowthModel):
    """Five newcomers arrive in a day, on average, and people and groups step once a day.

    `infectivity` and `recovery` are chances a day, and `imported` is the share of newcomers who
    arrive infected. `appeal` is the factor on an infected person's chance of being chosen.
    """

    def __init__(self, infectivity=0.04, recovery=0.15, imported=0.05, appeal=0.1, rng=1):
        super().__init__(
            "M_PP",
            ha.Poisson(5),
            rng=rng,
            node_class=Person,
            hyperedge_class=Group,
            model_reporters={"share infected": "share_infected"},
            collect_every=5,
        )
        self.infectivity, self.recovery = infectivity, recovery
        self.imported, self.appeal = imported, appeal

    def step(self):
        self.grow(events=5)

    @property
    def share_infected(self):
        return sum(self.nodes.get("infected")) / self.n_nodes

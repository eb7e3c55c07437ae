"""Group contagion in a growing hypergraph, where the infected attract fewer newcomers."""

from agents import Person

import hyperagents as ha


class Contagion(ha.GrowthModel):
    """Five newcomers arrive in a day, on average.

    `infection` and `recovery` are rates a day, and the pressure in a group grows with the square
    of its infected members. `imported` is the share of newcomers who arrive infected. `appeal` is
    the factor on an infected person's chance of being chosen.
    """

    def __init__(self, infection=0.04, recovery=0.15, imported=0.05, appeal=0.1, rng=1):
        super().__init__(
            "M_PP",
            ha.Poisson(5),
            rng=rng,
            node_class=Person,
            dynamics=ha.Contagion(infection, recovery, exponent=2, imported=imported),
            model_reporters={"share infected": "share_infected"},
            collect_every=5,
        )
        self.infection, self.recovery, self.appeal = infection, recovery, appeal

    def step(self):
        self.grow(events=5)

    @property
    def share_infected(self):
        return self.nodes.get("state").count("I") / self.n_nodes

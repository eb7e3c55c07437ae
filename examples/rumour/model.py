"""A rumour spreads through the groups of a growing hypergraph."""

import hyperagents as ha


class Person(ha.NodeAgent):
    def on_birth(self):
        self.informed = self.index == 0

    def step(self):
        if self.informed and self.random.random() < self.model.talkativeness:
            self.random.choice(list(self.hyperedges)).members.set("informed", True)


class Rumour(ha.GrowthModel):
    def __init__(self, rule="M_PP", talkativeness=0.03, rng=1):
        super().__init__(rule, rng=rng, node_class=Person, model_reporters={"informed": "informed"})
        self.talkativeness = talkativeness

    @property
    def informed(self):
        return sum(self.nodes.get("informed"))

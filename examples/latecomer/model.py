"""A fit latecomer overtakes the hubs that had a head start."""

from agents import Firm

import hyperagents as ha


class Market(ha.GrowthModel):
    """Newcomers choose a partner by degree times fitness. One has `advantage` times the fitness."""

    def __init__(self, advantage=8, firms_before=100, rng=1):
        super().__init__(
            "M_PR",
            rng=rng,
            node_class=Firm,
            model_reporters={"latecomer": "latecomer_degree", "best rival": "rival_degree"},
            collect_every=10,
        )
        self.advantage, self.firms_before = advantage, firms_before

    def step(self):
        self.grow(events=10)

    @property
    def latecomer_degree(self):
        return sum(firm.degree for firm in self.nodes if firm.latecomer)

    @property
    def rival_degree(self):
        return max(firm.degree for firm in self.nodes if not firm.latecomer)

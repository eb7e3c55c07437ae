"""Homophily: newcomers join any group, and moving alone sorts people by opinion."""

from statistics import fmean

from agents import Person

import hyperagents as ha


def join_or_found(event):
    if event.rng.random() < 0.15:
        event.add_hyperedge([event.newcomer, event.choose_node()])
    else:
        event.join(event.newcomer, event.choose_hyperedge())


class Homophily(ha.GrowthModel):
    """`tolerance` is how far a group's mean opinion may be from a member's own."""

    def __init__(self, tolerance=0.15, rng=1):
        super().__init__(
            ha.CustomRule(add=[join_or_found]),
            rng=rng,
            node_class=Person,
            step_interval=5,
            model_reporters={"disagreement": "disagreement"},
            collect_every=5,
        )
        self.tolerance = tolerance

    def step(self):
        self.grow(events=5)

    @property
    def disagreement(self):
        return fmean(one.distance(group) for one in self.nodes for group in one.hyperedges)

"""People who leave a group that is too unlike them, for one that suits them better."""

from statistics import fmean

import hyperagents as ha


class Person(ha.NodeAgent):
    opinion = ha.Attribute(lambda rng: rng.random())
    moves = ha.Attribute(0)

    def step(self):
        worst = max(self.hyperedges, key=self.distance)
        if not self.likes(worst) and (better := self.model.choose_hyperedge(weight=self.likes)):
            self.join(better)
            self.leave(worst)
            self.moves += 1

    def distance(self, group):
        return abs(self.opinion - fmean(group.members.get("opinion")))

    def likes(self, group):
        return self.distance(group) <= self.model.tolerance

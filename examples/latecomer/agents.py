"""Firms that are all alike, but for one."""

import hyperagents as ha


class Firm(ha.NodeAgent):
    def on_birth(self):
        if self.latecomer:
            self.fitness = self.model.advantage

    @property
    def latecomer(self):
        return self.index == self.model.firms_before

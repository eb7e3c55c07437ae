"""Firms that are all alike, but for one."""

import hyperagents as ha


class Firm(ha.NodeAgent):
    latecomer = ha.Attribute(False)

    def on_birth(self):
        if self.index == self.model.firms_before:
            self.latecomer, self.fitness = True, self.model.advantage

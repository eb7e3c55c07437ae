"""People, who fall ill and recover, and the groups in which they infect each other."""

import hyperagents as ha


class Person(ha.NodeAgent):
    infected = False

    def on_birth(self):
        if self.index == 0 or self.random.random() < self.model.imported:
            self.infect()

    def step(self):
        if self.infected and self.random.random() < self.model.recovery:
            self.infected, self.fitness = False, 1

    def infect(self):
        self.infected, self.fitness = True, self.model.appeal


class Group(ha.HyperedgeAgent):
    def step(self):
        """The pressure on each member grows with the square of the number of infected ones."""
        ill = sum(self.members.get("infected"))
        risk = 1 - (1 - self.model.infectivity) ** (ill**2)
        for person in self.members:
            if not person.infected and self.random.random() < risk:
                person.infect()

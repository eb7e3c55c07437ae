"""People, whom newcomers avoid while they are infected."""

import hyperagents as ha


class Person(ha.NodeAgent):
    def on_birth(self):
        self.step()

    def step(self):
        """Once a day, word of a person's state gets round."""
        self.fitness = self.model.appeal if self.state == "I" else 1

"""Nodes and hyperedges as Mesa agents. Each is a view of the model's arrays."""

from typing import TYPE_CHECKING

import mesa
from mesa.agent import AgentSet

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel


class HypergraphAgent(mesa.Agent):
    """What nodes and hyperedges share. The model makes them; a subclass adds state and hooks.

    Attributes
    ----------
    index
        The number of the node or hyperedge, from 0 in birth order, as in the model's `History`.
    born
        The model time of its birth.
    """

    model: "GrowthModel"
    index: int
    born: float

    def __init__(self, model: "GrowthModel") -> None:
        self.index, self.born = model.population.enrol(self)
        super().__init__(model)

    @property
    def age(self) -> float:
        return self.model.clock - self.born

    def on_birth(self) -> None:
        """Called once the event that made this agent is complete."""

    def remove(self) -> None:
        raise NotImplementedError("Nodes and hyperedges can't be removed: a hypergraph only grows.")


class NodeAgent(HypergraphAgent):
    """A node. Pass a subclass to `GrowthModel` as `node_class`."""

    @property
    def degree(self) -> int:
        return self.model.population.memberships.count(self.index)

    @property
    def hyperedges(self) -> AgentSet:
        """The hyperedges that hold this node, in the order of joining."""
        population = self.model.population
        return population.hyperedges.select(population.memberships.of(self.index))

    @property
    def neighbours(self) -> AgentSet:
        """The other nodes that share a hyperedge with this one."""
        population = self.model.population
        indices = population.memberships.two_steps_from(self.index, population.members)
        return population.nodes.select(indices)

    def on_join(self, hyperedge: "HyperedgeAgent") -> None:
        """Called for each hyperedge that this node enters, those of its birth included."""


class HyperedgeAgent(HypergraphAgent):
    """A hyperedge. Pass a subclass to `GrowthModel` as `hyperedge_class`."""

    @property
    def size(self) -> int:
        return self.model.population.members.count(self.index)

    @property
    def members(self) -> AgentSet:
        """The nodes of this hyperedge, in the order of joining."""
        population = self.model.population
        return population.nodes.select(population.members.of(self.index))

    @property
    def neighbours(self) -> AgentSet:
        """The other hyperedges that share a node with this one."""
        population = self.model.population
        indices = population.members.two_steps_from(self.index, population.memberships)
        return population.hyperedges.select(indices)

    def on_join(self, node: NodeAgent) -> None:
        """Called for each node that enters this hyperedge, its first members included."""

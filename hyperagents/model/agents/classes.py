"""Nodes and hyperedges as Mesa agents. Each is a view of the model's arrays."""

from typing import TYPE_CHECKING, ClassVar

import mesa
from mesa.agent import AgentSet

from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import Parameter

if TYPE_CHECKING:
    from hyperagents.model.growth_model import GrowthModel

_FITNESS = Parameter("the factor on an agent's weight")


class HypergraphAgent(mesa.Agent):
    """What nodes and hyperedges share. The model makes them; a subclass adds state and hooks.

    Attributes
    ----------
    index
        The number of the node or hyperedge, from 0 in birth order, as in the model's `History`.
    born, retired
        The model times of its birth and of its retirement, which is None until then.
    """

    _kind: ClassVar[int]
    model: "GrowthModel"
    index: int
    born: float
    retired: float | None = None

    def __init__(self, model: "GrowthModel") -> None:
        self.index, self.born = model.population.roster(self._kind).enrol(self)
        super().__init__(model)

    @property
    def age(self) -> float:
        return self.model.clock - self.born

    @property
    def fitness(self) -> float:
        """The factor on its chance of being chosen. Set it to steer growth from the next event."""
        return self.model.population.fitness(self._kind, self.index)

    @fitness.setter
    def fitness(self, fitness: float) -> None:
        self.model.population.set_fitness(
            self._kind, self.index, _FITNESS.check("fitness", fitness)
        )

    @property
    def neighbours(self) -> AgentSet:
        """The other nodes that share a hyperedge, or the other hyperedges that share a node."""
        population = self.model.population
        indices = population.adjacency.neighbours(self._kind, self.index)
        return population.roster(self._kind).select(indices)

    def on_birth(self) -> None:
        """Called once the event that made this agent is complete."""

    def on_retire(self) -> None:
        """Called once this agent has retired, whatever the cause."""

    def remove(self) -> None:
        """Retire now: its memberships end, and a hyperedge that is emptied retires too.

        Within a growth step it takes effect when the event is complete.
        """
        self.model.population.remove(self._kind, self.index)


class NodeAgent(HypergraphAgent):
    """A node. Pass a subclass to `GrowthModel` as `node_class`."""

    _kind = NODES

    @property
    def degree(self) -> int:
        return self.model.population.adjacency.count(NODES, self.index)

    @property
    def hyperedges(self) -> AgentSet:
        """The hyperedges that hold this node, in the order of joining."""
        population = self.model.population
        return population.hyperedges.select(population.adjacency.across(NODES, self.index))

    def on_join(self, hyperedge: "HyperedgeAgent") -> None:
        """Called for each hyperedge that this node enters, those of its birth included."""

    def on_leave(self, hyperedge: "HyperedgeAgent") -> None:
        """Called for each of this node's memberships that ends."""


class HyperedgeAgent(HypergraphAgent):
    """A hyperedge. Pass a subclass to `GrowthModel` as `hyperedge_class`."""

    _kind = HYPEREDGES

    @property
    def size(self) -> int:
        return self.model.population.adjacency.count(HYPEREDGES, self.index)

    @property
    def members(self) -> AgentSet:
        """The nodes of this hyperedge, in the order of joining."""
        population = self.model.population
        return population.nodes.select(population.adjacency.across(HYPEREDGES, self.index))

    def on_join(self, node: NodeAgent) -> None:
        """Called for each node that enters this hyperedge, its first members included."""

    def on_leave(self, node: NodeAgent) -> None:
        """Called for each membership of this hyperedge that ends."""

"""hawkesNet's BA kernel and its bipartite form."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.random import Generator

from hyperagents.core.ageing import (
    MOST_DRAWN,
    AgeingWeights,
    draw_nodes,
    new_weights,
    update_weights,
    weight_lengths,
)
from hyperagents.core.jit import jitable, poisson
from hyperagents.core.log import (
    Log,
    add_hyperedge,
    add_incidence,
    add_node,
    link,
    newcomer,
    old_hyperedges,
)
from hyperagents.core.parameters import parameter
from hyperagents.core.tables import Capacity, Lengths
from hyperagents.rules.mechanism import Mechanism
from hyperagents.rules.rule import Rule


def beta_edges_parameter() -> Any:
    return parameter("the rate at which a node's weight fades with its age", default=0.0)


def delta_parameter() -> Any:
    return parameter("the weight of a newborn node of degree 0", default=0.001, positive=True)


@jitable
def most_of_poisson(mean: float) -> int:
    """A Poisson draw passes this with probability below 1e-300."""
    return int(mean + 40 * math.sqrt(mean)) + 512


@jitable
def open_with_node(log: Log, weights: AgeingWeights, rng: Generator) -> None:
    update_weights(weights, log)
    add_node(log)


@jitable
def links(log: Log, weights: AgeingWeights, rng: Generator) -> None:
    for place in range(draw_nodes(weights, rng)):
        link(log, weights.drawn[place], newcomer(log))


@jitable
def room_for_links(log: Log, weights: AgeingWeights) -> tuple[int, int, int]:
    return 1, MOST_DRAWN, 2 * MOST_DRAWN


_BA = Mechanism("ba", room_for_links, open_with_node, [links])


@dataclass(frozen=True)
class BAKernel(Rule):
    """Preferential attachment with ageing, as on hawkesNet's page about its BA kernel.

    Growth starts empty, and each event adds one node. Every old node has the weight
    (degree + delta)·exp(−beta_edges·age). The step `links` pairs each with the newcomer,
    independently, with probability weight / total weight. So an event makes one link on average,
    often none and sometimes several.

    hawkesNet 0.1.0 counts each degree twice, so its delta of 0.001 is 0.0005 here.
    """

    kind = "ba"
    beta_edges: float = beta_edges_parameter()
    delta: float = delta_parameter()

    @property
    def mechanism(self) -> Mechanism:
        return _BA

    @property
    def growth_per_event(self) -> tuple[float, float, float]:
        return 1, 1, 2

    def new_state(self, rng: Generator) -> AgeingWeights:
        return new_weights(self.beta_edges, self.delta)

    def state_lengths(self, capacity: Capacity) -> Lengths:
        return weight_lengths(capacity)


class BipartiteState(NamedTuple):
    lambda_new: float
    weights: AgeingWeights


@jitable
def open_with_hyperedge(log: Log, state: BipartiteState, rng: Generator) -> None:
    update_weights(state.weights, log)
    add_hyperedge(log)


@jitable
def new_members(log: Log, state: BipartiteState, rng: Generator) -> None:
    for _ in range(poisson(state.lambda_new, rng)):
        add_incidence(log, old_hyperedges(log), add_node(log))


@jitable
def old_members(log: Log, state: BipartiteState, rng: Generator) -> None:
    for place in range(draw_nodes(state.weights, rng)):
        add_incidence(log, old_hyperedges(log), state.weights.drawn[place])


@jitable
def room_for_members(log: Log, state: BipartiteState) -> tuple[int, int, int]:
    most_new = most_of_poisson(state.lambda_new)
    return most_new, 1, most_new + MOST_DRAWN


_BIPARTITE = Mechanism("ba_bip", room_for_members, open_with_hyperedge, [new_members, old_members])


@dataclass(frozen=True)
class BipartiteBAKernel(Rule):
    """The BA kernel with a hyperedge for each event.

    The step `new_members` puts Poisson(lambda_new) new nodes into the hyperedge, and
    `old_members` adds old nodes, drawn as in `BAKernel`. The hyperedge may stay empty.
    """

    kind = "ba_bip"
    beta_edges: float = beta_edges_parameter()
    lambda_new: float = parameter(
        "the mean number of new nodes an event", default=1.0, maximum=100_000
    )
    delta: float = delta_parameter()

    @property
    def mechanism(self) -> Mechanism:
        return _BIPARTITE

    @property
    def growth_per_event(self) -> tuple[float, float, float]:
        return self.lambda_new, 1, self.lambda_new + 1

    def new_state(self, rng: Generator) -> BipartiteState:
        return BipartiteState(self.lambda_new, new_weights(self.beta_edges, self.delta))

    def state_lengths(self, capacity: Capacity) -> Lengths:
        return {"weights": weight_lengths(capacity)}

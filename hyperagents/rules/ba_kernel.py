"""hawkesNet's BA kernel and its bipartite form."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable, poisson
from hyperagents.core.indexes.weights import Weights, new_weights, update_weights
from hyperagents.core.log import (
    NODES,
    Log,
    add_hyperedge,
    add_incidence,
    add_node,
    link,
    newcomer,
    old_hyperedges,
)
from hyperagents.core.parameters import parameter
from hyperagents.core.tables import Ids
from hyperagents.rules.base import Rule
from hyperagents.rules.independent_draws import MOST_DRAWN, draw_nodes
from hyperagents.rules.mechanism import Mechanism


def beta_edges_parameter() -> Any:
    return parameter("the rate at which a node's weight fades with its age", default=0.0)


def delta_parameter() -> Any:
    return parameter("the weight of a newborn node of degree 0", default=0.001, positive=True)


@jitable
def most_of_poisson(mean: float) -> int:
    """A Poisson draw passes this with probability below 1e-300."""
    return int(mean + 40 * math.sqrt(mean)) + 512


class State(NamedTuple):
    lambda_new: float
    weights: Weights
    drawn: Ids  # the old nodes of the open event


def _new_state(rng: Generator, beta_edges: float, delta: float, lambda_new: float = 0.0) -> State:
    weights = new_weights(NODES, rng, alpha=1, offset=delta, ageing=beta_edges)
    return State(lambda_new, weights, np.zeros(MOST_DRAWN, np.int32))


@jitable
def open_with_node(log: Log, state: State, rng: Generator) -> None:
    update_weights(state.weights, log, False)
    add_node(log)


@jitable
def links(log: Log, state: State, rng: Generator) -> None:
    for place in range(draw_nodes(state.weights, state.drawn, rng)):
        link(log, state.drawn[place], newcomer(log))


@jitable
def room_for_links(log: Log, state: State) -> tuple[int, int, int]:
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

    def new_state(self, rng: Generator) -> State:
        return _new_state(rng, self.beta_edges, self.delta)


@jitable
def open_with_hyperedge(log: Log, state: State, rng: Generator) -> None:
    update_weights(state.weights, log, False)
    add_hyperedge(log)


@jitable
def new_members(log: Log, state: State, rng: Generator) -> None:
    for _ in range(poisson(state.lambda_new, rng)):
        add_incidence(log, old_hyperedges(log), add_node(log))


@jitable
def old_members(log: Log, state: State, rng: Generator) -> None:
    for place in range(draw_nodes(state.weights, state.drawn, rng)):
        add_incidence(log, old_hyperedges(log), state.drawn[place])


@jitable
def room_for_members(log: Log, state: State) -> tuple[int, int, int]:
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

    def new_state(self, rng: Generator) -> State:
        return _new_state(rng, self.beta_edges, self.delta, self.lambda_new)

"""Groups of newcomers and old hands, as in co-authorship, email or discussion threads."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hyperagents.core.compiling.jit import jitable, poisson
from hyperagents.core.indexes.weights import (
    Weights,
    choose_by_weight,
    has_weight,
    new_weights,
    update_weights,
)
from hyperagents.core.log import (
    INCIDENCES,
    NODES,
    Log,
    add_hyperedge,
    add_incidence,
    add_node,
    old_hyperedges,
    old_incidences,
)
from hyperagents.core.parameters import parameter
from hyperagents.core.tables import Capacity, Ids, Integers, Lengths, no_ids
from hyperagents.rules.ba_kernel import beta_edges_parameter, most_of_poisson
from hyperagents.rules.base import Rule
from hyperagents.rules.mechanism import Mechanism

_NEW_NODES, _INVITATIONS = range(2)


class State(NamedTuple):
    lambda_new: float
    recruitment: float
    weights: Weights
    planned: Integers  # the open event's new nodes and invitations
    latest_row: Ids  # by node: where it was last recruited


@jitable
def open_team(log: Log, state: State, rng: Generator) -> None:
    """Plan the team as a Poisson process of unit rate on a line, given that it has a point.

    Points up to lambda_new are new nodes. Those on the next stretch, of length recruitment, are
    invitations to old nodes by weight.
    """
    update_weights(state.weights, log, False)
    add_hyperedge(log)
    recruitment = state.recruitment if has_weight(state.weights) else 0.0
    length = state.lambda_new + recruitment
    first_point = -math.log1p(rng.random() * math.expm1(-length))
    if first_point < state.lambda_new or recruitment == 0:
        state.planned[_NEW_NODES] = 1 + poisson(max(state.lambda_new - first_point, 0.0), rng)
        state.planned[_INVITATIONS] = poisson(recruitment, rng)
    else:
        state.planned[_NEW_NODES] = 0
        state.planned[_INVITATIONS] = 1 + poisson(max(length - first_point, 0.0), rng)


@jitable
def new_members(log: Log, state: State, rng: Generator) -> None:
    for _ in range(state.planned[_NEW_NODES]):
        add_incidence(log, old_hyperedges(log), add_node(log))


@jitable
def old_members(log: Log, state: State, rng: Generator) -> None:
    for _ in range(state.planned[_INVITATIONS]):
        node = choose_by_weight(state.weights, rng.random())
        if not _is_recruited(log, state, node):
            state.latest_row[node] = log.counts[INCIDENCES]
            add_incidence(log, old_hyperedges(log), node)


@jitable
def room(log: Log, state: State) -> tuple[int, int, int]:
    most_new = most_of_poisson(state.lambda_new)
    return most_new, 1, most_new + most_of_poisson(state.recruitment)


@jitable
def _is_recruited(log: Log, state: State, node: int) -> bool:
    # The log confirms the note, which an event that was rolled back may have left.
    row = state.latest_row[node]
    return (
        old_incidences(log) <= row < log.counts[INCIDENCES]
        and log.node_of[row] == node
        and log.hyperedge_of[row] == old_hyperedges(log)
    )


_MECHANISM = Mechanism("teams", room, open_team, [new_members, old_members])


@dataclass(frozen=True)
class Teams(Rule):
    """Each event adds one hyperedge of new and old nodes, which is never empty.

    An old node has the weight degree^alpha·exp(−beta_edges·age). The step `new_members` gives the
    hyperedge Poisson(lambda_new) new nodes. `old_members` adds each old node independently, with
    probability 1 − exp(−recruitment·weight / total weight). Both are conditioned on the hyperedge
    having a member.

    Unlike the BA kernels it makes events with several old members and no newcomer, which are the
    most common in real group data.
    """

    kind = "teams"
    lambda_new: float = parameter(
        "the mean number of new nodes an event", default=0.5, positive=True, maximum=100_000
    )
    recruitment: float = parameter(
        "the mean number of invitations to old nodes an event", default=1.5, maximum=100_000
    )
    alpha: float = parameter("the power of the degree in a node's weight", default=1.0, maximum=10)
    beta_edges: float = beta_edges_parameter()

    @property
    def mechanism(self) -> Mechanism:
        return _MECHANISM

    @property
    def growth_per_event(self) -> tuple[float, float, float]:
        # Invitations to one node count once, so no more than one old member is certain.
        return self.lambda_new, 1, max(1, self.lambda_new - math.expm1(-self.recruitment))

    def new_state(self, rng: Generator) -> State:
        weights = new_weights(NODES, rng, self.alpha, offset=0, ageing=self.beta_edges)
        return State(self.lambda_new, self.recruitment, weights, np.zeros(2, np.int64), no_ids())

    def state_lengths(self, state: State, capacity: Capacity) -> Lengths:
        return {**super().state_lengths(state, capacity), "latest_row": capacity.nodes}

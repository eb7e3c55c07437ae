"""Roh and Goh's eight models of growth with preferential linking."""

from dataclasses import dataclass
from typing import NamedTuple

from numpy.random import Generator

from hyperagents.analysis.theory import LimitLaw
from hyperagents.core.chains import Chains, chain_lengths, gather, index_rows, new_chains
from hyperagents.core.choices import choose_hyperedge, choose_node
from hyperagents.core.jit import jitable
from hyperagents.core.log import (
    EVENTS,
    INCIDENCES,
    Log,
    add_hyperedge,
    add_incidence,
    add_node,
    link,
    newcomer,
    old_hyperedges,
    old_incidences,
    old_nodes,
)
from hyperagents.core.parameters import parameter
from hyperagents.core.prefetch import prefetch
from hyperagents.core.tables import Capacity, Floats, Lengths
from hyperagents.rules.mechanism import Mechanism
from hyperagents.rules.rule import Rule

MODELS = ("M_RR", "M_RP", "M_PR", "M_PP", "C_RR", "C_RP", "C_PR", "C_PP")


# An event's two choices are drawn this many events early, so their rows can be fetched in time.
_AHEAD = 16
_NODE, _HYPEREDGE = range(2)


class State(NamedTuple):
    prefers_degree: bool
    prefers_size: bool
    copies: bool
    uniforms: Floats  # a ring with a row for each coming event and a column for each choice
    members: Chains  # kept only where the rule copies


@jitable
def open_event(log: Log, state: State, rng: Generator) -> None:
    if state.copies:
        index_rows(state.members, log.hyperedge_of, old_incidences(log))
    for choice in (_NODE, _HYPEREDGE):
        state.uniforms[_ring_row(log, _AHEAD - 1), choice] = rng.random()
    _fetch_ahead(log, state)
    add_node(log)


@jitable
def node_based(log: Log, state: State, rng: Generator) -> None:
    node = choose_node(log, state.prefers_degree, state.uniforms[_ring_row(log, 0), _NODE])
    link(log, node, newcomer(log))


@jitable
def hyperedge_based(log: Log, state: State, rng: Generator) -> None:
    uniform = state.uniforms[_ring_row(log, 0), _HYPEREDGE]
    hyperedge = choose_hyperedge(log, state.prefers_size, uniform)
    if state.copies:
        hyperedge = copy(log, state.members, hyperedge)
    add_incidence(log, hyperedge, newcomer(log))


@jitable
def copy(log: Log, members: Chains, original: int) -> int:
    duplicate = add_hyperedge(log)
    first_row, size = log.counts[INCIDENCES], members.length[original]
    gather(members, original, log.node_of, log.node_of, first_row)
    for row in range(first_row, first_row + size):
        log.hyperedge_of[row] = duplicate
    log.counts[INCIDENCES] += size
    return duplicate


@jitable
def room(log: Log, state: State) -> tuple[int, int, int]:
    return 1, 2, 3 + (int(old_nodes(log)) if state.copies else 0)


@jitable
def _ring_row(log: Log, events_ahead: int) -> int:
    return (log.counts[EVENTS] + events_ahead) & (_AHEAD - 1)


@jitable
def _fetch_ahead(log: Log, state: State) -> None:
    """Guess what coming events will read. It triples the speed of large runs."""
    far, near = _AHEAD - 1, _AHEAD // 2
    for_node = state.uniforms[_ring_row(log, far), _NODE]
    for_hyperedge = state.uniforms[_ring_row(log, far), _HYPEREDGE]
    rows = old_incidences(log) + far * (6 if state.copies else 3)
    if state.prefers_degree:
        prefetch(log.node_of, int(for_node * rows))
    if state.prefers_size:
        prefetch(log.hyperedge_of, int(for_hyperedge * rows))
    elif state.copies:
        hyperedges, members = old_hyperedges(log), state.members
        prefetch(members.newest, int(for_hyperedge * (hyperedges + 2 * far)))
        prefetch(members.length, int(for_hyperedge * (hyperedges + 2 * far)))
        sooner = int(state.uniforms[_ring_row(log, near), _HYPEREDGE] * (hyperedges + 2 * near))
        row = members.newest[min(sooner, hyperedges - 1)]
        prefetch(members.previous, row)
        prefetch(log.node_of, row)


_MECHANISM = Mechanism("roh_goh", room, open_event, [node_based, hyperedge_based])


@dataclass(frozen=True)
class RohGoh(Rule):
    """Growth by a node-based and a hyperedge-based step (Roh and Goh, arXiv:2307.06582).

    Growth starts from two nodes in one hyperedge. Each event adds a newcomer, and then:

    - `node_based` pairs it with an old node in a new hyperedge;
    - `hyperedge_based` chooses an old hyperedge. Under M the newcomer merges into it. Under C a
      copy of it, plus the newcomer, becomes a new hyperedge.

    Both choices see the state from before the event.

    Parameters
    ----------
    kind
        M or C, then the node choice and the hyperedge choice: R for uniformly at random, P for
        in proportion to degree or size.

    Examples
    --------
    >>> RohGoh("C_PR").degree_law.exponent
    2.5
    """

    kind: str = parameter("which of the eight models", choices=MODELS)

    @property
    def copies(self) -> bool:
        return self.kind[0] == "C"

    @property
    def prefers_degree(self) -> bool:
        return self.kind[2] == "P"

    @property
    def prefers_size(self) -> bool:
        return self.kind[3] == "P"

    @property
    def sizes_drift(self) -> bool:
        """Whether P(s) keeps moving to larger sizes, and so has no limit."""
        return self.copies and self.prefers_size

    @property
    def degree_law(self) -> LimitLaw | None:
        if self.sizes_drift:
            return None
        # A node of degree k lies in k of the 2t hyperedges that may be copied.
        by_copying = 1 / 2 if self.copies else 0
        if self.prefers_degree:
            return LimitLaw(a=0, b=by_copying + 1 / self.growth_per_event[2])
        return LimitLaw(a=1, b=by_copying)

    @property
    def size_law(self) -> LimitLaw | None:
        if self.sizes_drift:
            return None
        return LimitLaw(a=0, b=1 / 3) if self.prefers_size else LimitLaw(a=1, b=0)

    @property
    def starting_hyperedges(self) -> tuple[tuple[int, ...], ...]:
        return ((0, 1),)

    @property
    def mechanism(self) -> Mechanism:
        return _MECHANISM

    @property
    def growth_per_event(self) -> tuple[float, float, float]:
        return (1, 2, 6) if self.copies else (1, 1, 3)

    def new_state(self, rng: Generator) -> State:
        uniforms = rng.random((_AHEAD, 2))
        return State(self.prefers_degree, self.prefers_size, self.copies, uniforms, new_chains())

    def state_lengths(self, capacity: Capacity) -> Lengths:
        if not self.copies:
            return {}
        return {"members": chain_lengths(capacity.hyperedges, capacity.incidences)}

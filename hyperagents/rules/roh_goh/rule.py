"""The parameters of the Roh–Goh rule, and what theory says of them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from hyperagents.analysis.theory import LimitLaw
from hyperagents.core.indexes.chains import chain_lengths, new_chains
from hyperagents.core.indexes.living import living_lengths, new_living
from hyperagents.core.indexes.weights import (
    FITNESS_DISTRIBUTIONS,
    NOTHING,
    Weights,
    new_weights,
    weight_lengths,
)
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import parameter
from hyperagents.core.tables import Capacity, Lengths
from hyperagents.rules.base import Rule
from hyperagents.rules.mechanism import Mechanism
from hyperagents.rules.roh_goh.prefetching import AHEAD
from hyperagents.rules.roh_goh.state import Extras, Options, State
from hyperagents.rules.roh_goh.steps import MECHANISM

MODELS = ("M_RR", "M_RP", "M_PR", "M_PP", "C_RR", "C_RP", "C_PR", "C_PP")

COPYING, STEPS, LIFETIMES, OVERLAP, LOCAL = (
    "Copying",
    "Steps",
    "Lifetimes",
    "Overlap",
    "Local events",
)
NODE_WEIGHTS, HYPEREDGE_WEIGHTS = "Node weights", "Hyperedge weights"


def _probability(of: str, group: str, default: float | None = 0.0) -> Any:
    return parameter(f"the probability that {of}", default=default, maximum=1, group=group)


def _step(name: str) -> Any:
    return parameter(f"whether the {name} step is taken", default=True, flag=True, group=STEPS)


def _alpha(count: str, group: str) -> Any:
    meaning = f"the power of the {count} in a weight; R stands for 0 and P for 1"
    return parameter(meaning, default=None, maximum=10, group=group)


def _offset(count: str, group: str) -> Any:
    meaning = f"what is added to the {count} in a weight"
    return parameter(meaning, default=0.0, maximum=1_000_000, group=group)


def _ageing(group: str) -> Any:
    return parameter("the rate at which a weight fades with age", default=0.0, group=group)


def _fitness(group: str) -> Any:
    meaning = "the distribution from which fitness is drawn at birth"
    return parameter(meaning, default="equal", choices=FITNESS_DISTRIBUTIONS, group=group)


def _lifetime(of: str) -> Any:
    meaning = f"the mean lifetime of a {of}, in model time"
    return parameter(meaning, default=None, positive=True, unset_is_infinite=True, group=LIFETIMES)


@dataclass(frozen=True, repr=False)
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
    **options
        They go beyond the paper, and all combine. `RohGoh.parameters()` gives each one's meaning
        and range. `copy_probability` overrides the first letter, and the alphas the other two.

    Examples
    --------
    >>> RohGoh("C_PR").degree_law.exponent
    2.5
    >>> RohGoh("C_RR", keep_probability=0.5).degree_law.exponent
    5.0
    """

    kind: str = parameter("which of the eight models", choices=MODELS)
    _: KW_ONLY
    copy_probability: float | None = _probability("a step copies, and doesn't merge", COPYING, None)
    keep_probability: float = _probability("a copy keeps each old member", COPYING, 1.0)
    node_step: bool = _step("node-based")
    hyperedge_step: bool = _step("hyperedge-based")
    node_alpha: float | None = _alpha("degree", NODE_WEIGHTS)
    node_offset: float = _offset("degree", NODE_WEIGHTS)
    node_ageing: float = _ageing(NODE_WEIGHTS)
    node_fitness: str = _fitness(NODE_WEIGHTS)
    hyperedge_alpha: float | None = _alpha("size", HYPEREDGE_WEIGHTS)
    hyperedge_offset: float = _offset("size", HYPEREDGE_WEIGHTS)
    hyperedge_ageing: float = _ageing(HYPEREDGE_WEIGHTS)
    hyperedge_fitness: str = _fitness(HYPEREDGE_WEIGHTS)
    node_lifetime: float | None = _lifetime("node")
    hyperedge_lifetime: float | None = _lifetime("hyperedge")
    overlap_probability: float = _probability("the hyperedge is one of the chosen node's", OVERLAP)
    join_probability: float = _probability("a node joins a hyperedge after an arrival", LOCAL)
    leave_probability: float = _probability("a membership ends after an arrival", LOCAL)
    fuse_probability: float = _probability("two hyperedges fuse after an arrival", LOCAL)
    split_probability: float = _probability("a hyperedge splits after an arrival", LOCAL)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.node_step or self.hyperedge_step):
            raise ValueError("node_step and hyperedge_step are both off: keep at least one on.")
        if self.overlap_probability and not (self.node_step and self.hyperedge_step):
            raise ValueError("overlap_probability needs node_step and hyperedge_step both on.")

    def __repr__(self) -> str:
        return f"RohGoh({', '.join(f'{k}={v!r}' for k, v in self.to_table().items())})"

    @property
    def is_plain(self) -> bool:
        """Whether this is one of the paper's models, with no option set."""
        return len(self.to_table()) == 1

    @property
    def copy_chance(self) -> float:
        return (
            float(self.kind[0] == "C") if self.copy_probability is None else self.copy_probability
        )

    @property
    def copies(self) -> bool:
        return self.hyperedge_step and self.copy_chance > 0

    @property
    def prefers_degree(self) -> bool:
        return self.weight_law(NODES)[0] > 0

    @property
    def prefers_size(self) -> bool:
        return self.weight_law(HYPEREDGES)[0] > 0

    def weight_law(self, kind: int) -> tuple[float, float, float, str]:
        """The alpha, offset, ageing and fitness of NODES or HYPEREDGES."""
        side, letter = ("node", self.kind[2]) if kind == NODES else ("hyperedge", self.kind[3])
        names = ("alpha", "offset", "ageing", "fitness")
        alpha, offset, ageing, fitness = (getattr(self, f"{side}_{name}") for name in names)
        return float(letter == "P") if alpha is None else alpha, offset, ageing, fitness

    @property
    def has_departures(self) -> bool:
        return any((*self._retirement_rates, *self._local_probabilities[1:]))

    @property
    def sizes_drift(self) -> bool:
        """Whether P(s) may keep moving to larger sizes, so that one moment doesn't tell it."""
        return self.copies and (self.prefers_size or not self.node_step)

    @property
    def degree_law(self) -> LimitLaw | None:
        if not self._has_theory or (self.copies and self.prefers_size):
            return None
        # A node of degree k lies in k of the hyperedges that may be copied.
        _, hyperedges, incidences = self.growth_per_event
        by_copying = self.copies and self.copy_chance * self.keep_probability / hyperedges
        smallest = self.node_step + self.hyperedge_step
        if not self.node_step:
            return LimitLaw(0, by_copying, smallest) if by_copying else None
        if self.prefers_degree:
            return LimitLaw(0, by_copying + 1 / incidences, smallest)
        return LimitLaw(1, float(by_copying), smallest)

    @property
    def size_law(self) -> LimitLaw | None:
        if not (self._has_theory and self.node_step and self.hyperedge_step):
            return None
        if self.copies and (self.prefers_size or self.keep_probability < 1):
            return None
        return LimitLaw(a=0, b=1 / 3) if self.prefers_size else LimitLaw(a=1, b=0)

    @property
    def starting_hyperedges(self) -> tuple[tuple[int, ...], ...]:
        return ((0, 1),)

    @property
    def mechanism(self) -> Mechanism:
        return MECHANISM

    @property
    def growth_per_event(self) -> tuple[float, float, float]:
        copying = self.hyperedge_step * self.copy_chance
        kept = copying * self.keep_probability
        mean_size = 3 / (1 + copying - kept) if self.node_step and not self.has_departures else 1
        rows = 2 * self.node_step + self.hyperedge_step + kept * mean_size
        return 1.0, self.node_step + copying, rows

    def new_state(self, rng: Generator) -> State:
        options = Options(
            self.node_step,
            self.hyperedge_step,
            self.prefers_degree,
            self.prefers_size,
            self.copy_chance,
            self.keep_probability,
            self.overlap_probability,
            self._local_probabilities,
            self._retirement_rates,
            self.growth_per_event,
        )
        state = State(options, rng.random((AHEAD, 2)), self.copies, new_chains(), None)
        if self.has_departures or self.overlap_probability or self.join_probability:
            state = self.with_departures(state, rng)
        for kind in (NODES, HYPEREDGES):
            if self._needs_weights(kind):
                state = self.with_weights(state, kind, rng)
        return state

    def state_lengths(self, state: State, capacity: Capacity) -> Lengths:
        chains = chain_lengths(capacity.hyperedges, capacity.incidences)
        lengths: dict[str, Any] = {
            "members": chains if state.keeps_members else chain_lengths(0, 0)
        }
        if state.extras is not None:
            lengths["extras"] = {
                "living": living_lengths(state.extras.living, capacity),
                "weights": [weight_lengths(weights, capacity) for weights in state.extras.weights],
            }
        return lengths

    def with_departures(self, state: State, rng: Generator) -> State:
        extras = self._extras(state, rng)
        living = extras.living._replace(is_on=True)
        return state._replace(keeps_members=False, extras=extras._replace(living=living))

    def with_weights(self, state: State, kind: int, rng: Generator) -> State:
        extras = self._extras(state, rng)
        weights = tuple(w._replace(is_on=w.is_on or w.kind == kind) for w in extras.weights)
        return state._replace(extras=extras._replace(weights=weights))  # type: ignore[arg-type]

    def weights_in(self, state: State, kind: int) -> Weights | None:
        weights = state.extras.weights if state.extras else ()
        return next((w for w in weights if w.is_on and w.kind == kind), None)

    def _extras(self, state: State, rng: Generator) -> Extras:
        if state.extras is not None:
            return state.extras
        of_nodes, of_hyperedges = (
            new_weights(kind, rng, *self.weight_law(kind))._replace(is_on=False)
            for kind in (NODES, HYPEREDGES)
        )
        marks = np.array([NOTHING, 0, 0], np.int64)
        return Extras(new_living(is_on=False), (of_nodes, of_hyperedges), marks, np.zeros(1))

    def _needs_weights(self, kind: int) -> bool:
        alpha, offset, ageing, fitness = self.weight_law(kind)
        return not (alpha == 0 or (alpha, offset) == (1, 0)) or ageing > 0 or fitness != "equal"

    @property
    def _has_theory(self) -> bool:
        others = (self.has_departures, self.overlap_probability, self.join_probability)
        return not any((*others, self._needs_weights(NODES), self._needs_weights(HYPEREDGES)))

    @property
    def _retirement_rates(self) -> tuple[float, float]:
        node, hyperedge = self.node_lifetime, self.hyperedge_lifetime
        return 1 / node if node else 0.0, 1 / hyperedge if hyperedge else 0.0

    @property
    def _local_probabilities(self) -> tuple[float, float, float, float]:
        return (
            self.join_probability,
            self.leave_probability,
            self.fuse_probability,
            self.split_probability,
        )

"""What every growth rule offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from hyperagents.analysis.theory import LimitLaw
from hyperagents.core.indexes.weights import Weights, weight_lengths
from hyperagents.core.parameters import Settings
from hyperagents.core.tables import Capacity, Lengths
from hyperagents.rules.mechanism import Mechanism


@dataclass(frozen=True)
class Rule(Settings, ABC):
    """The parameters of a rule. It holds no state, so models can share one."""

    @property
    def steps(self) -> Mapping[str, Callable[..., None]]:
        """The steps of an event, by name and in order."""
        return dict(self.mechanism.steps)

    @property
    def degree_law(self) -> LimitLaw | None:
        """The exact limit of P(k), or None where none is known."""
        return None

    @property
    def size_law(self) -> LimitLaw | None:
        """The exact limit of P(s), or None where none is known."""
        return None

    @property
    def starting_hyperedges(self) -> tuple[tuple[int, ...], ...]:
        return ()

    @property
    @abstractmethod
    def mechanism(self) -> Mechanism: ...

    @property
    @abstractmethod
    def growth_per_event(self) -> tuple[float, float, float]:
        """The nodes, hyperedges and incidences that an event adds on average, or at least."""

    @abstractmethod
    def new_state(self, rng: Generator) -> Any:
        """The table that the mechanism works on, with its growing arrays empty."""

    def state_lengths(self, state: Any, capacity: Capacity) -> Lengths:
        """The lengths of the state's arrays. By default it has `weights` of nodes, and no more."""
        return {"weights": weight_lengths(state.weights, capacity)}

    @property
    def has_departures(self) -> bool:
        """Whether the rule itself lets things retire or leave."""
        return False

    def with_departures(self, state: Any, rng: Generator) -> Any:
        """The state, made ready for a log that has endings."""
        return state

    def with_weights(self, state: Any, kind: int, rng: Generator) -> Any:
        """The state, with weights for NODES or HYPEREDGES if the rule chooses among them."""
        return state

    def weights_in(self, state: Any, kind: int) -> Weights | None:
        return state.weights if kind == state.weights.kind else None

"""What a growth rule declares. The model, the fit, sweeps and the page know no more of it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.random import Generator

from hyperagents.analysis.theory import LimitLaw
from hyperagents.core.history import History
from hyperagents.core.indexes.weight_law import WeightLaw
from hyperagents.core.model_part import ModelPart
from hyperagents.core.parameters import choose
from hyperagents.core.tables import Capacity, Floats, Integers, Lengths
from hyperagents.rules.declaration_checks import check_starting_hyperedges
from hyperagents.rules.mechanism import Mechanism

INDEXES = ("members", "living", "weights")


@dataclass(frozen=True)
class Rule(ModelPart):
    """What an event does to the hypergraph.

    A rule is a frozen dataclass of its parameters. It holds no state, so models can share one.
    A subclass needs only a `mechanism`. All else has a default.

    Attributes
    ----------
    mechanism
        The steps of an event, as a `Mechanism`.
    title, likelihoods
        Its name for readers, and the `Likelihood` classes that fit it.
    """

    mechanism: ClassVar[Mechanism]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(getattr(self.underlying, "mechanism", None), Mechanism):
            raise ValueError(
                f"{type(self).__name__} has no steps. In the class, set "
                "mechanism = Mechanism(steps, room)."
            )
        check_starting_hyperedges(type(self).__name__, self.starting_hyperedges)
        for index in [self.indexes] if isinstance(self.indexes, str) else self.indexes:
            choose("indexes", index, INDEXES)

    # What the engine needs to know

    @property
    def indexes(self) -> Collection[str]:
        """What the steps look up, beyond choices by `weight_law`.

        "members" lets them copy a hyperedge. "living" also gives degrees, sizes and members.
        "weights" keeps the table of weights even for a law that could do without.
        """
        return ()

    def weight_law(self, kind: int) -> WeightLaw | None:
        """How the rule chooses among old NODES or HYPEREDGES. None if it doesn't."""
        return None

    @property
    def starting_hyperedges(self) -> tuple[tuple[int, ...], ...]:
        """The hypergraph at time 0, as the members of each hyperedge."""
        return ()

    @property
    def growth_per_event(self) -> tuple[float, float, float]:
        """The nodes, hyperedges and incidences that an event adds on average, or at least."""
        return 0, 0, 0

    @property
    def has_departures(self) -> bool:
        """Whether the rule itself lets things retire or leave."""
        return False

    def new_state(self, rng: Generator) -> Any:
        """A named tuple of numbers and arrays for the steps. By default it has the parameters."""
        return self.parameter_tuple()

    def state_lengths(self, capacity: Capacity) -> Lengths:
        """By field, the length of each array of the state that grows with the hypergraph."""
        return {}

    @property
    def underlying(self) -> "Rule":
        """The rule whose mechanism, state and indexes the engine uses."""
        return self

    @property
    def opens_events(self) -> bool:
        """Whether the mechanism's `open_event` is applied."""
        return True

    @property
    def compiles_steps(self) -> bool:
        """Whether its steps that take an `Event` are to be compiled."""
        return False

    def skip_event(self, state: Any) -> None:
        """Called when a node's own join has taken the next event's number."""

    @property
    def steps(self) -> Mapping[str, Callable[..., None]]:
        """The steps of an event, by name and in order."""
        return dict(self.mechanism.steps)

    # What reports and the page can show

    @property
    def degree_law(self) -> LimitLaw | None:
        """The exact limit of P(k), or None where none is known."""
        return None

    @property
    def size_law(self) -> LimitLaw | None:
        """The exact limit of P(s), or None where none is known."""
        return None

    @property
    def sizes_drift(self) -> bool:
        """Whether P(s) may keep moving to larger sizes, so that one moment doesn't tell it."""
        return False

    def chances(self, history: History, kind: int) -> Floats | None:
        """For the living NODES or HYPEREDGES, the probability that the next event chooses each.

        None where that isn't known.
        """
        return None

    def odds(self, history: History, kind: int) -> Mapping[str, Floats]:
        """Each way in which the next event may involve the living, in words, with its chances."""
        chances = self.chances(history, kind)
        return {} if chances is None else {"Chosen next": chances}

    @property
    def source_names(self) -> Sequence[str]:
        """The ways in which a node may come to join, in words. A rule need not tell any."""
        return ()

    def sources(self, history: History, rows: Integers) -> Integers:
        """For these incidences, the place of the likeliest among the `source_names`."""
        raise NotImplementedError

    @property
    def groups_are_copies(self) -> bool:
        """Whether every hyperedge that is born with over two members is a copy."""
        return False

    @property
    def counterpart(self) -> "Rule":
        """The rule that the page first sets beside this one."""
        return self

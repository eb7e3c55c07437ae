"""What a dynamics declares. The model, sweeps and the page know no more of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.random import Generator

from hyperagents.core.attributes.declaration import Attribute, declared_on
from hyperagents.core.model_part import ModelPart
from hyperagents.core.tables import Capacity, Integers, Lengths
from hyperagents.dynamics.process import Process


@dataclass(frozen=True)
class Dynamics(ModelPart):
    """A process in continuous time that changes the nodes' attributes, while the hypergraph grows.

    It is a frozen dataclass of its parameters. A subclass declares an `Attribute` or several, as
    an agent's class does, and a `process`. It has a random stream of its own.

    Attributes
    ----------
    process
        Its rate and its transitions, as a `Process`.
    """

    kind: ClassVar[str]
    process: ClassVar[Process]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(getattr(self, "process", None), Process) or not self.attributes:
            raise ValueError(
                f"{type(self).__name__} needs an Attribute to change, and "
                "process = Process(rate, fire) in its class."
            )

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        """The nodes' attributes that it changes. The process knows them by their places here."""
        return declared_on(type(self))

    @property
    def begins(self) -> float | None:
        """The model time at which `first_values` is called. None stands for the start."""
        return None

    def first_values(self, nodes: Integers, rng: Generator) -> Mapping[str, Mapping[int, Any]]:
        """By attribute, the values to give some of the living nodes when it begins.

        It isn't called for a start that has the attributes already, unless it begins later.
        """
        return {}

    def new_state(self) -> Any:
        """A named tuple of numbers and arrays for the process. By default it has the parameters."""
        return self.parameter_tuple()

    def state_lengths(self, capacity: Capacity) -> Lengths:
        """By field, the length of each array of the state that grows with the hypergraph."""
        return {}

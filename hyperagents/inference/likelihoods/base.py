"""What a likelihood declares: its data, its parameters' ranges, its value and its findings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, TypeAlias

from hyperagents.core.tables import Floats
from hyperagents.inference.data.additions import Additions, Fault
from hyperagents.inference.likelihoods.findings import Findings

if TYPE_CHECKING:
    from hyperagents.inference.data.observation import Observation
    from hyperagents.inference.estimate import Estimate
    from hyperagents.inference.optimise.normal_law import Coordinates
    from hyperagents.inference.optimise.search import Peak
    from hyperagents.inference.optimise.surface import Surface

Values: TypeAlias = Mapping[str, float]


class Axis(NamedTuple):
    """The range in which a parameter is sought. `lowest` decides the coordinate of the search.

    - Above 0 it is log(value / scale).
    - At 0 it is log(1 + value / scale), so that 0 can be reached.
    - Below 0 it is value / scale, for a parameter of either sign.

    Take the scale of a rate from the data, and the search is the same in every unit of time.
    """

    scale: float
    lowest: float
    highest: float

    @property
    def open_end(self) -> float:
        """The low end of an interval that the data doesn't close."""
        return -math.inf if self.lowest < 0 else 0.0


class Slope(NamedTuple):
    gradient: Floats
    hessian: Floats


class Likelihood(ABC):
    """A term of the log-likelihood. Terms share no parameters, so each is maximised alone.

    A subclass sets `axes` in `__init__(observed)`, and writes `__call__` and `starts`.

    Attributes
    ----------
    axes
        An `Axis` for each of the term's parameters, by name.
    takes
        In words, what the data must be like. `faults` finds where it isn't.
    held
        The parameters that stay at their defaults, unless the fit is told to free them.
    fading
        The parameters that are rates of fading, each with what fades. A fit gives their half-lives.
    findings
        The subclass of `Findings` that has more to say.
    minds_order
        Whether it counts in events, so that tied events must be put in wholly random order.
    nuisance
        The axes that are fitted, and left out of the table of estimates.
    """

    takes: ClassVar[str] = ""
    held: ClassVar[Collection[str]] = ()
    fading: ClassVar[Mapping[str, str]] = {}
    findings: ClassVar[type[Findings]] = Findings
    minds_order: ClassVar[bool] = False

    axes: dict[str, Axis]
    nuisance: Collection[str] = ()
    n_events: int = 0  # a longer sum has more rounding error

    def __init__(self, observed: "Observation") -> None:
        self.observed, self.n_events = observed, observed.n_events

    @classmethod
    def of(cls, observed: "Observation", given: Any) -> Self:
        """For a part whose settings decide what its axes are. `given` is that part, or None."""
        return cls(observed)

    def on(self, observed: "Observation") -> Self:
        """The likelihood of the same model on other data."""
        return type(self)(observed)

    def values_of(self, part: Any) -> dict[str, float]:
        return {name: getattr(part, name) for name in self.axes}

    def of_part(self, part: Any) -> float:
        """The log-likelihood of a given rule or given arrivals."""
        return self(self.values_of(part))

    def settings(self, values: Values) -> dict[str, Any]:
        """The part's keywords for these values."""
        return {name: float(values[name]) for name in self.axes}

    def coordinates(self, surface: "Surface", step: float = 0.0) -> "Coordinates":
        """Those in which the estimates are nearest to normal, for times rounded to a `step`."""
        return surface

    def blurred_rates(self, values: Values) -> list[float]:
        """The rates at which things change that rounded times may blur: those of `fading`.

        Weights also change as the hypergraph grows, over a good part of the window.
        """
        rates = [values[name] for name in self.fading]
        return rates and [*rates, 2 / self.observed.duration]

    def has_effect(self, top: "Peak", level: float) -> bool:
        """False if chance alone explains a peak, so that there is no bias to correct."""
        return True

    @classmethod
    def faults(cls, added: Additions) -> Iterator[Fault]:
        """Each way in which an event is impossible: in words, and as a flag for each event."""
        return iter(())

    @classmethod
    def needs_above_zero(cls, added: Additions) -> Mapping[str, Fault]:
        """By parameter, the events that are impossible if it is held at 0."""
        return {}

    @abstractmethod
    def __call__(self, values: Values) -> float:
        """The log-likelihood at these values of the parameters."""

    @abstractmethod
    def starts(self, fixed: Values) -> list[Values]:
        """A point on each hill that may be the highest."""

    def maximum(self, fixed: Values, seed: int) -> "Estimate | None":
        """The estimate, for a term that has a search of its own."""
        return None

    def slope(self, values: Values) -> Slope | None:
        """Derivatives by all parameters, in the order of `axes`, if there is a formula."""
        return None

    def is_fluke(self, values: Values) -> bool:
        """Whether a peak here rests on a handful of events."""
        return False

    def hidden_hills(self, fixed: Values, floor: float) -> list[Values]:
        """Starts on hills that only rise above `floor`, if at all, once these values are held."""
        return []

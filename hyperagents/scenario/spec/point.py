"""One point of a sweep: all that a run needs but its seed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from hyperagents.analysis.theory import LimitLaw
from hyperagents.arrivals import Arrivals
from hyperagents.core.history import History
from hyperagents.core.limits import Budget, Stop
from hyperagents.dynamics import Dynamics
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import Rule
from hyperagents.scenario.spec.user_code import CODE_KEYS


@dataclass(frozen=True, slots=True)
class Point:
    """One combination of the swept values.

    Attributes
    ----------
    swept
        Its swept values by key. A list is given as text, such as "[3, 1]".
    key
        A digest of the settings that decide a run's result. It is the same in every sweep.
    """

    swept: Mapping[str, Any]
    key: str
    rule: Rule
    arrivals: Arrivals
    stop: Stop
    budget: Budget
    model_class: type[GrowthModel] = GrowthModel
    model_options: Mapping[str, Any] = field(default_factory=dict)
    dynamics: Dynamics | None = None

    @property
    def label(self) -> str:
        return label(self.swept) or spell("rule.kind", self.rule.to_table()["kind"])

    @property
    def sizes_drift(self) -> bool:
        return self.rule.sizes_drift

    @property
    def has_users_classes(self) -> bool:
        options = self.model_options.values()
        return self.model_class is not GrowthModel or any(isinstance(o, type) for o in options)

    def law(self, quantity: str) -> LimitLaw | None:
        """The limit of "degree" or "size". None is claimed where a user's classes could steer."""
        if self.has_users_classes:
            return None
        return self.rule.degree_law if quantity == "degree" else self.rule.size_law

    def model(self, seed: int) -> GrowthModel:
        options = {"rule": self.rule, "arrivals": self.arrivals, "rng": seed, **self.model_options}
        if self.dynamics:
            options["dynamics"] = self.dynamics
        model = self.model_class(**options)
        model.budget = self.budget
        return model

    def beginning(self, seed: int, events: int) -> History:
        """A run up to its stop, or to that many events if they come first."""
        model, stop = self.model(seed), self.stop
        model.grow(events if stop.events is None else min(events, stop.events), until=stop.until)
        return model.history


def label(swept: Mapping[str, Any]) -> str:
    """
    >>> label({"rule.kind": "C_PR", "arrivals.K": 0.25, "stop.events": 10**6})
    'C_PR, K = 0.25, events = 1,000,000'
    """
    return ", ".join(
        spell(key, value) if key in CODE_KEYS else f"{short(key)} = {spell(key, value)}"
        for key, value in swept.items()
    )


def short(key: str) -> str:
    """
    >>> short("arrivals.K"), short("arrivals.kind")
    ('K', 'arrivals')
    """
    section, _, name = key.partition(".")
    return section if name == "kind" else name


def spell(key: str, value: Any) -> str:
    """A swept value in a label. Code goes without its module."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return value.rpartition(":")[2] if key in CODE_KEYS else value
    return f"{value:,}" if isinstance(value, int) else f"{value:g}"

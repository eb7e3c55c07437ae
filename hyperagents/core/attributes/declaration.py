"""`Attribute`, which declares a recorded value."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from hyperagents.core.attributes.coding import Coding, type_of
from hyperagents.core.parameters import show


class Attribute:
    """A value of each node or hyperedge that the history records, with all its changes.

    Declare it in an agent's class, and read and set it like any other attribute.

    Parameters
    ----------
    default
        The value at birth: a float, a whole number, a bool or text. Later values must be of that
        type. It may be a function of a NumPy generator, which draws each newborn's value.
    choices
        For text, the only values that it may take.

    Examples
    --------
    >>> import hyperagents as ha
    >>> class Person(ha.NodeAgent):
    ...     opinion = ha.Attribute(lambda rng: rng.random())
    ...     party = ha.Attribute("none")
    >>> model = ha.GrowthModel(node_class=Person)
    >>> model.node(1).party = "green"
    >>> model.history.nodes()["party"].tolist()
    ['none', 'green']
    """

    def __init__(
        self, default: Any | Callable[[Generator], Any], *, choices: Sequence[str] = ()
    ) -> None:
        self.default, self.choices, self.name = default, tuple(choices), ""
        self.owner: type | None = None
        example = default(np.random.default_rng(0)) if callable(default) else default
        if (value_type := type_of(example)) is None:
            raise ValueError(
                f"An Attribute holds numbers, bools or text, and {show(example)} is none of these."
            )
        self.type = value_type
        if self.choices and not (self.type == "text" and all(type(c) is str for c in choices)):
            raise ValueError("choices go with a default that is text, and must be text too.")
        self.coding("The default").encode(example)

    def coding(self, name: str) -> Coding:
        return Coding(name, self.type, self.choices, is_closed=bool(self.choices))

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.owner = name, owner

    def __get__(self, agent: Any, owner: type | None = None) -> Any:
        if not hasattr(agent, "_kind"):  # asked of the class, or of a dynamics
            return self
        return agent.model.engine.attributes[agent._kind, self.name].get(agent.index)

    def __set__(self, agent: Any, value: Any) -> None:
        agent.model.population.set_attribute(agent, self.name, value)


def declared_on(agent_class: type) -> dict[str, Attribute]:
    members = {name: one for cls in agent_class.__mro__[::-1] for name, one in vars(cls).items()}
    return {name: one for name, one in members.items() if isinstance(one, Attribute)}

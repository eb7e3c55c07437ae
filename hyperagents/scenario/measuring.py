"""The measures that a scenario can name, and the taking of them from a model."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hyperagents.analysis import measures
from hyperagents.core.history import History
from hyperagents.core.parameters import show
from hyperagents.core.tables import Integers
from hyperagents.model.growth_model import GrowthModel

Row = dict[str, Any]
Tallies = dict[str, tuple[list[int], list[int]]]  # by quantity: the values, and how often each is

MEASURES: dict[str, Callable[[History], Row]] = {
    "burstiness": measures.burstiness,
    "components": measures.components,
    "correlation": measures.correlation,
    "overlap": measures.overlap,
}


def measure(model: GrowthModel, what: Iterable[str]) -> tuple[Row, Tallies]:
    """The counts, the named measures and the distributions of the model as it stands."""
    history = model.history
    tallies = {"degree": _tally(history.degrees()), "size": _tally(history.sizes())}
    nodes, hyperedges = (sum(counts) for _, counts in tallies.values())
    incidences = sum(size * count for size, count in zip(*tallies["size"], strict=True))
    row = {
        "events": history.n_events,
        "time": history.end,
        "nodes": nodes,
        "hyperedges": hyperedges,
        "incidences": incidences,
        "max_degree": max(tallies["degree"][0], default=0),
        "max_size": max(tallies["size"][0], default=0),
        "mean_degree": incidences / nodes if nodes else math.nan,
        "mean_size": incidences / hyperedges if hyperedges else math.nan,
    }
    for name in what:
        row |= MEASURES[name](history)
    return row, tallies


def read_attribute(model: GrowthModel, name: str) -> Any:
    """An attribute of a user's model, or what its method of that name returns."""
    value = getattr(model, name)
    value = value() if callable(value) else value
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"The model's {name} is {show(value)}, not a number, text or boolean.")
    return value


def _tally(values: Integers) -> tuple[list[int], list[int]]:
    """As `distributions.tally`, whose Series would cost more than a small run."""
    counts = np.bincount(values)
    occurring = counts.nonzero()[0]
    return occurring.tolist(), counts[occurring].tolist()

"""The measures that a scenario can name, and the taking of them from a model."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyperagents.analysis import measures
from hyperagents.core.history import History
from hyperagents.core.parameters import show
from hyperagents.core.tables import Integers
from hyperagents.inference.power_law import fit_power_law
from hyperagents.model.growth_model import GrowthModel
from hyperagents.scenario.spec.point import Point

Row = dict[str, Any]
Tallies = dict[str, tuple[list[int], list[int]]]  # by quantity: the values, and how often each is

FITTED_RULES = ("ba", "ba_bip", "teams")


def tail_of(values: ArrayLike, xmin: int | None = None) -> tuple[float, float]:
    """The exponent of a power-law tail and where it starts, or NaN where none can be fitted."""
    try:
        tail = fit_power_law(values, xmin=xmin)
    except ValueError:
        return math.nan, math.nan
    return tail.alpha, tail.xmin


def exponents(history: History) -> Row:
    row: Row = {}
    for quantity, values in (("degree", history.degrees()), ("size", history.sizes())):
        row[f"{quantity}_exponent"], row[f"{quantity}_xmin"] = tail_of(values)
    return row


def fitted_parameters(history: History) -> Row:
    """Fit what was simulated, as far as it has a likelihood. The fit is told delta alone."""
    from hyperagents.inference.fit import fit  # spares other sweeps its import

    rule, arrivals = history.metadata["rule"], history.metadata["arrivals"]
    kinds = (
        rule["kind"] if rule.get("kind") in FITTED_RULES and not history.endings else None,
        arrivals["kind"] if arrivals["kind"] != "steps" else None,
    )
    fixed = {"delta": rule["delta"]} if kinds[0] and "delta" in rule else None
    try:
        result = fit(history, *kinds, end=history.end, fixed=fixed)
    except ValueError:  # too few events, as at the start
        return {}
    row = {f"fit.{name}": result.params[name] for name in result.stderr}
    row |= {f"fit.{name}_stderr": float(error) for name, error in result.stderr.items()}
    return row | {"fit.converged": int(result.converged)}


def can_fit(point: Point) -> bool:
    kind = point.rule.to_table().get("kind")
    return kind in FITTED_RULES or point.arrivals.kind != "steps"


MEASURES: dict[str, Callable[[History], Row]] = {
    "exponents": exponents,
    "burstiness": measures.burstiness,
    "components": measures.components,
    "correlation": measures.correlation,
    "overlap": measures.overlap,
    "fit": fitted_parameters,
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

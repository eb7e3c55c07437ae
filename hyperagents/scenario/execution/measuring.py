"""The measures that a scenario can name, and the taking of them from a model."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hyperagents.analysis import measures
from hyperagents.analysis.prevalence import prevalence
from hyperagents.arrivals import arrivals_of
from hyperagents.core.history import History
from hyperagents.core.model_part import recorded_part
from hyperagents.core.parameters import show
from hyperagents.core.tables import Integers
from hyperagents.inference.power_law import fit_power_law
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import RULES
from hyperagents.scenario.spec.point import Point

Row = dict[str, Any]
Measure = Callable[[History], Any]  # gives its columns by name, or one value
Tallies = dict[str, tuple[list[int], list[int]]]  # by quantity: the values, and how often each is
_TAKEN = ("checkpoint", "replicate", "seed", "history", "snapshot")  # by the tables

# The columns that every checkpoint has. The named measures describe theirs in their docstrings.
COUNTS = {
    "events": "The number of events so far.",
    "time": "The model time.",
    "nodes": "The number of nodes, without any that have retired.",
    "hyperedges": "The number of hyperedges, without any that have retired.",
    "incidences": "The number of incidences, which is the sum of all sizes.",
    "max_degree": "The largest degree of any node.",
    "max_size": "The largest size of any hyperedge.",
    "mean_degree": "The mean degree of the nodes.",
    "mean_size": "The mean size of the hyperedges.",
}


def tail_of(values: ArrayLike, xmin: int | None = None) -> tuple[float, float]:
    """The exponent of a power-law tail and where it starts, or NaN where none can be fitted."""
    try:
        tail = fit_power_law(values, xmin=xmin)
    except ValueError:
        return math.nan, math.nan
    return tail.alpha, tail.xmin


def exponents(history: History) -> Row:
    """The power law that is nearest to the tail of the degrees, and to that of the sizes.

    Returns
    -------
    degree_exponent
        The γ of the power law k^−γ that fits the tail of the degrees best. There is one even if
        the tail is no power law.
    degree_xmin
        The degree at which that tail starts.
    size_exponent
        The γ of the power law s^−γ that fits the tail of the sizes best. There is one even if the
        tail is no power law.
    size_xmin
        The size at which that tail starts.
    """
    row: Row = {}
    for quantity, values in (("degree", history.degrees()), ("size", history.sizes())):
        row[f"{quantity}_exponent"], row[f"{quantity}_xmin"] = tail_of(values)
    return row


def fitted_parameters(history: History) -> Row:
    """Estimate the parameters of the simulated arrivals and rule, where they have a likelihood.

    Parameters that a fit holds, such as delta, keep their true values. The columns are named
    after the others, whose definitions give their meanings.
    """
    from hyperagents.inference.fit import fit, held_parameters  # spares other sweeps its import

    rule = None if history.endings else recorded_part(history, "rule", RULES)
    parts: list[Any] = [p if p and p.likelihoods else None for p in (rule, arrivals_of(history))]
    fixed = {name: getattr(p, name) for p in filter(None, parts) for name in held_parameters(p)}
    try:
        result = fit(history, *map(_without_values, parts), fixed=fixed)
    except ValueError:  # too few events, as at the start
        return {}
    row = {f"fit.{name}": result.params[name] for name in result.stderr}
    row |= {f"fit.{name}_stderr": float(error) for name, error in result.stderr.items()}
    return row | {"fit.converged": int(result.converged)}


def _without_values(part: Any) -> Any:
    """Its class, unless its lists give the shape of what is fitted."""
    has_lists = part and any(one.is_list for one in part.parameters().values())
    return part if has_lists else part and type(part)


def can_fit(point: Point) -> bool:
    return bool(point.rule.likelihoods or point.arrivals.likelihoods)


MEASURES: dict[str, Measure] = {
    "exponents": exponents,
    "burstiness": measures.burstiness,
    "components": measures.components,
    "correlation": measures.correlation,
    "age_correlation": measures.age_correlation,
    "overlap": measures.overlap,
    "repeats": measures.repeats,
    "transitivity": measures.transitivity,
    "largest_degree": measures.largest_degree,
    "recency": measures.recency,
    "intersections": measures.intersections,
    "fit": fitted_parameters,
    "prevalence": prevalence,
}


def measure(model: GrowthModel, what: Mapping[str, Measure]) -> tuple[Row, Tallies]:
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
    for name, function in what.items():
        found = function(history)
        columns = found if isinstance(found, Mapping) else {name.rpartition(":")[2]: found}
        for column, value in columns.items():
            if column in row or column in _TAKEN or not isinstance(column, str):
                raise ValueError(f"The measure {name} can't name a column {show(column)}.")
            row[column] = _cell(f"The measure {column}", value)
    return row, tallies


def read_attribute(model: GrowthModel, name: str) -> Any:
    """An attribute of a user's model, or what its method of that name returns."""
    value = getattr(model, name)
    return _cell(f"The model's {name}", value() if callable(value) else value)


def _cell(subject: str, value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"{subject} is {show(value)}, not a number, text or boolean.")
    return value


def _tally(values: Integers) -> tuple[list[int], list[int]]:
    """As `distributions.tally`, whose Series would cost more than a small run."""
    counts = np.bincount(values)
    occurring = counts.nonzero()[0]
    return occurring.tolist(), counts[occurring].tolist()

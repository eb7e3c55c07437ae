"""Reading the values to fit, and refusing inputs that would give a wrong exponent in silence."""

import os
from collections.abc import ItemsView, Iterable, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hyperagents.core.parameters import show

_NEEDS = "A power law needs one whole number for each item, such as each node's degree"
_NAMES_OF_VALUES = ("degree", "size", "value")


def as_flat_array(values: Any) -> NDArray:
    """The values in one dimension, or a ValueError that says what to pass instead."""
    if mistake := _mistake(values):
        raise ValueError(f"{_NEEDS}, but {mistake}")
    if hasattr(values, "__array__"):
        array = values.compressed() if np.ma.isMaskedArray(values) else np.asarray(values)
        if array.dtype.kind not in "OV":
            return array
        values = array.tolist()
    items = list(values)
    # One test for each type, since a test for each item is slow.
    if any(issubclass(kind, Iterable) and kind is not str for kind in set(map(type, items))):
        raise ValueError(
            f"{_NEEDS}, but these are pairs or rows: {show(items[:2])}. For pairs like those of "
            "NetworkX's graph.degree, pass [degree for _, degree in graph.degree]. For the sizes "
            "of groups, pass [len(group) for group in groups]."
        )
    return np.asarray(items)


def _mistake(values: Any) -> str | None:
    """What is wrong with the container, and the remedy."""
    if isinstance(values, pd.Series):
        if _may_be_frequencies(values):
            return (
                "this Series may hold how often each value occurs, as from value_counts(). If it "
                "does, pass np.repeat(series.index, series). If its index names the items, pass "
                "series.to_numpy()."
            )
        return None
    if hasattr(values, "columns"):
        return (
            'this is a table. Pass one column, such as table["degree"]. If its rows say how often '
            'each value occurs, pass np.repeat(table["value"], table["count"]).'
        )
    if getattr(values, "ndim", 1) > 1:
        return (
            f"this array has the shape {values.shape}. Pass one column, such as array[:, 1], or "
            "array.ravel() if every entry is a value."
        )
    if hasattr(values, "nodes"):
        return (
            f"this is a whole {type(values).__name__}. Pass its degrees, such as "
            "history.degrees() or [degree for _, degree in graph.degree]."
        )
    if isinstance(values, Mapping) or hasattr(values, "items"):
        return (
            f"this {type(values).__name__} has keys as well. If it maps each item to its value, "
            "pass [value for _, value in mapping.items()]. If it maps each value to how often it "
            "occurs, pass list(Counter(mapping).elements())."
        )
    if isinstance(values, Set) and not isinstance(values, ItemsView):  # those are pairs
        return (
            f"this is a set ({type(values).__name__}), which has no repeats. Pass a list with "
            "every item's value, or the values() of a dict."
        )
    if isinstance(values, str | bytes | os.PathLike):
        return f"this is the text {show(values)}. For a file of numbers, pass np.loadtxt(path)."
    if not np.iterable(values):
        return f"this is {show(values)}. Pass a list or an array, such as history.degrees()."
    return None


def _may_be_frequencies(series: pd.Series) -> bool:
    """Counts of names are values to fit, but counts of numbers may be a histogram."""
    keys = series.index.get_level_values(0)
    if isinstance(keys, pd.CategoricalIndex):
        keys = keys.categories
    is_numeric = pd.api.types.is_numeric_dtype(keys) or isinstance(keys, pd.IntervalIndex)
    if series.index.nlevels > 1 or not is_numeric:
        return False
    is_counted = series.name in ("count", "proportion") and type(series.index) is not pd.RangeIndex
    return is_counted or series.index.names[0] in _NAMES_OF_VALUES

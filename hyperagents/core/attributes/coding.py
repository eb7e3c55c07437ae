"""How an attribute's values are kept: all as floats, with NaN for a missing one."""

import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hyperagents.core.parameters import show, suggest
from hyperagents.core.tables import Floats

LARGEST_WHOLE = 2**53  # a float holds every whole number up to here
_WANTED = {
    "number": "a number",
    "whole": "a whole number up to 2^53. For fractions, declare it with a float, such as 0.0",
    "flag": "True or False",
    "text": "text",
}


def type_of(value: Any) -> str | None:
    if isinstance(value, bool | np.bool_):
        return "flag"
    if isinstance(value, numbers.Real):
        return "whole" if isinstance(value, numbers.Integral) else "number"
    return "text" if isinstance(value, str) else None


class Coding:
    """Turns values of one type into floats and back. A text becomes its place among `labels`."""

    def __init__(
        self, name: str, value_type: str, labels: Sequence[str] = (), is_closed: bool = False
    ) -> None:
        self.name, self.type, self.labels = name, value_type, list(labels)
        self._places = {label: place for place, label in enumerate(labels)}
        self._is_closed = is_closed

    def encode(self, value: Any) -> float:
        if type(value) is float and self.type == "number":
            return value
        given = type_of(value)
        if given == self.type == "text":
            return self._place_of(str(value))
        if given not in (None, "text") and self._holds(value):
            return float(value)
        if value is None and not self._is_closed:
            return math.nan
        raise ValueError(
            f"{self.name} = {show(value)} is not valid: it must be {_WANTED[self.type]}."
        )

    def decode(self, code: float) -> Any:
        if self.type == "number":
            return code
        if code != code:
            return None
        if self.type == "text":
            return self.labels[int(code)]
        return int(code) if self.type == "whole" else bool(code)

    def _holds(self, number: Any) -> bool:
        if self.type == "whole":
            return abs(number) <= LARGEST_WHOLE and number == int(number)
        return number in (0, 1) if self.type == "flag" else self.type == "number"

    def _place_of(self, text: str) -> int:
        if text not in self._places:
            if self._is_closed:
                advice = suggest(text, self.labels)
                raise ValueError(f"{self.name} = {show(text)} is not valid. {advice}")
            self._places[text] = len(self.labels)
            self.labels.append(text)
        return self._places[text]


def decoded(codes: Floats, value_type: str, labels: Sequence[str]) -> Any:
    """A column for a table. Whole numbers and bools with gaps get pandas' nullable types."""
    is_missing = np.isnan(codes)
    if value_type == "text":
        return np.array([*labels, None], object)[np.where(is_missing, -1, codes).astype(np.int64)]
    if value_type == "number":
        return codes.copy()
    if is_missing.any():
        return pd.array(codes, "Int64" if value_type == "whole" else "boolean")
    return codes.astype(np.int64 if value_type == "whole" else bool)


def encoded(name: str, values: Iterable[Any]) -> tuple[Coding, Floats]:
    """In the narrowest type that holds all the values. Where types are mixed, all become text."""
    cells = [None if value is pd.NA or value != value else value for value in values]
    present = [cell for cell in cells if cell is not None]
    types = set(map(type_of, present))
    is_exact = all(abs(cell) <= LARGEST_WHOLE for cell in present if type(cell) is int)
    if is_exact and types in ({"flag"}, {"whole"}):
        coding = Coding(name, str(types.pop()))
    elif is_exact and types <= {"whole", "number"}:
        coding = Coding(name, "number")
    else:
        coding, cells = Coding(name, "text"), [None if c is None else str(c) for c in cells]
    return coding, np.fromiter(map(coding.encode, cells), float, len(cells))

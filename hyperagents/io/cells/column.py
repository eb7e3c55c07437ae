"""A column of values that knows where each came from."""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hyperagents.core.parameters import show
from hyperagents.core.tables import Integers

TEXT = pa.large_string()


@dataclass(frozen=True)
class Column:
    """Values with their source, their name and their rows, so that an error can point at one.

    Attributes
    ----------
    separator
        What parts the cells, if the source is a text file.
    typed_in
        Whether a person may have typed the values, so that stray spaces mean nothing.
    """

    source: str
    name: str
    values: pa.Array
    rows: NDArray[Any]
    separator: str | None = None
    typed_in: bool = False
    row_word: str = "row"

    def __len__(self) -> int:
        return len(self.values)

    @property
    def is_text(self) -> bool:
        return self.values.type == TEXT

    def holding(self, values: pa.Array) -> "Column":
        return replace(self, values=values)

    def take(self, positions: Integers) -> "Column":
        return replace(self, values=self.values.take(positions), rows=self.rows[positions])

    def as_text(self) -> "Column":
        try:
            return self.holding(self.values.cast(TEXT))
        except pa.ArrowException:
            self.fail(0, "is neither text nor a number.")

    def matches(self, pattern: str) -> NDArray[np.bool_]:
        """Which values hold a regular expression."""
        return to_numpy(pc.match_substring_regex(self.values, pattern).fill_null(False))

    def is_empty(self) -> NDArray[np.bool_]:
        if self.is_text:
            return to_numpy(pc.equal(self.values, "").fill_null(True))
        return to_numpy(self.values.is_null(nan_is_null=True))

    def refuse(self, wrong: NDArray[np.bool_], problem: str) -> None:
        """Raise an error about the first wrong value, if there is one."""
        if wrong.any():
            others = int(wrong.sum()) - 1
            self.fail(int(wrong.argmax()), problem + f" ({others:,} more like it.)" * bool(others))

    def fail(self, position: int, problem: str) -> NoReturn:
        value = self.values[position].as_py()
        subject = show(self.name) if value in (None, "") else f"{show(self.name)} = {show(value)}"
        place = f"{self.source}, {self.row_word} {show(self.rows[position])}"
        raise ValueError(f"{place}: {subject} {problem}")


def to_numpy(values: pa.Array) -> NDArray[Any]:
    return values.to_numpy(zero_copy_only=False)


def to_arrow(cells: Any) -> pa.Array:
    """One plain array of a sequence's values. Values of mixed types become text."""
    try:
        values = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        missing = (cell is None or (isinstance(cell, float) and cell != cell) for cell in cells)
        values = pa.array([None if m else str(c) for c, m in zip(cells, missing, strict=True)])
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if getattr(values.type, "extension_name", "") == "pandas.period":
        values = pa.array(values.to_pandas().dt.to_timestamp())
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    is_text = values.type in (pa.string(), pa.string_view(), pa.null())
    return values.cast(TEXT) if is_text else values

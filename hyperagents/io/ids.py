"""Ids, numbered without a change to their spelling."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.core.history import Labels
from hyperagents.core.tables import Integers
from hyperagents.io.column import Column, to_numpy
from hyperagents.io.records import NONE, first_positions
from hyperagents.io.spreadsheet import unguarded

_NOBODY = r"(?i)^(|NA|N/A|#N/A|NaN|NULL|None|-)$"


def number_ids(*columns: Column, optional: bool = False) -> tuple[Integers, Labels]:
    """Number the ids of columns that name the same kind of thing, one column after the other.

    Returns the numbers and the id of each. An empty cell is `NONE` if ids are `optional`.
    """
    columns = tuple(map(_tidy, columns))
    if not optional:
        for column in columns:
            column.refuse(column.is_empty(), "is empty.")
    return _number(columns)


def look_up(
    listed: Column, *references: Column, optional: bool = False
) -> tuple[Labels, list[Integers]]:
    """The ids of a column that lists each once, and the positions there that references name."""
    listed, references = _tidy(listed), tuple(map(_tidy, references))
    own, ids = number_ids(listed)
    listed.refuse(own != np.arange(len(own)), "is listed twice.")

    def find(reference: Column) -> Integers:
        found = _number((listed, reference))[0][len(listed) :]
        return np.where(found < len(listed), found, NONE)

    positions = []
    for reference in references:
        found = find(reference)
        if (found == NONE).any():
            # pandas writes whole numbers as 45.0 in a column with gaps, and R writes a gap as NA.
            text = reference.as_text()
            whole = pc.replace_substring_regex(text.values, r"^(\d+)\.0$", r"\1")
            found = np.where(found == NONE, find(text.holding(whole)), found)
            excused = (text.is_empty() | text.matches(_NOBODY)) & optional
            problem = f"is not in the column {listed.name} of {listed.source}."
            reference.refuse((found == NONE) & ~excused, problem)
        positions.append(found)
    return ids, positions


def _tidy(column: Column) -> Column:
    """The ids as whole numbers or as text."""
    if pa.types.is_integer(column.values.type) or pa.types.is_floating(column.values.type):
        try:
            return column.holding(column.values.cast(pa.int64()))
        except pa.ArrowInvalid:
            pass  # fractions and huge numbers
    column = column.as_text()
    return column.holding(pc.utf8_trim_whitespace(column.values)) if column.typed_in else column


def _number(columns: tuple[Column, ...]) -> tuple[Integers, Labels]:
    if any(column.is_text for column in columns):
        columns = tuple(column.as_text() for column in columns)
    values = pa.concat_arrays([column.values for column in columns])
    if (empty := np.concatenate([column.is_empty() for column in columns])).any():
        values = pc.if_else(empty, None, values)
    encoded = values.dictionary_encode()
    numbers = to_numpy(encoded.indices.fill_null(NONE)).astype(np.int64)
    labels, first = encoded.dictionary, columns[0]
    ids = to_numpy(unguarded(labels) if first.separator else labels)
    if first.is_text and first.typed_in and not pc.all(pc.string_is_ascii(labels)).as_py():
        # Spellings that look alike are one id: an accent in two parts, a no-break space.
        looks = [unicodedata.normalize("NFC", id_).replace("\xa0", " ") for id_ in ids]
        merged, distinct = pd.factorize(np.array(looks, object))
        return np.r_[merged, NONE][numbers], ids[first_positions(merged, len(distinct))]
    return numbers, ids

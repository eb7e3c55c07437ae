"""Ids, numbered without a change to their spelling."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.core.history import Labels
from hyperagents.core.tables import Integers
from hyperagents.io.cells.column import Column, to_numpy
from hyperagents.io.formats.safe_csv import unguarded
from hyperagents.io.records import NONE, first_positions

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
    own, ids = number_ids(listed)
    listed = _tidy(listed)
    listed.refuse(own != np.arange(len(own)), "is listed twice.")
    return ids, [_positions(listed, _tidy(reference), optional) for reference in references]


def _positions(listed: Column, reference: Column, optional: bool) -> Integers:
    if listed.is_text != reference.is_text:
        listed, reference = listed.as_text(), reference.as_text()
    found = to_numpy(pc.index_in(reference.values, listed.values).fill_null(NONE)).astype(np.int64)
    # R writes a gap as NA, and pandas writes whole numbers as 45.0 in a column with gaps.
    text = reference.take(unknown := np.flatnonzero(found == NONE)).as_text()
    is_id = ~((text.is_empty() | text.matches(_NOBODY)) & optional)
    if is_id.any():
        text = text.take(np.flatnonzero(is_id))
        whole = text.holding(pc.replace_substring_regex(text.values, r"^(\d+)\.0$", r"\1"))
        again = _number((listed, whole))[0][len(listed) :]
        text.refuse(again == NONE, "is empty.")
        text.refuse(again >= len(listed), f"is not in the column {listed.name} of {listed.source}.")
        found[unknown[is_id]] = again
    return found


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
    spelt = unguarded(labels) if first.separator else labels
    ids = to_numpy(spelt)
    looks: Any = ids
    if first.is_text and first.typed_in and not pc.all(pc.string_is_ascii(labels)).as_py():
        # Spellings that look alike are one id: an accent in two parts, a no-break space.
        looks = [unicodedata.normalize("NFC", id_).replace("\xa0", " ") for id_ in ids]
    elif spelt is labels:
        return numbers, ids
    merged, distinct = pd.factorize(np.array(looks, object))  # also '=a with =a
    return np.r_[merged, NONE][numbers], ids[first_positions(merged, len(distinct))]

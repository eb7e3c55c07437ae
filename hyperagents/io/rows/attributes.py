"""Attributes in tables: the rows of our own files, and the columns of a user's data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hyperagents.core.attributes.record import NOUNS, AttributeRecord
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import show
from hyperagents.io.cells.times import parse_times, whole_numbers
from hyperagents.io.formats.safe_csv import unguarded
from hyperagents.io.formats.saved_attributes import SavedAttribute, ids_of
from hyperagents.io.formats.table import Column, Table
from hyperagents.io.options import Options
from hyperagents.io.rows.log_table import ATTRIBUTE_COLUMNS, saved_ids


def split_off_attributes(table: Table, options: Options) -> tuple[Table, list[SavedAttribute]]:
    """One of our tables without its rows of attributes, and those."""
    if table.names[-2:] != list(ATTRIBUTE_COLUMNS) or "event" not in table.names:
        return table, []
    is_structure = table.column("attribute").is_empty()
    rows, saved = table.where(~is_structure), []
    names, values = (np.array(_texts(rows.column(name)), object) for name in ATTRIBUTE_COLUMNS)
    times = parse_times(rows.column("time"), replace(options, decimal=".")).values
    events = whole_numbers(rows.column("event"), "is not the number of an event.")
    for noun in NOUNS.values():
        # All rows are numbered together, so that the ids get the type that the history's have.
        numbers, ids = saved_ids(table.column(noun), table.header)
        numbers = numbers[~is_structure]
        for name in pd.unique(names[numbers >= 0]):
            own = (numbers >= 0) & (names == name)
            columns = ids[numbers[own]], values[own], times[own], events[own]
            saved.append(SavedAttribute(noun, name, *(column.tolist() for column in columns)))
    return replace(table, frame=table.frame[is_structure].iloc[:, :-2]), saved


def from_columns(
    kind: int, names: Sequence[str], table: Table, items: Any, total: int
) -> list[Any]:
    """Each item's first value that is filled in. `items` has each row's, or −1."""
    records = []
    for name in names:
        if name not in table.names:
            raise table.error(f"There is no column {show(name)}.")
        column, values = table.column(name), np.full(total, None, object)
        rows = np.flatnonzero((items >= 0) & ~column.is_empty())[::-1]
        values[items[rows]] = _typed(column.take(rows))
        records.append(AttributeRecord.of_values(kind, name, values))
    return records


def with_table_by_id(history: History, kind: int, table: Table, options: Options) -> History:
    """The table's column of ids is called node, hyperedge or id, or else is its first."""
    key = next((n for n in table.names if n.casefold() in (NOUNS[kind], "id")), table.names[0])
    column, ids = table.column(key), ids_of(history, kind)
    spelt = pd.Series(column.trimmed().values.to_pylist())
    column.refuse(spelt.duplicated().to_numpy(), "is listed twice.")
    numbers = {str(id_): number for number, id_ in enumerate(ids.tolist())}
    items = spelt.map(numbers).fillna(-1).to_numpy(np.int64)
    if unknown := int((items < 0).sum()):
        options.notes.append(f"Attributes of unknown {NOUNS[kind]}s ({unknown:,}) are set aside.")
    names = [name for name in table.names if name != key]
    return with_records(history, from_columns(kind, names, table, items, len(ids)))


def with_records(history: History, records: Sequence[AttributeRecord]) -> History:
    by_key = {(one.kind, one.name): one for one in (*history.attributes, *records)}
    return replace(history, attributes=tuple(by_key.values()))


def owners_by_row(kind: int, layout: str, rows: Any, count: int, table: Table) -> Any:
    """For each of a table's rows, the code of the one node or hyperedge that it describes."""
    if layout == "members":
        return rows.node if kind == NODES else rows.hyperedge
    if kind == HYPEREDGES and layout == "groups":
        return rows.hyperedge[:count]
    raise table.error(
        f"Here a row doesn't describe one {NOUNS[kind]}. Give {NOUNS[kind]}_attributes a table or "
        "a file of its own, with the ids in its first column."
    )


def _texts(column: Column) -> list[str]:
    values = column.as_text().values.fill_null("null")
    return (unguarded(values) if column.separator else values).to_pylist()


def _typed(column: Column) -> Any:
    """Typed-in text becomes numbers if all of it is, with no zero in front as in a postcode."""
    cells = np.fromiter(column.values.to_pylist(), object, len(column))
    if column.is_text and column.typed_in:
        for pattern, convert in (
            (r"-?(0|[1-9]\d*)", int),
            (r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?", float),
            (r"(?i:true|false)", lambda text: text.strip().casefold() == "true"),
        ):
            if column.matches(rf"^\s*({pattern})\s*$").all():
                return np.fromiter(map(convert, cells), object, len(cells))
    return cells

"""Kinds of table that settle their own roles, and what is mended before roles are given."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.io.column_names import stem_of
from hyperagents.io.exports import find_export, present
from hyperagents.io.formats.table import TEXT, Table
from hyperagents.io.options import Options

Names = dict[str, list[str]]
_EXPORT_ROLES = ("members", "member_ids", "hyperedge", "time")
_COPIES = r"b?cc(recipients?|address(es)?|emails?|list)?"


def as_export(table: Table, options: Options) -> tuple[Table, Names, str] | None:
    """The table, its roles and the separators of its authors, if it is a known export."""
    if not (export := find_export(table.names)):
        return None
    listed = export.authors, export.author_ids, export.paper_id, export.time
    found = dict(zip(_EXPORT_ROLES, (present(text, table.names) for text in listed), strict=True))
    names = {role: columns[:1] for role, columns in found.items() if columns}
    if found["time"] and "time" not in options.named:
        first, *others = (table.column(name).trimmed() for name in found["time"])
        # The others lend their year to rows without a time. Some tools write 0 for no year.
        columns = [first, *(column.without(r"^\D+") for column in others)]
        times = pc.coalesce(*(pc.if_else(c.matches("[1-9]"), c.values, None) for c in columns))
        table = table.with_column(first.name, times)
    is_own = options.named.get("members", names["members"]) == names["members"]
    if "members" in options.named:
        names.pop("member_ids", None)
    table = replace(table, format=f"{export.title} export, {table.format}")
    return table, names, export.separators * is_own


def mail_columns(table: Table, names: Names, options: Options) -> list[str] | None:
    """The sender and the lists of recipients, if the rows of a table of pairs are messages."""
    source, target = (table.column(names[end][0]) for end in ("source", "target"))
    copies = [name for name in table.names if re.fullmatch(_COPIES, stem_of(name))]
    people = [source.name, target.name, *copies]
    if hasattr(target.values, "flatten") or (copies and stem_of(target.name) not in ("j", "v")):
        return people
    if not (source.is_text and target.is_text):
        return None
    if source.holds("@") and source.matches(r"\w@\w").any():
        is_plain = target.matches(r"^\s*[^\s,;<]+\s*$") & ~source.matches("[<(]")
        return None if is_plain.all() else people
    for mark in ";|," if options.named.keys() <= {"time"} else "":
        if target.holds(mark) and not source.holds(mark):
            at = int(target.matches(f"[{mark}]").argmax())
            sender, cell = source.values[at].as_py(), target.values[at].as_py()
            as_list = {"members": people, "member_separator": mark}, [sender, *cell.split(mark)]
            as_pair = {"layout": "pairs"}, [sender, cell]
            options.refuse(f"{target.cell(at)} may be a list.", [as_list, as_pair])
    return None


def refuse_totals(table: Table) -> None:
    """A sheet often ends in a row of sums, which would pass for data."""
    cells = table.frame.iloc[-1:].to_numpy().flat if table.typed_in else ()
    last = [str(cell).strip().casefold().rstrip(":") for cell in cells]
    if not last or last[0] not in ("total", "totals", "grand total", "sum"):
        return
    numbers = table.frame.astype(object).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if "" in last or np.isclose(numbers[:-1].sum(axis=0), numbers[-1]).any():
        raise ValueError(f"{table.source}, row {table.frame.index[-1]}: Remove this row of totals.")


def with_clock_times(table: Table) -> Table:
    """Join the columns `date` and `time` into one, if the second holds times of day."""
    if len(both := present("date, time", table.names)) < 2:
        return table
    date, clock = (table.column(name).trimmed() for name in both)
    if not clock.matches(r"^(\d\d?:\d\d|$)").all() or clock.is_empty().all():
        return table
    day = date.without(r" 00:00:00(\.0+)?$").values  # DataFrames give a bare date a midnight
    joined = pc.binary_join_element_wise(day, clock.values, pa.scalar(" ", TEXT))
    table = replace(table, frame=table.frame.drop(columns=both))
    return table.with_column(" and ".join(both), pc.if_else(date.is_empty(), None, joined))

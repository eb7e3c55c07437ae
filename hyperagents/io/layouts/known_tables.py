"""Kinds of table that settle their own roles, and what is mended before roles are given."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.io.column_names import stem_of
from hyperagents.io.exports import find_export, present
from hyperagents.io.formats.table import TEXT, Table
from hyperagents.io.options import Options

Names = dict[str, list[str]]


def as_export(table: Table, options: Options) -> tuple[Table, Names, str] | None:
    """The table, its roles and the separators of its authors, if it is a known export."""
    if not (export := find_export(table.names)):
        return None
    listed = {"members": export.authors, "member_ids": export.author_ids}
    listed |= {"hyperedge": export.paper_id, "time": export.time}
    names = {
        role: found[:1] for role, text in listed.items() if (found := present(text, table.names))
    }
    if "time" in names and "time" not in options.named:
        times = pa.nulls(len(table.frame), TEXT)
        for number, name in enumerate(present(export.time, table.names)):
            column = table.column(name).trimmed()
            if number:  # it only lends its year to rows without a time
                column = column.without(r"^.*[^\d.]\b|^\D+")
            times = pc.coalesce(times, pc.if_else(column.matches(r"\d{4}"), column.values, None))
        table = table.with_column(names["time"][0], times)
    is_own = options.named.get("members", names["members"]) == names["members"]
    if "members" in options.named:
        names.pop("member_ids", None)
    table = replace(table, format=f"{export.title} export, {table.format}")
    return table, names, export.separators * is_own


def as_mail(table: Table, names: Names, options: Options) -> Names | None:
    """The roles of a table of pairs whose rows are messages, each to any number of recipients."""
    source, target = (table.column(names[end][0]) for end in ("source", "target"))
    copies = [name for name in table.names if stem_of(name) in ("cc", "bcc")]
    mail = {"members": [source.name, target.name, *copies]}
    mail |= {"time": names["time"]} if "time" in names else {}
    is_listed = hasattr(target.values, "flatten")
    if is_listed or (copies and stem_of(target.name) not in ("j", "v", "node2")):
        return mail
    if not target.is_text or not target.matches("[,;|@]").any():
        return None
    if source.matches(r"\w@\w").any():
        is_plain = target.matches(r"^\s*[^\s,;<]+@[^\s,;@]+\s*$") & ~source.matches("<")
        return None if is_plain.all() else mail
    for mark in ";|,":
        if (is_list := target.matches(f"[{mark}]")).any() and not source.matches(f"[{mark}]").any():
            cell = target.values[at := int(is_list.argmax())].as_py()
            sender = source.values[at].as_py()
            as_groups = {"members": mail["members"], "member_separator": mark}
            readings = [
                (as_groups, [[sender, *cell.split(mark)]]),
                ({"layout": "pairs"}, [[sender, cell]]),
            ]
            options.refuse(
                f"{target.cell(at)} may be a list.",
                readings[bool({"source", "target"} & set(options.named)) :],
            )
    return None


def refuse_totals(table: Table) -> None:
    """A sheet often ends in a row of sums, which would pass for data."""
    cells = table.frame.iloc[-1:].to_numpy().flat if table.typed_in else ()
    last = [str(cell).strip().casefold().rstrip(":") for cell in cells]
    if "" in last and last[0] in ("total", "totals", "grand total", "sum"):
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

"""`read`, the front door for every format."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias

import pandas as pd

from hyperagents.core.history import History
from hyperagents.core.parameters import Parameter, choose, show
from hyperagents.io.files import HIF_SUFFIXES, PARQUET_SUFFIXES, suffix_of
from hyperagents.io.formats.delimited import read_delimited
from hyperagents.io.formats.excel import read_excel
from hyperagents.io.formats.header import Header
from hyperagents.io.formats.hif import read_hif
from hyperagents.io.formats.parquet import read_parquet, restore_parquet
from hyperagents.io.formats.three_files import find_three_files, read_three_files
from hyperagents.io.layouts.roles import LAYOUTS, read_table
from hyperagents.io.options import Options, option
from hyperagents.io.records import Records, assemble
from hyperagents.io.table import Table

Source: TypeAlias = str | PathLike[str] | pd.DataFrame


class ReadWarning(UserWarning):
    """A file holds something that a `History` can't, such as weights."""


def read(
    data: Source,
    *,
    nodes: Source | None = None,
    hyperedge: str | None = None,
    node: str | None = None,
    members: str | None = None,
    source: str | None = None,
    target: str | None = None,
    parent: str | None = None,
    time: str | Literal[False] | None = None,
    columns: str | Sequence[str] | None = None,
    layout: str | None = None,
    member_separator: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str = "utf-8",
    max_gb: float = 1.0,
) -> History:
    """Read a history from a file or a DataFrame. Obvious columns need no option.

    Parameters
    ----------
    data
        A table (CSV, TSV, Excel, Parquet or a DataFrame), a HIF file, or the three-file format's
        folder. Files may be gzipped.
    nodes
        The table of nodes that goes with a table of pairs, as hawkesNet has them.
    hyperedge, node
        The columns of a table with a row a member.
    members
        The column of lists in a table with a row a group.
    source, target
        The columns of a table of pairs.
    parent
        With `node`, the columns of a table with a row a node.
    time
        The column, or HIF attribute, of numbers or dates. False reads no times.
    columns
        For a text file or workbook with no header, the names of all its columns in order, such
        as "source,target,time".
    layout
        "members", "groups", "pairs", "parents" or "times", where the columns leave it open.
    member_separator, date_format, decimal
        How lists, dates (such as "%d/%m/%Y") and numbers ("." or ",") are written, where the
        values leave it open.
    sheet, encoding
        The sheet of a workbook, and the encoding of a text file.
    max_gb
        A file that holds more than this when unpacked is refused.

    Examples
    --------
    >>> papers = pd.DataFrame({"authors": ["Ann; Bo", "Bo; 007"], "year": [2021, 2019]})
    >>> read(papers).nodes()["node"].tolist()
    ['Bo', '007', 'Ann']
    """
    roles = {"hyperedge": hyperedge, "node": node, "members": members, "parent": parent}
    roles |= {"source": source, "target": target, "time": None if time is False else time}
    if time is False and layout == "times":
        raise ValueError('layout = "times" needs times.')
    options = Options(
        named={role: str(name) for role, name in roles.items() if name is not None},
        columns=_column_names(columns),
        timed=time is not False,
        layout=None if layout is None else choose("layout", layout, LAYOUTS),
        member_separator=member_separator or None,
        date_format=date_format,
        decimal=None if decimal is None else choose("decimal", decimal, (".", ",")),
        sheet=sheet,
        encoding=encoding,
        max_gb=Parameter(positive=True, maximum=1e6).check("max_gb", max_gb),
    )
    try:
        records = _records(data, nodes, options)
    except UnicodeEncodeError as error:  # half a surrogate pair, which no file could hold
        raise ValueError(f"{_name(data)} holds text that is not valid Unicode.") from error
    history = assemble(records)
    for note in records.notes:
        warnings.warn(f"{_name(data)}: {note}", ReadWarning, stacklevel=2)
    return history


def _column_names(columns: str | Sequence[str] | None) -> tuple[str, ...]:
    if columns is None:
        return ()
    names = columns.split(",") if isinstance(columns, str) else columns
    return tuple(str(name).strip() for name in names)


def _records(data: Source, nodes: Source | None, options: Options) -> Records:
    if isinstance(data, str | PathLike):
        path = Path(data).expanduser()
        three_files = find_three_files(path)
        if three_files or suffix_of(path) in HIF_SUFFIXES:
            names_columns = options.columns or set(options.named) - {"time"}
            if nodes is not None or options.layout or names_columns:
                raise ValueError(f"{path.name} is not a table, so it has no columns to name.")
            return (
                read_three_files(three_files, options) if three_files else read_hif(path, options)
            )
    table, header = _table(data, options)
    if options.columns and not table.typed_in:
        raise table.error(f"It has a header, and so no use for {option('columns')}.")
    node_table = None if nodes is None else _table(nodes, replace(options, columns=()))[0]
    records = read_table(table, node_table, options)
    if header is not None and records.metadata["layout"] == "history":
        return restore_parquet(table.source, records, header)
    if header is not None and header.metadata.get("dated") and records.times:
        records.times = records.times._replace(dated=True)
    return records


def _table(data: Source, options: Options) -> tuple[Table, Header | None]:
    if isinstance(data, pd.DataFrame):
        return Table.of_frame(_name(data), data), None
    if not isinstance(data, str | PathLike):
        raise ValueError(f"Give a path or a DataFrame to read, not {show(data)}.")
    path = Path(data).expanduser()
    suffix = suffix_of(path)
    if suffix in PARQUET_SUFFIXES:
        return read_parquet(path, options)
    if suffix in (".xlsx", ".xlsm"):
        return read_excel(path, options), None
    if suffix in (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".rds", ".rda"):
        raise ValueError(f"{path.name}: {suffix} files can't be read. Save it as .csv or .xlsx.")
    return read_delimited(path, options), None


def _name(data: Source) -> str:
    return "The DataFrame" if isinstance(data, pd.DataFrame) else Path(data).name

"""`read`, the front door for every format."""

import warnings
from collections.abc import Sequence
from dataclasses import fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd

from hyperagents.core.history import History
from hyperagents.core.parameters import Parameter, choose, show
from hyperagents.io.cells.times import TICKS_A_DAY
from hyperagents.io.formats.files import HIF_SUFFIXES, suffix_of
from hyperagents.io.formats.hif import read_hif
from hyperagents.io.formats.opening import default_limit, open_table
from hyperagents.io.formats.table import tidy_name
from hyperagents.io.layouts.roles import LAYOUTS
from hyperagents.io.options import Options, inspect_command, option
from hyperagents.io.rows.hif import read_document
from hyperagents.io.rows.log_table import is_log_table, read_log_table
from hyperagents.io.rows.nonsense import refuse_nonsense
from hyperagents.io.rows.records import assemble
from hyperagents.io.rows.tables import read_table

Source: TypeAlias = str | PathLike[str] | pd.DataFrame
_ROLES = ("hyperedge", "node", "members", "source", "target", "parent", "count", "time")
_CHOICES = {"layout": LAYOUTS, "decimal": (".", ","), "time_unit": TICKS_A_DAY}


class ReadWarning(UserWarning):
    """Something in a file was set aside or merged, or may not be what it seems."""


def read(
    data: Source,
    *,
    nodes: Source | None = None,
    times: Source | None = None,
    hyperedge: str | None = None,
    node: str | None = None,
    members: str | Sequence[str] | None = None,
    source: str | None = None,
    target: str | None = None,
    parent: str | None = None,
    count: str | None = None,
    time: str | Literal[False] | None = None,
    columns: str | Sequence[str] | None = None,
    layout: str | None = None,
    member_separator: str | Sequence[str] | None = None,
    date_format: str | None = None,
    time_unit: str | None = None,
    decimal: str | None = None,
    skip_undated: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    max_gb: float | None = None,
) -> History:
    """Read a history from a file or a DataFrame. What can be read two ways is refused.

    Parameters
    ----------
    data
        A table (CSV, TSV, a workbook, Parquet or a DataFrame), a database's export, BibTeX, RIS,
        HIF, or the folder of the three-file format or of hawkesNet's tables. Files may be gzipped.
    nodes, times
        hawkesNet's tables of nodes and of event times, which go with a table of pairs.
    hyperedge, node, members, source, target, parent
        The columns that have these roles. `members` holds lists, and may be several columns.
    count
        In a table of times, the column that says how many events each row stands for.
    time
        The column, or HIF attribute, of numbers or dates. False reads no times.
    columns
        For a table with no header, the names of all its columns, such as "source,target,time".
    layout
        "members", "groups", "pairs", "parents" or "times", where the columns leave it open.
    member_separator, date_format, decimal
        How lists (one mark or several), dates ("%d/%m/%Y") and numbers ("." or ",") are written.
    time_unit
        Read numbers as dates that count "s", "ms", "us", "ns" or "days" from 1970, as Unix does.
    skip_undated
        Leave out the rows that have no time.
    sheet, encoding
        The sheet of a workbook, and the encoding of a text file if it is not UTF-8.
    max_gb
        A file that holds more when unpacked is refused. The default is 1, and more for our own.

    Examples
    --------
    >>> papers = pd.DataFrame({"authors": ["Ann; Bo", "Bo; 007"], "year": [2021, 2019]})
    >>> read(papers).nodes()["node"].tolist()
    ['Bo', '007', 'Ann']
    """
    given = {key: value for key, value in locals().items() if value is not None and key != "data"}
    if isinstance(data, str | PathLike) and Path(data, "edges.csv").expanduser().is_file():
        folder = Path(data).expanduser()
        beside = {name: folder / f"{name}.csv" for name in ("nodes", "times")}
        given = {name: path for name, path in beside.items() if path.is_file()} | given
        data = folder / "edges.csv"
    options = _options(data, given)
    name = Path(data).name if isinstance(data, str | PathLike) else "The DataFrame"
    try:
        history = _history(data, given.get("nodes"), given.get("times"), options)
    except UnicodeEncodeError as error:  # half a surrogate pair, which no file could hold
        raise ValueError(f"{name} holds text that is not valid Unicode.") from error
    for note in dict.fromkeys(options.notes):
        warnings.warn(f"{name}: {note}", ReadWarning, stacklevel=2)
    return history


def _options(data: Source, given: dict[str, Any]) -> Options:
    def listed(value: Any) -> list[str]:
        return [str(part) for part in (value if isinstance(value, list | tuple) else [value])]

    sources = [data, *(given[key] for key in ("nodes", "times") if key in given)]
    for source in sources:
        if not isinstance(source, str | PathLike | pd.DataFrame):
            raise ValueError(f"Give a path or a DataFrame to read, not {show(source)}.")
    timed, columns = given.get("time") is not False, given.get("columns", ())
    if not timed and (given.get("layout") == "times" or "count" in given):
        raise ValueError('layout = "times" needs times.')
    if "times" in given and "nodes" not in given:
        raise ValueError(
            f"{option('times')} is a table that goes with {option('nodes')}. A column is named by {option('time')}."
        )
    own = {field.name: given[field.name] for field in fields(Options) if field.name in given}
    own |= {key: choose(key, own[key], choices) for key, choices in _CHOICES.items() if key in own}
    own["columns"] = [*map(tidy_name, columns.split(",") if isinstance(columns, str) else columns)]
    own["member_separator"] = [*filter(None, listed(given.get("member_separator", [])))]
    limit = given["max_gb"] if "max_gb" in given else default_limit(data, "nodes" in given)
    own["max_gb"] = Parameter(positive=True, maximum=1e6).check("max_gb", limit)
    roles = [role for role in _ROLES if given.get(role, []) != [] and given[role] is not False]
    named = {role: [*map(tidy_name, listed(given[role]))] for role in roles}
    has_frame = any(isinstance(source, pd.DataFrame) for source in sources)
    return Options(named, "" if has_frame else inspect_command(data, given), timed, **own)


def _history(data: Source, nodes: Source | None, times: Source | None, options: Options) -> History:
    path = None if isinstance(data, pd.DataFrame) else Path(data).expanduser()
    names_columns = (
        nodes is not None or options.layout or options.columns or set(options.named) - {"time"}
    )
    roles, header = None, None
    if path and suffix_of(path) in HIF_SUFFIXES:
        if names_columns:
            raise ValueError(f"{path.name} is not a table, so it has no columns to name.")
        document = read_hif(path, options)
        records, form, is_saved = (
            read_document(document, options),
            document.format,
            bool(document.header),
        )
        del document  # its memory is needed
    else:
        table, header = open_table(data, options)
        if options.columns and not (table.typed_in and not table.roles):
            raise table.error(f"It has a header, and so no use for {option('columns')}.")
        form = table.format
        if (
            is_saved := is_log_table(table)
            and options.timed
            and not (names_columns or options.named)
        ):
            records = read_log_table(table, header, options)
        else:
            bare = replace(options, columns=())
            node_table, time_table = (
                None if t is None else open_table(t, bare)[0] for t in (nodes, times)
            )
            records, roles = read_table(table, node_table, time_table, options)
            if header and header.metadata.get("dated") and records.times:
                records.times = records.times._replace(dated=True)
    facts = {"file": path and path.absolute().name, "format": form}
    has_own_metadata = is_saved and (header or form == "HIF")
    records.metadata = (
        records.metadata | {"saved_as": facts} if has_own_metadata else facts | records.metadata
    )
    history = assemble(records, options)
    if roles:
        refuse_nonsense(roles, history, options)
    return history

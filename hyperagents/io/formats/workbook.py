"""Tables in the workbooks of Excel and LibreOffice."""

import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine

from hyperagents.core.parameters import choose, show
from hyperagents.io.formats.files import damage_reported
from hyperagents.io.formats.header_row import HEAD_ROWS, below_header, find_header, known_names
from hyperagents.io.formats.table import TEXT, Table
from hyperagents.io.limits import check_shape, check_size
from hyperagents.io.options import Options, option

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
WORKBOOK_STARTS = (b"PK", b"\xd0\xcf\x11\xe0")  # some programs call a text file .xls
_BATCH_ROWS = 1024
_MOST_ROWS = 2**20  # Excel's own limit
_Rows = Iterator[list[Any]]


def read_workbook(source: str, content: bytes, options: Options) -> Table:
    with damage_reported(source, "a workbook"):
        parts = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    check_size(source, sum(part.file_size for part in parts.infolist()) if parts else 0, options)
    # openpyxl warns of styles and extensions that it drops, none of which holds data.
    with damage_reported(source, "a workbook"), warnings.catch_warnings(action="ignore"):
        is_special = parts is not None and _needs_openpyxl(parts, options)
        sheets = dict((_with_openpyxl if is_special else _with_calamine)(io.BytesIO(content)))
    titles = [choose("sheet", options.sheet, sheets)] if options.sheet else list(sheets)
    heads = {t: [*map(_texts, _next_rows(source, sheets[t], HEAD_ROWS))] for t in titles}
    filled = [title for title, head in heads.items() if any(map(any, head))]
    likely = [t for t in filled if any(known_names(row, options) > 1 for row in heads[t])] or filled
    if not likely:
        raise ValueError(f"{source} is empty.")
    if len(likely) > 1:
        listed = ", ".join(map(show, filled))
        raise ValueError(f"{source} has the sheets {listed}. Choose one with {option('sheet')}.")
    title = likely[0]
    header, above = find_header(source, heads[title], options)
    cells = _cells(source, heads[title], sheets[title], options)
    frame = below_header(header, cells, above, options)
    return Table(source, f"workbook, sheet {show(title)}", frame, typed_in=True)


def _cells(source: str, rows: list[list[Any]], later_rows: _Rows, options: Options) -> pa.Table:
    batches, count, size = [], 0, 0
    while rows:
        check_shape(source, count := count + len(rows), max(map(len, rows)), options)
        if count > _MOST_ROWS:
            raise ValueError(f"{source}: A sheet has at most {_MOST_ROWS:,} rows.")
        columns = itertools.zip_longest(*rows, fillvalue="") if any(rows) else [[""] * len(rows)]
        batches.append(pa.table({str(n): pa.array(_texts(c), TEXT) for n, c in enumerate(columns)}))
        check_size(source, size := size + batches[-1].nbytes, options)  # a file holds a text once
        rows = _next_rows(source, later_rows, _BATCH_ROWS)
    cells = pa.concat_tables(batches, promote_options="default")
    check_shape(source, count, cells.num_columns, options)
    return pa.table([c.combine_chunks().fill_null("") for c in cells.columns], cells.column_names)


def _next_rows(source: str, rows: _Rows, count: int) -> list[list[Any]]:
    with damage_reported(source, "a workbook"), warnings.catch_warnings(action="ignore"):
        return list(itertools.islice(rows, count))


def _needs_openpyxl(parts: zipfile.ZipFile, options: Options) -> bool:
    """Calamine is many times quicker, but shows 007 as 7 and has no dates before 1900.

    It also fills a sheet's whole area and spells out each shared text before we can check a limit.
    """
    xml = {name: parts.read(name) for name in parts.namelist() if name.endswith(".xml")}
    if re.search(b'formatCode="00+"', xml.get("xl/styles.xml", b"")):
        return True
    texts = b"".join(part for part in xml.values() if b"<sst" in part[:500])
    lengths, limit = np.array([*map(len, texts.split(b"<si>")[1:]), 0]), options.max_gb * 1e9
    for sheet in (part for name, part in xml.items() if "worksheets/" in name):
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)', sheet[:5000]):
            width = sum(26**n * (letter - 64) for n, letter in enumerate(corner[1][::-1]))
            if 32 * width * int(corner[2]) > limit:  # calamine's bytes a cell
                return True
        if lengths.max() * len(sheet) / 20 > limit:  # no cell is shorter
            uses = np.array(re.findall(rb't="s"[^>]*><v>(\d+)', sheet), int)
            if lengths[uses].sum() > limit:
                return True
        if b"<v>-" in sheet and re.search(rb' s="[1-9]\d*"[^>]*><v>-', sheet):
            return True
    return False


def _with_calamine(file: io.BytesIO) -> Iterator[tuple[str, _Rows]]:
    def rows(title: str) -> _Rows:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        yield from sheet.iter_rows(preserve_errors=True) if sheet.start else ()

    book = python_calamine.load_workbook(file)
    kind = python_calamine.SheetTypeEnum.WorkSheet
    return ((sheet.name, rows(sheet.name)) for sheet in book.sheets_metadata if sheet.typ == kind)


def _with_openpyxl(file: io.BytesIO) -> Iterator[tuple[str, _Rows]]:
    import openpyxl  # takes a third of a second

    def shown(cell: Any) -> str:
        is_padded = isinstance(cell.value, int) and set(cell.number_format) == {"0"}
        return _text(cell.value).zfill(len(cell.number_format) if is_padded else 0)

    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # other programs often state them wrongly
        yield sheet.title, (list(map(shown, row)) for row in sheet.iter_rows())


def _texts(cells: Iterable[Any]) -> list[str]:
    return [cell if type(cell) is str else _text(cell) for cell in cells]


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:  # else rounded
        return str(int(value))
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(getattr(value, "value", value))  # an error cell has one

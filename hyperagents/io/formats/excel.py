"""Tables in Excel workbooks."""

import io
import itertools
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from hyperagents.core.parameters import choose, show
from hyperagents.io.cells.column import TEXT
from hyperagents.io.files import damage_reported, read_bytes
from hyperagents.io.formats.sheet_head import HEAD_ROWS, find_header
from hyperagents.io.layouts.column_names import count_known
from hyperagents.io.limits import check_cells, check_shape, check_size
from hyperagents.io.options import Options, option
from hyperagents.io.table import Table

_MOST_ROWS = 2**20  # Excel's own limit
_BATCH_ROWS = 256


def read_excel(path: Path, options: Options) -> Table:
    import openpyxl  # takes a third of a second

    file, source = io.BytesIO(read_bytes(path, options)), path.name
    with _opening(source):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
    check_size(source, unpacked, options)
    with _opening(source):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: _rows(sheet, options) for sheet in book.worksheets}
        heads = {title: list(itertools.islice(rows, HEAD_ROWS)) for title, rows in sheets.items()}
    title = _choose_sheet(source, heads, options)
    rows: list[list[str]] = []
    batch, width, characters = heads[title], 0, 0
    while batch:
        rows += batch
        width = max(width, *map(len, batch))
        check_shape(source, len(rows), width, options)
        characters += sum(len(cell) for row in batch for cell in row)  # a file holds a text once
        check_size(source, characters, options)
        with _opening(source):
            batch = list(itertools.islice(sheets[title], _BATCH_ROWS))
    header, above = find_header(source, rows[:HEAD_ROWS], options)
    columns = itertools.zip_longest(*rows, fillvalue="")
    cells = pa.table({str(n): pa.array(column, TEXT) for n, column in enumerate(columns)})
    return Table.of_sheet(source, header, cells, above)


@contextmanager
def _opening(source: str) -> Iterator[None]:
    # openpyxl warns of styles and extensions that it drops, none of which holds data.
    with damage_reported(source, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        yield


def _choose_sheet(source: str, heads: dict[str, list[list[str]]], options: Options) -> str:
    """The named sheet, or else the only one that looks like data."""
    if options.sheet is not None:
        return choose("sheet", options.sheet, heads)
    filled = [title for title, head in heads.items() if any(head)]
    if not filled:
        raise ValueError(f"{source} is empty.")
    likely = [
        title
        for title in filled
        if any(count_known(row, options.named) > 1 for row in heads[title])
    ]
    if len(likely or filled) > 1:
        listed = ", ".join(map(show, filled))
        raise ValueError(f"{source} has the sheets {listed}. Choose one with {option('sheet')}.")
    return (likely or filled)[0]


def _rows(sheet: Any, options: Options) -> Iterator[list[str]]:
    """Each row's text, up to its last value."""
    sheet.reset_dimensions()  # other programs often state them wrongly
    seen = 0
    for number, cells in enumerate(sheet.iter_rows()):
        if number == _MOST_ROWS:
            raise ValueError(f"A sheet has at most {_MOST_ROWS:,} rows.")
        check_cells("A sheet", seen := seen + len(cells), options)  # empty ones too
        row = [_text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7, shown as 007
    return "" if value is None else str(value).strip()

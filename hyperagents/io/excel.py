"""Tables in Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from hyperagents.core.parameters import choose, show
from hyperagents.io.files import check_shape, check_size, damage_reported, read_bytes
from hyperagents.io.options import Options, option
from hyperagents.io.table import HEAD_ROWS, Table, find_header

_MOST_ROWS = 2**20  # Excel's own limit


def read_excel(path: Path, options: Options) -> Table:
    import openpyxl  # takes a third of a second

    file, source = io.BytesIO(read_bytes(path, options)), path.name
    with _opening(source):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
    check_size(source, unpacked, options)
    with _opening(source):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        filled = [title for title, sheet in sheets.items() if any(_rows(sheet))]
    if options.sheet is not None:
        filled = [choose("sheet", options.sheet, sheets)]
    if len(filled) > 1:
        listed = ", ".join(map(show, filled))
        raise ValueError(f"{source} has the sheets {listed}. Choose one with {option('sheet')}.")
    with _opening(source):
        rows = list(_rows(sheets[filled[0]])) if filled else []
    width = max(map(len, rows), default=0)
    check_shape(source, len(rows), width, options)
    header, above = find_header(source, rows[:HEAD_ROWS], options)
    cells = pd.DataFrame(rows, index=range(1, len(rows) + 1), dtype=object).iloc[above:]
    return Table.of_sheet(source, header, cells.where(cells.notna(), "").iloc[:, : len(header)])


@contextmanager
def _opening(source: str) -> Iterator[None]:
    # openpyxl warns of styles and extensions that it drops, none of which holds data.
    with damage_reported(source, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        yield


def _rows(sheet: Any) -> Iterator[list[str]]:
    """Each row's text, up to its last value."""
    sheet.reset_dimensions()  # other programs often state them wrongly
    for number, cells in enumerate(sheet.iter_rows()):
        if number == _MOST_ROWS:
            raise ValueError(f"A sheet has at most {_MOST_ROWS:,} rows.")
        row = [_text(cell) for cell in cells]
        while row and not row[-1]:
            row.pop()
        yield row


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))  # 7, shown as 007
    return "" if value is None else str(value).strip()

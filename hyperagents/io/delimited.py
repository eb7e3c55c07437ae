"""Tables in CSV and TSV files."""

import csv
import io
import itertools
import re
from pathlib import Path

import pandas as pd

from hyperagents.io.files import check_shape, count_lines, read_text
from hyperagents.io.names import count_known
from hyperagents.io.options import Options
from hyperagents.io.table import HEAD_ROWS, Table, find_header, too_many_cells

# The comma comes last, so that it stays a decimal comma in a table of one column.
_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 100_000  # under the csv module's limit for a cell


def read_delimited(path: Path, options: Options) -> Table:
    text, source = read_text(path, options), path.name
    heads = {separator: _head(text, separator) for separator in _SEPARATORS}

    def merit(separator: str) -> tuple[int, int]:
        if not any(cell.strip() for row in heads[separator] for cell in row):
            return 0, 0
        header, _ = find_header(source, heads[separator], options)
        return count_known(header, options.named), len(header)

    separator = max(heads, key=merit)
    header, above = find_header(source, heads[separator], options)
    width = max(map(len, heads[separator]))
    check_shape(source, count_lines(text), width, options)
    try:
        cells = pd.read_csv(
            # A first row of the full width keeps pandas from judging the width by a title.
            io.BytesIO(f'""{separator * (width - 1)}\n{text}'.encode()),
            sep=separator,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise _explained(source, error) from error
    return Table.of_sheet(source, header, cells.iloc[above + 1 :], separator)


def _head(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text[:_HEAD_CHARACTERS], newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(itertools.islice(rows, HEAD_ROWS))


def _explained(source: str, error: Exception) -> ValueError:
    if found := re.search(r"fields in line (\d+)", str(error)):
        return too_many_cells(source, int(found[1]) - 1)
    if found := re.search(r"inside string starting at row (\d+)", str(error)):
        return ValueError(f"{source}, row {found[1]}: A quotation mark is never closed.")
    return ValueError(f"{source} is not a table: {error}")

"""Tables in CSV and TSV files."""

import csv
import io
import itertools
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from hyperagents.io.column import TEXT
from hyperagents.io.files import count_lines, damage_reported, read_text
from hyperagents.io.limits import check_shape
from hyperagents.io.names import count_known
from hyperagents.io.options import Options
from hyperagents.io.table import HEAD_ROWS, Table, find_header, too_many_cells

# The comma comes last, so that it stays a decimal comma in a table of one column.
_SEPARATORS = "\t;|,"
_HEAD_CHARACTERS = 100_000  # under the csv module's limit for a cell
_BLOCK_BYTES = 2**26  # also the longest row
_QUOTED = '"(?:[^"]++|"")*+"'


def read_delimited(path: Path, options: Options) -> Table:
    text, source = read_text(path, options), path.name
    heads = {separator: _head(text, separator) for separator in _SEPARATORS}

    def merit(separator: str) -> tuple[int, int]:
        if not any(cell.strip() for row in heads[separator] for cell in row):
            return 0, 0
        header, above = find_header(source, heads[separator], options)
        is_a_split_number = above > 1 and all(cell.isdigit() for cell in header)
        return count_known(header, options.named), 0 if is_a_split_number else len(header)

    separator = max(heads, key=merit)
    header, above = find_header(source, heads[separator], options)
    width = max(map(len, heads[separator][max(above - 1, 0) :]))
    check_shape(source, count_lines(text), width, options)
    if '"' in text:
        text = _with_sound_quotes(source, text, separator)
    cells = _cells(source, text, separator, width, above)
    return Table.of_sheet(source, header, cells, above, separator)


def _head(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text[:_HEAD_CHARACTERS], newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(itertools.islice(rows, HEAD_ROWS))


def _with_sound_quotes(source: str, text: str, separator: str) -> str:
    """Arrow takes a quote after a space for text, and lets a stray one swallow the next rows."""
    within = f"[^{separator}\r\n]"
    if f'{separator} "' in text:
        text = re.sub(f"(?<!{within}) *+({_QUOTED})", r"\1", text)
    sound = re.match(f'(?:[^"]++|(?<={within})"|{_QUOTED} *+(?!{within}))*+', text)
    if sound and sound.end() < len(text):
        raise ValueError(
            f"{source}, line {count_lines(text[: sound.end()]) + 1}: A cell starts with a "
            "quotation mark but doesn't end with one."
        )
    return text


def _cells(source: str, text: str, separator: str, width: int, above: int) -> pa.Table:
    """All rows as text, blank and short ones included, so that they keep their numbers."""
    uneven: dict[int, str] = {}

    def mend(row: pyarrow.csv.InvalidRow) -> str:
        missing = width - row.actual_columns
        is_title = row.number <= above
        uneven[row.number] = "" if is_title else row.text + separator * missing
        if missing < 0 and not is_title:
            too_long.append(row.number)
        return "skip"

    def parse(lines: str) -> pa.Table:
        names = list(map(str, range(width)))
        with damage_reported(source, "a table"):
            return pyarrow.csv.read_csv(
                pa.BufferReader(lines.encode()),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=_BLOCK_BYTES
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=mend,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
            )

    too_long: list[int] = []
    cells = parse(text)
    if too_long:
        raise too_many_cells(source, too_long[0])
    if not uneven:
        return cells
    is_mended = np.zeros(len(cells) + len(uneven), bool)
    is_mended[np.array(list(uneven)) - 1] = True
    cells = pa.concat_tables([cells, parse("\n".join(uneven.values()) + "\n")])
    return cells.take(np.argsort(np.argsort(is_mended, kind="stable")))

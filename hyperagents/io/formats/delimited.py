"""Tables in CSV and TSV files."""

import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from hyperagents.io.cells.column import TEXT
from hyperagents.io.files import count_lines, damage_reported, read_text
from hyperagents.io.formats.separators import HEAD_CHARACTERS, choose_separator, head_of
from hyperagents.io.formats.sheet_head import COMMENT_START, HEAD_ROWS, find_header
from hyperagents.io.limits import check_shape
from hyperagents.io.options import Options
from hyperagents.io.table import Table, too_many_cells

_BLOCK_MB = 64  # a row that is no longer is sure to be read
_QUOTED = '"(?:[^"]++|"")*+"'


def read_delimited(path: Path, options: Options) -> Table:
    text, source = read_text(path, options), path.name
    if options.columns:
        text = _without_comments(text)
    separator = choose_separator(source, text, options)
    if separator == " ":
        text = _single_spaced(text)
    head = head_of(text, separator)
    header, above = find_header(source, head, options)
    if above == len(head) < HEAD_ROWS and len(text) > HEAD_CHARACTERS:
        raise ValueError(f"{source} has no header in its first {HEAD_CHARACTERS:,} characters.")
    width = max(len(header), *map(len, head[above:]), 1)
    check_shape(source, count_lines(text), width, options)
    if '"' in text:
        text = _with_sound_quotes(source, text, separator)
    cells = _cells(source, text, separator, width, above)
    return Table.of_sheet(source, header, cells, above, separator)


def _single_spaced(text: str) -> str:
    """Aligned columns have runs of spaces and tabs between them, and at the ends of lines."""
    if not any(run in text for run in ("  ", "\t", "\n ", "\r ")) and not text.startswith(" "):
        return text
    blanks = f"({_QUOTED})|(?<![^\\r\\n]) +|( ) +"
    return re.sub(blanks, r"\1\2", text.replace("\t", " "))


def _without_comments(text: str) -> str:
    """A quote in one would swallow rows. Blank lines stay, so that rows keep their numbers."""
    top = re.match(f"(?:\\s++|{COMMENT_START}[^\\r\\n]*+)*+", text)
    end = top.end() if top else 0
    return re.sub("[#%][^\\r\\n]*", "", text[:end]) + text[end:]


def _with_sound_quotes(source: str, text: str, separator: str) -> str:
    """Arrow takes a quote after a space for text, and lets a stray one swallow the next rows."""
    within = f"[^{separator}\r\n]"
    if separator != " " and f'{separator} "' in text:
        text = re.sub(f"(?<!{within}) *+({_QUOTED})", r"\1", text)
    sound = re.match(f'(?:[^"]++|(?<={within})"|{_QUOTED} *(?!{within}))*+', text)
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
                    column_names=names, use_threads=False, block_size=_BLOCK_MB * 2**20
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
    try:
        cells = parse(text)
    except ValueError as error:
        if "straddl" in str(error):  # Arrow's word for a row that spans a whole block
            raise ValueError(f"{source} has a row over the limit of {_BLOCK_MB} MB.") from error
        raise
    if too_long:
        raise too_many_cells(source, too_long[0])
    if not uneven:
        return cells
    is_mended = np.zeros(len(cells) + len(uneven), bool)
    is_mended[np.array(list(uneven)) - 1] = True
    cells = pa.concat_tables([cells, parse("\n".join(uneven.values()) + "\n")])
    return cells.take(np.argsort(np.argsort(is_mended, kind="stable")))

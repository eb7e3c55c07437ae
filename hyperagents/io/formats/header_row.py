"""Where the header and the data are in a text file or a sheet."""

import re
from collections.abc import Sequence
from itertools import dropwhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.core.tables import Integers
from hyperagents.io.column_names import count_roles, looks_like_time
from hyperagents.io.exports import find_export
from hyperagents.io.formats.table import frame_of, tidy_name, to_numpy
from hyperagents.io.options import Options, option

HEAD_ROWS = 50  # the header is among these
Head = Sequence[Sequence[str]]
COMMENT_START = r"[#%](?![^\s#%])"  # as SNAP and KONECT have them, and no hashtag


def known_names(row: Sequence[str], options: Options) -> int:
    """0, 1, or 2 for a row with enough known names to be a header."""
    return 2 if find_export(row) else min(count_roles(row, options.named), 2)


def find_header(source: str, head: Head, options: Options) -> tuple[Sequence[str], int]:
    """The names of the columns, and the number of rows above the data."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(filled):
        raise ValueError(f"{source} is empty, or has no header in its first {HEAD_ROWS} rows.")
    if options.columns:
        return options.columns, _rows_above_bare_data(source, head, options)

    def merit(row: int) -> tuple[int, int]:
        is_amid_data = row >= 2 and min(filled[row - 2 : row]) >= max(filled[row], 2)
        known = 0 if is_amid_data else known_names(head[row], options)
        return known, filled[row] if known else min(filled[row], 2)

    row = max(range(len(head)), key=merit)
    if len(head[row]) == 1 and not merit(row)[0] and looks_like_time(head[row][0]):
        return ["time"], row  # a bare list of times
    return head[row], row + 1


def below_header(
    header: Sequence[str], cells: pa.Table, above: int, options: Options
) -> pd.DataFrame:
    """The data, without blank rows and without columns that have no name."""
    cells, names = cells.slice(above), list(map(tidy_name, header))
    blank, top = _rows_like([""] * cells.num_columns, cells), above + 1
    if (count := len(blank)) and sum(map(bool, names)) == 1:
        options.notes.append(f"Empty cells ({count:,}) are skipped, from row {blank[0] + top}.")
    # Files are often joined with their headers. But `i,j` may as well be a pair.
    again = _rows_like(header, cells) if max(map(len, names)) > 1 else blank[:0]
    if len(again):
        options.notes.append(f"The header is there again in row {again[0] + top}, and is skipped.")
    rows = np.delete(np.arange(len(cells)), np.r_[blank, again])
    cells = cells if len(rows) == len(cells) else cells.take(rows)
    kept = [position for position, name in enumerate(names) if name]
    return frame_of(cells.select(kept).columns, [names[position] for position in kept], rows + top)


def _rows_like(row: Sequence[str], cells: pa.Table) -> Integers:
    found = np.arange(len(cells))
    for text, column in reversed(list(zip(row, cells.columns, strict=False))):
        rest = column if len(found) == len(cells) else column.take(found)
        found = found[to_numpy(pc.equal(pc.utf8_trim_whitespace(rest), text.strip()))]
    return found


def rows_after_comments(head: Head) -> Head:
    """From the first row that is neither blank nor a comment."""
    is_no_data = re.compile(rf"\s*($|{COMMENT_START})").match
    return list(dropwhile(lambda row: is_no_data(" ".join(row)), head))


def _rows_above_bare_data(source: str, head: Head, options: Options) -> int:
    if not (data := rows_after_comments(head)):
        raise ValueError(f"{source} has no data in its first {HEAD_ROWS} rows.")
    first, above, named = data[0], len(head) - len(data), len(options.columns)
    place, columns = f"{source}, row {above + 1}", option("columns")
    if count_roles(first, {}) > 1 or "".join(first).lstrip().startswith(("#", "%")):
        advice = f"Remove it, or give the file a header in place of {columns}."
        raise ValueError(f"{place}: This may be a header, a comment or data. {advice}")
    fewest = max(count for count, cell in enumerate(first, 1) if cell.strip())
    if not fewest <= named <= max(map(len, data)):
        raise ValueError(f"{place}: There are {fewest} values, but {columns} names {named}.")
    return above

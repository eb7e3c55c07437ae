"""Where the header and the data are in a text file or a sheet."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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
    rows, blank = np.arange(len(cells)) + above + 1, np.arange(len(cells))
    for column in cells.columns:
        rest = column if len(blank) == len(cells) else column.take(blank)
        blank = blank[to_numpy(pc.equal(pc.utf8_trim_whitespace(rest), ""))]
    if len(blank):
        if sum(map(bool, names)) == 1:
            options.notes.append(
                f"Empty cells ({len(blank):,}) are skipped, from row {rows[blank[0]]}."
            )
        cells, rows = cells.take(np.delete(np.arange(len(cells)), blank)), np.delete(rows, blank)
    kept = [position for position, name in enumerate(names) if name]
    return frame_of(cells.select(kept).columns, [names[position] for position in kept], rows)


def rows_after_comments(head: Head) -> Head:
    """From the first row that is neither blank nor a comment."""
    for number, row in enumerate(head):
        if (line := " ".join(row).strip()) and not re.match(COMMENT_START, line):
            return head[number:]
    return []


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

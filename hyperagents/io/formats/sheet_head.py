"""Where the header and the data are among the first rows of a text file or a workbook."""

import re
from collections.abc import Sequence

from hyperagents.io.cells.times import looks_like_time
from hyperagents.io.layouts.column_names import count_known
from hyperagents.io.options import Options, option

HEAD_ROWS = 50  # the header is among these
Head = Sequence[Sequence[str]]
COMMENT_START = r"[#%](?![^\s#%])"  # as SNAP and KONECT have them, and no hashtag


def find_header(source: str, head: Head, options: Options) -> tuple[Sequence[str], int]:
    """The names of the columns, and the number of rows above the data."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(filled):
        raise ValueError(f"{source} is empty, or has no header in its first {HEAD_ROWS} rows.")
    if options.columns:
        return options.columns, _rows_above_bare_data(source, head, options)

    def merit(row: int) -> tuple[int, int]:
        is_amid_data = row >= 2 and min(filled[row - 2 : row]) >= max(filled[row], 2)
        known = 0 if is_amid_data else min(count_known(head[row], options.named), 2)
        return known, filled[row] if known else min(filled[row], 2)

    row = max(range(len(head)), key=merit)
    if len(head[row]) == 1 and not merit(row)[0] and looks_like_time(head[row][0]):
        return ["time"], row  # a bare list of times
    return head[row], row + 1


def rows_after_comments(head: Head) -> Head:
    """From the first row that is neither blank nor a comment."""
    for number, row in enumerate(head):
        if (line := " ".join(row).strip()) and not re.match(COMMENT_START, line):
            return head[number:]
    return []


def _rows_above_bare_data(source: str, head: Head, options: Options) -> int:
    data = rows_after_comments(head)
    if not data:
        raise ValueError(f"{source} has no data in its first {HEAD_ROWS} rows.")
    first, above = data[0], len(head) - len(data)
    place = f"{source}, row {above + 1}"
    if count_known(first, {}) > 1 or "".join(first).lstrip().startswith(("#", "%")):
        raise ValueError(
            f"{place}: This may be a header, a comment or data. Remove it, or give the file a "
            f"header in place of {option('columns')}."
        )
    fewest = max(count for count, cell in enumerate(first, 1) if cell.strip())
    most = max(map(len, data))
    if not fewest <= len(options.columns) <= most:
        raise ValueError(
            f"{place}: There are {fewest} values, but {option('columns')} names "
            f"{len(options.columns)}."
        )
    return above

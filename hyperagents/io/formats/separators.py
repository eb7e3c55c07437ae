"""What parts the cells of a text file."""

import csv
import io
import itertools
import re

from hyperagents.io.formats.sheet_head import HEAD_ROWS, Head, find_header, rows_after_comments
from hyperagents.io.layouts.column_names import candidates, count_known
from hyperagents.io.options import WITHOUT_HEADER, Options, option

# The comma comes last, so that it stays a decimal comma in a table of one column.
_SEPARATORS = "\t;|,"
HEAD_CHARACTERS = 100_000  # under the csv module's limit for a cell
_is_edge = re.compile(r"\d+([ \t,]+\d[\d.]*)+").fullmatch


def choose_separator(source: str, text: str, options: Options) -> str:
    """A space parts cells only if `columns`, or a header of pairs, says so: names hold spaces."""
    heads = {separator: head_of(text, separator) for separator in _SEPARATORS}
    if options.columns:
        return _without_header(heads, len(options.columns))

    def merit(separator: str) -> tuple[int, int]:
        if not any(cell.strip() for row in heads[separator] for cell in row):
            return 0, 0
        header, above = find_header(source, heads[separator], options)
        is_a_split_number = above > 1 and all(cell.isdigit() for cell in header)
        return count_known(header, options.named), 0 if is_a_split_number else len(header)

    merits = {separator: merit(separator) for separator in heads}
    separator = max(heads, key=merits.__getitem__)
    if merits[separator][1] > 1:
        return separator
    spaced = rows_after_comments(head_of(text, " "))
    if _is_table_of_pairs(spaced, options):
        return " "
    lines = [" ".join(row).strip() for row in spaced if row]
    if lines and all(map(_is_edge, lines)) and options.decimal is None:
        raise ValueError(
            f"{source} may be an edge list. {WITHOUT_HEADER} If each row is one time, give "
            f"{option('decimal')}."
        )
    return separator


def head_of(text: str, separator: str) -> Head:
    lines = io.StringIO(text[:HEAD_CHARACTERS], newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return list(itertools.islice(rows, HEAD_ROWS))


def _without_header(heads: dict[str, Head], columns: int) -> str:
    """The separator that gives the first row its columns, or else one that parts it at all."""
    first_rows = {mark: rows_after_comments(head)[:1] for mark, head in heads.items()}
    widths = {mark: len(row) for mark, rows in first_rows.items() for row in rows}
    fitting = [mark for mark, width in widths.items() if width >= columns]
    parting = [mark for mark, width in widths.items() if width > 1 and mark != "\t"]
    return [*fitting, *parting, " "][0]  # spaces take in stray tabs


def _is_table_of_pairs(rows: Head, options: Options) -> bool:
    """Unlike a column called `time from onset to death`, whose values are one word."""
    if len(rows) < 2 or sum(map(bool, rows[0])) != sum(map(bool, rows[1])):
        return False
    return all(candidates(role, rows[0], options.named) for role in ("source", "target"))

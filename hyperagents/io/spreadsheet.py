"""CSV files whose text stays text in a spreadsheet."""

import re
from os import PathLike
from typing import Any

import pandas as pd

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that
# has apostrophes there already gets one more, so that reading can always take one away.
_FORMULA = re.compile(r"'*(?:[=@\t\r]|[+-](?![0-9.]*\Z))")


def write_csv(table: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a table without its index, with an apostrophe before text that looks like a formula."""
    safe = table.rename(columns=_guarded)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, safe.iloc[:, position].astype(object).map(_guarded))
    safe.to_csv(path, index=False)


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

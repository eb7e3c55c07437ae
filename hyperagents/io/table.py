"""A table from any source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hyperagents.core.parameters import show
from hyperagents.io.cells.column import TEXT, Column, to_arrow

_MOST_LISTED = 30


@dataclass(frozen=True)
class Table:
    """Named columns, indexed by the source's row numbers. See `Column` for the other fields."""

    source: str
    frame: pd.DataFrame
    separator: str | None = None
    typed_in: bool = False

    @classmethod
    def of_frame(cls, source: str, frame: pd.DataFrame) -> "Table":
        has_dates = isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex)
        if any((name or has_dates) and name not in frame for name in frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        names = [str(name).strip() for name in frame.columns]
        frame = frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
        return cls(source, frame.dropna(how="all") if len(names) > 1 else frame)

    @classmethod
    def of_sheet(
        cls,
        source: str,
        header: Sequence[str],
        cells: pa.Table,
        above: int,
        separator: str | None = None,
    ) -> "Table":
        """From a sheet's cells as text. Blank rows and columns with no name are left out."""
        cells, names = cells.slice(above), [name.strip() for name in header]
        rows = np.arange(len(cells)) + above + 1
        filled = [pc.not_equal(pc.utf8_trim_whitespace(c), "").to_numpy() for c in cells.columns]
        if separator and (is_long := np.any(filled[len(names) :], axis=0)).any():
            raise too_many_cells(source, rows[np.argmax(is_long)])
        if not (has_values := np.any(filled, axis=0)).all():
            cells, rows = cells.filter(has_values), rows[has_values]
        kept = [position for position, name in enumerate(names) if name]
        frame = cells.select(kept).to_pandas(types_mapper=pd.ArrowDtype)
        frame.index, frame.columns = rows, [names[position] for position in kept]
        return cls(source, frame, separator, typed_in=True)

    @property
    def names(self) -> list[str]:
        return list(self.frame.columns)

    def column(self, name: str) -> Column:
        if self.names.count(name) > 1:
            raise self.error(f"Two columns are called {show(name)}.")
        values, rows = to_arrow(self.frame[name]), self.frame.index.to_numpy()
        return Column(self.source, name, values, rows, self.separator, self.typed_in)

    def refuse_totals(self) -> None:
        """A sheet often ends in a row of sums, which would pass for data."""
        cells = self.frame.iloc[-1:].to_numpy().flat if self.typed_in else ()
        last = [cell.strip().casefold().rstrip(":") for cell in cells]
        if "" in last and last[0] in ("total", "totals", "grand total", "sum"):
            row = self.frame.index[-1]
            raise ValueError(f"{self.source}, row {row}: Remove this row of totals.")

    def with_clock_times(self) -> "Table":
        """Join the columns `date` and `time` into one, if the second holds times of day."""
        by_case = {name.casefold(): name for name in self.names}
        if not {"date", "time"} <= set(by_case):
            return self
        date, clock = (self.column(by_case[name]).as_text() for name in ("date", "time"))
        if not clock.matches(r"^\s*\d\d?:\d\d").all():
            return self
        # Spreadsheets and DataFrames give a bare date a midnight.
        day = pc.replace_substring_regex(date.values, r" 00:00:00(\.0+)?$", "")
        parts = map(pc.utf8_trim_whitespace, (day, clock.values))
        both = pc.binary_join_element_wise(*parts, pa.scalar(" ", TEXT))
        frame = self.frame.drop(columns=[date.name, clock.name])
        frame[f"{date.name} and {clock.name}"] = pd.arrays.ArrowExtensionArray(both)
        return replace(self, frame=frame)

    def error(self, problem: str) -> ValueError:
        """An error that lists the columns."""
        listed = ", ".join(map(show, self.names[:_MOST_LISTED]))
        more = ", ..." if len(self.names) > _MOST_LISTED else ""
        return ValueError(f"{self.source}: {problem} The columns are {listed}{more}.")


def too_many_cells(source: str, row: int) -> ValueError:
    return ValueError(
        f"{source}, row {row}: There are more cells than the header has. Put quotes around a "
        "value that holds the separator."
    )

"""Tidy tables of a scenario's runs, in the scenario's order whatever order they ran in."""

import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hyperagents.core.files import replacing
from hyperagents.io.spreadsheet import write_csv
from hyperagents.scenario.folder import TABLES
from hyperagents.scenario.measuring import Row
from hyperagents.scenario.point import Point
from hyperagents.scenario.run import Outcome
from hyperagents.scenario.scenario import Scenario
from hyperagents.scenario.store import Store

_ROWS_A_CHUNK = 5_000


class Tables:
    """Reads the store a chunk at a time, so that a table needn't fit in memory to be written."""

    def __init__(self, scenario: Scenario, store: Store, replicates: int | None = None) -> None:
        self.scenario, self._store = scenario, store
        self.replicates = min(replicates or scenario.replicates, scenario.replicates)

    def first(self, replicates: int) -> "Tables":
        """The same tables, cut to the first replicates."""
        return Tables(self.scenario, self._store, replicates)

    def read(self, name: str, points: Iterable[Point] | None = None) -> pd.DataFrame:
        """One of `TABLES`, for all points or some."""
        chunks = self._chunks(name, self.scenario.points if points is None else list(points))
        return pd.concat(chunks, ignore_index=True).infer_objects()

    def write(self, folder: Path) -> None:
        for name in TABLES:
            if name == "failures" and not any(self._rows(name, self.scenario.points)):
                (folder / "failures.csv").unlink(missing_ok=True)
                continue
            with replacing(folder / f"{name}.csv") as path:
                _write_chunks(self._chunks(name, self.scenario.points), path)

    def _chunks(self, name: str, points: list[Point]) -> Iterator[pd.DataFrame]:
        columns = self._columns(name, points)
        rows: list[Row] = []
        length = 0
        for row in self._rows(name, points):
            if length >= _ROWS_A_CHUNK:
                yield _frame(rows, columns)
                rows, length = [], 0
            rows.append(row)
            length += len(row.get("count", "1"))
        yield _frame(rows, columns)

    def _columns(self, name: str, points: list[Point]) -> list[str]:
        columns = dict.fromkeys([*self.scenario.sweep, "replicate", "seed"])
        if name == "distributions":
            return [*columns, "checkpoint", "quantity", "value", "count"]
        if name == "failures":
            return [*columns, "error", "traceback"]
        for row in self._rows(name, points):  # what is fitted depends on the rule
            columns |= row
        return list(columns)

    def _rows(self, name: str, points: list[Point]) -> Iterator[Row]:
        for point in points:
            for outcome in self._store.outcomes(point.key, self.replicates):
                run = {**point.swept, "replicate": outcome.replicate, "seed": outcome.seed}
                yield from (run | row for row in _rows_of(name, outcome))


def _rows_of(name: str, outcome: Outcome) -> Iterator[Row]:
    if outcome.checkpoints is None or outcome.tallies is None:
        if name == "failures":
            yield {"error": outcome.error, "traceback": outcome.traceback}
    elif name == "summary":
        last = json.loads(outcome.checkpoints)[-1]
        yield {column: value for column, value in last.items() if column != "checkpoint"}
    elif name == "checkpoints":
        yield from json.loads(outcome.checkpoints)
    elif name == "distributions":
        checkpoints, tallies = json.loads(outcome.checkpoints), json.loads(outcome.tallies)
        for row, by_quantity in zip(checkpoints, tallies, strict=True):
            for quantity, (values, counts) in by_quantity.items():
                where = {"checkpoint": row["checkpoint"], "quantity": quantity}
                yield where | {"value": values, "count": counts}


def _frame(rows: list[Row], columns: list[str]) -> pd.DataFrame:
    """A distribution comes as one row of lists, and leaves as a row a value."""
    frame = pd.DataFrame(rows, columns=columns)
    if "count" not in columns or not rows:
        return frame
    long = frame.iloc[np.repeat(frame.index, frame["count"].map(len))]
    lists: Any = {name: [n for row in rows for n in row[name]] for name in ("value", "count")}
    return long.assign(**{name: np.array(numbers, np.int64) for name, numbers in lists.items()})


def _write_chunks(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, chunk in enumerate(chunks):
            text: Any = io.StringIO()
            write_csv(chunk, text)
            file.write(text.getvalue().partition("\n")[2] if number else text.getvalue())

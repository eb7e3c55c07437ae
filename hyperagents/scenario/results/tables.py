"""Tidy tables of a scenario's runs, in the scenario's order whatever order they ran in."""

import io
import itertools
import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hyperagents.core.files import replacing
from hyperagents.io.formats.safe_csv import write_csv
from hyperagents.scenario.execution.measuring import Row
from hyperagents.scenario.results.folder import TABLES
from hyperagents.scenario.results.store import Store
from hyperagents.scenario.spec.point import Point
from hyperagents.scenario.spec.scenario import Scenario

_ROWS_A_CHUNK = 20_000
_FIXED_COLUMNS = {
    "distributions": ["checkpoint", "quantity", "value", "count"],
    "failures": ["error", "traceback"],
}
_STORED_IN = {
    "summary": ["checkpoints"],
    "checkpoints": ["checkpoints"],
    "distributions": ["checkpoints", "tallies"],
    "failures": ["error", "traceback"],
}
_ROW_START = '{"checkpoint": '  # JSON would escape its quotes within a user's text


class Tables:
    """Reads the store a chunk at a time, so that a table needn't fit in memory to be written."""

    def __init__(self, scenario: Scenario, store: Store, replicates: int | None = None) -> None:
        self.scenario, self._store = scenario, store
        self.replicates = min(replicates or scenario.replicates, scenario.replicates)

    def first(self, replicates: int) -> "Tables":
        """The same tables, cut to the first replicates."""
        return Tables(self.scenario, self._store, replicates)

    def read(
        self, name: str, points: Iterable[Point] | None = None, at: Collection[str] | None = None
    ) -> pd.DataFrame:
        """One of `TABLES`, for all points or some, and `at` all checkpoints or some."""
        rows = self._rows(name, self.scenario.points if points is None else points)
        chosen = (row for row in rows if at is None or row["checkpoint"] in at)
        return pd.concat(self._frames(name, chosen), ignore_index=True).infer_objects()

    def write(self, folder: Path) -> None:
        points = self.scenario.points
        for name in TABLES:
            if name == "failures" and not any(self._rows(name, points)):
                (folder / "failures.csv").unlink(missing_ok=True)
                continue
            # The header needs every row's columns, as what is fitted depends on the rule.
            columns: Row = {}
            for row in () if name in _FIXED_COLUMNS else self._rows(name, points):
                columns |= row
            with replacing(folder / f"{name}.csv") as path:
                _write_chunks(self._frames(name, self._rows(name, points), columns), path)

    def _frames(
        self, name: str, rows: Iterable[Row], columns: Iterable[str] = ()
    ) -> Iterator[pd.DataFrame]:
        leading = [*self.scenario.sweep, "replicate", "seed", *_FIXED_COLUMNS.get(name, columns)]
        for chunk in _chunks(rows):
            frame = pd.DataFrame(chunk)
            frame = frame.reindex(columns=list(dict.fromkeys([*leading, *frame.columns])))
            yield _long(frame) if name == "distributions" and chunk else frame

    def _rows(self, name: str, points: Iterable[Point]) -> Iterator[Row]:
        # A swept setting keeps its column, though the model's attribute of that name is measured.
        attributes = (f"model.{attribute}" for attribute in self.scenario.plan.attributes)
        renamed = {key: f"{key}.measured" for key in attributes if key in self.scenario.sweep}
        for point in points:
            runs = self._store.read(point.key, self.replicates, *_STORED_IN[name])
            for replicate, seed, stored in runs:
                run = {**point.swept, "replicate": replicate, "seed": seed}
                for row in _rows_of(name, *stored):
                    yield run | ({renamed.get(k, k): v for k, v in row.items()} if renamed else row)


def _rows_of(name: str, *stored: str) -> Iterator[Row]:
    if name == "failures":
        yield dict(zip(_FIXED_COLUMNS[name], stored, strict=True))
    elif name == "summary":
        last = json.loads(stored[0][stored[0].rindex(_ROW_START) : -1])  # of up to 1,002
        yield {column: value for column, value in last.items() if column != "checkpoint"}
    elif name == "checkpoints":
        yield from json.loads(stored[0])
    else:
        for row, by_quantity in zip(*map(json.loads, stored), strict=True):
            for quantity, (values, counts) in by_quantity.items():
                where = {"checkpoint": row["checkpoint"], "quantity": quantity}
                yield where | {"value": values, "count": counts}


def _chunks(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """At least one, so that a table without rows has its columns."""
    chunk: list[Row] = []
    length = 0
    for row in rows:
        if length >= _ROWS_A_CHUNK:
            yield chunk
            chunk, length = [], 0
        chunk.append(row)
        length += len(row["count"]) if "count" in row else 1
    yield chunk


def _long(frame: pd.DataFrame) -> pd.DataFrame:
    """A distribution comes as one row of lists, and leaves as a row a value."""
    lists: Any = {
        name: np.fromiter(itertools.chain.from_iterable(frame[name]), np.int64)
        for name in ("value", "count")
    }
    return frame.iloc[np.repeat(frame.index, frame["count"].map(len))].assign(**lists)


def _write_chunks(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for number, chunk in enumerate(chunks):
            text: Any = io.StringIO()
            write_csv(chunk, text)
            file.write(text.getvalue().partition("\n")[2] if number else text.getvalue())

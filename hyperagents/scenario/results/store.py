"""The outcomes of runs in an SQLite file, whose transactions survive a kill or a full disk."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from hyperagents.scenario.execution.single_run import Outcome

_SCHEMA = """
CREATE TABLE IF NOT EXISTS runs (
    point TEXT, replicate INTEGER, seed TEXT, error TEXT, traceback TEXT, checkpoints TEXT,
    tallies TEXT, PRIMARY KEY (point, replicate)
)
"""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, outcomes: Iterable[Outcome]) -> None:
        # A seed may be too long for SQLite's integers.
        rows = (
            (o.point, o.replicate, str(o.seed), o.error, o.traceback, o.checkpoints, o.tallies)
            for o in outcomes
        )
        with self._connection:
            self._connection.executemany("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def finished(self, point: str) -> set[int]:
        """The replicates of a point that ran to their end."""
        query = "SELECT replicate FROM runs WHERE point = ? AND error IS NULL"
        return {replicate for (replicate,) in self._connection.execute(query, (point,))}

    def read(
        self, point: str, replicates: int, *columns: str
    ) -> Iterator[tuple[int, int, list[str]]]:
        """The replicate, seed and those columns of each run that has the first of them."""
        query = (
            f"SELECT replicate, seed, {', '.join(columns)} FROM runs "
            f"WHERE point = ? AND replicate < ? AND {columns[0]} IS NOT NULL ORDER BY replicate"
        )
        for replicate, seed, *texts in self._connection.execute(query, (point, replicates)):
            yield replicate, int(seed), texts

    def is_empty(self) -> bool:
        return self._connection.execute("SELECT 1 FROM runs LIMIT 1").fetchone() is None

    def clear(self) -> None:
        with self._connection:
            self._connection.execute("DELETE FROM runs")


@contextmanager
def open_store(path: Path | None) -> Iterator[Store]:
    """Hold the store for this process alone. Without a path it is a temporary file."""
    try:
        with closing(sqlite3.connect(path or "", timeout=0)) as connection:
            connection.executescript(
                f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {_SCHEMA}; COMMIT;"
            )
            yield Store(connection)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise OSError(f"{path} is in use by another command.") from error
        raise OSError(f"{path or 'The temporary file of results'}: {error}") from error

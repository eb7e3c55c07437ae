"""Time `ha.read` on CSV files beside `pandas.read_csv(dtype=str)` plus factorising the ids.

Run: python benchmarks/reading.py [ROWS]
"""

import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import describe_machine, seconds

import hyperagents as ha


def tables(rows: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Tables in no order of time, whose last column is the time."""
    rng = np.random.default_rng(1)
    groups = rng.integers(rows // 3, size=rows)
    people, others = np.char.add("person", rng.integers(rows // 5, size=(2, rows)).astype(str))
    members = {"paper": np.char.add("w", groups.astype(str)), "author": people}
    days = np.datetime64("1990-01-01") + rng.integers(10_000, size=rows)
    yield "a row a member, dates", pd.DataFrame({**members, "date": days[groups]})
    yield "a row a member, numbers", pd.DataFrame({**members, "time": rng.random(rows)[groups]})
    stamps = rng.integers(10**9, 2 * 10**9, size=rows)
    yield "pairs, Unix times", pd.DataFrame({"i": people, "j": others, "time": stamps})
    nodes = np.arange(rows)
    parents = pd.array((nodes * rng.random(rows)).astype(int), "Int64")
    parents[0] = None
    cases = pd.DataFrame({"case": nodes, "parent": parents, "time": nodes // 100})
    yield "parents, tied times", cases.sample(frac=1, random_state=1)


def with_pandas(path: Path) -> object:
    table = pd.read_csv(path, dtype=str)
    return [pd.factorize(table[name]) for name in table.columns[:-1]]


def main(rows: int) -> None:
    warnings.simplefilter("ignore", ha.ReadWarning)
    print(describe_machine("pandas", "pyarrow"))
    print(f"\n| {rows:,} rows | ha.read | pandas | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, table in tables(rows):
            table.to_csv(path, index=False)
            ours, theirs = (seconds(partial(read, path), 3) for read in (ha.read, with_pandas))
            print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**6)

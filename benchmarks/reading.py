"""Time `ha.read` on CSV files beside `pandas.read_csv(dtype=str)` plus factorising the ids, and
on a workbook. Time reading and writing HIF beside XGI, and measure their memory.

Run: python benchmarks/reading.py [ROWS]
"""

import resource
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xgi
from timing import describe_machine, in_fresh_process, seconds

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


def report(name: str, ours: float, theirs: float) -> None:
    print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |")


def time_tables(rows: int, path: Path) -> None:
    print(f"\n| {rows:,} rows | ha.read | pandas | Ratio |\n|---|---|---|---|")
    for name, table in tables(rows):
        table.to_csv(path, index=False)
        report(name, *(seconds(partial(read, path), 3) for read in (ha.read, with_pandas)))


def time_workbook(rows: int, path: Path) -> None:
    next(tables(rows))[1].to_excel(path, index=False)
    print(f"\nA workbook of {rows:,} rows: {seconds(partial(ha.read, path), 3):.1f} s")


def grow_and_save(events: int, path: Path) -> None:
    model = ha.GrowthModel("M_PP", ha.Poisson(1), rng=1)
    model.grow(events=events)
    model.history.save(path)


def peak_gb(work: Callable[[], object]) -> float:
    """Of the whole process. Linux counts in kB, and macOS in bytes."""
    work()
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def measure_hif_memory(events: int, path: Path) -> None:
    steps = partial(grow_and_save, events, path), partial(ha.read, path)
    saving, reading = (in_fresh_process(peak_gb, step) for step in steps)
    print(f"\nHIF of {events:,} events peaks at {saving:.2f} GB to save, {reading:.2f} GB to read")


def time_hif(events: int, path: Path) -> None:
    model = ha.GrowthModel("M_PP", ha.Poisson(1), rng=1)
    model.grow(events=events)
    history = model.history
    print(f"\n| HIF, {history.n_incidences:,} incidences | Ours | XGI | Ratio |\n|---|---|---|---|")
    writing = seconds(partial(history.save, path), 3)
    report("reading", *(seconds(partial(read, path), 3) for read in (ha.read, xgi.read_hif)))
    report("writing", writing, seconds(partial(xgi.write_hif, xgi.read_hif(path), path), 3))


def main(rows: int) -> None:
    warnings.simplefilter("ignore", ha.ReadWarning)
    print(describe_machine("pandas", "pyarrow", "xgi"))
    with tempfile.TemporaryDirectory() as folder:
        # First, as a new process on Linux starts with its parent's peak.
        measure_hif_memory(rows, Path(folder, "run.hif.json"))
        time_tables(rows, Path(folder, "table.csv"))
        time_workbook(rows, Path(folder, "table.xlsx"))
        time_hif(rows // 30, Path(folder, "run.hif.json"))  # XGI would take minutes for more


if __name__ == "__main__":
    main(int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**6)

"""`hyperagents inspect`"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hyperagents.cli._reading import add_read_options, read_from
from hyperagents.cli._terminal import printable

if TYPE_CHECKING:
    import pandas as pd

    from hyperagents.core.history import History

_HAWKESNET_TABLES = ("edges.csv", "nodes.csv", "times.csv")  # what is read of a folder


def add_to(commands: Any) -> None:
    summary = "show how a data file is read, and what it holds"
    parser = commands.add_parser("inspect", help=summary, description=summary)
    add_read_options(parser)
    parser.add_argument("--save", metavar="FILE", help="convert to .hif.json, .parquet or .csv")
    parser.set_defaults(command=inspect)


def inspect(options: argparse.Namespace) -> None:
    inputs = {Path(name).resolve() for name in (options.file, options.nodes, options.times) if name}
    inputs |= {(folder / name).resolve() for folder in inputs for name in _HAWKESNET_TABLES}
    if options.save and Path(options.save).resolve() in inputs:
        raise ValueError("--save would replace the data itself. Choose another name.")
    history = read_from(options)
    for label, text in (*_origin(history), *_contents(history)):
        print(f"{label:<12}{printable(text)}")
    if options.save:
        history.save(options.save)
        print(f"\nWrote {options.save}")


def _origin(history: "History") -> Iterator[tuple[str, str]]:
    from hyperagents.core.parameters import show

    for key in ("layout", "unused_columns", "rule", "arrivals", "seed"):
        value, label = history.metadata.get(key), key.removesuffix("_columns")
        if isinstance(value, dict) and value:
            yield label, ", ".join(f"{name} = {show(part)}" for name, part in value.items())
        elif isinstance(value, list) and value:
            yield label, ", ".join(map(show, value))
        elif isinstance(value, str | int):
            yield label, str(value)


def _contents(history: "History") -> Iterator[tuple[str, str]]:
    import numpy as np

    from hyperagents.core.dates import PRECISIONS, iso_dates
    from hyperagents.core.log import NODES

    def ends(times: Any) -> Any:
        return iso_dates(times[[0, -1]]) if history.metadata.get("dated") else times[[0, -1]]

    times = history.times
    if len(times):
        first, last = ends(times)
        yield "events", f"{len(times):,}, from {first} to {last}"
        distinct = np.count_nonzero(times[1:] > times[:-1]) + 1
        yield (
            "times",
            f"{distinct:,} distinct; {1 - distinct / len(times):.1%} repeat the one before",
        )
        if history.date_precisions is not None:
            counts = zip(PRECISIONS, np.bincount(history.date_precisions[1:]), strict=False)
            yield "dates", ", ".join(f"{n:,} to the {unit}" for unit, n in counts if n)
    else:
        yield "events", "0: there are no times, so all is in the starting hypergraph"
    living = history.living()
    yield "nodes", _describe(living.nodes(), "isolated")
    yield "hyperedges", _describe(living.hyperedges(), "empty")
    yield "incidences", f"{history.n_incidences:,}"
    if history.endings:
        nodes, hyperedges, incidences = np.bincount(history.endings.kind, minlength=4)[NODES:]
        first, last = ends(history.endings.time)
        yield (
            "departed",
            f"nodes {nodes:,}, hyperedges {hyperedges:,}, incidences {incidences:,}, from {first} "
            f"to {last}; the lines above count the living",
        )


def _describe(table: "pd.DataFrame", word_for_zero: str) -> str:
    from hyperagents.core.parameters import show

    if table.empty:
        return "0"
    ids, values = table.iloc[:, 0].to_numpy(), table.iloc[:, -1]
    name = f", {show(table['name'][values.argmax()])}" if "name" in table else ""
    return (
        f"{len(table):,}, of which {(values == 0).sum():,} {word_for_zero}; mean {values.name} "
        f"{values.mean():.3g}, largest {values.max():,} (id {show(ids[values.argmax()])}{name})"
    )

"""`save`, which writes a History in the format that a suffix names."""

import gzip
from os import PathLike
from pathlib import Path

import pandas as pd

from hyperagents.core.files import replacing
from hyperagents.core.history import History
from hyperagents.io.files import HIF_SUFFIXES, PARQUET_SUFFIXES, is_gzipped, suffix_of
from hyperagents.io.hawkesnet import two_tables
from hyperagents.io.hif import hif_bytes
from hyperagents.io.log_table import log_table
from hyperagents.io.parquet import write_parquet
from hyperagents.io.spreadsheet import write_csv
from hyperagents.io.times import written_times


def save(
    history: History, path: str | PathLike[str], *, nodes: str | PathLike[str] | None = None
) -> None:
    """Write a history. A file that is there already is replaced only by a whole new one.

    Parameters
    ----------
    path
        Ends in .json or .hif for HIF, .parquet or .csv. HIF and CSV may have .gz after that.
    nodes
        Write hawkesNet's two tables as CSV: the links to `path`, and the nodes here.
    """
    path = Path(path).expanduser()
    suffix = suffix_of(path)
    if nodes is not None:
        nodes = Path(nodes).expanduser()
        if {suffix, suffix_of(nodes)} != {".csv"} or path.resolve() == nodes.resolve():
            raise ValueError("hawkesNet's tables need two different .csv files.")
        tables = two_tables(history)
        with replacing(path) as link_file, replacing(nodes) as node_file:
            _write_tables(history, dict(zip((link_file, node_file), tables, strict=True)))
    elif suffix == ".csv":
        with replacing(path) as file:
            _write_tables(history, {file: log_table(history)})
    elif suffix in HIF_SUFFIXES:
        with replacing(path) as file:
            content = hif_bytes(history)
            file.write_bytes(gzip.compress(content, 6) if is_gzipped(path) else content)
    elif suffix in PARQUET_SUFFIXES and not is_gzipped(path):
        with replacing(path) as file:
            write_parquet(history, file)
    else:
        raise ValueError(f"{path.name}: End the name with .hif.json, .parquet or .csv.")


def _write_tables(history: History, tables: dict[Path, pd.DataFrame]) -> None:
    for ids in (history.node_ids, history.hyperedge_ids):
        if ids is not None and ids.dtype == object:
            spelt = set(map(str, ids))
            if len(spelt) < len(ids) or "" in spelt or any("\0" in id_ for id_ in spelt):
                raise ValueError(
                    "CSV can't hold an empty id or a NUL, or tell 1 from '1'. Use HIF or Parquet."
                )
    for file, table in tables.items():
        times = (table[name].dropna() for name in ("time", "ended") if name in table)
        written = {t.name: pd.Series(written_times(t.to_numpy(), history), t.index) for t in times}
        write_csv(table.assign(**written), file)

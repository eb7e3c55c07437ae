"""`save`, which writes a History in the format that a suffix names."""

import gzip
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from hyperagents.core.dates import iso_dates, iso_dates_as_written
from hyperagents.core.files import replacing
from hyperagents.core.history import History
from hyperagents.io.formats.files import HIF_SUFFIXES, PARQUET_SUFFIXES, is_gzipped, suffix_of
from hyperagents.io.formats.hif_writing import write_hif
from hyperagents.io.formats.parquet import write_parquet
from hyperagents.io.formats.safe_csv import guarded, write_arrow_csv
from hyperagents.io.formats.table import TEXT, to_arrow, to_numpy
from hyperagents.io.rows.hawkesnet import two_tables
from hyperagents.io.rows.log_table import log_table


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
        link_table, node_table = two_tables(history)
        _check_ids_fit_csv(history)
        with _writing(path) as link_file, _writing(nodes) as node_file:
            _write_table(history, link_table, link_file)
            _write_table(history, node_table, node_file)
    elif suffix == ".csv":
        _check_ids_fit_csv(history)
        with _writing(path) as file:
            _write_table(history, log_table(history), file)
    elif suffix in HIF_SUFFIXES:
        with _writing(path) as file:
            write_hif(history, file)
    elif suffix in PARQUET_SUFFIXES and not is_gzipped(path):
        with _writing(path) as file:
            write_parquet(history, log_table(history), file)
    else:
        raise ValueError(f"{path.name}: End the name with .hif.json, .parquet or .csv.")


@contextmanager
def _writing(path: Path) -> Iterator[Any]:
    # gzip's highest level, which is Python's default, is far slower for little gain.
    opener: Any = partial(gzip.open, compresslevel=6) if is_gzipped(path) else open
    with replacing(path) as draft, opener(draft, "wb") as file:
        yield file


def _check_ids_fit_csv(history: History) -> None:
    for ids in (history.node_ids, history.hyperedge_ids):
        if ids is not None and ids.dtype == object:
            spelt = set(map(str, ids))
            if len(spelt) < len(ids) or "" in spelt or any("\0" in id_ for id_ in spelt):
                problem = "CSV can't hold an empty id or a NUL, or tell 1 from '1'."
                raise ValueError(f"{problem} Use HIF or Parquet.")


def _write_table(history: History, table: pd.DataFrame, file: BinaryIO) -> None:
    columns = {name: guarded(to_arrow(cells)) for name, cells in table.items()}
    precisions, zones = history.date_precisions, history.utc_offsets
    for name in {"time", "ended"}.intersection(columns):
        times = columns[name].dictionary_encode()  # many rows share each
        written, each = to_numpy(times.dictionary), times.indices
        if history.metadata.get("dated"):
            written = iso_dates(written)
            if name == "time" and "event" in table and precisions is not None and zones is not None:
                written = iso_dates_as_written(history.event_times, precisions, zones)
                each = columns["event"]
                if "attribute" in table:  # a change has a time of its own
                    is_own, own = table["attribute"].notna().to_numpy(), to_numpy(times.indices)
                    each = np.where(is_own, len(written) + own, table["event"])
                    written = np.r_[written, iso_dates(to_numpy(times.dictionary))]
        columns[name] = pa.array(map(str, written.tolist()), TEXT).take(each)
    write_arrow_csv(pa.table(columns), file)

"""Which format a table has, by its name and its first bytes."""

import contextlib
import gzip
import zlib
from pathlib import Path
from typing import Any

import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from hyperagents.io.formats import files
from hyperagents.io.formats.bibliography import read_bibliography
from hyperagents.io.formats.delimited import read_delimited
from hyperagents.io.formats.hif_writing import HIF_START
from hyperagents.io.formats.parquet import read_parquet
from hyperagents.io.formats.saved_header import KEY, Header
from hyperagents.io.formats.table import Table
from hyperagents.io.formats.three_files import find_three_files, read_three_files
from hyperagents.io.formats.workbook import WORKBOOK_STARTS, WORKBOOK_SUFFIXES, read_workbook
from hyperagents.io.options import Options


def open_table(data: Any, options: Options) -> tuple[Table, Header | None]:
    if isinstance(data, pd.DataFrame):
        return Table.of_frame("The DataFrame", "DataFrame", data), None
    path = Path(data).expanduser()
    if three_files := find_three_files(path):
        return read_three_files(three_files, options), None
    if (suffix := files.suffix_of(path)) in files.PARQUET_SUFFIXES:
        return read_parquet(path, options)
    content = files.read_bytes(path, options)
    if suffix in WORKBOOK_SUFFIXES and content.startswith(WORKBOOK_STARTS):
        return read_workbook(path.name, content, options), None
    text = files.as_text(path, content, options)
    del content
    papers = None if suffix in (".csv", ".tsv") else read_bibliography(path.name, text)
    return papers or read_delimited(path.name, text, options), None


def default_limit(data: Any, has_nodes: bool) -> float:
    """In GB. A run may fill half of the memory, and so may a file that we have written."""
    starts = (HIF_START, b"hyperedge,node,event,time", *[b"i,j,time\n"] * has_nodes)
    is_ours = False
    with contextlib.suppress(TypeError, OSError, EOFError, zlib.error, pa.ArrowException):
        path = Path(data).expanduser()
        if files.suffix_of(path) in files.PARQUET_SUFFIXES:
            is_ours = KEY.encode() in (pq.read_metadata(path).metadata or {})
        elif path.is_file():
            with gzip.open(path) if files.is_gzipped(path) else path.open("rb") as file:
                is_ours = file.read(100).startswith(starts)
    return max(1, round(psutil.virtual_memory().total / 2e9) * is_ours)

"""Parquet files: our own, and any other table."""

import json
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from hyperagents.core.history import History, Labels
from hyperagents.io.files import damage_reported, read_bytes
from hyperagents.io.formats.header import KEY, Header, header_text, parse_header, restore
from hyperagents.io.formats.parquet_unpacking import unpack
from hyperagents.io.layouts.log_table import log_table
from hyperagents.io.options import Options
from hyperagents.io.records import Records
from hyperagents.io.table import Table

_NAMELESS_INDEX = "__index_level_0__"  # pandas' row numbers, unless they are dates


def write_parquet(history: History, file: BinaryIO) -> None:
    frame, json_ids = log_table(history), []
    for name, ids in (("hyperedge", history.hyperedge_ids), ("node", history.node_ids)):
        if ids is not None and ids.dtype == object and not _is_plain_text(ids):
            frame[name] = [None if id_ is None else json.dumps(id_) for id_ in frame[name]]
            json_ids.append(name)
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = table.schema.metadata | {KEY: header_text(history, json_ids=json_ids)}
    pq.write_table(table.replace_schema_metadata(metadata), file, write_page_checksum=True)


def read_parquet(path: Path, options: Options) -> tuple[Table, Header | None]:
    source = path.name
    table = unpack(source, read_bytes(path, options), options)
    with damage_reported(source, "Parquet"):
        frame = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        found = json.loads((table.schema.metadata or {}).get(KEY.encode(), "null"))
    if _NAMELESS_INDEX in frame and frame[_NAMELESS_INDEX].dtype.kind != "M":
        frame = frame.drop(columns=_NAMELESS_INDEX)
    return Table.of_frame(source, frame), None if found is None else parse_header(source, found)


def restore_parquet(source: str, records: Records, header: Header) -> Records:
    for name in {"node", "hyperedge"}.intersection(header.json_ids):
        if (texts := getattr(records, f"{name}_ids")) is not None:
            with damage_reported(source, "a saved history"):
                setattr(records, f"{name}_ids", np.fromiter(map(json.loads, texts), object))
    return restore(source, records, header)


def _is_plain_text(ids: Labels) -> bool:
    """A column has one type, and an empty cell means no id."""
    return all(isinstance(id_, str) and id_ for id_ in ids)

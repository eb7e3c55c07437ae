"""Parquet files: our own, and any other table."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hyperagents.core.history import History, Labels
from hyperagents.io.column import TEXT
from hyperagents.io.files import damage_reported, read_bytes
from hyperagents.io.header import KEY, Header, header_text, parse_header, restore
from hyperagents.io.limits import check_shape, check_size
from hyperagents.io.log_table import log_table
from hyperagents.io.options import Options
from hyperagents.io.records import Records
from hyperagents.io.table import Table

_NAMELESS_INDEX = "__index_level_0__"  # pandas' row numbers, unless they are dates


def write_parquet(history: History, path: Path) -> None:
    frame, json_ids = log_table(history), []
    for name, ids in (("hyperedge", history.hyperedge_ids), ("node", history.node_ids)):
        if ids is not None and ids.dtype == object and not _is_plain_text(ids):
            frame[name] = [None if id_ is None else json.dumps(id_) for id_ in frame[name]]
            json_ids.append(name)
    table = pa.Table.from_pandas(frame, preserve_index=False)
    metadata = table.schema.metadata | {KEY: header_text(history, json_ids=json_ids)}
    pq.write_table(table.replace_schema_metadata(metadata), path, write_page_checksum=True)


def read_parquet(path: Path, options: Options) -> tuple[Table, Header | None]:
    content, source = pa.BufferReader(read_bytes(path, options)), path.name
    with damage_reported(source, "Parquet"):
        about = pq.read_metadata(content)
        # Don't ask a row group about its columns: on a damaged file, Arrow aborts the process.
        unpacked = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    check_shape(source, about.num_rows, about.num_columns, options)
    check_size(source, unpacked, options)
    with damage_reported(source, "Parquet"):
        texts = [f.name for f in about.schema.to_arrow_schema() if f.type in (pa.string(), TEXT)]
        file = pq.ParquetFile(content, read_dictionary=texts, page_checksum_verification=True)
        table = file.read()
        table.validate(full=True)
    check_size(source, sum(map(_bytes_when_spelt_out, table.columns)), options)
    with damage_reported(source, "Parquet"):
        frame = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
        found = json.loads((about.metadata or {}).get(KEY.encode(), "null"))
    if _NAMELESS_INDEX in frame and frame[_NAMELESS_INDEX].dtype.kind != "M":
        frame = frame.drop(columns=_NAMELESS_INDEX)
    return Table.of_frame(source, frame), None if found is None else parse_header(source, found)


def restore_parquet(source: str, records: Records, header: Header) -> Records:
    for name in {"node", "hyperedge"}.intersection(header.json_ids):
        if (texts := getattr(records, f"{name}_ids")) is not None:
            with damage_reported(source, "a saved history"):
                setattr(records, f"{name}_ids", np.fromiter(map(json.loads, texts), object))
    return restore(source, records, header)


def _bytes_when_spelt_out(column: pa.ChunkedArray) -> int:
    """A file holds a repeated text once."""
    if not pa.types.is_dictionary(column.type) or column.type.value_type not in (pa.string(), TEXT):
        return column.nbytes
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(part).as_py() or 0 for part in lengths)


def _is_plain_text(ids: Labels) -> bool:
    """A column has one type, and an empty cell means no id."""
    return all(isinstance(id_, str) and id_ for id_ in ids)

"""Unpacking a Parquet file within the limits. A few bytes of it can stand for any amount."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hyperagents.io.files import damage_reported
from hyperagents.io.limits import check_cells, check_shape, check_size
from hyperagents.io.options import Options

# Arrow can't read text of these encodings as a dictionary.
_DELTA_ENCODINGS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
_BATCH_ROWS = 1024


def unpack(source: str, content: bytes, options: Options) -> pa.Table:
    with damage_reported(source, "Parquet"):
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        about = file.metadata
        groups = [about.row_group(number) for number in range(about.num_row_groups)]
    check_shape(source, sum(group.num_rows for group in groups), about.num_columns, options)
    check_size(source, sum(group.total_byte_size for group in groups), options)
    with damage_reported(source, "Parquet"):
        # Arrow aborts the process when asked about a damaged column, but a scan only raises.
        file.scan_contents(batch_size=_BATCH_ROWS)
        leaves = [about.schema.column(number) for number in range(about.num_columns)]
        chunks = [(leaf, group.column(n)) for group in groups for n, leaf in enumerate(leaves)]
        texts = {leaf.path for leaf in leaves if leaf.physical_type == "BYTE_ARRAY"}
        deltas = {leaf.path for leaf, chunk in chunks if _DELTA_ENCODINGS & set(chunk.encodings)}
    check_cells(source, sum(chunk.num_values for _, chunk in chunks), options)  # lists too
    size = sum(max(leaf.length, 0) * chunk.num_values for leaf, chunk in chunks)
    size += _delta_bytes(source, file, deltas, options)
    check_size(source, size, options)
    with damage_reported(source, "Parquet"):
        file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=list(texts - deltas))
        table = file.read()
        table.validate(full=True)
    size += sum(_dictionary_bytes(chunk) for column in table.columns for chunk in column.chunks)
    check_size(source, size, options)
    return table


def _delta_bytes(source: str, file: pq.ParquetFile, paths: set[str], options: Options) -> int:
    """Each text may repeat much of the one before, and only unpacking tells how much."""
    size = 0
    with damage_reported(source, "Parquet"):
        for batch in file.iter_batches(_BATCH_ROWS, columns=list(paths)) if paths else ():
            size += batch.nbytes
            if size > options.max_gb * 1e9:
                break
    return size


def _dictionary_bytes(values: pa.Array) -> int:
    """The size of the texts that are held once, were they spelt out in each place."""
    if pa.types.is_dictionary(values.type):
        if pa.types.is_primitive(values.type.value_type):
            return 0
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if pa.types.is_struct(values.type):
        return sum(map(_dictionary_bytes, values.flatten()))
    return _dictionary_bytes(values.values) if hasattr(values, "values") else 0

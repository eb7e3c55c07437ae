"""What our HIF and Parquet files say about themselves, under the key `hyperagents`."""

import json
from typing import Any

import msgspec
import numpy as np

from hyperagents.core.history import History
from hyperagents.io.records import Records

KEY = "hyperagents"
FORMAT_VERSION = 1


class Header(msgspec.Struct, omit_defaults=True):
    format_version: int
    end: float
    metadata: dict[str, Any]
    event_times: list[float] = []  # HIF only: an event that adds nothing has no other place
    json_ids: list[str] = []  # Parquet only: the columns whose ids are written as JSON


def header_text(history: History, **extras: Any) -> str:
    header = {
        "format_version": FORMAT_VERSION,
        "end": history.end,
        "metadata": {**history.metadata},
    }
    return json.dumps(header | extras, default=_plain)


def parse_header(source: str, found: Any) -> Header:
    version = found.get("format_version") if isinstance(found, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"{source} has format version {version}, and this hyperagents reads up to "
            f"{FORMAT_VERSION}. Upgrade it."
        )
    try:
        return msgspec.convert(found, Header)
    except msgspec.ValidationError as error:
        raise ValueError(f"{source}: Its {KEY} metadata is damaged. {error}") from error


def restore(source: str, records: Records, header: Header) -> Records:
    """Give records the end and the metadata that they were saved with."""
    times = np.r_[records.start or -np.inf, records.times.values if records.times else []]
    if not (np.isfinite(header.end) and header.end >= times.max()):
        raise ValueError(f"{source}: Its end, {header.end}, is not a time after its last event.")
    records.end, records.metadata = header.end, header.metadata
    return records


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

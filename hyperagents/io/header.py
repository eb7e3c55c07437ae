"""What our HIF and Parquet files say about themselves, under the key `hyperagents`."""

import json
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from hyperagents.core.history import History
from hyperagents.io.records import Records

KEY = "hyperagents"
FORMAT_VERSION = 1

Id = str | int | float  # HIF's schema counts 2.0 as an integer
_Count = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]


class Departed(msgspec.Struct, kw_only=True, gc=False):
    """A node, an edge or, with both ids, an incidence that HIF's own lists leave out."""

    edge: Id | UnsetType = UNSET
    node: Id | UnsetType = UNSET
    place: _Count  # in its list, were the departed still there
    event: _Count  # of its birth
    ended: float
    ended_event: _Count


class Header(msgspec.Struct, omit_defaults=True):
    format_version: int
    end: float
    metadata: dict[str, Any]
    event_times: list[float] = []  # HIF only: an event that adds nothing has no other place
    departed: list[Departed] = []  # HIF only: in the order of ending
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

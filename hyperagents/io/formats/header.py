"""What our HIF and Parquet files say about themselves, under the key `hyperagents`."""

import json
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from hyperagents.core.history import History
from hyperagents.io.limits import check_nesting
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


class LateJoin(msgspec.Struct, array_like=True, gc=False):
    """An incidence that is younger than both its ends. XGI drops the attribute that says so."""

    edge: Id
    node: Id
    event: _Count


class Header(msgspec.Struct):
    format_version: int
    end: float
    metadata: dict[str, Any]
    event_times: list[float] = []  # HIF only: an event that adds nothing has no other place
    late_joins: list[LateJoin] | None = None  # HIF only, and not in its earliest files
    departed: list[Departed] = []  # HIF only: in the order of ending
    json_ids: list[str] = []  # Parquet only: the columns whose ids are written as JSON


def header_text(history: History, **extras: Any) -> str:
    # msgspec is far quicker, but would write a NaN in the metadata as null.
    metadata = msgspec.Raw(json.dumps({**history.metadata}, default=_plain))
    header = {"format_version": FORMAT_VERSION, "end": history.end, "metadata": metadata}
    return msgspec.json.encode(header | extras, enc_hook=_plain).decode()


def parse_header(source: str, found: Any) -> Header:
    version = found.get("format_version") if isinstance(found, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"{source} has format version {version}, and this hyperagents reads up to "
            f"{FORMAT_VERSION}. Upgrade it."
        )
    try:
        header = msgspec.convert(found, Header)
    except msgspec.ValidationError as error:
        raise ValueError(f"{source}: Its {KEY} metadata is damaged. {error}") from error
    check_nesting(source, header.metadata)
    return header


def restore(source: str, records: Records, header: Header) -> Records:
    """Give records the end and the metadata that they were saved with."""
    start = -np.inf if records.start is None else records.start
    times = np.r_[start, records.times.values if records.times else []]
    if not (np.isfinite(header.end) and header.end >= times.max()):
        raise ValueError(f"{source}: Its end, {header.end}, is not a time after its last event.")
    records.end, records.metadata = header.end, header.metadata
    return records


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

"""What our HIF and Parquet files say about themselves, under the key `hyperagents`."""

import json
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType

from hyperagents.core.dates import PRECISIONS
from hyperagents.core.history import History
from hyperagents.io.formats.saved_attributes import SavedAttribute
from hyperagents.io.limits import check_nesting

KEY = "hyperagents"
FORMAT_VERSION = 2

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
    attrs: ClassVar[None] = None
    weight: ClassVar[int] = 1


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
    # Version 2 adds these.
    node_names: list[tuple[Id, str]] = []  # by id, as other programs may reorder the nodes
    date_precisions: list[Annotated[int, msgspec.Meta(ge=0, lt=len(PRECISIONS))]] = []
    utc_offsets: list[Annotated[int, msgspec.Meta(gt=-6100, lt=6100)]] = []
    attributes: list[SavedAttribute] = []  # HIF only: tables have rows for them


def header_text(history: History, **extras: Any) -> str:
    """A history that version 1 holds whole is written in it, for those who haven't upgraded."""
    newer: dict[str, Any] = {}
    if history.node_names is not None:
        newer["node_names"] = history.nodes()[["node", "name"]].to_numpy()
    if history.date_precisions is not None:
        newer |= {"date_precisions": history.date_precisions, "utc_offsets": history.utc_offsets}
    kept = {key: value for key, value in history.metadata.items() if key != "saved_as"}
    # msgspec is far quicker, but would write a NaN in the metadata as null.
    metadata = msgspec.Raw(json.dumps(kept, default=_plain))
    header = {
        "format_version": 2 if newer or history.attributes else 1,
        "end": history.end,
        "metadata": metadata,
    }
    return msgspec.json.encode(header | newer | extras, enc_hook=_plain).decode()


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


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)

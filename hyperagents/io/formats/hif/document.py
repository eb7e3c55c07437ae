"""HIF's schema, and the parsing of a file against it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
from msgspec import UNSET, UnsetType

from hyperagents.io.files import read_text
from hyperagents.io.formats.header import Id
from hyperagents.io.limits import TOO_DEEP, check_cells
from hyperagents.io.options import Options


class _Item(msgspec.Struct, forbid_unknown_fields=True, kw_only=True, gc=False):
    weight: float | UnsetType = UNSET
    attrs: dict[str, Any] | UnsetType = UNSET  # not {}, which would be made anew for each item


class Node(_Item):
    node: Id
    edge: ClassVar[UnsetType] = UNSET


class Edge(_Item):
    edge: Id
    node: ClassVar[UnsetType] = UNSET


class Incidence(_Item):
    edge: Id
    node: Id
    direction: Literal["head", "tail"] | UnsetType = UNSET


Item = Node | Edge | Incidence


class Document(msgspec.Struct, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: dict[str, Any] = {}
    nodes: list[Node] = []
    edges: list[Edge] = []
    incidences: list[Incidence]


def read_document(path: Path, options: Options) -> Document:
    text, source = read_text(path, options), path.name
    # Nearly every value follows a comma or opens a list.
    check_cells(source, text.count(",") + text.count("["), options)
    try:
        return _parse(text)
    except RecursionError as error:
        raise ValueError(f"{source} {TOO_DEEP}") from error
    except msgspec.ValidationError as error:
        raise ValueError(f"{source} is not valid HIF: {str(error)[:300]}") from error
    except ValueError as error:
        raise ValueError(f"{source} is not valid JSON: {error}") from error


def attribute(items: Sequence[Item], key: str) -> list[Any]:
    """Each item's value of an attribute, or None."""
    return [attrs.get(key) if (attrs := item.attrs) else None for item in items]


def _parse(text: str) -> Document:
    try:
        return msgspec.json.decode(text, type=Document)
    except msgspec.DecodeError:
        # Python writes NaN and Infinity, in our own metadata too, and only its parser takes them.
        return msgspec.convert(json.loads(text), Document)

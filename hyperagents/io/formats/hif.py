"""The Hypergraph Interchange Format (Coll et al. 2025), and XGI's older JSON."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
import numpy as np
from msgspec import UNSET, Raw, UnsetType

from hyperagents.core.history import Labels
from hyperagents.core.tables import Flags
from hyperagents.io.column_names import candidates
from hyperagents.io.formats.files import as_text, read_bytes
from hyperagents.io.formats.saved_header import KEY, Header, Id, parse_header
from hyperagents.io.limits import TOO_DEEP, check_cells
from hyperagents.io.options import DIRECTION_NOTE, WEIGHTS_NOTE, Options

_NO_ATTRIBUTES: dict[str, Any] = {}
_BATCH_BYTES = 2**20
_BETWEEN_ITEMS = re.compile(rb"\}\s*,\s*\{")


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


ITEMS = {"nodes": Node, "edges": Edge, "incidences": Incidence}


class _Outline(msgspec.Struct, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    """The lists stay unparsed, so that only a part at a time becomes Python's objects."""

    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: dict[str, Any] = {}
    nodes: Raw = Raw(b"[]")
    edges: Raw = Raw(b"[]")
    incidences: Raw


class _XGI(msgspec.Struct, rename="kebab"):
    edge_dict: dict[str, list[str | int]]
    edge_data: dict[str, dict[str, Any]] = {}
    node_data: dict[str, dict[str, Any]] = {}
    hypergraph_data: dict[str, Any] = {}


@dataclass
class Document:
    """A row for each node, edge and incidence, in that order, and then for each of the departed."""

    origin: dict[str, str]  # the file and the format
    metadata: dict[str, Any]
    header: Header | None  # of a file of ours that is read as it was saved
    rows: int = 0
    # For "edge" and for "node", batch by batch: which rows have an id, and those ids
    ids: dict[str, list[tuple[Flags, Labels]]] = field(default_factory=lambda: defaultdict(list))
    attributes: dict[str, list[Any]] = field(default_factory=dict)  # by row: times or events
    kept: dict[str, list[Any]] = field(default_factory=dict)  # by row: those asked for
    keys: set[str] = field(default_factory=set)  # of all attributes

    def add(self, items: Sequence[Any], options: Options) -> None:
        attrs = [item.attrs or _NO_ATTRIBUTES for item in items]
        self.keys |= (keys := set(chain.from_iterable(attrs)))
        wanted = ["event"] if self.header else candidates("time", sorted(keys), options.named)
        for key in {name for names in options.attributes.values() for name in names}:
            self.kept.setdefault(key, []).extend(each.get(key) for each in attrs)
        self.attributes |= {key: [None] * self.rows for key in wanted if key not in self.attributes}
        for key, cells in self.attributes.items():
            cells += [each.get(key) for each in attrs] if key in keys else [None] * len(items)
        self.rows += len(items)
        for side in ("edge", "node"):
            ids = np.fromiter(map(attrgetter(side), items), object, len(items))
            ids = ids[has_id := ids != UNSET]
            if set(map(type, ids)) <= {int}:
                with suppress(OverflowError):
                    ids = ids.astype(np.int64)  # a fifth of the memory
            self.ids[side].append((has_id, ids))
        weights = (each.get("weight", 1) for each in attrs) if "weight" in keys else ()
        if set(map(attrgetter("weight"), items)) - {UNSET, 1} or any(w != 1 for w in weights):
            options.notes.append(WEIGHTS_NOTE)


def read_hif(path: Path, options: Options) -> Document:
    content, source = read_bytes(path, options), path.name
    if options.encoding != "utf-8" or not content.startswith(b"{"):
        content = as_text(path, content, options).encode()
    # Nearly every value follows a comma or opens a list.
    check_cells(source, content.count(b",") + content.count(b"["), options)
    with _errors_named(source, ""):
        outline, form = _outline(content)
    is_saved = options.timed and KEY in outline.metadata and "time" not in options.named
    header = parse_header(source, outline.metadata.pop(KEY)) if is_saved else None
    document = Document({"file": source, "format": form}, outline.metadata, header)
    is_directed = outline.network_type == "directed"
    for name, kind in ITEMS.items():
        with _errors_named(source, f" (in {name})"):
            for items in _batches(memoryview(getattr(outline, name)), kind):
                document.add(items, options)
                is_directed |= kind is Incidence and any(item.direction for item in items)
    if is_directed:
        options.notes.append(DIRECTION_NOTE)
    if outline.network_type == "asc":
        options.notes.append("Only the listed faces of the simplicial complex become hyperedges.")
    if header and header.departed:
        document.add(header.departed, options)
    return document


def _batches(text: memoryview, kind: Any) -> Iterator[list[Any]]:
    """A long list in parts. A cut is between two items if what lies before it is valid JSON."""
    decode, start, done = msgspec.json.Decoder(list[kind]).decode, 1, 0
    with suppress(msgspec.DecodeError):
        while cut := _BETWEEN_ITEMS.search(text, start + _BATCH_BYTES):
            yield (items := decode(b"[%b}]" % bytes(text[start : cut.start()])))
            start, done = cut.end() - 1, done + len(items)
        if done:
            yield decode(b"[%b" % bytes(text[start:]))
            return
    yield decode(text)[done:]


@contextmanager
def _errors_named(source: str, place: str) -> Iterator[None]:
    try:
        yield
    except RecursionError as error:
        raise ValueError(f"{source} {TOO_DEEP}") from error
    except msgspec.ValidationError as error:
        raise ValueError(f"{source} is not valid HIF: {str(error)[:300]}{place}") from error
    except ValueError as error:
        raise ValueError(f"{source} is not valid JSON: {error}") from error


def _outline(content: bytes) -> tuple[_Outline, str]:
    try:
        return msgspec.json.decode(content, type=_Outline), "HIF"
    except msgspec.DecodeError:
        # Python writes NaN and Infinity, in our own metadata too, and only its parser takes them.
        found = json.loads(content)
    if is_xgi := isinstance(found, dict) and "edge-dict" in found:
        old = msgspec.convert(found, _XGI)
        joins = [{"edge": e, "node": str(n)} for e, nodes in old.edge_dict.items() for n in nodes]
        found = {"metadata": old.hypergraph_data, "incidences": joins}
        found["nodes"] = [{"node": id_, "attrs": attrs} for id_, attrs in old.node_data.items()]
        found["edges"] = [{"edge": e, "attrs": old.edge_data.get(e, {})} for e in old.edge_dict]
    for name in set(ITEMS).intersection(found if type(found) is dict else ()):
        found[name] = Raw(msgspec.json.encode(found[name]))
    return msgspec.convert(found, _Outline), "XGI's JSON" if is_xgi else "HIF"

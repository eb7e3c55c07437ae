"""The Hypergraph Interchange Format (Coll et al. 2025), and XGI's older JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, ClassVar, Literal

import msgspec
import numpy as np
import pandas as pd
from msgspec import UNSET, Raw, UnsetType

from hyperagents.core.history import Labels
from hyperagents.core.tables import Integers
from hyperagents.io.column_names import candidates
from hyperagents.io.formats.files import as_text, read_bytes
from hyperagents.io.formats.saved_header import KEY, Header, Id, parse_header
from hyperagents.io.limits import TOO_DEEP, check_cells
from hyperagents.io.options import DIRECTION_NOTE, WEIGHTS_NOTE, Options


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


class _Outline(msgspec.Struct, forbid_unknown_fields=True, rename="kebab", kw_only=True):
    """The lists stay unparsed, so that only one at a time becomes Python's objects."""

    network_type: Literal["undirected", "directed", "asc"] = "undirected"
    metadata: dict[str, Any] = {}
    nodes: Raw = Raw(b"[]")
    edges: Raw = Raw(b"[]")
    incidences: Raw


@dataclass
class Document:
    """The lists "nodes", "edges", "incidences" and "departed", each as columns by name.

    Ids are numbered from 0 in `numbers`, and -1 stands for none.
    """

    source: str
    format: str
    metadata: dict[str, Any]
    header: Header | None = None
    ids: dict[str, Labels] = field(default_factory=dict)
    numbers: dict[str, list[Integers]] = field(default_factory=dict)
    attributes: dict[str, dict[str, Labels]] = field(default_factory=dict)
    lengths: dict[str, int] = field(default_factory=dict)

    def values(self, name: str, key: str) -> Labels:
        """Each item's value of an attribute that may hold times or events, or None."""
        return self.attributes[name].get(key, np.full(self.lengths[name], None))

    def add(self, items: Sequence[Any]) -> None:
        """Number ids as Python's objects, since 1 and "1" are two. `UNSET` comes first."""
        for side in ("edge", "node"):
            known = self.ids.get(side, np.zeros(0, object))
            ids = np.fromiter(chain([UNSET], known, map(attrgetter(side), items)), object)
            codes, distinct = pd.factorize(ids, use_na_sentinel=False)
            self.ids[side] = distinct[1:]
            self.numbers.setdefault(side, []).append(codes[1 + len(known) :] - 1)


def read_hif(path: Path, options: Options) -> Document:
    content, source = read_bytes(path, options), path.name
    if options.encoding != "utf-8" or not content.startswith(b"{"):
        content = as_text(path, content, options).encode()
    # Nearly every value follows a comma or opens a list.
    check_cells(source, content.count(b",") + content.count(b"["), options)
    try:
        outline, form = _outline(content)
        document = Document(source, form, outline.metadata)
        is_saved = options.timed and KEY in outline.metadata and "time" not in options.named
        for name, kind in (("nodes", Node), ("edges", Edge), ("incidences", Incidence)):
            _add_list(
                document, name, _decode(name, getattr(outline, name), kind), is_saved, options
            )
    except RecursionError as error:
        raise ValueError(f"{source} {TOO_DEEP}") from error
    except msgspec.ValidationError as error:
        raise ValueError(f"{source} is not valid HIF: {str(error)[:300]}") from error
    except ValueError as error:
        raise ValueError(f"{source} is not valid JSON: {error}") from error
    options.notes.extend([DIRECTION_NOTE] * (outline.network_type == "directed"))
    if outline.network_type == "asc":
        options.notes.append("Only the listed faces of the simplicial complex become hyperedges.")
    if is_saved:  # Popped, so that its many dicts are freed once they are parsed.
        document.header = parse_header(source, document.metadata.pop(KEY))
    return document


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
    for name in {"nodes", "edges", "incidences"}.intersection(found if type(found) is dict else ()):
        found[name] = Raw(msgspec.json.encode(found[name]))
    return msgspec.convert(found, _Outline), "XGI's JSON" if is_xgi else "HIF"


class _XGI(msgspec.Struct, rename="kebab"):
    edge_dict: dict[str, list[str | int]]
    edge_data: dict[str, dict[str, Any]] = {}
    node_data: dict[str, dict[str, Any]] = {}
    hypergraph_data: dict[str, Any] = {}


def _decode(name: str, text: Raw, kind: Any) -> list[Any]:
    try:
        return msgspec.json.decode(text, type=list[kind])
    except msgspec.ValidationError as error:
        raise msgspec.ValidationError(re.sub(r"`\$|$", f"`$.{name}", str(error), count=1)) from None


def _add_list(
    document: Document, name: str, items: list[Any], is_saved: bool, options: Options
) -> None:
    document.add(items)
    document.lengths[name] = len(items)
    keys = set(chain.from_iterable([item.attrs for item in items if item.attrs]))
    wanted = keys & {"event"} if is_saved else candidates("time", sorted(keys), options.named)
    document.attributes[name] = columns = dict.fromkeys(sorted(keys), np.zeros(0))
    for key in wanted:
        cells = (item.attrs.get(key) if item.attrs else None for item in items)
        columns[key] = np.fromiter(cells, object, len(items))
    weights = (item.attrs.get("weight", 1) for item in items if item.attrs)
    if {item.weight for item in items} - {UNSET, 1} or (
        "weight" in keys and any(w != 1 for w in weights)
    ):
        options.notes.append(WEIGHTS_NOTE)
    if name == "incidences" and {item.direction for item in items} - {UNSET}:
        options.notes.append(DIRECTION_NOTE)

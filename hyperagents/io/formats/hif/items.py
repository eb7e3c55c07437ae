"""A document's nodes, edges and incidences as rows of numbers."""

from collections.abc import Iterable, Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from msgspec import UNSET

from hyperagents.core.history import Labels
from hyperagents.core.tables import Integers
from hyperagents.io.formats.header import Departed
from hyperagents.io.formats.hif.document import Item
from hyperagents.io.records import NONE, START, Records, Rows


def untimed_records(source: str, items: Sequence[Item | Departed]) -> Records:
    """A row an item, all in the starting hypergraph."""
    edges, edge_ids = _number(source, map(attrgetter("edge"), items))
    nodes, node_ids = _number(source, map(attrgetter("node"), items))
    return Records(Rows(edges, nodes, np.full(len(items), START)), None, None, node_ids, edge_ids)


def _number(source: str, ids: Iterable[Any]) -> tuple[Integers, Labels]:
    """As Python's objects, since 1 and "1" are two ids. `UNSET` comes first, to become `NONE`."""
    objects = np.fromiter(chain([UNSET], ids), object)
    codes, distinct = pd.factorize(objects, use_na_sentinel=False)
    codes, labels = codes[1:] + NONE, distinct[1:].tolist()
    types = set(map(type, labels))
    if float in types:
        labels = [_whole(source, id_) if isinstance(id_, float) else id_ for id_ in labels]
    if str in types:
        "".join(map(str, labels)).encode()  # JSON can spell text that could never be saved
    elif max(map(abs, labels), default=0) < 2**63:
        return codes, np.array(labels, np.int64)
    return codes, np.array(labels, object)


def _whole(source: str, id_: float) -> int:
    if not id_.is_integer():
        raise ValueError(f"{source} is not valid HIF: The id {id_} is neither text nor whole.")
    return int(id_)

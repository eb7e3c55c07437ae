"""Attributes as our files hold them: a row for each value at birth, and then for each change."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hyperagents.core.attributes.record import NOUNS, AttributeRecord, Changes
from hyperagents.core.history import History, events_of
from hyperagents.core.log import NODES


class SavedAttribute(msgspec.Struct):
    """Its lists are columns. Items go by id, as other programs may reorder them."""

    of: str
    name: str
    ids: list[Any]
    values: list[str]  # as JSON, which tells 1 from 1.0 and "1"
    times: list[float]
    events: list[int]


def ids_of(history: History, kind: int) -> Any:
    ids = history.node_ids if kind == NODES else history.hyperedge_ids
    return np.arange(history.totals(kind)[-1]) if ids is None else ids


def rows_of(history: History, record: AttributeRecord) -> tuple[Any, Any, Any, Any]:
    """The items' numbers, the values as JSON, the times and the events."""
    born, changes = events_of(history.totals(record.kind)), record.changes
    codes, places = np.unique(np.r_[record.initial, changes.value], return_inverse=True)
    spelt = np.array([json.dumps(v, ensure_ascii=False) for v in record.listed(codes)], object)
    items, times = np.r_[np.arange(len(born)), changes.item], history.event_times[born]
    return items, spelt[places], np.r_[times, changes.time], np.r_[born, changes.event]


def saved_form(history: History, record: AttributeRecord) -> SavedAttribute:
    items, *columns = rows_of(history, record)
    lists = (column.tolist() for column in (ids_of(history, record.kind)[items], *columns))
    return SavedAttribute(NOUNS[record.kind], record.name, *lists)


def restored(history: History, saved: Sequence[SavedAttribute], source: str) -> History:
    records = []
    for one in saved:
        try:
            records.append(_record(history, one))
        except (
            ValueError,
            TypeError,
            KeyError,
            IndexError,
            OverflowError,
            RecursionError,
        ) as error:
            raise ValueError(f"{source}: Its attribute {one.name!r} is damaged. {error}") from error
    return replace(history, attributes=tuple(records)) if records else history


def _record(history: History, saved: SavedAttribute) -> AttributeRecord:
    kind = {noun: kind for kind, noun in NOUNS.items()}[saved.of]
    ids = pd.Index(ids_of(history, kind), object)
    items = ids.get_indexer(pd.Index(saved.ids, object)).astype(np.int32)
    places, spelt = pd.factorize(np.array(saved.values, object))
    distinct = AttributeRecord.of_values(kind, saved.name, map(json.loads, spelt))
    times, events = np.array(saved.times, float), np.array(saved.events, np.int32)
    rows = Changes(items, distinct.initial[places], times, events).take(items >= 0)
    is_change = pd.Series(rows.item).duplicated().to_numpy()
    initial, changes = np.full(len(ids), np.nan), rows.take(is_change)
    initial[rows.item[~is_change]] = rows.value[~is_change]
    is_born = changes.item < history.totals(kind)[changes.event]
    if not (is_born.all() and (np.diff([changes.time, changes.event]) >= 0).all()):
        raise ValueError("Its changes are out of order.")
    return replace(distinct, initial=initial, changes=changes)

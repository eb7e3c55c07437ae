"""A whole history as one table, the form of our CSV and Parquet files.

A row is an incidence. Where that wouldn't tell a birth or an event, a row has only a node, only
a hyperedge, or neither.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from hyperagents.core.history import History, Labels, events_of
from hyperagents.core.tables import Ids, Integers
from hyperagents.io.column import Column
from hyperagents.io.ids import number_ids
from hyperagents.io.options import Options, option
from hyperagents.io.records import (
    NONE,
    Records,
    Rows,
    Times,
    first_positions,
    hyperedge_rows,
    joined,
    node_rows,
)
from hyperagents.io.table import Table
from hyperagents.io.times import parse_times

LOG_COLUMNS = ("hyperedge", "node", "event", "time")


def log_table(history: History) -> pd.DataFrame:
    members = history.hyperedge_of.astype(np.int64), history.node_of.astype(np.int64)
    incidences = Rows(*members, events_of(history.incidences_after))
    rows = joined(
        hyperedge_rows(*_untold(history.hyperedges_after, incidences.hyperedge, incidences.event)),
        node_rows(*_untold(history.nodes_after, incidences.node, incidences.event)),
        incidences,
    )
    idle = np.flatnonzero(np.bincount(rows.event, minlength=len(history.event_times)) == 0)
    rows = joined(rows, node_rows(np.full(len(idle), NONE), idle))
    order = np.argsort(rows.event, kind="stable")
    return pd.DataFrame(
        {
            "hyperedge": _cells(rows.hyperedge[order], history.hyperedge_ids),
            "node": _cells(rows.node[order], history.node_ids),
            "event": rows.event[order],
            "time": history.event_times[rows.event[order]],
        }
    )


def read_log_table(table: Table, options: Options) -> Records:
    columns = {name.casefold(): table.column(name) for name in table.names}
    hyperedges, hyperedge_ids = _exact_ids(columns["hyperedge"])
    nodes, node_ids = _exact_ids(columns["node"])
    event = columns["event"].as_text()
    advice = f"If this is a row a member, give {option('layout', 'members')}."
    event.refuse(~event.matches(r"^\d{1,15}$"), f"is not the number of an event. {advice}")
    numbers, first, events = np.unique(
        event.values.cast("int64").to_numpy(), return_index=True, return_inverse=True
    )
    values, dated = parse_times(columns["time"], options)
    times = values[first]
    event.refuse(values != times[events], f"has another time in an earlier row. {advice}")
    is_early = times < np.maximum.accumulate(times)
    event.refuse(is_early[events], f"has a time before that of an earlier event. {advice}")
    skip = int(0 in numbers[:1])  # event 0, which thereby becomes START
    return Records(
        Rows(hyperedges, nodes, events - skip),
        Times(times[skip:], dated),
        event.rows[first[skip:]],
        node_ids,
        hyperedge_ids,
        start=times[0] if skip else None,
        metadata={"layout": "history"},
    )


def _untold(totals: Ids, mentions: Integers, events: Integers) -> tuple[Integers, Integers]:
    """The items, and their events, where the incidences don't show an event's births in order."""
    born = events_of(totals)
    first = first_positions(mentions, len(born))
    is_untold = np.r_[events, -1][first] != born
    is_untold[1:] |= (born[1:] == born[:-1]) & (first[1:] < first[:-1])
    items = np.flatnonzero(np.isin(born, born[is_untold]))
    return items, born[items]


def _cells(numbers: Integers, ids: Labels | None) -> pd.Series:
    if ids is not None and ids.dtype == object:
        return pd.Series(np.r_[ids, [None]][numbers], dtype=object)
    whole = numbers if ids is None else ids[numbers]
    return pd.Series(pd.arrays.IntegerArray(whole.astype(np.int64), numbers == NONE))


def _exact_ids(column: Column) -> tuple[Integers, Labels | None]:
    numbers, ids = number_ids(replace(column, typed_in=False), optional=True)
    is_counting = column.typed_in and all(id_ == str(n) for n, id_ in enumerate(ids))
    return numbers, np.arange(len(ids)) if is_counting else ids

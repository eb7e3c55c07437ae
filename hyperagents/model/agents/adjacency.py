"""What agents ask of the arrays: their hyperedges, their members, and leave to go."""

import numpy as np

from hyperagents.core.compiling.interrupts import interrupts_held
from hyperagents.core.compiling.jit import compiled_if_worthwhile
from hyperagents.core.indexes.living import (
    Lists,
    Living,
    Moment,
    length_of,
    lists_of,
    retire,
    row_at,
    rows_of,
    sort_rows,
)
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES, Log
from hyperagents.core.tables import Ids
from hyperagents.model.engine import Engine


class Adjacency:
    """The living incidences of committed events. It catches up when it is asked."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def count(self, kind: int, index: int) -> int:
        return self._lists(kind).heads.item(4 * index + 1)

    def across(self, kind: int, index: int) -> list[int]:
        """A node's hyperedges or a hyperedge's members, in the order of joining."""
        rows = sorted(rows_of(self._lists(kind), index).tolist())
        return [*map(self._owners(_other_kind(kind)).item, rows)]

    def neighbours(self, kind: int, index: int) -> list[int]:
        other = _other_kind(kind)
        betweens = self._owners(other)[rows_of(self._lists(kind), index)]
        found = _gathered(self._lists(other), betweens, self._owners(kind))
        return sorted(set(found.tolist()) - {index})

    def retire(self, kind: int, index: int) -> None:
        self._engine.allow_departures()
        # Rows end in their list's order, which so far depends on when anyone looked.
        if kind != INCIDENCES:
            sort_rows(self._lists(kind), index)
        moment = (self._engine.clock, self._engine.events)
        with interrupts_held():
            _retire(self._engine.living(), self._engine.log, kind, index, moment)

    def _lists(self, kind: int) -> Lists:
        return lists_of(self._engine.living(), kind)

    def _owners(self, kind: int) -> Ids:
        return self._engine.log.node_of if kind == NODES else self._engine.log.hyperedge_of


def _other_kind(kind: int) -> int:
    return HYPEREDGES if kind == NODES else NODES


def _seconds_to_retire(living: Living, log: Log, kind: int, index: int, moment: Moment) -> float:
    return 2e-5 * (1 if kind == INCIDENCES else length_of(lists_of(living, kind), index))


@compiled_if_worthwhile(_seconds_to_retire)
def _retire(living: Living, log: Log, kind: int, index: int, moment: Moment) -> None:
    retire(living, log, kind, index, moment)


@compiled_if_worthwhile(lambda lists, owners, _: 1e-5 * len(owners))
def _gathered(lists: Lists, owners: Ids, column: Ids) -> Ids:
    """A column's values in all rows of these owners."""
    end = 0
    for owner in owners:
        end += length_of(lists, owner)
    values = np.empty(end, np.int32)
    for owner in owners:
        for place in range(length_of(lists, owner)):
            end -= 1
            values[end] = column[row_at(lists, owner, place)]
    return values

"""What agents ask of the arrays: their hyperedges, their members, and leave to go."""

from collections.abc import Callable
from typing import Any

import numpy as np

from hyperagents.core.jit import binder, compiled, jitable
from hyperagents.core.living import (
    Living,
    Moment,
    length_of,
    living_lengths,
    new_living,
    retire,
    start_of,
    update_living,
)
from hyperagents.core.log import HYPEREDGES, NODES, Log
from hyperagents.core.tables import resized
from hyperagents.model.engine import Engine


class Adjacency:
    """The living incidences of committed events. It catches up when it is asked."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._living = new_living(is_on=True)
        self._bound: tuple[Log, Callable[[int], int]] | None = None

    @property
    def living(self) -> Living:
        self.catch_up()
        return self._living

    def catch_up(self) -> None:
        log = self._engine.log
        if self._bound is None or self._bound[0] is not log:
            lengths = living_lengths(self._living, self._engine.capacity)
            self._living = resized(self._living, lengths)
            self._bound = log, _bind_update(self._living, log)
        self._bound[1](0)

    def count(self, kind: int, index: int) -> int:
        return int(length_of(self._lists(kind), index))

    def across(self, kind: int, index: int) -> list[int]:
        """A node's hyperedges or a hyperedge's members, in the order of joining."""
        lists, log = self._lists(kind), self._engine.log
        rows = np.sort(lists.blocks[start_of(lists, index) :][: length_of(lists, index)])
        return (log.hyperedge_of if kind == NODES else log.node_of)[rows].tolist()

    def neighbours(self, kind: int, index: int) -> list[int]:
        steps = (self.across(other_kind(kind), between) for between in self.across(kind, index))
        return sorted(set().union(*steps) - {index})

    def retire(self, kind: int, index: int) -> None:
        self._engine.allow_departures()
        moment = (self._engine.clock, self._engine.events)
        _retire(self.living, self._engine.log, kind, index, moment)

    def _lists(self, kind: int) -> Any:
        return self.living.memberships if kind == NODES else self.living.members

    def __getstate__(self) -> dict[str, Any]:
        living = resized(self._living, living_lengths(self._living, self._engine.in_use))
        return vars(self) | {"_living": living, "_bound": None}


def other_kind(kind: int) -> int:
    return HYPEREDGES if kind == NODES else NODES


@jitable
def _update(living: Living, log: Log, unused: int) -> None:
    update_living(living, log, False)


@compiled
def _retire(living: Living, log: Log, kind: int, index: int, moment: Moment) -> None:
    retire(living, log, kind, index, moment)


_bind_update = binder(_update, "adjacency")

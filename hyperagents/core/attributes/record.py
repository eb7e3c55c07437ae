"""The part of a History that holds one attribute."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hyperagents.core.attributes.coding import decoded, encoded
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import show
from hyperagents.core.tables import Floats, Ids, Integers, no_ids

NOUNS = {NODES: "node", HYPEREDGES: "hyperedge"}
_OWN_COLUMNS = {
    NODES: ("node", "event", "born", "retired", "degree"),
    HYPEREDGES: ("hyperedge", "event", "born", "retired", "size"),
}


class Changes(NamedTuple):
    """A row for each change of a value, in order."""

    item: Ids
    value: Floats
    time: Floats
    event: Ids  # the latest event by then. A change at that event's time is part of it.

    @classmethod
    def none(cls) -> "Changes":
        return cls(no_ids(), np.zeros(0), np.zeros(0), no_ids())

    def take(self, rows: Any) -> "Changes":
        return Changes._make(column[rows] for column in self)


@dataclass(frozen=True, eq=False)
class AttributeRecord:
    """Each node's or hyperedge's value at birth, and the changes since, as `Coding` keeps them."""

    kind: int
    name: str
    type: str
    labels: tuple[str, ...]
    initial: Floats
    changes: Changes = field(default_factory=Changes.none)

    @classmethod
    def of_values(cls, kind: int, name: str, values: Iterable[Any]) -> "AttributeRecord":
        """One that never changes."""
        check_name(kind, name)
        coding, codes = encoded(name, values)
        return cls(kind, name, coding.type, tuple(coding.labels), codes)

    def until(self, time: float, event: int, items: int) -> "AttributeRecord":
        by_time = np.searchsorted(self.changes.time, time, side="right")
        by_event = np.searchsorted(self.changes.event, np.int32(event), side="right")
        changes, initial = self.changes.take(slice(min(by_time, by_event))), self.initial[:items]
        for array in (initial, *changes):
            array.flags.writeable = False
        return replace(self, initial=initial, changes=changes)

    def codes(self) -> Floats:
        """By node or hyperedge, the latest value."""
        codes = self.initial.copy()
        codes[self.changes.item] = self.changes.value  # of several rows, NumPy keeps the last
        return codes

    def values(self, codes: Floats | None = None) -> Any:
        """The latest values, or those that some codes stand for, as a table's column."""
        return decoded(self.codes() if codes is None else codes, self.type, self.labels)

    def listed(self, codes: Floats | None = None) -> list[Any]:
        """The same as plain Python values, with None for a missing one."""
        cells = pd.Series(self.values(codes)).astype(object)
        return cells.where(cells.notna(), None).tolist()

    def reduced_to(self, items: Integers, events: Integers | None) -> "AttributeRecord":
        """That of some items, and perhaps of some events, both numbered afresh."""
        places = np.full(len(self.initial), -1, np.int32)
        places[items] = np.arange(len(items))
        changes = self.changes._replace(item=places[self.changes.item])
        changes = changes.take(changes.item >= 0)
        if events is not None:
            latest = np.searchsorted(events, changes.event, side="right") - 1
            changes = changes._replace(event=latest.astype(np.int32))
        return replace(self, initial=self.initial[items], changes=changes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, AttributeRecord):
            return False
        pairs = zip(self._contents(), other._contents(), strict=True)
        return all(pd.Series(ours).equals(pd.Series(theirs)) for ours, theirs in pairs)

    def _contents(self) -> tuple[Any, ...]:
        item, value, time, event = self.changes
        return (
            self.kind,
            self.name,
            self.values(self.initial),
            self.values(value),
            item,
            time,
            event,
        )


def check_name(kind: int, name: str) -> None:
    if name in _OWN_COLUMNS[kind]:
        raise ValueError(
            f"An attribute can't be called {show(name)}, as the table of {NOUNS[kind]}s has such "
            "a column. Give it another name."
        )

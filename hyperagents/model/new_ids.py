"""Ids for the nodes and hyperedges that grow from a start with ids of its own."""

import re
from collections.abc import Sequence

import numpy as np

from hyperagents.core.history import Labels

_LIKE_NEW = re.compile(r"((?:new )+)([0-9]{1,10})")


class GrowingIds:
    """The given ids, then ids of the same type for the newborn. Each is made once.

    Numbers go on from the largest. Among text, node 7 is called "new 7".
    """

    def __init__(self, given: Labels | None) -> None:
        self._ids, self._prefix = given, ""
        self._named = self._given = 0 if given is None else len(given)
        self._next_number: int | None = None

    def first(self, total: int) -> Labels | None:
        if self._ids is None:
            return None
        if total > self._named:
            if self._named == self._given:
                self._next_number = _first_free_number(self._ids)
                self._prefix = "" if self._next_number is not None else _free_prefix(self._ids)
            if total > len(self._ids):
                fits = self._next_number is not None and self._next_number < 2**62
                kind = np.int64 if fits and self._ids.dtype.kind == "i" else object
                spare = np.zeros(total + total // 2 - len(self._ids), kind)
                self._ids = np.append(self._ids.astype(kind, copy=False), spare)
            self._ids[self._named : total], self._named = self._new_ids(total), total
        return self._ids[:total]

    def _new_ids(self, total: int) -> Sequence[int | str]:
        if self._next_number is None:
            return [self._prefix + str(number) for number in range(self._named, total)]
        shift = self._next_number - self._given
        return range(self._named + shift, total + shift)


def _first_free_number(given: Labels) -> int | None:
    """None unless all ids are numbers."""
    ids = given.tolist()
    return max(ids, default=-1) + 1 if all(type(id_) is int for id_ in ids) else None


def _free_prefix(given: Labels) -> str:
    """One under which no newborn, however late, gets a given id."""
    alike = (_LIKE_NEW.fullmatch(id_) for id_ in given.tolist() if isinstance(id_, str))
    taken = {match[1] for match in alike if match and int(match[2]) >= len(given)}
    prefix = "new "
    while prefix in taken:
        prefix += "new "
    return prefix

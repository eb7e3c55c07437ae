"""Ids for the nodes and hyperedges that grow from a start with ids of its own."""

import re

import numpy as np

from hyperagents.core.history import Labels

_LIKE_NEW = re.compile(r"((?:new )+)([0-9]{1,10})")


class GrowingIds:
    """The given ids, then "new 7" and so on by number in birth order. Each is made once."""

    def __init__(self, given: Labels | None) -> None:
        self._ids, self._prefix = given, ""
        self._named = 0 if given is None else len(given)

    def first(self, total: int) -> Labels | None:
        if self._ids is None:
            return None
        if total > self._named:
            self._prefix = self._prefix or _free_prefix(self._ids)
            if total > len(self._ids):
                spare = np.full(total + total // 2 - len(self._ids), None)
                self._ids = np.append(self._ids.astype(object, copy=False), spare)
            new = [self._prefix + str(number) for number in range(self._named, total)]
            self._ids[self._named : total], self._named = new, total
        return self._ids[:total]


def _free_prefix(given: Labels) -> str:
    """One under which no newborn, however late, gets a given id."""
    alike = (_LIKE_NEW.fullmatch(id_) for id_ in given.tolist() if isinstance(id_, str))
    taken = {match[1] for match in alike if match and int(match[2]) >= len(given)}
    prefix = "new "
    while prefix in taken:
        prefix += "new "
    return prefix

"""Who is alive at one moment after another, at a cost that follows the living and not the dead."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hyperagents.core.endings import Endings
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Integers
from hyperagents.drawing.skeleton import Skeleton

_KINDS = (NODES, HYPEREDGES, INCIDENCES)


class Survivors:
    """`History.alive` reads all that ever was. This reads what differs from the last moment."""

    def __init__(self) -> None:
        self._endings = Endings.none()
        self._added: dict[int, int] = {}
        self._alive: dict[int, Integers] = {}

    def alive(self, history: History) -> dict[int, Integers]:
        """What `History.alive` gives, by kind."""
        endings, added = history.endings, {k: int(history.totals(k)[-1]) for k in _KINDS}
        if endings and self._endings and share_a_start(endings.item, self._endings.item):
            self._alive = {kind: self._carried(kind, added[kind], endings) for kind in _KINDS}
        else:
            self._alive = {kind: history.alive(kind) for kind in _KINDS}
        self._endings, self._added = endings, added
        return self._alive

    def living(self, history: History) -> History:
        """As `History.living`, but it may lack the events that left nobody alive."""
        count = history.n_nodes + history.n_hyperedges + history.n_incidences
        if count > len(history.endings.kind) / 4:  # most are alive, so there is little to save
            self._endings, self._alive = Endings.none(), {}
            return history.living()
        return history.reduced_to(self.alive(history), drop_events=True)

    def skeleton(self, history: History) -> Skeleton:
        """What `Skeleton.of` gives."""
        skeleton, alive = Skeleton.of(self.living(history)), self.alive(history)
        return replace(
            skeleton, nodes=alive[NODES], hyperedges=alive[HYPEREDGES], rows=alive[INCIDENCES]
        )

    def _carried(self, kind: int, added: int, endings: Endings) -> Integers:
        before, now = len(self._endings.kind), len(endings.kind)
        longer, between = endings if now > before else self._endings, slice(*sorted((before, now)))
        changed = longer.item[between][longer.kind[between] == kind]
        known = np.append(self._alive[kind], np.arange(self._added[kind], added))
        alive = known[~np.isin(known, changed)] if now > before else np.append(known, changed)
        return np.sort(alive[alive < added])


def share_a_start(one: NDArray, other: NDArray) -> bool:
    """Whether one array is a prefix of the other in memory, as in two moments of one run."""
    return bool(one.ctypes.data == other.ctypes.data)

"""Look-ups from a node to its hyperedges, or from a hyperedge to its members."""

from typing import Any

import numpy as np

from hyperagents.core.chains import chain_lengths, gather, index_rows_compiled, new_chains
from hyperagents.core.log import old_incidences
from hyperagents.core.tables import resized
from hyperagents.model.engine import Engine


class Adjacency:
    """One direction of the incidences of committed events. It catches up when it is asked."""

    def __init__(self, engine: Engine, *, from_nodes: bool) -> None:
        self._engine = engine
        self._owners = "nodes" if from_nodes else "hyperedges"
        self._columns = ("node_of", "hyperedge_of") if from_nodes else ("hyperedge_of", "node_of")
        self._chains = new_chains()
        self._indexed: tuple[Any, ...] = ()

    def count(self, owner: int) -> int:
        self._catch_up()
        return self._chains.length.item(owner)

    def of(self, owner: int) -> list[int]:
        found = np.empty(self.count(owner), np.int32)
        gather(self._chains, owner, getattr(self._engine.log, self._columns[1]), found, 0)
        return found.tolist()

    def two_steps_from(self, owner: int, back: "Adjacency") -> list[int]:
        reached = {other for between in self.of(owner) for other in back.of(between)}
        return sorted(reached - {owner})

    def _catch_up(self) -> None:
        engine = self._engine
        moment = (engine.events, engine.capacity)
        if moment != self._indexed:
            if moment[1:] != self._indexed[1:]:
                owners = getattr(engine.capacity, self._owners)
                lengths = chain_lengths(owners, engine.capacity.incidences)
                self._chains = resized(self._chains, lengths)
            owner_of = getattr(engine.log, self._columns[0])
            index_rows_compiled(self._chains, owner_of, int(old_incidences(engine.log)))
            self._indexed = moment

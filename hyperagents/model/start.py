"""Growth that starts from a given history or hypergraph."""

from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from hyperagents.core.history import History, Labels
from hyperagents.core.log import NODES, Log, ending_log, new_log
from hyperagents.core.parameters import show
from hyperagents.model.new_ids import GrowingIds
from hyperagents.rules import Rule

Start: TypeAlias = History | Iterable[Iterable[Hashable]] | Mapping[Any, Iterable[Hashable]]


def as_history(start: Start, rule: Rule) -> History:
    history = start if isinstance(start, History) else _of_hypergraph(start)
    if rule.starting_hyperedges and not len(history.node_of):
        raise ValueError("start has no hyperedge with a member, and this rule must choose one.")
    return history


def log_of(history: History) -> Log:
    """A log that holds a copy of the history, ready for the next event."""
    counts = (
        history.n_events,
        history.nodes_after[-1],
        history.hyperedges_after[-1],
        len(history.node_of),
    )
    ids: list[Any] = [np.array(getattr(history, name), np.int32) for name in Log._fields[2:7]]
    times = np.array(history.event_times, float)
    return Log._make((np.array(counts, np.int64), times, *ids, ending_log(history.endings)))


class Continuation:
    """Gives the histories that grow from a start its ids and its calendar."""

    def __init__(self, start: History) -> None:
        calendar = {"dated": True} if start.metadata.get("dated") else {}
        self._metadata = {**calendar, "given_events": start.n_events}
        self._numbers: dict[int, dict[Hashable, int]] = {}  # by kind and id
        self._node_ids = GrowingIds(start.node_ids)
        self._node_names = GrowingIds(start.node_names)
        self._hyperedge_ids = GrowingIds(start.hyperedge_ids)

    def ids(self, kind: int, total: int) -> Labels | None:
        return (self._node_ids if kind == NODES else self._hyperedge_ids).first(total)

    def number_of(self, kind: int, total: int, id_: Hashable) -> int | None:
        numbers, ids = self._numbers.setdefault(kind, {}), self.ids(kind, total)
        if ids is not None:
            numbers.update(
                zip(ids[len(numbers) :].tolist(), range(len(numbers), total), strict=True)
            )
        return numbers.get(id_)

    def label(self, grown: History) -> History:
        return replace(
            grown,
            metadata={**grown.metadata, **self._metadata},
            node_ids=self._node_ids.first(int(grown.nodes_after[-1])),
            node_names=self._node_names.first(int(grown.nodes_after[-1])),
            hyperedge_ids=self._hyperedge_ids.first(int(grown.hyperedges_after[-1])),
        )


def _of_hypergraph(hypergraph: Any) -> History:
    hypergraph = getattr(hypergraph, "incidence_dict", hypergraph)  # as HyperNetX has it
    # NetworkX's edges are a set of pairs, and also a mapping from those to their attributes.
    is_named = isinstance(hypergraph, Mapping) and not isinstance(hypergraph, Set)
    numbers: dict[Hashable, int] = {}
    try:
        groups = list(hypergraph.values() if is_named else hypergraph)
        if any(isinstance(group, str | bytes) for group in groups):
            raise TypeError
        hyperedges = [
            [numbers.setdefault(node, len(numbers)) for node in _in_order(group)]
            for group in groups
        ]
    except TypeError:
        raise ValueError(
            f"start = {show(hypergraph)} is not a History or a list of hyperedges, such as "
            "[[0, 1], [1, 2, 3]]. For a file, pass ha.read(path)."
        ) from None
    history = History.of_log(new_log(hyperedges), 0.0, {})
    names = _labels(hypergraph) if is_named else None
    return replace(history, node_ids=_labels(numbers), hyperedge_ids=names)


def _in_order(group: Iterable[Hashable]) -> Iterable[Hashable]:
    """Each member once. A set's own order changes between processes, and a seed's result too."""
    return sorted(group, key=repr) if isinstance(group, set | frozenset) else dict.fromkeys(group)


def _labels(names: Iterable[Hashable]) -> Labels | None:
    """None where the names are the numbers that they would get anyway.

    Files hold whole numbers and text, so any other name becomes text.
    """
    plain = (name.item() if isinstance(name, np.generic) else name for name in names)
    labels = np.fromiter((n if type(n) in (int, str) else str(n) for n in plain), object)
    return None if labels.tolist() == list(range(len(labels))) else labels

"""Which rules could have made a history, and which events rule the others out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hyperagents.core.compiling.jit import compiled
from hyperagents.core.history import History
from hyperagents.core.parameters import show
from hyperagents.core.tables import Ids
from hyperagents.inference.likelihoods.base import Values

# In order of preference, where several take a history
PATTERNS = {
    "ba": "each event adds one node, and links it to old nodes",
    "teams": "each event adds one hyperedge, with at least one member",
    "ba_bip": "each event adds one hyperedge",
}
HAD_ENDINGS = "had_endings"  # in the metadata of a history that was stripped of them
_MOST_NAMED = 3

_Fault = tuple[str, NDArray[np.bool_]]  # what is wrong, and at which events


class _Additions(NamedTuple):
    """What each event adds."""

    nodes: Ids
    hyperedges: Ids
    new_members: Ids
    old_members: Ids
    late_members: Ids  # of old hyperedges
    repeats: Ids  # old members that the event names again
    unattached: Ids  # old members of degree 0
    links: Ids  # hyperedges of one new and one old node


def rules_for(history: History) -> list[str]:
    """The names of the rules that `fit` can fit to the history, the most natural first."""
    if not isinstance(history, History):
        raise ValueError(f"{show(history)} is not a History. For a file, pass ha.read(...).")
    has_endings = history.endings or history.metadata.get(HAD_ENDINGS)
    return [] if has_endings else _takers(_additions(history, 1))


def check_pattern(history: History, first: int, kind: str, fixed: Values) -> None:
    """Refuse a history in which the rule can't have made every event from `first` on."""
    if history.metadata.get(HAD_ENDINGS):
        raise ValueError(
            f"Things retire or leave in this data, which the rule {kind!r} doesn't allow for. "
            "Fit arrivals only."
        )
    added = _additions(history, first)
    if offences := _describe(history, first, list(_faults(added, kind))):
        takers = " or ".join(map(repr, _takers(added)))
        advice = (
            f"The rule {takers} takes it." if takers else "No rule takes it: fit arrivals only."
        )
        raise ValueError(
            f"The data doesn't follow the rule {kind!r}, where {PATTERNS[kind]}. "
            f"{offences} {advice}"
        )
    for name, fault in (
        ("lambda_new", ("adds a node", added.nodes > 0)),
        ("recruitment", ("has an old member", added.old_members > 0)),
    ):
        if fixed.get(name) == 0 and (offences := _describe(history, first, [fault])):
            raise ValueError(f"With {name} = 0 the data is impossible. {offences}")


def _takers(added: _Additions) -> list[str]:
    if not len(added.nodes):
        return []
    return [kind for kind in PATTERNS if not any(at.any() for _, at in _faults(added, kind))]


def _faults(added: _Additions, kind: str) -> Iterator[_Fault]:
    if kind == "ba":
        yield "adds no new node", added.nodes == 0
        yield "adds several new nodes", added.nodes > 1
        yield "has a hyperedge that isn't a link to its new node", added.links < added.hyperedges
    else:
        yield "adds no hyperedge", added.hyperedges == 0
        yield "adds several hyperedges", added.hyperedges > 1
        yield "adds a node outside its hyperedge", added.new_members < added.nodes
    yield "adds a member to an old hyperedge", added.late_members > 0
    yield "has the same old node twice", added.repeats > 0
    if kind == "teams":
        yield "adds an empty hyperedge", added.new_members + added.old_members == 0
        yield "recruits a node of degree 0", added.unattached > 0


def _describe(history: History, first: int, faults: list[_Fault]) -> str:
    """The first offending events, by their rows where the history comes from a file."""
    if not any(at.any() for _, at in faults):
        return ""
    offenders = np.flatnonzero(np.any([at for _, at in faults], axis=0))
    unit, numbers = "event", offenders + first
    if history.source_rows is not None and history.source_rows[numbers].all():
        unit, numbers = "row", history.source_rows[numbers]
    named = [
        f"{unit} {numbers[i]} " + next(what for what, at in faults if at[offenders[i]])
        for i in np.argsort(numbers, kind="stable")[:_MOST_NAMED]
    ]
    more = f" ({len(offenders):,} events in all)" if len(offenders) > len(named) else ""
    return f"{'; '.join(named).capitalize()}{more}."


def _additions(history: History, first: int) -> _Additions:
    totals = history.nodes_after, history.hyperedges_after, history.incidences_after
    return _Additions(*_count(*totals, history.hyperedge_of, history.node_of)[:, first:])


@compiled
def _count(
    nodes_after: Ids, hyperedges_after: Ids, rows_after: Ids, hyperedge_of: Ids, node_of: Ids
) -> Ids:
    counts = np.zeros((8, len(nodes_after)), np.int32)
    nodes, hyperedges, new_members, old_members, late, repeats, unattached, links = counts
    last_seen = np.full(nodes_after[-1], -1, np.int32)
    members = np.zeros((hyperedges_after[-1], 2), np.int32)  # by hyperedge: new and old
    old_nodes = old_hyperedges = old_rows = 0
    for event in range(len(nodes_after)):
        for row in range(old_rows, rows_after[event]):
            node, is_old = node_of[row], node_of[row] < old_nodes
            members[hyperedge_of[row], int(is_old)] += 1
            new_members[event] += not is_old
            old_members[event] += is_old
            late[event] += hyperedge_of[row] < old_hyperedges
            repeats[event] += is_old and last_seen[node] == event
            unattached[event] += is_old and last_seen[node] < 0
            last_seen[node] = event
        for hyperedge in range(old_hyperedges, hyperedges_after[event]):
            links[event] += members[hyperedge, 0] == 1 and members[hyperedge, 1] == 1
        nodes[event] = nodes_after[event] - old_nodes
        hyperedges[event] = hyperedges_after[event] - old_hyperedges
        old_nodes, old_hyperedges = nodes_after[event], hyperedges_after[event]
        old_rows = rows_after[event]
    return counts

"""The tree within a grown hypergraph that its picture is built on.

Every newcomer ties together two random places, so no layout keeps all hyperedges compact. We keep
one for each node, its *home*: the last that it entered at birth. That is the hyperedge it merged
into or copied. Incidences on this tree are *near*; the others may cross the picture.
"""

from dataclasses import dataclass

import numpy as np

from hyperagents.core.history import History, events_adding
from hyperagents.core.log import HYPEREDGES, INCIDENCES, NODES
from hyperagents.core.tables import Flags, Integers


@dataclass(frozen=True)
class Skeleton:
    """Of the living. Nodes and hyperedges are given by their place in `nodes` and `hyperedges`."""

    nodes: Integers  # their numbers in the history
    hyperedges: Integers
    # By node:
    parent: Integers  # the anchor of its home, a fellow founder of that, or itself
    # By hyperedge:
    anchor: Integers  # the member that it sits beside
    # By incidence:
    rows: Integers  # their rows in the history
    node_of: Integers
    hyperedge_of: Integers
    is_near: Flags
    is_founder: Flags  # whether the member has been there since the hyperedge's birth

    @classmethod
    def of(cls, history: History) -> "Skeleton":
        nodes, hyperedges, rows = (history.alive(kind) for kind in (NODES, HYPEREDGES, INCIDENCES))
        living = history.living()
        node_of, hyperedge_of = living.node_of.astype(int), living.hyperedge_of.astype(int)
        joined = events_adding(history.incidences_after, rows)
        at_birth = joined == events_adding(history.nodes_after, nodes)[node_of]
        is_founder = joined == events_adding(history.hyperedges_after, hyperedges)[hyperedge_of]

        home = np.full(len(nodes), -1)
        home[node_of[::-1]] = hyperedge_of[::-1]  # for those who have left the one of their birth
        home[node_of[at_birth]] = hyperedge_of[at_birth]
        is_home = home[node_of] == hyperedge_of
        # The youngest founder that lives elsewhere, or else the first member
        anchor, guest = np.full(len(hyperedges), -1), np.full(len(hyperedges), -1)
        anchor[hyperedge_of[::-1]] = node_of[::-1]
        np.maximum.at(guest, hyperedge_of[is_founder & ~is_home], node_of[is_founder & ~is_home])
        anchor[guest >= 0] = guest[guest >= 0]

        parent = np.arange(len(nodes))
        parent[home >= 0] = anchor[home[home >= 0]]
        # Newcomers who found a hyperedge together stay together, beside the first of them.
        is_mate = is_founder & at_birth & is_home & (anchor[hyperedge_of] != node_of)
        mates, first_mate = node_of[is_mate], np.full(len(hyperedges), len(nodes))
        np.minimum.at(first_mate, hyperedge_of[is_mate], mates)
        later = mates[first_mate[home[mates]] < mates]
        parent[later] = first_mate[home[later]]
        is_near = is_home | (anchor[hyperedge_of] == node_of)
        return cls(
            nodes, hyperedges, parent, anchor, rows, node_of, hyperedge_of, is_near, is_founder
        )

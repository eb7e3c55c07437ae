"""The exact chances of what the next Roh–Goh event does to each node and hyperedge."""

from typing import TYPE_CHECKING

import numpy as np

from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.tables import Floats

if TYPE_CHECKING:
    from hyperagents.rules.roh_goh.rule import RohGoh


def of_hyperedges(rule: "RohGoh", history: History) -> Floats | None:
    """The chance that the hyperedge-based step chooses each. None where it isn't known."""
    law = rule.weight_law(HYPEREDGES)
    shares = law.shares(history, HYPEREDGES) if rule.hyperedge_step else None
    if shares is None or not rule.overlap_probability:
        return shares
    partners = rule.chances(history, NODES)
    if partners is None or (law.ageing and not shares.all()):  # an old share has underflowed
        return None
    living = history.living()
    own = np.bincount(living.node_of, shares[living.hyperedge_of], len(partners))
    by_row = partners[living.node_of] * shares[living.hyperedge_of]
    np.divide(by_row, own[living.node_of], out=by_row, where=by_row > 0)
    by_overlap = rule.overlap_probability * np.bincount(living.hyperedge_of, by_row, len(shares))
    return by_overlap + max(1 - by_overlap.sum(), 0) * shares


def by_step(rule: "RohGoh", history: History, kind: int) -> dict[str, Floats]:
    if kind == HYPEREDGES:
        verb = {0.0: "Merged into", 1.0: "Copied"}.get(rule.copy_chance, "Chosen")
        odds = {f"{verb} next": of_hyperedges(rule, history)}
    else:
        odds = {"The next newcomer's partner": rule.chances(history, NODES)}
        if rule.copies and (chosen := of_hyperedges(rule, history)) is not None:
            living = history.living()
            held = np.bincount(living.node_of, chosen[living.hyperedge_of], living.n_nodes)
            odds["In the next copy"] = rule.copy_chance * rule.keep_probability * held.astype(float)
    return {way: chances for way, chances in odds.items() if chances is not None}

"""The probability that each node or hyperedge is chosen by the next event."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import softmax

from hyperagents.core.history import History
from hyperagents.core.parameters import from_kind
from hyperagents.core.tables import Floats
from hyperagents.rules import RULES
from hyperagents.rules.ba_kernel import BAKernel, BipartiteBAKernel
from hyperagents.rules.roh_goh import RohGoh
from hyperagents.rules.rule import Rule


def rule_of(history: History) -> Rule | None:
    """The built-in rule that grew a history, if one did."""
    table: Mapping[str, Any] = history.metadata.get("rule", {})
    return from_kind(RULES, table, "rule") if table.get("kind") in RULES else None


def node_chances(rule: Rule | None, history: History) -> Floats | None:
    """By node, or None where the rule's choice isn't known."""
    degrees = history.degrees()
    if isinstance(rule, RohGoh):
        return _shares(degrees if rule.prefers_degree else np.ones(len(degrees)))
    if isinstance(rule, BAKernel | BipartiteBAKernel) and len(degrees):
        born = history.nodes()["born"].to_numpy()
        return softmax(np.log(degrees + rule.delta) - rule.beta_edges * (born.max() - born))
    return None


def hyperedge_chances(rule: Rule | None, history: History) -> Floats | None:
    """By hyperedge, or None where the rule chooses none."""
    if isinstance(rule, RohGoh):
        sizes = history.sizes()
        return _shares(sizes if rule.prefers_size else np.ones(len(sizes)))
    return None


def _shares(weights: Any) -> Floats:
    return weights / (weights.sum() or 1)

"""The probability that each living node or hyperedge is chosen by the next event."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import softmax, xlogy

from hyperagents.core.history import History, events_of
from hyperagents.core.log import NODES
from hyperagents.core.parameters import from_kind
from hyperagents.core.tables import Floats
from hyperagents.rules import RULES, BAKernel, BipartiteBAKernel, RohGoh, Rule, Teams


def rule_of(history: History) -> Rule | None:
    """The built-in rule that grew a history, if one did and no agent interfered."""
    table: Mapping[str, Any] = history.metadata.get("rule", {})
    is_known = table.get("kind") in RULES and not history.metadata.get("steered")
    return from_kind(RULES, table, "rule") if is_known else None


def chances(rule: Rule | None, history: History, kind: int) -> Floats | None:
    """For NODES or HYPEREDGES, in birth order. None where the history doesn't tell."""
    if isinstance(rule, RohGoh):
        alpha, offset, ageing, fitness = rule.weight_law(kind)
        is_plain_choice = (
            rule.node_step
            if kind == NODES
            else rule.hyperedge_step and not rule.overlap_probability
        )
        if is_plain_choice and fitness == "equal":
            return _shares(history, kind, alpha, offset, ageing)
    elif kind == NODES and isinstance(rule, BAKernel | BipartiteBAKernel):
        return _shares(history, kind, 1, rule.delta, rule.beta_edges)
    elif kind == NODES and isinstance(rule, Teams):
        shares = _shares(history, kind, rule.alpha, 0, rule.beta_edges)
        return np.expm1(-rule.recruitment * shares) / np.expm1(-rule.lambda_new - rule.recruitment)
    return None


def _shares(history: History, kind: int, alpha: float, offset: float, ageing: float) -> Floats:
    living = history.living()
    counts = living.degrees() if kind == NODES else living.sizes()
    born = living.event_times[events_of(living.totals(kind))]
    log_weights = xlogy(alpha, counts + offset) - ageing * (born.max(initial=-np.inf) - born)
    return softmax(log_weights) if np.isfinite(log_weights).any() else np.zeros(len(counts))

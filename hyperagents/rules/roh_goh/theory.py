"""The exact limits of P(k) and P(s) under the Roh–Goh rule, from its master equation."""

from typing import TYPE_CHECKING

from hyperagents.analysis.theory import LimitLaw
from hyperagents.core.log import HYPEREDGES, NODES

if TYPE_CHECKING:
    from hyperagents.rules.roh_goh.rule import RohGoh


def growth_per_event(rule: "RohGoh") -> tuple[float, float, float]:
    copying = rule.hyperedge_step * rule.copy_chance
    kept = copying * rule.keep_probability
    mean_size = 3 / (1 + copying - kept) if rule.node_step and not rule.has_departures else 1
    rows = 2 * rule.node_step + rule.hyperedge_step + kept * mean_size
    return 1.0, rule.node_step + copying, rows


def degree_law(rule: "RohGoh") -> LimitLaw | None:
    if not _is_covered(rule) or (rule.copies and rule.prefers_size):
        return None
    # A node of degree k lies in k of the hyperedges that may be copied.
    _, hyperedges, incidences = growth_per_event(rule)
    by_copying = rule.copies and rule.copy_chance * rule.keep_probability / hyperedges
    smallest = rule.node_step + rule.hyperedge_step
    if not rule.node_step:
        return LimitLaw(0, by_copying, smallest) if by_copying else None
    if rule.prefers_degree:
        return LimitLaw(0, by_copying + 1 / incidences, smallest)
    return LimitLaw(1, float(by_copying), smallest)


def size_law(rule: "RohGoh") -> LimitLaw | None:
    if not (_is_covered(rule) and rule.node_step and rule.hyperedge_step):
        return None
    if rule.copies and (rule.prefers_size or rule.keep_probability < 1):
        return None
    return LimitLaw(a=0, b=1 / 3) if rule.prefers_size else LimitLaw(a=1, b=0)


def _is_covered(rule: "RohGoh") -> bool:
    """Whether the master equation allows for all the options that are set."""
    has_plain_choices = all(rule.weight_law(kind).is_plain for kind in (NODES, HYPEREDGES))
    return has_plain_choices and "living" not in rule.indexes

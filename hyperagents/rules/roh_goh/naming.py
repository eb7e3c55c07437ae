"""A Roh–Goh rule in plain words."""

from typing import TYPE_CHECKING

from hyperagents.core.indexes.weight_law import WeightLaw
from hyperagents.core.log import HYPEREDGES, NODES

if TYPE_CHECKING:
    from hyperagents.rules.roh_goh.rule import RohGoh


def in_words(rule: "RohGoh") -> str:
    """What the rule does, and the paper's name for that if it has one.

    >>> from hyperagents import RohGoh
    >>> in_words(RohGoh("C_PR", copy_probability=0))
    'Merge; nodes by degree; hyperedges at random (M_PR)'
    """
    verb, letter = {0.0: ("Merge", "M"), 1.0: ("Copy", "C")}.get(
        rule.copy_chance, ("Merge or copy", "")
    )
    nodes, node_letter = choice_in_words(rule.weight_law(NODES), "degree")
    hyperedges, hyperedge_letter = choice_in_words(rule.weight_law(HYPEREDGES), "size")
    if not rule.hyperedge_step:
        return f"Pairs only; nodes {nodes}"
    if not rule.node_step:
        return f"{verb} only; hyperedges {hyperedges}"
    is_in_paper = letter and node_letter and hyperedge_letter
    name = f" ({letter}_{node_letter}{hyperedge_letter})" if is_in_paper else ""
    return f"{verb}; nodes {nodes}; hyperedges {hyperedges}{name}"


def choice_in_words(law: WeightLaw, count: str) -> tuple[str, str]:
    """How a choice is made, and its letter in the paper if it has one."""
    if not law.is_plain:
        return "by weight", ""
    return (f"by {count}", "P") if law.alpha else ("at random", "R")

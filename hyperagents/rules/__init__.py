"""What an event does to the hypergraph."""

from hyperagents.core.history import History
from hyperagents.core.model_part import recorded_part
from hyperagents.rules.assembly import Assembly
from hyperagents.rules.ba_kernel import BAKernel, BipartiteBAKernel
from hyperagents.rules.base import Rule
from hyperagents.rules.custom import CustomRule
from hyperagents.rules.roh_goh import MODELS, RohGoh
from hyperagents.rules.teams import Teams

# By name. Where several can be fitted to a history, the first is the most natural.
RULES: dict[str, type[Rule]] = {
    **dict.fromkeys(MODELS, RohGoh),
    **{rule.kind: rule for rule in (BAKernel, Assembly, Teams, BipartiteBAKernel)},
}


def rule_of(history: History) -> Rule | None:
    """The rule that grew a history, if that is known and no agent interfered."""
    return None if history.metadata.get("steered") else recorded_part(history, "rule", RULES)


__all__ = [
    "RULES",
    "Assembly",
    "BAKernel",
    "BipartiteBAKernel",
    "CustomRule",
    "RohGoh",
    "Rule",
    "Teams",
    "rule_of",
]

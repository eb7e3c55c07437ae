"""What an event does to the hypergraph."""

from hyperagents.rules.ba_kernel import BAKernel, BipartiteBAKernel
from hyperagents.rules.base import Rule
from hyperagents.rules.custom import CustomRule
from hyperagents.rules.roh_goh import MODELS, RohGoh
from hyperagents.rules.teams import Teams

RULES: dict[str, type[Rule]] = {
    **dict.fromkeys(MODELS, RohGoh),
    "ba": BAKernel,
    "ba_bip": BipartiteBAKernel,
    "teams": Teams,
}

__all__ = ["RULES", "BAKernel", "BipartiteBAKernel", "CustomRule", "RohGoh", "Rule", "Teams"]

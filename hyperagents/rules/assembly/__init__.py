"""Groups whose members are found by a mixture of sources, such as past partners."""

from hyperagents.rules.assembly.rule import Assembly

__all__ = ["Assembly"]

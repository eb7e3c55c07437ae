"""Numbers and names as the page spells them."""

from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

from hyperagents.core.history import History

KIND_NAMES = {
    "ba": "BA kernel",
    "ba_bip": "Bipartite BA kernel",
    "teams": "Teams",
    "steps": "Steps",
    "poisson": "Poisson",
    "hawkes": "Hawkes",
}


def percent(probability: float) -> str:
    if 0 < probability < 1e-6:
        return "under 0.0001%"
    return f"{100 * probability:.{3 if probability > 0.1 else 2}g}%"


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def listed(names: Sequence[object] | NDArray, most: int = 8) -> str:
    shown = ", ".join(map(str, names[:most]))
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown


def node_names(history: History, nodes: Sequence[int] | NDArray) -> Sequence[object] | NDArray:
    return nodes


def titles(sides: Sequence[Mapping[str, Mapping[str, Any]]]) -> list[str]:
    """A title for each side's rule and arrivals. It has the parameters in which they differ."""

    def title(side: Mapping[str, Mapping[str, Any]]) -> str:
        parts = [side["rule"]["kind"]]
        if any(other["arrivals"]["kind"] != "steps" for other in sides):
            parts.append(side["arrivals"]["kind"])
        parts = [KIND_NAMES.get(kind, kind) for kind in parts]
        for section, table in side.items():
            for key, value in table.items():
                if key != "kind" and any(o[section].get(key, value) != value for o in sides):
                    parts.append(
                        f"{key} {value if isinstance(value, str | bool) else number(value)}"
                    )
        return ", ".join(parts)

    return [title(side) for side in sides]

"""The colours of nodes and hyperedges, and their legend."""

import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from hyperagents.app import words
from hyperagents.core.history import History
from hyperagents.core.log import NODES
from hyperagents.core.model_part import recorded_part
from hyperagents.core.tables import Integers
from hyperagents.drawing.plots import BLUE, GREEN, ORANGE, PURPLE, VERMILION
from hyperagents.drawing.skeleton import Skeleton
from hyperagents.rules import RULES, rule_of

BUILT_IN = ("age", "degree", "chance")
GREY, SLATE = "#9aa4b1", "#3d4754"
SIDE_COLOURS = ("#6a3d9a", "#00836a")

# By kind of hyperedge
PAIR, MERGED, COPY, GROUP, SINGLE = range(5)
KIND_COLOURS = ("#7d8794", BLUE, VERMILION, GREEN, GREY)
# Outlines that cross are told apart by tint: cool ones for merging, warm ones for copying.
KIND_TINTS = (
    (),
    (BLUE, "#00a0b0", "#5b4bc4", "#3fa3ec", "#123f7a"),
    (VERMILION, "#d99a00", "#c2272d", "#8c4a12", "#f0783c"),
    (GREEN, "#6a9a1f", "#00695c", "#2bb5a0", "#8a8a00"),
    (GREY,),
)
KIND_LABELS = ("pair", "merged into", "copy", "group", "one member")

# Dark to bright, stopping short of a yellow that a projector loses
_RAMP = [to_hex(colour) for colour in colormaps["viridis"](np.linspace(0, 0.72, 16))]
_CATEGORIES = (SLATE, "#e6007e", ORANGE, GREEN, "#56b4e9", PURPLE, BLUE, VERMILION)


@dataclass(frozen=True)
class Colouring:
    shades: Integers  # by node, its place in the palette
    palette: Sequence[str]
    legend: list[dict[str, Any]]


def built_in_colouring(name: str, living: History, top_degree: int) -> Colouring:
    if name == "age":
        return _ramp(np.arange(living.n_nodes), "old", "new node")
    if name == "degree":
        degrees = living.degrees()
        scale = np.append(degrees, degrees.max(initial=top_degree))
        colouring = _numeric(scale, np.log1p(scale), "degree", words.number)
        return replace(colouring, shades=colouring.shades[:-1])
    rule = rule_of(living)
    shares = rule.chances(living, NODES) if rule else None
    if shares is None:
        return _plain(living.n_nodes, "node (no known chances)")
    return _numeric(shares, np.sqrt(shares), "chosen next", words.percent)


def attribute_colouring(name: str, values: Sequence[Any]) -> Colouring:
    """A ramp for numbers, and a colour for each value of anything else."""
    if all(isinstance(v, numbers.Real) and not isinstance(v, bool) for v in values):
        array = np.array(values, float)
        if np.isfinite(array).all():
            return _numeric(array, array, name, words.number)
    codes, labels = pd.factorize(np.array([str(value) for value in values]), sort=True)
    if set(labels) <= {"False", "True"}:
        codes, labels = np.array(values, int), [f"not {name}", name]
    palette = [*_CATEGORIES[: len(labels)], GREY]
    names = [*labels[: len(_CATEGORIES)], *["other"] * (len(labels) > len(_CATEGORIES))]
    legend = [
        key("dot", colour, words.cut(label)) for colour, label in zip(palette, names, strict=False)
    ]
    return Colouring(np.minimum(codes, len(_CATEGORIES)), palette, legend)


def hyperedge_kinds(history: History, skeleton: Skeleton, sizes: Integers) -> Integers:
    rule = recorded_part(history, "rule", RULES)
    whole = COPY if rule and rule.groups_are_copies else GROUP
    return np.select([sizes == 1, sizes == 2, skeleton.has_grown], [SINGLE, PAIR, MERGED], whole)


def key(shape: str, colour: str, label: str) -> dict[str, Any]:
    return {"shape": shape, "colours": [colour], "label": label}


def _numeric(
    values: NDArray, levels: NDArray, name: str, spell: Callable[[float], str]
) -> Colouring:
    if len(values) == 0 or values.min() == values.max():
        return _plain(len(values), f"{name} {spell(values[0])} each" if len(values) else name)
    return _ramp(levels, f"{name} {spell(values.min())}", spell(values.max()))


def _ramp(levels: NDArray, low: str, high: str) -> Colouring:
    spread = (levels - levels.min()) / (np.ptp(levels) or 1) if len(levels) else levels
    shades = np.round(spread * (len(_RAMP) - 1)).astype(np.int64)
    return Colouring(
        shades, _RAMP, [{"shape": "ramp", "colours": _RAMP, "before": low, "label": high}]
    )


def _plain(count: int, label: str) -> Colouring:
    return Colouring(np.zeros(count, np.int64), [SLATE], [key("dot", SLATE, label)])

"""What the picture shows of a moment. `static/paint.js` paints it."""

from dataclasses import replace
from typing import Any

import numpy as np

from hyperagents.app import words
from hyperagents.app.widgets import colours
from hyperagents.app.widgets.assets import packed
from hyperagents.app.widgets.narration import Focus
from hyperagents.core.history import History
from hyperagents.core.log import NODES
from hyperagents.core.parameters import counted
from hyperagents.core.tables import Integers
from hyperagents.drawing.skeleton import Skeleton

SHAPES = ("auto", "outlines", "hubs")
MOST_NODES, MOST_HYPEREDGES, MOST_INCIDENCES = 6000, 15_000, 80_000
PART_NODES = 600  # of a hypergraph that is too large, and so has a small picture
LEGIBLE_OUTLINES = 60  # nodes, and members over all outlines
MOST_OUTLINES = 500  # even when asked for: more are a blot, and slow to paint
MOST_FAR_SPOKES = 900
_NAMED_NODES = 80


def is_too_large(history: History) -> bool:
    return (
        history.n_nodes > MOST_NODES
        or history.n_hyperedges > MOST_HYPEREDGES
        or history.n_incidences > MOST_INCIDENCES
    )


def drawn_part(history: History, most_nodes: int = MOST_NODES) -> History:
    """The history itself if it can be drawn, and otherwise an early moment of it."""
    if not is_too_large(history) and (history.n_nodes <= most_nodes or history.endings):
        return history
    return early_part(history, most_nodes)


def early_part(history: History, most_nodes: int) -> History:
    """The last moment by which no more nodes were born, and which can be drawn."""
    limits = (
        (history.nodes_after, min(most_nodes, PART_NODES if is_too_large(history) else most_nodes)),
        (history.hyperedges_after, MOST_HYPEREDGES),
        (history.incidences_after, MOST_INCIDENCES),
    )
    events = min(np.searchsorted(totals, np.int32(most), side="right") for totals, most in limits)
    if events:
        return history.at(event=int(events) - 1)
    nothing: dict[str, Any] = dict.fromkeys(
        ("nodes_after", "hyperedges_after", "incidences_after"), np.zeros(1, np.int32)
    )
    return replace(history.at(event=0), **nothing)


def too_large_note(part: History) -> str:
    if not part.n_nodes:
        return "Too large to draw, from its first nodes on."
    return (
        f"Too large to draw. These are the first {counted(part.n_nodes, 'node')}, "
        f"as they stood at event {part.n_events:,}."
    )


def structure(
    history: History, skeleton: Skeleton, shape: str, colouring: colours.Colouring, rows: int
) -> dict[str, Any]:
    """The nodes and hyperedges, with the first `rows` incidences."""
    shown = np.flatnonzero(skeleton.rows < rows)
    shown = shown[np.argsort(skeleton.hyperedge_of[shown], kind="stable")]
    sizes = np.bincount(skeleton.hyperedge_of[shown], minlength=len(skeleton.hyperedges))
    kinds = colours.hyperedge_kinds(history, skeleton, sizes)
    groups = np.count_nonzero((kinds != colours.PAIR) & (sizes > 0))
    is_legible = max(sizes[kinds != colours.PAIR].sum(), len(skeleton.nodes)) <= LEGIBLE_OUTLINES
    outlines = is_legible if shape == "auto" else shape == "outlines" and groups <= MOST_OUTLINES
    keys = [
        colours.key(
            "line" if kind == colours.PAIR else "outline" if outlines else "hub",
            colours.KIND_COLOURS[kind],
            colours.KIND_LABELS[kind],
        )
        for kind in np.unique(kinds[sizes > 0])
    ]
    notes = []
    if shape == "outlines" and not outlines:
        notes.append("Too many outlines, so hubs are drawn.")
    if not outlines and (far := np.count_nonzero(~skeleton.is_near[shown])) > MOST_FAR_SPOKES:
        notes.append(f"Of {far:,} long lines the newest {MOST_FAR_SPOKES} are drawn.")
    if empty := int(np.count_nonzero(sizes == 0)) * (rows == len(history.node_of)):
        notes.append(f"{counted(empty, 'empty hyperedge')} can't be seen.")
    is_named = len(skeleton.nodes) <= _NAMED_NODES
    names = words.names(history, NODES, skeleton.nodes) if is_named else []
    return {
        "ids": packed(skeleton.nodes, np.int32),
        "parents": packed(skeleton.parent, np.int32),
        "degrees": packed(
            np.bincount(skeleton.node_of[shown], minlength=len(skeleton.nodes)), np.int32
        ),
        "shades": packed(colouring.shades, np.uint8),
        "names": [name if len(name) <= 3 else "" for name in names] or None,
        "hyperedgeIds": packed(skeleton.hyperedges, np.int32),
        "kinds": packed(kinds, np.uint8),
        "starts": packed(np.append(0, sizes.cumsum()), np.int32),
        "members": packed(skeleton.node_of[shown], np.int32),
        "isNear": packed(skeleton.is_near[shown], np.uint8),
        "outlines": bool(outlines),
        "palette": list(colouring.palette),
        "kindColours": list(colours.KIND_COLOURS),
        "kindTints": [list(tints) for tints in colours.KIND_TINTS],
        "mostFarSpokes": MOST_FAR_SPOKES,
        "kindGrows": [kind != colours.COPY for kind in range(len(colours.KIND_COLOURS))],
        "legend": keys + colouring.legend,
        "note": " ".join(notes),
    }


def in_focus(skeleton: Skeleton, focus: Focus) -> dict[str, Any]:
    """A focus by places in the scene. What isn't drawn is left out."""
    hyperedges, faint = (
        places(skeleton.hyperedges, ids) for ids in (focus.hyperedges, focus.faint)
    )
    tagged = places(skeleton.nodes, list(focus.tags))
    members = skeleton.node_of[np.isin(skeleton.hyperedge_of, hyperedges + faint)]
    return {
        "hyperedges": hyperedges,
        "faint": faint,
        "nodes": sorted({*members.tolist(), *tagged}),
        "tags": [[place, focus.tags[skeleton.nodes[place]]] for place in tagged],
    }


def places(among: Integers, ids: Any) -> list[int]:
    return np.flatnonzero(np.isin(among, ids)).tolist()

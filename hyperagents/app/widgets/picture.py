"""The widget of the growing picture."""

import threading
from dataclasses import replace
from typing import Any

import anywidget
import numpy as np
import traitlets

from hyperagents.app.widgets import colours, scene
from hyperagents.app.widgets.agent_values import Colour, agent_colouring, own_state
from hyperagents.app.widgets.assets import packed, static
from hyperagents.app.widgets.inspector import inspect
from hyperagents.app.widgets.narration import Beat
from hyperagents.app.widgets.survivors import Survivors, share_a_start
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import choose, counted
from hyperagents.drawing.layout import MOST_UNCOMPILED, Layout, is_waiting_for_compiler
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import rule_of

_SETTLING_UPDATES = 40
_FIRST_NODES, _NODES_AN_UPDATE = 1000, 700  # more would make an update slow
_SCRIPTS = "drawing chart outline scene ghosts paint focus pick camera labels picture"


class Picture(anywidget.AnyWidget):
    """A hypergraph that eases from moment to moment. Call `show` after it has grown.

    Scroll to zoom and drag to pan. Click a node or hyperedge to inspect it. Drag a node to pin
    it, and double-click it to let go.

    Parameters
    ----------
    source
        A model or a history.
    colour
        "age", "degree", "chance" (of being chosen next), or for a model the name of any attribute
        of its node agents, or a function of one.
    shape
        Hyperedges as "outlines" or as "hubs" with spokes. "auto" keeps outlines while legible.
    """

    _esm = static(*(f"{name}.js" for name in _SCRIPTS.split()))
    _css = static("widgets.css")
    scene: Any = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        source: GrowthModel | History | None = None,
        *,
        colour: Colour = "age",
        shape: str = "auto",
        title: str = "",
    ) -> None:
        super().__init__()
        self.colour, self.shape, self.title = colour, shape, title
        self.title_colour = colours.SLATE
        self.top_degree = 0  # raised so that two pictures share a scale of colours
        self._layout = Layout()
        self._lock = threading.RLock()  # SolaraViz steps in a thread of its own
        self._survivors = Survivors()
        self._model: GrowthModel | None = None
        self._history: History | None = None
        self._part: History | None = None  # the moment that is laid out so far
        self._beat: Beat | None = None
        self._colouring: colours.Colouring | str = "age"
        self._selected: tuple[int, int] | None = None
        self._updates_left = 0
        self.on_msg(self._receive)
        if source is not None:
            self.show(source)

    def show(self, source: GrowthModel | History, beat: Beat | None = None) -> None:
        """Move on to the source's present moment."""
        with self._lock:
            model, history = (
                (None, source) if isinstance(source, History) else (source, source.history)
            )
            if None not in (model, self._model) and model is not self._model:
                self.forget()  # SolaraViz's Reset has made another
            history = beat.moment if beat and beat.moment else history
            self._colouring = self._read_colouring(model, history)
            self._model, self._history, self._beat = model, history, beat
            self._refresh(history)

    def save(self, name: str = "hypergraph.png") -> None:
        """Let the browser download the picture as it stands."""
        self.send({"save": name})

    def forget(self) -> None:
        """Let go of the run, with its pins and its selection."""
        self._model = self._history = self._part = self._beat = self._selected = None
        self._survivors = Survivors()
        self._layout.pins.clear()

    def close(self) -> None:
        super().close()
        self.forget()

    def _read_colouring(
        self, model: GrowthModel | None, history: History
    ) -> colours.Colouring | str:
        """Agents are read now or never: by a later refresh the model may be in mid-step."""
        if isinstance(self.colour, str) and self.colour in colours.BUILT_IN:
            return self.colour
        nodes = self._survivors.alive(scene.drawn_part(history))[NODES]
        return agent_colouring(model, self.colour, nodes) or "age"

    def _refresh(self, history: History) -> None:
        shape = choose("shape", self.shape, scene.SHAPES)
        whole, before = scene.drawn_part(history), self._part
        is_waiting = whole.n_nodes > MOST_UNCOMPILED and is_waiting_for_compiler()
        part = self._lay_out(scene.early_part(whole, MOST_UNCOMPILED) if is_waiting else whole)
        if is_waiting:  # so that the browser keeps asking
            self._updates_left = _SETTLING_UPDATES
        layout, skeleton, living = self._layout, self._layout.skeleton, self._survivors.living(part)
        if isinstance(self._colouring, str):
            colouring = colours.built_in_colouring(self._colouring, living, self.top_degree)
        else:
            colouring = replace(self._colouring, shades=self._colouring.shades[: living.n_nodes])
        rows = min(self._beat.rows, len(part.node_of)) if self._beat else len(part.node_of)
        drawn = scene.structure(part, skeleton, shape, colouring, rows)
        inspector, focus = self._inspection(part, living)
        if whole is not history:
            drawn["note"] = scene.too_large_note(whole)
            if inspector:
                inspector["title"] += f" at event {whole.n_events:,}"
        elif self._beat:
            focus = self._beat.focus
        if is_waiting:
            drawn["note"] = f"Compiling. Until then this is event {part.n_events:,}."
        has_lost = before is not None and len(part.endings.kind) > len(before.endings.kind)
        self.scene = drawn | {
            "targets": packed(layout.positions, np.float32),
            "pinned": scene.places(skeleton.nodes, list(layout.pins)),
            "showsDepartures": has_lost,
            "isSettling": bool(self._updates_left),
            "title": self.title,
            "titleColour": self.title_colour,
            "status": _status(history),
            "caption": [self._beat.heading, self._beat.text] if self._beat else [],
            "focus": focus and scene.in_focus(skeleton, focus),
            "inspector": inspector,
        }

    def _lay_out(self, whole: History) -> History:
        """Move the layout towards `whole`, and return the moment that it has reached."""
        layout, before = self._layout, self._part
        part = scene.drawn_part(whole, max(_FIRST_NODES, len(layout.positions) + _NODES_AN_UPDATE))
        if before is not None and part.n_nodes <= before.n_nodes < whole.n_nodes:
            part = whole  # one event adds more nodes than an update takes
        rounds = int(np.clip(6000 // (part.n_nodes + 1), 3, 30))
        if before is None or not _is_same_moment(part, before):
            layout.follow(self._survivors.skeleton(part), rounds)
            self._updates_left = _SETTLING_UPDATES
        elif self._updates_left:
            is_still = layout.relax(max(rounds, 8)) < 0.005
            self._updates_left = 0 if is_still else self._updates_left - 1
        self._part = part
        return part

    def _inspection(self, part: History, living: History) -> tuple[Any, Any]:
        if self._selected is None:
            return None, None
        kind, index = self._selected
        skeleton = self._layout.skeleton
        found = scene.places(skeleton.nodes if kind == NODES else skeleton.hyperedges, [index])
        if not found:
            return None, None
        rule = rule_of(living)
        shares = rule.chances(living, kind) if rule else None
        chance = None if shares is None else shares[found[0]]
        return inspect(part, kind, index, chance, own_state(self._model, kind, index))

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        """A click, a pin, or the browser's request to let the layout settle further."""
        with self._lock:
            if self._history is None:
                return
            if message["type"] == "select":
                kinds = {"node": NODES, "hyperedge": HYPEREDGES}
                named = [(kind, message[key]) for key, kind in kinds.items() if key in message]
                self._selected = named[0] if named else None
            elif message["type"] == "pin":
                self._layout.pins.pop(message["node"], None)
                if "position" in message:
                    x, y = np.clip(np.nan_to_num(np.array(message["position"], float)), -1e3, 1e3)
                    self._layout.pins[int(message["node"])] = x, y
                self._updates_left = _SETTLING_UPDATES
            self._refresh(self._history)


def _is_same_moment(one: History, other: History) -> bool:
    """Unlike `==` it reads no rows, and so takes two equal runs for different ones."""
    lengths = {(h.n_events, h.n_nodes, len(h.endings.kind)) for h in (one, other)}
    return len(lengths) == 1 and share_a_start(one.node_of, other.node_of)


def _status(history: History) -> str:
    counts = (
        counted(history.n_nodes, "node"),
        counted(history.n_hyperedges, "hyperedge"),
    )
    return f"event {history.n_events:,} · {' · '.join(counts)}"

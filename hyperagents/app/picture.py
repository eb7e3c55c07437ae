"""The widget of the growing picture."""

import threading
from collections.abc import Callable
from typing import Any

import anywidget
import numpy as np
import traitlets

from hyperagents.analysis.layout import Layout
from hyperagents.app import colours, scene, words
from hyperagents.app.assets import packed, static
from hyperagents.app.inspector import inspect
from hyperagents.app.narration import Beat
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.parameters import choose, show, suggest
from hyperagents.model.agents import NodeAgent
from hyperagents.model.growth_model import GrowthModel

_SETTLING_UPDATES = 40
_MESAS_OWN = {"model", "unique_id", "pos", "index", "born", "retired"}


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

    _esm = static("drawing.js", "chart.js", "outline.js", "scene.js", "picture.js")
    _css = static("widgets.css")
    scene: Any = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        source: GrowthModel | History | None = None,
        *,
        colour: str | Callable[[NodeAgent], Any] = "age",
        shape: str = "auto",
        title: str = "",
    ) -> None:
        super().__init__()
        self.colour, self.shape, self.title = colour, shape, title
        self.title_colour = colours.SLATE
        self.top_degree = 0  # raised so that two pictures share a scale of colours
        self._layout = Layout()
        self._lock = threading.RLock()  # SolaraViz steps in a thread of its own
        self._selected: tuple[int, int] | None = None
        self._history: History
        self._model: GrowthModel | None = None
        self._beat: Beat | None = None
        self._part: History | None = None
        self._updates_left = 0
        self.on_msg(self._receive)
        if source is not None:
            self.show(source)

    def show(self, source: GrowthModel | History, beat: Beat | None = None) -> None:
        """Move on to the source's present moment."""
        with self._lock:
            self._model, self._history = (
                (None, source) if isinstance(source, History) else (source, source.history)
            )
            self._beat = beat
            if beat and beat.moment:
                self._history = beat.moment
            self._refresh()

    def save(self, name: str = "hypergraph.png") -> None:
        """Let the browser download the picture as it stands."""
        self.send({"save": name})

    def close(self) -> None:
        super().close()
        for held in ("_model", "_history", "_part"):
            self.__dict__.pop(held, None)

    def _refresh(self) -> None:
        history, layout = self._history, self._layout
        # Thousands of newcomers enter over several updates, so that each stays short.
        whole = scene.drawn_part(history)
        part = scene.drawn_part(whole, max(1000, len(layout.positions) + 700))
        if self._part is not None and part.n_nodes <= self._part.n_nodes < whole.n_nodes:
            part = whole
        rounds = int(np.clip(6000 // (part.n_nodes + 1), 3, 30))
        if part != self._part:
            layout.update(part, rounds)
            self._updates_left = _SETTLING_UPDATES
        elif self._updates_left:
            is_still = layout.relax(max(rounds, 8)) < 0.005
            self._updates_left = 0 if is_still else self._updates_left - 1
        has_lost = self._part is not None and len(part.endings.kind) > len(self._part.endings.kind)
        self._part = part

        rows = min(self._beat.rows, len(part.node_of)) if self._beat else len(part.node_of)
        shape = choose("shape", self.shape, scene.SHAPES)
        drawn = scene.structure(part, layout.skeleton, shape, self._colouring(part), rows)
        if whole is not history:
            drawn["note"] = (
                f"Too large to draw. These are the first {whole.n_nodes:,} nodes, "
                f"as they stood at event {whole.n_events:,}."
            )
        inspector, focus = self._inspection(part)
        focus = self._beat.focus if self._beat else focus
        self.scene = drawn | {
            "targets": packed(layout.positions, np.float32),
            "pinned": scene.places(layout.skeleton.nodes, list(layout.pins)),
            "showsDepartures": has_lost,
            "isSettling": bool(self._updates_left),
            "title": self.title,
            "titleColour": self.title_colour,
            "status": _status(history),
            "caption": [self._beat.heading, self._beat.text] if self._beat else [],
            "focus": focus and scene.in_focus(layout.skeleton, focus),
            "inspector": inspector,
        }

    def _colouring(self, part: History) -> colours.Colouring:
        colour, skeleton = self.colour, self._layout.skeleton
        if isinstance(colour, str) and colour in colours.BUILT_IN:
            return colours.built_in_colouring(colour, part, skeleton, self.top_degree)
        if self._model is None:
            raise ValueError(
                f"colour = {show(colour)} needs a model, as a history has no agents. "
                + suggest(colour, colours.BUILT_IN)
            )
        if not self._model.population.is_awake:
            self._model.population.wake()
        agents = [self._agent(NODES, index) for index in skeleton.nodes.tolist()]
        if None in agents:  # the model has moved on since this moment
            return colours.built_in_colouring("age", part, skeleton, 0)
        if callable(colour):
            name = getattr(colour, "__name__", "value").replace("<lambda>", "value")
            return colours.attribute_colouring(name, [colour(agent) for agent in agents])
        if agents and not hasattr(agents[0], colour):
            choices = [*colours.BUILT_IN, *_own_state(agents[0])]
            raise ValueError(f"Nodes have no attribute {show(colour)}. {suggest(colour, choices)}")
        return colours.attribute_colouring(colour, [getattr(agent, colour) for agent in agents])

    def _inspection(self, part: History) -> tuple[Any, Any]:
        if self._selected is None:
            return None, None
        kind, index = self._selected
        skeleton = self._layout.skeleton
        if index not in (skeleton.nodes if kind == NODES else skeleton.hyperedges):
            return None, None
        return inspect(part, kind, index, _own_state(self._agent(kind, index)))

    def _agent(self, kind: int, index: int) -> Any:
        """None for a history, for a model without agents, and for one that has since retired."""
        if self._model is None or not self._model.population.is_awake:
            return None
        return self._model.population.roster(kind).by_index[index]

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        with self._lock:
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
            self._refresh()

    def forget(self) -> None:
        """Drop the pins and the selection, for a run that starts afresh."""
        self._selected = None
        self._layout.pins.clear()


def _status(history: History) -> str:
    counts = (
        words.counted(history.n_nodes, "node"),
        words.counted(history.n_hyperedges, "hyperedge"),
    )
    return f"event {history.n_events:,} · {' · '.join(counts)}"


def _own_state(agent: Any) -> dict[str, Any]:
    state = vars(agent) if agent else {}
    return {k: v for k, v in state.items() if k not in _MESAS_OWN and not k.startswith("_")}

"""One browser tab: its setup, its player, and the widgets that follow them."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anywidget
import traitlets

from hyperagents.app import words
from hyperagents.app.assets import static
from hyperagents.app.charts import Charts
from hyperagents.app.colours import SIDE_COLOURS
from hyperagents.app.picture import Picture
from hyperagents.app.player import Player
from hyperagents.app.scene import drawn_part, is_too_large
from hyperagents.app.setup import Setup

SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 2000, 10_000)
# In seconds. A covered window gets a frame a second. A hidden tab gets none, and must not leap.
_LONGEST_TICK = 1.5

_log = logging.getLogger(__name__)


class Browser(anywidget.AnyWidget):
    """Invisible. It sends a tick for each new `beat`, sends the shortcuts, and shows the query."""

    _esm = static("browser.js")
    beat: Any = traitlets.Int().tag(sync=True)
    query: Any = traitlets.Unicode().tag(sync=True)
    shortcuts: Any = traitlets.List().tag(sync=True)


class Stage:
    """All changes go through `changing`, in the tab's own thread, so nothing races."""

    def __init__(self, opening: Setup, lessons: Mapping[str, Setup], query: str = "") -> None:
        self.lessons = lessons
        self.message = ""
        self.is_large = False
        self.pictures, self.charts = [Picture(), Picture()], Charts()
        self.browser = Browser(shortcuts=[key for keys, _, _ in SHORTCUTS for key in keys])
        self.browser.on_msg(self._receive)
        self._watchers: list[Callable[[], None]] = []
        self._last_tick = self._distributions_due = 0.0
        self._shown: tuple[Any, ...] = ()
        self._are_distributions_stale = True
        self.setup, self.player = opening, Player(opening)
        with self.changing():
            self.open(opening.with_query(query, lessons))

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Show the result of a change. An error pauses the run and becomes the page's message."""
        with self._reporting():
            yield
        self._tell_watchers()  # first, so that a button answers before a large run is drawn
        with self._reporting():
            self._draw()
        self.browser.query = self.setup.to_query()
        if self.player.needs_ticks:
            self.browser.beat += 1
        self._tell_watchers()

    def action(self, change: Callable[..., object]) -> Callable[..., None]:
        """Wrap what a control does."""

        def act(*arguments: Any) -> None:
            with self.changing():
                self.message, self._last_tick = "", time.monotonic()
                change(*arguments)

        return act

    def watch(self, watcher: Callable[[], None]) -> Callable[[], None]:
        self._watchers.append(watcher)
        return lambda: self._watchers.remove(watcher)

    def open(self, setup: Setup) -> None:
        self.setup, self.player = setup, Player(setup)
        for picture in self.pictures:
            picture.forget()
        self.player.rush(setup.start)

    def announce(self, message: str) -> None:
        """Show a message now, ahead of slow work."""
        self.message = message
        self._tell_watchers()

    def change(self, **changes: Any) -> None:
        """Change the settings or the seed, and show the same moment under them."""
        event, was_playing = self.player.event, self.player.is_playing
        setup = replace(self.setup, **changes)
        self.setup, self.player = setup, Player(setup)
        self.player.seek(event)
        if was_playing and not self.player.is_moving:
            self.player.play()

    def change_view(self, **changes: Any) -> None:
        self.setup = replace(self.setup, view=replace(self.setup.view, **changes))
        self.player.speed = self.setup.view.speed

    def reset(self) -> None:
        self.open(replace(self.setup, start=0))

    def toggle(self) -> None:
        (self.player.pause if self.player.is_moving else self.player.play)()

    def shift_speed(self, faster: bool) -> None:
        speed = self.setup.view.speed
        others = (
            [s for s in SPEEDS if s > speed] if faster else [s for s in SPEEDS[::-1] if s < speed]
        )
        self.change_view(speed=others[0] if others else speed)

    def close(self) -> None:
        for widget in (*self.pictures, self.charts, self.browser):
            widget.close()
        self.player.runs.clear()

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["type"] == "key":
            for keys, _, change in SHORTCUTS:
                if message["key"] in keys:
                    self.action(change)(self)
        elif message["beat"] == self.browser.beat and self.player.needs_ticks:
            before, self._last_tick = self._last_tick, time.monotonic()
            with self.changing():
                self.player.tick(min(self._last_tick - before, _LONGEST_TICK))

    def _tell_watchers(self) -> None:
        for watcher in list(self._watchers):
            watcher()

    def _draw(self) -> None:
        player, view, moments = self.player, self.setup.view, self.player.moments
        self.is_large = any(map(is_too_large, moments))
        titles = words.titles([side.to_table() for side in self.setup.sides])
        shown = (player, view, player.beats, [(m.n_events, len(m.endings.kind)) for m in moments])
        has_changed, self._shown = shown != self._shown, shown
        if has_changed:
            top_degree = max(drawn_part(m).degrees().max(initial=0) for m in moments)
            for side, moment in enumerate(moments):
                picture = self.pictures[side]
                picture.top_degree = top_degree
                picture.colour, picture.shape = view.colour, view.shape
                picture.title, picture.title_colour = titles[side], SIDE_COLOURS[side]
                picture.show(moment, player.beats[side])
        # While a run moves, the distributions may take a tenth of the time.
        start = time.monotonic()
        is_stale = self._are_distributions_stale or has_changed
        is_due = is_stale and (not player.is_moving or start >= self._distributions_due)
        self._are_distributions_stale = is_stale and not is_due
        self.charts.scale = view.scale
        self.charts.show(*moments, distributions=is_due)
        if is_due:
            self._distributions_due = start + max(0.3, 10 * (time.monotonic() - start))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.player.pause()
            self.message = str(error)
            if not isinstance(error, ValueError):
                self.message = f"The run stopped on {type(error).__name__}: {error}"
                _log.exception("A run stopped")


# Clickers send PageDown and PageUp, and "b" or "." from the button that blanks the screen.
SHORTCUTS: list[tuple[tuple[str, ...], str, Callable[[Stage], object]]] = [
    ((" ", "b", "."), "Play or pause", Stage.toggle),
    (("ArrowRight",), "One event on", lambda stage: stage.player.step()),
    (("ArrowLeft", "PageUp"), "One event back", lambda stage: stage.player.back()),
    (
        ("PageDown", "e"),
        "Explain an event, a press for each part",
        lambda stage: stage.player.explain(by_itself=False),
    ),
    (("+", "="), "Faster", lambda stage: stage.shift_speed(faster=True)),
    (("-",), "Slower", lambda stage: stage.shift_speed(faster=False)),
    (("f",), "Fast-forward to a million events", lambda stage: stage.player.rush()),
    (("r",), "Reset", Stage.reset),
]

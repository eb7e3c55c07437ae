"""One browser tab: its setup, its player, and the widgets that follow them."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anywidget
import traitlets

from hyperagents.app.state.background import in_background
from hyperagents.app.state.display import Display
from hyperagents.app.state.player import Player
from hyperagents.app.state.setup import Setup
from hyperagents.app.widgets.assets import static
from hyperagents.core.compiling.policy import is_compiling
from hyperagents.core.limits import BudgetError

SPEEDS = (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 2000, 10_000)
# In seconds. A covered window gets a frame a second. A hidden tab gets none, and must not leap.
_LONGEST_TICK = 1.5
_COMPILING = "Compiling, which can take up to a minute. After that it runs at full speed."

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
        self._opening: tuple[str, Future[Setup]] | None = None
        self.display = Display()
        self.browser = Browser(shortcuts=[key for keys, _, _ in SHORTCUTS for key in keys])
        self.browser.on_msg(self._receive)
        self._watchers: list[Callable[[], None]] = []
        self._last_tick = 0.0
        self.setup, self.player = opening, Player(opening)
        with self.changing():
            self.open(opening.with_query(query, lessons))

    @property
    def notice(self) -> str:
        """The message, or else what the page is waiting for."""
        opening = f"Opening {self._opening[0]}… " if self._opening else ""
        is_waiting = (opening or self.player.is_held_back) and is_compiling()
        return self.message or (opening + _COMPILING * bool(is_waiting)).strip()

    @contextmanager
    def changing(self, *, is_tick: bool = False) -> Iterator[None]:
        """Show the result of a change. An error pauses the run and becomes the page's message."""
        with self._reporting():
            yield
        self._tell_watchers()  # first, so that a button answers before a large run is drawn
        with self._reporting():
            self.display.draw(self.setup, self.player, is_tick=is_tick)
        self.browser.query = self.setup.to_query()
        if self._needs_ticks:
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
        self._opening = None
        self.display.forget()
        self.player.rush(setup.start)

    def open_slowly(self, name: str, read: Callable[[], Setup]) -> None:
        """Fitting a large file takes a minute, and the page goes on working meanwhile."""
        if self._opening:
            raise ValueError("Wait until the last file has opened, or choose a lesson.")
        self.player.pause()
        self._opening = name, in_background(read)

    def change(self, **changes: Any) -> None:
        """Change the settings or the seed, and show the same moment under them."""
        event, was_playing = self.player.destination, self.player.is_playing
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
        """Free the runs now. The stage itself waits for the cycle collector."""
        self.display.close()
        self.browser.close()
        self.setup, self.lessons, self._opening = Setup(), {}, None
        self.player.pause()
        self.player.runs.clear()

    @property
    def _needs_ticks(self) -> bool:
        return self.player.needs_ticks or self.display.is_behind or bool(self._opening)

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["type"] == "key":
            for keys, _, change in SHORTCUTS:
                if message["key"] in keys:
                    self.action(change)(self)
        elif message["beat"] == self.browser.beat and self._needs_ticks:
            before, self._last_tick = self._last_tick, time.monotonic()
            with self.changing(is_tick=True):
                self._open_if_read()
                self.player.tick(min(self._last_tick - before, _LONGEST_TICK))

    def _open_if_read(self) -> None:
        if self._opening and self._opening[1].done():
            (_, reading), self._opening, self.message = self._opening, None, ""
            self.open(reading.result())

    def _tell_watchers(self) -> None:
        for watcher in list(self._watchers):
            watcher()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.player.pause()
            self.message = str(error)
            if isinstance(error, BudgetError):
                self.message += " The page's budget is fixed, but a scenario can raise its own."
            elif not isinstance(error, ValueError):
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

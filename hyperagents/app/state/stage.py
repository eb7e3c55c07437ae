"""One browser tab: its setup, its player, and the widgets that follow them."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import anywidget
import traitlets

from hyperagents.app.state.address import query_of, read_address
from hyperagents.app.state.display import Display
from hyperagents.app.state.fitting import FitJob, Fitted
from hyperagents.app.state.player import SPEEDS, Player
from hyperagents.app.state.replay import replay, with_fit
from hyperagents.app.state.setup import MOST_EVENTS, Setup, Variant
from hyperagents.app.widgets.assets import module
from hyperagents.core.compiling.policy import is_compiling
from hyperagents.core.history import History
from hyperagents.core.limits import BudgetError

# In seconds. A covered window gets a frame a second. A hidden tab gets none, and must not leap.
_LONGEST_TICK = 1.5
_COMPILING = "Compiling, which can take up to a minute. After that it runs at full speed."
_OUTRUN = (
    f"By that time the right side would pass the page's limit of {MOST_EVENTS:,} events. So both "
    "sides are now kept at the same event."
)

_log = logging.getLogger(__name__)


class Browser(anywidget.AnyWidget):
    """Invisible. It sends a tick for each new `beat`, sends the shortcuts, and shows the query."""

    _esm = module("renderBrowser", "drawing", "keys", "browser")
    beat: Any = traitlets.Int().tag(sync=True)
    query: Any = traitlets.Unicode().tag(sync=True)
    shortcuts: Any = traitlets.List().tag(sync=True)


class Stage:
    """All changes go through `changing`, in the tab's own thread, so nothing races."""

    def __init__(self, opening: Setup, lessons: Mapping[str, Setup], query: str = "") -> None:
        self.lessons = lessons
        self.message = ""
        self._fit: FitJob | None = None
        self.display = Display()
        self.browser = Browser(shortcuts=[key for keys, _, _ in SHORTCUTS for key in keys])
        self.browser.on_msg(self._receive)
        self._watchers: list[Callable[[], None]] = []
        self._last_tick = 0.0
        self.setup, self.player = opening, Player(opening)
        with self.changing():
            setup, self.message = read_address(query, opening, lessons)
            self.open(setup)

    @property
    def is_fitting(self) -> bool:
        return self._fit is not None

    @property
    def notice(self) -> str:
        """The message, or else what the page is waiting for."""
        if self._fit and not self.message:
            return "Fitting a model to the data, which can take a minute. You can play meanwhile."
        return self.message or _COMPILING * (self.player.is_held_back and is_compiling())

    @property
    def as_shown(self) -> Setup:
        """The setup that opens at this very moment."""
        return replace(self.setup, start=self.player.destination, start_time=self.player.later_time)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Show the result of a change. An error pauses the run and becomes the page's message."""
        with self._reporting():
            yield
        if self.player.is_by_event and self.setup.view.together != "event":
            self.setup = replace(self.setup, view=replace(self.setup.view, together="event"))
            self.message = self.message or _OUTRUN
        self._tell_watchers()  # first, so that a button answers before a large run is drawn
        with self._reporting():
            self.display.draw(self.setup, self.player)
        self.browser.query = query_of(self.as_shown)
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
        self._stop_fit()
        self.display.forget()
        self.setup, self.player = setup, Player(setup)
        self.player.seek(setup.start, setup.start_time)

    def open_data(self, data: History, name: str, notes: Sequence[str] = ()) -> None:
        """Show the data at once, and its fitted model when that is ready."""
        self.open(replay(data, name, notes))
        if data.n_events:
            self._fit = FitJob(data)

    def cancel_fit(self) -> None:
        self._stop_fit()
        self.setup = with_fit(self.setup, Fitted(None, "The fit was cancelled."))

    def change(self, setup: Setup | None = None, **changes: Any) -> None:
        """Change the settings or the seed, and show the same moment under them."""
        setup, before = replace(setup or self.setup, **changes), self.as_shown
        was_playing = self.player.is_playing
        if setup.view.together != before.view.together:
            self.display.forget()  # so that equal sides are laid out alike
        self.setup, self.player = setup, Player(setup)
        is_same_run = setup.sides[0] == before.sides[0] and setup.seed == before.seed
        self.player.seek(before.start, before.start_time if is_same_run else None)
        if was_playing and not self.player.is_moving:
            self.player.play()

    def change_view(self, **changes: Any) -> None:
        view = replace(self.setup.view, **changes)
        if view.together != self.setup.view.together:
            self.change(view=view)
        self.setup, self.player.speed = replace(self.setup, view=view), view.speed

    def try_variant(self, variant: Variant) -> None:
        self.change(sides=variant.sides, view=replace(variant.view, speed=self.setup.view.speed))

    def reset(self) -> None:
        self.display.forget()
        self.setup = replace(self.setup, start=0, start_time=None)
        self.player = Player(self.setup)

    def fast_forward(self) -> None:
        if recording := self.setup.recording:
            self.player.seek(min(recording.history.n_events, MOST_EVENTS))
        else:
            self.player.rush()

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
        self._stop_fit()
        self.setup, self.lessons = Setup(), {}
        self.player.pause()
        self.player.runs.clear()

    @property
    def _needs_ticks(self) -> bool:
        return self.player.needs_ticks or self.is_fitting

    def _receive(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if message["type"] == "key":
            for keys, _, change in SHORTCUTS:
                if message["key"] in keys:
                    self.action(change)(self)
        elif message["beat"] == self.browser.beat and self._needs_ticks:
            before, self._last_tick = self._last_tick, time.monotonic()
            with self.changing():
                self._take_fit()
                self.player.tick(min(self._last_tick - before, _LONGEST_TICK))

    def _take_fit(self) -> None:
        if self._fit and self._fit.outcome.done():
            job, self._fit = self._fit, None
            self.change(with_fit(self.setup, job.outcome.result()))

    def _stop_fit(self) -> None:
        if self._fit:
            self._fit.cancel()
        self._fit = None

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
    (
        ("ArrowLeft", "PageUp"),
        "One event, or one part of an explanation, back",
        lambda stage: stage.player.back(),
    ),
    (
        ("PageDown", "e"),
        "Explain an event, a press for each part",
        lambda stage: stage.player.explain(by_itself=False),
    ),
    (("+", "="), "Faster", lambda stage: stage.shift_speed(faster=True)),
    (("-",), "Slower", lambda stage: stage.shift_speed(faster=False)),
    (("f",), "Fast-forward to a million events, or to the end of the data", Stage.fast_forward),
    (("r",), "Reset", Stage.reset),
]

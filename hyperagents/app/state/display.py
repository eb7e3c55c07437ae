"""The pictures and the charts of one tab, and when each is worth redrawing."""

import time
from collections.abc import Sequence
from typing import Any

from hyperagents.app.state.player import Player
from hyperagents.app.state.setup import Setup
from hyperagents.app.widgets.charts import Charts
from hyperagents.app.widgets.colours import SIDE_COLOURS
from hyperagents.app.widgets.picture import Picture
from hyperagents.app.widgets.scene import drawn_part, is_too_large
from hyperagents.app.widgets.survivors import Survivors
from hyperagents.core.history import History


class Display:
    """P(k) and P(s) read every row, so they may lag while the rest keeps up."""

    def __init__(self) -> None:
        self.pictures, self.charts = [Picture(), Picture()], Charts()
        self.is_large = False
        self.is_behind = False  # P(k) and P(s) wait for a tick
        self._survivors = [Survivors(), Survivors()]
        self._pictured: Any = None  # what the pictures last showed
        self._tallied: Any = None  # and the distributions
        self._tally_due = 0.0

    def draw(self, setup: Setup, player: Player, *, is_tick: bool) -> None:
        self.is_behind = False  # or a drawing that fails would be tried at every tick
        moments, view = player.moments, setup.view
        self.is_large = any(map(is_too_large, moments))
        state = player, [(moment.n_events, len(moment.endings.kind)) for moment in moments]
        if (pictured := (state, view, player.beats)) != self._pictured:
            self._pictured = pictured
            self._draw_pictures(setup, player, moments)

        start, is_stale = time.monotonic(), (state, view.scale) != self._tallied
        # Leaving a large tally to the next tick lets a held key or a dragged slider keep up.
        is_due = start >= self._tally_due if player.is_moving else is_tick or not self.is_large
        self.charts.scale = view.scale
        self.charts.show(*moments, distributions=is_stale and is_due)
        self.is_behind = is_stale and not is_due
        if is_stale and is_due:
            self._tallied = state, view.scale
            # While a run moves, the distributions may take a tenth of the time.
            self._tally_due = start + max(0.3, 10 * (time.monotonic() - start))

    def forget(self) -> None:
        """Let go of the runs, with their pins and selections."""
        self._pictured = self._tallied = None
        self._survivors = [Survivors(), Survivors()]
        for picture in self.pictures:
            picture.forget()

    def close(self) -> None:
        self.forget()
        for widget in (*self.pictures, self.charts):
            widget.close()

    def _draw_pictures(self, setup: Setup, player: Player, moments: Sequence[History]) -> None:
        titles = setup.titles()
        top_degree = max(
            survivors.living(drawn_part(moment)).degrees().max(initial=0)
            for survivors, moment in zip(self._survivors, moments, strict=False)
        )
        for side, moment in enumerate(moments):
            picture = self.pictures[side]
            picture.top_degree = top_degree
            picture.colour, picture.shape = setup.view.colour, setup.view.shape
            picture.title, picture.title_colour = titles[side], SIDE_COLOURS[side]
            picture.show(moment, player.beats[side])
        if len(moments) == 1:  # the hidden picture would keep its last run in memory
            self.pictures[1].forget()
            self._survivors[1] = Survivors()

"""The widget of the live charts."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import anywidget
import traitlets

from hyperagents.analysis.distributions import tally
from hyperagents.app.widgets import chart_data
from hyperagents.app.widgets.assets import static
from hyperagents.app.widgets.survivors import Survivors
from hyperagents.core.history import History
from hyperagents.core.parameters import choose
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules import rule_of

# The axes of P(k) and of P(s)
SCALES = {
    "log-log": ("log-log", "log-log"),
    "semi-log": ("semi-log", "semi-log"),
    "mixed": ("log-log", "semi-log"),
}


class _Moments:
    """What the charts are drawn from: one history or two."""

    def __init__(self, histories: list[History], survivors: list[Survivors], scale: str) -> None:
        self.histories, self._survivors = histories, survivors
        self.degree_scale, self.size_scale = SCALES[choose("scale", scale, SCALES)]
        self.rules = [rule_of(history) for history in histories]

    @cached_property
    def living(self) -> list[History]:
        return [one.living(h) for one, h in zip(self._survivors, self.histories, strict=True)]


def _degrees(now: _Moments) -> dict[str, Any]:
    tallies = [tally(history.degrees()) for history in now.living]
    laws = [rule.degree_law if rule else None for rule in now.rules]
    return chart_data.distribution_chart("Degrees, P(k)", tallies, laws, now.degree_scale)


def _sizes(now: _Moments) -> dict[str, Any]:
    tallies = [tally(history.sizes()) for history in now.living]
    laws = [rule.size_law if rule else None for rule in now.rules]
    return chart_data.distribution_chart("Sizes, P(s)", tallies, laws, now.size_scale)


class _Chart(NamedTuple):
    draw: Callable[[_Moments], dict[str, Any] | None]  # None where the chart doesn't apply
    reads_every_row: bool = False


_CHARTS = (
    _Chart(_degrees, reads_every_row=True),
    _Chart(_sizes, reads_every_row=True),
    _Chart(lambda now: chart_data.intensity_chart(now.histories)),
    _Chart(lambda now: chart_data.counts_chart(now.histories)),
)


class Charts(anywidget.AnyWidget):
    """P(k) and P(s) against theory, the intensity with its events, and the counts over time.

    It shows one model or history, or two together. Call `show` again after they have grown.
    """

    _esm = static("drawing.js", "chart.js", "charts.js")
    _css = static("widgets.css")
    charts: Any = traitlets.List().tag(sync=True)

    def __init__(self, *sources: GrowthModel | History, scale: str = "log-log") -> None:
        super().__init__()
        self.scale = scale
        self._survivors: list[Survivors] = []
        self._drawn: dict[_Chart, dict[str, Any] | None] = {}
        if sources:
            self.show(*sources)

    def show(self, *sources: GrowthModel | History, distributions: bool = True) -> None:
        """Redraw. P(k) and P(s) read every row; without `distributions` they stay as they are."""
        if not 1 <= len(sources) <= 2:
            raise ValueError("Charts show one or two models or histories.")
        histories = [s if isinstance(s, History) else s.history for s in sources]
        self._survivors = [*self._survivors, Survivors(), Survivors()][: len(histories)]
        now = _Moments(histories, self._survivors, self.scale)
        for chart in _CHARTS:
            if distributions or not chart.reads_every_row or chart not in self._drawn:
                self._drawn[chart] = chart.draw(now)
        self.charts = list(filter(None, self._drawn.values()))

    def close(self) -> None:
        super().close()
        self._survivors = []

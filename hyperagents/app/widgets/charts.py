"""The widget of the live charts."""

from typing import Any

import anywidget
import traitlets

from hyperagents.app.widgets.assets import CHART_SCRIPTS, for_browser, module, static
from hyperagents.core.history import History
from hyperagents.model.growth_model import GrowthModel
from hyperagents.scenes.calendar import Calendar
from hyperagents.scenes.census import Census
from hyperagents.scenes.chart_data import Chart
from hyperagents.scenes.charts import Moments


class Charts(anywidget.AnyWidget):
    """P(k) and P(s) against theory, and where they say anything, the rate and the growth.

    It shows one model or history, or two together. Call `show` again after they have grown.
    """

    _esm = module("renderCharts", *CHART_SCRIPTS, "charts")
    _css = static("widgets.css")
    charts: Any = traitlets.List().tag(sync=True)

    def __init__(self, *sources: GrowthModel | History, scale: str = "log-log") -> None:
        super().__init__()
        self.scale = scale
        self.calendar: Calendar | None = None
        self.shown: dict[str, Chart] = {}
        self._censuses: list[Census] = []
        if sources:
            self.show(*sources)

    def show(self, *sources: GrowthModel | History) -> None:
        if not 1 <= len(sources) <= 2:
            raise ValueError("Charts show one or two models or histories.")
        self._censuses = [*self._censuses, Census(), Census()][: len(sources)]
        for census, source in zip(self._censuses, sources, strict=True):
            census.follow(source if isinstance(source, History) else source.history)
        self.shown = Moments.of(self._censuses, self.scale, self.calendar).charts()
        self.charts = for_browser(self.shown.values())

    def close(self) -> None:
        super().close()
        self._censuses, self.shown = [], {}

"""The widget of the live charts."""

from typing import Any

import anywidget
import pandas as pd
import traitlets

from hyperagents.analysis.distributions import tally
from hyperagents.app.widgets import chart_data
from hyperagents.app.widgets.assets import static
from hyperagents.app.widgets.survivors import Census
from hyperagents.core.history import History
from hyperagents.core.parameters import choose
from hyperagents.model.growth_model import GrowthModel
from hyperagents.rules.chances import rule_of

# The axes of P(k) and of P(s)
SCALES = {
    "log-log": ("log-log", "log-log"),
    "semi-log": ("semi-log", "semi-log"),
    "mixed": ("log-log", "semi-log"),
}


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
        self._censuses: list[Census] = []
        if sources:
            self.show(*sources)

    def show(self, *sources: GrowthModel | History, distributions: bool = True) -> None:
        """Redraw. P(k) and P(s) read every row; without `distributions` they stay as they are."""
        if not 1 <= len(sources) <= 2:
            raise ValueError("Charts show one or two models or histories.")
        histories = [s if isinstance(s, History) else s.history for s in sources]
        first = (
            self._distributions(histories) if distributions or not self.charts else self.charts[:2]
        )
        self.charts = [
            *first,
            chart_data.intensity_chart(histories),
            chart_data.counts_chart(histories),
        ]

    def close(self) -> None:
        super().close()
        self._censuses = []

    def _distributions(self, histories: list[History]) -> list[dict[str, Any]]:
        scales = SCALES[choose("scale", self.scale, SCALES)]
        self._censuses = [*self._censuses, Census(), Census()][: len(histories)]
        living = [census.living(h) for census, h in zip(self._censuses, histories, strict=True)]
        rules = [rule_of(history) for history in histories]

        def draw(title: str, tallies: list[pd.Series], law: str, scale: str) -> dict[str, Any]:
            laws = [getattr(rule, law, None) for rule in rules]
            return chart_data.distribution_chart(title, tallies, laws, scale)

        return [
            draw("Degrees, P(k)", [tally(h.degrees()) for h in living], "degree_law", scales[0]),
            draw("Sizes, P(s)", [tally(h.sizes()) for h in living], "size_law", scales[1]),
        ]

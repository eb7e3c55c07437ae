"""The picture and the charts as components of Mesa's `SolaraViz`."""

from collections.abc import Callable
from typing import Any

import solara

from hyperagents.app.widgets.charts import Charts
from hyperagents.app.widgets.picture import Picture
from hyperagents.core.compiling.background import compile_in_background
from hyperagents.model.growth_model import GrowthModel


def make_picture_component(**options: Any) -> Callable[[GrowthModel], Any]:
    """A component for `SolaraViz(components=[...])`. The options are those of `Picture`."""
    return lambda model: _Following(model, lambda: Picture(**options))


def make_charts_component(**options: Any) -> Callable[[GrowthModel], Any]:
    """A component for `SolaraViz(components=[...])`. The options are those of `Charts`."""
    return lambda model: _Following(model, lambda: Charts(**options))


@solara.component
def _Following(model: GrowthModel, make_widget: Callable[[], Picture | Charts]) -> Any:
    from mesa.visualization.utils import update_counter  # Mesa's package brings Altair along

    compile_in_background()
    update_counter.get()
    widget = solara.use_memo(make_widget, [])
    solara.use_effect(lambda: widget.close, [widget])
    widget.show(model)
    return solara.Div(children=[widget], style="width: 100%")

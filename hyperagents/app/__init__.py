"""The live page, and its picture and charts for Jupyter and for Mesa's `SolaraViz`."""

from hyperagents.app.panels.page import Page
from hyperagents.app.server.security import keep_solara_offline
from hyperagents.app.widgets.charts import Charts
from hyperagents.app.widgets.mesa_views import make_charts_component, make_picture_component
from hyperagents.app.widgets.picture import Picture

__all__ = [
    "Charts",
    "Page",
    "Picture",
    "keep_solara_offline",
    "make_charts_component",
    "make_picture_component",
]

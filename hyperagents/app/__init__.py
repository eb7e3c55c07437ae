"""The live page, and its picture and charts for Jupyter and for Mesa's `SolaraViz`."""

from hyperagents.app.charts import Charts
from hyperagents.app.mesa_views import make_charts_component, make_picture_component
from hyperagents.app.page import Page
from hyperagents.app.picture import Picture
from hyperagents.app.privacy import keep_solara_offline

__all__ = [
    "Charts",
    "Page",
    "Picture",
    "keep_solara_offline",
    "make_charts_component",
    "make_picture_component",
]

"""Run with: solara run examples/rumour/app.py --no-check-version"""

from mesa.visualization import Slider, SolaraViz
from model import Rumour

from hyperagents.app import keep_solara_offline, make_charts_component, make_picture_component

keep_solara_offline()
page = SolaraViz(
    Rumour(),
    components=[make_picture_component(colour="informed"), make_charts_component()],
    model_params={
        "rule": {"type": "Select", "value": "M_PP", "values": ["M_PP", "C_PR"], "label": "Rule"},
        "talkativeness": Slider("Talkativeness", 0.03, 0, 0.2, 0.01),
    },
    name="A rumour in a growing hypergraph",
)

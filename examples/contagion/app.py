"""Run with: solara run examples/contagion/app.py --no-check-version"""

from mesa.visualization import Slider, SolaraViz, make_plot_component
from model import Contagion

from hyperagents.app import keep_solara_offline, make_charts_component, make_picture_component

keep_solara_offline()
page = SolaraViz(
    Contagion(),
    components=[
        make_picture_component(colour="infected"),
        make_plot_component("share infected"),
        make_charts_component(),
    ],
    model_params={
        "infectivity": Slider("Infectivity", 0.04, 0, 0.2, 0.01),
        "recovery": Slider("Recovery", 0.15, 0, 0.5, 0.01),
        "appeal": Slider("Appeal of the infected", 0.1, 0, 1, 0.1),
    },
    name="Group contagion in a growing hypergraph",
)

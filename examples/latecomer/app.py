"""Run with: solara run examples/latecomer/app.py --no-check-version"""

from mesa.visualization import Slider, SolaraViz, make_plot_component
from model import Market

from hyperagents.app import keep_solara_offline, make_picture_component

keep_solara_offline()
page = SolaraViz(
    Market(),
    components=[
        make_picture_component(colour="latecomer"),
        make_plot_component(
            ["latecomer", "best rival"], post_process=lambda axes: axes.set_ylabel("degree")
        ),
    ],
    model_params={
        "advantage": Slider("The latecomer's fitness", 8, 1, 20),
        "firms_before": Slider("Firms before it", 100, 10, 500, 10),
    },
    name="A latecomer overtakes the hubs",
)

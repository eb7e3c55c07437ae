"""Run with: solara run examples/latecomer/app.py --no-check-version"""

import solara
from mesa.visualization import Slider, SolaraViz, make_plot_component
from model import Market

from hyperagents.app import keep_solara_offline, make_picture_component


def explanation(model):
    return solara.Text(
        "Ten firms arrive in a step, and each chooses a partner by degree times fitness. In this "
        f"run the latecomer follows {model.firms_before} others, and has {model.advantage:g} "
        "times their fitness. Press Reset to apply the sliders."
    )


def set_axes(axes):
    right, top = axes.get_xlim()[1], axes.get_ylim()[1]
    axes.set(xlim=(0, max(10, right)), ylim=(0, max(10, top)), ylabel="degree")


keep_solara_offline()
page = SolaraViz(
    Market(),
    components=[
        make_picture_component(colour="latecomer"),
        make_plot_component(
            {"latecomer": "#e6007e", "best rival": "#3d4754"}, post_process=set_axes
        ),
        explanation,
    ],
    model_params={
        "advantage": Slider("The latecomer's fitness", 8, 1, 20),
        "firms_before": Slider("Firms before it", 100, 10, 500, 10),
    },
    name="A latecomer overtakes the hubs",
)

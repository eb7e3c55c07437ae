"""Run with: solara run examples/contagion/app.py --no-check-version"""

import solara
from mesa.visualization import Slider, SolaraViz, make_plot_component
from model import Contagion

from hyperagents.app import keep_solara_offline, make_charts_component, make_picture_component


def explanation(model):
    return solara.Text(
        "People infect each other in groups, and newcomers avoid the infected. A step is five "
        f"newcomers, or about a day. This run has infection {model.infection:g}, recovery "
        f"{model.recovery:g} and appeal {model.appeal:g}. Press Reset to apply the sliders."
    )


def set_axes(axes):
    axes.set(xlim=(0, max(10, axes.get_xlim()[1])), ylim=(0, 1), ylabel="share of people")


keep_solara_offline()
page = SolaraViz(
    Contagion(),
    components=[
        make_picture_component(colour="state"),
        make_plot_component({"share infected": "#e6007e"}, post_process=set_axes),
        explanation,
        make_charts_component(),
    ],
    model_params={
        "infection": Slider("Infection", 0.04, 0, 0.2, 0.01),
        "recovery": Slider("Recovery", 0.15, 0, 0.5, 0.01),
        "appeal": Slider("Appeal of the infected", 0.1, 0, 1, 0.1),
    },
    name="Group contagion in a growing hypergraph",
)

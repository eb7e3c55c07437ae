"""Run with: solara run examples/homophily/app.py --no-check-version"""

import solara
from mesa.visualization import Slider, SolaraViz, make_plot_component
from model import Homophily

from hyperagents.app import keep_solara_offline, make_picture_component


def explanation(model):
    return solara.Text(
        "Five people arrive in a step, and join any group. Then each may leave a group whose mean "
        f"opinion is over {model.tolerance:g} from their own. Press Reset to apply the slider."
    )


keep_solara_offline()
page = SolaraViz(
    Homophily(),
    components=[
        make_picture_component(colour="opinion"),
        make_plot_component({"disagreement": "#e6007e"}),
        explanation,
    ],
    model_params={"tolerance": Slider("Tolerance", 0.15, 0.05, 1, 0.05)},
    name="Homophily: people change groups",
)

"""Run with: solara run examples/introductions/app.py --no-check-version"""

import solara
from mesa.visualization import Slider, SolaraViz
from model import Introductions

from hyperagents.app import keep_solara_offline, make_charts_component, make_picture_component


def explanation(model):
    return solara.Text(
        "At each step a random host invites some friends to meet the newcomer, and they form a "
        "group. Nobody looks at degrees, and yet hubs arise. Invitations in this run: "
        f"{model.invitations}. Press Reset to apply the slider."
    )


keep_solara_offline()
page = SolaraViz(
    Introductions(),
    components=[
        make_picture_component(colour="introductions"),
        make_charts_component(),
        explanation,
    ],
    model_params={"invitations": Slider("Invitations", 1, 0, 5)},
    name="A new growth rule: introductions",
)

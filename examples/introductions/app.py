"""Run with: solara run examples/introductions/app.py --no-check-version"""

from mesa.visualization import Slider, SolaraViz
from model import Introductions

from hyperagents.app import keep_solara_offline, make_charts_component, make_picture_component

keep_solara_offline()
page = SolaraViz(
    Introductions(),
    components=[make_picture_component(colour="introductions"), make_charts_component()],
    model_params={"invitations": Slider("Invitations", 1, 0, 5)},
    name="A new growth rule: introductions",
)

"""A user's page on which every race shows: drawing is slow, and so is each half of a step."""

import time

import mesa
import solara
from mesa.visualization import SolaraViz, make_plot_component

import hyperagents as ha
from hyperagents.app import keep_solara_offline, make_charts_component, make_picture_component


def after_a_while(model):
    time.sleep(0.02)
    return model.n_events


class Slow(ha.GrowthModel):
    def __init__(self):
        super().__init__(rng=1)
        self.datacollector = mesa.DataCollector({"at once": "n_events", "later": after_a_while})
        self.datacollector.collect(self)
        self.steps_under_way = 0

    def step(self):
        self.steps_under_way += 1
        assert self.steps_under_way == 1, "two threads are stepping"
        super().step()
        self.datacollector.collect(self)
        self.steps_under_way -= 1


def slow_text(model):
    text = f"{len(model.nodes)} nodes"
    for _ in range(10):
        assert not model.steps_under_way, "the page is drawn within a step"
        time.sleep(0.003)
    return solara.Text(text)


keep_solara_offline()
page = SolaraViz(
    Slow(),
    components=[
        slow_text,
        make_plot_component(["at once", "later"]),
        make_picture_component(colour="index"),
        make_charts_component(),
    ],
    play_interval=1,
)

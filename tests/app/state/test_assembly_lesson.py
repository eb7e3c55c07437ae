"""The lesson on team assembly, against the model."""

import numpy as np

import hyperagents as ha
from hyperagents.app.state.lessons import shipped_lessons

LESSONS = shipped_lessons()


def runs(name, variant=0, events=None, seed=None):
    setup = LESSONS[name]
    for side in setup.lesson.variants[variant].sides:
        model = ha.GrowthModel(side.rule, side.arrivals, rng=seed or setup.seed)
        model.grow(events or setup.stop.events)
        yield model.history


def test_old_partners():
    def connected(variant, seed=None):
        sides = runs("old_partners", variant, seed=seed)
        return [ha.measures.components(history)["largest_component"] for history in sides]

    for variant in range(3):
        usual = np.mean([connected(variant, seed) for seed in range(2, 12)], axis=0)
        print(variant, connected(variant), usual)

"""The lesson on team assembly, against the model."""

import numpy as np
import pytest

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

    assert connected(0) == pytest.approx([0.47, 0.88], abs=0.005)
    assert connected(1) == pytest.approx([0.14, 0.5], abs=0.005)
    usual = np.array([[connected(variant, seed) for seed in range(2, 12)] for variant in range(3)])
    half, never, always = usual.mean(axis=1)
    assert half[1] > 2 * half[0]
    assert (never < half / 2).all()
    assert (always > half).all()

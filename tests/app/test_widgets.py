import json

import numpy as np
import pytest
from support.checks import ROOT, members_of

import hyperagents as ha
from hyperagents.analysis.layout import Layout
from hyperagents.app import Charts, Picture


class Voter(ha.NodeAgent):
    def on_birth(self):
        self.party, self.zeal = "abc"[self.index % 3], self.index / 10


def grown(rule="C_PR", events=40, **options):
    model = ha.GrowthModel(rule, ha.Hawkes(0.5, 0.4, 0.5), rng=1, **options)
    model.grow(events=events)
    return model


@pytest.mark.parametrize("rule", ["M_PP", "C_PR", "ba_bip"])
def test_the_scene_holds_every_membership(rule):
    history = grown(rule).history
    scene = Picture(history).scene
    starts, members = (np.frombuffer(scene[name], np.int32) for name in ("starts", "members"))
    assert [m.tolist() for m in np.split(members, starts[1:-1])] == members_of(history)


def test_colour_by_any_attribute():
    model = grown(node_class=Voter)
    by_party = Picture(model, colour="party").scene
    assert list(by_party["shades"]) == [index % 3 for index in range(42)]
    assert [key["label"] for key in by_party["legend"][-3:]] == ["a", "b", "c"]
    assert Picture(model, colour="zeal").scene["legend"][-1]["label"] == "4.1"
    with pytest.raises(ValueError, match="Did you mean 'party'"):
        Picture(model, colour="parti")


def test_charts_hold_the_distribution_and_its_theory():
    history = grown("M_RR", 2000).history
    theory, points = Charts(history, scale="semi-log").charts[0]["series"]
    assert np.frombuffer(theory["y"]) == pytest.approx(2.0 ** (1 - np.frombuffer(theory["x"])))
    shares = np.bincount(history.degrees()) / history.n_nodes
    assert np.frombuffer(points["y"]) == pytest.approx(shares[shares > 0])


@pytest.mark.parametrize("rule", ["M_PP", "C_PR", "ba"])
def test_nodes_move_little_from_event_to_event_and_stay_apart(rule):
    history, layout = grown(rule, 330).history, Layout()
    before = layout.update(history.at(event=300), rounds=600)
    for event in range(301, 331):
        after = layout.update(history.at(event=event))
        assert np.median(np.hypot(*(after[: len(before)] - before).T)) < 0.01 * np.ptp(before)
        before = after
    distances = np.hypot(*(after[:, None] - after).T) + np.eye(len(after))
    assert distances.min() > 0.2


def test_the_notebook_runs(monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    names = {}
    for cell in json.loads((ROOT / "examples/live_picture.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["picture"].scene["status"].startswith("event 300 ")

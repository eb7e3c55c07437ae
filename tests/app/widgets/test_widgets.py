import json

import numpy as np
import pytest
from hyperagents.app.widgets.survivors import Survivors
from support.checks import ROOT, members_of

import hyperagents as ha
from hyperagents.app import Charts, Picture
from hyperagents.app.panels.centralities import centralities
from hyperagents.drawing.layout import Layout
from hyperagents.drawing.skeleton import Skeleton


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


def test_agents_are_read_only_by_show():
    model, read = grown(), []
    picture = Picture(model, colour=lambda node: read.append(node) or node.index)
    shades = picture.scene["shades"]
    model.grow(events=10)
    picture._receive(None, {"type": "settle"}, None)
    assert (len(read), picture.scene["shades"]) == (42, shades)


def test_a_census_agrees_with_the_history_forwards_and_backwards():
    rule = ha.RohGoh("C_PP", node_lifetime=8, leave_probability=0.3, fuse_probability=0.3)
    runs, survivors = [grown(rule, 600).history, grown("M_PP").history], Survivors()
    for run, time in [
        *((0, t) for t in (200, 200, 201.5, 230, 229, 3, 150, 0, 90)),
        (1, 9),
        (0, 99),
    ]:
        moment = runs[run].at(time=time)
        np.testing.assert_equal(vars(survivors.skeleton(moment)), vars(Skeleton.of(moment)))
        ours, theirs = survivors.living(moment).nodes(), moment.living().nodes()
        assert ours[["born", "degree"]].equals(theirs[["born", "degree"]])


def test_a_steady_population_is_shown_without_reading_its_past(monkeypatch):
    model = grown(ha.RohGoh("M_PP", node_lifetime=5), 3000)
    picture, charts = Picture(model, colour="chance"), Charts(model)
    alive = ha.History.alive
    monkeypatch.setattr(
        ha.History, "alive", lambda h, kind: pytest.fail("read") if h.endings else alive(h, kind)
    )
    model.step()
    picture.show(model)
    charts.show(model)
    picture._receive(None, {"type": "select", "node": 3002}, None)
    monkeypatch.undo()
    assert picture.scene["inspector"]["facts"][1].startswith(f"Degree {model.node(3002).degree}")
    nodes = np.frombuffer(charts.charts[3]["series"][0]["y"])
    assert (nodes[0], nodes[-1]) == (2, model.n_nodes)


@pytest.mark.parametrize(("rule", "s"), [("M_PP", 1), ("M_PP", 2), ("C_PR", 3), ("teams", 1)])
def test_centralities_are_those_of_hypernetx(rule, s):
    import hypernetx

    snapshot = grown(rule, 8).history.to_hypernetx()
    ours = centralities(snapshot, s)
    for name in ours:
        theirs = getattr(hypernetx, f"s_{name}_centrality")(snapshot, s=s)
        assert ours[name][list(theirs)].to_dict() == pytest.approx(theirs)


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

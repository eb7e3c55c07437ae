import pandas as pd
import pytest

import hyperagents as ha


class Person(ha.NodeAgent):
    opinion = ha.Attribute(lambda rng: rng.random())
    moves = ha.Attribute(0)
    party = ha.Attribute("none")
    is_new = ha.Attribute(True)

    def step(self):
        if self.random.random() < 0.3:
            self.opinion, self.is_new, self.moves = self.opinion / 3, False, self.moves + 1
            self.party = self.random.choice(["=1+1", "", "1", 'a,"b"', None])


class Club(ha.HyperedgeAgent):
    fee = ha.Attribute(2.0)

    def on_join(self, node):
        self.fee += 0.5


def lively(**options):
    rule = ha.RohGoh("M_PP", node_lifetime=15)
    return ha.GrowthModel(
        rule, ha.Poisson(2), rng=1, node_class=Person, hyperedge_class=Club, **options
    )


def test_each_moment_has_its_own_values():
    model, seen = lively(), {}
    for time in (2.5, 7, 12.25):
        model.grow(until=time)
        seen[time] = model.nodes.get(["id", "opinion", "moves", "party"])
    for time, rows in seen.items():
        table = model.history.at(time=time).living().nodes()
        assert table[["node", "opinion", "moves", "party"]].values.tolist() == rows
    graph = model.history.to_networkx()
    assert [graph.nodes["node", row[0]]["opinion"] for row in rows] == [row[1] for row in rows]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "hif.json"])
@pytest.mark.parametrize("is_from_data", [False, True])
def test_attributes_survive_files_and_growing_on(suffix, is_from_data, tmp_path):
    papers = pd.DataFrame(
        {"authors": ["Ann; 007", "Bo; Ann"], "date": ["2020-01-02", "2020-03-04"]}
    )
    model = lively(start=ha.read(papers) if is_from_data else None)
    model.grow(30)
    model.history.save(path := tmp_path / f"run.{suffix}")
    back = ha.read(path)
    if is_from_data and suffix == "csv":  # its dates are rounded to microseconds
        assert back.changes("party")["party"].equals(model.history.changes("party")["party"])
    else:
        assert back == model.history
    assert lively(start=back).nodes.get("party") == model.nodes.get("party")


def test_attributes_from_data_reach_agents(tmp_path):
    (path := tmp_path / "papers.csv").write_text(
        "paper,author,year,field,zip,pages\nb,Bo,2021,,02,7\na,Ann,2019,math,01,3\nb,Ann,2021,,,7\n"
    )
    history = ha.read(path, node_attributes=["field", "zip"], hyperedge_attributes=["pages"])
    assert history.nodes()[["field", "zip"]].values.tolist() == [["math", "01"], [None, "02"]]
    model = ha.GrowthModel(start=history)
    assert (model.node("Ann").field, model.hyperedge("b").pages) == ("math", 7)
    assert model.nodes.get("id") == ["Ann", "Bo"]
    assert not hasattr(ha.GrowthModel().node(0), "field")
    by_id = ha.read(path, node_attributes=pd.DataFrame({"id": ["Bo", "Ann"], "h": [1.5, 2.5]}))
    assert by_id.nodes()["h"].tolist() == [2.5, 1.5]
    history.save(hif := tmp_path / "papers.hif.json")
    plain = ha.read(hif, time=False, node_attributes=["zip"])
    assert plain.nodes()["zip"].tolist() == ["01", "02"]


def test_a_step_sees_what_on_birth_set():
    class Numbered(ha.NodeAgent):
        ticket = ha.Attribute(0)

        def on_birth(self):
            self.ticket += self.index

    seen = []
    rule = ha.CustomRule(add=[lambda event: seen.append(event.newcomer.ticket)])
    (model := ha.GrowthModel(rule, node_class=Numbered)).grow(3)
    assert seen == model.nodes.get("ticket")[2:] == [2, 3, 4]


def test_agents_change_groups_and_the_arrivals_stay():
    class Mover(ha.NodeAgent):
        def step(self):
            self.join(group := self.model.choose_hyperedge())
            assert self in group.members
            if self.degree > 2:
                self.leave(self.hyperedges[0])

    model = ha.GrowthModel("M_RR", ha.Poisson(3), rng=1, node_class=Mover)
    model.grow(40)
    history = model.history
    assert (model.n_events, model.n_nodes) == (40, 42)
    assert history.n_events > 100
    assert history.nodes()["born"][2:].tolist() == ha.Poisson(3).simulate(events=40, rng=1).tolist()
    assert model.nodes.get("degree") == history.degrees().tolist()


def test_choices_by_an_attribute_and_a_weight():
    class Weighed(ha.NodeAgent):
        mass = ha.Attribute(1)

    model = ha.GrowthModel(None, start=[range(4)], node_class=Weighed, rng=1)
    model.choose_node(by="mass")
    model.node(1).mass, model.node(2).mass = 6, 3
    model.node(3).remove()
    for at_most in (2, 1e9):
        options = {"by": "mass", "weight": lambda node: node.index, "at_most": at_most}
        chosen = [model.choose_node(**options).index for _ in range(300)]
        assert set(chosen) == {1, 2}
        assert chosen.count(1) / 300 == pytest.approx(0.5, abs=0.09)


def test_actions_come_at_their_times_unless_the_agent_has_retired():
    model, done = ha.GrowthModel(rng=1), []
    for node, time in ((0, 2.5), (1, 4), (0, 3)):
        model.node(node).schedule(lambda: done.append((model.clock, model.n_events)), at=time)
    model.schedule_action(model.node(1).remove, after=3.5)
    model.grow(until=6)
    assert done == [(2.5, 2), (3, 3)]


@pytest.mark.parametrize("base", [None, "teams"])
def test_an_event_adds_only_what_was_asked_for(base):
    left_out = dict.fromkeys(ha.CustomRule(base).steps)
    model = ha.GrowthModel(ha.CustomRule(base, replace=left_out, newcomer=False), start=[[0, 1]])
    model.grow(5)
    assert (model.n_nodes, model.n_hyperedges) == (2, 1)

import copy
import gc
import pickle
import weakref
from operator import attrgetter

import mesa
import pytest
from support.checks import members_of

import hyperagents as ha


def grown(rule="C_PR", events=30, **options):
    model = ha.GrowthModel(rule, ha.Poisson(2), rng=1, **options)
    model.grow(events=events)
    return model


@pytest.mark.parametrize("rule", ["M_PP", "C_PP", "ba", "ba_bip"])
def test_agents_show_the_history(rule):
    model = grown(rule, 20)
    nodes, hyperedges = model.nodes, model.hyperedges
    model.grow(events=20)
    model.step()
    history, members = model.history, members_of(model.history)
    assert nodes.get("born") == history.nodes()["born"].tolist()
    assert hyperedges.get("born") == history.hyperedges()["born"].tolist()
    assert [hyperedge.members.get("index") for hyperedge in hyperedges] == members
    assert hyperedges.get("size") == [len(m) for m in members]
    for node in nodes:
        own = [index for index, m in enumerate(members) if node.index in m]
        assert (sorted(node.hyperedges.get("index")), node.degree) == (own, len(own))
        others = {other for index in own for other in members[index]} - {node.index}
        assert node.neighbours.get("index") == sorted(others)
    for index, own in enumerate(members):
        touching = [i for i, m in enumerate(members) if i != index and set(m) & set(own)]
        assert model.hyperedge(index).neighbours.get("index") == touching


def test_a_bulk_run_makes_no_agent_until_asked():
    model = grown()
    assert not model.population.nodes.by_index
    assert set(model.agent_types) == {ha.NodeAgent, ha.HyperedgeAgent}
    assert len(model.agents_by_type[ha.NodeAgent]) == 32
    assert model.agents.get("unique_id") == list(range(1, 32 + 61 + 1))
    assert model.agents.get("born") == sorted(model.agents.get("born"))
    assert all(isinstance(agent, mesa.Agent) for agent in model.agents)


def test_agent_sets_work():
    model = grown()
    degrees, visited = model.history.degrees(), []
    assert len(model.nodes.select(lambda node: node.degree > 3)) == (degrees > 3).sum()
    assert model.nodes.groupby("degree").count()[2] == (degrees == 2).sum()
    model.nodes.do(lambda node: visited.append(node.index))
    model.nodes.shuffle_do(lambda node: visited.append(node.index))
    assert visited[:32] == sorted(visited[32:]) != visited[32:]
    model.nodes.shuffle(inplace=True)
    assert model.node(5).index == 5


class Witness(ha.NodeAgent):
    def __init__(self, model):
        super().__init__(model)
        self.peers_at_birth = len(model.nodes) + 0 * len(model.agents)

    def on_birth(self):
        self.model.diary.append(("birth", self.index, self.model.clock, self.degree))

    def on_join(self, hyperedge):
        self.model.diary.append(("join", self.index, hyperedge.index))


class Club(ha.HyperedgeAgent):
    joined = 0

    def on_join(self, node):
        self.joined += 1


class Watched(ha.GrowthModel):
    def __init__(self, rng=1):
        super().__init__("M_PP", rng=rng, node_class=Witness, hyperedge_class=Club)
        self.diary = []

    def on_event(self):
        self.diary.append(("event", self.n_events))


def test_hooks_run_once_each_after_their_event():
    model = Watched()
    model.grow(events=20)
    births = [entry[1:] for entry in model.diary if entry[0] == "birth"]
    assert births == [(0, 0, 1), (1, 0, 1), *((t + 1, t, 2) for t in range(1, 21))]
    joins = [list(entry[1:]) for entry in model.diary if entry[0] == "join"]
    assert joins == model.history.incidences()[["node", "hyperedge"]].values.tolist()
    assert [entry[0] for entry in model.diary[-5:]] == ["birth", "join", "join", "join", "event"]
    assert model.hyperedges.get("joined") == model.hyperedges.get("size")
    assert model.nodes.get("peers_at_birth") == list(range(1, 23))


@pytest.mark.parametrize("failing", ["__init__", "on_birth"])
def test_growth_goes_on_after_an_agent_raises(failing):
    failures = [5]

    def fail_once(self, *arguments):
        getattr(ha.NodeAgent, failing)(self, *arguments)
        if self.index in failures:
            raise KeyError(failures.pop())

    node_class = type("Fragile", (ha.NodeAgent,), {failing: fail_once})
    model = ha.GrowthModel("M_PP", rng=1, node_class=node_class, hyperedge_class=Club)
    with pytest.raises(KeyError):
        model.grow(events=10)
    model.grow(until=10)
    assert model.nodes.get("index") == list(range(12))
    assert len(model.agents) == 12 + 11
    assert model.hyperedges.get("joined") == model.hyperedges.get("size")


class Ticker(ha.NodeAgent):
    def on_birth(self):
        self.ticks = []

    def step(self):
        self.ticks.append((self.model.clock, self.model.n_events))


@pytest.mark.parametrize("arrivals", [ha.Steps(), ha.Poisson(0.7)])
def test_agents_step_at_their_interval_of_model_time(arrivals):
    model = ha.GrowthModel("M_RR", arrivals, rng=1, node_class=Ticker, step_interval=0.1)
    model.step()
    model.grow(events=2)
    model.grow(until=20.3)
    history = model.history
    ticks = [(n / 10, history.at(time=n / 10).n_events) for n in range(1, 204)]
    for node in model.nodes:
        assert node.ticks == [tick for tick in ticks if tick[0] >= node.born]


def test_a_step_method_is_called_without_an_interval():
    model = ha.GrowthModel(node_class=Ticker)
    model.grow(events=3)
    assert model.node(0).ticks == [(1, 1), (2, 2), (3, 3)]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_is_independent_and_keeps_agents_state(clone):
    model = Watched()
    model.grow(events=10)
    twin = clone(model)
    for _ in range(10):
        twin.step()
    assert (model.n_events, len(model.nodes)) == (10, 12)
    model.grow(events=10)
    assert twin.diary == model.diary
    assert twin.agents.get("unique_id") == list(range(1, 22 + 21 + 1))


def test_a_dropped_model_is_freed():
    model = grown()
    assert len(model.agents)
    references = weakref.ref(model), weakref.ref(model.engine.log.node_of)
    del model
    gc.collect()
    assert [reference() for reference in references] == [None, None]


def test_other_mesa_agents_can_live_in_the_model():
    model = grown()
    visitor = mesa.Agent(model)
    assert len(set(model.agents.get("unique_id"))) == len(model.agents) == 32 + 61 + 1
    visitor.remove()
    assert len(model.agents) == 32 + 61


def test_only_the_model_makes_nodes():
    with pytest.raises(ValueError, match="Only the model makes"):
        ha.NodeAgent(grown())


def test_reporters_are_collected_in_bulk_growth_too():
    model = grown(
        events=25,
        model_reporters={"nodes": "n_nodes"},
        agenttype_reporters={ha.NodeAgent: {"degree": attrgetter("degree")}},
        collect_every=10,
    )
    model = pickle.loads(pickle.dumps(model))
    for _ in range(5):
        model.step()
    collector = model.datacollector
    assert collector.get_model_vars_dataframe()["nodes"].tolist() == [2, 12, 22, 32]
    by_step = collector.get_agenttype_vars_dataframe(ha.NodeAgent).groupby("Step")["degree"]
    expected = [model.history.at(event=n).degrees().tolist() for n in (0, 10, 20, 30)]
    assert by_step.agg(list).tolist() == expected


def test_a_users_own_collector_keeps_a_row_for_each_call():
    model = ha.GrowthModel(rng=1)
    collector = mesa.DataCollector(agent_reporters={"born": "born"})
    for _ in range(3):
        model.grow(events=10)
        collector.collect(model)
    assert collector.get_agent_vars_dataframe().groupby("Step").size().tolist() == [23, 43, 63]


class Coarse(ha.GrowthModel):
    def step(self):
        self.grow(events=100)


class Conventional(ha.GrowthModel):
    def __init__(self, rule, rng=None):
        super().__init__(rule, rng=rng)
        self.datacollector = mesa.DataCollector({"hyperedges": lambda m: len(m.hyperedges)})
        self.datacollector.collect(self)

    def step(self):
        super().step()
        self.datacollector.collect(self)


@pytest.mark.parametrize(
    ("model_class", "expected"),
    [(ha.GrowthModel, [6, 11]), (Conventional, [6, 11]), (Coarse, [501, 1001])],
)
def test_batch_run(model_class, expected):
    rows = mesa.batch_run(
        model_class, {"rule": ["M_PP", "C_PR"]}, max_steps=5, display_progress=False
    )
    assert [row["hyperedges"] for row in rows] == expected


def test_agents_of_a_class_without_hooks_are_there_from_birth():
    class Quiet(ha.NodeAgent):
        pass

    model = grown(node_class=Quiet)
    assert [type(agent) for agent in model.population.nodes.by_index] == [Quiet] * 32
    assert model.nodes.get("born") == grown().history.nodes()["born"].tolist()


def test_an_agent_that_is_falsy_gets_its_hooks():
    class Empty(ha.HyperedgeAgent):
        greeted = False

        def __len__(self):
            return 0

        def on_birth(self):
            self.greeted = True

    assert grown(hyperedge_class=Empty).hyperedges.get("greeted") == [True] * 61


def test_the_collector_is_set_back_after_growth():
    before, during = gc.get_threshold(), []

    def stop(model):
        during.append(gc.get_threshold())
        if model.n_events > 30_000:
            raise ZeroDivisionError

    model = ha.GrowthModel()
    model.node(0)
    with pytest.raises(ZeroDivisionError):
        model.grow(events=50_000, progress=stop)
    assert gc.get_threshold() == before <= during[-1]
    try:
        model.grow(events=10, progress=lambda _: gc.set_threshold(5000, 20, 20))
        assert gc.get_threshold()[:2] == (5000, 20)
    finally:
        gc.set_threshold(*before)


@pytest.mark.skipif(not hasattr(mesa.Model, "run_for"), reason="it came with Mesa 3.5")
@pytest.mark.parametrize("method", ["run_for", "run_until"])
def test_mesas_own_ways_of_running_collect_the_start_too(method):
    model = ha.GrowthModel(model_reporters={"event": "n_events"})
    getattr(model, method)(3)
    assert model.datacollector.model_vars["event"] == [0, 1, 2, 3]

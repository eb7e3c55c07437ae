import itertools

import pandas as pd
import pytest
from support.checks import members_of

import hyperagents as ha


def grown(rule, events=60):
    model = ha.GrowthModel(rule, ha.Poisson(), rng=2)
    model.grow(events=events)
    return model.history


def test_hypernetx_has_members_and_birth_times():
    history = grown("C_PR")
    snapshot = history.to_hypernetx()
    assert snapshot.incidence_dict == dict(enumerate(members_of(history)))
    assert snapshot.nodes[11].born == history.times[9]
    assert snapshot.edges[20].born == history.times[9]
    assert snapshot.get_cell_properties(20, 11, "time") == history.times[9]


def test_hypernetx_announces_what_it_drops():
    history = grown("ba")
    isolated = history.nodes().query("degree == 0")["node"].tolist()
    with pytest.warns(ha.SnapshotWarning, match=rf"isolated nodes \({len(isolated)}\)"):
        assert history.to_hypernetx().isolated_nodes == isolated
    history = grown("ba_bip")
    with pytest.warns(ha.SnapshotWarning, match="empty hyperedges"):
        snapshot = history.to_hypernetx()
    assert sorted([*snapshot.edges, *snapshot.empty_hyperedges]) == list(range(60))


@pytest.mark.parametrize("rule", ["C_PP", "ba", "ba_bip"])
def test_the_bipartite_graph_loses_nothing(rule):
    history = grown(rule)
    graph = history.to_networkx("bipartite")
    assert [graph.degree["node", n] for n in range(history.n_nodes)] == history.degrees().tolist()
    members = [[n for _, n in graph["hyperedge", h]] for h in range(history.n_hyperedges)]
    assert members == members_of(history)
    assert graph.nodes["node", 9]["born"] == history.nodes()["born"][9]


def overlaps(sets):
    pairs = itertools.combinations(enumerate(sets), 2)
    return {(i, j, len(a & b)) for (i, a), (j, b) in pairs if a & b}


def test_projections_count_what_is_shared():
    history = grown("C_PP")
    members = [set(m) for m in members_of(history)]
    memberships = [{h for h, m in enumerate(members) if n in m} for n in range(history.n_nodes)]
    assert set(history.to_networkx("line").edges(data="weight")) == overlaps(members)
    assert set(history.to_networkx("clique").edges(data="weight")) == overlaps(memberships)


def test_projections_keep_or_announce_the_unconnected():
    assert len(grown("ba").to_networkx("clique")) == len(grown("ba_bip").to_networkx("line")) == 60
    with pytest.warns(ha.SnapshotWarning, match="isolated nodes"):
        grown("ba").to_networkx("line")
    with pytest.warns(ha.SnapshotWarning, match="empty hyperedges"):
        grown("ba_bip").to_networkx("clique")


def test_an_empty_history_has_empty_snapshots():
    history = grown("ba", events=0)
    assert [len(history.to_networkx(kind)) for kind in ("bipartite", "clique", "line")] == [0] * 3
    assert len(history.to_hypernetx().nodes) == 0


def test_refusals():
    history = grown("M_PP", 10)
    assert len(history.to_hypernetx(max_incidences=32).nodes) == 12
    with pytest.raises(ValueError, match="32 incidences, over max_incidences = 31"):
        history.to_hypernetx(max_incidences=31)
    with pytest.raises(ValueError, match=r"line graph would have up to [\d,]+ links"):
        grown("C_PP", 20_000).to_networkx("line")
    with pytest.raises(ValueError, match="Did you mean 'clique'"):
        grown("C_PP").to_networkx("cliques")


def test_snapshots_keep_the_spelling_of_ids():
    history = ha.read(pd.DataFrame({"id": ["NA", "01"], "members": ["007;7", "7"], "t": [1, 2]}))
    snapshot = history.to_hypernetx()
    assert snapshot.incidence_dict == {"NA": ["007", "7"], "01": ["7"]}
    assert (snapshot.edges["NA"].born, snapshot.edges["01"].born) == (1, 2)
    assert list(history.to_networkx("clique").edges) == [("007", "7")]
    assert list(history.to_networkx("line").edges) == [("NA", "01")]
    assert history.to_networkx().has_edge(("node", "007"), ("hyperedge", "NA"))


@pytest.mark.parametrize(
    ("start", "first_ids"),
    [
        ([[1, 2], [2, 3]], [1, 2, 3, 4, 5]),
        ({7: [10**30, 2], 5: [2, -3]}, [10**30, 2, -3, 10**30 + 1, 10**30 + 2]),
        ({1: [1, "1"], "b": ["1", 2]}, ["#1", "1", "2", "new 3", "new 4"]),
    ],
)
def test_hypernetx_gets_ids_of_one_type(start, first_ids):
    model = ha.GrowthModel("M_PP", start=start, rng=1)
    model.grow(events=6)
    snapshot = model.history.to_hypernetx()
    assert snapshot.is_connected()
    assert snapshot.is_connected(edges=True)
    assert set(first_ids) < set(snapshot.nodes)
    assert len(snapshot.nodes) == 9
    assert len(ha.plot_snapshot(model.history).texts) >= 9

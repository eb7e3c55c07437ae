import itertools
import math
import statistics
from collections import Counter

import networkx as nx
import pytest
from support.growing import grown
from support.naive_assembly import past_of

import hyperagents as ha

RULES = [
    ha.Assembly(3.5, repeat=0.3),
    ha.BipartiteBAKernel(),
    "M_PP",
    ha.RohGoh("C_PP", node_lifetime=40),
]


@pytest.fixture(params=RULES, ids=["assembly", "ba_bip", "M_PP", "lifetimes"])
def history(request):
    return grown(request.param, ha.Poisson(1), 150)


def groups_of(history):
    return [frozenset(members) for _, members in past_of(history.living())]


def test_repeats_equal_a_direct_count(history):
    groups = groups_of(history)
    pairs = [pair for group in groups for pair in itertools.combinations(sorted(group), 2)]
    assert ha.measures.repeats(history) == pytest.approx(
        {
            "repeated_hyperedges": sum(g in groups[:n] for n, g in enumerate(groups)) / len(groups),
            "pairs_seen_before": 1 - len(set(pairs)) / len(pairs),
        }
    )


@pytest.mark.parametrize("largest", [None, 3])
def test_transitivity_equals_that_of_networkx(history, largest):
    groups = [group for group in groups_of(history) if len(group) <= (largest or math.inf)]
    graph = nx.Graph(pair for group in groups for pair in itertools.combinations(group, 2))
    found = ha.measures.transitivity(history, largest)["transitivity"]
    assert found == pytest.approx(nx.transitivity(graph))


def test_intersections_equal_a_direct_count(history):
    sizes = Counter(len(a & b) for a, b in itertools.combinations(groups_of(history), 2) if a & b)
    assert ha.measures.intersection_sizes(history).to_dict() == sizes
    one, two, more = ha.measures.intersections(history).values()
    assert (one, two, one + two + more) == pytest.approx(
        (sizes[1] / sizes.total(), sizes[2] / sizes.total(), 1)
    )


def test_recency_equals_a_direct_count(history):
    latest, gaps = {}, []
    for row in history.incidences().itertuples():
        if row.node in latest and latest[row.node].event < row.event:
            gaps.append((row.time - latest[row.node].time, row.event - latest[row.node].event))
        latest[row.node] = row
    medians = [statistics.median(column) for column in zip(*gaps, strict=True)]
    assert list(ha.measures.recency(history).values()) == pytest.approx(medians)


def test_they_agree_with_xgi():
    xgi = pytest.importorskip("xgi")
    history = grown(RULES[0], None, 150)
    theirs = xgi.Hypergraph([list(group) for group in groups_of(history)])
    shared = xgi.intersection_profile(theirs, sparse=False)
    sizes = Counter(int(shared[i, j]) for i in range(150) for j in range(i) if shared[i, j])
    assert ha.measures.intersection_sizes(history).to_dict() == sizes
    assert ha.measures.largest_degree(history)["largest_degree"] == theirs.nodes.degree.max()
    repeated = ha.measures.repeats(history)["repeated_hyperedges"]
    assert repeated == pytest.approx(len(theirs.edges.duplicates()) / 150)


def test_an_empty_history_has_no_measures():
    empty = grown("assembly", None, 0)
    for name in ("repeats", "transitivity", "recency", "intersections"):
        assert all(map(math.isnan, getattr(ha.measures, name)(empty).values()))


def test_too_many_pairs_are_refused_with_a_way_out():
    history = grown("assembly", None, 0, start=[range(20_000), [0, 1], [1, 0]])
    with pytest.raises(ValueError, match="The largest has 20,000 members"):
        ha.measures.repeats(history)
    assert ha.measures.repeats(history, largest=100)["pairs_seen_before"] == 0.5

import pytest

import hyperagents as ha


def grown(rule, **stop):
    model = ha.GrowthModel(rule, ha.Poisson(2), rng=1)
    model.grow(**stop)
    return model


@pytest.mark.parametrize("rule", ["M_PP", "C_PR", "ba", "ba_bip"])
def test_a_past_moment_equals_a_run_stopped_there(rule):
    history = grown(rule, events=200).history
    for event in (0, 1, 10, 200):
        assert history.at(event=event) == grown(rule, events=event).history
    assert history.at(time=20.0) == grown(rule, until=20.0).history
    assert history.at(time=20.0).end == 20
    assert history.at(time=history.times[9]) == history.at(event=10)
    assert history.at(time=1e9).end == history.end


def test_a_history_never_changes():
    model = grown("M_PP", events=10)
    history, sizes = model.history, model.history.sizes()
    model.grow(events=10_000)
    assert (history.sizes() == sizes).all()
    with pytest.raises(ValueError, match="read-only"):
        history.times[0] = 0


def test_tables_date_everything():
    history = grown("M_RR", events=2).history
    first, second = history.times
    assert list(history.incidences()) == ["hyperedge", "node", "event", "time"]
    assert history.incidences()["event"].tolist() == [0, 0, 1, 1, 1, 2, 2, 2]
    assert history.incidences()["time"].tolist() == [0] * 2 + [first] * 3 + [second] * 3
    assert history.nodes()["born"].tolist() == [0, 0, first, second]
    assert history.hyperedges()["event"].tolist() == [0, 1, 2]


def test_metadata_says_how_to_repeat_the_run():
    assert grown(ha.BAKernel(2), events=1).history.metadata == {
        "version": ha.__version__,
        "seed": 1,
        "rule": {"kind": "ba", "beta_edges": 2, "delta": 0.001},
        "arrivals": {"kind": "poisson", "rate": 2},
    }


@pytest.mark.parametrize(
    ("moment", "message"),
    [
        ({}, "one moment"),
        ({"time": 1, "event": 1}, "one moment"),
        ({"event": 6}, "event = 6.*from 0 to 5"),
        ({"event": -1}, "event = -1"),
        ({"time": -1}, "before the history starts"),
        ({"time": float("nan")}, "time = nan"),
    ],
)
def test_bad_moments(moment, message):
    with pytest.raises(ValueError, match=message):
        grown("M_RR", events=5).history.at(**moment)

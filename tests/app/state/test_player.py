import gc
import weakref

import numpy as np
import pytest
from hyperagents.app.widgets.narration import narrate
from support import naive

import hyperagents as ha
from hyperagents.app import Charts
from hyperagents.app.state.lessons import open_scenario, shipped_lessons
from hyperagents.app.state.player import Player
from hyperagents.app.state.setup import Setup, Side, View
from hyperagents.app.state.stage import Stage
from hyperagents.core.limits import Stop
from hyperagents.core.log import NODES

BURSTY = Side(ha.RohGoh("C_PR"), ha.Hawkes(0.2, 0.8, 1))
STEADY = Side(ha.BAKernel(0.1), ha.Poisson(3))


TURBULENT = "C_PP&rule.node_lifetime=5&" + "&".join(
    f"rule.{name}_probability=0.5"
    for name in ("copy", "keep", "overlap", "join", "leave", "fuse", "split")
)


def grown(side, **stop):
    model = ha.GrowthModel(side.rule, side.arrivals, rng=1)
    model.grow(**stop)
    return model.history


def test_play_follows_model_time_and_shows_the_models_own_history():
    player = Player(Setup((BURSTY, STEADY), view=View(speed=10)))
    player.play()
    for _ in range(100):
        player.tick(0.1)
    assert player.clock == pytest.approx(100)
    assert player.moments == [grown(side, until=player.clock) for side in (BURSTY, STEADY)]


def test_steps_go_through_the_events_of_both_sides_and_back():
    player, clocks = Player(Setup((BURSTY, STEADY))), []
    for _ in range(40):
        player.step()
        clocks.append(player.clock)
    assert clocks == sorted([*grown(BURSTY, events=40).times, *grown(STEADY, events=40).times])[:40]
    for expected in [*clocks[-2::-1], 0, 0]:
        player.back()
        assert player.clock == expected


@pytest.mark.parametrize("stop", [Stop(events=30), Stop(until=30)])
def test_play_pauses_at_the_stop_and_can_go_on(stop):
    player = Player(Setup(view=View(speed=1000), stop=stop))
    player.play()
    player.tick(0.5)
    assert (player.event, player.is_playing) == (30, False)
    player.play()
    player.tick(0.5)
    assert player.event == 530


def test_a_run_ends_at_the_pages_limit(monkeypatch):
    monkeypatch.setattr("hyperagents.app.state.player.MOST_EVENTS", 50)
    player = Player(Setup())
    player.rush()
    player.step()
    assert player.event == 50
    with pytest.raises(ValueError, match="stops at 50 events"):
        player.play()


def test_an_explosion_takes_bounded_ticks():
    player = Player(Setup((Side(arrivals=ha.Hawkes(1, 1000, 1)),), view=View(speed=20)))
    player.play()
    for _ in range(100):
        player.tick(0.1)
    assert 1000 < player.event <= 100 * 90


def test_an_explanation_goes_on_by_itself_to_its_last_beat():
    player, headings = Player(Setup()), []
    player.explain(by_itself=True)
    while player.needs_ticks:
        player.tick(4)
        headings.append(player.beats[0].heading)
    assert headings == ["The node-based step", "The hyperedge-based step", "Merge"]
    assert player.event == 1


@pytest.mark.parametrize("event", range(1, 26))
def test_narration_names_what_was_chosen_and_its_probability(event):
    history = grown(Side(ha.RohGoh("C_PP")), events=event)
    before, (_, by_node, by_hyperedge, _) = history.at(event=event - 1), narrate(history)
    rows = history.incidences().groupby("hyperedge")["node"].agg(list)
    node, (original,) = rows[2 * event - 1][0], by_hyperedge.focus.hyperedges
    assert [*rows[original], event + 1] == rows[2 * event]
    assert f"its {before.degrees()[node]} of all {before.n_incidences}" in by_node.text
    assert f"its {len(rows[original])} of all {before.n_incidences}" in by_hyperedge.text


def test_chances_under_ageing_are_the_definitions():
    history = grown(STEADY, events=50)
    expected = naive.attachment_probabilities(history.degrees(), history.times, 99, 0.1, 0.001)
    assert STEADY.rule.chances(history, NODES) == pytest.approx(expected)


def test_an_exception_in_a_step_pauses_with_a_message():
    def fragile(event):
        if event.number == 5:
            raise KeyError("no more")

    stage = Stage(Setup((Side(ha.CustomRule("M_PP", add=[fragile])),)), {})
    stage.action(stage.player.play)()
    for _ in range(20):
        with stage.changing():
            stage.player.tick(0.5)
    assert "KeyError: 'no more'" in stage.message
    assert (stage.player.event, stage.player.is_playing) == (4, False)
    stage.action(stage.player.back)()
    assert (stage.message, stage.display.pictures[0].scene["status"][:7]) == ("", "event 3")


def test_replaced_and_closed_runs_are_freed_without_the_garbage_collector():
    stage = Stage(Setup(start=100), {})
    gc.disable()
    try:
        for end in (stage.action(lambda: stage.change(seed=2)), stage.close):
            rows = weakref.ref(stage.player.runs[0].history.node_of.base)
            end()
            assert rows() is None
    finally:
        gc.enable()


def test_a_side_that_is_no_longer_shown_is_freed():
    stage = Stage(Setup((BURSTY, Side(ha.RohGoh("M_PP", node_lifetime=3))), start=200), {})
    history = stage.player.runs[1].history
    arrays = [weakref.ref(array.base) for array in (history.node_of, history.endings.item)]
    del history
    stage.action(lambda: stage.change(sides=(BURSTY,)))()
    assert [array() for array in arrays] == [None, None]


def test_a_change_during_a_fast_forward_still_arrives():
    stage = Stage(Setup(start=300_000), {})
    stage.change(seed=2)
    while stage.player.is_moving:
        stage.player.tick(0.1)
    assert stage.player.event == 300_000


def test_large_distributions_follow_at_the_next_tick():
    stage = Stage(Setup(start=7000), {})
    stage.action(lambda: stage.player.seek(6500))()
    assert stage.display.is_behind
    stage._receive(None, {"type": "tick", "beat": stage.browser.beat}, None)
    assert stage.display.charts.charts == Charts(*stage.player.moments).charts
    assert not stage.display.is_behind


def test_the_address_round_trips():
    lessons = shipped_lessons()
    for setup in [
        *lessons.values(),
        Setup((Side(ha.RohGoh("C_RR", node_step=False, node_lifetime=3)),)),
        Setup((BURSTY, STEADY), 2**60, View("chance", speed=0.5)),
    ]:
        assert Setup().with_query(setup.to_query(), lessons) == setup


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("rule=ba&rule.delta=nan", "rule.delta = nan"),
        ("sead=1", "Did you mean 'seed'"),
        ("event=1e9", "from 0 to 2,000,000"),
        ("speed=1e9", "speed"),
        ("lesson=../../x", "lesson = "),
        ("rule=ba&b.rule=os.system", "b.rule.kind"),
        ("x" * 5000, "too long"),
        ("rule=ba_bip&rule.lambda_new=100000&event=10000", "memory budget"),
    ],
)
def test_a_bad_address_gives_a_message(query, message):
    assert message in Stage(Setup(), shipped_lessons(), query).message


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ('[sweep]\n"rule.delta" = [1, 2, 3]', "this sweep has 3"),
        ('[lesson]\nquestoin = ""', "Did you mean 'question'"),
        ("[lesson]\ntry = 1", "must be text"),
        ('[lesson]\ncolour = "red"', "lesson.colour = 'red'"),
    ],
)
def test_a_bad_lesson_is_refused(tmp_path, extra, message):
    (tmp_path / "own.toml").write_text('[rule]\nkind = "ba"\n[stop]\nevents = 5\n' + extra)
    with pytest.raises(ValueError, match=message):
        open_scenario(tmp_path / "own.toml", "own")


@pytest.mark.parametrize(
    "rule", ["M_PP", "C_PP", "ba", "ba_bip", "teams", TURBULENT, "C_PP&rule.node_lifetime=0.3"]
)
@pytest.mark.parametrize("colour", ["age", "degree", "chance"])
def test_every_early_event_can_be_explained_and_drawn(rule, colour):
    stage = Stage(Setup(), {}, f"rule={rule}&colour={colour}")
    for press in range(24):
        stage.display.pictures[0]._receive(
            None, {"type": "select", ("node", "hyperedge")[press % 2]: press // 4}, None
        )
        stage.action(lambda: stage.player.explain(by_itself=False))()
        assert stage.message == ""
        assert np.isfinite(
            np.frombuffer(stage.display.pictures[0].scene["targets"], np.float32)
        ).all()

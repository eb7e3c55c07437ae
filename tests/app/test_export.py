import json
import re
from dataclasses import replace

import pandas as pd
import pytest

import hyperagents as ha
from hyperagents.app.export import frames, page
from hyperagents.app.state.replay import replay
from hyperagents.app.state.setup import Setup, Side
from hyperagents.cli import main
from hyperagents.core.limits import Stop


def recording(html):
    return json.loads(re.search('id="recording">(.*?)</script>', html)[1])


def test_a_reel_has_early_events_one_by_one_and_then_round_ones(monkeypatch):
    monkeypatch.setattr(frames, "SINGLE_EVENTS", 10)
    reel = frames.record(Setup(start=777, stop=Stop(events=2000)))
    events = [frame.moments[0].n_events for frame in reel.frames]
    explained = [event for event, frame in zip(events, reel.frames, strict=True) if frame.beats]
    assert explained == [*range(1, 11), *range(778, 798)]
    assert {777, 1000, 2000} <= {*events}
    assert (events == sorted({*events}), reel.stop) == (True, len(events) - 1)


def test_a_run_that_ends_early_is_held_up_to_its_end():
    ending = ha.VaryingHawkes(1, trend=[1, 0], trend_times=[0, 9])
    reel = frames.record(Setup((Side(arrivals=ending),)))
    assert reel.frames[-1].moments[0].n_events == len(ending.simulate(until=9, rng=1))


def test_a_page_that_would_be_too_large_gets_fewer_moments(monkeypatch):
    monkeypatch.setattr(frames, "SINGLE_EVENTS", 30)
    setup = Setup(stop=Stop(events=30))
    whole = page.lesson_page(setup)
    monkeypatch.setattr(page, "MOST_BYTES", len(whole.encode()) - 1)
    thinned = page.lesson_page(setup)
    beats = [
        sum(f["beats"] for f in recording(p)["variants"][0]["frames"]) for p in (whole, thinned)
    ]
    assert beats[1] < beats[0]
    monkeypatch.setattr(page, "MOST_BYTES", 1000)
    with pytest.raises(ValueError, match="Even a few moments"):
        page.lesson_page(replace(setup, stop=Stop(events=2)))


@pytest.mark.parametrize("times", [["2019-03", "2019-03", "2020-11"], None])
def test_data_is_exported_in_its_own_dates(times):
    table = pd.DataFrame({"members": ["A;B", "A;C;D", "D;B"]} | ({"date": times} if times else {}))
    held = recording(page.lesson_page(replay(ha.read(table), "a.csv")))["variants"][0]["frames"]
    assert [frame["time"] for frame in held] == (times or ["time 0"])


@pytest.mark.parametrize(
    ("name", "out", "message"),
    [("burst", "a.html", "Did you mean 'bursts'"), ("bursts", "a.csv", "suffix")],
)
def test_bad_input(tmp_path, capsys, name, out, message):
    assert main(["export", name, "--out", str(tmp_path / out)]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())

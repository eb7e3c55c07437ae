import re

import pytest
from support.checks import ROOT

import hyperagents as ha
from hyperagents.app.state.replay import replay
from hyperagents.app.state.uploads import Upload, choice_in_words

BAD_FILES = {
    "two times": b"Authors,Year,QueryDate\nA; B,2011,2024-05-02\nA; C,2016,2024-05-02",
    "no roles": b"a,b,c\n1,2,3\n",
    "no header": b"1,2,3\n4,5,6\n",
    "undated": b"members,time\nA;B,1\nA;C,\n",
    "latin-1": "members,time\nJosé;B,1\n".encode("latin-1"),
    "odd dates": b"members,date\nA;B,3rd of never\n",
    "day or month": b"members,date\nA;B,01/02/2020\n",
}


@pytest.mark.parametrize("content", BAD_FILES.values(), ids=BAD_FILES)
def test_a_refusal_names_the_pages_controls(content):
    reading = Upload.of("mine.csv", content).read({})
    texts = [reading.problem, *(choice_in_words(choice) for choice, _ in reading.choices)]
    assert reading.history is None
    assert reading.problem.startswith("mine.csv")
    assert not re.search(r"--\w|\w=|hyperagents|/tmp", " ".join(texts))


@pytest.mark.parametrize("name", ["two times", "day or month"])
def test_each_reading_that_is_offered_works(name):
    file = Upload.of("mine.csv", BAD_FILES[name])
    readings = [file.read(choice).history for choice, _ in file.read({}).choices]
    assert len({history.times[0] for history in readings}) == 2


def test_the_page_says_how_it_read():
    (export,) = ROOT.glob("tests/**/scopus.csv")
    reading = Upload.of("C:\\data\\mine.csv", export.read_bytes()).read({})
    assert reading.history == ha.read(export)
    assert "Authors" in reading.rows
    assert "Read mine.csv" in replay(reading.history, "mine.csv").lesson.text


@pytest.mark.parametrize(
    "times",
    [
        ["2019", "2019", "2019-03", "2019-03-07"],
        ["1650-01-05 23:30", "2021-06-01 00:15", "2021-06-01 00:15"],
        ["1999", "1999", "2004"],
        ["0.25", "0.25", "1000000.5"],
    ],
)
def test_events_have_their_times_as_written(times):
    rows = [f"A;B{n},{time}" for n, time in enumerate(times)]
    data = Upload.of("a.csv", "\n".join(["members,time", *rows]).encode()).read({}).history
    setup = replay(data, "a.csv")
    shown = [setup.calendar.show(time) for time in setup.recording.history.times]
    assert [text.removeprefix("time ") for text in shown] == times


def test_a_date_stays_in_its_own_zone():
    data = Upload.of("a.csv", b"members,time\nA;B,2020-01-01T00:30+02:00").read({}).history
    assert replay(data, "a.csv").calendar.show(0) == "2020-01-01 00:30"

import tomllib
from dataclasses import replace

import pytest

import hyperagents as ha
from hyperagents.app.panels.downloads import scenario_file
from hyperagents.app.state.address import query_of, read_address
from hyperagents.app.state.lessons import shipped_lessons
from hyperagents.app.state.setup import Setup, Side, View
from hyperagents.app.state.stage import Stage
from hyperagents.app.state.uploads import Upload
from hyperagents.app.state.values import typed
from hyperagents.core.parameters import Parameter

BURSTY = Side(ha.RohGoh("C_PR"), ha.Hawkes(0.2, 0.8, 1))
MORTAL = Side(ha.RohGoh("M_PP", node_lifetime=3), ha.Poisson(0.5))


def test_the_address_round_trips():
    lessons = shipped_lessons()
    variants = [
        replace(setup, sides=variant.sides, view=variant.view)
        for setup in lessons.values()
        for variant in setup.lesson.variants
    ]
    for setup in [
        *variants,
        lessons["ageing"].alone(),
        Setup((Side(ha.RohGoh("C_RR", node_step=False, node_lifetime=3)),)),
        Setup((BURSTY, MORTAL), 2**60, View("chance", speed=0.5), start=9, start_time=0.1 + 0.2),
    ]:
        assert read_address(query_of(setup), Setup(), lessons) == (setup, "")


@pytest.mark.parametrize("seconds", [3.3, 7.1, 12.9])
def test_the_address_and_the_scenario_reopen_a_moment_between_two_events(seconds, tmp_path):
    stage = Stage(Setup((MORTAL, BURSTY)), {})
    stage.player.play()
    with stage.changing():
        stage.player.tick(seconds)
    moments = stage.player.moments
    assert moments[0].end > moments[0].times[-1]
    assert Stage(Setup(), {}, stage.browser.query).player.moments == moments
    file = scenario_file(MORTAL, 1, moments[0])
    assert Stage(Upload("a.toml", file.encode()).scenario(), {}).player.moments == moments[:1]
    ha.run_scenario(ha.Scenario(tomllib.loads(file)), tmp_path, report=False, progress=False)
    (saved,) = tmp_path.rglob("*.hif.json")
    assert ha.read(saved) == moments[0]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("utm_source=mail&fbclid=x&gclid=1&ref=a&_ga=2&si=3&s=4&t=5", ""),
        ("rule.delta=nan", "rule.delta = nan"),
        ("rule.detla=1", "Did you mean 'delta'"),
        ("sead=1", "Did you mean 'seed'"),
        ("speed=1e9", "speed"),
        ("lesson=../../x", "lesson = "),
        ("b.rule=os.system", "b.rule.kind"),
    ],
)
def test_a_fault_in_an_address_costs_only_its_own_setting(query, message):
    stage = Stage(Setup(), shipped_lessons(), f"{query}&rule=ba&rule.beta_edges=2&seed=5&event=9")
    assert (message in stage.message, bool(stage.message)) == (True, bool(message))
    assert (stage.setup.sides[0].rule, stage.setup.seed) == (ha.BAKernel(2), 5)
    assert stage.player.event == 9


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("event=1e9", "from 0 to 2,000,000"),
        ("x" * 5000, "too long"),
        ("rule=ba_bip&rule.lambda_new=100000&event=10000", "memory budget"),
    ],
    ids=range(3),
)
def test_an_address_past_a_limit_gives_a_message(query, message):
    assert message in Stage(Setup(), {}, query).message


@pytest.mark.parametrize(
    ("text", "value"),
    [("12,500.5", 12500.5), ("1 000", 1000), ("2,5", 2.5), ("1e3", 1000), ("1,000,000", 1e6)],
)
def test_numbers_as_people_type_them(text, value):
    assert typed("Rate", text, Parameter()) == value


@pytest.mark.parametrize(("text", "message"), [("", "needs a value"), ("1,2,3", "'1,2,3'")])
def test_a_box_that_holds_no_number(text, message):
    with pytest.raises(ValueError, match=message):
        typed("Rate", text, Parameter())

"""A report claims nothing that was written for other settings."""

import json
import tomllib

import pytest

import hyperagents as ha
from hyperagents.scenario.results.folder import record_of
from hyperagents.scenario.spec.shipped import shipped_scenarios

OWN = """
title = "Five events"
description = "It ends with five nodes."
rule.kind = "ba"
stop.events = 5
"""
SHIPPED = tomllib.loads(shipped_scenarios()["hawkes_ba"].read_text("utf-8"))


@pytest.fixture
def changed(tmp_path):
    (tmp_path / "own.toml").write_text(OWN)
    return lambda changes, file="own.toml": ha.Scenario.load(tmp_path / file, changes=changes)


def texts(scenario):
    return scenario.true_text("title"), scenario.true_text("description")


def stored(scenario, tmp_path):
    (tmp_path / "record.json").write_text(json.dumps(record_of(scenario)))
    return "record.json"


def test_changes_are_listed_in_place_of_the_texts(changed, read_report, tmp_path):
    text = read_report(changed({"sweep.stop.events": [6, 7], "rule.beta_edges": 1}))
    assert text.startswith("own, with changed settings This run differs from own.toml in 2")
    assert "stop.events 5 swept over [6, 7] rule.beta_edges not set 1" in text
    assert "five" not in text.lower()
    record = json.loads((tmp_path / "out/record.json").read_text())
    assert not {"title", "description"} & set(record["scenario"])
    assert read_report(tmp_path / "out/record.json") == text


@pytest.mark.parametrize(
    "changes",
    [{}, {"stop.events": 5.0, "seed": 1}, {"budget.events": 9}, {"report.first": "sizes"}],
)
def test_texts_stay_where_results_do(changed, changes):
    assert texts(changed(changes)) == ("Five events", "It ends with five nodes.")


def test_a_text_given_with_the_changes_holds_until_the_next_change(changed, tmp_path):
    six = changed({"stop.events": 6, "title": "Six events"})
    record = stored(six, tmp_path)
    assert texts(six) == texts(changed({}, record)) == ("Six events", "")
    assert changed({}, record).origin.name == "own.toml"
    assert texts(changed({"stop.events": 7}, record)) == ("", "")


def test_changing_a_record_back_brings_the_texts_back(changed, tmp_path):
    record = stored(changed({"stop.events": 6}), tmp_path)
    assert texts(changed({"stop.events": 5}, record)) == texts(changed({}))


def test_a_shipped_description_is_known_in_a_dict_and_in_an_older_record(changed, tmp_path):
    assert texts(ha.Scenario(SHIPPED)) == (SHIPPED["title"], SHIPPED["description"].strip())
    edited = SHIPPED | {"stop": {"until": 5}}
    (tmp_path / "record.json").write_text(json.dumps({"format": 1, "scenario": edited}))
    for scenario in (ha.Scenario(edited), changed({}, "record.json")):
        assert texts(scenario) == ("", "")
        assert [change.key for change in scenario.origin.changes(scenario.plain)] == ["stop.until"]
    assert texts(ha.Scenario(edited | {"description": "Mine"})) == (SHIPPED["title"], "Mine")


def test_changed_text_stays_text(changed, read_report, tmp_path):
    class Named(ha.GrowthModel):
        def __init__(self, name, **options):
            super().__init__(**options)

    text = read_report(changed({"model.class": Named, "model.name": "<b>"}))
    assert 'model.name not set "<b>"' in text
    assert "<b>" not in (tmp_path / "out/report.html").read_text("utf-8")
    assert "GrowthModel(rule" not in text


def test_runs_kept_from_other_versions_are_owned_up_to(changed, read_report, tmp_path):
    assert "extended" not in read_report(changed({}))
    path = tmp_path / "out/record.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"versions": {"numpy": "0.1"}}))
    assert "some runs may come from numpy 0.1" in read_report(changed({}), extend=True)


def test_a_report_of_failures_goes_once_they_are_made_good(read_report, tmp_path):
    table = {"rule": {"kind": "ba"}, "stop": {"until": 9}}
    with pytest.raises(ha.FailedRunsError):
        read_report(table | {"budget": {"events": 3}})
    assert (tmp_path / "out/report.html").exists()
    ha.run_scenario(table, tmp_path / "out", jobs=1, report=False)
    assert not (tmp_path / "out/report.html").exists()

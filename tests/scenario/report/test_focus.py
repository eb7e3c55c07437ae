"""A report shows the measures that answer its scenario's question."""

from itertools import pairwise

import pytest

import hyperagents as ha
from hyperagents.scenario.report.columns import table_columns
from hyperagents.scenario.report.histograms import draw_spread
from hyperagents.scenario.report.means import with_error

TABLE = {"rule": {"kind": "ba"}, "stop": {"events": 9}}


def test_the_runs_of_one_point_show_their_spread():
    scenario = ha.Scenario.load("hawkes_ba", changes={"replicates": 30, "stop.until": 10})
    summary = ha.run_scenario(scenario, jobs=1)
    drawing, events = draw_spread(summary, scenario), summary["events"]
    counts, edges, _ = drawing.figure.axes[0].patches[0].get_data()
    assert counts.tolist() == [events.between(low, high).sum() for low, high in pairwise(edges)]
    assert counts.sum() == 30
    row = drawing.table.set_index("measure").loc["events"].astype(float)
    assert row["standard deviation"] == pytest.approx(events.std(), rel=1e-3)
    assert (row["least"], row["most"]) == (events.min(), events.max())


def test_a_count_on_which_all_points_agree_stays_in_the_table():
    scenario = ha.Scenario({"stop": {"events": 50}, "sweep": {"rule.kind": ["C_RP", "C_PP"]}})
    assert "mean_size" in table_columns(ha.run_scenario(scenario, jobs=1), scenario)


def test_size_drift_opens_with_sizes_and_gives_them_at_checkpoints(read_report):
    changes = {"replicates": 3, "stop.events": 200, "measure.events": [20], "rule.kind": "C_RP"}
    scenario = ha.Scenario.load("size_drift", changes=changes)
    text = read_report(scenario)
    assert text.index("Sizes") < text.index("During the run") < text.index("Degrees")
    rows = ha.run_sweep(scenario, jobs=1).checkpoints
    sizes = (rows["mean_size"][rows["checkpoint"] == name] for name in ("event 20", "end"))
    cells = " ".join(with_error(values.mean(), values.sem()) for values in sizes)
    assert f"events = 20 events = 200 {cells}" in text


def test_a_folder_goes_on_with_another_focus_and_tells_of_absent_columns(read_report):
    assert "without any numbers" not in read_report(TABLE)
    text = read_report(TABLE | {"report": {"columns": ["overlap", "incidences"]}})
    assert "without any numbers: overlap." in text
    assert "incidences: The number of incidences" in text


@pytest.mark.parametrize(
    ("report", "message"),
    [
        ({"columns": ["mean_sizes"]}, "Did you mean 'mean_size'"),
        ({"first": "heatmap"}, "Did you mean 'heat_map'"),
        ({"columns": [1]}, "list of names"),
        ({"column": []}, "Did you mean 'columns'"),
    ],
)
def test_bad_tables(report, message):
    with pytest.raises(ValueError, match=message):
        ha.Scenario(TABLE | {"report": report})

import numpy as np

import hyperagents as ha
from hyperagents.scenario.report.heat_map import draw_heat_map


def swept(sweep, **table):
    scenario = ha.Scenario({"rule": {"kind": "ba"}, "sweep": sweep, **table})
    return ha.run_scenario(scenario, jobs=1), scenario


def names(labels):
    return [label.get_text() for label in labels]


def test_a_cell_is_the_median_of_its_point():
    summary, scenario = swept(
        {"rule.kind": ["M_RR", "C_PP"], "stop.events": [40, 10, 20]}, replicates=3
    )
    ax = draw_heat_map(summary, scenario).figure.axes[0]
    assert names(ax.get_xticklabels()) == ["M_RR", "C_PP"]
    assert names(ax.get_yticklabels()) == ["10", "20", "40"]
    medians = summary.pivot_table("max_degree", "stop.events", "rule.kind", "median")
    expected = medians[["M_RR", "C_PP"]].to_numpy()
    assert ax.images[0].get_array().tolist() == expected.tolist()
    for text in ax.texts:
        column, row = text.get_position()
        assert float(text.get_text()) == expected[row, column]
    assert len(ax.texts) == 6


def test_a_value_without_results_keeps_its_row():
    summary, scenario = swept({"stop.events": [5, 6, 7], "rule.beta_edges": [0, 1]})
    drawing = draw_heat_map(summary[summary["stop.events"] != 6], scenario)
    cells = drawing.figure.axes[0].images[0].get_array()
    assert np.ma.getmaskarray(cells).all(axis=1).tolist() == [False, True, False]
    assert "grey cell" in drawing.caption


def test_many_cells_get_a_colour_bar_and_a_third_key_is_pooled():
    sweep = {"rule.delta": [1, 2], "stop.events": range(5, 15), "rule.beta_edges": [0, 1, 2]}
    drawing = draw_heat_map(*swept(sweep))
    ax = drawing.figure.axes[0]
    assert ax.images[0].get_array().shape == (10, 3)
    assert ax.images[0].colorbar
    assert "All values of rule.delta are pooled" in drawing.caption


def test_one_varied_key_gets_none():
    assert draw_heat_map(*swept({"stop.events": [5, 6], "rule.beta_edges": [0]})) is None

import pandas as pd
import pytest

import hyperagents as ha


def grown(rule, events):
    model = ha.GrowthModel(rule, ha.Hawkes(0.5, 0.25, 0.5), rng=1)
    model.grow(events=events)
    return model


def test_points_and_theory_are_the_distribution():
    model = grown("M_PR", 5000)
    ax = ha.plot_degrees(model.history, "cumulative", theory=model.rule.degree_law)
    table = ha.distribution(model.history.degrees(), "cumulative", theory=model.rule.degree_law)
    points, curve = ax.lines
    assert points.get_ydata().tolist() == table["probability"].tolist()
    assert curve.get_ydata().tolist() == table["theory"].tolist()
    assert ax.get_xscale() == "log"
    assert ha.plot_sizes(model.history, theory=model.rule.size_law).get_xscale() == "linear"


def test_zeros_on_log_axes_are_announced():
    history = grown("ba", 2000).history
    label = ha.plot_degrees(history, scale="log-log").lines[0].get_label()
    assert f"{(history.degrees() == 0).mean():.0%} have k = 0" in label


def test_arrivals_show_each_event_and_the_intensitys_peak():
    model = grown("M_RR", 80)
    ax, times = ha.plot_arrivals(model.history, model.arrivals), model.history.times
    assert len(ax.collections[0].get_segments()) == 80
    peak = model.arrivals.intensity(times, times).max() + 0.25
    assert ax.lines[0].get_ydata().max() == pytest.approx(peak)


def test_a_snapshot_shows_isolated_nodes():
    history = grown("ba", 20).history
    ax, isolated = ha.plot_snapshot(history), (history.degrees() == 0).sum()
    assert len(ax.collections[-1].get_offsets()) == isolated > 0
    assert ax.texts[-1].get_text() == f"isolated nodes: {isolated}"


@pytest.mark.parametrize("events", [0, 1, 2])
@pytest.mark.parametrize("rule", ["M_RR", "ba", ha.BipartiteBAKernel(lambda_new=0.5)])
def test_tiny_histories_draw(rule, events):
    history = grown(rule, events).history
    for plot in (ha.plot_degrees, ha.plot_sizes, ha.plot_arrivals, ha.plot_snapshot):
        figure = plot(history).figure
        figure.canvas.draw()
        assert len(figure.axes) == 1


def test_a_huge_snapshot_is_refused():
    with pytest.raises(ValueError, match="too many to draw"):
        ha.plot_snapshot(grown("M_RR", 1000).history)


def test_a_snapshot_shows_ids_as_they_are_spelt_and_older_hyperedges_darker():
    groups = {"id": ["z", "a"], "members": [r"007;NA;$\no{$", "007"], "time": [1, 2]}
    ax = ha.plot_snapshot(history := ha.read(pd.DataFrame(groups)))
    ax.figure.canvas.draw()
    assert {text.get_text() for text in ax.texts} == {"007", "NA", r"$\no{$"}
    brightness = ax.collections[0].get_edgecolors()[:, :3].sum(axis=1)
    by_id = dict(zip(history.to_hypernetx().edges, brightness, strict=True))
    assert by_id["z"] < by_id["a"]


def test_groups_around_one_hub_enclose_few_strangers():
    groups = [f"hub;a{n};b{n}" for n in range(80)]
    ax = ha.plot_snapshot(ha.read(pd.DataFrame({"members": groups, "time": range(80)})))
    outlines, nodes = ax.collections[0].get_paths(), ax.collections[1].get_offsets()
    enclosed = [outline.contains_points(nodes).sum() for outline in outlines]
    assert (len(outlines), len(nodes), min(enclosed)) == (80, 161, 3)
    assert max(enclosed) < 15

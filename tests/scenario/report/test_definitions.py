import functools

import pytest

import hyperagents as ha
from hyperagents.scenario.execution.measuring import COUNTS, MEASURES
from hyperagents.scenario.report.definitions import define
from hyperagents.scenario.spec.docstrings import columns_of, summary_of

TABLE = {"rule": {"kind": "M_PP"}, "stop": {"events": 30}}


def numpy_style(history):
    """Count the <ends>.

    Returns
    -------
    leaves : int
        The nodes of degree 1,
        as a count.
    hubs, stars
        The others.

    Notes
    -----
    twigs
        No column.
    """
    return {"leaves": 1, "hubs": 2, "twigs": 3}


def google_style(history, least=2):
    """Count the rich
    nodes.

    Returns:
        rich: The nodes of high
            degree.
    """
    return {"rich": least}


def newest(history):
    """The number of the newest node."""
    return history.n_nodes - 1


def test_columns_are_read_from_either_style_of_docstring():
    assert columns_of(numpy_style) == {
        "leaves": "The nodes of degree 1, as a count.",
        "hubs": "The others.",
        "stars": "The others.",
    }
    partial = functools.partial(google_style, least=3)
    assert columns_of(partial) == {"rich": "The nodes of high degree."}
    assert summary_of(partial) == "Count the rich nodes."


@pytest.mark.parametrize("name", sorted(MEASURES.keys() - {"fit"}))
def test_a_built_in_measure_describes_exactly_its_columns(name):
    model = ha.GrowthModel("M_PP", dynamics=ha.Contagion(), rng=1)
    model.grow(events=30)
    assert list(columns_of(MEASURES[name])) == list(MEASURES[name](model.history))


def test_the_counts_are_all_described():
    assert list(ha.run_scenario(TABLE, jobs=1)) == ["replicate", "seed", *COUNTS]


def test_a_fitted_parameter_is_defined_by_its_part():
    arrivals = {"kind": "hawkes", "mu": 1, "K": 0, "beta": 1}
    scenario = ha.Scenario(TABLE | {"arrivals": arrivals, "measure": {"what": "fit"}})
    assert ha.Hawkes.parameters()["mu"].meaning in define("fit.mu", scenario)


def test_the_report_defines_keys_counts_and_users_columns(read_report):
    class Town(ha.GrowthModel):
        size = 3

        def keen(self):
            """How many are keen."""
            return 1

    measure = {"what": [numpy_style, newest, "components"], "attributes": ["keen", "size"]}
    table = {"rule": {"kind": "M_PP"}, "sweep": {"stop.events": [9]}, "model": {"class": Town}}
    text = read_report(table | {"measure": measure})
    for definition in (
        "stop.events: The number of events after which a run stops.",
        "leaves: The nodes of degree 1, as a count.",
        "twigs: From your measure numpy_style. Count the <ends>.",
        "newest: From your measure newest. The number of the newest node.",
        "largest component: The share of all nodes",
        "keen (model.keen): The model's keen. How many are keen.",
        "size (model.size): The model's size. nodes:",
        f"mean size: {COUNTS['mean_size']}",
    ):
        assert definition in text


def test_a_measure_without_a_docstring_is_said_to_have_none():
    scenario = ha.Scenario(TABLE | {"measure": {"what": [lambda history: {"one": 1}]}})
    assert "no docstring" in define("one", scenario)

import pandas as pd
import pytest
from support.growing import grown

import hyperagents as ha


@pytest.mark.parametrize(
    ("rule", "takers"),
    [
        ("ba", ["ba"]),
        ("ba_bip", ["ba_bip"]),
        ("teams", ["assembly", "teams", "ba_bip"]),
        ("C_PR", []),
    ],
)
def test_rules_for_a_history(rule, takers):
    assert ha.rules_for(grown(rule, None, 100)) == takers
    assert ha.rules_for(grown(rule, None, 0)) == []


def test_the_first_offending_rows_and_the_right_rule_are_named(tmp_path):
    path = tmp_path / "papers.csv"
    path.write_text(
        "paper,authors,year\nd,A;C,2004\na,A,2001\nb,A;B,2002\nc,A;B,2003\ne,D;E,2005\n"
    )
    with pytest.raises(ValueError, match="doesn't follow the rule 'ba'") as error:
        ha.fit(ha.read(path), "ba")
    assert str(error.value).endswith(
        "Row 3 has a hyperedge that isn't a link to its new node; row 5 adds no new node; "
        "row 6 adds several new nodes. The rule 'assembly' or 'teams' or 'ba_bip' takes it."
    )


def link_twice(event):
    if event.number == 9:
        for _ in range(2):
            event.add_hyperedge([event.newcomer, event.model.node(0)])


def link_old_nodes(event):
    if event.number == 9:
        event.add_hyperedge([event.model.node(0), event.model.node(1)])


def add_bystander(event):
    if event.number == 9:
        event.add_node()


def join_late(event):
    if event.number == 9:
        event.join(event.add_node(), event.model.hyperedge(0))


@pytest.mark.parametrize(
    ("kind", "step", "fault"),
    [
        ("ba", link_twice, "has the same old node twice"),
        ("ba", link_old_nodes, "has a hyperedge that isn't a link to its new node"),
        ("teams", link_old_nodes, "adds several hyperedges"),
        ("teams", add_bystander, "adds a node outside its hyperedge"),
        ("teams", join_late, "adds a member to an old hyperedge"),
    ],
)
def test_one_bad_event_is_found_and_a_window_can_avoid_it(kind, step, fault):
    history = grown(ha.CustomRule(ha.GrowthModel(kind).rule, add=[step]), None, 30)
    with pytest.raises(ValueError, match=f"Event 9 {fault}. No rule takes it"):
        ha.fit(history, kind)
    assert ha.fit(history, kind, start=10).n_events == 21


def test_teams_refuse_an_empty_hyperedge():
    with pytest.raises(ValueError, match=r"empty hyperedge \(\d+ events in all\).*'ba_bip' takes"):
        ha.log_likelihood(grown("ba_bip", None, 100), ha.Teams())


@pytest.mark.parametrize(("kind", "name"), [("ba_bip", "lambda_new"), ("teams", "recruitment")])
def test_a_fixed_value_that_makes_an_event_impossible_names_it(kind, name):
    with pytest.raises(ValueError, match=rf"With {name} = 0 the data is impossible. Event \d"):
        ha.fit(grown("teams", None, 30), kind, fixed={name: 0})


def test_data_without_times_is_refused():
    with pytest.raises(ValueError, match="needs data with times"):
        ha.fit(ha.read(pd.DataFrame({"members": ["a;b", "b;c"]})), "teams")

import pandas as pd
import pytest

import hyperagents as ha

SWEEP = """
seed = 4
replicates = 3
[arrivals]
kind = "hawkes"
mu = 0.5
beta = 0.5
[stop]
events = 200
[sweep]
"rule.kind" = ["C_RR", "C_PP"]
arrivals.K = [0.0, 0.25]
"""


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "own.toml").write_text(text, encoding)
    return ha.Scenario.load(tmp_path / "own.toml")


def test_a_sweep_pairs_its_seeds_and_each_row_replays(tmp_path):
    summary = ha.run_scenario(load(tmp_path, SWEEP, "utf-8-sig"), tmp_path / "out")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out/summary.csv"), summary)
    assert len(summary) == 12
    seeds = summary.groupby("replicate")["seed"].unique()
    assert [len(unique) for unique in seeds] == [1, 1, 1]
    assert seeds[0] == 4 != seeds[1] != seeds[2]
    for row in summary.to_dict("records"):
        arrivals = ha.Hawkes(0.5, row["arrivals.K"], 0.5)
        model = ha.GrowthModel(row["rule.kind"], arrivals, rng=row["seed"])
        model.grow(events=200)
        assert (row["incidences"], row["time"]) == (model.n_incidences, model.clock)
        assert row["max_degree"] == model.history.degrees().max()
    figures = {path.stem for path in (tmp_path / "out/figures").iterdir()}
    assert figures == {"degrees", "sizes", "arrivals", "snapshots"}


def test_swept_kinds_take_the_parameters_that_apply():
    table = {
        "rule": {"beta_edges": 2},
        "stop": {"events": 1},
        "sweep": {"rule.kind": ["m_pp", "ba"]},
    }
    assert [p.rule for p in ha.Scenario(table).points] == [ha.RohGoh("M_PP"), ha.BAKernel(2)]


GOOD = '[rule]\nkind = "ba"\n[stop]\nevents = 5\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("replicate = 2\n" + GOOD, "'replicate'.*Did you mean 'replicates'"),
        ("replicates = 0\n" + GOOD, "replicates = 0"),
        ("replicates = 1e9\n" + GOOD, "1,000,000,000 runs"),
        ("title = 3\n" + GOOD, "title = 3"),
        ('rule = "ba"', r"must be a table, \[rule\]"),
        ("[stop]\nevents = 5", "rule.kind is missing"),
        ('[rule]\nkind = "ba"', "no stop"),
        (GOOD.replace('"ba"', '"bab"'), "rule.kind = 'bab'.*Did you mean 'ba'"),
        (GOOD.replace("[stop]", "beta_edge = 1\n[stop]"), "Did you mean 'beta_edges'"),
        (GOOD + '[arrivals]\nkind = "poisson"\nrate = -1', r"arrivals\.rate = -1"),
        (GOOD + '[arrivals]\nkind = "poisson"\nrate = nan', r"arrivals\.rate = nan"),
        (GOOD + '[arrivals]\nkind = "hawkes"\nmu = 1', r"arrivals\.K is missing"),
        (GOOD + "[arrivals]\nrate = 1", r"arrivals\.kind is missing"),
        (GOOD + '[sweep]\n"rule.delt" = [1]', r"Did you mean 'rule\.delta'"),
        (GOOD + '[sweep]\n"rule.delta" = [1, -1]', r"rule\.delta = -1"),
        (GOOD + '[sweep]\n"rule.delta" = []', "must be a list"),
        (GOOD + "x = = 1", r"own\.toml.*line 5"),
        ("x = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_bad_scenarios(tmp_path, text, message):
    with pytest.raises(ValueError, match=message):
        load(tmp_path, text)


def test_another_scenarios_results_are_not_overwritten(tmp_path):
    ha.run_scenario(load(tmp_path, GOOD), tmp_path / "out")
    ha.run_scenario(load(tmp_path, GOOD), tmp_path / "out")
    with pytest.raises(ValueError, match="another scenario"):
        ha.run_scenario(load(tmp_path, "seed = 2\n" + GOOD), tmp_path / "out")


def test_finished_runs_are_kept_when_one_meets_its_budget(tmp_path):
    text = '[rule]\nkind = "ba"\n[budget]\nevents = 50\n[sweep]\n"stop.until" = [10, 100]'
    with pytest.raises(ha.BudgetError, match=r"Run 2 \(until = 100"):
        ha.run_scenario(load(tmp_path, text), tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/summary.csv")["events"].tolist() == [10]

"""Values from other software and from the literature."""

import json
from pathlib import Path

import numpy as np
import pytest
from support.checks import shared_data

import hyperagents as ha

CASES = ["ba_doc", "ba_no_aging", "ba_slow_aging", "ba_subcritical", "bip_no_aging", "bip_paper"]


def hawkesnet(case):
    folder = Path(__file__).parent / case if case == "ba_doc" else shared_data(f"hawkesnet/{case}")
    history = ha.read(folder / "edges.csv", nodes=folder / "nodes.csv")
    return history, json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("case", CASES)
def test_hawkesnet_log_likelihoods(case):
    history, expected = hawkesnet(case)
    rule_class = ha.BAKernel if expected["rule"] == "ba" else ha.BipartiteBAKernel
    for point in expected["log_likelihood"]:
        values = point["params"]
        arrivals = ha.Hawkes(*map(values.pop, ("mu", "K", "beta")))
        rule = rule_class(**values, delta=expected["delta"])
        ours = ha.log_likelihood(history, rule=rule, arrivals=arrivals, end=expected["end"])
        assert ours == pytest.approx(point["exact"], abs=1e-6, rel=0)


@pytest.mark.parametrize("case", CASES)
def test_hawkesnet_maxima_without_starting_values(case):
    history, expected = hawkesnet(case)
    fit = ha.fit(history, rule=expected["rule"], end=expected["end"], fixed={"delta": 0.0005})
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(expected["maximum"]["log_likelihood"], abs=1e-3)
    assert fit.params == pytest.approx(expected["maximum"]["params"] | fit.fixed, rel=1e-3)


def test_the_estimates_that_the_ba_page_prints():
    fit = ha.fit(hawkesnet("ba_doc")[0], rule="ba", fixed={"delta": 0.0005})
    printed = {"mu": 1.4169583, "K": 0.4623329, "beta": 0.5102294, "beta_edges": 2.0408620}
    assert fit.params == pytest.approx(printed | fit.fixed, rel=0.01)


def test_the_retweets_of_stelfi():
    seconds = np.unique(np.loadtxt(shared_data("niwa-retweets.csv"), skiprows=1))
    fit = ha.fit((seconds - seconds[0]) / 60)
    assert fit.n_events == 4772
    assert fit.params == pytest.approx({"mu": 0.06328, "K": 0.07597, "beta": 0.07911}, rel=0.005)
    assert fit.stderr == pytest.approx({"mu": 0.01778, "K": 0.00778, "beta": 0.00811}, rel=0.05)


def test_moby_dick():
    tail = ha.fit_power_law(np.loadtxt(shared_data("moby-dick-word-counts.txt")))
    assert (tail.xmin, round(tail.alpha, 3), round(tail.ks_distance, 6)) == (7, 1.953, 0.008253)
    assert tail.favours == "power law"

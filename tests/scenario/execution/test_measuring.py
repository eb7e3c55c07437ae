import math

import numpy as np
import pandas as pd
import pytest

import hyperagents as ha
from hyperagents.analysis import measures
from hyperagents.core.log import HYPEREDGES, NODES


@pytest.mark.parametrize("lifetime", [None, 200])
def test_the_correlation_at_both_ages_equals_a_plain_one(lifetime, monkeypatch):
    monkeypatch.setattr(measures, "_ROWS_A_CHUNK", 100)
    model = ha.GrowthModel(ha.RohGoh("C_RR", node_lifetime=lifetime), rng=1)
    model.grow(events=400)
    history, living = model.history, model.history.living()
    nodes, hyperedges = living.node_of, living.hyperedge_of
    values = pd.DataFrame({"k": living.degrees()[nodes], "s": living.sizes()[hyperedges]})
    births = history.alive(NODES)[nodes], history.alive(HYPEREDGES)[hyperedges]
    ages = [np.floor(20 * np.log10(numbers + 1)) for numbers in births]
    within = values - values.groupby(ages).transform("mean")
    assert measures.age_correlation(history) == {
        "correlation_at_both_ages": pytest.approx(within["k"].corr(within["s"]))
    }


def test_an_empty_history_has_no_correlation_at_both_ages():
    (value,) = measures.age_correlation(ha.GrowthModel("ba", rng=1).history).values()
    assert math.isnan(value)

import numpy as np
import pytest
from scipy import stats
from support import naive, naive_fit
from support.checks import LEVEL
from support.growing import grown

import hyperagents as ha

HAWKES = ha.Hawkes(mu=1, K=0.8, beta=1)


def share_inside(table):
    return table["observed"].between(table["low"], table["high"]).mean()


def test_rescaled_gaps_are_steps_of_the_compensator():
    times = HAWKES.simulate(events=600, rng=1)
    fit = ha.fit(times, start=20)
    direct = np.diff(naive.hawkes_compensator(times, **fit.params)[times >= 20])
    checks = fit.check()
    assert checks.rescaled_gaps == pytest.approx(direct, rel=1e-6)
    assert checks.ks_p_value == pytest.approx(stats.kstest(direct, "expon").pvalue)
    assert checks.ks_p_value > LEVEL


def test_the_gaps_expose_the_wrong_process():
    checks = ha.fit(HAWKES.simulate(events=3000, rng=1), arrivals="poisson").check()
    assert checks.rescaled_gaps.mean() == pytest.approx(1, abs=1e-3)
    assert checks.ks_p_value < 1e-6
    assert "don't follow" in str(checks)


@pytest.mark.parametrize("rule", [ha.BAKernel(0.05, 0.5), ha.Teams(beta_edges=0.1)], ids=str)
def test_attachment_rates_equal_a_direct_count(rule):
    history = grown(rule, HAWKES, 400)
    checks = ha.fit(history, rule, None, start=history.times[99]).check(2)
    for measure, table in enumerate((checks.attachment_by_degree, checks.attachment_by_age)):
        edges = np.append(table["first"], table["last"].iloc[-1] + 0.5 * (measure == 0))
        direct = naive_fit.attachment_rates(history, 100, measure, edges)
        assert table["observed"].to_numpy() == pytest.approx(direct)


def test_bands_hold_the_right_model_and_not_a_wrong_one():
    history = grown(ha.Teams(0.5, 1.5, 1, 0.02), HAWKES, 3000)
    right = ha.fit(history, "teams").check(39)
    wrong = ha.fit(history, "teams", fixed={"alpha": 0, "lambda_new": 1}).check(39)
    assert (len(right.tables), right.band_level) == (4, 0.95)
    for name in right.tables:
        assert share_inside(right.tables[name]) >= 0.75 > share_inside(wrong.tables[name]), name
    widths = right.degrees["last"] - right.degrees["first"] + 1
    assert right.degrees["observed"] @ widths == pytest.approx(1)

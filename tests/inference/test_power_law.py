import numpy as np
import pytest
from scipy import stats

import hyperagents as ha


def test_agrees_with_scipys_distributions():
    values = np.random.default_rng(1).zipf(2.8, 5000)
    tail = ha.fit_power_law(values, xmin=1)
    law, grid = stats.zipf(tail.alpha), np.arange(1, values.max() + 1)
    step = tail.stderr / 50
    low, top, high = (stats.zipf.logpmf(values, tail.alpha + s).sum() for s in (-step, 0, step))
    assert tail.log_likelihood == pytest.approx(top)
    assert [top - low, top - high] == pytest.approx([0.5 / 50**2] * 2, rel=0.01)
    observed = np.searchsorted(np.sort(values), grid, side="right") / 5000
    assert tail.ks_distance == pytest.approx(abs(observed - law.cdf(grid)).max())
    ratios = law.logpmf(values) - stats.geom.logpmf(values, 1 / values.mean())
    assert tail.log_likelihood_ratio == pytest.approx(ratios.sum())
    assert tail.p_value == pytest.approx(
        2 * stats.norm.sf(ratios.mean() / stats.sem(ratios, ddof=0))
    )


def test_finds_where_the_tail_starts():
    rng = np.random.default_rng(1)
    draws = rng.zipf(2.5, 400_000)
    tail = ha.fit_power_law(np.append(draws[draws >= 12], rng.integers(0, 12, 3000)))
    assert 12 <= tail.xmin <= 16
    assert tail.alpha == pytest.approx(2.5, abs=3 * tail.stderr)
    assert tail.favours == "power law"


@pytest.mark.parametrize("seed", range(4))
def test_xmin_is_that_of_trying_every_tail(seed):
    rng = np.random.default_rng(seed)
    values = np.sort(np.ceil(rng.lognormal(2 * seed, 2, 150)))
    tails = (ha.fit_power_law(values, xmin=start) for start in np.unique(values[:-9]))
    assert ha.fit_power_law(values) == min(tails, key=lambda tail: tail.ks_distance)


@pytest.mark.parametrize("has_noise", [True, False])
def test_many_different_values(has_noise):
    count = 50_000  # fitting each of their tails would take minutes
    shares = (
        np.random.default_rng(1).random(count) if has_noise else np.arange(1, count + 1) / count
    )
    tail = ha.fit_power_law(np.floor(1e7 * shares ** (-1 / 1.5)))
    assert tail.alpha == pytest.approx(2.5, abs=3 * tail.stderr)
    assert tail.n_tail > count / 10


def test_an_exponential_tail_is_told_apart():
    values = np.random.default_rng(1).geometric(0.2, 5000)
    assert ha.fit_power_law(values, xmin=2).favours == "exponential"


@pytest.mark.parametrize(
    ("values", "xmin", "cause"),
    [
        ([0, 2, 2], None, "two different values"),
        ([1, 2, 3], 3, "two different values from 3"),
        ([1.5, 2], None, "whole numbers"),
        ([1, 2], 0, "xmin = 0"),
        ([10**6, 10**6 + 1], None, "too close together"),
    ],
)
def test_bad_input(values, xmin, cause):
    with pytest.raises(ValueError, match=cause):
        ha.fit_power_law(values, xmin=xmin)

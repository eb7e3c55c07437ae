from dataclasses import replace

import numpy as np
import pytest
from support.naive_varying import NaiveVarying

import hyperagents as ha
from hyperagents.inference.data.observation import observe
from hyperagents.inference.likelihoods.varying import VaryingLikelihood

SHAPES = {
    "two time scales": ha.VaryingHawkes(2, 3, 10, K2=0.2, beta2=0.5),
    "trend": ha.VaryingHawkes(2, 0.4, 1, trend=[1, 4, 2], trend_times=[10, 25, 70]),
    "cycle": ha.VaryingHawkes(2, 0.4, 1, cycle=[3, 1, 2], period=7, phase=0.3),
    "all": ha.VaryingHawkes(
        *(2, 3, 10, [1, 4, 2], [0, 25, 60], [3, 1, 2], 7, 0.3, [1, 2], 1, 0, [2, 1], 25, -3),
        K2=0.2,
        beta2=0.5,
    ),
}


@pytest.mark.parametrize("arrivals", SHAPES.values(), ids=SHAPES)
def test_it_equals_the_direct_sum(arrivals):
    times, naive = arrivals.simulate(until=60, rng=1), NaiveVarying(arrivals)
    direct = sum(np.log(naive.intensity(time, times)) for time in times[times >= 5])
    ours = ha.log_likelihood(times, arrivals=arrivals, start=5, end=60)
    assert ours == pytest.approx(direct - naive.integral(5, 60, times), rel=1e-10)
    likelihood = VaryingLikelihood.of(observe(times, 5, 60, None, 0), arrivals)
    assert likelihood(likelihood.values_of(arrivals)) == pytest.approx(ours, rel=1e-10)


def test_an_event_at_a_level_of_zero_is_impossible():
    arrivals = ha.VaryingHawkes(1, cycle=[1, 0], period=7)
    assert ha.log_likelihood([1, 5.0], arrivals=arrivals, start=0, end=7) == -np.inf


def test_knots_outside_the_window_are_refused():
    with pytest.raises(ValueError, match="says nothing about some of trend_times"):
        ha.fit(np.arange(500.0, 600), arrivals=SHAPES["trend"])


@pytest.mark.parametrize("arrivals", SHAPES.values(), ids=SHAPES)
def test_its_derivatives_are_those_of_its_values(arrivals):
    observed = observe(arrivals.simulate(until=60, rng=1), 5, 60, None, 0)
    likelihood = VaryingLikelihood.of(observed, arrivals)
    values = likelihood.values_of(arrivals)
    gradient, hessian = likelihood.slope(values)
    for place, name in enumerate(likelihood.axes):
        up, down = (values | {name: values[name] + step} for step in (1e-5, -1e-5))
        rise = (likelihood(up) - likelihood(down)) / 2e-5
        bends = (likelihood.slope(up).gradient - likelihood.slope(down).gradient) / 2e-5
        assert gradient[place] == pytest.approx(rise, abs=1e-4)
        assert hessian[place] == pytest.approx(bends, rel=1e-5, abs=1e-4)


def test_a_given_shape_is_fitted_from_bad_values():
    truth = replace(SHAPES["all"], trend_times=(0, 1000, 3000))
    guess = replace(truth, mu=500, K=1e-6, beta=1e-3, trend=(1, 1, 1), cycle=(1, 1, 9))
    fit = ha.fit(truth.simulate(until=3000, rng=1), arrivals=guess, start=0)
    assert fit.converged
    assert all(abs(fit.params[n] - getattr(truth, n)) < 3 * e for n, e in fit.stderr.items())
    assert fit.arrivals.baseline.levels == pytest.approx(truth.baseline.levels, rel=0.2)
    assert fit.arrivals.cycle == pytest.approx([1.5, 0.5, 1], rel=0.15)

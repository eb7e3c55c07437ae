import numpy as np
import pytest

import hyperagents as ha

VALUES = np.append(np.random.default_rng(1).zipf(2, 5000), [0, 0])


def test_plain_and_cumulative():
    plain, cumulative = ha.distribution(VALUES), ha.distribution(VALUES, "cumulative")
    assert plain["value"].tolist() == sorted(set(VALUES))
    assert plain["probability"].tolist() == [(v == VALUES).mean() for v in plain["value"]]
    assert cumulative["probability"].tolist() == [(v <= VALUES).mean() for v in plain["value"]]


def test_log_bins_average_over_whole_numbers_and_so_does_their_theory():
    law = ha.LimitLaw(a=0, b=1, smallest=1)
    table = ha.distribution(VALUES, "log-binned", theory=law)
    assert table["count"].sum() == len(VALUES)
    for row in table.itertuples():
        covered = np.arange(row.first, row.last + 1)
        assert row.probability == pytest.approx(np.isin(VALUES, covered).mean() / len(covered))
        if row.first:
            assert row.theory == pytest.approx((1 / (covered * (covered + 1.0))).mean())


@pytest.mark.parametrize("kind", ["plain", "cumulative", "log-binned"])
def test_no_values(kind):
    assert ha.distribution([], kind).empty


@pytest.mark.parametrize("values", [[1.5], [-1], [np.nan], ["a"]])
def test_only_whole_numbers(values):
    with pytest.raises(ValueError, match="whole numbers"):
        ha.distribution(values)


@pytest.mark.parametrize(("a", "b"), [(0, 1 / 3), (1, 1 / 2), (0, 2 / 3)])
def test_laws_sum_to_one_and_have_their_exponent(a, b):
    law = ha.LimitLaw(a, b)
    assert law.pmf(np.arange(1000)).sum() + law.at_least(1000) == pytest.approx(1)
    assert np.log2(law.pmf(1e6) / law.pmf(2e6)) == pytest.approx(law.exponent, abs=1e-4)

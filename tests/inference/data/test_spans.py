"""Poisson times, however they were rounded, must be spread into Poisson times again."""

import datetime
import zoneinfo
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.checks import LEVEL, shared_data

import hyperagents as ha
from hyperagents.inference.data.observation import observe

MONTH, YEAR = 365.2425 / 12, 365.2425


def poisson(count=4000, start="2011-01-01", end="2019-01-01"):
    first, last = np.array([start, end], "datetime64[s]").astype(int)
    return np.sort(np.random.default_rng(1).integers(first, last, count)).astype("datetime64[s]")


def texts(dates, fine, coarse=None, share=0.15):
    """ISO dates in NumPy's unit `fine`, with a share of them in the unit `coarse`."""
    is_coarse = np.random.default_rng(2).random(len(dates)) < share
    return np.where(is_coarse, *(np.datetime_as_string(dates, u) for u in (coarse or fine, fine)))


def stamps(written):
    return written.astype("datetime64[s]")


def days(dates):
    return np.asarray(dates, "datetime64[s]").astype(float) / 86_400


def from_file(written, folder):
    path = folder / "dates.csv"
    path.write_text(
        "paper,author,date\n" + "".join(f"p{n},a{n},{t}\n" for n, t in enumerate(written))
    )
    return ha.read(path, node="author")


def seen(data, start=None, end=None, resolution=None):
    return observe(data, start, end, resolution, 0)


def assert_poisson(observed):
    shares = (observed.times - observed.start) / observed.duration
    assert stats.kstest(shares, "uniform").pvalue > LEVEL
    assert stats.kstest(np.diff(shares) * len(shares), "expon").pvalue > LEVEL
    for per_bin in (10, 100):
        counts = np.histogram(shares, max(len(shares) // per_bin, 2))[0]
        assert stats.chisquare(counts).pvalue > LEVEL


FORMS = {
    "file": from_file,
    "dates": lambda written, _: stamps(written),
    "days": lambda written, _: days(stamps(written)),
    "seconds": lambda written, _: stamps(written).astype(int),
    "milliseconds": lambda written, _: stamps(written).astype(int) * 1000,
}
DAY_IN = {"seconds": 86_400, "milliseconds": 86_400_000}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("fine", "coarse", "share", "step"),
    [
        ("D", "M", 0.7, MONTH),
        ("D", "Y", 0.15, 1),
        ("D", "M", 0.15, 1),
        ("M", "Y", 0.15, MONTH),
        ("m", "D", 0.15, 1 / 1440),
        ("s", "D", 0.7, 1),
    ],
)
def test_mixed_precisions(fine, coarse, share, step, form, tmp_path):
    written = texts(poisson(), fine, coarse, share)
    observed, day = seen(FORMS[form](written, tmp_path)), DAY_IN.get(form, 1)
    assert_poisson(observed)
    assert observed.resolution.step == pytest.approx(step * day, rel=1e-3)
    is_coarse = observed.widths > 0.9 * observed.widths.max()
    assert is_coarse.mean() == pytest.approx(share, abs=0.025)
    assert ("read from" if form == "file" else "inferred") in observed.spreading_notes[1]


def test_heaps_of_years_and_of_months_are_told_apart():
    dates = poisson()
    written = np.where(np.arange(4000) % 7, texts(dates, "D", "M", 0.3), texts(dates, "Y"))
    observed = seen(stamps(written))
    assert_poisson(observed)
    assert np.mean(observed.widths > 300) == pytest.approx(1 / 7, abs=0.01)


def test_the_share_of_coarse_dates_may_change_over_time():
    dates = poisson(20_000)
    written = np.where(
        dates < np.datetime64("2014"), texts(dates, "D", "Y", 0.6), texts(dates, "D")
    )
    assert_poisson(seen(stamps(written)))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("stray", ["2011-01-29", "2015-06-02", "2015-06-17", "2018-12-03"])
def test_one_day_among_months(stray, form, tmp_path):
    observed = seen(FORMS[form](np.append(texts(poisson(), "M"), stray), tmp_path))
    assert_poisson(observed)
    assert observed.resolution.step == pytest.approx(MONTH * DAY_IN.get(form, 1), rel=1e-3)


@pytest.mark.parametrize("share", [1, 0.7])
@pytest.mark.parametrize(
    ("unit", "origin"), [(1, -10_957), (1 / 365.25, 1970), (24, -5e5), (np.pi, 0.3)]
)
def test_months_in_any_unit_and_origin(unit, origin, share):
    observed = seen(days(stamps(texts(poisson(), "D", "M", share))) * unit + origin)
    assert_poisson(observed)
    assert observed.resolution.step == pytest.approx(MONTH * unit, rel=1e-3)


def test_months_from_another_origin_have_no_heap_of_years():
    months = days(stamps(texts(poisson(1000), "M")))
    assert all(seen(months - origin).widths.max() < 32 for origin in range(0, 366, 3))


@pytest.mark.parametrize("zone", ["Europe/London", "America/New_York", "Pacific/Auckland"])
@pytest.mark.parametrize(("count", "coarse"), [(200, None), (4000, None), (4000, "Y")])
def test_local_midnights(count, coarse, zone, tmp_path):
    aware = pd.DatetimeIndex(stamps(texts(poisson(count), "D", coarse))).tz_localize(zone)
    utc = aware.tz_convert(None).to_numpy()
    in_file = from_file([date.isoformat() for date in aware], tmp_path)
    for data, day in [(in_file, 1), (aware, 1), (utc, 1), (np.rint(days(utc) * 86_400), 86_400)]:
        observed = seen(data)
        assert_poisson(observed)
        assert observed.resolution.step == day


@pytest.mark.parametrize("knows_zone", [True, False])
def test_the_days_of_clock_changes_last_23_and_25_hours(knows_zone):
    aware = pd.date_range("2021-01-01", "2021-12-31", tz="Europe/Paris").repeat(2)
    hours = seen(aware if knows_zone else aware.tz_convert(None)).widths * 24
    odd = {f"{date:%m-%d}": h for date, h in zip(aware, hours.round(6), strict=True) if h != 24}
    assert odd == {"03-28": 23, "10-31": 25}


def test_heaps_are_sought_in_local_time():
    zone = zoneinfo.ZoneInfo("America/Denver")
    naive = stamps(texts(poisson(), "m", "D")).astype(datetime.datetime)
    dates = [date.replace(tzinfo=zone) for date in naive[::-1]]
    for data in (dates, pd.Series(dates)):
        assert np.mean(seen(data).widths > 0.9) == pytest.approx(0.15, abs=0.02)


@pytest.mark.parametrize("form", ["file", "dates"])
@pytest.mark.parametrize("start", ["2011-09-10", "2017-09-10", "2018-01-20"])
def test_coarse_dates_stay_within_the_range_of_the_data(start, form, tmp_path):
    dates = poisson(start=start, end="2018-04-20")
    observed = seen(FORMS[form](texts(dates, "D", "Y"), tmp_path))
    assert_poisson(observed)
    assert [observed.start, observed.end] == pytest.approx(days(dates[[0, -1]]), abs=3)


def test_a_year_beyond_the_last_day_is_not_clipped(tmp_path):
    written = np.append(texts(poisson(end="2018-04-20"), "D", "Y"), ["2019"] * 100)
    observed = seen(from_file(written, tmp_path))
    assert set(observed.widths) == {1, 365, 366}


def test_a_window_gets_its_share_of_the_coarse_dates():
    written = texts(poisson(20_000), "D", "Y", 0.4)
    observed = seen(stamps(written), "2012-10-01", "2013-02-28")
    assert_poisson(observed)
    assert observed.end == pytest.approx(days("2013-03-01"), abs=1)
    assert observed.n_events == pytest.approx(20_000 * 151 / 2922, rel=0.1)
    assert observed.tied < len(observed.widths) == observed.history.n_events


def test_a_given_resolution_gives_way_to_written_precisions_only(tmp_path):
    written = texts(poisson(), "D", "Y")
    assert set(seen(stamps(written), resolution="week").widths) == {7}
    history = from_file(written, tmp_path)
    assert np.sum(seen(history, resolution="week").widths == 7) == np.sum(
        np.char.str_len(written) > 4
    )
    assert seen(history, resolution=0).history == history


def test_written_precisions_are_spread_once_even_without_ties(tmp_path):
    observed = seen(from_file(["2017", "2018-03-05", "2018-06-13", "2019-02"], tmp_path))
    assert observed.widths.tolist() == [365, 1, 1, 28]
    assert observed.spreading_notes[0].startswith("The dates differ in precision")
    assert observed.spreading_notes[1].startswith("1 event has a precision of 1 year")
    again = seen(observed.history)
    assert (again.history, again.widths, again.spreading_notes) == (observed.history, None, [])


def test_coarse_dates_give_no_false_excitation():
    dates = stamps(texts(poisson(2000), "D", "Y"))

    def gain(**options):
        hawkes, plain = (ha.fit(dates, arrivals=a, **options) for a in ("hawkes", "poisson"))
        return hawkes.log_likelihood - plain.log_likelihood

    assert gain() < 5
    assert gain(resolution="day") > 100


@pytest.mark.parametrize("seed", range(4))
def test_bursts_are_not_taken_for_heaps(seed):
    rng = np.random.default_rng(seed)
    for run in range(25):
        beta, span = 10 ** rng.uniform(-1, 2), 10 ** rng.uniform(1.5, 3.5)
        times = np.floor(ha.Hawkes(100 / span, 0.95 * beta, beta).simulate(events=2000, rng=run))
        for data in (times - times[0], (times + rng.integers(20_000)).astype("datetime64[D]")):
            assert len(seen(data).roundings) == 1


@pytest.mark.parametrize("origin", [0, np.datetime64("2024-01-01")])
def test_aftershocks_from_the_first_of_january_are_not_a_heap(origin):
    delays = 0.01 * (3e4 ** np.random.default_rng(1).random(3000) - 1)  # Omori's law
    assert set(seen(origin + delays.astype(int)).widths) == {1}


def test_a_cycle_that_peaks_at_midnight_is_not_a_heap():
    hours = np.arange(24 * 400)
    counts = np.random.default_rng(1).poisson(np.exp(2 * np.cos(hours * np.pi / 12)))
    assert np.ptp(seen(hours.repeat(counts).astype("datetime64[h]")).widths) == 0


def test_a_steady_beat_is_not_a_lattice():
    times = np.random.default_rng(1).integers(97, 104, 500).cumsum()
    assert seen(np.append(times, times[7])).resolution.step == 1


def test_measles_keeps_its_days():
    assert set(seen(ha.read(shared_data("measles-hagelloch.csv"))).widths) == {1}


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (86_400, 0), (1 / 365.25, 1970)])
def test_nber_months_are_found_in_plain_numbers(unit, origin):
    months = pd.read_csv(shared_data("nber-papers.csv")).groupby("paper")["date"].first()
    dates = months.to_numpy().astype("datetime64[M]")
    observed = seen(days(dates) * unit + origin)
    assert observed.resolution.step == pytest.approx(MONTH * unit, rel=1e-3)
    assert (observed.times - origin) / unit == pytest.approx(seen(dates).times, abs=1)


@pytest.mark.parametrize("end", [None, 40, 40.5])
def test_a_uniform_grid_gets_one_uniform_draw_an_event(end):
    times = np.sort(np.random.default_rng(1).integers(0, 100, 500))
    kept = times[times <= (end or 100)]
    expected = np.sort(kept + np.random.default_rng(7).random(len(kept)))
    observed = observe(times, None, end, None, 7)
    assert np.floor(observed.times).tolist() == kept.tolist()
    assert observed.times.tolist() == expected.tolist()
    assert observed.end == max(expected[-1], end or 0)


def test_the_window_ends_where_the_record_does():
    model = ha.GrowthModel(ha.Teams(), ha.Poisson(0.5), rng=1)
    model.grow(until=300)
    history, last = model.history, model.history.times[-1]
    assert last < seen(history).end == 300
    assert seen(replace(history, end=np.inf)).end == seen(replace(history, end=5)).end == last
    observed = seen(replace(history, event_times=history.event_times // 200 * 200))
    assert 300 < observed.end == observed.times[-1] < 400

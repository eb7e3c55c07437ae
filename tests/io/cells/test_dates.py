import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.data_files import read_text

import hyperagents as ha
from hyperagents.core.dates import PRECISIONS, iso_dates
from hyperagents.inference.data.ties import spread


def read(*dates, **options):
    return ha.read(pd.DataFrame({"date": dates}), **options)


@pytest.mark.parametrize(
    ("date", "utc", "precision", "offset"),
    [
        ("1066-10-14", "1066-10-14", "day", 0),
        ("14 October 1066", "1066-10-14", "day", 0),
        ("14/10/1066 9:05", "1066-10-14T09:05:00Z", "minute", 0),
        ("Sept. 3rd, 2019", "2019-09-03", "day", 0),
        ("March 2019", "2019-03-01", "month", 0),
        ("2019-03-01T10:00-03:30", "2019-03-01T13:30:00Z", "minute", -210),
        ("Mon, 6 Jan 2014 08:39:00 -0800 (PST)", "2014-01-06T16:39:00Z", "second", -480),
        ("Wed Oct 10 20:19:24 +0000 2018", "2018-10-10T20:19:24Z", "second", 0),
        ("Fri Jan 31 10:00:00 2020", "2020-01-31T10:00:00Z", "second", 0),
        ("10:00 31/01/2020", "2020-01-31T10:00:00Z", "minute", 0),
        ("Jan 31, 2020 at 10:00", "2020-01-31T10:00:00Z", "minute", 0),
        ("20240131T101500Z", "2024-01-31T10:15:00Z", "second", 0),
        ("20240131101500", "2024-01-31T10:15:00Z", "second", 0),
        (pd.Timestamp("2019-03-01", tz="Asia/Tokyo"), "2019-02-28T15:00:00Z", "day", 540),
        (datetime.date(1500, 1, 2), "1500-01-02", "day", 0),
    ],
)
def test_a_date_keeps_its_precision_and_its_zone(date, utc, precision, offset):
    history = read(date)
    assert iso_dates(history.times).tolist() == [utc]
    assert (PRECISIONS[history.date_precisions[1]], history.utc_offsets[1]) == (precision, offset)


def test_a_year_differs_from_its_first_day():
    history = read("2020", "2019-01-01", "2019")
    assert history.times.tolist() == [17_897, 17_897, 18_262]
    assert [PRECISIONS[p] for p in history.date_precisions[1:]] == ["day", "year", "year"]
    assert len(history.at(event=1).date_precisions) == 2


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.datetimes(datetime.datetime(1000, 1, 2), datetime.datetime(9999, 1, 1)),
    st.integers(-720, 840),
    st.sampled_from(["%d %b %Y %H:%M:%S %z", "%A, %B %d, %Y %I:%M:%S %p %z", "%Y/%m/%d %X%z"]),
)
def test_dates_agree_with_python(moment, offset, form):
    zone = datetime.timezone(datetime.timedelta(minutes=offset))
    moment = moment.replace(microsecond=0, tzinfo=zone)
    history = read(moment.strftime(form))
    assert history.times[0] * 86_400 == pytest.approx(moment.timestamp(), abs=1e-3)
    assert history.utc_offsets[1] == offset


@pytest.mark.parametrize(
    "date", ["01/02/24", "2024-01-31 25:00", "2024-01-31 10:00 EST", "Mayhem 2020", "2019-Q1"]
)
def test_what_is_no_known_date_is_refused(date):
    with pytest.raises(ValueError, match=r"is not a date of a known form.*date_format"):
        read(date)


def test_a_format_may_leave_out_the_time_of_day():
    history = read("01/02/24", "01/02/24 6:00", date_format="%d/%m/%y")
    assert iso_dates(history.times).tolist() == ["2024-02-01T00:00:00Z", "2024-02-01T06:00:00Z"]
    assert read("1.2.24 06h", date_format="%d.%m.%y %Hh").times[0] == history.times[1]


@pytest.mark.parametrize(("unit", "ticks"), [("s", 1), ("ms", 10**3), ("ns", 10**9)])
def test_unix_times(unit, ticks):
    history = read(1_577_880_000 * ticks, time_unit=unit)
    assert iso_dates(history.times).tolist() == ["2020-01-01T12:00:00Z"]
    with pytest.raises(ValueError, match="outside the years"):
        read(1e12 * ticks, time_unit=unit)


def test_names_and_precisions_follow_their_events_when_ties_are_spread(tmp_path):
    rows = [f"p{n},{n},N{n},{'2019' if n % 2 else '2019-01-01'}\n" for n in range(20)]
    history = read_text(tmp_path, "paper,user_id,user,date\n" + "".join(rows), node="user_id")
    moved, _ = spread(history, history.times, np.ones(20), np.random.default_rng(1))
    order = moved.node_ids.astype(int)
    assert order.tolist() != sorted(order)
    assert moved.node_names.tolist() == [f"N{n}" for n in order]
    assert moved.date_precisions[1:].tolist() == [0 if n % 2 else 2 for n in order]


def test_a_pickle_from_before_names_and_precisions_still_opens():
    history = read("2019-01-01", "2019-01-02")
    for name in ("node_names", "date_precisions", "utc_offsets"):
        del vars(history)[name]
    copy = pickle.loads(pickle.dumps(history))
    assert (copy.at(event=1).n_events, copy.date_precisions, len(copy.nodes())) == (1, None, 0)

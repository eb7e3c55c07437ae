"""What each chart shows. `app/static/chart.js` and `figures/chart.py` paint it."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hyperagents.analysis.distributions import tabulate
from hyperagents.analysis.theory import LimitLaw
from hyperagents.arrivals import Arrivals, arrivals_of
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, NODES
from hyperagents.core.tables import Floats
from hyperagents.scenes.calendar import Calendar
from hyperagents.scenes.colours import SIDE_COLOURS, SLATE

_WINDOW_EVENTS, _MOST_TICKS, _RATE_BINS = 100, 1000, 24
_CURVE_POINTS = 60


class Series(NamedTuple):
    kind: str  # points, squares, line, dashes or ticks
    x: Any
    y: Any
    colour: str
    label: str = ""
    lane: int = 0  # of ticks


class Axis(NamedTuple):
    low: float
    high: float
    label: str = ""
    log: bool = False
    whole: bool = False
    ticks: Sequence[tuple[float, str]] | None = None  # None leaves them to the painter


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    rises: bool = False  # so that its key goes to the upper left


def axis(low: float, high: float, label: str = "", **options: Any) -> Axis:
    high = high if high > low else low + max(1, abs(low) * 1e-9)
    return Axis(float(low), float(high), label, **options)


def time_axis(start: float, end: float, calendar: Calendar) -> Axis:
    plain = axis(start, end, "date" if calendar.is_dated else "time")
    return plain._replace(ticks=calendar.ticks(*plain[:2])) if calendar.data else plain


def distribution_chart(
    kind: int, tallies: Sequence[pd.Series], laws: Sequence[LimitLaw | None], scale: str
) -> Chart:
    """Points for each run, and a line for each law that is known."""
    is_log = scale == "log-log"
    filled = [counts.index for counts in tallies if len(counts)]
    largest = max([9, *(values.max() for values in filled)])
    bins = "log-binned" if is_log or largest > 400 else "plain"
    points: list[Series] = []
    curves: list[Series] = []
    least = 0.01
    for side, (counts, law) in enumerate(zip(tallies, laws, strict=True)):
        colour, table = SIDE_COLOURS[side], tabulate(counts, bins, bins_a_decade=10)
        shown = table["value"].to_numpy() > (0 if is_log else -1)
        values, shares = (
            table[column].to_numpy(float)[shown] for column in ("value", "probability")
        )
        least = min(least, shares.min(initial=1))
        label = f"largest {counts.index.max():,}" if len(counts) else ""
        if 0 in counts.index:
            label += f"; {counts[0] / counts.sum():.0%} {'alone' if kind == NODES else 'empty'}"
        points.append(Series(("points", "squares")[side], values, shares, colour, label))
        if law is not None and law not in laws[:side]:
            is_shared = all(other == law for other in laws)
            tail = f", γ = {law.exponent:.3g}" if is_shared and math.isfinite(law.exponent) else ""
            label, colour = "" if curves else f"theory{tail}", SLATE if is_shared else colour
            curves.append(Series("line", *_theory(law, _rounded_up(largest), bins), colour, label))
    title, count = ("Degrees, P(k)", "degree k") if kind == NODES else ("Sizes, P(s)", "size s")
    smallest = 1 if any(values.min() < 2 for values in filled) else 2
    if is_log:
        x = axis(0.85 * smallest, 1.2 * largest, count, log=True)
    else:
        x = axis(0, 1.05 * largest, count, whole=True)
    y = axis(10 ** math.floor(math.log10(least) - 0.1), 1.3, "share", log=True)
    return Chart(title, x, y, curves + points)


def _rounded_up(value: int) -> int:
    """So that a curve stays the same from one event to the next."""
    return 2 ** math.ceil(math.log2(value))


@functools.lru_cache(64)
def _theory(law: LimitLaw, largest: int, bins: str) -> tuple[Floats, Floats]:
    values = np.unique(np.geomspace(1, 1.5 * largest, 400).astype(int))
    table = tabulate(pd.Series(1, values), bins, theory=law, bins_a_decade=10)
    x, y = (table[column].to_numpy(float) for column in ("value", "theory"))
    return x[y > 1e-30], y[y > 1e-30]


def intensity_chart(histories: Sequence[History], calendar: Calendar) -> Chart:
    """The rate over the latest hundred events or so, with a tick for each.

    Data has its rate counted, from its start on: its latest events may all share one date.
    """
    now = max(history.end for history in histories)
    starts = [h.event_times[max(0, h.n_events - _WINDOW_EVENTS)] for h in histories]
    is_same_time = all(history.end == now for history in histories)
    start = histories[0].start if calendar.data else max(starts) if is_same_time else min(starts)
    series, top = [], 0.0
    for side, history in enumerate(histories):
        times, end = history.times[np.searchsorted(history.times, start) :], max(start, history.end)
        arrivals = None if calendar.data else arrivals_of(history)
        if arrivals is None:
            at, rate = _counted_rate(times, axis(start, end))
        else:
            at, rate = _intensity(arrivals, history, times[-_MOST_TICKS:], start, end)
        top, ticks = (
            max(top, rate.max(initial=0)),
            times if len(times) <= _MOST_TICKS else times[:0],
        )
        series.append(Series("line", at, rate, SIDE_COLOURS[side]))
        series.append(Series("ticks", ticks, ticks[:0], SIDE_COLOURS[side], lane=side))
    top, unit = 1.1 * top or 1, "per day" if calendar.is_dated else "rate"
    y = axis(-0.16 * len(histories) * top, top, unit)
    return Chart("Rate and events", time_axis(start, now, calendar), y, series)


def _counted_rate(times: Floats, span: Axis) -> tuple[Floats, Floats]:
    edges = np.unique(np.linspace(span.low, span.high, _RATE_BINS + 1))
    counts = np.diff([0, *np.searchsorted(times, edges[1:], "right")])
    return edges.repeat(2)[1:-1], (counts / np.diff(edges)).repeat(2)


def _intensity(
    arrivals: Arrivals, history: History, times: Floats, start: float, now: float
) -> tuple[Floats, Floats]:
    jumps = [times, np.nextafter(times, math.inf)] if arrivals.memory else []
    at = np.union1d(np.linspace(start, now, 2 * _CURVE_POINTS), jumps)
    remembered = np.searchsorted(history.times, start - arrivals.memory)
    return arrivals.intensity_curve(at, history.times[remembered:])


def counts_chart(histories: Sequence[History], calendar: Calendar) -> Chart:
    series = []
    for side, history in enumerate(histories):
        events = np.arange(0, history.n_events, _rounded_up(history.n_events // _CURVE_POINTS + 1))
        events = np.append(events, [history.n_events] * 2)
        times = np.append(history.event_times[events[:-1]], history.end)
        cuts = np.searchsorted(history.endings.time, times, "right")
        stretches = np.split(history.endings.kind, cuts)[:-1] if history.endings else []
        for style, label, kind in (("line", "nodes", NODES), ("dashes", "hyperedges", HYPEREDGES)):
            retired = np.cumsum([np.count_nonzero(kinds == kind) for kinds in stretches] or 0)
            alive = history.totals(kind)[events] - retired
            series.append(Series(style, times, alive, SIDE_COLOURS[side], label * (side == 0)))
    top = max(4, *(np.max(one.y) for one in series))
    x = time_axis(min(h.start for h in histories), max(h.end for h in histories), calendar)
    return Chart("Growth", x, axis(0, 1.08 * top, "number", whole=True), series, rises=True)

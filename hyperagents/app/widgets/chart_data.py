"""What each chart shows. `static/chart.js` draws it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hyperagents.analysis.distributions import tabulate
from hyperagents.analysis.theory import LimitLaw
from hyperagents.app.widgets.assets import packed
from hyperagents.app.widgets.colours import SIDE_COLOURS, SLATE
from hyperagents.arrivals import arrivals_of
from hyperagents.core.history import History
from hyperagents.core.log import HYPEREDGES, NODES

_WINDOW_EVENTS = 100
_CURVE_POINTS = 120


@dataclass(frozen=True)
class Series:
    kind: str  # points, squares, line, dashes or ticks
    x: ArrayLike
    y: ArrayLike
    colour: str
    label: str = ""
    lane: int = 0  # of ticks


def chart(title: str, series: Sequence[Series], x: dict, y: dict) -> dict[str, Any]:
    drawn = [vars(s) | {"x": packed(s.x, float), "y": packed(s.y, float)} for s in series]
    stamp = hash((title, *x.values(), *y.values(), *(tuple(s.values()) for s in drawn)))
    return {"title": title, "x": x, "y": y, "series": drawn, "stamp": str(stamp)}


def axis(low: float, high: float, *, log: bool = False, whole: bool = False) -> dict[str, Any]:
    high = high if high > low else low + max(1, abs(low) * 1e-9)
    return {"low": float(low), "high": float(high), "log": log, "whole": whole}


def distribution_chart(
    title: str, tallies: Sequence[pd.Series], laws: Sequence[LimitLaw | None], scale: str
) -> dict[str, Any]:
    """Points for each run, and a line for each law that is known."""
    is_log = scale == "log-log"
    filled = [counts.index for counts in tallies if len(counts)]
    largest = max([9, *(values.max() for values in filled)])
    kind = "log-binned" if is_log or largest > 400 else "plain"
    everywhere = np.unique(np.geomspace(1, 1.5 * largest, 400).astype(int))
    points: list[Series] = []
    curves: list[Series] = []
    least = 0.01
    for side, (counts, law) in enumerate(zip(tallies, laws, strict=True)):
        colour, table = SIDE_COLOURS[side], tabulate(counts, kind, bins_a_decade=10)
        table = table[table["value"] > 0] if is_log else table
        least = min(least, table["probability"].min()) if len(table) else least
        zeros = f"{counts[0] / counts.sum():.0%} at 0" if is_log and 0 in counts.index else ""
        points.append(
            Series(("points", "squares")[side], table["value"], table["probability"], colour, zeros)
        )
        if law is not None and law not in laws[:side]:
            theory = tabulate(pd.Series(1, everywhere), kind, theory=law, bins_a_decade=10)
            theory = theory[theory["theory"] > 1e-30]
            is_shared = all(other == law for other in laws)
            tail = f", γ = {law.exponent:.3g}" if is_shared and math.isfinite(law.exponent) else ""
            label = "" if curves else f"theory{tail}"
            curves.append(
                Series(
                    "line", theory["value"], theory["theory"], SLATE if is_shared else colour, label
                )
            )
    smallest = 1 if any(values.min() < 2 for values in filled) else 2
    x = (
        axis(0.85 * smallest, 1.2 * largest, log=True)
        if is_log
        else axis(0, 1.05 * largest, whole=True)
    )
    return chart(
        title, curves + points, x, axis(10 ** math.floor(math.log10(least) - 0.1), 1.3, log=True)
    )


def intensity_chart(histories: Sequence[History]) -> dict[str, Any]:
    """The rate over the latest hundred events or so, with a tick for each."""
    now = max(history.end for history in histories)
    start = max(h.event_times[max(0, h.n_events - _WINDOW_EVENTS)] for h in histories)
    series, top = [], 0.0
    for side, history in enumerate(histories):
        times = history.times[np.searchsorted(history.times, start) :][-5000:]
        at, rate = _intensity(history, times, start, now)
        top = max(top, rate.max(initial=0))
        series.append(Series("line", at, rate, SIDE_COLOURS[side]))
        series.append(Series("ticks", times, (), SIDE_COLOURS[side], lane=side))
    top = 1.1 * top or 1
    return chart(
        "Intensity and events", series, axis(start, now), axis(-0.16 * len(histories) * top, top)
    )


def _intensity(history: History, times: np.ndarray, start: float, now: float) -> tuple[Any, Any]:
    if (arrivals := arrivals_of(history)) is None:
        span = axis(start, now)
        edges = np.unique(np.linspace(span["low"], span["high"], 21))
        counts, _ = np.histogram(times, edges)
        return edges.repeat(2)[1:-1], (counts / np.diff(edges)).repeat(2)
    jumps = [times, np.nextafter(times, math.inf)] if arrivals.memory else []
    at = np.union1d(np.linspace(start, now, _CURVE_POINTS), jumps)
    remembered = np.searchsorted(history.times, start - arrivals.memory)
    return arrivals.intensity_curve(at, history.times[remembered:])


def counts_chart(histories: Sequence[History]) -> dict[str, Any]:
    series = []
    for side, history in enumerate(histories):
        events = np.unique(np.linspace(0, history.n_events, _CURVE_POINTS).astype(int))
        times = np.append(history.event_times[events], history.end)
        events = np.append(events, events[-1])
        cuts = np.searchsorted(history.endings.time, times, "right")
        stretches = np.split(history.endings.kind, cuts)[:-1] if history.endings else []
        for style, label, kind, totals in (
            ("line", "nodes", NODES, history.nodes_after),
            ("dashes", "hyperedges", HYPEREDGES, history.hyperedges_after),
        ):
            retired = np.cumsum([np.count_nonzero(kinds == kind) for kinds in stretches] or 0)
            series.append(
                Series(
                    style, times, totals[events] - retired, SIDE_COLOURS[side], label * (side == 0)
                )
            )
    top = max(4, *(np.max(s.y) for s in series))
    x = axis(min(h.start for h in histories), max(h.end for h in histories))
    return chart("Counts", series, x, axis(0, 1.08 * top, whole=True)) | {"rises": True}

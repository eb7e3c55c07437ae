"""Cycles to try: those asked for, the calendar's, and the sharp lines of the periodogram."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from hyperagents.arrivals.baseline import Baseline, Cycle
from hyperagents.arrivals.varying import CYCLE_SUFFIXES
from hyperagents.core.dates import DAYS_IN
from hyperagents.core.parameters import Parameter, choose, show
from hyperagents.core.tables import Floats
from hyperagents.inference.choosing.periodogram import Periodogram
from hyperagents.inference.data.observation import Observation

MOST_CYCLES = len(CYCLE_SUFFIXES)
MOST_PERIODS = 200_000  # in the window
_FEWEST_PERIODS, _FEWEST_GUESSED_PERIODS = 2, 4
_CELLS = 1680  # of a folded period
_STEPS = (2, 3, 4, 6, 7, 12, 14, 24, 28, 48)  # each divides the cells
_STEPS_OF_A_WEEK = (7, 14, 28)
_MOST_PIECES = 10**6
_DETAIL = 6
_SAMPLED_PERIODS = 49
_LINE_BY_CHANCE = 0.05
_SPREAD_PARTS = 8  # of the window, for a rough trend under the periodogram
_LEAST_START = 0.01


class Proposal(NamedTuple):
    cycle: Cycle
    n_parameters: int
    gain: float  # in log-likelihood, allowing for the noise of bursts


def cycles_to_try(observed: Observation, periods: Sequence[float]) -> list[Proposal]:
    """Those that the counts alone speak for. `periods` are tried in any case, and no others."""
    found: list[Proposal] = []
    spectrum = _spectrum(observed, found)
    for period, steps in [(one, _STEPS) for one in sorted(periods)] or _calendar(observed):
        proposal = _folded(observed, period, found, spectrum, steps)
        if periods or (_merit(observed, proposal) > 0 and len(found) < MOST_CYCLES):
            found.append(proposal)
    while not periods and len(found) < MOST_CYCLES:
        spectrum = _spectrum(observed, found) if found else spectrum
        line = spectrum.sharpest_line()
        if line is None or line.p_value > _LINE_BY_CHANCE or not fits_window(observed, line.period):
            break
        if any(math.isclose(line.period, one.cycle.period, rel_tol=0.02) for one in found):
            break  # that cycle changes slowly, as it does with daylight saving
        proposal = _sharpened(observed, line.period, found, spectrum)
        if _merit(observed, proposal) <= 0:
            break
        found.append(proposal)
    return found


def given_periods(period: Any, observed: Observation) -> list[float]:
    """From a number, a unit of dates, a list of those, or None."""
    listed = (
        []
        if period is None
        else period
        if isinstance(period, list | tuple | np.ndarray)
        else [period]
    )
    if len(listed) > MOST_CYCLES:
        raise ValueError(f"period names {len(listed)} cycles, and may name {MOST_CYCLES}.")
    periods = []
    for one in listed:
        if isinstance(one, str) and observed.is_dated:
            periods.append(DAYS_IN[choose("period", one, DAYS_IN)])
        else:
            periods.append(Parameter(positive=True).check("period", one))
        if not fits_window(observed, periods[-1]):
            raise ValueError(
                f"period = {show(one)} doesn't suit this data. The window must hold from "
                f"{_FEWEST_PERIODS} to {MOST_PERIODS:,} periods, and a period at least two steps "
                "of rounded times."
            )
    return list(dict.fromkeys(periods))


def fits_window(observed: Observation, period: float) -> bool:
    periods = observed.duration / period
    return _FEWEST_PERIODS <= periods <= MOST_PERIODS and period >= 1.99 * observed.finest_detail


def _calendar(observed: Observation) -> Iterator[tuple[float, Sequence[int]]]:
    """Periods, with their numbers of steps. Plain numbers are often days, seconds or ms."""
    fewest = _FEWEST_PERIODS if observed.is_dated else _FEWEST_GUESSED_PERIODS
    for unit in ("day",) if observed.is_dated else ("day", "second", "millisecond"):
        for name, steps in (("day", _STEPS), ("week", _STEPS_OF_A_WEEK), ("year", _STEPS)):
            period = DAYS_IN[name] * round(1 / DAYS_IN[unit])
            if fits_window(observed, period) and observed.duration >= fewest * period:
                yield period, steps


def _merit(observed: Observation, proposal: Proposal) -> float:
    return proposal.gain - proposal.n_parameters * math.log(observed.n_events) / 2


def _shape(found: list[Proposal]) -> Baseline:
    return Baseline.flat(tuple(proposal.cycle for proposal in found))


def _spectrum(observed: Observation, found: list[Proposal]) -> Periodogram:
    def expected(edges: Floats, counts: Floats) -> Floats:
        shape = _shape(found).integrals(edges) if found else np.diff(edges)
        places = np.arange(len(counts)) * _SPREAD_PARTS / len(counts)
        parts = places.astype(int)
        exposures = np.bincount(parts, shape)
        rates = np.bincount(parts, counts) / np.where(exposures > 0, exposures, 1)
        return shape * np.interp(places - 0.5, np.arange(len(rates)), rates)

    return Periodogram(observed, expected)


def _sharpened(
    observed: Observation, period: float, found: list[Proposal], spectrum: Periodogram
) -> Proposal:
    """Folding knows a period better than its line does. A round one is taken if it does as well."""
    drift = period**2 / observed.duration  # the change that shifts the last period by a whole one
    for width in (0.04, 0.012, 0.004):
        trials = (period + way * width * drift for way in (-2, -1, 0, 1, 2))
        proposals = (_folded(observed, trial, found, spectrum, _STEPS) for trial in trials)
        best = max(proposals, key=lambda proposal: _merit(observed, proposal))
        period = best.cycle.period
    for digits in (1, 2, 3):
        if abs((rounded := float(f"{period:.{digits}g}")) - period) < 0.2 * drift:
            plain = _folded(observed, rounded, found, spectrum, _STEPS)
            if _merit(observed, plain) > _merit(observed, best) - 2:
                best = plain
                break
    return best._replace(n_parameters=best.n_parameters + 1)


def _folded(
    observed: Observation,
    period: float,
    found: list[Proposal],
    spectrum: Periodogram,
    choices: Sequence[int],
) -> Proposal:
    """The number of steps and the phase that do best, on the whole periods of the window."""
    periods = math.floor(observed.duration / period)
    origin = observed.start
    times = observed.times_off_grid
    times = times[: np.searchsorted(times, origin + periods * period)]
    cells = ((times - origin) * (_CELLS / period)).astype(np.int64) % _CELLS
    counts = np.bincount(cells, minlength=_CELLS)
    exposures = np.ones(_CELLS)
    if found:
        sampled = np.unique(np.linspace(0, periods - 1, _SAMPLED_PERIODS).round())
        moments = origin + period * (sampled[:, None] + (np.arange(_CELLS) + 0.5) / _CELLS)
        exposures = np.maximum(_shape(found).at(moments).mean(axis=0), 1e-9)
    exposures *= max(len(times), 1) / exposures.sum()
    # Twice round, so that a step may begin anywhere
    counted, exposed = (np.append(0, np.tile(one, 2).cumsum()) for one in (counts, exposures))

    # The steps' detail stands against the noise of shorter time scales than the period's.
    noise = spectrum.noise_at(period / _DETAIL)

    def best_with(steps: int) -> Proposal:
        width = _CELLS // steps
        edges = np.arange(width)[:, None] + width * np.arange(steps + 1)
        seen, expected = np.diff(counted[edges]), np.diff(exposed[edges])
        gains = special.xlogy(seen, seen / expected).sum(axis=1)
        shift = gains.argmax()
        levels = np.maximum(seen[shift] / expected[shift], _LEAST_START)
        cycle = Cycle(levels, period, origin + period * shift / _CELLS)
        return Proposal(cycle, steps, gains[shift] / noise)  # the levels but one, and the phase

    most = min(1.01 * period / (observed.finest_detail or 1e-300), _MOST_PIECES / periods)
    proposals = (best_with(steps) for steps in choices if steps <= max(most, choices[0]))
    return max(proposals, key=lambda proposal: _merit(observed, proposal))

"""The sharpest line in the spectrum of what a model leaves unexplained."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import fft

from hyperagents.core.tables import Floats
from hyperagents.inference.data.observation import Observation

FEWEST_PERIODS = 8  # a slower cycle can't be told from a trend by its line
_FEWEST_BINS, _MOST_BINS = 2**12, 2**19
_PADDING = 2
_NEIGHBOURS = 32 * _PADDING  # the ordinates whose median gives the noise


class Line(NamedTuple):
    period: float
    amplitude: float  # as a share of the mean rate
    height: float  # its power, over that of the noise around it
    p_value: float  # that noise gives one as high at any frequency, if its level is known


class Periodogram:
    """Of the counts less what `expected` gives for the edges of their bins."""

    def __init__(self, observed: Observation, expected: Callable[[Floats, Floats], Floats]) -> None:
        """`expected` takes the edges and the counts."""
        bins = int(
            np.clip(2 ** math.ceil(math.log2(4 * observed.n_events)), _FEWEST_BINS, _MOST_BINS)
        )
        if observed.finest_detail * bins > observed.duration:
            bins = max(int(observed.duration / observed.finest_detail), 2)
        edges = np.linspace(observed.start, observed.end, bins + 1)
        before = np.searchsorted(observed.times_off_grid, edges[1:-1])
        counts = np.diff(before, prepend=0, append=observed.n_events)
        self._observed, self._length = observed, fft.next_fast_len(_PADDING * bins, real=True)
        self._frequency = bins / self._length / observed.duration  # of the first ordinate
        waves = fft.rfft(counts - expected(edges, counts), self._length)
        self._power = (waves.real**2 + waves.imag**2) / observed.n_events  # 1 for Poisson noise
        blocks = np.resize(self._power, (max(len(waves) // _NEIGHBOURS, 1), _NEIGHBOURS))
        self._block_noise = np.maximum(np.median(blocks, axis=1) / math.log(2), 1)

    def noise_at(self, period: float) -> float:
        """By how much counts vary more than Poisson's, on this time scale."""
        return float(self._noise(np.array([1 / period / self._frequency]))[0])

    def sharpest_line(self) -> Line | None:
        ordinates = np.arange(FEWEST_PERIODS * _PADDING, len(self._power) - 1)
        if not len(ordinates):
            return None
        heights = self._power[ordinates] / self._noise(ordinates)
        top, height = ordinates[heights.argmax()], heights.max()
        left, middle, right = np.sqrt(self._power[top - 1 : top + 2])
        bend = 2 * middle - left - right
        shift = float(np.clip((right - left) / (2 * bend), -1, 1)) if bend > 0 else 0.0
        return Line(
            1 / ((top + shift) * self._frequency),
            2 * middle / math.sqrt(self._observed.n_events),
            float(height),
            min(len(ordinates) * math.exp(-height), 1.0),
        )

    def _noise(self, ordinates: np.ndarray) -> Floats:
        return np.interp(
            ordinates / _NEIGHBOURS - 0.5, np.arange(len(self._block_noise)), self._block_noise
        )

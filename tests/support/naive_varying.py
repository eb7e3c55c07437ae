"""The varying Hawkes process, straight from its definition. It reads only the parameters."""

import math

import numpy as np


class NaiveVarying:
    def __init__(self, arrivals):
        values = vars(arrivals)
        self.mu = arrivals.mu
        self.scales = [(values[f"K{s}"], values[f"beta{s}"]) for s in ("", "2", "3", "4")]
        self.cycles = [
            (np.divide(levels, np.mean(levels)), values[f"period{s}"], values[f"phase{s}"])
            for s in ("", "2", "3")
            if (levels := values[f"cycle{s}"])
        ]
        self.knots, levels = arrivals.trend_times or (0, 1), arrivals.trend or (1, 1)
        self.trend = np.divide(levels, np.trapezoid(levels, self.knots) / np.ptp(self.knots))

    def background(self, time):
        rate = self.mu * np.interp(time, self.knots, self.trend)
        for levels, period, phase in self.cycles:
            rate *= levels[int((time - phase) % period / period * len(levels))]
        return rate

    def excitation(self, time, earlier):
        lags = time - np.asarray(earlier)
        return sum(K * np.exp(-beta * lags).sum() for K, beta in self.scales if K)

    def intensity(self, time, times):
        return self.background(time) + self.excitation(time, times[times < time])

    def cuts(self, start, end):
        """The background is linear between these times."""
        cuts = {start, end, *self.knots}
        for levels, period, phase in self.cycles:
            step = period / len(levels)
            numbers = range(math.floor((start - phase) / step), math.ceil((end - phase) / step))
            cuts |= {phase + number * step for number in numbers}
        return np.array(sorted(cut for cut in cuts if start <= cut <= end))

    def integral(self, start, end, times):
        cuts, earlier = self.cuts(start, end), times[times < end]
        middles = (cuts[1:] + cuts[:-1]) / 2
        total = np.diff(cuts) @ [self.background(middle) for middle in middles]
        for K, beta in self.scales:
            fallen = np.exp(-beta * np.maximum(start - earlier, 0)) - np.exp(beta * (earlier - end))
            total += K / beta * fallen.sum()
        return total

    def simulate(self, until, rng):
        """Ogata's thinning, with one bound on the background."""
        bound = self.mu * max(self.trend) * math.prod(max(cycle[0]) for cycle in self.cycles)
        times, time = [], 0.0
        while True:
            highest = bound + self.excitation(time, times)
            time += rng.exponential(1 / highest)
            if time > until:
                return np.array(times)
            if rng.random() * highest < self.background(time) + self.excitation(time, times):
                times.append(time)

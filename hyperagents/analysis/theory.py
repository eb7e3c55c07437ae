"""Exact limit laws of degree and size."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln

from hyperagents.core.tables import Floats


@dataclass(frozen=True)
class LimitLaw:
    """The long-run distribution of items born with `smallest` that gain 1 at rate (a + b·k)/t.

    The master equation gives P(smallest) = 1 / (1 + a + b·smallest), and then
    P(k) = P(k−1)·(a + b·(k−1)) / (1 + a + b·k).

    >>> LimitLaw(a=1, b=0).pmf([1, 2, 3, 4]).tolist()
    [0.0, 0.5, 0.25, 0.125]
    """

    a: float
    b: float
    smallest: int = 2

    @property
    def exponent(self) -> float:
        """The γ of the tail k^−γ. It is infinite where the tail is exponential."""
        return 1 + 1 / self.b if self.b else math.inf

    def pmf(self, values: ArrayLike) -> Floats:
        """The probability of each whole number."""
        k = np.asarray(values, float)
        rate = self.a + self.b * np.maximum(k, self.smallest)
        return (k >= self.smallest) * self.at_least(k) / (1 + rate)

    def at_least(self, values: ArrayLike) -> Floats:
        """The probability of each whole number or a larger one."""
        k = np.maximum(np.asarray(values, float), self.smallest)
        if self.b == 0:
            return (self.a / (1 + self.a)) ** (k - self.smallest)
        shift, tail = self.a / self.b, 1 / self.b
        return np.exp(betaln(k + shift, tail) - betaln(self.smallest + shift, tail))

"""What a likelihood offers to the search for its maximum."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from hyperagents.core.tables import Floats

Values: TypeAlias = Mapping[str, float]

_DIFFERENCE = 1e-3  # the step of a finite difference, in coordinates


class Axis(NamedTuple):
    """The range in which a parameter is sought, and its coordinate log(value / scale).

    Where `lowest` is 0 the coordinate is log(1 + value / scale), so that 0 can be reached. Scales
    come from the data, which makes a search the same in every unit of time.
    """

    scale: float
    lowest: float
    highest: float


class Slope(NamedTuple):
    gradient: Floats
    hessian: Floats


class Likelihood(ABC):
    """A term of the log-likelihood. Terms share no parameters, so each is maximised alone."""

    axes: dict[str, Axis]
    n_events: int

    @abstractmethod
    def __call__(self, values: Values) -> float: ...

    @abstractmethod
    def starts(self, fixed: Values) -> list[Values]:
        """A point on each hill that may be the highest."""

    def slope(self, values: Values) -> Slope | None:
        """Derivatives by all parameters, in the order of `axes`, if there is a formula."""
        return None

    def is_fluke(self, values: Values) -> bool:
        """Whether a peak here rests on a handful of events."""
        return False

    def hidden_hills(self, fixed: Values, floor: float) -> list[Values]:
        """Starts on hills that only rise above `floor`, if at all, once these values are held."""
        return []


class Surface:
    """A log-likelihood over the coordinates of its free parameters. The others keep `values`."""

    def __init__(self, likelihood: Likelihood, values: Values, free: Sequence[str]) -> None:
        self.likelihood, self.free, self._values = likelihood, list(free), values
        axes = np.array([likelihood.axes[name] for name in free], float).reshape(-1, 3)
        self._scale, self._lowest, self._highest = axes.T
        self._shift = self._lowest == 0
        self.low, self.high = self._coordinates(self._lowest), self._coordinates(self._highest)

    def point(self, values: Values) -> Floats:
        numbers = np.array([values[name] for name in self.free], float)
        return self._coordinates(numbers.clip(self._lowest, self._highest))

    def values(self, point: Floats) -> dict[str, float]:
        numbers = np.minimum(self._scale * (np.exp(point) - self._shift), self._highest)
        return {**self._values, **dict(zip(self.free, numbers.tolist(), strict=True))}

    def stretch(self, point: Floats) -> Floats:
        """The derivative of each value by its coordinate, which is also the second derivative."""
        return self._scale * np.exp(point)

    def height(self, point: Floats) -> float:
        return self.likelihood(self.values(point))

    def slope(self, point: Floats, height: float) -> Slope:
        exact = self.likelihood.slope(self.values(point))
        if exact is None:
            return self._differences(point, height)
        free = [list(self.likelihood.axes).index(name) for name in self.free]
        stretch = self.stretch(point)
        gradient = exact.gradient[free] * stretch
        hessian = exact.hessian[free][:, free] * stretch * stretch[:, None]
        return Slope(gradient, hessian + np.diag(gradient))

    def _coordinates(self, numbers: Floats) -> Floats:
        return np.log(numbers / self._scale + self._shift)

    def _differences(self, point: Floats, height: float) -> Slope:
        """Central differences. At a bound they are taken just inside, and extrapolated."""
        centre = point.clip(self.low + _DIFFERENCE, self.high - _DIFFERENCE)
        if (centre != point).any():
            height = self.height(centre)
        steps = np.eye(len(point)) * _DIFFERENCE
        up, down = (np.array([self.height(centre + s) for s in way]) for way in (steps, -steps))
        bends = np.diag(up + down - 2 * height)
        for i, j in itertools.combinations(range(len(point)), 2):
            both = steps[i] + steps[j]
            bend = self.height(centre + both) + self.height(centre - both) - 2 * height
            bends[i, j] = bends[j, i] = (bend - bends[i, i] - bends[j, j]) / 2
        hessian = bends / _DIFFERENCE**2
        return Slope((up - down) / (2 * _DIFFERENCE) + hessian @ (point - centre), hessian)

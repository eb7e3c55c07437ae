"""What a likelihood has to say about its own part of a fit."""

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hyperagents.inference.optimise.search import Peak
    from hyperagents.inference.result import Fit


class Findings:
    """The defaults say nothing. Name a subclass as the likelihood's `findings`.

    Attributes
    ----------
    fit, peaks
        The whole fit, and where the search of this likelihood ended, the best peak first.
    """

    def __init__(self, fit: "Fit", peaks: list["Peak"]) -> None:
        self.fit, self.peaks = fit, peaks

    def sentences(self) -> Iterator[str]:
        """Results in words, which follow the table of estimates."""
        return iter(())

    def notes(self) -> Iterator[str]:
        """What a reader of the estimates must be warned of."""
        return iter(())

    @property
    def fading(self) -> Mapping[str, str]:
        """The parameters that are rates of fading, each with what fades."""
        return self.peaks[0].surface.likelihood.fading

    @property
    def inflation(self) -> float:
        """The factor by which the test behind the intervals runs above chi-squared."""
        return 1.0

    @property
    def unbounded(self) -> Collection[str]:
        """The fitted parameters that could take any value, whatever their profiles show."""
        return ()

    @property
    def branching_interval(self) -> tuple[float, float] | None:
        return None

    @property
    def gain_over_poisson(self) -> float | None:
        return None

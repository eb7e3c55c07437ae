"""Whether a part of a model holds: yes, no or unclear."""

from typing import NamedTuple

REJECTED, DOUBTED = 0.01, 0.05  # p-values
FEWEST_EVENTS = 50  # with fewer, hardly any model would be rejected


class Verdict(NamedTuple):
    answer: str  # "yes", "no" or "unclear"
    reason: str  # with the size of the misfit

    def __str__(self) -> str:
        return f"{self.answer.capitalize()}. {self.reason}"


def show_p(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value > 1e-10 else "p < 1e-10"

"""A loop over an array's elements that is quick at both speeds."""

from collections.abc import Iterable
from typing import Any


def each_place(length: int) -> Iterable[Any]:
    """`range(length)` when compiled. In plain Python it is one slice, and NumPy does the loop."""
    return (slice(length),)


each_place.has_compiled_form = True  # type: ignore[attr-defined]

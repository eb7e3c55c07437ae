"""A beat is one part of an event's explanation."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hyperagents.core.history import History


@dataclass(frozen=True)
class Focus:
    """What the picture singles out, by numbers in the history."""

    tags: Mapping[int, str] = field(default_factory=dict)  # nodes to ring, with their labels
    hyperedges: tuple[int, ...] = ()
    faint: tuple[int, ...] = ()  # hyperedges that stay in sight without being stressed


@dataclass(frozen=True)
class Beat:
    heading: str
    text: str
    rows: int  # the incidences that exist by now
    focus: Focus
    moment: History | None = field(default=None, compare=False)  # to show in place of the present
    before: History | None = field(default=None, compare=False)  # whose chances still hold

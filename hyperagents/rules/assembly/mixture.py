"""The sources and their shares, as the simulator and the likelihood both read them."""

from typing import NamedTuple

import numpy as np

from hyperagents.core.tables import Floats

SOURCES = ("anyone", "active", "partner", "closure", "repeat")
ANYONE, ACTIVE, PARTNER, CLOSURE, REPEAT = range(len(SOURCES))

# A hyperedge with more members is a crowd. It makes no partners, and its members are all found as
# first members are. So no hyperedge costs the square of its size.
LARGEST_TEAM = 32
# `anyone` gets this share on top of its own, so that a search for a member always ends.
LAST_RESORT = 0.001


class Mixture(NamedTuple):
    """Each array of shares sums to 1. A source with a memory has a share for each rate."""

    rates: Floats  # 1/memory, and 0 for an endless one
    first: Floats  # for the first old member: anyone, then active
    later: Floats  # for the others: anyone, active, partner, closure
    repeat: Floats  # no repeat, then repeat
    repeat_with_newcomers: Floats  # the same, for an event that has any


def with_last_resort(shares: Floats) -> Floats:
    """The shares that are drawn from. `anyone` comes first among them."""
    drawn = (1 - LAST_RESORT) * np.asarray(shares, float)
    drawn[0] += LAST_RESORT * np.sum(shares, axis=0)
    return drawn


def as_drawn(shares: Mixture) -> Mixture:
    return shares._replace(
        first=with_last_resort(shares.first), later=with_last_resort(shares.later)
    )

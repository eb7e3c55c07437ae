"""Where the slider of the timeline can stand."""

import math

_MOST_EVEN_STOPS = 300
_ROUND_NUMBERS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)


def timeline_stops(last: int, is_even: bool) -> list[int]:
    """Round numbers of events, few enough that a hand can hit each.

    >>> timeline_stops(1000, True)[:3], timeline_stops(10**6, False)[-12:-9]
    ([0, 5, 10], [80000, 100000, 120000])
    """
    if is_even:
        steps = (size * 10**power for power in range(10) for size in (1, 2, 5))
        return [*range(0, last, next(s for s in steps if last <= s * _MOST_EVEN_STOPS)), last]
    powers = range(math.ceil(math.log10(last)))
    rounded = {round(number * 10**power) for power in powers for number in _ROUND_NUMBERS}
    return [0, *sorted(stop for stop in rounded if stop < last), last]

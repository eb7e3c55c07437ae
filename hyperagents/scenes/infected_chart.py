"""The course of a contagion."""

from collections.abc import Sequence

import numpy as np

from hyperagents.core.attributes.record import AttributeRecord
from hyperagents.core.history import History
from hyperagents.core.log import NODES
from hyperagents.core.tables import Floats
from hyperagents.scenes.calendar import Calendar
from hyperagents.scenes.chart_data import Chart, Series, axis, time_axis
from hyperagents.scenes.colours import SIDE_COLOURS

_POINTS = 50


def state_of(history: History) -> AttributeRecord | None:
    states = (one for one in history.attributes if (one.kind, one.name) == (NODES, "state"))
    return next((one for one in states if "I" in one.labels), None)


def infected_chart(histories: Sequence[History], calendar: Calendar) -> Chart:
    """The share of the living nodes that are infected, from the first change of state on."""
    states = {side: state for side, h in enumerate(histories) if (state := state_of(h))}
    now = max(history.end for history in histories)
    start = min([now, *(time for one in states.values() for time in one.changes.time[:1])])
    series = []
    for side, state in states.items():
        times = np.linspace(min(start, histories[side].end), histories[side].end, _POINTS)
        shares = _shares(histories[side], state, times)
        label = f"now {shares[-1]:.0%}"
        series.append(Series("line", times, shares, SIDE_COLOURS[side], label))
    return Chart("Infected", time_axis(start, now, calendar), axis(0, 1.05, "share"), series)


def _shares(history: History, state: AttributeRecord, times: Floats) -> Floats:
    changes, endings, infected = state.changes, history.endings, state.labels.index("I")
    is_infected, is_alive = state.initial == infected, np.ones(len(state.initial), bool)
    changed, ended = (np.searchsorted(log.time, times, "right") for log in (changes, endings))
    born = history.nodes_after[np.searchsorted(history.times, times, "right")]
    shares = np.zeros(len(times))
    for point in range(len(times)):
        new, gone = (
            slice(ends[point - 1] if point else 0, ends[point]) for ends in (changed, ended)
        )
        is_infected[changes.item[new]] = changes.value[new] == infected
        is_alive[endings.item[gone][endings.kind[gone] == NODES]] = False
        living = is_alive[: born[point]]
        count = np.count_nonzero(is_infected[: born[point]] & living)
        shares[point] = count / max(int(np.count_nonzero(living)), 1)
    return shares

"""Data on the page, beside the model that is fitted to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hyperagents.app.state.fitting import Fitted, fit_side
from hyperagents.app.state.setup import Lesson, Recording, Setup, View
from hyperagents.core.history import History
from hyperagents.core.limits import Stop
from hyperagents.core.origin import describe_reading
from hyperagents.core.parameters import counted

_SECONDS_TO_REPLAY = 120


def replay(data: History, name: str, notes: Sequence[str] = (), address: str = "") -> Setup:
    """The data alone. `address` is the name under which the server knows it, if it does."""
    history = _from_zero(data)
    has_ties = bool((history.times[1:] == history.times[:-1]).any())
    recording = Recording(name, _without_ties(history) if has_ties else history, data)
    speed = min(max(round(data.n_events / _SECONDS_TO_REPLAY), 2), 10_000)
    setup = Setup((recording,), view=View(speed=speed), stop=Stop(until=recording.history.end))
    if data.n_events:
        first, last = map(setup.calendar.show, recording.history.times[[0, -1]])
        summary = f"{counted(data.n_events, 'event')}, from {first} to {last}."
        summary += " Those with the same time are played one by one." * has_ties
    else:
        summary = "The file has no times, so it is shown whole, and nothing can be played."
    text = "\n\n".join(filter(None, [summary, describe_reading(data.metadata), *notes]))
    return replace(setup, lesson=Lesson(address, name, text))


def with_fit(setup: Setup, fitted: Fitted) -> Setup:
    sides = (setup.sides[0], fitted.side) if fitted.side else setup.sides
    return replace(setup, sides=sides, fitted=fitted.side, fit_note=fitted.note, hidden=None)


def beside_its_fit(data: History, name: str) -> Setup:
    setup = replay(data, name, address="data")
    return with_fit(setup, fit_side(data)) if data.n_events else setup


def _without_ties(history: History) -> History:
    """The page finds an event by its time. Ties are spread over the shortest gap in the data."""
    times, firsts, counts = np.unique(history.times, return_index=True, return_counts=True)
    gap = np.diff(times).min() if len(times) > 1 else 1.0
    ranks = np.arange(history.n_events) - firsts.repeat(counts)
    spread = np.append(history.start, history.times + gap * ranks / counts.repeat(counts))
    endings = history.endings
    return replace(
        history,
        event_times=spread,
        endings=endings._replace(time=np.maximum(endings.time, spread[endings.event])),
        end=max(history.end, spread[-1]),
    )


def _from_zero(history: History) -> History:
    """On the clock of the simulation beside it, and with no claim to a rule of its own."""
    start, endings = history.start, history.endings
    return replace(
        history,
        event_times=history.event_times - start,
        endings=endings._replace(time=endings.time - start),
        end=history.end - start,
        metadata={},
    )

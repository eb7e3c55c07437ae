"""A data file on the page, beside the model that is fitted to it."""

import os
import tempfile
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from hyperagents.app import words
from hyperagents.app.state.background import PROCESS_SETTINGS
from hyperagents.app.state.lessons import open_scenario
from hyperagents.app.state.setup import Lesson, Recording, Setup, Side, View
from hyperagents.core.history import History
from hyperagents.core.limits import Stop
from hyperagents.core.origin import describe_reading
from hyperagents.core.parameters import counted

MOST_UPLOAD_BYTES = 15_000_000  # the server takes WebSocket messages of up to 16 MiB
_MOST_UNPACKED_GB = 0.1
_SECONDS_TO_REPLAY = 120


def open_upload(name: str, content: bytes | None) -> Setup:
    """A scenario or a data file from the browser. No code that it names is ever imported."""
    from hyperagents.io.read import ReadWarning

    if content is None or len(content) > MOST_UPLOAD_BYTES:
        raise ValueError(
            f"The page takes files of up to {MOST_UPLOAD_BYTES / 1e6:g} MB. Open a larger one "
            "with: hyperagents app FILE"
        )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, Path(name.replace("\\", "/")).name[-100:].strip(". ") or "file")
        path.write_bytes(content)
        if path.suffix.casefold() == ".toml":
            setup = open_scenario(path, path.stem)
        else:
            with (
                PROCESS_SETTINGS,
                warnings.catch_warnings(record=True, action="always", category=ReadWarning) as seen,
            ):
                history = _read_upload(path)
            notes = [
                str(note.message) for note in seen or [] if issubclass(note.category, ReadWarning)
            ]
            setup = beside_its_fit(history, path.name, notes)
    # Only this tab knows the file, so its address can't name it.
    return replace(setup, lesson=setup.lesson and replace(setup.lesson, name=""))


def _read_upload(path: Path) -> History:
    from hyperagents.io.read import read

    try:
        return read(path, max_gb=_MOST_UNPACKED_GB)
    except ValueError as error:
        # The commands that it offers are for the user's own copy of the file.
        message = str(error).replace(f"{path.parent}{os.sep}", "")
        message = message.replace(f" --max-gb {_MOST_UNPACKED_GB}", "")
        raise ValueError(message.replace("hyperagents inspect ", "hyperagents app ")) from error


def beside_its_fit(history: History, name: str, notes: list[str] | None = None) -> Setup:
    from hyperagents.inference.data.patterns import rules_for
    from hyperagents.inference.fit import fit

    since = f" Time counts days since {words.date(history.start)}." * bool(
        history.metadata.get("dated")
    )
    text = [
        f"{counted(history.n_events, 'event')}, replayed on the left.{since}",
        describe_reading(history.metadata),
        *(notes or []),
    ]
    fitted: tuple[Side, ...] = ()
    try:
        rules = rules_for(history)
        if not rules:
            raise ValueError("No rule takes this data. hyperagents fit says why.")
        result = fit(history, rules[0])
        history = result.history
        # The fit is on the data's own clock, and the page's starts with the data.
        arrivals = result.arrivals.counted_from(history.start)  # type: ignore[union-attr]
        fitted = (Side(result.rule, arrivals),)  # type: ignore[arg-type]
        text.append(
            "On the right grows the model that fits them best. hyperagents fit gives intervals, "
            "checks and caveats."
            + " Tied times are spread within their resolution." * bool(result.resolution)
            + " The fit did not converge." * (not result.converged)
        )
    except ValueError as error:
        text.append(f"There is no fitted model. {error}")
    history = _from_zero(history)
    if (history.times[1:] == history.times[:-1]).any():
        history = _without_ties(history)
        text.append("Tied times are spread evenly, so that events come one by one.")
    speed = min(max(round(history.n_events / _SECONDS_TO_REPLAY), 2), 10_000)
    return Setup(
        (Recording(name, history), *fitted),
        view=View(speed=speed),
        lesson=Lesson("data", name, "\n\n".join(text)),
        stop=Stop(until=history.end),
    )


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

"""When to run in plain Python, when to load machine code, and when to compile it.

A function runs plainly until the time that it has taken, with the work in hand, is worth the wait.
So a small run never waits, and a long one loses a few seconds at most.
"""

import logging
import math
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hyperagents.core.compiling import background
from hyperagents.core.parameters import choose

if TYPE_CHECKING:
    from hyperagents.core.compiling.backend import Request

# In seconds of plain Python:
_WORTH_LOADING = 0.1  # of all functions together, as most of the cost is starting numba
_WORTH_COMPILING = 2.0  # of work to do. Work that is done counts half, as it may not go on.
_WORTH_COMPILING_QUICKLY = 0.2  # the same, for a function that compiles in a second or so
# In seconds on the clock:
_BETWEEN_LOOKS = 0.25  # for code that another process may have compiled meanwhile
_SHORT_PAUSE, _LONG_WAIT = 2.0, 15.0  # compilations in a row share an announcement, for a while

_SETTING = "HYPERAGENTS_COMPILE"
_LOGGER = logging.getLogger("hyperagents")


@dataclass
class _Usage:
    plain_seconds: float = 0.0
    next_look: float = 0.0


_usage: dict[str, _Usage] = defaultdict(_Usage)
_overall = _Usage()
_quick: set[str] = set()
_waits: list[str] = []  # for each thread that is waiting for the compiler, what for
_last_announced = _last_ended = -math.inf


def note_quick_to_compile(name: str) -> None:
    _quick.add(name)


def is_compiling() -> bool:
    """Whether this process is waiting for the compiler, or having something compiled."""
    return bool(_waits) or background.is_busy()


@contextmanager
def running_plainly(name: str) -> Iterator[None]:
    started = time.perf_counter()
    try:
        with np.errstate(divide="ignore", invalid="ignore"):  # as in compiled code
            yield
    finally:
        seconds = time.perf_counter() - started
        _usage[name].plain_seconds += seconds
        _overall.plain_seconds += seconds


def should_look(name: str, seconds: float) -> bool:
    """Whether to `obtain` machine code for work that would take that long in plain Python."""
    if _mode() == "never":
        return False
    if _is_worth_waiting(name, seconds):
        return True
    is_worth_loading = background.is_on() or _overall.plain_seconds + seconds > _WORTH_LOADING
    return is_worth_loading and time.monotonic() >= _usage[name].next_look


def is_compiler_off() -> bool:
    return _mode() == "never"


def obtain(
    name: str, requests: list["Request"], seconds: float, advice: str = ""
) -> list[Any] | None:
    """The machine code for all requests, or None if the work is to be done plainly.

    With `advice`, a failure to compile is an error that ends in it.
    """
    _overall.plain_seconds = math.inf  # numba has started, so any load is cheap now
    missing = [request for request in requests if not request.load()]
    if missing and (advice or not any(request.has_failed for request in missing)):
        if _is_worth_waiting(name, seconds):
            with _announced(name):
                background.wait_for(missing)
                _compile(missing, advice)
        elif background.is_on():
            background.submit(missing)
    found = [request.load() for request in requests]
    if all(found):
        return found
    _usage[name] = _Usage(
        0.0 if any(request.has_failed for request in missing) else _usage[name].plain_seconds,
        time.monotonic() + _BETWEEN_LOOKS,
    )
    return None


def _compile(requests: list["Request"], advice: str) -> None:
    try:
        for request in requests:
            request.compile()
    except ValueError as error:  # a user's code is beyond numba
        if advice:
            raise ValueError(f"{error}\n{advice}") from None
        if _mode() == "always":
            raise
        _LOGGER.warning("hyperagents: %s\nIt goes on in plain Python, which is far slower.", error)


def _is_worth_waiting(name: str, seconds: float) -> bool:
    if _mode() == "always":
        return True
    if background.is_on():
        return seconds > _WORTH_COMPILING
    worth = _WORTH_COMPILING_QUICKLY if name in _quick else _WORTH_COMPILING
    return seconds + _usage[name].plain_seconds / 2 > worth


def _mode() -> str:
    return choose(_SETTING, os.environ.get(_SETTING) or "auto", ("auto", "always", "never"))


@contextmanager
def _announced(name: str) -> Iterator[None]:
    from hyperagents.core.compiling import cache

    global _last_announced, _last_ended
    now = time.monotonic()
    if now > _last_ended + _SHORT_PAUSE or now > _last_announced + _LONG_WAIT:
        _last_announced = now
        outlook = "Later runs won't repeat it."
        if not cache.is_writable():
            outlook = "Every run will repeat it, unless NUMBA_CACHE_DIR names a writable folder."
        _LOGGER.warning("hyperagents: compiling, which takes some seconds. %s", outlook)
    _waits.append(name)
    try:
        yield
    finally:
        _waits.remove(name)
        _last_ended = time.monotonic()

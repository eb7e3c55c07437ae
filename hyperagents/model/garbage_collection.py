"""Steering Python's cycle collector, which counts objects and not bytes.

A Mesa model refers to itself, so only the collector frees it, and a loop over large models would
fill the memory before it ran. Agents, on the other hand, set it off far too often.
"""

import gc
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WORTH_TRACKING, _WORTH_COLLECTING = 8e6, 500e6
_OBJECTS_AN_AGENT = 4

_bytes_by_owner: weakref.WeakKeyDictionary[object, int] = weakref.WeakKeyDictionary()
_in_use = 0  # by others, after the last collection


def before_allocating(owner: object, size: int) -> None:
    """Say that `owner` is about to hold this many bytes. Collects if others' have piled up."""
    global _in_use
    if size < _WORTH_TRACKING:
        return
    _bytes_by_owner[owner] = size
    others = sum(_bytes_by_owner.values()) - size
    _in_use = min(_in_use, others)
    if others > _in_use + _WORTH_COLLECTING:
        gc.collect()
        _in_use = sum(_bytes_by_owner.values()) - size


@contextmanager
def sparing_the_collector() -> Iterator[Callable[[int], None]]:
    """Give a function that is told the number of living agents, and puts off full collections.

    Python searches all objects whenever they have grown by a quarter, which doubles the cost of
    making agents. Within the block it waits until garbage could outweigh the agents.
    """
    ours = young, middle, full = gc.get_threshold()
    # The setting is the whole process's, and two threads would restore each other's.
    may_set = young * middle > 0 and threading.current_thread() is threading.main_thread()

    def allow_for(agents: int) -> None:
        nonlocal ours
        if may_set and gc.get_threshold() == ours:  # or else the user has set it meanwhile
            ours = young, middle, max(full, agents * _OBJECTS_AN_AGENT // (young * middle))
            gc.set_threshold(*ours)

    try:
        yield allow_for
    finally:
        allow_for(0)

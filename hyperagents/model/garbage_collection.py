"""Working with Python's cycle collector, which counts objects and not bytes.

A Mesa model refers to itself, so only the collector frees it, and a loop over large models would
fill the memory before it ran. Agents, on the other hand, set it off far too often.
"""

import gc
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

_WORTH_ASKING, _WORTH_COLLECTING = 8e6, 400e6
_OBJECTS_AN_AGENT = 4

_least_memory = math.inf  # that the process was seen to use since we last collected


def before_allocating(size: int) -> None:
    """Collect before a large allocation, if the process has grown much since we last did."""
    global _least_memory
    if size < _WORTH_ASKING:
        return
    _least_memory = min(_least_memory, in_use := psutil.Process().memory_info().rss)
    if in_use > _least_memory + _WORTH_COLLECTING:
        gc.collect()
        _least_memory = psutil.Process().memory_info().rss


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

"""Holding Ctrl-C back until the model is between two events.

numba also needs that while it converts a Generator or a structref, or it fails in its stead.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interrupts_held() -> Iterator[list[int]]:
    """Deliver Ctrl-C when the block ends. The list is non-empty once it has been pressed.

    A second Ctrl-C is delivered at once, in case a user's own code never returns.
    """
    held: list[int] = []
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield held
        return

    def hold(number: int, frame: FrameType | None) -> None:
        if held:
            held.clear()
            previous(number, frame)
        held.append(number)

    signal.signal(signal.SIGINT, hold)
    try:
        yield held
    finally:
        signal.signal(signal.SIGINT, previous)
        if held:
            signal.raise_signal(signal.SIGINT)

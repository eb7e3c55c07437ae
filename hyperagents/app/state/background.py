"""Slow work beside a tab's own thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Value = TypeVar("Value")

# Warning filters and matplotlib's settings belong to the process, which all tabs share.
PROCESS_SETTINGS = threading.Lock()


def in_background(work: Callable[[], Value]) -> Future[Value]:
    """Unlike an executor's thread, this one doesn't keep Ctrl-C from ending the server."""
    future: Future[Value] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future

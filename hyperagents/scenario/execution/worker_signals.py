"""Ties a local worker's life to the command that started it. Dask loads this as a preload."""

import logging
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker
from typing import Any

from hyperagents.core.compiling.interrupts import interrupts_held


@contextmanager
def starting() -> Iterator[None]:
    """Keep Ctrl-C from the workers that start here, which would print tracebacks before `serve`.

    Threads and processes inherit a blocked signal. This process gets its own when the block ends.
    """
    with interrupts_held():
        if os.name != "posix":
            yield
            return
        resource_tracker.ensure_running()  # loky would start it, and that unblocks the signal
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and don't outlive it if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # elsewhere a process is never given another parent
        threading.Thread(target=watch, daemon=True).start()


def quieten_dask() -> None:
    """Dask reports a connection that closes in mid-message with a traceback, as after Ctrl-C."""
    logging.getLogger("distributed.batched").setLevel(logging.WARNING)


def dask_setup(worker: Any) -> None:
    quieten_dask()
    serve(os.getppid())


def dask_teardown(worker: Any) -> None:
    """Don't wait for a run that is under way: nobody will take its result."""
    if worker.state.executing_count:
        os._exit(0)

"""Where runs happen: in this process, in a pool of processes, or on a Dask cluster."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from pickle import PicklingError
from typing import Any

import loky
from loky.process_executor import TerminatedWorkerError

from hyperagents.core.parameters import show
from hyperagents.scenario.execution import worker_signals

_LOOPBACK = "127.0.0.1"
# Each worker has a core of its own, so libraries within it must not reach for the others.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Workers:
    """Does each task at once, in this process.

    Attributes
    ----------
    sharing_memory
        How many runs at a time draw on this machine's memory.
    crashes
        What a task raises when its worker has died.
    """

    sharing_memory = 1
    crashes: tuple[type[BaseException], ...] = ()

    def tasks_wanted(self) -> int:
        return 1

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        future: Future = Future()
        future.set_result(function(*arguments))
        return future

    def result(self, future: Future) -> Any:
        if future.cancelled():
            raise ConnectionError("The cluster was lost, or cancelled the runs.")
        return future.result()

    def close(self) -> None:
        """Stop at once, whatever is under way."""


class Processes(Workers):
    """A pool of loky's, which needs no `__main__` guard and can send a notebook's classes."""

    crashes = (TerminatedWorkerError,)

    def __init__(self, jobs: int) -> None:
        self.sharing_memory = jobs
        self._pool: loky.ProcessPoolExecutor | None = None  # until a task needs it

    def tasks_wanted(self) -> int:
        return 2 * self.sharing_memory

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        with worker_signals.starting():  # loky starts its workers in `submit`
            if self._pool:
                with suppress(loky.BrokenProcessPool):
                    return self._pool.submit(function, *arguments)
                self.close()
            self._pool = loky.ProcessPoolExecutor(
                self.sharing_memory,
                initializer=worker_signals.serve,
                initargs=(os.getpid(),),
                env=_ONE_THREAD,
            )
            return self._pool.submit(function, *arguments)

    def result(self, future: Future) -> Any:
        try:
            return super().result(future)
        except TerminatedWorkerError:
            raise
        except (PicklingError, loky.BrokenProcessPool) as error:  # the second: not unpickled
            cause = str(error.__cause__ or error).strip('"\n').rpartition("\n")[2]
            raise ValueError(
                f"Your code can't be sent to other processes ({cause}). Change it, or run it "
                "with --jobs 1 (in Python, jobs=1)."
            ) from error

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


class Dask(Workers):
    """A cluster: "local" for a new one on this machine, a scheduler's address, or a client."""

    def __init__(self, cluster: Any, jobs: int) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ValueError("Dask is missing. Add it with: pip install distributed") from error
        if not isinstance(cluster, str | distributed.Client):
            raise ValueError(f'dask = {show(cluster)} is not "local", an address or a Client.')
        self.crashes = (distributed.KilledWorker,)
        with ExitStack() as opened:
            if cluster == "local":
                self.sharing_memory = jobs
                with worker_signals.starting():
                    cluster = _local_cluster(jobs, opened)
            if not isinstance(cluster, distributed.Client):
                cluster = opened.enter_context(distributed.Client(cluster, set_as_default=False))
            self.client, self._executor = cluster, cluster.get_executor(pure=False)
            opened.callback(self._executor.shutdown, wait=False)
            self._opened = opened.pop_all()

    def tasks_wanted(self) -> int:
        # Asked each time, as a cluster may grow. Waiting tasks are what makes an adaptive one grow.
        return 2 * sum(self.client.nthreads().values()) + 2

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        return self._executor.submit(function, *arguments)

    def close(self) -> None:
        self._opened.close()


def _local_cluster(jobs: int, opened: ExitStack) -> Any:
    import dask
    import distributed

    worker_signals.quieten_dask()
    # Dask's usual way to start or restart a worker runs a script without a `__main__` guard again.
    opened.enter_context(dask.config.set({"distributed.worker.multiprocessing-method": "loky"}))
    cluster = distributed.LocalCluster(
        n_workers=jobs,
        threads_per_worker=1,
        memory_limit=0,  # runs keep to their own budget
        preload=[worker_signals.__name__],
        silence_logs=logging.ERROR,
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
    )
    return opened.enter_context(cluster)

"""Where runs happen: in this process, in a pool of processes, or on a Dask cluster."""

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any

import loky

from hyperagents.core.parameters import show
from hyperagents.scenario import worker_life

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

    def close(self) -> None:
        """Stop at once, whatever is under way."""


class Processes(Workers):
    """A pool of loky's, which needs no `__main__` guard and can send a notebook's classes."""

    crashes = (loky.BrokenProcessPool,)

    def __init__(self, jobs: int) -> None:
        self.sharing_memory = jobs
        self._pool = self._new_pool()

    def tasks_wanted(self) -> int:
        return 2 * self.sharing_memory

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        try:
            return self._pool.submit(function, *arguments)
        except loky.BrokenProcessPool:
            self.close()
            self._pool = self._new_pool()
            return self._pool.submit(function, *arguments)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _new_pool(self) -> loky.ProcessPoolExecutor:
        return loky.ProcessPoolExecutor(
            self.sharing_memory,
            initializer=worker_life.serve,
            initargs=(os.getpid(),),
            env=_ONE_THREAD,
        )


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

    # Dask's usual way to start or restart a worker runs a script without a `__main__` guard again.
    opened.enter_context(dask.config.set({"distributed.worker.multiprocessing-method": "loky"}))
    cluster = distributed.LocalCluster(
        n_workers=jobs,
        threads_per_worker=1,
        memory_limit=0,  # runs keep to their own budget
        preload=[worker_life.__name__],
        silence_logs=logging.ERROR,
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
    )
    return opened.enter_context(cluster)

"""Handing runs to workers in batches, with few in flight, so that memory stays flat."""

import itertools
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

from hyperagents.core.limits import Budget
from hyperagents.scenario.execution.single_run import BATCH_SECONDS, Job, Outcome, Postponed, Run
from hyperagents.scenario.execution.workers import Workers

_LARGEST_BATCH = 500
_WORTH_WORKERS = 2.0  # seconds of work; workers take over one to start
_LONGEST_BATCH_HERE = 1.0  # seconds, with loading the compiled code
_CRASH = "The worker died during this run. It may have run out of memory."


def dispatch(runs: Iterable[Run], job: Job, workers: Workers) -> Iterator[list[Outcome]]:
    """Yield outcomes as they come, and at least once a second, if only an empty list.

    Runs side by side share the memory that one alone may take. Those that need more, and those
    under way when a worker died, are done again at the end, one at a time. So a run's fate
    doesn't depend on its neighbours.
    """
    alone: list[Run] = []
    share_gb = Budget().memory_bytes / 1e9 / workers.sharing_memory
    shared = replace(job, memory_share_gb=share_gb) if workers.sharing_memory > 1 else job
    yield from _side_by_side(iter(runs), shared, workers, alone)
    for run in alone:
        future = workers.submit(job.run_batch, [run])
        while not wait([future], timeout=1).done:
            yield []
        try:
            outcomes = workers.result(future)[0]
        except workers.crashes:
            outcomes = [job.failure(run, _CRASH)]
        yield list(filter(None, outcomes))


def dispatch_unless_quick(
    runs: Iterator[Run], count: int, job: Job, workers: Workers
) -> Iterator[list[Outcome]]:
    """As `dispatch`, but work in this process until the rest looks worth starting workers."""

    def check_time(_: float) -> None:
        if time.perf_counter() > deadline:
            raise Postponed

    batch: list[Run] = []
    is_first = True  # that batch loads the compiled code, so it tells little about the others
    while batch := [*batch, *itertools.islice(runs, _LARGEST_BATCH - len(batch))]:
        deadline = time.perf_counter() + _LONGEST_BATCH_HERE
        outcomes, seconds = replace(job, progress=check_time).run_batch(batch)
        yield list(filter(None, outcomes))
        batch = [run for run, outcome in itertools.zip_longest(batch, outcomes) if not outcome]
        count -= len(outcomes)
        to_go = 0 if is_first else count * seconds / len(outcomes)
        if seconds > _LONGEST_BATCH_HERE or None in outcomes or to_go > _WORTH_WORKERS:
            break
        is_first = False
    yield from dispatch(itertools.chain(batch, runs), job, workers)


def _side_by_side(
    runs: Iterator[Run], job: Job, workers: Workers, alone: list[Run]
) -> Iterator[list[Outcome]]:
    flying: dict[Future, list[Run]] = {}
    returned: deque[Run] = deque()  # from batches whose time ran out
    batch_size = 1
    while True:
        for _ in range(workers.tasks_wanted() - len(flying)):
            batch = [returned.popleft() for _ in range(min(batch_size, len(returned)))]
            batch += itertools.islice(runs, batch_size - len(batch))
            if batch:
                flying[workers.submit(job.run_batch, batch)] = batch
        if not flying:
            return
        finished: list[Outcome] = []
        for future in wait(flying, timeout=1, return_when=FIRST_COMPLETED).done:
            batch = flying.pop(future)
            try:
                outcomes, seconds = workers.result(future)
            except workers.crashes:
                alone += batch
                continue
            alone += (run for run, outcome in zip(batch, outcomes, strict=False) if not outcome)
            finished += filter(None, outcomes)
            returned += batch[len(outcomes) :]
            fitting = int(len(outcomes) * BATCH_SECONDS / max(seconds, 1e-6))
            batch_size = max(1, min(fitting, _LARGEST_BATCH))
        yield finished

"""One run, from its seed to its measures. This is all that a worker does."""

import json
import re
import tempfile
import time
import traceback
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hyperagents.core.history import History
from hyperagents.core.limits import Budget, BudgetError, MemoryBudgetError, Stop
from hyperagents.core.streams import replicate_seed
from hyperagents.model.growth_model import GrowthModel
from hyperagents.scenario.execution.measuring import Row, Tallies, measure, read_attribute
from hyperagents.scenario.spec.plan import Plan
from hyperagents.scenario.spec.point import Point
from hyperagents.version import __version__

START, END = "start", "end"
BATCH_SECONDS = 0.2  # small runs travel and are written in batches of about this much work


class Postponed(Exception):
    """`Job.progress` may raise this, to have the run done again elsewhere."""


class Run(NamedTuple):
    point: Point
    replicate: int


class Outcome(NamedTuple):
    """A finished run's measures and tallies as JSON, or a failed run's error."""

    point: str
    replicate: int
    seed: int
    error: str | None = None
    traceback: str | None = None
    checkpoints: str | None = None
    tallies: str | None = None
    files: tuple[tuple[str, bytes], ...] = ()  # a worker may not see the result folder


@dataclass(frozen=True)
class Job:
    """What all runs of a scenario share.

    Attributes
    ----------
    memory_share_gb
        What a run may take while others run beside it.
    progress
        Called with the finished share of the run that is under way.
    """

    seed: int
    plan: Plan
    memory_share_gb: float | None = None
    progress: Callable[[float], object] | None = None
    version: str = field(default_factory=lambda: __version__)  # the sender's

    def run_batch(self, runs: Sequence[Run]) -> tuple[list[Outcome | None], float]:
        """Do runs until the batch's time is up, and say how long that took.

        None stands for a run that was postponed, or needs more than its share of memory.
        """
        if self.version != __version__:
            raise ValueError(f"A worker has hyperagents {__version__}, and not {self.version}.")
        outcomes, started = [], time.perf_counter()
        for run in runs:
            outcomes.append(self._attempt(run))
            if time.perf_counter() - started > BATCH_SECONDS:
                break
        return outcomes, time.perf_counter() - started

    def failure(self, run: Run, error: str, trace: str | None = None) -> Outcome:
        seed = replicate_seed(self.seed, run.replicate)
        return Outcome(run.point.key, run.replicate, seed, error, trace)

    def _attempt(self, run: Run) -> Outcome | None:
        point, share = run.point, self.memory_share_gb
        if share and share * 1e9 < point.budget.memory_bytes:
            point = replace(point, budget=replace(point.budget, memory_gb=share))
        try:
            return self._run(point, run.replicate)
        except Postponed:
            return None
        except (Exception, SystemExit) as error:
            if point is not run.point and isinstance(error, MemoryBudgetError | MemoryError):
                return None
            if isinstance(error, BudgetError):
                return self.failure(run, f"BudgetError: {error}")
            return self.failure(run, f"{type(error).__name__}: {error}", traceback.format_exc())

    def _run(self, point: Point, replicate: int) -> Outcome:
        seed = replicate_seed(self.seed, replicate)
        model, files = point.model(seed), _Files(point, replicate)
        try:
            rows, tallies = zip(*self._observe(model, point, files), strict=True)
        finally:
            model.discard()
        return Outcome(
            point.key,
            replicate,
            seed,
            checkpoints=json.dumps(rows),
            tallies=json.dumps(tallies, separators=(",", ":")),
            files=tuple(files.contents.items()),
        )

    def _observe(
        self, model: GrowthModel, point: Point, files: "_Files"
    ) -> Iterator[tuple[Row, Tallies]]:
        plan, measured_at = self.plan, None
        for checkpoint in self._grow(model, point):
            if measured_at != (model.n_events, model.clock):  # the end is often a checkpoint too
                measured_at = (model.n_events, model.clock)
                measured, tallies = measure(model, plan.what)
            row = {"checkpoint": checkpoint, **measured}
            row |= {f"model.{name}": read_attribute(model, name) for name in plan.attributes}
            if plan.snapshots:
                row["snapshot"] = files.add(model.history, f"-{checkpoint}.{plan.snapshots}")
            if plan.history and checkpoint == END:
                row["history"] = files.add(model.history, f".{plan.history}")
            yield row, tallies

    def _grow(self, model: GrowthModel, point: Point) -> Iterator[str]:
        """Grow to each checkpoint that the run reaches, and yield its name."""
        stop, (events, times) = point.stop, self._checkpoints(point)
        # A user's model may start from a history, and so after some checkpoints.
        if stop.events is not None and stop.events < model.n_events:
            raise ValueError(
                f"stop.events = {stop.events:,} must include the {model.n_events:,} events of the "
                "history that the model starts from."
            )
        if self.plan.attributes:
            model.grow(0)  # the starting agents are born
        yield START
        for event in events[bisect_left(events, model.n_events) :]:
            self._grow_to(model, stop, event, stop.until)
            if model.n_events == event:
                yield f"event {event}"
        for moment in times[bisect_left(times, model.clock) :]:
            self._grow_to(model, stop, stop.events, min(moment, stop.last_time))
            if model.clock == moment:
                yield f"time {moment:.15g}"
        self._grow_to(model, stop, stop.events, stop.until)
        yield END

    def _checkpoints(self, point: Point) -> tuple[Sequence[int], Sequence[float]]:
        plan, stop = self.plan, point.stop
        if plan.moments or not point.sizes_drift:
            return plan.events, plan.times
        # A P(s) that drifts means little at one moment alone.
        if stop.events is None:
            return (), (stop.last_time / 100, stop.last_time / 10)
        return [stop.events // part for part in (100, 10) if stop.events >= part], ()

    def _grow_to(
        self, model: GrowthModel, stop: Stop, event: int | None, until: float | None
    ) -> None:
        def report(model: GrowthModel) -> None:
            by_events = model.n_events / stop.events if stop.events else 0
            if self.progress:
                self.progress(max(by_events, model.clock / stop.until if stop.until else 0))

        # The budget of events is for the whole run, however many stretches it is grown in.
        most = model.budget.events + 1 if stop.events is None else stop.events
        last = most if event is None else min(event, most)
        model.grow(last - model.n_events, until=until, progress=report)
        if stop.events is None and model.n_events == most:
            cause = model.arrivals.warning
            raise model.budget.out_of_events(model.history.event_times[-2], stop, cause)


class _Files:
    """What a run saves, by name within the result folder."""

    def __init__(self, point: Point, replicate: int) -> None:
        self._point, self._replicate = point, replicate
        self.contents: dict[str, bytes] = {}

    def add(self, history: History, ending: str) -> str:
        point = self._point
        stem = f"{point.label.replace(' = ', '=')[:60]}-{point.key[:10]}-{self._replicate}"
        name = re.sub(r"[^A-Za-z0-9_=.-]+", "_", stem + ending)
        with tempfile.TemporaryDirectory() as scratch:
            history.save(path := Path(scratch, name))
            # A small budget is meant for the model, and needn't hold its files too.
            budget = max(point.budget, Budget(), key=lambda budget: budget.memory_bytes)
            size = path.stat().st_size + sum(map(len, self.contents.values()))
            budget.check_memory(size, "The files that the run saves")
            self.contents[f"runs/{name}"] = path.read_bytes()
        return f"runs/{name}"

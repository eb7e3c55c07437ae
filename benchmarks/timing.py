"""Timing that the benchmarks share."""

import gc
import multiprocessing
import os
import platform
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from typing import Any

import psutil


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median time. Freeing the result is not counted."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times)


def processor_seconds(work: Callable[[], object]) -> float:
    """The time that one run takes of the processor, in this process and in those that it starts."""
    gc.collect()
    start = sum(os.times()[:4])
    result = work()
    end = sum(os.times()[:4])
    del result
    return end - start


def compile_at_once() -> None:
    """So that a small run warms up the compiled code, here and in the processes that we start."""
    os.environ["HYPERAGENTS_COMPILE"] = "always"


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Keep one contender's millions of objects from slowing the next one's garbage collector."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def describe_machine(*packages: str) -> str:
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    memory = psutil.virtual_memory().total / 1e9
    return (
        f"{psutil.cpu_count()} cores, {memory:.0f} GB, {platform.machine()}, "
        f"Python {platform.python_version()}, {versions}"
    )

"""The memory that this process may use: the machine's, or less in a container or a batch job."""

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


@functools.cache
def memory_limit() -> int:
    """In bytes."""
    limits = (*_cgroup_limits(), *_process_limits(), *_slurm_limits())
    return min([psutil.virtual_memory().total, *(limit for limit in limits if limit > 0)])


def _cgroup_limits() -> Iterator[int]:
    """Containers, Kubernetes and most batch systems set these. A parent's limit binds too."""
    with contextlib.suppress(OSError):
        for line in _OWN_CGROUPS.read_text("utf-8").splitlines():
            _, controllers, group = line.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            name = "memory.limit_in_bytes" if controllers else "memory.max"  # version 1 or 2
            for level in (Path(group), *Path(group).parents):
                with contextlib.suppress(OSError, ValueError):  # "max" stands for no limit
                    yield int((_CGROUPS / controllers / level.relative_to("/") / name).read_bytes())


def _process_limits() -> Iterator[int]:
    """As `ulimit` sets them."""
    if sys.platform == "linux":  # other systems don't enforce them
        import resource

        yield from (resource.getrlimit(k)[0] for k in (resource.RLIMIT_AS, resource.RLIMIT_DATA))


def _slurm_limits() -> Iterator[int]:
    """Without cgroups, Slurm kills a job that passes its request."""

    def number(name: str) -> int:
        text = os.environ.get(f"SLURM_{name}", "")
        return int(text) if text.isdecimal() else 0

    yield number("MEM_PER_NODE") << 20
    yield number("MEM_PER_CPU") * number("CPUS_ON_NODE") << 20

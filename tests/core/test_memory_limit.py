import psutil
import pytest

import hyperagents as ha
from hyperagents.core import memory_limit

GB = 10**9


@pytest.fixture
def machine(tmp_path, monkeypatch):
    def with_files(own_groups, files):
        (tmp_path / "own").write_text(own_groups)
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(memory_limit, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(memory_limit, "_CGROUPS", tmp_path)
    memory_limit.memory_limit.cache_clear()
    yield with_files
    memory_limit.memory_limit.cache_clear()


@pytest.mark.parametrize(
    ("own_groups", "files"),
    [
        ("0::/\n", {"memory.max": GB}),
        ("0::/job/step\n", {"job/memory.max": GB, "job/step/memory.max": "max"}),
        ("5:cpu:/a\n4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": GB}),
        ("4:memory:/job\n", {"memory/job/memory.limit_in_bytes": GB}),
    ],
)
def test_a_containers_limit_sets_the_budget(machine, own_groups, files):
    machine(own_groups, files)
    assert ha.Budget().memory_bytes == GB / 2
    with pytest.raises(ha.BudgetError, match=r"memory budget of 0\.5 GB"):
        ha.GrowthModel().grow(events=20_000_000)


def test_without_a_limit_it_is_the_machines(machine):
    machine("4:memory:/\n", {"memory/memory.limit_in_bytes": 2**63 - 4096})
    assert ha.Budget().memory_bytes == psutil.virtual_memory().total / 2


@pytest.mark.parametrize("job", [{"MEM_PER_NODE": 512}, {"MEM_PER_CPU": 128, "CPUS_ON_NODE": 4}])
def test_a_slurm_jobs_request_sets_the_budget(machine, monkeypatch, job):
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    assert ha.Budget().memory_bytes == 256 * 2**20

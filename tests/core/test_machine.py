"""The limits of a process, read from cgroups that the tests lay out."""

from types import SimpleNamespace

import psutil
import pytest

from rocsolid._core import machine, threads
from rocsolid.engines import budget

MB = 10**6
UNLIMITED = 2**63 - 4096


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    """A machine of 8,000 MB, 6,000 of them free, with 12 of its processors allowed."""
    memory = SimpleNamespace(total=8000 * MB, available=6000 * MB)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: range(12), raising=False)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(machine, "_MOUNT", tmp_path)
    monkeypatch.setattr(machine, "_quotas", machine._quotas.__wrapped__)
    for name in ("ROCSOLID_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)

    def lay_out(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return lay_out


V1 = {"membership": "5:cpu,cpuacct:/slurm/job\n4:memory:/slurm/job\n1:name=systemd:/other\n0::/"}
V2 = {"membership": "0::/slurm/job"}


@pytest.mark.parametrize(
    ("files", "free"),
    [
        ({}, 6000),
        (V2 | {"slurm/job/memory.max": "max", "slurm/job/memory.current": 900 * MB}, 6000),
        (V2 | {"slurm/job/memory.max": 1000 * MB, "slurm/job/memory.current": 300 * MB}, 700),
        (V2 | {"slurm/job/memory.high": 500 * MB, "slurm/job/memory.current": 600 * MB}, 0),
        (V2 | {"slurm/other/memory.max": MB}, 6000),
        (V2 | {"memory.max": 7000 * MB, "memory.current": 100 * MB}, 6000),
        (V2 | {"memory.max": 400 * MB}, 400),
        (
            V2
            | {"slurm/job/memory.max": 1000 * MB, "slurm/job/memory.current": 100 * MB}
            | {"slurm/memory.max": 2000 * MB, "slurm/memory.current": 1900 * MB}
            | {"slurm/memory.stat": f"anon 5\ninactive_file {300 * MB}\nactive_file {50 * MB}"},
            450,
        ),
        (
            V1
            | {"memory/slurm/job/memory.limit_in_bytes": UNLIMITED}
            | {"memory/slurm/memory.limit_in_bytes": 1000 * MB}
            | {"memory/slurm/memory.usage_in_bytes": 900 * MB}
            | {"memory/slurm/memory.stat": f"inactive_file 1\ntotal_inactive_file {200 * MB}"},
            300,
        ),
    ],
)
def test_free_memory_is_the_least_room_under_any_limit(cgroups, files, free):
    cgroups(files)
    assert machine.free_memory() == free * MB
    assert budget.budget(None) == (free * MB // 2 or 16 << 20)


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({}, 12),
        (V2 | {"slurm/job/cpu.max": "max 100000"}, 12),
        (V2 | {"slurm/job/cpu.max": "800000 100000", "slurm/cpu.max": "250000 100000"}, 3),
        (V2 | {"cpu.max": "10000 100000"}, 1),
        (V1 | {"cpu/slurm/cpu.cfs_quota_us": -1, "cpu/slurm/cpu.cfs_period_us": 100000}, 12),
        (V1 | {"cpu/slurm/cpu.cfs_quota_us": 200000, "cpu/slurm/cpu.cfs_period_us": 50000}, 4),
    ],
)
def test_threads_keep_to_the_least_quota(cgroups, files, count):
    cgroups(files)
    assert threads.thread_count() == count


def test_a_small_budget_takes_few_threads_on_a_large_machine(cgroups):
    with budget.kept_to(16 * MB):
        assert (threads.thread_count(), threads.items_at_a_time()) == (1, 1)
    with budget.kept_to(512 << 20):
        assert threads.thread_count() == 4
    assert threads.thread_count() == 12

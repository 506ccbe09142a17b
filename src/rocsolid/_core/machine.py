"""The processors and the memory that this process may use.

psutil knows the machine. A container, a systemd unit or a Slurm job is held to less by its cgroup,
and by each cgroup above that one.
"""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

_MEMBERSHIP = Path("/proc/self/cgroup")
_MOUNT = Path("/sys/fs/cgroup")
# The files of a limit and of what counts against it, and how `memory.stat` starts its totals.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.high", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),  # Version 1.
)
_QUOTA_FILES = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])


def processors() -> int:
    """How many processors this process can keep busy."""
    import psutil

    process = _process(os.getpid())
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else 0  # Not macOS.
    return min([allowed or psutil.cpu_count() or 1, *_quotas()])


@functools.cache
def _process(number: int) -> Any:
    """psutil's handle on a process, which takes longer to make than a pass over a block."""
    import psutil

    return psutil.Process(number)


@functools.cache
def _quotas() -> list[int]:
    found = []
    for folder in _cgroups("cpu"):
        for names in _QUOTA_FILES:
            with contextlib.suppress(OSError, ValueError):  # No quota is "max", or else -1.
                quota, period = (int(word) for n in names for word in _words(folder / n))
                found += [math.ceil(quota / period)] if quota > 0 else []
    return found


def free_memory() -> int:
    """The bytes that this process can still take. Cached files count as free, as they give way."""
    import psutil

    machine = psutil.virtual_memory()
    free = int(machine.available)
    for folder in _cgroups("memory"):
        for limit_file, usage_file, prefix in _MEMORY_FILES:
            with contextlib.suppress(OSError, ValueError):
                if (limit := int(*_words(folder / limit_file))) < machine.total:
                    free = min(free, limit)
                    used = int(*_words(folder / usage_file)) - _cached(folder, prefix)
                    free = min(free, limit - used)
    return max(free, 0)


def _cached(folder: Path, prefix: str) -> int:
    with contextlib.suppress(OSError):
        words = _words(folder / "memory.stat")
        sizes = dict(zip(words[::2], words[1::2], strict=True))
        return sum(int(sizes.get(f"{prefix}{kind}_file", 0)) for kind in ("active", "inactive"))
    return 0


def _words(path: Path) -> list[str]:
    return path.read_text().split()


def _cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of those above it, in either version.

    A container may see its own cgroup as the root, and then the others do not exist.
    """
    with contextlib.suppress(OSError):
        for line in _MEMBERSHIP.read_text(errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                mount = _MOUNT / controller if controllers else _MOUNT
                yield from (mount / folder for folder in (own, *own.parents))

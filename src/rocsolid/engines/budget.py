"""How much memory an evaluation may take, and how much it would."""

import contextlib
import numbers
import re
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from rocsolid._core import machine, threads
from rocsolid.results.errors import InputError, option
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.rows import Rows

LEAST_BLOCK = 1 << 16  # Python and its libraries take far more than a smaller block would save.
_UNITS = {"": 1, "k": 1000, "m": 1000**2, "g": 1000**3, "t": 1000**4}
_UNITS |= {f"{prefix}i": 1024**power for power, prefix in enumerate("kmgt", 1)}
_SHARE = 0.5  # Of the memory that is available, where no size is given.
_LEAST_SHARE = 16 << 20  # To spill a table that needs less would save nothing.
_PER_THREAD = 128 << 20
# About the most bytes in use for each score: in memory, where a score stands alone and where it
# must be traced to its row; and in a block that is being worked on.
_ALONE, _TRACED, _IN_BLOCK = 72, 200, 360


def budget(memory: Any) -> int:
    """The bytes that may be used: a number, text such as "512MB", or None for a share."""
    if memory is None:
        return max(int(_SHARE * machine.free_memory()), _LEAST_SHARE)
    size = 0.0
    if isinstance(memory, numbers.Real):
        size = float(memory)
    elif match := re.fullmatch(
        r"([0-9]*\.?[0-9]+) *(?:([kmgt]i?)b?|b)", str(memory).strip().lower()
    ):
        size = float(match[1]) * _UNITS[match[2] or ""]
    if not 1 <= size < 2**63:
        raise InputError(f"{option('memory', memory)} is not a size. Give one like 512MB or 4GiB.")
    return int(size)


def needed(plan: ReadPlan, rows: Rows) -> int:
    """The bytes that a batch adds to a report in memory."""
    traced = plan.width > 1 or len(plan.tables) > 1
    traced = traced or any((plan.weight, plan.by, plan.cluster, plan.prices))
    cells = sum(column.nbytes for column in rows.values.values())
    return int(2 * cells + rows.size * plan.width * (_TRACED if traced else _ALONE))


def share_out(size: int) -> tuple[int, int]:
    """How many blocks to work on at a time within `size` bytes, and the scores in each."""
    workers = min(max(size // _PER_THREAD, 1), threads.thread_count())
    return workers, min(max(size // workers // _IN_BLOCK, LEAST_BLOCK), 1 << 22)


@contextlib.contextmanager
def kept_to(size: int) -> Iterator[None]:
    """Use no more threads than `size` bytes allow, and have Arrow take its memory where NumPy does.

    Arrow's own allocator would keep what the reading has freed, where the sorting cannot use it.
    """
    usual = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        with threads.at_most(max(size // _PER_THREAD, 1)):
            yield
    finally:
        pa.set_memory_pool(usual)

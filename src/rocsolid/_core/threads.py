"""Run independent pieces of work on the processors that this process may use.

Threads are started for each call and joined before it returns. No pool outlives a call, so a
`fork` finds no half-owned lock. Work is cut by the size of the data and never by the number of
threads, so the results do not depend on that number.
"""

import contextlib
import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BLOCK = 1 << 17  # Rows handled at a time: a block and its temporaries stay in cache.
_HELD_BLOCKS = 32
PARALLEL_ROWS = 1 << 18  # Below this, starting threads costs more than it saves.

_inside = threading.local()


def thread_count() -> int:
    """The most threads to use: ROCSOLID_THREADS, else OMP_NUM_THREADS, else every processor."""
    if getattr(_inside, "worker", False):
        return 1
    from rocsolid._core.machine import processors

    available = min(processors(), getattr(_inside, "most", sys.maxsize))
    for name in ("ROCSOLID_THREADS", "OMP_NUM_THREADS"):
        limit = os.environ.get(name, "").partition(",")[0].strip()
        if limit.isdecimal() and int(limit) > 0:
            return min(int(limit), available)
    return available


@contextlib.contextmanager
def at_most(count: int) -> Iterator[None]:
    """Have the calling thread share its work among no more threads than this, for a while."""
    before, _inside.most = getattr(_inside, "most", sys.maxsize), count
    try:
        yield
    finally:
        _inside.most = before


def items_at_a_time() -> int:
    """How many items of a stream to give `run`: a few for each thread, if there are several."""
    count = thread_count()
    return 4 * count if count > 1 else 1


def run(
    work: Callable[[Item], Result], items: Sequence[Item], rows: int, most: int | None = None
) -> list[Result]:
    """`work(item)` for each item, in order; in up to `most` threads if they are many `rows`."""
    count = min(thread_count(), len(items), most or len(items)) if rows >= PARALLEL_ROWS else 1
    if count <= 1:
        return [work(item) for item in items]
    results: list[Any] = [None] * len(items)
    errors: list[BaseException] = []
    waiting = iter(range(len(items)))
    lock = threading.Lock()

    def drain() -> None:
        _inside.worker = True
        try:
            while not errors:
                with lock:
                    place = next(waiting, None)
                if place is None:
                    return
                results[place] = work(items[place])
        except BaseException as error:
            errors.append(error)
        finally:
            _inside.worker = False

    helpers = [threading.Thread(target=drain) for _ in range(count - 1)]
    for helper in helpers:
        helper.start()
    drain()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]
    return results


def in_blocks(work: Callable[[slice], Result], rows: int, width: float = 1) -> list[Result]:
    """`work` on consecutive slices of `rows` rows, each row costing as much as `width` values."""
    step = max(1, int(BLOCK / width))
    if rows <= step:
        return [work(slice(0, rows))]
    blocks = [slice(start, min(start + step, rows)) for start in range(0, rows, step)]
    return run(work, blocks, int(rows * width))


def reduced(
    work: Callable[[slice], Result],
    merge: Callable[[list[Result]], Result],
    rows: int,
    width: float,
) -> Result:
    """The results of `in_blocks`, merged as they come so that few are held at a time."""
    step = _HELD_BLOCKS * max(1, int(BLOCK / width))

    def of_window(start: int) -> Result:
        def shifted(at: slice) -> Result:
            return work(slice(start + at.start, start + at.stop))

        return merge(in_blocks(shifted, min(step, rows - start), width))

    return merge([of_window(start) for start in range(0, max(rows, 1), step)])


if TYPE_CHECKING:
    cached = functools.cached_property
else:

    class cached(functools.cached_property):
        """`cached_property` without Python 3.11's lock, which all instances of a class share."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value

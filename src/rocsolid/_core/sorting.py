"""Sort keys as they are made, in threads.

NumPy's vector sort is the quickest on most processors, but is five times slower on some, such as
AMD's Zen 4. There the keys are dealt into buckets that fit the cache, and a distribution sort does
the rest. The result is the same either way.
"""

import functools
import itertools
import threading
import timeit
from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid._core import _keys, _sort, threads
from rocsolid.results.types import Array

Pack = Callable[[slice, Array], bool]  # Writes the keys of some rows, and says if it could.

_BUCKETS_A_BLOCK, _MOST_BUCKETS, _SAMPLED_A_BUCKET = 8, 2048, 32
_PIVOT_SAMPLE, _TRIAL = 4096, 8192
_CELL_BITS, _MOST_SLOTS = 17, 1 << 16
_FEW = 2048  # NumPy sorts so few mostly in registers, which is quick everywhere.
_CROWDED = 16  # A bucket of over one in so many of the keys is sorted with no spare copy.


def sort(keys: Array, edges: Array | None = None) -> None:
    """Sort keys in place: all, or each stretch between two `edges`."""
    most = len(keys) if edges is None else int(np.diff(edges).max())
    spare, slots = np.empty(most, keys.dtype), np.empty(min(3 * most, _MOST_SLOTS), np.uint32)
    _sort.sort(keys, np.array([0, most]) if edges is None else edges, spare, slots)


@functools.cache
def is_numpy_slow(dtype: np.dtype[Any]) -> bool:
    """Whether its sort takes over twice as long as ours here, in a trial of a few milliseconds."""
    keys = np.square(np.arange(_TRIAL, dtype=dtype) * 2654435761) >> 1  # These wrap round.

    def seconds(way: Callable[[Array], None]) -> float:
        return min(timeit.repeat(lambda: way(keys.copy()), number=1, repeat=3))

    return seconds(np.ndarray.sort) > 2 * seconds(sort)


def sorted_keys(pack: Pack, keys: Array) -> Array | None:
    """Fill `keys` with those of every row, in order; None if some row has none."""
    if ours := len(keys) > _FEW and is_numpy_slow(keys.dtype):
        if len(keys) > threads.BLOCK:
            return _by_buckets(pack, keys)
    elif len(keys) >= threads.PARALLEL_ROWS and (count := threads.thread_count()) > 1:
        return _by_halves(pack, keys, count)
    if not pack(slice(0, len(keys)), keys):
        return None
    (sort if ours else np.ndarray.sort)(keys)
    return keys


def _by_halves(pack: Pack, keys: Array, count: int) -> Array | None:
    """Give NumPy a part for each of `count` threads. The packing parts the keys at a median.

    Blocks claim their room in whatever order they finish, which the sort then undoes.
    """
    chosen = slice(0, len(keys), len(keys) // _PIVOT_SAMPLE | 1)
    sample = np.empty_like(keys[chosen])
    if not pack(chosen, sample):
        return None
    pivot = int(np.sort(sample)[len(sample) * (count // 2) // count])
    lock, free = threading.Lock(), [0, len(keys)]

    def deal(rows: slice) -> bool:
        packed, block = np.empty((2, rows.stop - rows.start), keys.dtype)
        if not pack(rows, packed):
            return False
        low = _keys.split(packed, pivot, block)
        with lock:
            start, stop = free
            free[:] = middle, end = start + low, stop - len(block) + low
        keys[start:middle], keys[end:stop] = block[:low], block[low:]
        return True

    if not all(threads.in_blocks(deal, len(keys), 4)):
        return None
    parts = [(keys[: free[0]], count // 2), (keys[free[0] :], count - count // 2)]
    while any(shares > 1 for _, shares in parts):
        parts = [half for halves in threads.run(_halve, parts, len(keys)) for half in halves]
    threads.run(lambda part: part[0].sort(), parts, len(keys))
    return keys


def _halve(part: tuple[Array, int]) -> list[tuple[Array, int]]:
    keys, shares = part
    if shares == 1 or len(keys) < 2:
        return [(keys, 1)]
    left = shares // 2
    cut = len(keys) * left // shares
    keys.partition(cut)
    return [(keys[:cut], left), (keys[cut:], shares - left)]


def _by_buckets(pack: Pack, keys: Array) -> Array | None:
    if (edges := _dealt(pack, keys)) is None:
        return None
    limit = max(len(keys) // _CROWDED, 2 * threads.BLOCK)

    def finish(own: Array) -> None:
        if own[-1] - own[0] > limit:
            keys[own[0] : own[-1]].sort()
        else:
            sort(keys, own)

    # A piece of work is the buckets that start in one block, or a crowded one by itself.
    starts = np.diff(edges[:-1] // threads.BLOCK, prepend=-1) > 0
    cuts = np.flatnonzero(starts | (np.diff(edges) > limit - threads.BLOCK)).tolist()
    pieces = [edges[start : stop + 1] for start, stop in itertools.pairwise([*cuts, len(edges)])]
    threads.run(finish, pieces, len(keys))
    return keys


def _dealt(pack: Pack, keys: Array) -> Array | None:
    """Write the keys bucket by bucket, and give the buckets' edges.

    A sample makes the buckets about even. Each block is packed twice, first to count its keys by
    bucket, so that no second array is needed.
    """
    count = min(_BUCKETS_A_BLOCK * len(keys) // threads.BLOCK, _MOST_BUCKETS)
    chosen = slice(0, len(keys), len(keys) // (count * _SAMPLED_A_BUCKET) | 1)
    if not pack(chosen, sample := np.empty_like(keys[chosen])):
        return None
    sort(sample)
    low, high = map(int, sample[[len(sample) // count, -1 - len(sample) // count]])
    shift = max((high - low).bit_length() - _CELL_BITS, 0)
    cells = (sample.clip(low, high) - low >> shift).astype(np.int64)
    firsts = np.append(cells[np.arange(count) * len(cells) // count], cells[-1] + 1)
    grid = low, high, shift, np.arange(count, dtype=np.uint16).repeat(np.diff(firsts))
    step = threads.BLOCK * max(count // 256, 1)
    shares = range(0, len(keys), step)
    places = np.zeros((len(shares), count), np.int64)

    def deal(out: Array | None) -> bool:
        def of_share(number: int) -> bool:
            start, stop = shares[number], min(shares[number] + step, len(keys))
            packed = np.empty(max(threads.BLOCK // 8, 1), keys.dtype)
            for at in range(start, stop, len(packed)):
                if not pack(slice(at, at + len(own := packed[: stop - at])), own):
                    return False
                _sort.deal(own, *grid, places[number], out)
            return True

        return all(threads.run(of_share, range(len(shares)), len(keys)))

    if not deal(None):
        return None
    places[:] = places.T.cumsum().reshape(count, -1).T - places
    edges = np.append(places[0], len(keys))
    deal(keys)
    return np.asarray(edges)

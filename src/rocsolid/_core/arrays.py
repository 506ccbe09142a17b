"""Plain passes over large arrays, in blocks and threads."""

from typing import Any

import numpy as np

from rocsolid._core import _keys, _row_sums, threads
from rocsolid.results.types import Array

_LIGHT = 0.5  # A pass with no temporaries can take longer blocks.


def extremes(values: Array) -> tuple[Any, Any]:
    """The least and the greatest value; NaN if there is any NaN."""
    flat = values.ravel(order="K")
    if len(flat) <= threads.BLOCK:
        return flat[flat.argmin()], flat[flat.argmax()]
    width = _LIGHT * flat.itemsize / 8
    ends = threads.in_blocks(lambda at: (flat[at].min(), flat[at].max()), len(flat), width)
    both = np.array(ends)
    return both.min(), both.max()


def copied(values: Array, dtype: Any = None) -> Array:
    """A copy in row-major order, cast to `dtype` without checks."""
    if values.size <= threads.BLOCK:
        return values.astype(dtype or values.dtype, order="C")
    out, width = np.empty(values.shape, dtype or values.dtype), _LIGHT * values.size / len(values)
    threads.in_blocks(lambda at: np.copyto(out[at], values[at], "unsafe"), len(values), width)
    return out


def as_bytes(integers: Array) -> Array | None:
    """Integers as uint8, read from memory just once; None if any is outside 0 to 255."""
    if not 0 <= np.bitwise_or.reduce(integers[:1024]) < 256:
        return None
    out, native = np.empty(len(integers), np.uint8), integers.dtype.newbyteorder("=")

    def fits(at: slice) -> bool:
        bits = np.ascontiguousarray(integers[at], native).view(f"u{native.itemsize}")
        return _keys.narrow(bits, out[at])

    return out if all(threads.in_blocks(fits, len(integers), _LIGHT / 2)) else None


def gathered(values: Array, index: Array) -> Array:
    """`values[index]`, for indexes known to be in range."""
    out = np.empty(len(index), values.dtype)
    threads.in_blocks(lambda at: values.take(index[at], out=out[at], mode="clip"), len(index))
    return out


def transposed(matrix: Array) -> Array:
    """A contiguous copy of `matrix.T`, moved in strips of rows that stay in cache."""
    rows, columns = matrix.shape
    out = np.empty((columns, rows), matrix.dtype)
    threads.in_blocks(lambda at: np.copyto(out[:, at], matrix[at].T), rows, min(columns, 256))
    return out


def rows_by_code(codes: Array) -> dict[int, Array]:
    """The rows, in order, that have each code which occurs."""
    sizes = np.bincount(codes)
    order = codes.astype(code_type(len(sizes))).argsort(kind="stable")
    used = sizes.nonzero()[0]
    return dict(zip(used.tolist(), np.split(order, sizes[used].cumsum()[:-1]), strict=False))


def code_type(count: int) -> np.dtype[Any]:
    """The narrowest type that can number `count` things."""
    return np.dtype(np.uint8 if count <= 1 << 8 else np.uint16 if count <= 1 << 16 else np.int64)


def total(weight: Array | None, values: Array) -> Any:
    """The sum of `weight * values` as a Python number; no weight stands for ones.

    `np.dot` is avoided because BLAS would start threads of its own inside ours.
    """
    result = np.add.reduce(values if weight is None else weight * values, axis=None)
    return result.item() if isinstance(result, np.generic) else result


def sums_by(codes: Array, weight: Array | None, size: int) -> Array:
    """The total weight of each code, all being in `range(size)`. Whole weights give exact sums."""
    if size == 2 and weight is None:
        ones = np.count_nonzero(codes)
        return np.array([len(codes) - ones, ones])
    if codes.dtype.kind != "u" or codes.itemsize == 8:
        codes = codes.astype(np.int64, copy=False)
    out = np.zeros(size, np.int64 if weight is None or weight.dtype.kind != "f" else np.float64)
    own = None if weight is None else np.ascontiguousarray(weight, out.dtype)
    _row_sums.add_by_code(np.ascontiguousarray(codes), out, own)
    return out


@np.errstate(all="ignore")
def quotient(top: Any, bottom: Any) -> Any:
    """A division that gives NaN or an infinity without a warning."""
    return np.divide(top, bottom, dtype=np.float64)


def defined(values: Array) -> Array:
    """The values, with 0 for NaN."""
    return np.where(values == values, values, 0)


def increments(running: Array, start: Any) -> Array:
    """What each entry of a running total added."""
    out = np.empty_like(running)
    out[:1] = running[:1] - start
    np.subtract(running[1:], running[:-1], out=out[1:])
    return out


def running_total(weights: Array, start: Any, end: Any) -> Array:
    """A running total from `start` that never falls and arrives at exactly `end`.

    Float sums taken in two orders differ in their last bits. Left alone, that would put a
    trace of weight below the last positive, and make an undefined rate look defined.
    """
    out = weights.cumsum()
    out += start
    if out.dtype.kind == "f" and len(out):
        out[out.searchsorted(min(out[-1], end)) :] = end
    return out


def mixed(values: Array) -> Array:
    """One round of a hash of uint64, in place."""
    values *= np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(29)
    return values

"""Plain passes over large arrays, in blocks and threads."""

from typing import Any

import numpy as np

from rocsolid.kernels import threads
from rocsolid.results.types import Array

_LIGHT = 0.5  # A pass with no temporaries can take longer blocks.


def extremes(values: Array) -> tuple[Any, Any]:
    """The least and the greatest value; NaN if there is any NaN."""
    flat = values.ravel(order="K")
    if len(flat) <= threads.BLOCK:
        return flat[flat.argmin()], flat[flat.argmax()]
    ends = threads.in_blocks(lambda at: (flat[at].min(), flat[at].max()), len(flat), _LIGHT)
    both = np.array(ends)
    return both.min(), both.max()


def copied(values: Array, dtype: Any = None) -> Array:
    """A copy of a vector, cast to `dtype` without checks."""
    if len(values) <= threads.BLOCK:
        return values.astype(dtype or values.dtype)
    out = np.empty(len(values), dtype or values.dtype)
    threads.in_blocks(lambda at: np.copyto(out[at], values[at], "unsafe"), len(values), _LIGHT)
    return out


def as_bytes(integers: Array) -> Array | None:
    """Integers as uint8, read from memory just once; None if any is outside 0 to 255."""
    if not 0 <= np.bitwise_or.reduce(integers[:1024]) < 256:
        return None
    out = np.empty(len(integers), np.uint8)

    def fits(at: slice) -> bool:
        np.copyto(out[at], integers[at], "unsafe")
        return bool(0 <= np.bitwise_or.reduce(integers[at]) < 256)

    return out if all(threads.in_blocks(fits, len(integers))) else None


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
    """The total weight of each code in `range(size)`. Whole weights give exact whole sums."""
    if weight is None:
        return np.bincount(codes, minlength=size)
    if weight.dtype.kind == "f":
        return np.bincount(codes, weight, minlength=size).astype(np.float64, copy=False)
    out = np.zeros(size, np.int64)
    np.add.at(out, codes, weight)
    return out

"""Counting pairs of codes, and the place of the true class among a row's scores."""

from typing import NamedTuple

import numpy as np

from rocsolid.kernels import threads
from rocsolid.kernels.arrays import code_type, sums_by
from rocsolid.results.types import Array

_DENSE_CELLS = 1 << 16


class Cells(NamedTuple):
    """The pairs that occur, in order, each with its weight and its sum of squared weights.

    For counts the two are the same: each row is of weight 1.
    """

    first: Array
    second: Array
    weight: Array
    square: Array


def count_pairs(
    first: Array, second: Array, shape: tuple[int, int], weight: Array | None, square: Array | None
) -> Cells:
    """Add up rows by their pair of codes. Without `square`, the weights are counts."""
    rows, size = len(first), shape[0] * shape[1]
    columns = [weight] if square is None else [weight, square]
    if shape == (2, 2) and weight is None:
        both, ones, others = map(np.count_nonzero, (first & second, first, second))
        sums = np.array([[rows - ones - others + both, others - both, ones - both, both]])
        cells = None
    elif size <= _DENSE_CELLS:

        def count(at: slice) -> list[Array]:
            pairs = _pair_codes(first[at], second[at], shape)
            return [sums_by(pairs, None if c is None else c[at], size) for c in columns]

        parts = threads.in_blocks(count, rows, width=min(1.0, 1024 / size))
        sums, cells = np.add.reduce(parts), None
    elif size <= 8 * rows:
        pairs = _pair_codes(first, second, shape)
        sums = np.array([sums_by(pairs, column, size) for column in columns])
        cells = None
    else:
        cells, pairs = np.unique(_pair_codes(first, second, shape), return_inverse=True)
        sums = np.array([sums_by(pairs, column, len(cells)) for column in columns])
    if cells is None:
        cells = sums[0].nonzero()[0]
        sums = sums[:, cells]
    return Cells(cells // shape[1], cells % shape[1], sums[0], sums[-1])


def _pair_codes(first: Array, second: Array, shape: tuple[int, int]) -> Array:
    pairs = first.astype(code_type(shape[0] * shape[1] + 1))
    pairs *= shape[1]
    np.add(pairs, second, out=pairs, casting="unsafe")
    return pairs


def true_class_ranks(columns: Array, truth: Array) -> tuple[Array, Array]:
    """For each row, how many classes outscore its true class, and how many share that score.

    `columns` has one row of scores per class. The true class is among those that share.
    """
    classes, rows = columns.shape
    above, sharing = np.empty((2, rows), code_type(classes + 1))

    def rank(at: slice) -> None:
        block = columns[:, at]
        own = block[truth[at], np.arange(block.shape[1])]
        np.add.reduce((block > own).view(np.uint8), axis=0, dtype=above.dtype, out=above[at])
        np.add.reduce((block == own).view(np.uint8), axis=0, dtype=above.dtype, out=sharing[at])

    threads.in_blocks(rank, rows, min(classes, 32))
    return above, sharing


def top_k_credit(above: Array, sharing: Array, k: int) -> Array:
    """The chance that the true class is among the top `k` if ties are broken at random."""
    credit: Array = np.clip((k - above.astype(np.float64)) / sharing, 0, 1)
    return credit


def submatrix(cells: Cells, weight: Array, classes: int, chosen: Array) -> Array:
    """The dense rows and columns of some classes, given a weight for each cell.

    A class numbered -1 is one that no row has.
    """
    place = np.full(classes + 1, -1)
    place[chosen] = np.arange(len(chosen))
    rows, columns = place[cells.first], place[cells.second]
    inside = (rows >= 0) & (columns >= 0)
    matrix = np.zeros((len(chosen),) * 2, weight.dtype)
    matrix[rows[inside], columns[inside]] = weight[inside]
    return matrix

"""Counting pairs of codes, and the place of the true class among a row's scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocsolid._core import _row_sums, threads
from rocsolid._core.arrays import code_type, sums_by
from rocsolid._core.weights import UNWEIGHTED, Weights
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

    @classmethod
    def merged(cls, parts: Sequence["Cells"]) -> "Cells":
        """The cells of all the parts' rows."""
        if len(parts) == 1:
            return parts[0]
        first, second, weight, square = map(np.concatenate, zip(*parts, strict=True))
        shape = int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1
        return count_pairs(first, second, shape, Weights(weight, True, square))


def count_pairs(
    first: Array, second: Array, shape: tuple[int, int], weights: Weights = UNWEIGHTED
) -> Cells:
    """Add up rows by their pair of codes."""
    rows, size, weight = len(first), shape[0] * shape[1], weights.values
    columns = [weight, weights.squares] if weights.sampling else [weight]
    if shape == (2, 2) and weight is None:
        both, ones, others = map(np.count_nonzero, (first & second, first, second))
        sums = np.array([[rows - ones - others + both, others - both, ones - both, both]])
        cells = None
    elif size <= _DENSE_CELLS:

        def count(at: slice) -> list[Array]:
            pairs = pair_codes(first[at], second[at], shape)
            return [sums_by(pairs, None if c is None else c[at], size) for c in columns]

        parts = threads.in_blocks(count, rows, width=min(1.0, 1024 / size))
        sums, cells = np.array(parts[0]) if len(parts) == 1 else np.add.reduce(parts), None
    elif size <= 8 * rows:
        pairs = pair_codes(first, second, shape)
        sums = np.array([sums_by(pairs, column, size) for column in columns])
        cells = None
    else:
        cells, pairs = np.unique(pair_codes(first, second, shape), return_inverse=True)
        sums = np.array([sums_by(pairs, column, len(cells)) for column in columns])
    if cells is None:
        cells = sums[0].nonzero()[0]
        sums = sums[:, cells]
    elif not sums[0].all():
        cells, sums = cells[sums[0] > 0], sums[:, sums[0] > 0]
    return Cells(cells // shape[1], cells % shape[1], sums[0], sums[-1])


def pair_codes(first: Array, second: Array, shape: tuple[int, int]) -> Array:
    """One code for each pair of codes, in the narrowest type."""
    pairs = first.astype(code_type(shape[0] * shape[1] + 1))
    pairs *= shape[1]
    np.add(pairs, second, out=pairs, casting="unsafe")
    return pairs


def true_class_ranks(scores: Array, truth: Array) -> Array:
    """For each row, how many classes outscore its true class, and how many share that score.

    The result has shape (2, rows). The true class is among those that share.
    """
    wide = np.float32 if scores.dtype == np.float16 else scores.dtype
    scores = np.ascontiguousarray(
        scores, wide if scores.dtype.kind == "f" else f"{scores.dtype.kind}8"
    )
    ranks = np.empty((2, len(scores)), np.int64)
    _row_sums.rank_own_scores(scores, scores[np.arange(len(scores)), truth], ranks)
    return ranks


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

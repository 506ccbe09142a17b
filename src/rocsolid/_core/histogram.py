"""The weight of each class by score, in a form that adds up and can be held to a size.

Bins lie on nested grids that do not depend on the data. The grid in use is the finest on which all
the scores so far fit, and that is the same in whatever order they came.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rocsolid._core import _row_sums
from rocsolid._core.arrays import code_type
from rocsolid._core.keys import Scores, order_rows
from rocsolid._core.weights import Weights
from rocsolid.results.types import Array

EXACT = -1  # In place of a grid: each distinct score has a bin of its own.
_HALF, _ONE = (int(np.float64(x).view(np.int64)) >> 3 for x in (0.5, 1.0))


class Histogram(NamedTuple):
    """Bins in rising order of score.

    Attributes:
        low, high: Each bin's least and greatest score. They are equal in a true tie.
        sums: Rows of negative and positive weight; for sampling weights, then their squares.
        grid: How many low bits of a score's grid code its bin ignores, or EXACT.
    """

    low: Array
    high: Array
    sums: Array
    grid: int = EXACT

    @classmethod
    def of_rows(cls, positive: Array, scores: Array, weights: Weights) -> "Histogram":
        """A bin for each row, in no order yet: give it to `merged`."""
        columns = [np.ones(len(scores), np.int64) if weights.values is None else weights.values]
        columns += [] if (squares := weights.squares) is None else [squares]
        sums = np.array(columns)[:, None] * np.array([~positive, positive])
        return cls(scores, scores, sums.reshape(2 * len(columns), len(scores)))

    def as_rows(self, lower_is_positive: bool) -> tuple[Array, Scores, Weights]:
        """Labels, scores and weights. A bin is a tie at the threshold that flags all of it.

        With no bins, there is one row of no weight.
        """
        weight, sampling = self.sums[:2].ravel(), len(self.sums) > 2
        if not len(weight):
            nothing, score = np.zeros(1, weight.dtype), Scores.of(np.zeros(1, self.low.dtype))
            return nothing > 0, score, Weights(nothing, sampling, nothing if sampling else None)
        used = (weight != 0).nonzero()[0]  # NumPy finds flags ten times as fast as numbers.
        scores = (self.high if lower_is_positive else self.low).take(used, mode="wrap")
        squares = self.sums[2:].ravel()[used] if sampling else None
        return used >= len(self.low), Scores.of(scores), Weights(weight[used], sampling, squares)


def grid_codes(rising: Array) -> Array:
    """For rising scores, integers that never fall, and whose leading bits make a good bin.

    A float's leading bits resolve ever finer toward 0. From 0.5 to 1 the code follows those of
    1 - score instead, so that probabilities crowded near 1 are told apart just as well.
    """
    values = rising.astype(np.float64)
    zero, half, one = *values.searchsorted([0, 0.5]), values.searchsorted(1, "right")
    np.subtract(1, values[half:one], out=values[half:one])
    codes: Array = np.abs(values, out=values).view(np.int64)
    codes >>= 3
    codes[:zero] *= -1
    np.subtract(2 * _HALF, codes[half:one], out=codes[half:one])
    codes[one:] += 2 * _HALF - _ONE
    return codes


def merged(
    parts: Sequence[Histogram],
    most: int | None = None,
    side: Callable[[Array], Array] | None = None,
) -> Histogram:
    """The sum of histograms, in at most `most` bins.

    `side` says of some scores which side of a threshold each is on. No bin joins the two sides.
    """
    low = np.concatenate([part.low for part in parts])
    if not len(low):
        return parts[0]
    order, last = order_rows(Scores.of(low), True)
    low = low.take(order)
    grid, apart = max(part.grid for part in parts), last[:-1]
    if grid != EXACT or (most is not None and np.count_nonzero(last) > most):
        codes = grid_codes(low).view(np.uint64)
        differing = codes[1:] ^ codes[:-1]
        if side is not None:
            differing[np.diff(side(low))] = np.iinfo(np.uint64).max
        grid = max(grid, 0)
        if most is not None and np.count_nonzero(differing >> min(grid, 63)) >= most:
            # Neighbours share a bin once the grid ignores their highest differing bit.
            grid = int(np.partition(differing, -most)[-most]).bit_length()
        apart = differing >> min(grid, 63) != 0
    edges = np.concatenate([[True], apart, [True]]).nonzero()[0]
    bin_of = np.empty(len(low), code_type(len(edges) - 1))
    bin_of[order] = np.arange(len(edges) - 1, dtype=bin_of.dtype).repeat(np.diff(edges))
    low, high = low.take(edges[:-1]) + 0, low.take(edges[1:] - 1) + 0
    sums = np.zeros((len(parts[0].sums), len(low)), np.result_type(*(one.sums for one in parts)))
    for part in parts:
        own, bin_of = bin_of[: len(part.low)], bin_of[len(part.low) :]
        if part.grid != EXACT:
            np.maximum.at(high, own, part.high)
        for total, weight in zip(sums, part.sums, strict=True):
            _row_sums.add_by_code(own, total, np.ascontiguousarray(weight, total.dtype))
    return Histogram(low, high, sums, grid)

"""The weight of each class by score, in a form that adds up and can be held to a size.

Bins lie on nested grids that do not depend on the data. The grid in use is the finest on which all
the scores so far fit, and that is the same in whatever order they came.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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
        grid: How many low bits of a score's `grid_code` its bin ignores, or EXACT.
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
        sums = [column * side for column in columns for side in (~positive, positive)]
        return cls(scores, scores, np.array(sums))

    def as_rows(self, lower_is_positive: bool) -> tuple[Array, Scores, Weights]:
        """Labels, scores and weights. A bin is a tie at the threshold that flags all of it."""
        weight, sampling = self.sums[:2].ravel(), len(self.sums) > 2
        used = weight.nonzero()[0]
        scores = (self.high if lower_is_positive else self.low).take(used, mode="wrap")
        squares = self.sums[2:].ravel()[used] if sampling else None
        return used >= len(self.low), Scores.of(scores), Weights(weight[used], sampling, squares)


def grid_code(scores: Array) -> Array:
    """An integer that never falls as the score rises, and whose leading bits make a good bin.

    A float's leading bits resolve ever finer toward 0. From 0.5 to 1 the code follows those of
    1 - score instead, so that probabilities crowded near 1 are told apart just as well.
    """
    values = scores.astype(np.float64)
    size = np.abs(values).view(np.int64) >> 3
    from_one = np.abs(1 - values).view(np.int64) >> 3
    upper = np.where(values <= 1, 2 * _HALF - from_one, 2 * _HALF + size - _ONE)
    return np.where(values < 0, -size, np.where(values < 0.5, size, upper))


def merged(
    parts: Sequence[Histogram], most: int | None = None, side: Array | None = None
) -> Histogram:
    """The sum of histograms, in at most `most` bins.

    `side` says of each bin of the parts which side of a threshold it is on. No bin joins the two.
    """
    low, high = (
        np.concatenate(column) for column in zip(*((p.low, p.high) for p in parts), strict=True)
    )
    order, last = order_rows(Scores.of(low), True)
    low = low.take(order)
    high = high.take(order)
    sums = np.hstack([p.sums for p in parts]).take(order, axis=1)
    grid, apart = max(part.grid for part in parts), last[:-1]
    if grid != EXACT or (most is not None and np.count_nonzero(last) > most):
        codes = grid_code(low).view(np.uint64)
        differing = codes[1:] ^ codes[:-1]
        if side is not None:
            differing[np.diff(side.take(order))] = np.iinfo(np.uint64).max
        grid = max(grid, 0)
        if most is not None and len(differing) >= most:
            # Neighbours share a bin once the grid ignores their highest differing bit.
            grid = max(grid, int(np.partition(differing, -most)[-most]).bit_length())
        apart = differing >> min(grid, 63) != 0
    starts = np.append(True, apart).nonzero()[0]
    return Histogram(
        low.take(starts) + 0,
        np.maximum.reduceat(high, starts) + 0,
        np.add.reduceat(sums, starts, axis=1),
        grid,
    )

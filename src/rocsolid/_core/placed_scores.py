"""Scores placed among the sorted scores of the positives."""

import copy

import numpy as np

from rocsolid._core import _one_vs_rest, threads
from rocsolid._core.arrays import sums_by
from rocsolid._core.cells import Ranges, RocCells
from rocsolid._core.keys import Codec, Scores, order_rows
from rocsolid._core.weights import Weights
from rocsolid.results.types import Array

_BUCKETS_A_LINE = 8
_PARTS = 4  # Rows are counted in this many fixed parts, so that threads change no rounding.


class PlacedScores(Ranges):
    """The cell of each score of a matrix, as one range. Only the positives are sorted.

    That is far quicker than a sort where positives are few, as among many classes. The rows can
    then be weighted in any way, which is what the bootstrap needs.

    Args:
        positives: The row and the column of each positive.
        group: Each row's group, if there are several.
        pooled: Whether a group's columns make one segment, and not one each.
    """

    def __init__(
        self,
        positives: tuple[Array, ...],
        scores: Scores,
        lower_is_positive: bool,
        weights: Weights,
        group: Array | None = None,
        groups: int = 1,
        pooled: bool = False,
    ) -> None:
        codec, (rows, columns) = Codec.of(scores, lower_is_positive), positives
        width = 1 if pooled else scores.values.shape[1]
        self.size, self.groups = scores.values.size, np.arange(groups * width)
        self.spans, self.weights, self._group = [slice(None)], weights, group
        segment = columns % width + (0 if group is None else group[rows].astype(np.int64) * width)
        distinct = scores.values[rows, columns]
        if len(distinct):
            order, last = order_rows(scores._replace(values=distinct), lower_is_positive, segment)
            distinct, segment = distinct[order[last]], segment[order[last]]
        self._stops = (sums_by(segment, None, len(self.groups)) + 1).cumsum()
        lines = int(self._stops[-1])
        assert _BUCKETS_A_LINE * lines < 1 << 32
        index = (
            np.empty(lines, np.uint64),
            np.empty((len(self.groups), 4), np.uint64),
            np.empty(_BUCKETS_A_LINE * lines, np.uint32),
        )
        _one_vs_rest.index_positives(
            codec.bits(distinct), self._stops, codec.words, _BUCKETS_A_LINE, *index
        )
        self._cell_of, across = np.empty(scores.values.shape, np.uint32), scores.values.shape[1]

        def place(at: slice) -> None:
            bits, own = codec.bits(scores.values[at]), None if group is None else group[at]
            _one_vs_rest.place(bits, own, pooled, codec.words, *index, self._cell_of[at])

        threads.in_blocks(place, len(self._cell_of), across / 4)
        self._cell_of[rows, columns] += 1
        self.counted: RocCells | None = None

    def count(self, weight: Array | None) -> RocCells:
        """The cells under any weights of the rows."""
        rows, size = len(self._cell_of), 3 * int(self._stops[-1])
        step = -(-rows // (_PARTS if self.size > max(threads.PARALLEL_ROWS, 8 * size) else 1))

        def of_part(start: int) -> Array:
            own = None if weight is None else np.ascontiguousarray(weight[start : start + step])
            out = np.zeros(size, np.int64 if own is None else own.dtype)
            _one_vs_rest.add_to_cells(out, self._cell_of[start : start + step], own)
            return out

        first, *others = threads.run(of_part, range(0, rows, step), self.size)
        return RocCells(sum(others, first).reshape(-1, 3), self._stops)

    def cells(self, number: int) -> RocCells:
        if self.counted is None:
            self.counted = self.count(self.weights.values)
        return self.counted

    def cell_squares(self, number: int) -> Array | None:
        return self.count(self.weights.squares).weight if self.weights.sampling else None

    def totals(self) -> Array:
        return self.cells(0).totals()

    def reweighted(self, weight: Array) -> "PlacedScores":
        made = copy.copy(self)
        made.weights, made.counted = Weights(weight), None
        return made

    def of_column(self, values: Array, column: int) -> Array:
        """Each row's two values in one column, given each cell's with shape (lines, 3, 2)."""
        return values.reshape(-1, 2).take(self._cell_of[:, column], axis=0)

    def summed(self, values: Array, factors: Array) -> Array:
        """Each row's values summed over the columns: plain, then times `factors[group, column]`."""
        out, flat = np.empty((len(self._cell_of), 2, 2)), values.reshape(-1, 2)

        def add_up(at: slice) -> None:
            own = None if self._group is None else self._group[at]
            _one_vs_rest.sum_over_columns(self._cell_of[at], flat, own, factors, out[at])

        threads.in_blocks(add_up, len(out), self.size / len(out) / 4)
        return out

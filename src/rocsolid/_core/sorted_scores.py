"""Rows sorted by score."""

import bisect
import copy
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid._core import _walk, threads
from rocsolid._core.arrays import copied
from rocsolid._core.cells import GAP, Ranges, RocCells, Totals
from rocsolid._core.keys import POSITIVE, Codec, Order, Scores, numbered_keys, packed_keys
from rocsolid._core.weights import UNWEIGHTED, Weights
from rocsolid.results.types import Array

_FIRST_GROUP, _FIRST_SEGMENT = np.zeros(1, np.int64), (slice(0, 1),)


class SortedScores(Ranges):
    """A key for each row, most positive score first.

    Attributes:
        order: The keys again if they hold their rows' numbers. `scores` is then kept.
        weights: In the order of the keys.
        edges: The first row of each range, then the number of rows.
    """

    def __init__(
        self,
        keys: Array,
        codec: Codec,
        order: Order | None = None,
        scores: Array | None = None,
        weights: Weights = UNWEIGHTED,
    ) -> None:
        self.keys, self.codec, self.order, self.weights = keys, codec, order, weights
        self._scores, self.size, self._block = scores, len(keys), threads.BLOCK
        self.edges = [0]
        while (cut := self.edges[-1] + self._block) < len(keys):
            self.edges.append(_walk.end_of_tie(keys, order is not None, cut - 1))
        if self.edges[-1] < len(keys):
            self.edges.append(len(keys))
        if len(self.edges) == 2 and (order is None or len(order.group_stops) == 1):
            self._stops, self.groups = np.array([len(keys)]), _FIRST_GROUP
            self.spans = _FIRST_SEGMENT
            return
        group_stops = np.array([len(keys)]) if order is None else order.group_stops
        self._stops = np.union1d(self.edges[1:], group_stops)
        self.groups = group_stops.searchsorted(self._stops)
        firsts = self._stops.searchsorted(self.edges, "right").tolist()
        self.spans = [slice(*ends) for ends in itertools.pairwise(firsts)]

    @classmethod
    def of(
        cls,
        positive: Array,
        scores: Scores,
        lower_is_positive: bool,
        weights: Weights = UNWEIGHTED,
        groups: Array | None = None,
        *,
        numbered: bool = False,
        borrowed: bool = False,
    ) -> "SortedScores":
        """Sort rows. They keep their numbers if that is asked for or is needed.

        Scores that are `borrowed` may change later, and are copied if they must be kept.
        """
        codec, values = Codec.of(scores, lower_is_positive), scores.values
        if not (numbered or codec.span >> 63) and weights.values is None and groups is None:
            keys = packed_keys(positive.view(np.uint8), values, codec)
            assert keys is not None
            return cls(keys, codec)
        order = numbered_keys(positive, values, codec, groups)
        weight, squares = (
            None if column is None else order.gathered(column)
            for column in (weights.values, weights.summed_squares)
        )
        values = copied(values) if borrowed else values
        return cls(order.keys, codec, order, values, Weights(weight, weights.sampling, squares))

    def reweighted(self, weight: Array) -> "SortedScores":
        assert self.order is not None
        made = copy.copy(self)
        made.weights = Weights(self.order.gathered(weight))
        return made

    def _rows(self, number: int) -> tuple[slice, Array]:
        """A range's rows, and the ends of its segments among them."""
        start, stop = self.edges[number], self.edges[number + 1]
        stops = self._stops if len(self.spans) == 1 else self._stops[self.spans[number]] - start
        return slice(start, stop), stops

    def _totals(self, rows: slice, stops: Array, weight: Array | None) -> Array:
        out = np.empty((len(stops), 2), np.int64 if weight is None else weight.dtype)
        _walk.class_totals(self.keys[rows], out, weight, stops)
        return out

    def totals(self) -> Array:
        def of_range(number: int) -> Array:
            rows, stops = self._rows(number)
            return self._totals(rows, stops, self.weights.take(rows).values)

        return np.concatenate(self.each(of_range))

    def total_of(self, rows: slice, squared: bool = False) -> Totals:
        """The weight of some consecutive rows, or its squares."""
        own = self.weights.take(rows)
        weight = own.squares if squared and own.sampling else own.values
        return Totals(*self._totals(rows, np.array([len(self.keys[rows])]), weight)[0].tolist())

    def _count(self, number: int, squared: bool, last_rows: Array | None = None) -> RocCells:
        rows, stops = self._rows(number)
        own = self.weights.take(rows)
        weight = own.squares if squared else own.values
        lines = min(self.size, self._block) + len(stops)  # Beyond a block lies just one tie.
        cells = np.empty((lines, 3), np.int64 if weight is None else weight.dtype)
        keys, ends = self.keys[rows], np.empty_like(stops)
        if weight is None:
            used = _walk.count_cells(keys, cells, self.order is not None, stops, ends, last_rows)
        else:
            used = _walk.weigh_cells(keys, cells, weight, stops, ends, last_rows)
        return RocCells(cells[:used], ends)

    def cells(self, number: int) -> RocCells:
        return self._count(number, False)

    def cell_squares(self, number: int) -> Array | None:
        return self._count(number, True).weight if self.weights.sampling else None

    def all_cells(self) -> Array:
        """The cells of rows that are in one group, as one table."""
        tables = self.each(lambda number: self.cells(number).weight.copy())
        for table, following in itertools.pairwise(tables):
            following[0, GAP] += table[-1, GAP]
        return np.concatenate([*(table[:-1] for table in tables), tables[-1][-1:]])

    def ties(self, number: int, squared: bool = False) -> list[tuple[Array, Array]]:
        """For each segment of a range: its distinct scores, and a line of cells for each."""
        last_rows = np.zeros(min(self.size, self._block) + len(self._rows(number)[1]), np.int64)
        cells, stops = self._count(number, squared, last_rows)
        scores = self.scores(last_rows[: len(cells)] + self.edges[number])
        lines = [slice(start, stop - 1) for start, stop in itertools.pairwise([0, *stops.tolist()])]
        return [(scores[at], cells[at]) for at in lines]

    def first_scores(self) -> Array:
        return self.scores(np.append(0, self._stops[:-1]))

    def scores(self, rows: Array | slice) -> Array:
        """The scores at some places in the order."""
        if self.order is None or self._scores is None:
            return self.codec.decode(self.keys[rows] >> 1)
        scores: Array = self._scores.take(self.order.rows(rows)) + 0  # That turns -0.0 into 0.0.
        return scores

    def positive(self) -> Array:
        """Whether each row in the order is positive."""
        return (self.keys.astype(np.uint8) & POSITIVE).view(bool)

    def count_flagged(self, threshold: Any, strict: bool) -> int:
        """How many rows, all in one group, a threshold of the scores' own precision flags."""
        sign = 1 if self.codec.lower_is_positive else -1
        search = bisect.bisect_left if strict else bisect.bisect_right
        return search(
            range(self.size),
            sign * threshold,
            key=lambda row: sign * self.scores(slice(row, row + 1)).item(),
        )

    def by_row(self, values_of: Callable[[int], Array]) -> Array:
        """Each row's two values, in the rows' first order, given those of each range's cells."""
        order, out = self.order, np.empty((self.size, 2))
        assert order is not None

        def put(number: int) -> None:
            rows, stops = self._rows(number)
            _walk.return_to_rows(order.keys[rows], order.row_bits, stops, values_of(number), out)

        self.each(put)
        return out

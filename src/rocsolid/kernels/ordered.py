"""Rows that keep their weight and identity when sorted."""

import bisect
from typing import Any

import numpy as np

from rocsolid.kernels import arrays, threads
from rocsolid.kernels.keys import Codec
from rocsolid.kernels.ordering import order_rows
from rocsolid.kernels.ranges import (
    ByCell,
    Levels,
    Ranges,
    Steps,
    Weight,
    increments,
    running_offsets,
)
from rocsolid.results.types import Array


class OrderedRanges(Ranges):
    """Labels and weights gathered into the order of the scores.

    It keeps `scores`, so that array must not change afterwards. Weights are above zero.
    `squares` are as in a Sample.

    Attributes:
        order: The original number of each row.
        group_ends: With groups, the place of each one's last row. That row, and the last of each
            range, is taken for a positive so that it ends a step. Only cells then have a meaning.
    """

    group_ends: Array | None = None

    def __init__(
        self,
        positive: Array,
        scores: Array,
        codec: Codec,
        weight: Array | None,
        groups: Array | None = None,
        squares: Array | None = None,
    ) -> None:
        self.order, self._last = order_rows(scores, codec, groups)
        self._scores = scores
        self._positive = arrays.gathered(positive, self.order)
        self.edges = _edges(self._last)
        self._false_steps = np.empty(0, np.intp)
        if groups is not None:
            self.group_ends = np.bincount(groups).cumsum() - 1
            closing = np.union1d(self.group_ends, np.array(self.edges[1:]) - 1)
            self._false_steps = closing[~self._positive[closing]]
            self._positive[closing] = True
        self._weight = None if weight is None else arrays.gathered(weight, self.order)
        self._given_squares = None if squares is None else arrays.gathered(squares, self.order)
        self._weights = self.each(lambda number: self._weigh(self.span(number)))
        self.offsets = running_offsets(self._weights)

    def span(self, number: int) -> slice:
        """The rows of one range."""
        return slice(self.edges[number], self.edges[number + 1])

    def _by_class(self, at: slice) -> tuple[Array, Array]:
        positive = self._positive[at]
        if self._weight is None:
            pos = positive.astype(np.int64)
            return pos, 1 - pos
        pos = self._weight[at] * positive
        return pos, self._weight[at] - pos

    def _weigh(self, at: slice) -> Weight:
        return Weight(*(arrays.total(None, part) for part in self._by_class(at)))

    def levels(self, number: int) -> Levels:
        at = self.span(number)
        above = self.offsets[number]
        through = self.offsets[number + 1]
        ends = self._last[at].nonzero()[0]
        pos, neg = self._by_class(at)
        tp = _running(pos, above.pos, through.pos).take(ends)
        return Levels(ends, tp, _running(neg, above.neg, through.neg).take(ends))

    def steps(self, number: int) -> Steps:
        at = self.span(number)
        above = self.offsets[number]
        through = self.offsets[number + 1]
        if not self._last[at].all():
            return super().steps(number)
        positive = self._positive[at]
        ends = positive.nonzero()[0]
        negatives_above = ends - np.arange(len(ends))
        if self._weight is None:
            tp = np.arange(above.pos + 1, through.pos + 1)
            return Steps(ends, tp, negatives_above + above.neg, None, None, above, through)
        weight = self._weight[at]
        pos = weight.take(ends)
        neg = np.zeros(len(weight) - len(ends) + 1, weight.dtype)
        weight.take((~positive).nonzero()[0], out=neg[1:], mode="clip")
        fp = _running(neg, above.neg, through.neg).take(negatives_above)
        return Steps(ends, _running(pos, above.pos, through.pos), fp, pos, None, above, through)

    def losses(self, number: int) -> Any:
        at = self.span(number)
        if self._weight is None or self._weight.dtype.kind != "f" or not self._last[at].all():
            return super().losses(number)
        # With no ties, a running total over the rows costs less than finding the steps.
        pos, neg = self._by_class(at)
        fp = _running(neg, self.offsets[number].neg, self.offsets[number + 1].neg)
        return 2 * arrays.total(pos, fp)

    def cell_numbers(self, number: int, steps: Steps) -> Array:
        """The cell of each row of a range."""
        at = self.span(number)
        last, positive = self._last[at], self._positive[at]
        lengths = np.diff(steps.ends, prepend=-1, append=len(last) - 1)
        cells = np.repeat(np.arange(0, 3 * len(lengths), 3), lengths)
        if steps.tied is None:
            cells[steps.ends] += 2
        else:
            ends = last.nonzero()[0]
            is_step = np.zeros(len(last), np.uint8)
            is_step[steps.ends] = 1
            cells += np.repeat(is_step.take(ends), increments(ends, -1)) << positive
        if len(self._false_steps):
            first, stop = self._false_steps.searchsorted([at.start, at.stop])
            cells[self._false_steps[first:stop] - at.start] -= 1
        return cells

    def placed(self) -> tuple[Steps, Array]:
        """All the steps, and the cell of each row in the rows' original order."""
        parts = self.each(self.steps)
        first = np.cumsum([0, *(3 * len(part.ends) for part in parts)])
        cells = np.empty(len(self), np.int64)

        def place(number: int) -> None:
            local = self.cell_numbers(number, parts[number])
            cells[self.order[self.span(number)]] = local + first[number] if number else local

        self.each(place)
        return self.join(parts), cells

    def _squares(self, at: slice) -> Array | None:
        if self._given_squares is not None:
            return self._given_squares[at]
        weight = self._weight
        return weight[at] ** 2 if weight is not None and weight.dtype.kind == "f" else None

    def cell_squares(self, number: int, steps: Steps) -> ByCell | None:
        if (squares := self._squares(self.span(number))) is None:
            return None
        size = 3 * len(steps.ends) + 1
        return ByCell.split(arrays.sums_by(self.cell_numbers(number, steps), squares, size))

    def split_squares(self, cut: int) -> tuple[Weight, Weight]:
        def weigh(at: slice) -> Weight:
            positive, squares = self._positive[at], self._squares(at)
            return Weight(arrays.total(squares, positive), arrays.total(squares, ~positive))

        if self._squares(slice(0)) is None:
            return self.split(cut)
        return weigh(slice(cut)), weigh(slice(cut, None))

    def scores(self, rows: Array | slice) -> Array:
        scores: Array = self._scores.take(self.order[rows]) + 0  # Adding 0 turns -0.0 into 0.0.
        return scores

    def rows(self, at: slice) -> tuple[Array, Array | None]:
        return self._positive[at], None if self._weight is None else self._weight[at]

    def split(self, cut: int) -> tuple[Weight, Weight]:
        # Each side is summed by itself: a difference could lose a light row under a heavy one.
        number = min(bisect.bisect_right(self.edges, cut), len(self._weights)) - 1
        start, stop = self.edges[number], self.edges[number + 1]
        above = [self.offsets[number], self._weigh(slice(start, cut))]
        below = [self._weigh(slice(cut, stop)), *self._weights[number + 1 :]]
        return running_offsets(above)[-1], running_offsets(below)[-1]


def _running(weights: Array, start: Any, end: Any) -> Array:
    """A running total from `start` that never falls and arrives at exactly `end`.

    Float sums taken in two orders differ in their last bits. Left alone, that would put a
    trace of weight below the last positive, and make an undefined rate look defined.
    """
    out = weights.cumsum()
    out += start
    if out.dtype.kind == "f" and len(out):
        out[out.searchsorted(min(out[-1], end)) :] = end
    return out


def _edges(last: Array) -> list[int]:
    """Cuts about a block apart, each moved forward to the end of its tie."""
    edges = [0]
    while edges[-1] < len(last):
        cut = min(edges[-1] + threads.BLOCK, len(last)) - 1
        edges.append(cut + int(last[cut:].argmax()) + 1)
    return edges

"""Rows summed into the cells that a ROC curve treats alike.

Between two scores that positives hold lie only negatives, whose order changes no area. So a table
with a line for each such score says all that the areas and their variances need. Its columns are
the weight of the negatives in the GAP above that score, of those TIED with it, and of its
POSitives. A closing line has only the gap below the last positive.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import quotient, running_total
from rocsolid.results.types import Array

Result = TypeVar("Result")
GAP, TIED, POS = range(3)


class Totals(NamedTuple):
    """The positive and the negative weight of some rows."""

    pos: Any
    neg: Any

    def negative_odds(self, prevalence: float | None) -> Any:
        """The factor on the negatives' weight that gives the positives this share."""
        if prevalence is None:
            return 1.0
        odds = (1 - prevalence) / prevalence * quotient(self.pos, self.neg)
        return np.where(self.neg > 0, odds, 1.0)[()]


class RocCells(NamedTuple):
    """The tables of some segments, one after another.

    Attributes:
        weight: Shape (lines, 3).
        stops: The end of each segment.
    """

    weight: Array
    stops: Array

    @classmethod
    def of(cls, weight: Array) -> "RocCells":
        """A single segment."""
        return cls(weight, np.array([len(weight)]))

    def totals(self) -> Array:
        """Each segment's positive and negative weight, with shape (segments, 2)."""
        sums = np.add.reduceat(self.weight, np.append(0, self.stops[:-1]))
        return np.stack([sums[:, POS], sums[:, GAP] + sums[:, TIED]], axis=1)

    def segment(self, number: int) -> Array:
        """One segment's table."""
        return self.weight[self.stops[number - 1] if number else 0 : self.stops[number]]


class Vertices(NamedTuple):
    """A stretch of a ROC curve: its start, then two points for each line. Some may repeat.

    Attributes:
        total: The weight of the whole curve's rows.
    """

    tp: Array
    fp: Array
    total: Totals

    @classmethod
    def of(cls, cells: Array) -> "Vertices":
        """The whole curve of a table of cells."""
        total = Totals(cells[:, POS].sum().item(), cells[:, :POS].sum().item())
        return cls.between(cells, Totals(0, 0), total, total)

    @classmethod
    def between(cls, cells: Array, above: Totals, through: Totals, total: Totals) -> "Vertices":
        """The stretch of a segment, given the weight above it and the weight above its end."""
        tp = np.append(above.pos, running_total(cells[:, POS], above.pos, through.pos))
        fp = np.append(above.neg, running_total(cells[:, :POS].ravel(), above.neg, through.neg))
        return cls(tp.repeat(2)[:-1], fp, total)

    def rates(self) -> tuple[Array, Array]:
        """The false and the true positive rate at each point."""
        return self.fp / float(self.total.neg), self.tp / float(self.total.pos)


class Ranges(ABC):
    """Rows by group and score, cut into ranges that hold whole ties: the unit that threads share.

    A *segment* is one group's rows in one range. Given the weight above it and below it, a
    segment can state its exact share of every area.

    Attributes:
        size: The number of scores.
        groups: Each segment's group.
        spans: Each range's segments.
    """

    size: int
    groups: Array
    spans: Sequence[slice]

    @abstractmethod
    def totals(self) -> Array:
        """Each segment's positive and negative weight, with shape (segments, 2)."""

    @abstractmethod
    def cells(self, number: int) -> RocCells:
        """The cells of one range."""

    @abstractmethod
    def cell_squares(self, number: int) -> Array | None:
        """The squared sampling weights in each cell of one range; None for counts."""

    @abstractmethod
    def reweighted(self, weight: Array) -> "Ranges":
        """The same order under other weights, given for the rows as they first came."""

    def first_scores(self) -> Array:
        """The score that each segment starts with; nothing where the rows were not sorted."""
        return np.empty(0)

    def each(self, work: Callable[[int], Result]) -> list[Result]:
        """`work` on the number of each range, in order."""
        if len(self.spans) == 1:
            return [work(0)]
        return threads.run(work, range(len(self.spans)), self.size)

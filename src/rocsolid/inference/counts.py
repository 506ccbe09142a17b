"""The four counts of two-class matrices, and of each class of a larger one."""

from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import sums_by
from rocsolid._core.counting import Cells
from rocsolid.results.types import Array


class Counts(NamedTuple):
    """The four cells of any number of two-class matrices: arrays of one shape.

    Formulas must work on complex arrays too, which is how their derivatives are taken.
    """

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.fp + self.tn

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def unflagged(self) -> Any:
        return self.fn + self.tn

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    def floats(self) -> "Counts":
        """As float64, in which no product of counts overflows."""
        return Counts(*(np.asarray(cell, np.float64) for cell in self))

    def matrices(self) -> Array:
        """Each as `[[tn, fp], [fn, tp]]`, on two last axes."""
        return np.stack([self.tn, self.fp, self.fn, self.tp], axis=-1).reshape(*self.tp.shape, 2, 2)

    def at_prevalence(self, prevalence: Any) -> "Counts":
        """Each class rescaled so that the positives are this share of the same total."""
        total = self.total
        pos, neg = total * prevalence / self.positives, total * (1 - prevalence) / self.negatives
        return Counts(self.tp * pos, self.fp * neg, self.fn * pos, self.tn * neg)


def class_counts(cells: Cells, weight: Array, classes: int, groups: int = 1) -> Counts:
    """Each class against the rest, with shape (groups, classes), given a weight for each cell.

    The cells' true class is numbered on from group to group. An answer that is no class, and so
    has the code `classes`, is a miss and nobody's false positive.
    """
    valid = cells.second < classes
    predicted = cells.first - cells.first % classes + cells.second * valid
    right = (cells.first == predicted) & valid
    tp, fp, fn = (
        sums_by(codes, weight * rows, groups * classes).reshape(groups, classes)
        for codes, rows in (
            (cells.first, right),
            (predicted, valid & ~right),
            (cells.first, ~right),
        )
    )
    if classes == 2 and valid.all():
        return Counts(tp, fp, fn, tp[:, ::-1])
    tn = (tp + fn).sum(axis=1, keepdims=True) - tp - fp - fn
    if weight.dtype.kind == "f":
        # Rounding must not leave a trace of weight where no row is.
        occupied = class_counts(cells, (weight > 0).astype(np.int64), classes, groups).tn > 0
        tn = np.maximum(tn, 0) * occupied
    return Counts(tp, fp, fn, tn)


class Outcomes(NamedTuple):
    """The true and predicted classes of each group's rows.

    Attributes:
        counts, squares: Each class against the rest, with shape (groups, classes): the weights,
            and their squares.
        cells: By group and true class, and by predicted class; None for multilabel rows.
    """

    counts: Counts
    squares: Counts
    cells: Cells | None

    @classmethod
    def of_cells(cls, cells: Cells, classes: int, groups: int, sampling: bool) -> "Outcomes":
        """The outcomes of rows that have one label each."""
        counts = class_counts(cells, cells.weight, classes, groups)
        squares = class_counts(cells, cells.square, classes, groups) if sampling else counts
        return cls(counts, squares, cells)

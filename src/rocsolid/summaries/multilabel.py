"""The confusion summary for rows that can each have several labels."""

from functools import cached_property

import numpy as np

from rocsolid.kernels import threads
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.table import read_only
from rocsolid.results.types import Array, Label
from rocsolid.summaries.confusion import Predictions
from rocsolid.summaries.counted import Counted
from rocsolid.summaries.registry import Counts, Measure
from rocsolid.summaries.row_means import RowMean


class MultilabelConfusion(Counted):
    """A two-by-two matrix for each label. `rocsolid.confusion` gives one for multilabel rows.

    Accuracy with no label or average is subset accuracy.
    """

    def __init__(self, rows: Predictions, labels: tuple[Label, ...]) -> None:
        self._rows, self._labels = rows, labels

    @cached_property
    def _observed(self) -> Counts:
        return label_counts(self._rows.truth, self._rows.predicted, self._rows.sample.weight)

    @property
    def matrix(self) -> Array:
        """`[[tn, fp], [fn, tp]]` for each label: rows are the truth, as in a Confusion."""
        tp, fp, fn, tn = self._observed
        return read_only(np.stack([tn, fp, fn, tp], axis=1).reshape(-1, 2, 2))

    def subset_accuracy(self) -> float:
        """The share of rows with every label right."""
        return self.metric("subset_accuracy")

    def hamming_loss(self) -> float:
        """The share of all labels of all rows that are wrong."""
        return self.metric("hamming_loss")

    def _row_mean(self, measure: Measure) -> RowMean | None:
        """Each row's own value, for a measure that is a mean over rows; otherwise None."""
        if not is_row_mean(measure):
            return None
        name, (truth, predicted, sample) = measure.metric.name, self._rows

        def values(at: slice) -> Array:
            wrong = np.count_nonzero(truth[at] != predicted[at], axis=1)
            if name == "hamming_loss":
                return np.asarray(wrong / len(self._labels))
            return np.asarray((wrong == 0) != (name == "error_rate"), np.float64)

        return RowMean(values, len(truth), sample, min(len(self._labels), 32))

    def _has_overall(self, measure: Measure) -> bool:
        return False

    def _value(self, measure: Measure) -> float:
        mean = self._row_mean(measure)
        return super()._value(measure) if mean is None else mean.mean()

    def __add__(self, other: "MultilabelConfusion") -> "MultilabelConfusion":
        if not isinstance(other, MultilabelConfusion):
            return NotImplemented
        check_same_labels(self._labels, other._labels)
        return MultilabelConfusion(self._rows.joined(other._rows), self._labels)

    def __radd__(self, other: object) -> "MultilabelConfusion":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __repr__(self) -> str:
        return repr(self.per_class("precision", "recall", "f1"))


def is_row_mean(measure: Measure) -> bool:
    """Whether a metric of multilabel predictions is a mean of a value for each row."""
    of_sets = measure.metric.name in ("subset_accuracy", "accuracy", "error_rate", "hamming_loss")
    return of_sets and not measure.average and measure.label is None


def label_counts(truth: Array, predicted: Array, weight: Array | None) -> Counts:
    """The four counts of each column of two boolean matrices."""

    def count(at: slice) -> Array:
        true, said = truth[at], predicted[at]
        cells = (true & said, said & ~true, true & ~said, ~(true | said))
        if weight is None:
            return np.array([np.count_nonzero(cell, axis=0) for cell in cells])
        return np.array([np.einsum("i,ij->j", weight[at], cell) for cell in cells])

    return Counts(*np.add.reduce(threads.in_blocks(count, len(truth), truth.shape[1] / 4)))


def check_same_labels(first: tuple[Label, ...], second: tuple[Label, ...]) -> None:
    """Refuse to add summaries whose columns stand for different classes."""
    if first != second:
        raise InputError(
            f"One summary's classes are {listed(first)} and the other's are {listed(second)}, "
            f"so they do not add. Give both the same {option('labels')}."
        )

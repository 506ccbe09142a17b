"""The Confusion: the weight of each pair of true and predicted class."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from rocsolid.inputs.arrays import refuse
from rocsolid.inputs.classes import Rest, binary_pair, check_labels, place_of, plain_pair
from rocsolid.inputs.numbers import check_scores
from rocsolid.inputs.sample import Sample, check_addable
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.counting import Cells, count_pairs, submatrix
from rocsolid.results.errors import InputError, check_count, check_share, option, quoted
from rocsolid.results.grid import matrix_lines
from rocsolid.results.table import Table, object_column, read_only
from rocsolid.results.types import Array, Label
from rocsolid.summaries.counted import Counted
from rocsolid.summaries.registry import Counts

Summary = TypeVar("Summary")


class Predictions(NamedTuple):
    """Aligned rows of true and predicted classes."""

    truth: Array
    predicted: Array
    sample: Sample

    def get(self) -> "Predictions":
        """The rows themselves; the bound method is a picklable way to hand them on."""
        return self

    def joined(self, other: "Predictions") -> "Predictions":
        """These rows followed by the other's."""
        return Predictions(
            np.concatenate([self.truth, other.truth]),
            np.concatenate([self.predicted, other.predicted]),
            self.sample.joined(other.sample, len(self.truth), len(other.truth)),
        )


class Confusion(Counted):
    """A labelled confusion matrix: rows are the truth and columns the prediction.

    Make one from rows with `rocsolid.confusion`, or from a square matrix of counts here.
    Two of them add up to the matrix of all their rows.

    >>> cm = Confusion([[60, 12], [15, 26]], labels=["Good", "Poor"], pos_label="Poor")
    >>> round(cm.recall(), 3), round(cm.precision(label="Good"), 3)
    (0.634, 0.8)
    """

    _cells: Cells  # Only the pairs that occur, so that many classes take little memory.
    _sampling = False
    _clustered = False
    # Gives the rows, where the cells cannot give every interval: with sampling weights or clusters.
    _rows: Callable[[], Predictions] | None = None
    _no_interval: str | None = None

    def __init__(self, matrix: Any, labels: Any = None, *, pos_label: Any = None) -> None:
        counts = _check_matrix(matrix)
        classes = tuple(range(len(counts))) if labels is None else check_labels(labels)
        if len(classes) != len(counts):
            raise InputError(
                f"matrix has {len(counts)} rows but {option('labels')} names {len(classes)} "
                "classes. Name the class of each row."
            )
        true, predicted = counts.nonzero()
        weight = counts[true, predicted]
        self._cells = Cells(true, predicted, weight, weight)
        self._labels = classes
        self._positive = None if pos_label is None else place_of(pos_label, classes, "pos_label")
        if pos_label is None and (pair := plain_pair(classes)) and pair[1] in classes:
            self._positive = classes.index(pair[1])

    @classmethod
    def _of_cells(
        cls, cells: Cells, labels: tuple[Label, ...], positive: int | None, sampling: bool
    ) -> "Confusion":
        made = cls.__new__(cls)
        made._cells, made._labels, made._positive = cells, labels, positive
        made._sampling = sampling
        return made

    @classmethod
    def _of_rows(
        cls, rows: Predictions, labels: tuple[Label, ...], positive: int | None
    ) -> "Confusion":
        """From rows, which it keeps if they have sampling weights or clusters."""
        sample, shape = rows.sample, (len(labels), len(labels))
        cells = count_pairs(rows.truth, rows.predicted, shape, sample.weight, sample.square)
        made = cls._of_cells(cells, labels, positive, sample.sampling)
        made._clustered = sample.cluster is not None
        made._rows = rows.get if made._sampling or made._clustered else None
        return made

    @property
    def matrix(self) -> Array:
        """The weight of each pair: `matrix[i, j]` is true `labels[i]` predicted as `labels[j]`."""
        return read_only(self._submatrix(np.arange(len(self._labels))))

    def _submatrix(self, classes: Array) -> Array:
        """The rows and columns of some classes."""
        return submatrix(self._cells, self._weights(), len(self._labels), classes)

    def _weights(self) -> Array:
        """The weight of each cell, at the restated prevalence if there is one."""
        if self._prevalence is None:
            return self._cells.weight
        with np.errstate(invalid="ignore"):
            scale = self._restated(self._observed).positives / self._observed.positives
        weight: Array = self._cells.weight * scale[self._cells.first]
        return weight

    @cached_property
    def _observed(self) -> Counts:
        counts = class_counts(self._cells, self._cells.weight, len(self._labels))
        return Counts(*(cell[0] for cell in counts))

    def at_prevalence(self, prevalence: float) -> "Confusion":
        """The matrix to expect where positives are this share of the rows.

        Recall and specificity stay as they are; precision, NPV, accuracy and the like change.
        """
        if len(self._labels) != 2 or self._positive is None:
            raise InputError(
                f"{option('prevalence')} is the share of the positive one of two classes. "
                f"Name that class with {option('pos_label')}."
            )
        return restated(self, prevalence, self._observed.positives.all())

    def most_confused(self, n: int = 10) -> Table:
        """The `n` heaviest mistakes, each with its share of the true class."""
        true = self._cells.first
        predicted = self._cells.second
        weight = self._weights()
        wrong = np.flatnonzero(true != predicted)
        wrong = wrong[np.argsort(-weight[wrong], kind="stable")[: check_count("n", n, 0)]]
        labels = object_column(self._labels)
        return Table(
            {
                "true": labels[true[wrong]],
                "predicted": labels[predicted[wrong]],
                "count": weight[wrong],
                "share": self._cells.weight[wrong] / self._observed.positives[true[wrong]],
            }
        )

    def __add__(self, other: "Confusion") -> "Confusion":
        if not isinstance(other, Confusion):
            return NotImplemented
        check_addable(self._sampling, other._sampling, self._clustered or other._clustered)
        check_as_observed(self, other)
        positive = shared_positive(self.positive, other.positive)
        labels = merged_labels(self._labels, other._labels)
        places = [relabelling(part._labels, labels) for part in (self, other)]
        parts = [
            (place[cells.first], place[cells.second], cells.weight, cells.square)
            for place, cells in zip(places, (self._cells, other._cells), strict=True)
        ]
        true, predicted, weight, square = map(np.concatenate, zip(*parts, strict=True))
        cells = count_pairs(true, predicted, (len(labels),) * 2, weight, square)
        if len(labels) > 2 and None in (self.positive, other.positive):
            positive = None  # A batch of only 0 and 1 does not make 1 the positive class of all.
        place = None if positive is None else labels.index(positive)
        made = Confusion._of_cells(cells, labels, place, self._sampling)
        if self._rows and other._rows:
            first, second = (
                Predictions(to[rows.truth], to[rows.predicted], rows.sample)
                for to, rows in zip(places, (self._rows(), other._rows()), strict=True)
            )
            made._rows = first.joined(second).get
        return made

    def __radd__(self, other: object) -> "Confusion":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Confusion):
            return NotImplemented
        mine, theirs = ((c._cells.first, c._cells.second, c._weights()) for c in (self, other))
        same_classes = (self._labels, self._positive) == (other._labels, other._positive)
        return same_classes and all(map(np.array_equal, mine, theirs))

    def __hash__(self) -> int:
        return hash((self._labels, self._positive))

    def __repr__(self) -> str:
        lines = matrix_lines(self._labels, self.matrix) if len(self._labels) <= 20 else None
        if lines is None:
            count = len(self._labels)
            return f"Confusion of {count:,} classes; most confused:\n{self.most_confused(5)}"
        return "\n".join(lines)


def class_counts(cells: Cells, weight: Array, classes: int, groups: int = 1) -> Counts:
    """Each class against the rest, with shape (groups, classes), given a weight for each cell.

    The cells' true class is numbered on from group to group.
    """
    predicted = cells.first - cells.first % classes + cells.second
    right = cells.first == predicted
    tp, fp, fn = (
        sums_by(codes, weight * rows, groups * classes).reshape(groups, classes)
        for codes, rows in ((cells.first, right), (predicted, ~right), (cells.first, ~right))
    )
    if classes == 2:
        return Counts(tp, fp, fn, tp[:, ::-1])
    tn = (tp + fn).sum(axis=1, keepdims=True) - tp - fp - fn
    if weight.dtype.kind == "f":
        # Rounding must not leave a trace of weight where no row is.
        occupied = class_counts(cells, (weight > 0).astype(np.int64), classes, groups).tn > 0
        tn = np.maximum(tn, 0) * occupied
    return Counts(tp, fp, fn, tn)


def with_positive(
    classes: tuple[Label, ...], pos_label: Any, fixed: bool
) -> tuple[tuple[Label, ...], int | None]:
    """The classes and the place of the positive one, if it is named or plain.

    Rows that all hold one class of a pair still get both classes, unless the list is `fixed`.
    """
    pair = plain_pair(classes) if pos_label is None else binary_pair(classes, pos_label)
    if pair is None:
        return classes, None
    if len(classes) == 1 and not fixed:
        classes = tuple(sorted(label for label in pair if not isinstance(label, Rest)))
    if pos_label is None and pair[1] not in classes:
        return classes, None
    return classes, place_of(pair[1], classes, "pos_label")


def merged_labels(first: tuple[Label, ...], second: tuple[Label, ...]) -> tuple[Label, ...]:
    """The classes of two summaries: the order of one that has them all, or else sorted."""
    named = [{label for label in part if not isinstance(label, Rest)} for part in (first, second)]
    both = named[0] | named[1]
    if len({isinstance(label, str) for label in both}) > 1:
        raise InputError(
            "One summary's classes are strings and the other's are numbers, so they do not add. "
            "Convert the labels to one type."
        )
    for labels, own in zip((first, second), named, strict=True):
        if own == both and len(labels) >= max(len(first), len(second)):
            return labels
    if len(named[0]) < len(first) or len(named[1]) < len(second):
        return first if len(named[0]) < len(first) else second
    return tuple(sorted(both))


def relabelling(labels: Sequence[Label], merged: Sequence[Label]) -> Array:
    """The place of each label among `merged`. An unnamed negative class takes the place left."""
    place = {label: code for code, label in enumerate(merged)}
    left = next((code for label, code in place.items() if label not in labels), 0)
    return np.array([place.get(label, left) for label in labels])


def shared_positive(first: Label | None, second: Label | None) -> Label | None:
    """The positive class of two summaries that are to be added."""
    if first is not None and second is not None and first != second:
        raise InputError(
            f"One summary's positive class is {quoted(first)} and the other's is "
            f"{quoted(second)}, so they do not add. Give both the same {option('pos_label')}."
        )
    return second if first is None else first


def restated(summary: Summary, prevalence: float, has_both: object) -> Summary:
    """A copy of a summary that stands for another prevalence."""
    if not has_both:
        raise InputError(
            f"{option('prevalence')} rescales the two classes, but the rows hold only one. "
            "Add rows of the other."
        )
    made: Any = copy.copy(summary)
    made._prevalence = check_share("prevalence", prevalence)
    return cast(Summary, made)


def check_as_observed(*summaries: Any) -> None:
    """Refuse to add summaries that no longer stand for their rows as observed."""
    if any(part._prevalence is not None or part._no_interval for part in summaries):
        raise InputError(
            "A hull or a summary at another prevalence does not add. Add the summaries first."
        )


def _check_matrix(matrix: Any) -> Array:
    counts, low, high = check_scores(matrix, "matrix")
    counts = counts.reshape(1, 1) if counts.shape == (1,) else counts
    if counts.ndim != 2 or counts.shape[0] != counts.shape[1]:
        raise InputError(f"matrix has shape {counts.shape}. Give a square matrix of counts.")
    if low < 0 or high == np.inf:
        bad = (counts < 0) | np.isinf(counts)
        refuse("matrix", bad, "negative or infinite count", "Give counts of zero or more.")
    whole = counts.sum(dtype=np.float64) < 2.0**62 and not (counts % 1).any()
    return counts.astype(np.int64 if whole else np.float64)

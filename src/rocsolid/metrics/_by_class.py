"""Precision and recall, and the averaging that they share with F and Jaccard."""

import math
from collections.abc import Collection
from typing import Any, overload

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure
from rocsolid.metrics import _checks as checks
from rocsolid.metrics._options import CountAverage, ZeroDivision
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array, ArrayLike, FloatArray, LabelLike, LabelsLike

AVERAGES = ("binary", "micro", "macro", "samples", "weighted", None)
_PRECISION, _RECALL, JACCARD = map(measure, ("precision", "recall", "jaccard"))


class Scorer:
    """Counts under one way of averaging, and a stand-in for any value that is undefined."""

    def __init__(
        self, pairs: Pairs, labels: Any, pos_label: Any, average: str | None, zero_division: Any
    ) -> None:
        checks.one_of("average", average, *AVERAGES)
        if zero_division == zero_division:
            checks.one_of("zero_division", zero_division, "warn", 0, 1, math.nan)
        if average == "binary":
            labels = [_binary_label(pairs, pos_label)]
        elif pos_label not in (None, 1):
            checks.warn(
                f"pos_label={pos_label!r} has no effect with average={average!r}. To pick one "
                "class, use labels=."
            )
        counts = pairs.row_counts(labels) if average == "samples" else pairs.counts(labels)
        if average == "samples" and pairs.weight is not None:
            counts = Counts(*(cell * (pairs.weight != 0) for cell in counts))
        if average == "micro":
            counts = Counts(*(cell.sum(keepdims=True) for cell in counts))
        self.support: Array = counts.positives if pairs.weight is None else counts.positives * 1.0
        self._counts = counts.floats()
        self._average = average
        self._zero_division = zero_division
        self._weight = {"weighted": self.support, "samples": pairs.weight}.get(average or "")

    def score(self, formula: Measure, title: str, warns: bool = True) -> float | FloatArray:
        """An array by class; or, with an average, a float."""
        values = of_counts(formula, self._counts)
        if (missing := ~np.isfinite(values)).any():
            values[missing] = 0.0 if self._zero_division == "warn" else self._zero_division
            if self._zero_division == "warn" and warns:
                where = (
                    "some rows"
                    if self._average == "samples"
                    else "some labels"
                    if len(values) > 1
                    else "these rows"
                )
                checks.undefined(
                    f"{title} is undefined for {where}, as {formula.metric.undefined}, and "
                    "counts as 0. zero_division= sets that."
                )
        if self._average is None:
            return values
        defined = ~np.isnan(values)
        if not defined.any():
            return math.nan
        weight = None if self._weight is None else self._weight[defined]
        return checks.mean(values[defined], weight if weight is not None and weight.sum() else None)

    def three(self, beta: float, warn_for: Collection[str]) -> tuple[Any, Any, Any]:
        """Precision, recall and F."""
        precision = self.score(_PRECISION, "Precision", "precision" in warn_for)
        return (
            precision,
            self.score(_RECALL, "Recall", "recall" in warn_for),
            self.f(beta, "f-score" in warn_for),
        )

    def f(self, beta: float, warns: bool = True) -> float | FloatArray:
        """F, which is precision at a beta of 0 and recall at infinity."""
        checks.within("beta", beta, 0)
        formula = (
            _PRECISION if not beta else _RECALL if beta >= 1e30 else measure("fbeta", beta=beta)
        )
        return self.score(formula, "The F-score", warns and 0 < beta < math.inf)


def _binary_label(pairs: Pairs, pos_label: Any) -> Any:
    if pairs.multilabel or len(pairs.classes) > 2:
        kind, extra = (
            ("multilabel", ", 'samples'")
            if pairs.multilabel
            else (f"of {len(pairs.classes)} classes", "")
        )
        raise InputError(
            f"The rows are {kind}, so average='binary' does not apply. Use 'micro', 'macro', "
            f"'weighted'{extra} or None."
        )
    checks.positive_among(pos_label, pairs.classes)
    return pos_label


@overload
def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = ...,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: None = ...,
    warn_for: Collection[str] = ...,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> tuple[FloatArray, FloatArray, FloatArray, Array]: ...
@overload
def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = ...,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: CountAverage,
    warn_for: Collection[str] = ...,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> tuple[float, float, float, None]: ...
def precision_recall_fscore_support(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float = 1.0,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = 1,
    average: CountAverage | None = None,
    warn_for: Collection[str] = (
        "precision",
        "recall",
        "f-score",
    ),
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> tuple[float | FloatArray, float | FloatArray, float | FloatArray, Array | None]:
    """Precision, recall, F and support, from one count of the rows.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    beta : float, default 1.0
        How many times as much recall matters as precision.
    labels : array-like, optional
        The classes to report or to average over; for multilabel rows, column numbers.
    pos_label : label, default 1
        The class that "binary" reports.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, optional
        Report one class; pool the counts of all; take the mean over the classes, plain or by their
        support; take it over multilabel rows; or with None report each class.
    warn_for : collection of {"precision", "recall", "f-score"}
        The metrics to warn of when they are undefined. By default, all three.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    zero_division : {"warn", 0, 1, NaN}, default "warn"
        What stands in for 0 / 0. "warn" is 0 with a warning, and averages leave NaN out.

    Returns
    -------
    precision, recall, f : float, or ndarray of shape (n_classes,) if `average` is None
        Each from 0 to 1.
    support : ndarray of shape (n_classes,) or None
        The weight of each class's true rows; None with an average.

    Examples
    --------
    >>> _, recall, _, support = precision_recall_fscore_support([0, 0, 1, 1], [0, 1, 1, 1])
    >>> recall, support
    (array([0.5, 1. ]), array([2, 2]))
    """
    scorer = Scorer(Pairs(y_true, y_pred, sample_weight), labels, pos_label, average, zero_division)
    return *scorer.three(beta, warn_for), scorer.support if average is None else None


@overload
def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: CountAverage = ...,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> float: ...
@overload
def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: None,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> FloatArray: ...
def precision_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = 1,
    average: CountAverage | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | FloatArray:
    """The share of the rows predicted positive that truly are: TP / (TP + FP).

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    labels : array-like, optional
        The classes to report or to average over; for multilabel rows, column numbers.
    pos_label : label, default 1
        The class that "binary" reports.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        Report one class; pool the counts of all; take the mean over the classes, plain or by their
        support; take it over multilabel rows; or with None report each class.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    zero_division : {"warn", 0, 1, NaN}, default "warn"
        What stands in for 0 / 0. "warn" is 0 with a warning, and averages leave NaN out.

    Returns
    -------
    float, or ndarray of shape (n_classes,) if `average` is None
        From 0 to 1. Higher is better.

    Examples
    --------
    >>> precision_score([0, 1, 1, 1, 1], [1, 1, 0, 0, 0])
    0.5
    >>> precision_score(["a", "b", "b", "c"], ["a", "b", "c", "c"], average=None)
    array([1. , 1. , 0.5])
    """
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).score(_PRECISION, "Precision")


@overload
def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: CountAverage = ...,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> float: ...
@overload
def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: None,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> FloatArray: ...
def recall_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = 1,
    average: CountAverage | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | FloatArray:
    """The share of the truly positive rows that are found: TP / (TP + FN).

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    labels : array-like, optional
        The classes to report or to average over; for multilabel rows, column numbers.
    pos_label : label, default 1
        The class that "binary" reports.
    average : {"binary", "micro", "macro", "weighted", "samples"} or None, default "binary"
        Report one class; pool the counts of all; take the mean over the classes, plain or by their
        support; take it over multilabel rows; or with None report each class.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    zero_division : {"warn", 0, 1, NaN}, default "warn"
        What stands in for 0 / 0. "warn" is 0 with a warning, and averages leave NaN out.

    Returns
    -------
    float, or ndarray of shape (n_classes,) if `average` is None
        From 0 to 1. Higher is better.

    Examples
    --------
    >>> recall_score([0, 1, 1, 1, 1], [1, 1, 0, 0, 0])
    0.25
    >>> recall_score(["a", "b", "b", "c"], ["a", "b", "c", "c"], average=None)
    array([1. , 0.5, 1. ])
    """
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).score(_RECALL, "Recall")

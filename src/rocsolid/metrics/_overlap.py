"""F-scores and the Jaccard index: how far the predicted rows of a class overlap its true ones."""

from typing import overload

from rocsolid.metrics._by_class import JACCARD, Scorer
from rocsolid.metrics._options import CountAverage, ZeroDivision
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.types import ArrayLike, FloatArray, LabelLike, LabelsLike


@overload
def f1_score(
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
def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: None,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> FloatArray: ...
def f1_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = 1,
    average: CountAverage | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | FloatArray:
    """The harmonic mean of precision and recall: 2 TP / (2 TP + FP + FN).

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
    >>> f1_score([0, 1, 1, 1, 1], [1, 1, 1, 1, 0])
    0.75
    """
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).f(1)


@overload
def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: CountAverage = ...,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> float: ...
@overload
def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: None,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> FloatArray: ...
def fbeta_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = 1,
    average: CountAverage | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | FloatArray:
    """F with a chosen balance: (1 + β²) TP / ((1 + β²) TP + FP + β² FN).

    It is the precision at a `beta` of 0, F1 at 1, and the recall at infinity.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    beta : float
        How many times as much recall matters as precision.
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
    >>> round(fbeta_score([0, 1, 1, 1, 1], [1, 1, 0, 0, 0], beta=2), 3)
    0.278
    """
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).f(beta)


@overload
def jaccard_score(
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
def jaccard_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    pos_label: LabelLike | None = ...,
    average: None,
    sample_weight: ArrayLike | None = ...,
    zero_division: ZeroDivision = ...,
) -> FloatArray: ...
def jaccard_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    pos_label: LabelLike | None = 1,
    average: CountAverage | None = "binary",
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = "warn",
) -> float | FloatArray:
    """The intersection of the true and predicted positives over their union: TP / (TP + FP + FN).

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
    >>> jaccard_score([0, 1, 1, 1, 1], [1, 1, 0, 0, 0])
    0.2
    """
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).score(JACCARD, "Jaccard")

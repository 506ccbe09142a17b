"""ROC AUC and average precision, for two classes, many, or many labels."""

import itertools
import math
from collections.abc import Callable
from typing import Any, Literal, overload

import numpy as np

from rocsolid._core import threads
from rocsolid._core.areas import AP, AUC
from rocsolid._core.arrays import sums_by, transposed
from rocsolid._core.keys import Scores
from rocsolid._core.queries import query_areas, rank_items
from rocsolid._core.weights import Weights
from rocsolid.inputs.classes import codes_in, is_class
from rocsolid.inputs.labels import Labels, plain_label
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.truth import rows_in
from rocsolid.metrics import _checks as checks
from rocsolid.metrics._curves import Binary, auc, pr_points, roc_points, warn_of_no_positives
from rocsolid.metrics._options import AreaAverage
from rocsolid.results.errors import InputError, listed
from rocsolid.results.types import Array, ArrayLike, FloatArray, LabelLike, LabelsLike
from rocsolid.summaries.build import plain_sweep
from rocsolid.summaries.class_sweeps import ClassState, ClassSweeps
from rocsolid.summaries.summary import wrap

_AVERAGES = ("micro", "macro", "samples", "weighted", None)


def _plain_areas(y_true: ArrayLike, y_score: ArrayLike) -> tuple[float, float] | None:
    """Both areas, if the input is so plain that there is nothing to check or to warn of."""
    state = plain_sweep(y_true, y_score)
    areas = state.areas() if state else None
    return None if areas is None or math.isnan(areas[AUC]) else areas


def _roc_area(rows: Binary, max_fpr: float | None = None) -> float:
    """NaN, with no warning yet, if a class is absent."""
    if (sweep := rows.sweep()) is not None:
        return (
            sweep.roc_auc()
            if max_fpr in (None, 1)
            else sweep.roc_auc(fpr=max_fpr, standardize=True)
        )
    if (
        rows.positive.all()
        or not rows.positive.any()
        or rows.weight is None
        or not rows.weight.any()
    ):
        return math.nan
    if max_fpr not in (None, 1):
        raise InputError(
            "max_fpr needs weights of zero or more, but sample_weight has negative ones."
        )
    fpr, tpr, _ = roc_points(rows, True)
    return math.nan if np.isnan(fpr[0]) else auc(fpr, tpr)


def _precision_area(rows: Binary) -> float:
    """NaN, with no warning yet, if no row is positive."""
    if (sweep := rows.sweep()) is not None:
        return sweep.average_precision()
    precision, recall, _ = pr_points(rows, False)
    return max(float(-np.diff(recall) @ precision[:-1]), 0.0)


_PLAIN: dict[Callable[..., float], int] = {_roc_area: AUC, _precision_area: AP}


def _averaged(
    area: Callable[[Binary], float],
    settled: Callable[[Array], Array],
    truth: Array,
    scores: Scores,
    weight: Array | None,
    average: str | None,
) -> float | FloatArray:
    """An area of each column of `scores`, averaged. `truth` is class codes or indicators."""
    rows, classes = scores.values.shape
    if truth.ndim == 2 and truth.shape != scores.values.shape:
        raise InputError(
            f"y_true has shape {truth.shape} but y_score {scores.values.shape}. Give a score "
            "for each label."
        )
    if average in ("micro", "samples"):
        hot = truth if truth.ndim == 2 else truth[:, None] == np.arange(classes)
        pooled = Binary(hot.ravel(), scores._replace(values=scores.values.ravel()), None)
        if average == "micro":
            pooled = pooled._replace(weight=None if weight is None else weight.repeat(classes))
            return float(settled(np.array(area(pooled))))
        values, shares = _by_row(area, pooled, rows, classes), weight
    else:
        shares = None
        if average == "weighted":
            shares = (
                sums_by(truth, weight, classes)
                if truth.ndim == 1
                else (truth.T * (1 if weight is None else weight)).sum(axis=1)
            )
            if np.isclose(shares.sum(), 0):
                return 0.0
        values = _by_class(area, truth, scores, weight)
    values = settled(values)
    if average is None:
        return values
    return checks.mean(values if shares is None else np.where(shares == 0, 0, values), shares)


def _by_row(area: Callable[[Binary], float], pooled: Binary, rows: int, classes: int) -> Array:
    """The area of each row's own labels."""
    if area not in _PLAIN:
        positive, scores = (
            column.reshape(rows, classes) for column in (pooled.positive, pooled.scores.values)
        )
        return np.array(
            [
                area(Binary(own, Scores.of(row), None))
                for own, row in zip(positive, scores, strict=True)
            ]
        )
    items = rank_items(pooled.positive, pooled.scores, np.arange(rows).repeat(classes), False)
    return query_areas(items)[:, _PLAIN[area]]


def _class_state(truth: Array, scores: Scores, weight: Array | None = None) -> ClassState:
    schema = Schema.of(tuple(range(scores.values.shape[1])), multilabel=truth.ndim == 2)
    weights = Weights(None if weight is None else weight.astype(np.float64, copy=False))
    return ClassState(Predictions.of_one_model(schema, truth, weights, scores=scores))


def _by_class(
    area: Callable[[Binary], float], truth: Array, scores: Scores, weight: Array | None
) -> Array:
    """The area of each class against the rest."""
    if area in _PLAIN and (weight is None or weight.min() > 0):
        return _class_state(truth, scores, weight).by_class[0][:, _PLAIN[area]].copy()
    columns = transposed(scores.values)

    def of_class(place: int) -> float:
        positive = truth == place if truth.ndim == 1 else truth[:, place]
        return area(Binary(positive, scores._replace(values=columns[place]), weight))

    return np.array(threads.run(of_class, range(len(columns)), columns.size))


def _nan_with_warning(values: Array) -> Array:
    if np.isnan(values).any():
        checks.undefined("The rows are all of one class, so their ROC AUC is NaN.")
    return values


def _zero_with_warning(values: Array) -> Array:
    if np.isnan(values).any():
        warn_of_no_positives()
    return np.nan_to_num(values)


@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage = ...,
    sample_weight: ArrayLike | None = ...,
    max_fpr: float | None = ...,
    multi_class: Literal["raise", "ovr", "ovo"] = ...,
    labels: LabelsLike | None = ...,
) -> float: ...
@overload
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    sample_weight: ArrayLike | None = ...,
    max_fpr: float | None = ...,
    multi_class: Literal["raise", "ovr", "ovo"] = ...,
    labels: LabelsLike | None = ...,
) -> float | FloatArray: ...
def roc_auc_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage | None = "macro",
    sample_weight: ArrayLike | None = None,
    max_fpr: float | None = None,
    multi_class: Literal["raise", "ovr", "ovo"] = "raise",
    labels: LabelsLike | None = None,
) -> float | FloatArray:
    """The area under the ROC curve: the chance that a positive outranks a negative.

    A tie counts as half. Of two classes, the greater label is positive.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes)
        Higher for the positive class; or a column for each class, in sorted order.
    average : {"micro", "macro", "weighted", "samples"} or None, default "macro"
        With a column for each class: pool all the scores; take the mean over the classes, plain or
        by their support; take it over multilabel rows; or with None report each class.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    max_fpr : float, optional
        Give the area up to this false positive rate, standardised so that chance earns 0.5.
    multi_class : {"raise", "ovr", "ovo"}, default "raise"
        More than two classes need "ovr", each against the rest, or "ovo", every pair. Each row of
        scores must then add up to 1.
    labels : array-like of shape (n_classes,), optional
        The sorted classes of the score columns, if the truth may lack some.

    Returns
    -------
    float, or ndarray of shape (n_classes,) for columns of scores and no `average`
        From 0 to 1; NaN, with a warning, if the rows are all of one class.

    Examples
    --------
    >>> roc_auc_score([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    0.75
    """
    checks.one_of("average", average, *_AVERAGES)
    checks.one_of("multi_class", multi_class, "raise", "ovr", "ovo")
    if max_fpr is not None:
        checks.within("max_fpr", max_fpr, 5e-324, 1)
    elif sample_weight is None and (areas := _plain_areas(y_true, y_score)):
        return areas[AUC]
    truth = checks.target(y_true, "y_true")
    scores = checks.finite(y_score, "y_score", rows_in(truth))
    weight = checks.weights(sample_weight, rows_in(truth))
    area = _roc_area if max_fpr in (None, 1) else lambda rows: _roc_area(rows, max_fpr)
    if not isinstance(truth, Labels):
        return _averaged(
            area,
            _nan_with_warning,
            truth,
            checks.finite(scores.values, "y_score", None, 2),
            weight,
            average,
        )
    if len(truth.classes) > 2 or (scores.values.ndim == 2 and scores.values.shape[1] > 2):
        if max_fpr not in (None, 1) or multi_class == "raise":
            raise InputError(
                "With more than two classes, give multi_class='ovr' or 'ovo', and no max_fpr."
            )
        return _multiclass_auc(truth, scores, weight, labels, multi_class, average)
    if scores.values.ndim != 1 and len(truth.classes) == 2:
        raise InputError(
            f"y_score has shape {scores.values.shape}. For two classes, give only the greater "
            "label's column."
        )
    value = (
        area(Binary(is_class(truth, truth.classes[-1]), scores, weight))
        if len(truth.classes) == 2
        else math.nan
    )
    return float(_nan_with_warning(np.array(value)))


def sorted_classes(truth: Labels, labels: Any, columns: int) -> Array:
    """Each row's column. The columns are the sorted `labels`, or else the classes that occur."""
    classes = truth.classes if labels is None else checks.label_list(labels)
    if any(
        isinstance(a, str) != isinstance(b, str) or a >= b for a, b in itertools.pairwise(classes)
    ):
        raise InputError(f"labels holds {listed(classes)}. Give each class once, in sorted order.")
    if len(classes) != columns:
        raise InputError(
            f"There are {len(classes)} classes but {columns} columns of scores. List the "
            "columns' classes in labels=."
        )
    return codes_in(truth, classes, "y_true")


def _multiclass_auc(
    truth: Labels,
    scores: Scores,
    weight: Array | None,
    labels: Any,
    multi_class: str,
    average: str | None,
) -> float | FloatArray:
    if scores.values.ndim != 2 or not np.allclose(
        1, np.einsum("ij->i", scores.values, dtype=np.float64)
    ):
        raise InputError(
            "For many classes, each row of y_score must add up to 1. To rank other scores, "
            "use rocsolid.class_sweeps."
        )
    pooled = ["micro"] if multi_class == "ovr" else []
    checks.one_of("average", average, "macro", "weighted", None, *pooled)
    if multi_class == "ovo" and average is None:
        raise NotImplementedError("One-vs-one has no value for each class. Give an average.")
    classes = scores.values.shape[1]
    codes = sorted_classes(truth, labels, classes)
    if multi_class == "ovr":
        return _averaged(_roc_area, _nan_with_warning, codes, scores, weight, average)
    if weight is not None:
        raise InputError(
            "One-vs-one takes no sample_weight here. Use rocsolid.class_sweeps(...).roc_auc_ovo()."
        )
    sweeps = wrap(ClassSweeps, _class_state(codes, scores))
    return sweeps.roc_auc_ovo(average="weighted" if average == "weighted" else "macro")


@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage = ...,
    pos_label: LabelLike = ...,
    sample_weight: ArrayLike | None = ...,
) -> float: ...
@overload
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: None,
    pos_label: LabelLike = ...,
    sample_weight: ArrayLike | None = ...,
) -> float | FloatArray: ...
def average_precision_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    average: AreaAverage | None = "macro",
    pos_label: LabelLike = 1,
    sample_weight: ArrayLike | None = None,
) -> float | FloatArray:
    """The mean, over the positives, of the precision at their scores.

    This is the area under the precision-recall curve in steps, with no interpolation. Many classes
    are each set against the rest.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes)
        Higher for the positive class; or a column for each class, in sorted order.
    average : {"micro", "macro", "weighted", "samples"} or None, default "macro"
        With a column for each class: pool all the scores; take the mean over the classes, plain or
        by their support; take it over multilabel rows; or with None report each class.
    pos_label : label, default 1
        The positive one of two classes.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float, or ndarray of shape (n_classes,) for columns of scores and no `average`
        From 0 to 1; 0, with a warning, if no row is positive.

    Examples
    --------
    >>> round(average_precision_score([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9]), 3)
    0.833
    """
    checks.one_of("average", average, *_AVERAGES)
    is_one = type(pos_label) is int and pos_label == 1
    if is_one and sample_weight is None and (areas := _plain_areas(y_true, y_score)):
        return areas[AP]
    truth = checks.target(y_true, "y_true")
    positive = plain_label(pos_label)
    binary = isinstance(truth, Labels) and len(truth.classes) <= 2
    scores = checks.finite(y_score, "y_score", rows_in(truth), 1 if binary else 2)
    weight = checks.weights(sample_weight, rows_in(truth))
    if isinstance(truth, Labels) and binary:
        checks.positive_among(pos_label, truth.classes)
        value = _precision_area(Binary(is_class(truth, positive), scores, weight))
        return float(_zero_with_warning(np.array(value)))
    if positive != 1:
        raise InputError(
            "pos_label is for two classes. With more, or with multilabel rows, leave it at 1."
        )
    true = (
        sorted_classes(truth, None, scores.values.shape[1]) if isinstance(truth, Labels) else truth
    )
    return _averaged(_precision_area, _zero_with_warning, true, scores, weight, average)

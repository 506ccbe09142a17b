"""The functions of a whole confusion matrix."""

import math
from typing import Any, Literal

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid._core.counting import Cells
from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts, over_classes
from rocsolid.measures.registry import measure
from rocsolid.measures.weighted_kappa import Disagreement
from rocsolid.metrics import _checks as checks
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array, ArrayLike, LabelsLike


def _warn_of_one_class(size: int) -> None:
    if size == 1:
        checks.warn(
            "Only one class occurs, so the confusion matrix is 1 by 1. List them all in labels=."
        )


def confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    sample_weight: ArrayLike | None = None,
    normalize: Literal["true", "pred", "all"] | None = None,
) -> Array:
    """The number of rows of each true class that were given each predicted class.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_pred : array-like of shape (n_rows,)
        The predicted class of each row.
    labels : array-like, optional
        The classes to keep, in order. By default all that occur, sorted.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    normalize : {"true", "pred", "all"}, optional
        Divide by the total of each row, of each column or of the matrix. An empty one gives 0.

    Returns
    -------
    ndarray of shape (n_classes, n_classes)
        Rows are the truth and columns the predictions.

    Examples
    --------
    >>> confusion_matrix(["ham", "ham", "ham", "spam"], ["ham", "ham", "spam", "spam"])
    array([[2, 1],
           [0, 1]])
    """
    checks.one_of("normalize", normalize, "true", "pred", "all", None)
    matrix = Pairs(y_true, y_pred, sample_weight).matrix(labels)
    _warn_of_one_class(len(matrix))
    if normalize is None:
        return matrix
    axis = {"true": 1, "pred": 0, "all": None}[normalize]
    return np.asarray(np.nan_to_num(quotient(matrix, matrix.sum(axis=axis, keepdims=True))))


def multilabel_confusion_matrix(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    labels: LabelsLike | None = None,
    samplewise: bool = False,
) -> Array:
    """A 2 by 2 confusion matrix for each class against the rest.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    labels : array-like, optional
        The classes to report, in order; for multilabel rows, column numbers.
    samplewise : bool, default False
        Count over the labels of each multilabel row, and not over the rows of each label.

    Returns
    -------
    ndarray of shape (n_labels, 2, 2), or (n_rows, 2, 2) if `samplewise`
        Each is ``[[tn, fp], [fn, tp]]``.

    Examples
    --------
    >>> multilabel_confusion_matrix([[1, 0], [1, 1], [0, 1]], [[1, 0], [0, 1], [0, 1]]).tolist()
    [[[1, 0], [1, 1]], [[1, 0], [0, 2]]]
    """
    checks.flags(samplewise=samplewise)
    pairs = Pairs(y_true, y_pred, sample_weight)
    tp, fp, fn, tn = pairs.row_counts(labels) if samplewise else pairs.counts(labels)
    matrices = np.stack([tn, fp, fn, tp], axis=1)
    if samplewise and pairs.weight is not None:
        matrices = matrices * pairs.weight[:, None]
    elif not pairs.multilabel and pairs.weight is not None:
        matrices = matrices.astype(np.float64)
    return matrices.reshape(-1, 2, 2)


def balanced_accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    adjusted: bool = False,
) -> float:
    """The mean recall of the true classes, so that a rare class counts as much as a common one.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_pred : array-like of shape (n_rows,)
        The predicted class of each row.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    adjusted : bool, default False
        Rescale so that guessing earns 0 and a perfect model 1.

    Returns
    -------
    float
        At most 1. Higher is better.

    Examples
    --------
    >>> balanced_accuracy_score([0, 0, 0, 0, 1], [0, 0, 0, 1, 1])
    0.875
    """
    checks.flags(adjusted=adjusted)
    counts = Pairs(y_true, y_pred, sample_weight).single_label().counts(None)
    _warn_of_one_class(len(counts.tp))
    recall = of_counts(measure("recall"), counts.floats())
    if np.isnan(recall).any():
        checks.warn("Some classes are predicted but never true. They are left out of the mean.")
        recall = recall[~np.isnan(recall)]
    chance = 1 / len(recall)
    return float(quotient(recall.mean() - chance, 1 - chance) if adjusted else recall.mean())


def matthews_corrcoef(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The Matthews correlation between the true and the predicted classes.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_pred : array-like of shape (n_rows,)
        The predicted class of each row.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        From -1 to 1; 0 where either side has only one class.

    Examples
    --------
    >>> round(matthews_corrcoef([0, 0, 0, 1, 1, 1], [0, 0, 1, 0, 1, 1]), 3)
    0.333
    """
    pairs = Pairs(y_true, y_pred, sample_weight).single_label()
    _warn_of_one_class(len(pairs.classes))
    if min(len(set(codes.tolist())) for codes in pairs.cells[:2]) < 2:
        return 0.0
    return float(np.nan_to_num(over_classes(measure("mcc")).of(pairs.counts(None).floats())))


def cohen_kappa_score(
    y1: ArrayLike,
    y2: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    weights: Literal["linear", "quadratic"] | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float = math.nan,
) -> float:
    """Cohen's kappa: 1 minus the disagreement of two labellings over what chance would give.

    Parameters
    ----------
    y1 : array-like of shape (n_rows,)
        One labelling of the rows.
    y2 : array-like of shape (n_rows,)
        Another. The two can be swapped.
    labels : array-like, optional
        The classes to use, in order. By default all that occur, sorted.
    weights : {"linear", "quadratic"}, optional
        Count a disagreement by how far apart its classes are in order, or by the square of that.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    replace_undefined_by : float, default NaN
        What to return, with a warning, where chance alone would give no disagreement.

    Returns
    -------
    float
        From -1 to 1, where 0 is the agreement of chance.

    Examples
    --------
    >>> cohen_kappa_score(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"])
    0.5
    """
    checks.one_of("weights", weights, "linear", "quadratic", None)
    if replace_undefined_by == replace_undefined_by:
        checks.within("replace_undefined_by", replace_undefined_by, -1, 1)
    matrix = Pairs(y1, y2, sample_weight, ("y1", "y2")).matrix(labels).astype(np.float64)
    _warn_of_one_class(len(matrix))
    true = matrix.sum(axis=1)
    predicted = matrix.sum(axis=0)
    tp = matrix.diagonal()
    if weights is None:
        counts = Counts(tp, predicted - tp, true - tp, true.sum() - true - predicted + tp)
        kappa = float(over_classes(measure("kappa")).of(counts))
    else:
        used = matrix.nonzero()
        cells = Cells(used[0], used[1], matrix[used], matrix[used])
        kappa = float(Disagreement.of(cells, np.arange(len(matrix)), weights).kappa[0])
    if math.isfinite(kappa):
        return kappa
    checks.undefined(
        "Kappa is undefined: among these labels, chance alone would give no disagreement. "
        f"{replace_undefined_by} is returned; replace_undefined_by= sets that."
    )
    return replace_undefined_by


def class_likelihood_ratios(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    sample_weight: ArrayLike | None = None,
    replace_undefined_by: float | dict[str, float] = math.nan,
) -> tuple[float, float]:
    """The factors by which a positive and a negative prediction multiply the odds.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_pred : array-like of shape (n_rows,)
        The predicted class of each row.
    labels : array-like of shape (2,), optional
        The negative class, then the positive. By default the greater is positive.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    replace_undefined_by : float or dict, default NaN
        What to return, with a warning, for a ratio that divides by zero: NaN, 1, or a dict with the
        keys "LR+" and "LR-".

    Returns
    -------
    lr_plus : float
        TPR / FPR.
    lr_minus : float
        FNR / TNR.

    Examples
    --------
    >>> class_likelihood_ratios([0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 1, 0, 1, 1, 1])
    (1.5, 0.5)
    """
    stand_ins = _stand_ins(replace_undefined_by)
    pairs = Pairs(y_true, y_pred, sample_weight).single_label()
    matrix = pairs.matrix(labels)
    _warn_of_one_class(len(matrix))
    if len(pairs.classes) > 2 or len(matrix) != 2:
        raise InputError(
            "Likelihood ratios are for two classes. Give labels=[negative, positive] and no other."
        )
    tn, fp, fn, tp = matrix.ravel()
    counts, ratios = Counts(tp, fp, fn, tn).floats(), []
    if not tp + fn:
        checks.undefined("Both likelihood ratios are undefined, since no row is truly positive.")
    for name, title, divisor, stand_in in zip(
        ("lr_plus", "lr_minus"), ("LR+", "LR-"), (fp, tn), stand_ins, strict=True
    ):
        if not divisor:
            checks.undefined(
                f"{title} divides by zero, so {stand_in} is returned; replace_undefined_by= "
                "sets that."
            )
        ratios.append(float(of_counts(measure(name), counts) if divisor else stand_in))
    return ratios[0], ratios[1]


def _stand_ins(given: Any) -> tuple[float, float]:
    if not isinstance(given, dict):
        if given == given:
            checks.one_of("replace_undefined_by", given, 1.0, math.nan)
        return given, given
    if not {"LR+", "LR-"} <= given.keys():
        raise InputError('As a dict, replace_undefined_by needs the keys "LR+" and "LR-".')
    for key, low, high in (("LR+", 1, math.inf), ("LR-", 0, 1)):
        if given[key] == given[key]:
            checks.within(f"replace_undefined_by[{key!r}]", given[key], low, high)
    return given["LR+"], given["LR-"]

"""The functions of a whole confusion matrix."""

import math
from typing import Any

import numpy as np

from rocsolid.kernels.moments import quotient
from rocsolid.metrics import _checks as checks
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array
from rocsolid.summaries.averaging import over_classes
from rocsolid.summaries.registry import Counts, measure


def _warn_of_one_class(size: int) -> None:
    if size == 1:
        checks.warn(
            "Only one class occurs, so the confusion matrix is 1 by 1. List them all in labels=."
        )


def accuracy_score(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share of rows predicted wholly rightly, or without `normalize` their number."""
    checks.flags(normalize=normalize)
    pairs = Pairs(y_true, y_pred, sample_weight)
    return checks.mean(pairs.wrong() == 0, pairs.weight, normalize)


def zero_one_loss(
    y_true: Any, y_pred: Any, *, normalize: bool = True, sample_weight: Any = None
) -> float:
    """The share of rows with any mistake, or without `normalize` their number."""
    checks.flags(normalize=normalize)
    pairs = Pairs(y_true, y_pred, sample_weight)
    return checks.mean(pairs.wrong() != 0, pairs.weight, normalize)


def hamming_loss(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of all labels that are wrong."""
    pairs = Pairs(y_true, y_pred, sample_weight)
    return checks.mean(pairs.wrong(), pairs.weight) / (
        len(pairs.classes) if pairs.multilabel else 1
    )


def confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    normalize: str | None = None,
) -> Array:
    """The weight of each true class (rows) by predicted class (columns).

    `labels` picks and orders the classes. `normalize` divides by the "true" rows' totals, the
    "pred" columns' or "all"; an empty one gives 0.
    """
    checks.one_of("normalize", normalize, "true", "pred", "all", None)
    matrix = Pairs(y_true, y_pred, sample_weight).matrix(labels)
    _warn_of_one_class(len(matrix))
    if normalize is None:
        return matrix
    axis = {"true": 1, "pred": 0, "all": None}[normalize]
    return np.asarray(np.nan_to_num(quotient(matrix, matrix.sum(axis=axis, keepdims=True))))


def multilabel_confusion_matrix(
    y_true: Any,
    y_pred: Any,
    *,
    sample_weight: Any = None,
    labels: Any = None,
    samplewise: bool = False,
) -> Array:
    """`[[tn, fp], [fn, tp]]` for each label, or with `samplewise` for each multilabel row."""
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
    y_true: Any, y_pred: Any, *, sample_weight: Any = None, adjusted: bool = False
) -> float:
    """The mean recall of the true classes. If `adjusted`, rescaled so that guessing earns 0."""
    checks.flags(adjusted=adjusted)
    counts = Pairs(y_true, y_pred, sample_weight).single_label().counts(None)
    _warn_of_one_class(len(counts.tp))
    recall = measure("recall").of(counts.floats())
    if np.isnan(recall).any():
        checks.warn("Some classes are predicted but never true. They are left out of the mean.")
        recall = recall[~np.isnan(recall)]
    chance = 1 / len(recall)
    return float(quotient(recall.mean() - chance, 1 - chance) if adjusted else recall.mean())


def matthews_corrcoef(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The correlation of truth and prediction; 0 where either is constant."""
    pairs = Pairs(y_true, y_pred, sample_weight).single_label()
    _warn_of_one_class(len(pairs.classes))
    if min(len(set(codes.tolist())) for codes in pairs.cells[:2]) < 2:
        return 0.0
    return float(np.nan_to_num(over_classes(measure("mcc")).of(pairs.counts(None).floats())))


def cohen_kappa_score(
    y1: Any,
    y2: Any,
    *,
    labels: Any = None,
    weights: str | None = None,
    sample_weight: Any = None,
    replace_undefined_by: float = math.nan,
) -> float:
    """The agreement of two labellings beyond chance.

    With `weights` "linear" or "quadratic", a disagreement counts by how far apart its classes
    are in order. Where kappa is undefined, `replace_undefined_by` is returned with a warning.
    """
    checks.one_of("weights", weights, "linear", "quadratic", None)
    if replace_undefined_by == replace_undefined_by:
        checks.within("replace_undefined_by", replace_undefined_by, -1, 1)
    matrix = Pairs(y1, y2, sample_weight, ("y1", "y2")).matrix(labels).astype(np.float64)
    _warn_of_one_class(len(matrix))
    true = matrix.sum(axis=1)
    said = matrix.sum(axis=0)
    tp = matrix.diagonal()
    if weights is None:
        counts = Counts(tp, said - tp, true - tp, true.sum() - true - said + tp)
        kappa = float(over_classes(measure("kappa")).of(counts))
    else:
        distance = np.abs(np.subtract.outer(*[np.arange(len(matrix))] * 2)) ** (
            1 + (weights == "quadratic")
        )
        kappa = float(1 - quotient((distance * matrix).sum() * true.sum(), true @ distance @ said))
    if math.isfinite(kappa):
        return kappa
    checks.undefined(
        "Kappa is undefined: among these labels, chance alone would give no disagreement. "
        f"{replace_undefined_by} is returned; replace_undefined_by= sets that."
    )
    return replace_undefined_by


def class_likelihood_ratios(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    sample_weight: Any = None,
    replace_undefined_by: Any = math.nan,
) -> tuple[float, float]:
    """LR+ and LR- of two classes, the second being positive.

    Where one divides by zero, it warns and gives `replace_undefined_by`: NaN, 1, or a dict with
    the keys "LR+" and "LR-".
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
        ratios.append(float(measure(name).of(counts) if divisor else stand_in))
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

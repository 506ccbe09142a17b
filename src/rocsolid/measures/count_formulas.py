"""The metrics that are a function of tp, fp, fn and tn.

One formula serves a matrix, every threshold of a sweep and every bootstrap replicate. Where it
can, a formula makes a single division, so that equal fractions give equal floats.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import CountMetric
from rocsolid.measures.mean_metric import MeanMetric
from rocsolid.measures.metric import NO_POSITIVES, NO_ROWS, ONE_CLASS, Option
from rocsolid.measures.registry import register
from rocsolid.measures.rows import ModelRows
from rocsolid.results.language import tr
from rocsolid.results.types import Array

NO_NEGATIVES = tr("no row is truly negative")
NOTHING_FLAGGED = tr("no row is predicted positive")
NO_POSITIVES_AT_ALL = tr("no row is positive, in truth or in prediction")
ONE_SAME_CLASS = tr("the truth and the prediction are one same class in every row")
NOTHING_PASSED = tr("no row is predicted negative")
ONE_SIDE_CONSTANT = tr("the truth or the prediction is the same in every row")
_Parts = Callable[..., tuple[Any, ...]]


def _either(one: str, other: str) -> str:
    return tr("{one}, or {other}", one=one, other=other)


def count_metric(
    name: str, title: str, undefined: str, **traits: Any
) -> Callable[[_Parts], _Parts]:
    """Register the function below as a metric's `parts`."""

    def add(parts: _Parts) -> _Parts:
        register(CountMetric(name, title, undefined, parts=parts, **traits))
        return parts

    return add


def _of_label_sets(
    name: str, title: str, values: Callable[[ModelRows], Array], **traits: Any
) -> MeanMetric:
    return MeanMetric(name, title, NO_ROWS, reads="label sets", row_values=values, **traits)


_ALL_RIGHT = _of_label_sets(
    "subset_accuracy", "Subset accuracy", lambda rows: rows.wrong_labels == 0, rate=True
)
_ANY_WRONG = _of_label_sets(
    "error_rate", "Error rate", lambda rows: rows.wrong_labels > 0, rate=True, direction=-1
)


@count_metric(
    "accuracy",
    "Accuracy",
    NO_ROWS,
    rate=True,
    overall=("recall", "micro"),
    of_label_sets=_ALL_RIGHT,
    mcnemar=True,
    right_rows=(None,),
)
def _accuracy(c: Counts) -> tuple[Any, ...]:
    return c.tp + c.tn, c.total


@count_metric(
    "error_rate",
    "Error rate",
    NO_ROWS,
    rate=True,
    direction=-1,
    overall=("fnr", "micro"),
    of_label_sets=_ANY_WRONG,
    right_rows=(None,),
)
def _error_rate(c: Counts) -> tuple[Any, ...]:
    return c.fp + c.fn, c.total


@count_metric(
    "balanced_accuracy",
    "Balanced accuracy",
    NO_ROWS,
    prevalence_free=True,
    overall=("recall", "macro"),
)
def _balanced_accuracy(c: Counts) -> tuple[Any, ...]:
    # The mean recall of the classes that occur. An absent class's size is taken as 1.
    no_pos, no_neg = c.positives.real == 0, c.negatives.real == 0
    pos, neg = c.positives + no_pos, c.negatives + no_neg
    return c.tp * neg + c.tn * pos, pos * neg * (2.0 - no_pos - no_neg)


@count_metric(
    "precision",
    "Precision",
    NOTHING_FLAGGED,
    rate=True,
    undefined_as_zero=True,
    right_rows=("micro",),
    aliases=("ppv",),
)
def _precision(c: Counts) -> tuple[Any, ...]:
    return c.tp, c.flagged


@count_metric(
    "recall",
    "Recall",
    NO_POSITIVES,
    rate=True,
    prevalence_free=True,
    undefined_as_zero=True,
    right_rows=("micro", "weighted"),
    aliases=("sensitivity", "tpr", "gain"),
)
def _recall(c: Counts) -> tuple[Any, ...]:
    return c.tp, c.positives


@count_metric(
    "specificity",
    "Specificity",
    NO_NEGATIVES,
    rate=True,
    prevalence_free=True,
    of_negatives="recall",
    aliases=("tnr",),
)
def _specificity(c: Counts) -> tuple[Any, ...]:
    return c.tn, c.negatives


@count_metric("npv", "NPV", NOTHING_PASSED, rate=True, of_negatives="precision")
def _npv(c: Counts) -> tuple[Any, ...]:
    return c.tn, c.unflagged


@count_metric(
    "fpr",
    "False positive rate",
    NO_NEGATIVES,
    rate=True,
    direction=-1,
    prevalence_free=True,
    of_negatives="fnr",
)
def _fpr(c: Counts) -> tuple[Any, ...]:
    return c.fp, c.negatives


@count_metric(
    "fnr", "False negative rate", NO_POSITIVES, rate=True, direction=-1, prevalence_free=True
)
def _fnr(c: Counts) -> tuple[Any, ...]:
    return c.fn, c.positives


@count_metric(
    "f1",
    "F1",
    NO_POSITIVES_AT_ALL,
    undefined_as_zero=True,
    right_rows=("micro",),
    aliases=("dice",),
)
@count_metric(
    "fbeta",
    "F{beta:g}",
    NO_POSITIVES_AT_ALL,
    undefined_as_zero=True,
    right_rows=("micro",),
    options={"beta": Option(lambda beta: 0 <= beta < 1e30, "a number of 0 or more")},
)
def _fbeta(c: Counts, beta: float = 1.0) -> tuple[Any, ...]:
    return (1 + beta**2) * c.tp, beta**2 * c.positives + c.flagged


@count_metric(
    "jaccard", "Jaccard", NO_POSITIVES_AT_ALL, rate=True, undefined_as_zero=True, aliases=("iou",)
)
def _jaccard(c: Counts) -> tuple[Any, ...]:
    return c.tp, c.flagged + c.fn


def _association(c: Counts) -> Any:
    return c.tp * c.tn - c.fp * c.fn


@count_metric("youden", "Youden's J", ONE_CLASS, low=-1.0, prevalence_free=True, two_answers=True)
def _youden(c: Counts) -> tuple[Any, ...]:
    return _association(c), c.positives * c.negatives


@count_metric(
    "lr_plus",
    "LR+",
    _either(ONE_CLASS, NOTHING_FLAGGED),
    high=math.inf,
    prevalence_free=True,
    two_answers=True,
    aliases=("positive_likelihood_ratio",),
)
def _lr_plus(c: Counts) -> tuple[Any, ...]:
    return c.tp * c.negatives, c.fp * c.positives


@count_metric(
    "lr_minus",
    "LR-",
    _either(ONE_CLASS, NOTHING_PASSED),
    direction=-1,
    high=math.inf,
    prevalence_free=True,
    two_answers=True,
    aliases=("negative_likelihood_ratio",),
)
def _lr_minus(c: Counts) -> tuple[Any, ...]:
    return c.fn * c.negatives, c.tn * c.positives


@count_metric(
    "diagnostic_odds_ratio",
    "Diagnostic odds ratio",
    ONE_SIDE_CONSTANT,
    high=math.inf,
    prevalence_free=True,
    two_answers=True,
    aliases=("dor",),
)
def _diagnostic_odds_ratio(c: Counts) -> tuple[Any, ...]:
    return c.tp * c.tn, c.fp * c.fn


@count_metric(
    "mcc",
    "MCC",
    ONE_SIDE_CONSTANT,
    combine=lambda shared, predicted, true: shared / np.sqrt(predicted * true),
    low=-1.0,
    overall="pooled",
)
def _mcc(c: Counts) -> tuple[Any, ...]:
    return _association(c), c.flagged * c.unflagged, c.positives * c.negatives


@count_metric(
    "kappa",
    "Cohen's kappa",
    ONE_SAME_CLASS,
    low=-1.0,
    overall="pooled",
    aliases=("cohen_kappa",),
)
def _kappa(c: Counts) -> tuple[Any, ...]:
    return 2 * _association(c), c.flagged * c.negatives + c.positives * c.unflagged


@count_metric("prevalence", "Prevalence", NO_ROWS, rate=True, direction=0)
def _prevalence(c: Counts) -> tuple[Any, ...]:
    return c.positives, c.total


@count_metric(
    "flagged", "Share flagged", NO_ROWS, rate=True, direction=0, aliases=("share_flagged",)
)
def _flagged(c: Counts) -> tuple[Any, ...]:
    return c.flagged, c.total


@count_metric("alerts", "Rows flagged", NO_ROWS, direction=0, high=math.inf, averaged=False)
def _alerts(c: Counts) -> tuple[Any, ...]:
    # The divisor is 1. Its derivative holds the number of rows fixed, as it is for a share.
    return c.flagged, c.total / c.total.real


@count_metric("lift", "Lift", _either(NO_POSITIVES, NOTHING_FLAGGED), high=math.inf)
def _lift(c: Counts) -> tuple[Any, ...]:
    return c.tp * c.total, c.flagged * c.positives


_PRICE = Option(lambda price: 0 <= price < 1e60, "a price of 0 or more")


@count_metric(
    "cost",
    "Cost per row (FP {fp:g}, FN {fn:g})",
    NO_ROWS,
    direction=-1,
    high=math.inf,
    two_answers=True,
    options={"fp": _PRICE, "fn": _PRICE},
)
def _cost(c: Counts, fp: float, fn: float) -> tuple[Any, ...]:
    return fp * c.fp + fn * c.fn, c.total


@count_metric(
    "net_benefit",
    "Net benefit at risk {risk:g}",
    NO_ROWS,
    low=-math.inf,
    two_answers=True,
    options={"risk": Option(lambda risk: 0 <= risk < 1, "a probability below 1")},
)
def _net_benefit(c: Counts, risk: Any) -> tuple[Any, ...]:
    return c.tp - c.fp * risk / (1 - risk), c.total


def _share_wrong(rows: ModelRows) -> Array:
    share = 1 if rows.labelled_share is None else rows.labelled_share
    return np.asarray(rows.wrong_labels / (len(rows.schema.labels) * share))


register(_ALL_RIGHT)
register(
    _of_label_sets(
        "hamming_loss",
        "Hamming loss",
        _share_wrong,
        direction=-1,
    )
)

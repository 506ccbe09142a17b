"""Every metric, with its formula where it is a function of tp, fp, fn and tn.

One formula serves a matrix, every threshold of a sweep and every bootstrap replicate. Where it
can, a formula makes a single division, so that equal fractions give equal floats.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid.summaries.registry import Counts, Metric, Option, register

NO_POSITIVES = "no row is truly positive"
NO_NEGATIVES = "no row is truly negative"
ONE_CLASS = "the rows are all of one class"
NOTHING_FLAGGED = "no row is predicted positive"
NO_POSITIVES_AT_ALL = "no row is positive, in truth or in prediction"
NO_ROWS = "there are no rows"

_Parts = Callable[..., tuple[Any, ...]]


def _formula(name: str, title: str, undefined: str, **traits: Any) -> Callable[[_Parts], _Parts]:
    def add(parts: _Parts) -> _Parts:
        register(Metric(name, title, undefined, parts=parts, **traits))
        return parts

    return add


@_formula("accuracy", "Accuracy", NO_ROWS, rate=True, overall=("recall", "micro"))
def _accuracy(c: Counts) -> tuple[Any, ...]:
    return c.tp + c.tn, c.total


@_formula("error_rate", "Error rate", NO_ROWS, rate=True, direction=-1, overall=("fnr", "micro"))
def _error_rate(c: Counts) -> tuple[Any, ...]:
    return c.fp + c.fn, c.total


@_formula(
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


@_formula(
    "precision", "Precision", NOTHING_FLAGGED, rate=True, undefined_as_zero=True, aliases=("ppv",)
)
def _precision(c: Counts) -> tuple[Any, ...]:
    return c.tp, c.flagged


@_formula(
    "recall",
    "Recall",
    NO_POSITIVES,
    rate=True,
    prevalence_free=True,
    undefined_as_zero=True,
    aliases=("sensitivity", "tpr", "gain"),
)
def _recall(c: Counts) -> tuple[Any, ...]:
    return c.tp, c.positives


@_formula(
    "specificity", "Specificity", NO_NEGATIVES, rate=True, prevalence_free=True, aliases=("tnr",)
)
def _specificity(c: Counts) -> tuple[Any, ...]:
    return c.tn, c.negatives


@_formula("npv", "NPV", "no row is predicted negative", rate=True)
def _npv(c: Counts) -> tuple[Any, ...]:
    return c.tn, c.passed


@_formula("fpr", "False positive rate", NO_NEGATIVES, rate=True, direction=-1, prevalence_free=True)
def _fpr(c: Counts) -> tuple[Any, ...]:
    return c.fp, c.negatives


@_formula("fnr", "False negative rate", NO_POSITIVES, rate=True, direction=-1, prevalence_free=True)
def _fnr(c: Counts) -> tuple[Any, ...]:
    return c.fn, c.positives


@_formula("f1", "F1", NO_POSITIVES_AT_ALL, undefined_as_zero=True)
@_formula(
    "fbeta",
    "F{beta:g}",
    NO_POSITIVES_AT_ALL,
    undefined_as_zero=True,
    options={"beta": Option(lambda beta: 0 <= beta < 1e30, "a number of 0 or more")},
)
def _fbeta(c: Counts, beta: float = 1.0) -> tuple[Any, ...]:
    return (1 + beta**2) * c.tp, beta**2 * c.positives + c.flagged


@_formula("jaccard", "Jaccard", NO_POSITIVES_AT_ALL, rate=True, undefined_as_zero=True)
def _jaccard(c: Counts) -> tuple[Any, ...]:
    return c.tp, c.flagged + c.fn


def _association(c: Counts) -> Any:
    return c.tp * c.tn - c.fp * c.fn


@_formula("youden", "Youden's J", ONE_CLASS, low=-1.0, prevalence_free=True)
def _youden(c: Counts) -> tuple[Any, ...]:
    return _association(c), c.positives * c.negatives


@_formula(
    "lr_plus",
    "LR+",
    f"{ONE_CLASS}, or {NOTHING_FLAGGED}",
    high=math.inf,
    prevalence_free=True,
    aliases=("positive_likelihood_ratio",),
)
def _lr_plus(c: Counts) -> tuple[Any, ...]:
    return c.tp * c.negatives, c.fp * c.positives


@_formula(
    "lr_minus",
    "LR-",
    f"{ONE_CLASS}, or no row is predicted negative",
    direction=-1,
    high=math.inf,
    prevalence_free=True,
    aliases=("negative_likelihood_ratio",),
)
def _lr_minus(c: Counts) -> tuple[Any, ...]:
    return c.fn * c.negatives, c.tn * c.positives


@_formula(
    "mcc",
    "MCC",
    "the truth or the prediction is the same in every row",
    combine=lambda shared, predicted, true: shared / np.sqrt(predicted * true),
    low=-1.0,
    overall="pooled",
)
def _mcc(c: Counts) -> tuple[Any, ...]:
    return _association(c), c.flagged * c.passed, c.positives * c.negatives


@_formula(
    "kappa",
    "Cohen's kappa",
    "the truth and the prediction are one same class in every row",
    low=-1.0,
    overall="pooled",
    aliases=("cohen_kappa",),
)
def _kappa(c: Counts) -> tuple[Any, ...]:
    return 2 * _association(c), c.flagged * c.negatives + c.positives * c.passed


@_formula("prevalence", "Prevalence", NO_ROWS, rate=True, direction=0)
def _prevalence(c: Counts) -> tuple[Any, ...]:
    return c.positives, c.total


@_formula("flagged", "Share flagged", NO_ROWS, rate=True, direction=0, aliases=("share_flagged",))
def _flagged(c: Counts) -> tuple[Any, ...]:
    return c.flagged, c.total


@_formula("lift", "Lift", f"{NO_POSITIVES}, or {NOTHING_FLAGGED}", high=math.inf)
def _lift(c: Counts) -> tuple[Any, ...]:
    return c.tp * c.total, c.flagged * c.positives


_PRICE = Option(lambda price: 0 <= price < 1e60, "a price of 0 or more")


@_formula(
    "cost",
    "Cost per row (FP {fp:g}, FN {fn:g})",
    NO_ROWS,
    direction=-1,
    high=math.inf,
    options={"fp": _PRICE, "fn": _PRICE},
)
def _cost(c: Counts, fp: float, fn: float) -> tuple[Any, ...]:
    return fp * c.fp + fn * c.fn, c.total


@_formula(
    "net_benefit",
    "Net benefit at risk {risk:g}",
    NO_ROWS,
    low=-math.inf,
    options={"risk": Option(lambda risk: 0 <= risk < 1, "a probability below 1")},
)
def _net_benefit(c: Counts, risk: Any) -> tuple[Any, ...]:
    return c.tp - c.fp * risk / (1 - risk), c.total


# The metrics below need more than the four counts. The summary named by `needs` computes them.

for _metric in (
    Metric("subset_accuracy", "Subset accuracy", NO_ROWS, "label sets", rate=True, by_class=False),
    Metric("hamming_loss", "Hamming loss", NO_ROWS, "label sets", direction=-1, by_class=False),
    Metric(
        "roc_auc", "ROC AUC", ONE_CLASS, "scores", prevalence_free=True, aliases=("auc", "auroc")
    ),
    Metric("average_precision", "Average precision", NO_POSITIVES, "scores", aliases=("ap",)),
    Metric("gini", "Gini", ONE_CLASS, "scores", low=-1.0, prevalence_free=True),
    Metric("ks", "KS distance", ONE_CLASS, "scores", prevalence_free=True),
    Metric(
        "equal_error_rate",
        "Equal error rate",
        ONE_CLASS,
        "scores",
        direction=-1,
        prevalence_free=True,
        aliases=("eer",),
    ),
    Metric(
        "partial_auc",
        "Partial AUC to FPR {max_fpr:g}",
        ONE_CLASS,
        "scores",
        prevalence_free=True,
        options={"max_fpr": Option(lambda fpr: 0 < fpr <= 1, "a rate above 0, up to 1")},
    ),
    Metric(
        "brier",
        "Brier score",
        NO_ROWS,
        "probabilities",
        direction=-1,
        high=2,
        by_class=False,
        aliases=("brier_score",),
    ),
    Metric(
        "log_loss",
        "Log loss",
        NO_ROWS,
        "probabilities",
        direction=-1,
        high=math.inf,
        by_class=False,
        aliases=("logloss",),
    ),
    Metric(
        "calibration_error",
        "Calibration error",
        NO_ROWS,
        "probabilities",
        direction=-1,
        by_class=False,
        aliases=("ece",),
    ),
    Metric(
        "roc_auc_ovo",
        "ROC AUC, one-vs-one",
        ONE_CLASS,
        "class scores",
        prevalence_free=True,
        by_class=False,
    ),
    Metric(
        "top_k_accuracy",
        "Top-{k:g} accuracy",
        NO_ROWS,
        "class scores",
        by_class=False,
        options={"k": Option(lambda k: k >= 1 and k % 1 == 0, "a whole number of 1 or more")},
    ),
):
    register(_metric)

"""Precision, recall, F and Jaccard: by class, or averaged."""

import math
from collections.abc import Collection
from typing import Any

import numpy as np

from rocsolid.metrics import _checks as checks
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Counts, Measure, measure

AVERAGES = ("binary", "micro", "macro", "samples", "weighted", None)
_PRECISION, _RECALL, _JACCARD = map(measure, ("precision", "recall", "jaccard"))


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

    def score(self, formula: Measure, title: str, warns: bool = True) -> Any:
        """An array by class; or, with an average, a float."""
        values = formula.of(self._counts)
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

    def f(self, beta: float, warns: bool = True) -> Any:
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


def precision_recall_fscore_support(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float = 1.0,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = None,
    warn_for: Collection[str] = ("precision", "recall", "f-score"),
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> tuple[Any, Any, Any, Array | None]:
    """Precision, recall, F and support: arrays by class, or with an average three floats and None.

    Args:
        beta: How many times as much as precision recall counts in F.
        labels: The classes to report or average over; column numbers for multilabel rows.
        pos_label: The class that `average="binary"` reports.
        average: "binary", "micro", "macro", "weighted", "samples" (over multilabel rows) or None.
        warn_for: The metrics to warn of when they are undefined.
        zero_division: An undefined value's stand-in: 0, 1, NaN (left out of averages), or
            "warn" for 0 with a warning.
    """
    scorer = Scorer(Pairs(y_true, y_pred, sample_weight), labels, pos_label, average, zero_division)
    return *scorer.three(beta, warn_for), scorer.support if average is None else None


def precision_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """TP / (TP + FP). The options are those of `precision_recall_fscore_support`."""
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).score(_PRECISION, "Precision")


def recall_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """TP / (TP + FN). The options are those of `precision_recall_fscore_support`."""
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).score(_RECALL, "Recall")


def f1_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """2TP / (2TP + FP + FN). The options are those of `precision_recall_fscore_support`."""
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).f(1)


def fbeta_score(
    y_true: Any,
    y_pred: Any,
    *,
    beta: float,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """F for any `beta`. The options are those of `precision_recall_fscore_support`."""
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).f(beta)


def jaccard_score(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    pos_label: Any = 1,
    average: str | None = "binary",
    sample_weight: Any = None,
    zero_division: Any = "warn",
) -> Any:
    """TP / (TP + FP + FN). The options are those of `precision_recall_fscore_support`."""
    pairs = Pairs(y_true, y_pred, sample_weight)
    return Scorer(pairs, labels, pos_label, average, zero_division).score(_JACCARD, "Jaccard")

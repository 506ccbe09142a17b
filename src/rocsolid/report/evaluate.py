"""Evaluate rows that are in memory."""

from collections.abc import Iterable, Mapping
from typing import Any

from rocsolid.evaluation.arrays import check_predictions
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.sources import RowsInMemory
from rocsolid.report.assemble import assemble
from rocsolid.report.report import Report
from rocsolid.results.types import WeightKind


def evaluate(
    y_true: Any,
    y_score: Any = None,
    *,
    y_pred: Any = None,
    labels: Any = None,
    pos_label: Any = None,
    sample_weight: Any = None,
    weight_kind: WeightKind = "sampling",
    threshold: float | Mapping[str, float] | None = None,
    strict: bool = False,
    lower_is_positive: bool | Mapping[str, bool] = False,
    softmax: bool = False,
    prevalence: float | None = None,
    by: Any = None,
    cluster: Any = None,
    ids: Any = None,
    require: str | Iterable[str] | None = None,
    level: float = 0.95,
    rng: Any = 0,
) -> Report:
    """Evaluate one or more classifiers on the same rows.

    Args:
        y_true: A label per row. For multilabel rows, a matrix of 0 and 1, or a set per row.
        y_score: A score per row, a matrix with a column per class, or a dict of either by model.
        y_pred: Predicted labels, in the form of `y_true`, or a dict of them by model.
        labels: The classes, in the order of the score columns.
        pos_label: The positive class, where it is not plain. Of many, it is set against the rest.
        sample_weight: A weight of zero or more per row.
        weight_kind: "frequency" if a row stands for that many rows.
        threshold: Where to cut the scores, or a dict by model. Without it the predicted labels
            stand; else 0.5 is used for scores from 0 to 1; else Youden's threshold.
        strict: Whether a score equal to the threshold is negative.
        lower_is_positive: Whether low scores stand for the positive class, or a dict by model.
        softmax: Whether to turn each row of class scores from logits into probabilities.
        prevalence: Restate the metrics for a population with this share of positives.
        by: A column to slice by, such as the month or fold; or a dict or data frame of several.
        cluster: The patient or user of each row, if rows are not independent.
        ids: A name for each row, to identify the most confident mistakes.
        require: Gates, such as "roc_auc>=0.9" or "recall.low>=0.8". See `Report.passed`.
        level: The confidence level of every interval and test.
        rng: The seed for the few metrics that need the bootstrap.

    >>> report = evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> report["roc_auc"].value, report["recall"].value
    (0.75, 0.5)
    """
    options = Options(
        labels,
        pos_label,
        weight_kind,
        threshold,
        strict,
        lower_is_positive,
        softmax,
        prevalence,
        require,
        level,
        rng,
    )
    rows = check_predictions(
        y_true,
        y_score,
        y_pred,
        options,
        sample_weight=sample_weight,
        by=by,
        cluster=cluster,
        ids=ids,
    )
    return assemble(Evaluation(RowsInMemory(rows), options))

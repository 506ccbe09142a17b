"""Evaluate rows that are in memory."""

from collections.abc import Mapping
from typing import Any

from rocsolid.report.comparisons import crossings
from rocsolid.report.contents import model_result
from rocsolid.report.dataset import Dataset, check_dataset
from rocsolid.report.evidence import Evidence
from rocsolid.report.findings import find
from rocsolid.report.options import Options
from rocsolid.report.report import Report
from rocsolid.results.report import Frozen, Source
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

    >>> report = evaluate([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])
    >>> report["roc_auc"].value, report["recall"].value
    (0.75, 0.5)
    """
    options = Options(
        labels, pos_label, weight_kind, threshold, strict, lower_is_positive, softmax, prevalence
    )
    return build_report(check_dataset(y_true, y_score, y_pred, sample_weight, options), options)


def build_report(data: Dataset, options: Options, source: Source | None = None) -> Report:
    """The report on a Dataset."""
    return report_on({name: Evidence(data, name, options) for name in data.models}, options, source)


def report_on(evidence: Mapping[str, Evidence], options: Options, source: Source | None) -> Report:
    """The report on some models' evidence."""
    data = next(iter(evidence.values())).data
    results = Frozen({name: model_result(model) for name, model in evidence.items()})
    confusion = next(iter(evidence.values())).confusion
    observed = confusion._observed.positives
    weighted = data.sample.weight is not None
    return Report(
        task=data.task,
        rows=data.rows,
        labels=data.labels,
        positive=confusion.positive,
        prevalence=None
        if data.positive is None
        else float(observed[data.positive] / observed.sum()),
        restated_prevalence=confusion._prevalence,
        weights=options.weight_kind if weighted else None,
        models=results,
        crossings=tuple(crossings(evidence)),
        findings=tuple(find(evidence, results)),
        source=source,
        _evidence=evidence,
    )

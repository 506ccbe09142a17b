"""Which metrics a report holds, and how much of a long table it shows."""

import functools

from rocsolid.report.dataset import Dataset
from rocsolid.results.types import AVERAGES
from rocsolid.summaries.registry import Measure, measure

RARE = 0.05  # Below this share of positives, the PR curve says more than the ROC curve.
TEXT_ROWS, PAGE_ROWS = 12, 50  # A longer table is cut to the rows that matter most.

_AREAS = ("roc_auc", "average_precision")
_BINARY = (
    *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "npv", "fpr", "fnr"),
    *("f1", "jaccard", "youden", "lr_plus", "lr_minus", "mcc", "kappa", "flagged"),
)
_OF_PROBABILITIES = ("brier", "log_loss", "calibration_error")
_AVERAGED = ("precision", "recall", "f1")
_OF_A_CLASS = ("precision", "recall", "specificity", "f1")
_COMPARED = {
    "binary": (*_AREAS, "accuracy", "f1", "precision", "recall"),
    "multiclass": ("roc_auc_macro", "average_precision_macro", "accuracy", "f1_macro"),
    "multilabel": (
        "roc_auc_macro",
        "average_precision_macro",
        "f1_micro",
        "f1_macro",
        "subset_accuracy",
    ),
}


def kind_of(data: Dataset) -> str:
    """The task, but two classes of which neither is positive are reported as many are."""
    return data.task if data.task == "multilabel" or data.positive is not None else "multiclass"


def compared_measures(data: Dataset, *models: str) -> list[Measure]:
    """The headline metrics that all these models have, the most telling first."""
    scored = all(data.models[name].scored for name in models)
    return [
        m for m in map(measure, _COMPARED[kind_of(data)]) if scored or m.metric.needs != "scores"
    ]


def reported_measures(data: Dataset, name: str) -> list[Measure]:
    """The metrics that a report gives for one model."""
    model = data.models[name]
    measures = _measures(kind_of(data), model.scored, model.probabilities, min(len(data.labels), 6))
    return measures if model.confidence is None else [*measures, measure("calibration_error")]


def class_metrics(data: Dataset, name: str) -> tuple[str, ...]:
    """The metrics that a report gives for each class of one model."""
    if data.models[name].scored and data.positive is None:
        return (*_OF_A_CLASS, *_AREAS, "prevalence")
    return _OF_A_CLASS


@functools.cache
def _measures(kind: str, scored: bool, probabilities: bool, classes: int) -> list[Measure]:
    losses = [*map(measure, _OF_PROBABILITIES)] if probabilities else []
    of_scores = _AREAS if scored else ()
    if kind == "binary":
        return [*map(measure, of_scores), *losses, *map(measure, _BINARY)]
    areas = [measure(name, average) for name in of_scores for average in AVERAGES]
    averaged = [measure(name, average) for average in AVERAGES for name in _AVERAGED]
    if kind == "multilabel":
        return [*areas, *losses, measure("subset_accuracy"), measure("hamming_loss"), *averaged]
    if scored:
        areas.append(measure("roc_auc_ovo"))
        areas += [measure("top_k_accuracy", k=k) for k in (2, 5) if k < classes]
    whole = map(measure, ("accuracy", "balanced_accuracy", "mcc", "kappa"))
    return [*areas, *losses, *whole, *averaged]

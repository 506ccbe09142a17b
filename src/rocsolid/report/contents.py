"""Which metrics a report holds, and the results of one model."""

import functools
from collections.abc import Sequence

import numpy as np

from rocsolid.report.dataset import Dataset
from rocsolid.report.study import Study
from rocsolid.results.report import ClassResult, Confused, Frozen, ModelResult
from rocsolid.results.table import read_only
from rocsolid.results.types import AVERAGES, Array
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.registry import Measure, measure

# Beyond these sizes, over all slices, the dense matrices and the rows for classes are left out.
_MOST_CELLS = 2000**2
_MOST_CLASS_ROWS = 100_000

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


@functools.cache
def _measures(kind: str, scored: bool, probabilities: bool, classes: int) -> list[Measure]:
    losses = [measure(name) for name in _OF_PROBABILITIES * probabilities]
    if kind == "binary":
        return [*map(measure, _AREAS * scored), *losses, *map(measure, _BINARY)]
    areas = [measure(name, average) for name in _AREAS * scored for average in AVERAGES]
    averaged = [measure(name, average) for average in AVERAGES for name in _AVERAGED]
    if kind == "multilabel":
        return [*areas, *losses, measure("subset_accuracy"), measure("hamming_loss"), *averaged]
    if scored:
        areas.append(measure("roc_auc_ovo"))
        areas += [measure("top_k_accuracy", k=k) for k in (2, 5) if k < classes]
    whole = map(measure, ("accuracy", "balanced_accuracy", "mcc", "kappa"))
    return [*areas, *losses, *whole, *averaged]


def model_results(study: Study, name: str, by: str | None = None) -> list[ModelResult]:
    """Everything that a report says of one model, for each slice."""
    data, evidence = study.data, study.evidence[name]
    model = data.models[name]
    measures = _measures(kind_of(data), model.scored, model.probabilities, min(len(data.labels), 6))
    measures = measures + [measure("calibration_error")] * (model.confidence is not None)
    names = [one.name for one in measures]
    columns = [study.estimates(name, one, by) for one in measures]
    confused: tuple[Confused, ...] = ()
    if by is None and isinstance(evidence.confusion, Confusion) and len(data.labels) > 2:
        table = evidence.confusion.most_confused(10)
        confused = tuple(map(Confused, *(table[column].tolist() for column in table)))
    mistakes = evidence.mistakes() if by is None else ()
    return [
        ModelResult(
            name,
            evidence.rule,
            matrix,
            Frozen(zip(names, row, strict=True)),
            classes,
            confused,
            mistakes,
        )
        for matrix, classes, *row in zip(
            _matrices(study, name, by), _classes(study, name, by), *columns, strict=True
        )
    ]


def _matrices(study: Study, name: str, by: str | None) -> Sequence[Array | None]:
    fit = study.measured(name, by).counts
    groups, classes = fit.counts.tp.shape
    tp, fp, fn, tn = fit.summary._restated(fit.counts)
    if study.data.task == "multilabel":
        matrices = np.stack([tn, fp, fn, tp], axis=-1).reshape(groups, classes, 2, 2)
    elif classes == 2:
        matrices = np.nan_to_num(
            np.stack([tp[:, 0], fn[:, 0], fn[:, 1], tp[:, 1]], axis=-1)
        ).reshape(-1, 2, 2)
    elif groups * classes**2 <= _MOST_CELLS:
        matrices = np.zeros((groups, classes, classes), fit.cells.weight.dtype)
        matrices.reshape(-1, classes)[fit.cells.first, fit.cells.second] = fit.cells.weight
    else:
        return [None] * groups
    return list(read_only(matrices))


def _classes(study: Study, name: str, by: str | None) -> list[tuple[ClassResult, ...]]:
    data, fit = study.data, study.measured(name, by).counts
    groups, classes = fit.counts.tp.shape
    if groups * classes > _MOST_CLASS_ROWS:
        return [()] * groups
    names = _OF_A_CLASS + (*_AREAS, "prevalence") * (
        data.models[name].scored and data.positive is None
    )
    columns = [study.by_class(name, measure(metric), by) for metric in names]
    counts = fit.summary._restated(fit.counts)
    sizes = (np.nan_to_num(size).ravel().tolist() for size in (counts.positives, counts.flagged))
    rows = [
        ClassResult(label, support, predicted, Frozen(zip(names, estimates, strict=True)))
        for label, support, predicted, *estimates in zip(
            data.labels * groups, *sizes, *columns, strict=True
        )
    ]
    return [tuple(rows[start : start + classes]) for start in range(0, len(rows), classes)]

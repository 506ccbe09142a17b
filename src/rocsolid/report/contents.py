"""Which metrics a report holds, and the result of one model."""

import functools

from rocsolid.report.evidence import Evidence
from rocsolid.results.report import ClassResult, Confused, Frozen, ModelResult
from rocsolid.results.types import AVERAGES
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.registry import Measure, measure

MATRIX_CLASSES = 2000  # Beyond this the dense matrix is left out: it would dwarf the rest.

_AREAS = ("roc_auc", "average_precision")
_BINARY = (
    *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "npv", "fpr", "fnr"),
    *("f1", "jaccard", "youden", "lr_plus", "lr_minus", "mcc", "kappa"),
)
_OF_PROBABILITIES = tuple(map(measure, ("brier", "log_loss", "calibration_error")))
_AVERAGED = ("precision", "recall", "f1")
_OF_A_CLASS = ("precision", "recall", "specificity", "f1")


def overall_measures(evidence: Evidence) -> tuple[Measure, ...]:
    """The metrics of a model as a whole, the most telling first."""
    data = evidence.data
    kind = data.task if data.task == "multilabel" or data.positive is not None else "multiclass"
    usual = _measures(kind, evidence.model.scores is not None, min(len(data.labels), 6))
    if not evidence.model.probabilities:
        return usual
    scored = sum(one.metric.needs in ("scores", "class scores") for one in usual)
    return usual[:scored] + _OF_PROBABILITIES + usual[scored:]


@functools.cache
def _measures(kind: str, scored: bool, classes: int) -> tuple[Measure, ...]:
    if kind == "binary":
        return tuple(map(measure, _AREAS * scored + _BINARY))
    areas = [measure(name, average) for name in _AREAS * scored for average in AVERAGES]
    averaged = [measure(name, average) for average in AVERAGES for name in _AVERAGED]
    if kind == "multilabel":
        return (*areas, measure("subset_accuracy"), measure("hamming_loss"), *averaged)
    if scored:
        areas.append(measure("roc_auc_ovo"))
        areas += [measure("top_k_accuracy", k=k) for k in (2, 5) if k < classes]
    whole = map(measure, ("accuracy", "balanced_accuracy", "mcc", "kappa"))
    return (*areas, *whole, *averaged)


def model_result(evidence: Evidence) -> ModelResult:
    """Everything that a report says of one model."""
    confusion = evidence.confusion
    metrics = Frozen({m.name: evidence.estimate(m) for m in overall_measures(evidence)})
    confused: tuple[Confused, ...] = ()
    if isinstance(confusion, Confusion) and len(confusion.labels) > 2:
        table = confusion.most_confused(10)
        confused = tuple(map(Confused, *(table[name].tolist() for name in table)))
    too_large = isinstance(confusion, Confusion) and len(confusion.labels) > MATRIX_CLASSES
    matrix = None if too_large else confusion.matrix
    return ModelResult(evidence.name, evidence.rule, matrix, metrics, _classes(evidence), confused)


def _classes(evidence: Evidence) -> tuple[ClassResult, ...]:
    data, confusion = evidence.data, evidence.confusion
    class_scores = evidence.model.scores is not None and data.positive is None
    columns = {
        name: evidence.by_class(measure(name)) for name in _OF_A_CLASS + _AREAS * class_scores
    }
    counts = confusion._restated(confusion._observed)
    sizes = zip(data.labels, counts.positives.tolist(), counts.flagged.tolist(), strict=True)
    return tuple(
        ClassResult(label, support, predicted, Frozen(zip(columns, estimates, strict=True)))
        for (label, support, predicted), *estimates in zip(sizes, *columns.values(), strict=True)
    )

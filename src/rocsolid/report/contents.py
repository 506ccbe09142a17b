"""Which metrics a report holds, and how much of a long table it shows."""

import functools
from collections.abc import Iterable, Sequence

from rocsolid.evaluation.lookup import refusal
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import EACH, Measure
from rocsolid.measures.registry import measure
from rocsolid.measures.selective_risk import has_confidence
from rocsolid.results.types import AVERAGES

RARE = 0.05  # Below this share of positives, the PR curve says more than the ROC curve.
SPENT = 0.8  # Tests are approximate, so findings spend only this part of the risk of a false alarm.
TEXT_ROWS, PAGE_ROWS = 12, 50  # A longer table is cut to the rows that matter most.

_AREAS = ("roc_auc", "average_precision")
_BINARY = (
    *("accuracy", "balanced_accuracy", "precision", "recall", "specificity", "npv", "fpr", "fnr"),
    *("f1", "jaccard", "youden", "lr_plus", "lr_minus", "mcc", "kappa", "flagged"),
)
_OF_PROBABILITIES = ("brier", "log_loss", "calibration_error")
_OF_RISKS = ("calibration_slope", "calibration_intercept", "observed_expected")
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


def kind_of(schema: Schema) -> str:
    """The task, but two classes of which neither is positive are reported as many are."""
    return (
        schema.task if schema.task == "multilabel" or schema.positive is not None else "multiclass"
    )


def compared_measures(schema: Schema, *models: str) -> list[Measure]:
    """The headline metrics that all these models have, the most telling first."""
    scored = all(schema.models[name].scored for name in models)
    return _compared(kind_of(schema), scored)


@functools.cache
def _compared(kind: str, scored: bool) -> list[Measure]:
    return [m for m in map(measure, _COMPARED[kind]) if scored or m.metric.reads != "scores"]


def given_by(schema: Schema, models: Iterable[str], measures: Iterable[Measure]) -> list[Measure]:
    """Those of some measures that all these models can give of all the rows."""
    found = (one for one in measures if one.metric.reads != "periods")
    return [one for one in found if not any(refusal(schema, model, one) for model in models)]


def ranked_by(schema: Schema, chosen: Sequence[Measure], *models: str) -> list[Measure]:
    """What some models are compared on: any of the `chosen` that can rank them, or the usual."""
    own = given_by(schema, models, (one for one in chosen if one.metric.direction))
    return own or compared_measures(schema, *models)


def reported_measures(schema: Schema, name: str) -> list[Measure]:
    """The metrics that a report gives for one model."""
    model = schema.models[name]
    measures = _measures(
        kind_of(schema), model.scored, model.probabilities, min(len(schema.labels), 6)
    )
    if schema.invalid and len(schema.labels) == 2:
        measures = [one for one in measures if not getattr(one.metric, "two_answers", False)]
    is_sure = has_confidence(schema, name)
    added = {
        "coverage": model.abstains,
        "invalid_rate": model.invalid,
        "calibration_error": model.confidence and is_sure,
        "aurc": is_sure and (model.confidence or model.abstains),
    }
    extra = [measure(name) for name, applies in added.items() if applies]
    first = [one for one in extra if one.metric.reads == "answers"]
    return [*first, *measures, *extra[len(first) :]] if extra else measures


def class_measures(schema: Schema, name: str) -> list[Measure]:
    """The metrics that a report gives for each class of one model."""
    each = _of_each_class(schema.models[name].scored and schema.positive is None)
    if schema.invalid and len(schema.labels) == 2:  # That is the other class's recall.
        return [one for one in each if one.metric.name != "specificity"]
    return each


@functools.cache
def _of_each_class(scored: bool) -> list[Measure]:
    names = (*_OF_A_CLASS, *_AREAS, "prevalence") if scored else _OF_A_CLASS
    return [measure(name, label=EACH) for name in names]


@functools.cache
def _measures(kind: str, scored: bool, probabilities: bool, classes: int) -> list[Measure]:
    losses = [*map(measure, _OF_PROBABILITIES)] if probabilities else []
    of_scores = _AREAS if scored else ()
    if kind == "binary":
        risks = map(measure, _OF_RISKS if probabilities else ())
        return [*map(measure, of_scores), *losses, *risks, *map(measure, _BINARY)]
    areas = [measure(name, average) for name in of_scores for average in AVERAGES]
    averaged = [measure(name, average) for average in AVERAGES for name in _AVERAGED]
    if kind == "multilabel":
        return [*areas, *losses, measure("subset_accuracy"), measure("hamming_loss"), *averaged]
    if scored:
        areas.append(measure("roc_auc_ovo"))
        areas += [measure("top_k_accuracy", k=k) for k in (2, 5) if k < classes]
    whole = map(measure, ("accuracy", "balanced_accuracy", "mcc", "kappa"))
    return [*areas, *losses, *whole, *averaged]

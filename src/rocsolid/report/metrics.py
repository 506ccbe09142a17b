"""Each model's metrics."""

import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import refusal
from rocsolid.measures.metric import Measure
from rocsolid.measures.periods import periods_of
from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Cell, Grid, Section, title_of
from rocsolid.render.page.layout import MOST_IN_DETAIL, Card, Chapter, Figures
from rocsolid.report import classes, mistakes
from rocsolid.report.contents import given_by, reported_measures
from rocsolid.results.errors import InputError, option
from rocsolid.results.language import sentences, tr
from rocsolid.results.report import Frozen, ModelResult, ReportData
from rocsolid.results.rule import Rule
from rocsolid.results.text import decimal, percent

# Rates that only restate another stay in the JSON and the long table.
_LEFT_OUT = {
    *("roc_auc_weighted", "average_precision_weighted", "fpr", "fnr", "jaccard"),
    *("precision_micro", "recall_micro", "precision_weighted", "recall_weighted"),
}
_CLINICAL = {"precision": tr("Precision (PPV)"), "recall": tr("Recall (sensitivity)")}
_SINGLE_LABEL_REPEATS = {"f1_micro"}


def plan(evaluation: Evaluation, by: str | None = None) -> None:
    """Every model's metrics, overall and by class; for all the rows, its worst mistakes too."""
    schema, asked = evaluation.schema, evaluation.plan
    for one in evaluation.options.chosen:
        if reason := _refusal(evaluation, one):
            raise InputError(f"In {option('metrics', one.name)}: {reason}")
    for name in schema.models:
        for one in (*_measures(evaluation, name), *classes.measures_of(schema, name, by)):
            asked.estimate(name, one, by)
        if by is None:
            mistakes.plan(evaluation, name)


def _refusal(evaluation: Evaluation, one: Measure) -> str | None:
    """Why no model gives a metric, if none does."""
    schema = evaluation.schema
    if one.metric.reads == "periods" and not any(periods_of(schema, by) for by in schema.slices):
        return f"It is for periods. Name a column of them, as with {option('by', 'date:month')}."
    reasons = [refusal(schema, name, one) for name in schema.models]
    return reasons[0] if all(reasons) else None


def _measures(evaluation: Evaluation, name: str) -> list[Measure]:
    """The usual metrics, which the findings rest on, and any others that were chosen."""
    chosen = given_by(evaluation.schema, [name], evaluation.options.chosen)
    return [*dict.fromkeys([*reported_measures(evaluation.schema, name), *chosen])]


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """Each model's results on all the rows, and the positives' share of those."""
    return {
        "models": Frozen(
            {name: model_results(evaluation, name)[0] for name in evaluation.schema.models}
        ),
        "prevalence": prevalences(evaluation)[0],
        "chosen": tuple(one.name for one in evaluation.options.chosen),
    }


def model_results(evaluation: Evaluation, name: str, by: str | None = None) -> list[ModelResult]:
    """Everything that a report says of one model, for each slice."""
    measures = _measures(evaluation, name)
    names, of_classes = (
        [one.name for one in measures],
        classes.measures_of(evaluation.schema, name, by),
    )
    found = evaluation.estimates(name, measures + of_classes, by)
    columns, statistics = found[: len(measures)], evaluation.statistics(by)
    confused = classes.most_confused(evaluation, name) if by is None else ()
    worst = mistakes.listed(evaluation, name) if by is None else ()
    matrices = classes.matrices(statistics, name)
    named = zip((one.name for one in of_classes), found[len(measures) :], strict=True)
    by_class = classes.class_results(statistics, name, dict(named))
    return [
        ModelResult(
            name,
            evaluation.rules[name],
            matrix,
            Frozen(zip(names, row, strict=True)),
            own,
            confused,
            worst,
        )
        for matrix, own, *row in zip(matrices, by_class, *columns, strict=True)
    ]


def prevalences(evaluation: Evaluation, by: str | None = None) -> Sequence[float | None]:
    """The positive class's share of each slice; None where no class is positive."""
    schema = evaluation.schema
    support = evaluation.design(by).support
    if schema.positive is None:
        return [None] * len(support)
    shares: list[float] = (support[:, schema.positive] / support.sum(axis=1)).tolist()
    return shares


def describe(report: ReportData) -> list[Section]:
    """A row for each metric and a column for each model."""
    models = list(report.models.values())
    left_out = _LEFT_OUT if report.task == "multilabel" else _LEFT_OUT | _SINGLE_LABEL_REPEATS
    richest = sorted(models, key=lambda model: -len(model.metrics))
    names = [n for n in dict.fromkeys(n for m in richest for n in m.metrics) if n not in left_out]
    names = [n for n in report.chosen if any(n in model.metrics for model in models)] or names
    at_a_cut = next((name for name in names if is_at_a_threshold(name)), None)
    rows: list[list[Cell]] = [["", *(model.name for model in models)]]
    for name in names:
        if name == at_a_cut:
            thresholded = all(model.rule.cut is not None for model in models)
            rules = [rule_text(model.rule) for model in models]
            rows.append([tr("Threshold") if thresholded else tr("Predictions"), *rules])
        title = _CLINICAL.get(name) or title_of(name)
        rows.append([title, *(model.metrics.get(name, "") for model in models)])
        if (guess := baseline(report, name)) is not None:
            guesses = [decimal(guess) if name in model.metrics else "" for model in models]
            rows.append(["  " + tr("by guessing"), *guesses])
    undefined = {
        tr(
            "{metric} is undefined: {reason}.",
            metric=title_of(name),
            reason=model.metrics[name].reason,
        )
        for model in models
        for name in names
        if name in model.metrics and math.isnan(model.metrics[name].value)
    }
    notes = [*sorted(undefined), *_without_intervals(report)]
    title = tr("Metrics, with {level} intervals", level=percent(report.level))
    return [Section(title, [Grid(rows), *([sentences(*notes)] if notes else [])])]


def is_at_a_threshold(name: str) -> bool:
    """Whether the metric of this name in a report changes with the threshold."""
    return measure_of(name).metric.at_a_threshold


def _without_intervals(report: ReportData) -> list[str]:
    """A sentence on why no metric has an interval, if that is so for one reason."""
    every = [one for model in report.models.values() for one in model.metrics.values()]
    reasons = {one.reason for one in every if not math.isnan(one.value)}
    if len(reasons) != 1 or (reason := reasons.pop()) is None:
        return []
    return [tr("There are no intervals: {reason}.", reason=reason)]


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The table. Many models run down it, so that they can be sorted by any metric."""
    (section,) = describe(report)
    grid, *notes = section.blocks
    if len(report.models) > MOST_IN_DETAIL and isinstance(grid, Grid):
        section = section._replace(blocks=[Grid([*zip(*grid.rows, strict=True)]), *notes])
    return Chapter(*classes.CHAPTER, [Card(section, 3, ("metrics",))])


def rule_text(rule: Rule) -> str:
    """How the predictions were made, in a few words."""
    if rule.cut is None and rule.source == "tuned":
        return tr("tuned in each run")
    if rule.cut is None:
        return tr("top class") if rule.source == "top class" else tr("as given")
    return tr("{cut} (tuned)", cut=rule.comparison) if rule.source == "tuned" else rule.comparison


def baseline(report: ReportData, metric: str) -> float | None:
    """For an average precision, what guessing would earn; for any other metric, None."""
    if metric == "average_precision":
        return report.restated_prevalence or report.prevalence
    classes = next((m.classes for m in report.models.values() if metric in m.metrics), ())
    if not (classes and metric.startswith("average_precision_")):
        return None
    shares = [row.metrics["prevalence"].value for row in classes]
    weights = [
        {"macro": share > 0, "weighted": share}.get(metric.rpartition("_")[2], 1)
        for share in shares
    ]
    return sum(map(operator.mul, shares, weights)) / sum(weights) if any(weights) else None

"""The opening of a report: what was evaluated, and the verdict."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Section
from rocsolid.report.checks import is_reversed, reading_of
from rocsolid.report.comparisons import TUNED
from rocsolid.report.contents import RARE, ranked_by
from rocsolid.report.findings import warnings_in
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import counted, joined, more
from rocsolid.results.language import clauses, labelled, phrases, sentences, tr
from rocsolid.results.report import Finding, ModelResult, ReportData, Source
from rocsolid.results.text import decimal, p_text, percent, span

_MOST_TILES, _MOST_CHOSEN = 4, 8
_ROLES = {
    "truth": tr("truth"),
    "score": tr("scores"),
    "pred": tr("predictions"),
    "by": tr("slices"),
    "features": tr("features"),
    "costs": tr("costs"),
    "weight": tr("weight"),
    "cluster": tr("cluster"),
    "id": tr("id"),
    "model": tr("model"),
    "run": tr("run"),
    "fold": tr("fold"),
    "dataset": tr("dataset"),
}
_TILES = (
    *("roc_auc", "roc_auc_macro", "average_precision", "average_precision_macro"),
    *("precision", "recall", "accuracy", "f1", "f1_macro", "balanced_accuracy", "mcc"),
    *("f1_micro", "subset_accuracy", "hamming_loss"),
)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """The facts about the rows, the headline metric and the verdict."""
    schema, options, models = evaluation.schema, evaluation.options, later["models"]
    expected = options.prevalence or later["prevalence"]
    compared, design = ranked_by(schema, options.chosen, *models), evaluation.design()
    main = compared[0] if compared[0] in options.chosen else headline(compared, expected)
    best = max(models, key=lambda name: _merit(main, models[name]))
    return {
        "task": schema.task,
        "rows": int(design.rows[0]),
        "level": options.level,
        "labels": schema.labels,
        "positive": None if schema.positive is None else schema.labels[schema.positive],
        "restated_prevalence": options.prevalence,
        "weights": schema.weight_kind,
        "clusters": design.cluster_count,
        "verdict": verdict(main, best, models, later["comparisons"], expected),
        "headline": main.name,
    }


def headline(compared: Sequence[Measure], prevalence: float | None) -> Measure:
    """The one metric that a verdict rests on."""
    return compared[prevalence is not None and prevalence < RARE]


def _merit(one: Measure, model: ModelResult) -> float:
    value = one.metric.direction * model.metrics[one.name].value
    return -math.inf if math.isnan(value) else value


def best_first(report: ReportData) -> list[str]:
    """The models, by the headline metric."""
    main = measure_of(report.headline)
    return sorted(report.models, key=lambda name: -_merit(main, report.models[name]))


def leading_metrics(report: ReportData) -> list[str]:
    """The few metrics that say the most, the headline first."""
    known = dict.fromkeys(name for model in report.models.values() for name in model.metrics)
    names = [
        name for name in (report.headline, *(report.chosen or (*_TILES, *known))) if name in known
    ]
    return [*dict.fromkeys(names)][: _MOST_CHOSEN if report.chosen else _MOST_TILES]


def verdict(
    main: Measure,
    best: str,
    models: Mapping[str, ModelResult],
    comparisons: Sequence[Comparison],
    prevalence: float | None,
) -> str:
    """The report in a few sentences."""
    said = _standing(main, best, models, comparisons)
    if main.name == "average_precision" and prevalence:
        said.append(tr("Guessing would earn {share}.", share=decimal(prevalence)))
    shares = [own.metrics["coverage"].value for own in models.values() if "coverage" in own.metrics]
    if (least := min(shares, default=1)) < 1:
        said.append(
            tr("That is on the {share} of rows that are answered.", share=percent(least))
            if len(models) == 1
            else tr(
                "Each is judged on the rows that it answers, as few as {share}.",
                share=percent(least),
            )
        )
    if len(models) > 1 and (turned := [name for name in models if is_reversed(models[name])]):
        said.append(
            tr("But {models} may be reversed, which would change that.", models=joined(turned))
        )
    return sentences(*said, _rule_of_thumb(models[best]))


def _rule_of_thumb(model: ModelResult) -> str | None:
    if (reading := reading_of(model)) is None:
        return None
    auc, word = reading
    if word == "excellent":
        return tr(
            "An AUC of {auc} is excellent by rule of thumb, so check for leakage.", auc=decimal(auc)
        )
    return tr("An AUC of {auc} is {word} by rule of thumb.", auc=decimal(auc), word=word)


def _standing(
    main: Measure, best: str, models: Mapping[str, ModelResult], comparisons: Sequence[Comparison]
) -> list[str]:
    values = {name: model.metrics[main.name] for name, model in models.items()}
    estimate, metric, value = values[best], main.in_prose, decimal(values[best].value)
    if math.isnan(estimate.value):
        return [tr("The {metric} is undefined: {reason}.", metric=metric, reason=estimate.reason)]
    if len(values) == 1 and not estimate.level:
        return [tr("The {metric} is {value}.", metric=metric, value=value)]
    if len(values) == 1:
        low, high = span(estimate.low, estimate.high, " ").split()
        fields = {"metric": metric, "value": value, "level": percent(estimate.level or 0)}
        return [
            tr(
                "The {metric} is {value} ({level} interval {low} to {high}).",
                **fields,
                low=low,
                high=high,
            )
        ]
    own = [c for c in comparisons if c.metric == main.name and best in (c.a, c.b)]

    def named(rivals: list[Comparison]) -> str:
        shown: list[str] = []
        for c in rivals[:4]:
            other, test = c.b if c.a == best else c.a, p_text(c.p_adjusted)
            test = tr("adjusted {test}", test=test) if len(values) > 2 else test
            numbers = clauses(
                [decimal(values[other].value), *([] if c.reason == TUNED else [test])]
            )
            shown.append(tr("{name} ({numbers})", name=other, numbers=numbers))
        return joined([*shown, more(len(rivals) - 4)] if len(rivals) > 4 else shown)

    beaten = named([c for c in own if c.better == best])
    tied = named([c for c in own if c.better != best and c.reason != TUNED])
    unjudged = named([c for c in own if c.reason == TUNED])
    fields = {"metric": metric, "top": tr("{name} ({numbers})", name=best, numbers=value)}
    said: list[str] = []
    if beaten:
        said.append(tr("By {metric}, {top} is better than {rivals}.", **fields, rivals=beaten))
    if tied:
        said.append(
            tr("This data cannot tell it from {rivals}.", rivals=tied)
            if said
            else tr(
                "By {metric}, this data cannot tell {top} from {rivals}.", **fields, rivals=tied
            )
        )
    if unjudged:
        said.append(
            tr(
                "It is not judged against {rivals}, since a threshold was tuned on these rows.",
                rivals=unjudged,
            )
            if said
            else tr(
                "By {metric}, {top} is not judged against {rivals}, since a threshold was "
                "tuned on these rows.",
                **fields,
                rivals=unjudged,
            )
        )
    return said


def describe(report: ReportData) -> list[Section]:
    """What was evaluated, and the verdict."""
    blocks = preamble(report.findings, report.source)
    blocks += filter(None, (adjustment(report), report.verdict))
    return [Section(heading(report), blocks)]


def heading(report: ReportData) -> str:
    """The rows and classes in one line."""
    return with_files(report, facts_of(report))


def facts_of(report: ReportData) -> list[str]:
    """The rows, and then the classes."""
    rows = counted(report.rows, "row")
    facts = [tr("{rows} (weighted)", rows=rows) if report.weights == "sampling" else rows]
    if report.prevalence is not None:
        share = percent(report.prevalence)
        facts.append(tr("positive class {label} ({share})", label=report.positive, share=share))
    elif report.task == "multilabel":
        facts.append(counted(len(report.labels), "label"))
    else:
        facts.append(counted(len(report.labels), "class", "classes"))
    if report.clusters:
        facts.insert(1, counted(report.clusters, "cluster"))
    return facts


def with_files(report: ReportData, facts: Sequence[str]) -> str:
    """Some facts, after the file that they are of."""
    if not (files := report.source.files if report.source else ()):
        return phrases(facts)
    return labelled(files[0] if len(files) == 1 else counted(len(files), "file"), phrases(facts))


def adjustment(report: ReportData) -> str:
    """A sentence on the prevalence that the metrics are restated for, if they are."""
    if (prevalence := report.restated_prevalence) is None:
        return ""
    return tr(
        "Metrics and matrices are restated for a prevalence of {share}.", share=percent(prevalence)
    )


def preamble(findings: Sequence[Finding], source: Source | None) -> list[str]:
    """What every result opens with: the warnings, then how the table was read."""
    warned: list[str] = [tr("Warning: {message}", message=one) for one in warnings_in(findings)]
    return [*warned, how_read(source)] if source else warned


def how_read(source: Source) -> str:
    """Which columns were used for what, which were skipped, and what else was done."""
    used = clauses(
        tr("{role} from {columns}", role=_ROLES.get(role, role), columns=abridged(names))
        for role, names in source.columns.items()
    )
    skipped = tr("Skipped {columns}.", columns=abridged(source.skipped)) if source.skipped else None
    return sentences(tr("Read {roles}.", roles=used), skipped, *source.notes)


def abridged(names: Sequence[str], most: int = 6) -> str:
    """Names as prose, with the middle of a long list left out."""
    names = [name or tr("(unnamed)") for name in names]
    if len(names) <= most:
        return joined(names)
    return tr(
        "{n:,} columns ({first} … {last})", n=len(names), first=phrases(names[:2]), last=names[-1]
    )

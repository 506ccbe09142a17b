"""Trends over slices in time, and what a fall comes from: ranking, scores or prevalence."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.trends import from_class_mix, plan_trend, trend_of
from rocsolid.measures.metric import Measure
from rocsolid.measures.periods import Periods, periods_of
from rocsolid.measures.registry import measure, measure_of
from rocsolid.measures.stability import PSI
from rocsolid.render.blocks import Cell, Grid, Section, title_of
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.checks import finding
from rocsolid.report.contents import RARE, SPENT, kind_of
from rocsolid.results.language import labelled, sentences, tr
from rocsolid.results.report import Finding, ReportData
from rocsolid.results.slices import Trend
from rocsolid.results.text import decimal, p_cell, p_text

_RATES = {
    "binary": ("recall", "specificity", "prevalence"),
    "multiclass": ("accuracy",),
    "multilabel": ("subset_accuracy",),
}
_RANKING = {"binary": "roc_auc", "multiclass": "roc_auc_ovo", "multilabel": "roc_auc_macro"}
_OPPOSITE = {"recall": "specificity", "specificity": "recall"}
_OF_PREVALENCE = ("precision", "npv")  # What a falling one lowers, and what a rising one does.
_MOSTLY = 2 / 3


def _in_time(evaluation: Evaluation) -> list[tuple[str, Periods, str]]:
    schema = evaluation.schema
    found = ((by, periods_of(schema, by)) for by in schema.slices)
    return [
        (by, periods, model)
        for by, periods in found
        if periods and len(periods.places) > 1
        for model in schema.models
    ]


def _watched(evaluation: Evaluation, model: str) -> dict[Measure, float]:
    """The metrics to test, each with its share of the risk of a false alarm. Ranking has half.

    Where positives are rare, the AUC moves with the few lowest of them, and only the top of the
    ranking is of use. So its partial area is tested, which is as free of the prevalence.
    """
    schema, kind = evaluation.schema, kind_of(evaluation.schema)
    names = [name for name in _RATES[kind] if name != "prevalence" or not schema.prevalence]
    if not schema.models[model].scored:
        return {measure(name): 1 / len(names) for name in names}
    ranking, design = measure(_RANKING[kind]), evaluation.design()
    if kind == "binary" and design.support[0, schema.positive] < RARE * design.weight[0]:
        ranking = measure("partial_auc", max_fpr=0.1)
    return {ranking: 0.5} | {measure(name): 0.5 / len(names) for name in names}


def plan(evaluation: Evaluation) -> None:
    """The metrics of each period and of all the rows."""
    more = _OF_PREVALENCE if evaluation.schema.positive is not None else ()
    for by, _, model in _in_time(evaluation):
        for one in (*_watched(evaluation, model), *map(measure, more)):
            plan_trend(evaluation, model, one, by)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """The trends, with Bonferroni's bound over all the columns, models and metrics."""
    asked, risk, found = _in_time(evaluation), 1 - evaluation.options.level, []
    for by, periods, model in asked:
        for one, share in _watched(evaluation, model).items():
            if (own := trend_of(evaluation, model, one, by, periods)) is None:
                continue
            p_value = own.p_value if one.name == "prevalence" else _p_of_a_fall(own)
            found.append(
                own := replace(own, p_adjusted=min(p_value * len(asked) / share / SPENT, 1.0))
            )
            if one.name == "prevalence" and own.p_adjusted < risk:
                # This is tested only once the prevalence has moved, and so adds no false alarm.
                lowered = measure(_OF_PREVALENCE[own.end > own.start])
                if then := trend_of(evaluation, model, lowered, by, periods):
                    found.append(replace(then, p_adjusted=max(own.p_adjusted, _p_of_a_fall(then))))
    return {"trends": tuple(found)}


def _p_of_a_fall(trend: Trend) -> float:
    return trend.p_value / 2 if trend.end < trend.start else 1 - trend.p_value / 2


def findings(evaluation: Evaluation, trends: Sequence[Trend]) -> Iterator[Finding]:
    """At most one for each column and model: of a loss of ranking first, of prevalence last."""
    risk = 1 - evaluation.options.level
    for _, found in itertools.groupby(trends, lambda one: (one.by, one.model)):
        own = {one.metric: one for one in found}
        fallen = [one for one in own.values() if one.p_adjusted < risk]
        if fallen := [one for one in fallen if one.metric != "prevalence"]:
            yield _finding(evaluation, fallen[0], own)


def _cause(evaluation: Evaluation, fall: Trend, trends: Mapping[str, Trend]) -> tuple[str, str]:
    """What a fall comes from, and a sentence on it. Each cause needs evidence of its own."""
    risk, schema = 1 - evaluation.options.level, evaluation.schema
    ranking = next((one for one in trends.values() if "auc" in one.metric), None)
    if fall is ranking:
        return "ranking", tr("The ranking is getting worse, and no other threshold will undo that.")
    holds = tr("No loss of ranking shows.") if ranking and _p_of_a_fall(ranking) >= risk else ""
    if fall.metric in _OF_PREVALENCE:
        follows = tr(
            "That follows the prevalence, which {moves}.", moves=_moves(trends["prevalence"])
        )
        return "prevalence", sentences(follows, holds)
    other = trends.get(_OPPOSITE.get(fall.metric, ""))
    if other and other.end > other.start and other.p_value < risk:
        psi = evaluation.values(fall.model, PSI, fall.by)[schema.slices[fall.by].index(fall.worst)]
        fields = {
            "metric": measure(other.metric).in_prose,
            "moves": _moves(other),
            "psi": decimal(psi),
        }
        shifted = (
            tr(
                "The {metric} {moves}, so the scores have shifted (PSI {psi} in that period).",
                **fields,
            )
            if schema.models[fall.model].scored
            else tr(
                "The {metric} {moves}, so the predictions have shifted (PSI {psi} in that period).",
                **fields,
            )
        )
        return "scores", sentences(shifted, holds, tr("Set the threshold again on recent rows."))
    if fall.metric == "accuracy" and (periods := periods_of(schema, fall.by)):
        by_mix = from_class_mix(evaluation, fall.model, fall.by, periods)
        if by_mix <= _MOSTLY * (fall.end - fall.start):
            mostly = tr("Most of that is the harder classes growing more common.")
            return "prevalence", sentences(mostly, holds)
    if ranking and not holds:
        name = measure_of(ranking.metric).in_prose
        return "ranking", tr(
            "The {metric} {moves}, so the ranking is getting worse.",
            metric=name,
            moves=_moves(ranking),
        )
    return "unclear", tr("These rows do not tell a loss of ranking from a shift of the scores.")


def _moves(trend: Trend) -> str:
    size = decimal(abs(trend.end - trend.start))
    if trend.end < trend.start:
        return tr("falls by {size}", size=size)
    return tr("rises by {size}", size=size)


def _finding(evaluation: Evaluation, fall: Trend, trends: Mapping[str, Trend]) -> Finding:
    one, names = measure_of(fall.metric), evaluation.schema.slices[fall.by]
    value = float(evaluation.values(fall.model, one, fall.by)[names.index(fall.worst)])
    cause, reading = _cause(evaluation, fall, trends)
    also = [
        tr("The {metric} also {moves}.", metric=measure_of(own.metric).in_prose, moves=_moves(own))
        for own in trends.values()
        if own.p_adjusted < 1 - evaluation.options.level
        and own is not fall
        and own.metric not in _OF_PREVALENCE
        and (own.metric, cause) != ("prevalence", "prevalence")
    ]
    what = tr(
        "From {by} {first} to {last}, the {metric} {moves} along its trend ({test}). It is worst "
        "in {worst}, at {value}.",
        by=fall.by,
        first=fall.first,
        last=fall.last,
        metric=one.in_prose,
        moves=_moves(fall),
        test=p_text(fall.p_adjusted),
        worst=fall.worst,
        value=decimal(value),
    )
    return finding(
        "drift",
        sentences(what, reading, *also),
        fall.model,
        by=fall.by,
        metric=fall.metric,
        cause=cause,
        change=fall.end - fall.start,
        worst=fall.worst,
        value=value,
        p_adjusted=fall.p_adjusted,
    )


def describe(report: ReportData) -> list[Section]:
    """A table for each column in time and model."""
    sections = []
    for (by, model), found in itertools.groupby(report.trends, lambda one: (one.by, one.model)):
        rows: list[list[Cell]] = [["", tr("lowest in"), tr("change"), tr("p of a fall")]]
        for one in found:
            change = ("+" if one.end > one.start else "") + decimal(one.end - one.start)
            test = p_cell(one.p_adjusted)
            if one.metric == "prevalence":
                test = tr("either way: {p}", p=test)
            rows.append([title_of(one.metric), str(one.worst), change, test])
        title = tr("Trend by {by}", by=by)
        title = labelled(title, model) if len(report.models) > 1 else title
        sections.append(Section(title, [Grid(rows, 2)], True))
    if sections:
        note = tr(
            "A change is along the fitted line, from the first period to the last. The p-values "
            "allow for all the trends that were tested."
        )
        sections[-1] = sections[-1]._replace(blocks=[*sections[-1].blocks, note])
    return sections


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The figures over time, then the tables."""
    return Chapter(
        "drift", tr("Drift"), [*figures.of("drift", "psi"), *map(Card, describe(report))]
    )

"""Where the models do worst, for the top of the page: a class, a period, a slice, a change."""

import itertools
from collections.abc import Iterator
from typing import Any

from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Bullets
from rocsolid.render.page.layout import Point
from rocsolid.report import evidence, summary, weak_slices
from rocsolid.results.errors import joined
from rocsolid.results.language import labelled, sentences, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import amount, decimal


def points(report: ReportData) -> list[Point]:
    """All that apply. The class and the period are those of the best model."""
    best = summary.best_first(report)[0]
    return [
        *_worse_than_before(report),
        *_weakest_class(report, best),
        *_worst_periods(report, best),
        *_weakest_slice(report),
    ]


def asked_for(report: ReportData) -> list[str]:
    """The answer in a sentence, where a baseline was given or a search was made."""
    found = [one.text for one in itertools.islice(_worse_than_before(report), 2)]
    if report.baseline and not found:
        found.append(tr("No metric is clearly worse than in the baseline."))
    found += [one.text for one in _weakest_slice(report)]
    if report.slice_search and not report.weak_slices:
        found.append(tr("No slice is worse than chance explains."))
    return found


def _of(report: ReportData, model: str, text: str) -> str:
    return labelled(model, text) if len(report.models) > 1 else text


def _worse_than_before(report: ReportData) -> Iterator[Point]:
    changes = report.baseline.changes if report.baseline else ()
    for model in report.models:
        worse = [one.metric for one in changes if (one.model, one.outcome) == (model, "worse")]
        if worse:
            metrics = joined([measure_of(one).in_prose for one in worse])
            text = tr("The model is worse than the baseline in {metrics}.", metrics=metrics)
            yield Point(_of(report, model, text), "note", [("baseline",)])


def _weakest_class(report: ReportData, name: str) -> Iterator[Point]:
    model = report.models[name]
    imperfect = [row for row in model.classes if row.support and row.metrics["f1"].value < 1]
    if report.positive is not None or not imperfect:
        return
    row = min(imperfect, key=lambda one: (one.metrics["f1"].value, -one.support))
    text: str = tr(
        "The weakest class is {label}, with F1 {f1}, recall {recall} and precision {precision}.",
        label=row.label,
        **{key: decimal(row.metrics[key].value) for key in ("f1", "recall", "precision")},
    )
    if pair := next((one for one in model.most_confused if one.true == row.label), None):
        taken = tr(
            "It is most often taken for {other} ({count} of {support}).",
            other=pair.predicted,
            count=amount(pair.count),
            support=amount(row.support),
        )
        text = sentences(text, taken)
    yield Point(_of(report, name, text), "note", [("by-class", name)], str(row.label))


def _worst_periods(report: ReportData, name: str) -> Iterator[Point]:
    """A `drift` finding names its own worst period."""
    drifts = {
        one.numbers["by"] for one in report.findings if (one.code, one.model) == ("drift", name)
    }
    own = (one for one in report.trends if one.model == name and one.by not in drifts)
    answering: Any = report
    for by, trends in itertools.groupby(own, lambda one: one.by):
        if (trend := next(trends)).metric == "prevalence":
            continue
        value = answering.get(trend.metric, model=name, each=by)[trend.worst].value
        overall = answering.get(trend.metric, model=name).value
        if value < overall:
            text = tr(
                "The worst period of {by} is {period}: the {metric} is {value}, against {overall} "
                "in all. No fall over time is beyond chance.",
                by=by,
                period=trend.worst,
                metric=measure_of(trend.metric).in_prose,
                value=decimal(value),
                overall=decimal(overall),
            )
            places = [("drift", by), *evidence.of_a_slicing(by, name)]
            yield Point(_of(report, name, text), "note", places)


def _weakest_slice(report: ReportData) -> Iterator[Point]:
    if report.weak_slices:
        bullets = weak_slices.describe(report)[0].blocks[0]
        assert isinstance(bullets, Bullets)
        yield Point(labelled(tr("Weak slice"), bullets.items[0]), "note", [("weak-slices",)])

"""The gaps between the slices of a column, and those in errors that chance does not explain."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.gaps import Extremes
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure, measure_of
from rocsolid.render.blocks import Cell, Grid, Section, short_title
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.checks import finding
from rocsolid.report.contents import SPENT, kind_of
from rocsolid.results.errors import listed, quoted
from rocsolid.results.estimate import with_interval
from rocsolid.results.language import labelled, sentences, tr
from rocsolid.results.report import Finding, ReportData, shown_gaps
from rocsolid.results.slices import Gap
from rocsolid.results.text import decimal, p_text

_WATCHED = {
    "binary": ("recall", "fpr", "flagged"),
    "multiclass": ("accuracy",),
    "multilabel": ("subset_accuracy",),
}


def _asked(schema: Schema) -> list[tuple[str, str, Measure]]:
    columns = [by for by in schema.slices if schema.groups(by) > 1]
    watched = [*map(measure, _WATCHED[kind_of(schema)])]
    return [*itertools.product(columns, schema.models, watched)]


def plan(evaluation: Evaluation) -> None:
    """The rates of error in each slice, and how the slices go together."""
    for by, model, one in _asked(evaluation.schema):
        evaluation.expect_contrast(model, one, by)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """A Gap for each column, model and rate."""
    found = []
    for by, model, one in _asked(evaluation.schema):
        extremes = Extremes(evaluation, model, one, by)
        gap, p_value = extremes.gap()
        ends = (extremes.lowest()[0], extremes.highest()[0])
        lowest, highest = (None, None) if math.isnan(gap.value) else ends
        found.append(Gap(by, model, one.name, lowest, highest, gap, extremes.ratio(), p_value))
    return {"gaps": tuple(found)}


def unequal_errors(
    evaluation: Evaluation, gaps: Sequence[Gap], drifts: Sequence[Finding]
) -> Iterator[Finding]:
    """The gaps that stand after Bonferroni's bound over them all, unless drift explains them.

    Slices that cannot be judged are named, and do not hide a gap between the others.
    """
    tested = [gap for gap in gaps if measure(gap.metric).metric.direction]
    drifting = {(one.numbers["by"], one.model) for one in drifts}
    risk = (1 - evaluation.options.level) * SPENT / max(len(tested), 1)
    for gap in tested:
        if gap.p_value >= risk or (gap.by, gap.model) in drifting:
            continue
        one, names = measure(gap.metric), evaluation.schema.slices[gap.by]
        (each,) = evaluation.estimates(gap.model, [one], gap.by)
        places = [at for at, own in enumerate(each) if not math.isnan(own.low)]
        if len(places) < 2:
            continue
        extremes = Extremes(evaluation, gap.model, one, gap.by, places)
        if (p_value := extremes.gap(1 - risk)[1]) < risk:
            unjudged = [name for name, own in zip(names, each, strict=True) if math.isnan(own.low)]
            yield _finding(gap, extremes, p_value * len(tested) / SPENT, unjudged)


def _finding(gap: Gap, extremes: Extremes, p_adjusted: float, unjudged: list[Any]) -> Finding:
    (lowest, least), (highest, most) = extremes.lowest(), extremes.highest()
    (whole, _), (low, high) = extremes.gap(), extremes.surest_pair()
    # The extremes may be slices of a few rows, so the message names those that show the gap.
    lower, higher = quoted(low[0]), quoted(high[0])
    message = sentences(
        tr(
            "The {metric} differs by {by} more than chance explains ({test}): it is {high} for "
            "{higher} and {low} for {lower}. The largest gap is {gap}.",
            metric=measure(gap.metric).in_prose,
            by=gap.by,
            test=p_text(p_adjusted),
            high=decimal(high[1]),
            higher=higher,
            low=decimal(low[1]),
            lower=lower,
            gap=with_interval(whole),
        ),
        _advice(gap.metric, lower, higher),
        tr("There are too few rows to judge {slices}.", slices=listed(unjudged))
        if unjudged
        else None,
    )
    return finding(
        "unequal-errors",
        message,
        gap.model,
        by=gap.by,
        metric=gap.metric,
        slices=[low[0], high[0]],
        values=[low[1], high[1]],
        lowest=lowest,
        highest=highest,
        gap=most - least,
        low=whole.low,
        high=whole.high,
        p_adjusted=p_adjusted,
        unjudged=unjudged,
    )


def _advice(metric: str, lower: str, higher: str) -> str:
    if metric == "recall":
        return tr("Positives are missed more often in {slice}.", slice=lower)
    if metric == "fpr":
        return tr("Negatives are flagged more often in {slice}.", slice=higher)
    return tr(
        "See whether {slice} has harder classes, or does worse on the same ones.", slice=lower
    )


def _lacking(gap: Gap) -> str:
    """Why a gap has no value or no interval."""
    fields = {"metric": measure_of(gap.metric).in_prose, "reason": gap.gap.reason}
    if math.isnan(gap.gap.value):
        return tr("The gap in {metric} has no value, since {reason}.", **fields)
    return tr("The gap in {metric} has no interval, since {reason}.", **fields)


def describe(report: ReportData) -> list[Section]:
    """A table for each column and model."""
    sections = []
    for (by, model), found in itertools.groupby(shown_gaps(report), lambda g: (g.by, g.model)):
        gaps = list(found)
        rows: list[list[Cell]] = [["", tr("lowest"), tr("highest"), tr("gap"), tr("ratio")]]
        for gap in gaps:
            names = ["" if one is None else str(one) for one in (gap.lowest, gap.highest)]
            title = short_title(gap.metric)
            rows.append([title, *(names if gap.gap.value else ["", ""]), gap.gap, gap.ratio])
        notes = sentences(*(_lacking(gap) for gap in gaps if gap.gap.reason))
        title = tr("Gaps by {by}", by=by)
        title = labelled(title, model) if len(report.models) > 1 else title
        sections.append(Section(title, [Grid(rows, 3), *filter(None, [notes])], True))
    return sections


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """A figure for each column, then the tables."""
    cards = [Card(section, most_columns=5) for section in describe(report)]
    return Chapter("gaps", tr("Gaps"), [*figures.of("gaps"), *cards])

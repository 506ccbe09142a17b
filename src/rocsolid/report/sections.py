"""The sections of a report, in order. Every format is made from this one list."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.render.blocks import Block, Section, title_of
from rocsolid.render.page.layout import HEADER, MOST_IN_DETAIL, Card, Chapter, Figures, Notice
from rocsolid.report import (
    baseline,
    classes,
    comparisons,
    curves,
    drift,
    findings,
    gaps,
    gates,
    method,
    metrics,
    risks,
    slices,
    summary,
    top,
    weak_points,
    weak_slices,
)
from rocsolid.report.brief import brief
from rocsolid.report.order import as_shown
from rocsolid.results.language import in_language, sentences, tr
from rocsolid.results.report import ReportData


class SectionSpec(NamedTuple):
    """What a section provides.

    Attributes:
        plan: Asks for all that it will need, so that one summary of the rows serves every section.
        compute: Gives its fields of ReportData, which are also its keys in the JSON. A report
            opens with its conclusions, so sections are computed from last to first, and each is
            handed the fields of the later ones.
        describe: Gives its blocks, for text, Markdown and the page.
        on_page: Arranges it on the page, among figures. By default it is a chapter of cards.
        each_model: Whether it takes room for each model. Of many, the page gives it only the best.
    """

    plan: Callable[[Evaluation], None] | None = None
    compute: Callable[[Evaluation, Mapping[str, Any]], dict[str, Any]] | None = None
    describe: Callable[[ReportData], list[Section]] | None = None
    on_page: Callable[[ReportData, Figures], Chapter] | None = None
    each_model: bool = False


SECTIONS = (
    SectionSpec(None, summary.compute, summary.describe, top.verdict),
    SectionSpec(gates.plan, gates.compute, gates.describe, top.gate_outcomes),
    SectionSpec(findings.plan, findings.compute, findings.describe, top.attention),
    SectionSpec(on_page=top.headlines),
    SectionSpec(weak_slices.plan, weak_slices.compute, weak_slices.describe, weak_slices.on_page),
    SectionSpec(baseline.plan, baseline.compute, baseline.describe, baseline.on_page),
    SectionSpec(curves.plan, on_page=curves.on_page, each_model=True),
    SectionSpec(risks.plan, risks.compute, on_page=curves.risks_on_page, each_model=True),
    SectionSpec(metrics.plan, metrics.compute, metrics.describe, metrics.on_page),
    SectionSpec(comparisons.plan, comparisons.compute, comparisons.describe, comparisons.on_page),
    SectionSpec(describe=classes.describe, on_page=classes.on_page, each_model=True),
    SectionSpec(slices.plan, slices.compute, slices.describe, slices.on_page, each_model=True),
    SectionSpec(gaps.plan, gaps.compute, gaps.describe, gaps.on_page, each_model=True),
    SectionSpec(drift.plan, drift.compute, drift.describe, drift.on_page, each_model=True),
    SectionSpec(on_page=method.on_page),
)


def compute(evaluation: Evaluation) -> dict[str, Any]:
    """The fields of a report."""
    for spec in SECTIONS:
        if spec.plan:
            spec.plan(evaluation)
    fields: dict[str, Any] = {}
    for spec in reversed(SECTIONS):
        if spec.compute:
            fields |= spec.compute(evaluation, fields)
    return fields


@functools.singledispatch
def sections_of(report: ReportData) -> Sequence[SectionSpec]:
    """Those that a report shows. Another kind of report registers its own."""
    return SECTIONS


def describe(report: ReportData) -> list[Section]:
    """What a report says in text or Markdown."""
    report = as_shown(report)
    return [
        section
        for spec in sections_of(report)
        if spec.describe
        for section in spec.describe(report)
    ]


def in_brief(report: ReportData, lead: Sequence[Block] = ()) -> list[Section]:
    """What it says on one screen. A `lead` takes the place of the verdict."""
    columns = {name: title_of(name) for name in summary.leading_metrics(report)}
    heading, opening = (
        describe(report)[0].title,
        list[Block](filter(None, [summary.adjustment(report)])),
    )
    models = summary.best_first(report)
    rules = [report.models[name].rule for name in models]
    cut = any(map(metrics.is_at_a_threshold, columns)) and any(
        one.source not in ("predictions", "top class") for one in rules
    )
    cuts = [*map(metrics.rule_text, rules)] if cut else []
    opening += lead or [sentences(report.verdict, *weak_points.asked_for(report))]
    return brief(report, heading, opening, columns, models, cuts)


def page(report: ReportData, decision: Section | None = None) -> str:
    """A report as one HTML page. A `decision` stands under the verdict."""
    with in_language(report.lang):
        return _page(as_shown(report), decision)


def _leaders(report: ReportData) -> ReportData:
    """The report on the models that the page shows in detail."""
    if len(report.models) <= MOST_IN_DETAIL:
        return report
    best = summary.best_first(report)[:MOST_IN_DETAIL]
    return replace(
        report,
        models={name: report.models[name] for name in best},
        comparisons=tuple(one for one in report.comparisons if one.a in best and one.b in best),
        gaps=tuple(one for one in report.gaps if one.model in best),
        trends=tuple(one for one in report.trends if one.model in best),
    )


def _page(report: ReportData, decision: Section | None) -> str:
    from rocsolid.render.page.build import draw, page_html

    if decision:
        report, decision = top.led_by(report, decision)
    leaders, chapters = _leaders(report), []
    figures = draw(report, leaders)
    for spec in sections_of(report):
        if spec.on_page and spec.each_model and leaders is not report:
            counts = {"n": len(leaders.models), "of": len(report.models)}
            note = tr("These are the {n} best of {of:,} models.", **counts)
            chapters.append(spec.on_page(leaders, figures)._replace(note=note))
        elif spec.on_page:
            chapters.append(spec.on_page(report, figures))
        elif spec.describe and (found := spec.describe(report)):
            name = spec.describe.__module__.rpartition(".")[2]
            chapters.append(Chapter(name, found[0].title, [Card(section) for section in found]))
    if decision:
        chapters.insert(1, Chapter(*HEADER, [Notice(decision)]))
    return page_html(summary.heading(report), chapters, figures, report.gates)

"""The top of the page: the verdict, the gates, what needs attention, and the headline numbers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rocsolid.render.blocks import Section, title_of
from rocsolid.render.page.layout import (
    HEADER,
    Banner,
    Chapter,
    Figures,
    Point,
    PointList,
    Tile,
    TileLine,
    Tiles,
)
from rocsolid.report import evidence, findings, gates, metrics, summary, weak_points
from rocsolid.report.matrices import threshold_text
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import sentences, tr, trn
from rocsolid.results.report import Finding, ReportData
from rocsolid.results.text import percent

_MOST_ON_A_TILE = _MOST_IN_A_FINDING = 3  # Models. Of more, the best are shown.


def banner(heading: str, verdict: str, note: str = "") -> Chapter:
    """The verdict under a line on what was evaluated."""
    first, *rest = findings.split(verdict)
    return Chapter(*HEADER, [Banner(heading, first, sentences(*rest), note)])


def verdict(report: ReportData, figures: Figures) -> Chapter:
    """The banner of a report."""
    return banner(summary.heading(report), report.verdict, summary.adjustment(report))


def led_by(report: ReportData, decision: Section) -> tuple[ReportData, Section]:
    """The two, with nothing said twice. The decision on an only model becomes the verdict."""
    others = tuple(one for one in report.findings if one.code != "tuned-threshold")
    report, (first, *rest) = replace(report, findings=others), decision.blocks
    if len(report.models) > 1 or not isinstance(first, str):
        return report, decision
    return replace(report, verdict=sentences(first, report.verdict)), decision._replace(blocks=rest)


def gate_outcomes(report: ReportData, figures: Figures) -> Chapter:
    """A line for each condition, those that fail first."""
    points = [
        Point(text, "passed" if met else "failed", *evidence.of_gate(gate))
        for met, gate, text in sorted(gates.lines(report), key=lambda line: line[0])
    ]
    if report.passed:
        return Chapter(
            *HEADER, [PointList(tr("Every gate is met"), points, "passed")] if points else []
        )
    return Chapter(*HEADER, [PointList(tr("Not every gate is met"), points, "failed")])


def attention_to(report: ReportData, ranked: Sequence[str], more: Sequence[Point] = ()) -> Chapter:
    """The warnings, the other findings, and some `more`. `ranked` has the models, best first."""
    warnings = {one.message: one for one in report.findings if one.warning}
    points = [Point(text, "warning", *evidence.of_finding(one)) for text, one in warnings.items()]
    others = [one for one in findings.worth_saying(report) if not one.warning]
    shown, left_out = _of_the_best(others, ranked)
    for one, text in findings.said_once(shown, len(ranked) > 1):
        count = left_out.pop(one.code, 0)
        rest = trn(
            "{n:,} more model has such a finding.", "{n:,} more models have such a finding.", count
        )
        points.append(
            Point(sentences(text, rest if count else None), "note", *evidence.of_finding(one))
        )
    box = PointList(tr("What needs attention"), [*points, *more], "attention")
    return Chapter(*HEADER, [box] if box.points else [])


def _of_the_best(
    found: Sequence[Finding], ranked: Sequence[str]
) -> tuple[list[Finding], Counter[str]]:
    """Each kind of finding for the few best models that have it, and how many others do."""
    left_out = set()
    for code in {one.code for one in found}:
        affected = {one.model for one in found if one.code == code}
        in_order = [model for model in ranked if model in affected]
        left_out |= {(code, model) for model in in_order[_MOST_IN_A_FINDING:]}
    shown = [one for one in found if (one.code, one.model) not in left_out]
    return shown, Counter(code for code, _ in left_out)


def attention(report: ReportData, figures: Figures) -> Chapter:
    """The findings, and then where the models do worst."""
    return attention_to(report, summary.best_first(report), weak_points.points(report))


def tile(
    title: str,
    estimates: Mapping[str, Estimate | None],
    thresholds: Mapping[str, str] | None = None,
    baseline: float | None = None,
) -> Tile:
    """One metric, from each model's estimate if it has one. The best model comes first."""
    readings = [
        TileLine(model if len(estimates) > 1 else "", own, (thresholds or {}).get(model, ""))
        for model, own in [*estimates.items()][:_MOST_ON_A_TILE]
        if own is not None
    ]
    return Tile(title, readings, baseline)


def tiles(found: Sequence[Tile], models: int, note: str) -> Chapter:
    """Tiles of so many models, over a note on their intervals."""
    if models > _MOST_ON_A_TILE:
        best = tr("These are the {n} best of {of:,} models.", n=_MOST_ON_A_TILE, of=models)
        note = sentences(best, note)
    return Chapter(*HEADER, [Tiles([one for one in found if one.readings], note)])


def headlines(report: ReportData, figures: Figures) -> Chapter:
    """The few metrics that say the most. Those at a threshold name it."""
    models = [report.models[name] for name in summary.best_first(report)]
    thresholds = {model.name: threshold_text(model.rule) for model in models}
    found = [
        tile(
            title_of(name),
            {model.name: model.metrics.get(name) for model in models},
            thresholds if metrics.is_at_a_threshold(name) else None,
            metrics.baseline(report, name),
        )
        for name in summary.leading_metrics(report)
    ]
    note = tr(
        "Brackets hold {level} intervals: how far each number could move on another sample.",
        level=percent(report.level),
    )
    return tiles(found, len(models), note)

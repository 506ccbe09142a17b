"""The models against one another: paired differences, and where their ROC curves cross."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rocsolid.analysis.paired import holm
from rocsolid.render.blocks import Block, Bullets, Cell, Grid, Section, title_of
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS, compared_measures
from rocsolid.report.study import Study
from rocsolid.results.comparisons import Comparison, Crossing, Lead
from rocsolid.results.errors import joined
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import ReportData
from rocsolid.results.text import p_text
from rocsolid.summaries.registry import measure

_LEADS_KEPT = 6
_TESTS = {"delong": "DeLong's", "mcnemar": "McNemar's", "paired-delta": "the delta method"}


def compute(study: Study, later: Mapping[str, Any]) -> dict[str, Any]:
    """The comparisons and crossings of every pair of models."""
    return {"comparisons": tuple(_compare(study)), "crossings": tuple(_crossings(study))}


def _compare(study: Study) -> list[Comparison]:
    """Every pair on each headline metric, with Holm's adjustment across a metric's pairs."""
    pairs: dict[str, list[tuple[str, str]]] = {}
    for pair in itertools.combinations(study.data.models, 2):
        for one in compared_measures(study.data, *pair):
            pairs.setdefault(one.name, []).append(pair)
    found = []
    for name, its_pairs in pairs.items():
        tests = [study.differences(a, b, measure(name))[0] for a, b in its_pairs]
        adjusted = holm([p_value for _, p_value in tests])
        for (a, b), (gap, p_value), p_adjusted in zip(its_pairs, tests, adjusted, strict=True):
            ahead = a if gap.value * measure(name).metric.direction > 0 else b
            better = ahead if p_adjusted < 1 - study.options.level else None
            numbers = gap.value, gap.low, gap.high, gap.method, p_value, p_adjusted
            found.append(Comparison(a, b, name, *numbers, better, gap.reason))
    return found


def _crossings(study: Study) -> Iterator[Crossing]:
    """For each pair of ROC curves, where each is the higher."""
    scored = [name for name, model in study.data.models.items() if model.scored]
    for a, b in itertools.combinations(scored if study.data.positive is not None else (), 2):
        first = study.evidence[a].curve()
        second = study.evidence[b].curve()
        if first is not None and second is not None:
            low, high, area = first._leads(second)
            kept = np.sort(np.argsort(-np.abs(area), kind="stable")[:_LEADS_KEPT])
            stretches = zip(
                low[kept].tolist(), high[kept].tolist(), area[kept].tolist(), strict=True
            )
            found = [
                Lead(a if gap > 0 else b, start, stop, abs(gap)) for start, stop, gap in stretches
            ]
            yield Crossing(a, b, max(len(area) - 1, 0), tuple(found))


def describe(report: ReportData, most_rows: int = TEXT_ROWS) -> list[Section]:
    """The paired differences, then where the ROC curves cross."""
    blocks: list[Block] = []
    several, found = len(report.models) > 2, report.comparisons
    pair = "" if several or not found else f"{found[0].a} − {found[0].b}"
    by_metric = [list(own) for _, own in itertools.groupby(found, lambda c: c.metric)]
    for own in by_metric if several else filter(None, [found]):
        head = [
            title_of(own[0].metric) if several else "",
            "difference",
            "adjusted p" if several else "p",
            "better",
        ]
        rows: list[list[Cell]] = [
            [
                f"{c.a} − {c.b}" if several else title_of(c.metric),
                Estimate(c.difference, c.low, c.high),
                p_text(c.p_adjusted).removeprefix("p ").removeprefix("= "),
                c.better or "cannot tell",
            ]
            for c in own[:most_rows]
        ]
        blocks.append(Grid([head, *rows]))
        if len(own) > most_rows:
            blocks.append(f"{len(own) - most_rows:,} more pairs are in the JSON.")
    if found:
        blocks.append(_tests_text(report))
    if report.crossings:
        blocks.append(Bullets([_crossing_text(crossing) for crossing in report.crossings[:6]]))
    return [Section(f"Comparison: {pair}" if pair else "Comparison", blocks)] if blocks else []


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The tables, beside a figure of each model's intervals."""
    cards = [Card(section) for section in describe(report, PAGE_ROWS)]
    return Chapter("comparison", "Comparison", [*cards, *figures.of("models")] if cards else [])


def _tests_text(report: ReportData) -> str:
    by_test: dict[str, dict[str, None]] = {}
    for one in report.comparisons:
        if one.test:
            test = _TESTS.get(one.test, one.test)
            by_test.setdefault(test, {})[measure(one.metric).in_prose] = None
    used = [f"{test} for {joined([*names])}" for test, names in by_test.items()]
    text = f"Paired tests: {'; '.join(used) or 'none'}."
    if len(report.models) > 2:
        text += " P-values have Holm's adjustment across the pairs; the intervals do not."
    return text


def _crossing_text(crossing: Crossing) -> str:
    """Where each of two ROC curves leads."""
    a, b, leads = crossing.a, crossing.b, crossing.leads
    if not leads:
        return f"{a} and {b} have the same ROC curve."
    if not crossing.count:
        upper, lower = (a, b) if leads[0].model == a else (b, a)
        return f"The ROC curve of {upper} is nowhere below that of {lower}."
    ranges = {
        model: [f"{x.fpr_low:.3g} to {x.fpr_high:.3g}" for x in leads if x.model == model]
        for model in (a, b)
    }
    parts = [f"{model} leads at FPR {joined(spans)}" for model, spans in ranges.items() if spans]
    lead_in = "In the largest stretches, " if crossing.count >= len(leads) else ""
    times = {1: "once", 2: "twice"}.get(crossing.count, f"{crossing.count:,} times")
    return f"The ROC curves of {a} and {b} cross {times}. {lead_in}{'; '.join(parts)}."

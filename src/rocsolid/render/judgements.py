"""The parts of a report that weigh its numbers: gates, comparisons and slices."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from rocsolid.render.blocks import Block, Bullets, Cell, Grid, Section, title_of
from rocsolid.results.errors import counted, joined
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import Crossing, Gate, ReportData, SliceResult
from rocsolid.results.text import decimal, p_text, percent
from rocsolid.summaries.registry import measure

_TESTS = {"delong": "DeLong's", "mcnemar": "McNemar's", "paired-delta": "the delta method"}
_SLICE_COLUMNS = (
    ("roc_auc", "precision", "recall"),
    ("roc_auc_macro", "accuracy", "f1_macro"),
    ("roc_auc_macro", "f1_micro", "f1_macro"),
    ("accuracy", "precision", "recall"),
    ("accuracy", "f1_macro"),
    ("f1_micro", "f1_macro"),
)


def gates(report: ReportData) -> Section:
    """Each gate in a line, and by how much the worst failures fail."""
    items = []
    for require, found in itertools.groupby(report.gates, lambda gate: gate.require):
        own = list(found)
        failed = sorted(
            (g for g in own if not g.passed), key=lambda g: (g.margin == g.margin, g.margin)
        )
        shown = failed[:5] or [min(own, key=lambda gate: gate.margin)]
        results = [gate_text(gate, len(report.models) > 1) for gate in shown]
        results += [f"{len(failed) - 5:,} more"] * (len(failed) > 5)
        count = (
            f" in {len(failed):,} of {len(own):,}" if failed else f" in all {len(own):,}; closest"
        )
        items.append(
            f"{'FAILED' if failed else 'passed'} {require}{count * (len(own) > 1)}: "
            f"{'; '.join(results)}"
        )
    return Section("Gates", [Bullets(items)] if items else [])


def gate_text(gate: Gate, several_models: bool) -> str:
    """One gate's number, where it is from, and how far off it is."""
    where = [gate.model] * several_models + [f"{gate.by} {gate.slice}"] * (gate.by is not None)
    where += [f"class {gate.label}"] * (gate.label is not None)
    prefix = f"{', '.join(where)}: " if where else ""
    if math.isnan(gate.value):
        return f"{prefix}undefined ({gate.reason})"
    return (
        prefix + f"{gate.value:.4g}" + ("" if gate.passed else f", off by {-gate.margin + 0:.3g}")
    )


def comparisons(report: ReportData, most_rows: int) -> Section:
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
        blocks.append(Bullets([crossing_text(crossing) for crossing in report.crossings[:6]]))
    return Section(f"Comparison: {pair}" if pair else "Comparison", blocks)


def _tests_text(report: ReportData) -> str:
    by_test: dict[str, dict[str, None]] = {}
    for one in report.comparisons:
        if one.test:
            by_test.setdefault(_TESTS.get(one.test, one.test), {})[measure(one.metric).in_prose] = (
                None
            )
    used = [f"{test} for {joined([*names])}" for test, names in by_test.items()]
    holm = " P-values have Holm's adjustment across the pairs; the intervals do not."
    return f"Paired tests: {'; '.join(used) or 'none'}." + holm * (len(report.models) > 2)


def crossing_text(crossing: Crossing) -> str:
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


def slice_columns(part: SliceResult, model: str) -> tuple[str, ...]:
    """The few metrics to show for each slice."""
    return next(
        names for names in _SLICE_COLUMNS if set(names) <= part.models[model].metrics.keys()
    )


def shown_slices(parts: Sequence[SliceResult], model: str, most: int) -> Sequence[SliceResult]:
    """All of a few slices; of many, those that are most surely the worst."""
    if len(parts) <= 2 * most:
        return parts
    main = slice_columns(parts[0], model)[0]
    highs = [part.models[model].metrics[main].high for part in parts]
    return [
        parts[at]
        for at in sorted(
            range(len(parts)), key=lambda at: highs[at] if highs[at] == highs[at] else 2
        )[:most]
    ]


def slices(report: ReportData, most_rows: int) -> list[Section]:
    """A table for each slicing column and model."""
    sections = []
    for by, found in itertools.groupby(report.slices, lambda part: part.by):
        parts = list(found)
        for model in report.models:
            title = f"By {by}" + f": {model}" * (len(report.models) > 1)
            sections.append(Section(title, _slice_blocks(report, parts, model, most_rows), True))
    return sections


def _slice_blocks(
    report: ReportData, parts: list[SliceResult], model: str, most_rows: int
) -> list[Block]:
    names = slice_columns(parts[0], model)
    shown = shown_slices(parts, model, most_rows)
    binary = report.positive is not None
    rows: list[list[Cell]] = [["", "rows", *["pos."] * binary, *map(title_of, names)]]
    for part in shown:
        sizes = [f"{part.rows:,}", *[percent(part.prevalence or 0)] * binary]
        rows.append(
            [str(part.value), *sizes, *(part.models[model].metrics[name] for name in names)]
        )
    summary = {
        s.metric: s for s in report.slice_summaries if (s.by, s.model) == (parts[0].by, model)
    }
    for field, title in (("mean", "mean"), ("sd", "SD")):
        rows.append(
            [title, *[""] * (1 + binary), *(decimal(getattr(summary[n], field)) for n in names)]
        )
    notes = []
    if len(shown) < len(parts):
        notes.append(
            f"These are the {len(shown)} most surely worst of {len(parts):,} slices. The JSON "
            "and CSV have all."
        )
    notes += _weakest_classes(parts, model) if report.task == "multiclass" else []
    for name in names:
        undefined = [
            e for part in parts if math.isnan((e := part.models[model].metrics[name]).value)
        ]
        if undefined:
            notes.append(
                f"{title_of(name)} is undefined in {counted(len(undefined), 'slice')}: "
                f"{undefined[0].reason}."
            )
    return [Grid(rows), *([" ".join(notes)] if notes else [])]


def _weakest_classes(parts: Sequence[SliceResult], model: str) -> list[str]:
    """A sentence on which class has the lowest recall, slice by slice."""
    lowest: Counter[str] = Counter()
    for part in parts:
        recalls = [(row.metrics["recall"].value, row) for row in part.models[model].classes]
        if missed := [pair for pair in recalls if pair[0] < 1]:
            lowest[str(min(missed, key=lambda pair: pair[0])[1].label)] += 1
    shown = [f"{label} in {counted(count, 'slice')}" for label, count in lowest.most_common(3)]
    return [f"The class with the lowest recall is {joined(shown)}."] if shown else []

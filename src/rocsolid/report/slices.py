"""The same metrics for each month, segment or fold, and the slices that stand out."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inference.bounds import Estimates, critical, fewer_trials
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.periods import periods_of
from rocsolid.measures.registry import measure
from rocsolid.measures.stability import PSI, by_chance
from rocsolid.render.blocks import Block, Cell, Grid, Section, short_title, title_of
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report import metrics
from rocsolid.report.checks import finding
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS, compared_measures
from rocsolid.results.errors import counted, joined, more, quoted
from rocsolid.results.language import labelled, sentences, tr
from rocsolid.results.report import Finding, Frozen, ReportData, SliceResult, SliceSummary
from rocsolid.results.text import decimal, percent
from rocsolid.results.types import Array

_NOISY, _LARGE = 0.05, 0.25  # Of the PSI.
_SLICE_COLUMNS = (
    ("roc_auc", "precision", "recall", "fpr", "flagged"),
    ("roc_auc_macro", "accuracy", "f1_macro"),
    ("roc_auc_macro", "f1_micro", "f1_macro"),
    ("accuracy", "precision", "recall", "fpr", "flagged"),
    ("accuracy", "f1_macro"),
    ("f1_micro", "f1_macro"),
)


def plan(evaluation: Evaluation) -> None:
    """The same metrics as for all the rows, for each slicing; for periods, the PSI too."""
    for by in evaluation.schema.slices:
        metrics.plan(evaluation, by)
        for name in evaluation.schema.models if _has_psi(evaluation.schema, by) else ():
            evaluation.plan.estimate(name, PSI, by)


def _has_psi(schema: Schema, by: str) -> bool:
    return not schema.multilabel and periods_of(schema, by) is not None


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """Every slice's results, and each metric's mean over the slices of a column."""
    sliced = [_slice_results(evaluation, by) for by in evaluation.schema.slices]
    return {
        "slices": tuple(part for parts in sliced for part in parts),
        "slice_summaries": tuple(summary for parts in sliced for summary in summaries(parts)),
    }


def _slice_results(evaluation: Evaluation, by: str) -> list[SliceResult]:
    """A result for each value of one column, at the thresholds of all the rows."""
    schema = evaluation.schema
    columns = {name: metrics.model_results(evaluation, name, by) for name in schema.models}
    for name in schema.models if _has_psi(schema, by) else ():
        each = zip(columns[name], evaluation.estimates(name, [PSI], by)[0], strict=True)
        columns[name] = [replace(own, metrics=Frozen(own.metrics, psi=psi)) for own, psi in each]
    shares = metrics.prevalences(evaluation, by)
    rows = zip(
        schema.slices[by],
        evaluation.design(by).rows.tolist(),
        shares,
        *columns.values(),
        strict=True,
    )
    return [
        SliceResult(by, value, size, share, Frozen(zip(columns, models, strict=True)))
        for value, size, share, *models in rows
    ]


def summaries(slices: list[SliceResult]) -> Iterator[SliceSummary]:
    """Each metric's mean and standard deviation over the slices where it is defined."""
    for name, model in slices[0].models.items():
        table = np.array([[e.value for e in part.models[name].metrics.values()] for part in slices])
        for metric, column in zip(model.metrics, table.T, strict=True):
            if metric == PSI.name:  # The first period's is 0 by definition.
                continue
            values = column[np.isfinite(column)]
            mean = float(values.mean()) if len(values) else math.nan
            sd = float(values.std(ddof=1)) if len(values) > 1 else math.nan
            yield SliceSummary(slices[0].by, name, metric, mean, sd, len(values))


def weak_slices(evaluation: Evaluation, by: str, name: str) -> Iterator[Finding]:
    """The slices that are worse than chance explains, allowing for how many were looked at."""
    schema = evaluation.schema
    watched = compared_measures(schema, name)[:1]
    if schema.positive is not None:
        watched.append(measure("recall"))
    for one, estimates in zip(watched, evaluation.intervals(name, watched, by), strict=True):
        risk = (1 - evaluation.options.level) / 2 / len(watched)
        typical, weak = _below_the_rest(estimates, evaluation.design(by).degrees_of_freedom, risk)
        if len(weak):
            values = [schema.slices[by][place] for place in weak.tolist()]
            yield _finding(by, name, one, typical, values, estimates.value.ravel()[weak].tolist())


def _below_the_rest(
    estimates: Estimates, degrees: Array | None, risk: float
) -> tuple[float, Array]:
    """The typical value, and the slices below it by a binomial test with Bonferroni's bound."""
    from scipy.special import betainc

    assert estimates.trials is not None
    value = estimates.value.ravel()
    trials = estimates.trials.ravel()
    level = 1 - 2 * risk / len(value)
    trials = fewer_trials(trials, level, critical(level, degrees))
    usable = np.flatnonzero(
        np.isfinite(value + estimates.low.ravel()) & (trials > 0) & np.isfinite(trials)
    )
    value, trials = value[usable], trials[usable]
    if len(usable) < 2:
        return math.nan, usable[:0]
    typical = float(np.average(value, weights=trials))
    # The rest's own uncertainty counts against the slice's number of trials.
    rest = np.maximum(trials.sum() - trials, 1e-300)
    others = np.clip((typical * trials.sum() - value * trials) / rest, 0, 1)
    size = trials * rest / trials.sum()
    chance = betainc(((1 - value) * size).clip(1e-300), value * size + 1, 1 - others)
    chance = np.maximum(
        chance, betainc((others * size).clip(1e-300), (1 - others) * size + 1, value)
    )
    weak = np.flatnonzero((chance < risk / len(usable)) & (value < others))
    return typical, usable[weak[np.argsort(chance[weak], kind="stable")]]


def _finding(
    by: str, name: str, one: Measure, typical: float, slices: list[object], values: list[float]
) -> Finding:
    shown = [f"{quoted(s)} ({decimal(v)})" for s, v in zip(slices[:5], values, strict=False)]
    if len(slices) > 5:
        shown.append(more(len(slices) - 5))
    return finding(
        "weak-slice",
        tr(
            "In {slices} of {by}, the {metric} is further below the typical {typical} than chance "
            "explains: {values}. Look at how those rows differ.",
            slices=counted(len(slices), "slice"),
            by=by,
            metric=one.in_prose,
            typical=decimal(typical),
            values=joined(shown),
        ),
        name,
        by=by,
        metric=one.name,
        typical=typical,
        slices=slices,
        values=values,
    )


def describe(report: ReportData, most_rows: int = TEXT_ROWS) -> list[Section]:
    """A table for each slicing column and model."""
    sections = []
    for by, found in itertools.groupby(report.slices, lambda part: part.by):
        parts = list(found)
        for model in report.models:
            title = tr("By {by}", by=by)
            title = labelled(title, model) if len(report.models) > 1 else title
            sections.append(Section(title, _slice_blocks(report, parts, model, most_rows), True))
    return sections


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """A figure for each slicing column, then the tables."""
    keys = itertools.product(
        ["by"], dict.fromkeys(part.by for part in report.slices), report.models
    )
    sections = describe(report, PAGE_ROWS // 2)
    cards = [Card(one, key=key, footer=2) for one, key in zip(sections, keys, strict=True)]
    return Chapter("slices", tr("Slices"), [*figures.of("slices"), *cards])


def _slice_blocks(
    report: ReportData, parts: list[SliceResult], model: str, most_rows: int
) -> list[Block]:
    given = parts[0].models[model].metrics.keys() - {PSI.name}
    names = [name for name in report.chosen if name in given] or _slice_columns(parts[0], model)
    shown = _shown_slices(parts, model, most_rows)
    head: list[str] = [tr("rows")] if report.positive is None else [tr("rows"), tr("pos.")]
    in_time = PSI.name in parts[0].models[model].metrics
    head += [PSI.title] if in_time else []
    rows: list[list[Cell]] = [["", *head, *map(short_title, names)]]
    for part in shown:
        sizes = [f"{part.rows:,}", percent(part.prevalence or 0)][: len(head) - in_time]
        sizes += [_psi_text(part.models[model].metrics[PSI.name].value)] if in_time else []
        rows.append(
            [str(part.value), *sizes, *(part.models[model].metrics[name] for name in names)]
        )
    summary = {
        s.metric: s for s in report.slice_summaries if (s.by, s.model) == (parts[0].by, model)
    }
    for field, title in (("mean", tr("mean")), ("sd", tr("SD"))):
        rows.append(
            [title, *[""] * len(head), *(decimal(getattr(summary[n], field)) for n in names)]
        )
    notes: list[str] = []
    if len(shown) < len(parts):
        notes.append(
            tr(
                "These are the {n} most surely worst of {of:,} slices. The JSON and CSV have all.",
                n=len(shown),
                of=len(parts),
            )
        )
    notes += _psi_by_chance(parts, model) if in_time and report.task == "binary" else []
    notes += _weakest_classes(parts, model) if report.task == "multiclass" else []
    for name in names:
        undefined = [
            e for part in parts if math.isnan((e := part.models[model].metrics[name]).value)
        ]
        if undefined:
            notes.append(
                tr(
                    "{metric} is undefined in {slices}: {reason}.",
                    metric=title_of(name),
                    slices=counted(len(undefined), "slice"),
                    reason=undefined[0].reason,
                )
            )
    return [Grid(rows), *([sentences(*notes)] if notes else [])]


def _psi_text(value: float) -> str:
    return "n/a" if math.isnan(value) else f"{value:.3f}"


def _psi_by_chance(parts: Sequence[SliceResult], model: str) -> list[str]:
    """A sentence, where the periods are so small that the PSI's rule of thumb misleads."""
    rows = [p.rows for p in parts if not math.isnan(p.models[model].metrics[PSI.name].value)]
    noise = by_chance(rows[0], float(np.median(rows)))
    if noise < _NOISY or "roc_auc" not in parts[0].models[model].metrics:
        return []
    if noise < _LARGE:
        return [
            tr("In periods this small, chance alone gives a PSI of about {psi:.2f}.", psi=noise)
        ]
    return [tr("In periods this small, chance alone gives a PSI of over {psi}.", psi=_LARGE)]


def _slice_columns(part: SliceResult, model: str) -> tuple[str, ...]:
    """The few metrics to show for each slice."""
    return next(
        names for names in _SLICE_COLUMNS if set(names) <= part.models[model].metrics.keys()
    )


def _shown_slices(parts: Sequence[SliceResult], model: str, most: int) -> Sequence[SliceResult]:
    """All of a few slices; of many, those that are most surely the worst."""
    if len(parts) <= 2 * most:
        return parts
    main = _slice_columns(parts[0], model)[0]
    highs = [part.models[model].metrics[main].high for part in parts]
    order = sorted(range(len(parts)), key=lambda at: 2 if math.isnan(highs[at]) else highs[at])
    return [parts[at] for at in order[:most]]


def _weakest_classes(parts: Sequence[SliceResult], model: str) -> list[str]:
    """A sentence on which class has the lowest recall, slice by slice."""
    lowest: Counter[str] = Counter()
    for part in parts:
        recalls = [(row.metrics["recall"].value, row) for row in part.models[model].classes]
        if missed := [pair for pair in recalls if pair[0] < 1]:
            lowest[str(min(missed, key=lambda pair: pair[0])[1].label)] += 1
    shown = [
        tr("{label} in {slices}", label=label, slices=counted(count, "slice"))
        for label, count in lowest.most_common(3)
    ]
    return (
        [tr("The class with the lowest recall is {classes}.", classes=joined(shown))]
        if shown
        else []
    )

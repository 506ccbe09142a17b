"""Conditions that a report must meet, for CI."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.lookup import Request, request
from rocsolid.render.blocks import Bullets, Section
from rocsolid.render.page.layout import HEADER, Chapter, Figures, Notice
from rocsolid.report import baseline
from rocsolid.report.comparisons import tuned_among
from rocsolid.results.errors import InputError, joined, option, quoted
from rocsolid.results.expressions import Condition
from rocsolid.results.report import Finding, Gate, ReportData, warning
from rocsolid.results.text import p_text


def plan(evaluation: Answers) -> None:
    """The numbers that the conditions name. One that makes no sense is refused here."""
    baseline.plan(evaluation)  # No gate may pass against a baseline of something else.
    for condition in evaluation.options.conditions:
        _planned(evaluation, condition)


def compute(evaluation: Answers, later: Mapping[str, Any]) -> dict[str, Any]:
    """Each condition's outcome."""
    conditions = evaluation.options.conditions
    return {"gates": tuple(gate for one in conditions for gate in check_gates(evaluation, one))}


def _planned(evaluation: Answers, condition: Condition) -> tuple[Request, dict[str, str | None]]:
    """What a condition names, and the models that it applies to, each with any refusal."""
    expression, schema = condition.expression, evaluation.schema
    try:
        asked = request(schema, expression.metric, expression.qualifiers)
        if asked.over == "ratio" and condition.limit > 1:
            raise InputError(
                "A ratio is the smallest value over the largest, and so at most 1. Give a limit "
                "such as 0.8 or 80%."
            )
        evaluation = evaluation.answering(asked.measure)
        others = [name for name in schema.models if name != asked.minus]
        models = others if asked.model is None else [asked.model]
        refusals = {name: asked.refusal(evaluation, name) for name in models}
        if all(refusals.values()):
            raise InputError(next(iter(refusals.values()), "There is no other model to compare."))
        for name in (name for name in models if not refusals[name]):
            asked.plan(evaluation, name)
    except InputError as error:
        raise InputError(f"In the gate {quoted(condition.text, 200)}: {error}") from None
    return asked, refusals


def check_gates(evaluation: Answers, condition: Condition) -> Iterator[Gate]:
    """A Gate for each model, slice and class that a condition applies to. Undefined fails."""
    expression, (asked, refusals) = condition.expression, _planned(evaluation, condition)
    evaluation = evaluation.answering(asked.measure)
    for name, reason in refusals.items():
        if reason:
            yield Gate(condition.text, name, math.nan, False, math.nan, reason=reason)
            continue
        for value, label, estimate, p_value in asked.answers(evaluation, name):
            number = float(getattr(estimate, expression.end or "value"))
            gap = 0.0 if number == condition.limit else number - condition.limit
            margin = gap if condition.is_floor else -gap
            passed = bool(condition.holds(number))
            reason = estimate.reason if math.isnan(number) else None
            place, test = (asked.by, value, label), None if math.isnan(p_value) else p_value
            yield Gate(condition.text, name, number, passed, margin + 0.0, *place, reason, test)


def on_tuned_differences(evaluation: Answers) -> Iterator[Finding]:
    """The gates that set one model against another, or a baseline, at a tuned threshold."""
    for condition in evaluation.options.conditions:
        asked, refusals = _planned(evaluation, condition)
        if asked.baseline:
            usable = (name for name in refusals if not refusals[name])
            why = {name: baseline.tuning(evaluation, asked.measure, name) for name in usable}
            if tuned := [name for name in why if why[name]]:
                yield warning(
                    "tuned-gate",
                    f"The gate {quoted(condition.text, 200)} can pass or fail by luck: "
                    f"{why[tuned[0]]}. Give both reports a {option('threshold')} from other rows, "
                    "or compare roc_auc.",
                    require=condition.text,
                    models=tuned,
                )
        if asked.minus is None:
            continue
        models = dict.fromkeys([*(name for name in refusals if not refusals[name]), asked.minus])
        if tuned := tuned_among(evaluation, asked.measure, models):
            yield warning(
                "tuned-gate",
                f"The gate {quoted(condition.text, 200)} can pass or fail by luck: the threshold "
                f"of {joined(tuned)} was tuned on these rows, and tuning alone makes equally good "
                f"models differ. Give {option('threshold')} from other rows, or compare roc_auc.",
                require=condition.text,
                models=tuned,
            )


def describe(report: ReportData) -> list[Section]:
    """Each gate in a line, and by how much the worst failures fail."""
    items = []
    for require, found in itertools.groupby(report.gates, lambda gate: gate.require):
        own = list(found)
        failed = sorted(
            (g for g in own if not g.passed), key=lambda g: (g.margin == g.margin, g.margin)
        )
        shown = failed[:5] or [min(own, key=lambda gate: gate.margin)]
        results = [_gate_text(gate, len(report.models) > 1) for gate in shown]
        if len(failed) > 5:
            results.append(f"{len(failed) - 5:,} more")
        count = (
            f" in {len(failed):,} of {len(own):,}" if failed else f" in all {len(own):,}; closest"
        )
        items.append(
            f"{'FAILED' if failed else 'passed'} {require}{count if len(own) > 1 else ''}: "
            f"{'; '.join(results)}"
        )
    return [Section("Gates", [Bullets(items)])] if items else []


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """A notice at the top, coloured by the outcome."""
    title, tone = (
        ("Every gate is met", "good") if report.passed else ("Not every gate is met", "bad")
    )
    return Chapter(*HEADER, [Notice(one._replace(title=title), tone) for one in describe(report)])


def _gate_text(gate: Gate, several_models: bool) -> str:
    """One gate's number, where it is from, and how far off it is."""
    where = [gate.model] if several_models else []
    if gate.slice is not None:
        where.append(f"{gate.by} {gate.slice}")
    if gate.label is not None:
        where.append(f"class {gate.label}")
    prefix = f"{', '.join(where)}: " if where else ""
    if math.isnan(gate.value):
        return f"{prefix}undefined ({gate.reason})"
    shortfall = "" if gate.passed else f", off by {-gate.margin + 0:.3g}"
    test = "" if gate.p_value is None else f" ({p_text(gate.p_value)} for no difference)"
    return f"{prefix}{gate.value:.4g}{shortfall}{test}"

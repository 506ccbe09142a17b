"""Conditions that a report must meet, for CI."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.lookup import Request, request
from rocsolid.render.blocks import Block, Bullets, Section
from rocsolid.report import baseline
from rocsolid.report.comparisons import tuned_among
from rocsolid.results.errors import InputError, joined, more, option, quoted
from rocsolid.results.expressions import Condition
from rocsolid.results.language import clauses, labelled, phrases, tr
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
    """The gates that set one model against another, or a baseline, at an unfair threshold."""
    for condition in evaluation.options.conditions:
        asked, refusals = _planned(evaluation, condition)
        if asked.baseline:
            usable = (name for name in refusals if not refusals[name])
            why = {name: baseline.tuning(evaluation, asked.measure, name) for name in usable}
            yield from baseline.on_unlike_cuts(evaluation, condition.text, asked.measure, why)
            if tuned := [name for name in why if why[name]]:
                yield warning(
                    "tuned-gate",
                    tr(
                        "The gate {gate} can pass or fail by luck: {cause}. Give both reports a "
                        "{option} from other rows, or compare roc_auc.",
                        gate=quoted(condition.text, 200),
                        cause=why[tuned[0]],
                        option=option("threshold"),
                    ),
                    require=condition.text,
                    models=tuned,
                )
        if asked.minus is None:
            continue
        models = dict.fromkeys([*(name for name in refusals if not refusals[name]), asked.minus])
        if tuned := tuned_among(evaluation, asked.measure, models):
            yield warning(
                "tuned-gate",
                tr(
                    "The gate {gate} can pass or fail by luck: the threshold of {models} was tuned "
                    "on these rows, and tuning alone makes equally good models differ. Give "
                    "{option} from other rows, or compare roc_auc.",
                    gate=quoted(condition.text, 200),
                    models=joined(tuned),
                    option=option("threshold"),
                ),
                require=condition.text,
                models=tuned,
            )


def lines(report: ReportData, most: int = 5) -> list[tuple[bool, Gate, str]]:
    """For each condition: whether it is met, its worst Gate, and a line on the `most` worst."""
    found: list[tuple[bool, Gate, str]] = []
    for require, each in itertools.groupby(report.gates, lambda gate: gate.require):
        own = list(each)
        failed = sorted(
            (g for g in own if not g.passed), key=lambda g: (g.margin == g.margin, g.margin)
        )
        shown = failed[:most] or [min(own, key=lambda gate: gate.margin)]
        results = [_gate_text(gate, len(report.models) > 1) for gate in shown]
        results += [more(len(failed) - most)] if failed[most:] else []
        if failed and len(own) > 1:
            outcome = tr(
                "FAILED {gate} in {n:,} of {of:,}", gate=require, n=len(failed), of=len(own)
            )
        elif len(own) > 1:
            outcome = tr("passed {gate} in all {n:,}; closest", gate=require, n=len(own))
        else:
            outcome = (
                tr("FAILED {gate}", gate=require) if failed else tr("passed {gate}", gate=require)
            )
        found.append((not failed, shown[0], labelled(outcome, clauses(results))))
    return found


def describe(report: ReportData) -> list[Section]:
    """Each gate in a line, and by how much the worst failures fail."""
    items = [text for _, _, text in lines(report)]
    return [Section(tr("Gates"), [Bullets(items)])] if items else []


def in_brief(report: ReportData, most: int) -> list[Block]:
    """The worst failure of the first few gates that fail."""
    if not (failed := [text for met, _, text in lines(report, 1) if not met]):
        return [tr("Every gate is met.")] if report.gates else []
    return [Bullets([*failed[:most], *([more(len(failed) - most)] if failed[most:] else [])])]


def _gate_text(gate: Gate, several_models: bool) -> str:
    """One gate's number, where it is from, and how far off it is."""
    where = [gate.model] if several_models else []
    if gate.slice is not None:
        where.append(f"{gate.by} {gate.slice}")
    if gate.label is not None:
        where.append(tr("class {label}", label=gate.label))
    text: str = f"{gate.value:.4g}"
    if not gate.passed and 0 < -gate.margin < 1e-3 * abs(gate.value):
        # With fewer digits, a near miss would be rounded to its limit.
        digits = 2 + math.ceil(math.log10(abs(gate.value) / -gate.margin))
        text = f"{gate.value:.{min(digits, 17)}g}"
    if math.isnan(gate.value):
        text = tr("undefined ({reason})", reason=gate.reason)
    elif not gate.passed:
        text = tr("{value}, off by {gap:.3g}", value=text, gap=-gate.margin + 0)
    if gate.p_value is not None and not math.isnan(gate.value):
        text = tr("{result} ({test} for no difference)", result=text, test=p_text(gate.p_value))
    return labelled(phrases(where), text) if where else text

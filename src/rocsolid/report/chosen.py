"""The report at chosen thresholds, for a person and as JSON."""

import shlex
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rocsolid.analysis.thresholds import ThresholdChoice
from rocsolid.render.blocks import Block, Command, Section, title_of
from rocsolid.render.plain_data import report_dict, strict
from rocsolid.report import sections
from rocsolid.results.errors import joined
from rocsolid.results.language import sentences, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, money, percent

_REDUNDANT = ("tuned-threshold", "auc-reading", "no-better-than-majority")


def decision(report: ReportData, choices: Mapping[str, ThresholdChoice]) -> Section:
    """The thresholds, why they were chosen, and how to apply them."""
    title, how = (
        tr("Threshold"),
        tr("The figures are optimistic, since these same rows chose it. To apply it:"),
    )
    if len(choices) > 1:
        title = tr("Thresholds")
        how = tr("The figures are optimistic, since these same rows chose them. To apply them:")
    blocks: list[Block] = [_explained(report, name, choice) for name, choice in choices.items()]
    return Section(title, [*blocks, how, Command(_flags_for(choices))])


def decision_sections(
    report: ReportData, choices: Mapping[str, ThresholdChoice], brief: bool
) -> list[Section]:
    """The thresholds in place of the verdict, then the report at them."""
    shorter = replace(
        report,
        verdict="",
        findings=tuple(one for one in report.findings if one.code not in _REDUNDANT),
        models={name: replace(model, mistakes=()) for name, model in report.models.items()},
    )
    if brief:
        return sections.in_brief(shorter, decision(report, choices).blocks)
    opening, *rest = sections.describe(shorter)
    return [opening, decision(report, choices), *rest]


def decision_dict(report: ReportData, choices: Mapping[str, ThresholdChoice]) -> dict[str, Any]:
    """The report at the chosen thresholds, each model with a `choice`."""
    data = report_dict(report)
    for name, choice in choices.items():
        fields = ("goal", "objective", "value", "require", "confidence", "total_cost")
        data["models"][name]["choice"] = {field: strict(getattr(choice, field)) for field in fields}
    return data


def _explained(report: ReportData, name: str, choice: ThresholdChoice) -> str:
    comparison = report.models[name].rule.comparison
    extremes = {0.0: tr("That flags nothing."), 1.0: tr("That flags everything.")}
    return sentences(
        tr(
            "Predict {label} where {model} {comparison}.",
            label=report.positive,
            model=name,
            comparison=comparison,
        ),
        extremes.get(choice.confusion.metric("flagged")),
        _outcome(choice),
    )


def _outcome(choice: ThresholdChoice) -> str:
    """The objective's value, and the thresholds among which that is the best."""
    among = tr("any threshold")
    if choice.require:
        among = tr("any threshold with {limits}", limits=joined(choice.require))
    if choice.confidence:
        among = tr(
            "{thresholds}, held with {level} confidence",
            thresholds=among,
            level=percent(choice.confidence),
        )
    best = tr("highest") if choice.goal == "maximize" else tr("lowest")
    fields = {"value": decimal(choice.value), "best": best, "thresholds": among}
    if choice.total_cost is None:
        return tr(
            "{metric} is then {value}, the {best} of {thresholds}.",
            metric=title_of(choice.objective),
            **fields,
        )
    return tr(
        "The total cost {prices} is then {total}, or {value} per row, the {best} of {thresholds}.",
        prices=choice.objective.removeprefix("cost"),
        total=money(choice.total_cost),
        **fields,
    )


def _flags_for(choices: Mapping[str, ThresholdChoice]) -> str:
    """The flags that apply the choices."""
    several, words = len(choices) > 1, []
    for name, choice in choices.items():
        words += ["--threshold", (f"{name}=" if several else "") + repr(choice.threshold)]
    if any(choice.strict for choice in choices.values()):
        words.append("--strict")
    lower = [name for name, choice in choices.items() if choice.lower_is_positive]
    if len(lower) == len(choices):
        return shlex.join([*words, "--lower-is-positive"])
    return shlex.join(
        words + [word for name in lower for word in ("--lower-is-positive-for", name)]
    )

"""A chosen threshold, for a person and as JSON."""

import shlex
from collections.abc import Mapping
from typing import Any

from rocsolid.analysis.thresholds import ThresholdChoice
from rocsolid.render.blocks import Block, Command, Section, title_of
from rocsolid.render.judgements import comparisons, slices
from rocsolid.render.outline import findings, metrics, model_sections, opening
from rocsolid.render.plain_data import report_dict, strict
from rocsolid.results.errors import joined
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, percent

_SAID_ALREADY = ("tuned-threshold", "auc-reading", "no-better-than-majority")


def flags_for(choices: Mapping[str, ThresholdChoice]) -> str:
    """The flags that apply the choices."""
    several, words = len(choices) > 1, []
    for name, choice in choices.items():
        words += ["--threshold", f"{name}=" * several + repr(choice.threshold)]
    words += ["--strict"] * any(choice.strict for choice in choices.values())
    lower = [name for name, choice in choices.items() if choice.lower_is_positive]
    if len(lower) == len(choices):
        return shlex.join([*words, "--lower-is-positive"])
    return shlex.join(
        words + [word for name in lower for word in ("--lower-is-positive-for", name)]
    )


def decision_sections(report: ReportData, choices: Mapping[str, ThresholdChoice]) -> list[Section]:
    """The thresholds, then the report at them."""
    chosen: list[Block] = [_explained(report, name, choice) for name, choice in choices.items()]
    it = "them" if len(choices) > 1 else "it"
    chosen.append(f"The figures are optimistic, since these same rows chose {it}. To apply {it}:")
    chosen.append(Command(flags_for(choices)))
    sections = [
        opening(report),
        Section("Threshold" + "s" * (len(choices) > 1), chosen),
        findings(report, _SAID_ALREADY),
        metrics(report),
        comparisons(report, 12),
    ]
    for model in report.models.values():
        sections += model_sections(report, model, 0)
    return [section for section in sections + slices(report, 12) if section.blocks]


def _explained(report: ReportData, name: str, choice: ThresholdChoice) -> str:
    best = "highest" if choice.goal == "maximize" else "lowest"
    given = f" with {joined(choice.require)}" if choice.require else ""
    given += f", held with {percent(choice.confidence)} confidence" if choice.confidence else ""
    share = choice.confusion.metric("flagged")
    which = {0.0: " That flags nothing.", 1.0: " That flags everything."}.get(share, "")
    return (
        f"Predict {report.positive} where {name} {report.models[name].rule.comparison}.{which} "
        f"{title_of(choice.objective)} is then {decimal(choice.value)}, the {best} of any "
        f"threshold{given}."
    )


def decision_dict(report: ReportData, choices: Mapping[str, ThresholdChoice]) -> dict[str, Any]:
    """The report at the chosen thresholds, each model with a `choice`."""
    data = report_dict(report)
    for name, choice in choices.items():
        fields = ("goal", "objective", "value", "require", "confidence")
        data["models"][name]["choice"] = {field: strict(getattr(choice, field)) for field in fields}
    return data

"""A chosen threshold, for a person and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from rocsolid.analysis.thresholds import ThresholdChoice
from rocsolid.render.blocks import Block, Section, title_of
from rocsolid.render.judgements import slices
from rocsolid.render.outline import metrics, model_sections, opening
from rocsolid.render.plain_data import report_dict, strict
from rocsolid.results.errors import joined
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, percent


def flags_for(choice: ThresholdChoice) -> str:
    """The flags that apply a choice."""
    extra = " --strict" * choice.strict + " --lower-is-positive" * choice.lower_is_positive
    return f"--threshold {choice.threshold!r}{extra}"


def decision_sections(report: ReportData, choices: Mapping[str, ThresholdChoice]) -> list[Section]:
    """The thresholds, then the report at them."""
    sections = [opening(report)]
    for name, choice in choices.items():
        of = f": {name}" if len(choices) > 1 else ""
        sections.append(Section(f"Threshold{of}", _explained(report, name, choice)))
    sections.append(metrics(report))
    for model in report.models.values():
        sections += model_sections(report, model, 0)
    return sections + slices(report, 12)


def _explained(report: ReportData, name: str, choice: ThresholdChoice) -> Sequence[Block]:
    best = "highest" if choice.goal == "maximize" else "lowest"
    given = f" with {joined(choice.require)}" if choice.require else ""
    given += f", held with {percent(choice.confidence)} confidence" if choice.confidence else ""
    share = choice.confusion.metric("flagged")
    which = {0.0: " That flags nothing.", 1.0: " That flags everything."}.get(share, "")
    return [
        f"Predict {report.positive} where {name} {report.models[name].rule.comparison}.{which} "
        f"{title_of(choice.objective)} is then {decimal(choice.value)}, the {best} of any "
        f"threshold{given}. It was chosen on these same rows, so the figures at it are optimistic.",
        f"To apply it: {flags_for(choice)}",
    ]


def decision_dict(report: ReportData, choices: Mapping[str, ThresholdChoice]) -> dict[str, Any]:
    """The report at the chosen thresholds, each model with a `choice`."""
    data = report_dict(report)
    for name, choice in choices.items():
        fields = ("goal", "objective", "value", "require", "confidence")
        data["models"][name]["choice"] = {field: strict(getattr(choice, field)) for field in fields}
    return data

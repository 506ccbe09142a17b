"""What in a report deserves attention."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import request
from rocsolid.render.blocks import Bullets, Section
from rocsolid.report import calibration_check, checks, drift, gaps, gates, label_checks
from rocsolid.report.slices import weak_slices
from rocsolid.results.errors import joined
from rocsolid.results.language import labelled, sentences, tr, translated
from rocsolid.results.report import Finding, ReportData

_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z])|(?<=。)(?=.)")


def plan(evaluation: Evaluation) -> None:
    """How many rows lie at the two ends of each single score, and how they are calibrated."""
    calibration_check.plan(evaluation)
    schema = evaluation.schema
    if schema.positive is not None:
        scored = [name for name, model in schema.models.items() if model.scored]
        evaluation.plan.add(checks.END_TIES, scored)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """The warnings, then the findings on the rows, on each model and on the slices."""
    schema, models = evaluation.schema, later["models"]
    prevalence = evaluation.options.prevalence or later["prevalence"]
    found = [
        *label_checks.on_the_classes(evaluation),
        *label_checks.on_their_sizes(evaluation, prevalence),
    ]
    found += [*label_checks.on_padded_rows(evaluation), *checks.on_cutting_differences(evaluation)]
    gated = (one.expression for one in evaluation.options.conditions)
    asked = [request(schema, one.metric, one.qualifiers).measure for one in gated]
    found += checks.on_net_benefits(evaluation, [*evaluation.options.chosen, *asked])
    found += checks.on_logits(schema)
    for result in models.values():
        found += label_checks.on_unknown_answers(evaluation, result.name)
        found += label_checks.on_the_answers(evaluation, result)
        found += checks.on_the_ranking(result, len(models) > 1)
        found += checks.on_the_scores(evaluation, result, prevalence)
        found += checks.on_the_predictions(result, schema.task == "multilabel")
        if schema.task == "multiclass":
            found += checks.on_weak_classes(result)
    found += checks.on_the_thresholds(models)
    found += gates.on_tuned_differences(evaluation)
    for by, name in itertools.product(schema.slices, models):
        found += weak_slices(evaluation, by, name)
    drifts = [*drift.findings(evaluation, later["trends"])]
    found += [*drifts, *gaps.unequal_errors(evaluation, later["gaps"], drifts)]
    found = sorted(evaluation.warnings + found, key=lambda one: not one.warning)
    return {"findings": tuple(found)}


def warnings_in(findings: Sequence[Finding]) -> list[str]:
    """The messages of the warnings."""
    return list(dict.fromkeys(one.message for one in findings if one.warning))


def worth_saying(report: ReportData) -> list[Finding]:
    """The findings, less the readings of AUCs that the verdict makes needless."""

    def is_news(one: Finding) -> bool:
        return one.code != "auc-reading" or not checks.beats_chance(report.models[one.model or ""])

    return [*filter(is_news, report.findings)]


def split(message: str) -> list[str]:
    """A message's sentences, in the language that it is being shown in."""
    return _BETWEEN_SENTENCES.split(translated(message))


def said_once(findings: Sequence[Finding], several: bool) -> list[tuple[Finding, str]]:
    """A paragraph for each kind of finding, with the first of that kind.

    What `several` models share is said once: a whole message, or the advice that it ends with.
    """
    kinds: dict[tuple[Any, ...], list[Finding]] = {}
    for one in findings:
        about = (one.numbers.get(key) for key in ("by", "metric"))
        kinds.setdefault((one.code, *about, None if one.model else one.message), []).append(one)
    return [(own[0], _paragraph(own, several)) for own in kinds.values()]


def _paragraph(findings: Sequence[Finding], several: bool) -> str:
    models: dict[tuple[str, ...], list[str]] = {}
    for one in findings:
        models.setdefault(tuple(split(one.message)), []).extend(filter(None, [one.model]))
    shortest, shared = min(map(len, models)), 0
    while shared + 1 < shortest and len({own[-1 - shared] for own in models}) == 1:
        shared += 1
    said = []
    for own, names in models.items():
        text, names = sentences(*own[: len(own) - shared]), [*dict.fromkeys(names)]
        said.append(labelled(joined(names), text) if several and names else text)
    return sentences(*said, *(next(iter(models))[-shared:] if shared else ()))


def describe(report: ReportData) -> list[Section]:
    """Those that are no warnings, with their models where the report has several."""
    found = [one for one in worth_saying(report) if not one.warning]
    items = [text for _, text in said_once(found, len(report.models) > 1)]
    return [Section(tr("Findings"), [Bullets(items)])] if items else []

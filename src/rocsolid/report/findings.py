"""What in a report deserves attention."""

import itertools
from collections.abc import Mapping
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.render.blocks import Bullets, Section
from rocsolid.render.page.layout import HEADER, Chapter, Figures, Notice
from rocsolid.report import calibration_check, checks, drift, gaps, gates, label_checks
from rocsolid.report.slices import weak_slices
from rocsolid.report.summary import warnings_in
from rocsolid.results.errors import joined
from rocsolid.results.report import ReportData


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


def describe(report: ReportData) -> list[Section]:
    """Each message once, with its models where the report has several."""
    models: dict[str, list[str]] = {}
    for finding in (one for one in report.findings if not one.warning):
        models.setdefault(finding.message, []).extend([finding.model] if finding.model else [])
    several = len(report.models) > 1
    items = [
        f"{joined(names)}: {text}" if several and names else text for text, names in models.items()
    ]
    return [Section("Findings", [Bullets(items)])] if items else []


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """A notice at the top."""
    warned = [Section("Warnings", [Bullets(own)])] if (own := warnings_in(report.findings)) else []
    return Chapter(*HEADER, [Notice(section) for section in warned + describe(report)])

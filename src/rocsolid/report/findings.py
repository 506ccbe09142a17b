"""What in a report deserves attention."""

import itertools
from collections.abc import Mapping
from typing import Any

from rocsolid.render.blocks import Bullets, Section
from rocsolid.render.page.layout import HEADER, Chapter, Figures, Notice
from rocsolid.report import checks
from rocsolid.report.slices import weak_slices
from rocsolid.report.study import Study
from rocsolid.results.errors import joined
from rocsolid.results.report import ReportData


def compute(study: Study, later: Mapping[str, Any]) -> dict[str, Any]:
    """The findings on the rows, then those on each model, then those on the slices."""
    data, models = study.data, later["models"]
    prevalence = study.options.prevalence or later["prevalence"]
    found = [*checks.on_the_classes(study), *checks.on_their_sizes(study, prevalence)]
    for name, result in models.items():
        found += checks.on_the_ranking(result, len(models) > 1)
        found += checks.on_the_scores(study.evidence[name], result, prevalence)
        found += checks.on_the_predictions(result, data.task == "multilabel")
        if data.task == "multiclass":
            found += checks.on_weak_classes(result)
    found += checks.on_the_thresholds(models)
    for by, name in itertools.product(data.slices, models):
        found += weak_slices(study, by, name)
    return {"findings": tuple(found)}


def describe(report: ReportData) -> list[Section]:
    """Each message once, with its models where the report has several."""
    models: dict[str, list[str]] = {}
    for finding in report.findings:
        models.setdefault(finding.message, []).extend([finding.model] if finding.model else [])
    several = len(report.models) > 1
    items = [
        f"{joined(names)}: {text}" if several and names else text for text, names in models.items()
    ]
    return [Section("Findings", [Bullets(items)])] if items else []


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """A notice at the top."""
    return Chapter(*HEADER, [Notice(section) for section in describe(report)])

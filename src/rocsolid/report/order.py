"""A report with its classes and slices in the order that they are shown in."""

from dataclasses import replace
from typing import TypeVar

import numpy as np

from rocsolid.evaluation.answers import answers_of
from rocsolid.results.report import Frozen, ModelResult, ReportData

Shown = TypeVar("Shown", bound=ReportData)


def as_shown(report: Shown) -> Shown:
    """The copy that text and the page are made from. Data keeps the order of `labels`."""
    schema = answers_of(report).schema
    places = schema.shown()

    def reordered(model: ModelResult) -> ModelResult:
        matrix = model.confusion
        if matrix is not None:
            matrix = matrix[places] if schema.multilabel else matrix[np.ix_(places, places)]
        classes = tuple(model.classes[at] for at in places) if model.classes else ()
        return replace(model, confusion=matrix, classes=classes)

    by_column = {by: [part for part in report.slices if part.by == by] for by in schema.slices}
    return replace(
        report,
        labels=tuple(report.labels[at] for at in places),
        models=Frozen({name: reordered(model) for name, model in report.models.items()}),
        slices=tuple(parts[at] for by, parts in by_column.items() for at in schema.shown(by)),
    )

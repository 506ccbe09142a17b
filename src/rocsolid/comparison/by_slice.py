"""The headline metric of every model, for each data set or slice."""

import itertools
import math
from collections.abc import Sequence

from rocsolid.comparison.questions import DATASET
from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Cell, Grid, Section
from rocsolid.report.contents import PAGE_ROWS
from rocsolid.results.estimate import Estimate, as_mean
from rocsolid.results.language import tr
from rocsolid.results.leaderboard import ComparisonData
from rocsolid.results.report import SliceResult
from rocsolid.results.text import decimal

_MOST_INTERVALS = 2  # Side by side.


def describe(report: ComparisonData) -> list[Section]:
    """A table for each slicing. Its longer side runs down."""
    main, sections = measure_of(report.headline), []
    for by, found in itertools.groupby(report.slices, lambda part: part.by):
        parts = list(found)
        of_datasets = report.over == "datasets" and by == DATASET
        more = len(parts) - PAGE_ROWS * (2 if of_datasets else 1)
        notes = [tr("{n:,} more are in the JSON and CSV.", n=more)] if more > 0 else []
        grid = _grid(report, parts[: len(parts) - max(more, 0)], of_datasets)
        notes += [tr("Marked: the best value on each data set.")] if grid.strong else []
        title = (
            tr("{metric} by data set", metric=main.title)
            if of_datasets
            else tr("{metric} by {by}", metric=main.title, by=by)
        )
        sections.append(Section(title, [grid, *notes], not of_datasets))
    return sections


def _grid(report: ComparisonData, parts: Sequence[SliceResult], marks: bool) -> Grid:
    metric, direction = report.headline, measure_of(report.headline).metric.direction
    models = [one.model for one in report.leaderboard if one.metric == metric]
    narrow = min(len(models), len(parts)) <= _MOST_INTERVALS

    def cell(estimate: Estimate) -> Cell:
        if math.isnan(estimate.value):
            return tr("undefined") if as_mean(estimate).runs else tr("missing")
        return estimate if narrow else decimal(estimate.value)

    rows: list[Sequence[Cell]] = [["", *models]]
    strong = []
    for part in parts:
        own = [part.models[model].metrics[metric] for model in models]
        values = [direction * one.value for one in own]
        best = max((value for value in values if not math.isnan(value)), default=math.nan)
        strong += [(len(rows), at) for at, value in enumerate(values, 1) if marks and value == best]
        rows.append([str(part.value), *map(cell, own)])
    if len(models) <= max(len(parts), _MOST_INTERVALS):
        return Grid(rows, strong=strong)
    return Grid([*zip(*rows, strict=True)], strong=[(column, row) for row, column in strong])

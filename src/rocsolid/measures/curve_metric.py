"""The family of metrics that follow from the shape of one ROC curve."""

import math
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from rocsolid._core.cells import Totals, Vertices
from rocsolid.inputs.classes import place_of
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import EACH, Measure, Metric, Needs, Reads
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import CurveValue, Statistics
from rocsolid.results.errors import InputError, quoted
from rocsolid.results.types import Array


def of_one_score(measure: Measure, schema: Schema) -> Measure:
    """The measure where each row has one score, which can only be the positive class's."""
    if measure.average or measure.label not in (None, schema.pair[1]):
        raise InputError(
            f"There is one score per row, for {quoted(schema.pair[1])}, so {measure.metric.name} "
            "takes no average and no other label."
        )
    return measure if measure.label is None else measure._replace(label=None)


@dataclass(frozen=True, eq=False)
class ScoreMetric(Metric):
    """A metric of how one score ranks the positives against the negatives."""

    _: KW_ONLY
    reads: Reads = "scores"

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        """The result names a class or an average if there are class scores, and else neither."""
        super().applied(measure, schema, model)
        if schema.positive is not None:
            return of_one_score(measure, schema)
        if measure.label is EACH:
            return measure
        if measure.label is not None:
            return measure._replace(label=schema.labels[place_of(measure.label, schema.labels)])
        if not self.averaged:
            raise InputError(f"{self.name} has no average over classes. Name one with label=.")
        return measure._replace(average=measure.average or "macro")

    @abstractmethod
    def of_cells(self, measure: Measure, cells: Array, prevalence: float | None) -> float:
        """Its value for one whole table of cells."""

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        place = None if measure.label is None else rows.schema.labels.index(measure.label)
        placed, prevalence = rows.placed(place, pooled=True), rows.schema.prevalence
        return lambda weight: self.of_cells(measure, placed.count(weight).weight, prevalence)


@dataclass(frozen=True, eq=False)
class CurveMetric(ScoreMetric):
    """A metric that is put together from what it finds on each stretch of the ROC curve.

    Stretches are cut anywhere between two vertices, so it works on rows of any number, wherever
    they are. It is undefined unless there are rows of both classes.

    Attributes:
        of_stretch: What it finds on some Vertices, given them and the metric's options.
        combine: Its value, given the findings in order and the metric's options.
    """

    _: KW_ONLY
    of_stretch: Callable[..., Any]
    combine: Callable[..., float]
    prevalence_free: bool = True
    averaged: bool = False

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [CurveValue(measure._replace(label=None))]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        values = statistics[CurveValue(measure._replace(label=None)), model]
        return np.asarray(values[groups_of(measure, statistics)])

    def surely_undefined(self, measure: Measure, statistics: Statistics) -> Array:
        design, positive = statistics.design, statistics.schema.positive
        one_class = (design.support == 0) | (design.negatives == 0)
        one_class = one_class if positive is None else one_class[:, [positive]]
        return np.asarray(one_class.ravel()[groups_of(measure, statistics)])

    def finding(self, measure: Measure, vertices: Vertices, prevalence: float | None) -> Any:
        """What it finds on a stretch, with the negatives weighted to give the prevalence."""
        if not (prevalence is None or self.prevalence_free):
            (pos, neg), odds = vertices.total, vertices.total.negative_odds(prevalence)
            vertices = Vertices(vertices.tp, vertices.fp * odds, Totals(pos, neg * odds))
        return self.of_stretch(vertices, **measure.options)

    def of_curve(self, measure: Measure, vertices: Vertices, prevalence: float | None) -> float:
        """Its value for a whole curve."""
        if not all(vertices.total):
            return math.nan
        return float(self.combine([self.finding(measure, vertices, prevalence)], **measure.options))

    def of_cells(self, measure: Measure, cells: Array, prevalence: float | None) -> float:
        return self.of_curve(measure, Vertices.of(cells), prevalence)


def groups_of(measure: Measure, statistics: Statistics) -> Any:
    """An index of the scan's groups that a measure is about, in the shape of its results."""
    labels, groups = statistics.schema.labels, len(statistics.design.rows)
    if measure.label is EACH:
        return np.arange(groups * len(labels)).reshape(groups, -1)
    if measure.label is None:
        return slice(None)
    return slice(labels.index(measure.label), None, len(labels))

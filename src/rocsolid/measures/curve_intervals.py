"""Metrics of the ROC curve with an interval and a paired test in closed form."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient, rows_by_code
from rocsolid._core.cells import Totals, Vertices
from rocsolid.inference import bounds, paired, small_samples
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.moved_curves import Curve, Rate
from rocsolid.inference.paired import Differences
from rocsolid.inputs.schema import Schema
from rocsolid.measures.curve_metric import CurveMetric, groups_of
from rocsolid.measures.metric import Measure, Needs, models_in
from rocsolid.measures.outline import Line, Outline, Points
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, Statistics, Variance
from rocsolid.results.types import Array

METHOD, TEST = "wilson-roc", "paired-roc"
_UNSEEN = 0.5  # Rows of each class, on the far side of the threshold, that the sample lacks.
_ROUGH = 0.15  # The least coarseness in a test, since a slope is itself uncertain. It is empirical.
_LIGHTEST = 0.7  # The least design effect of weights: heavy errors may be missing. It is empirical.


class CurveReading(NamedTuple):
    """A metric on one slice's curve. Arrays have the positives, then the negatives, on axis 0.

    Attributes:
        weight, units: Each class's weight, and its effective clusters or else rows.
        effects: A row's influence times its class's weight, by the first threshold that flags it.
        unseen: The variance that the _UNSEEN rows of each class would add.
    """

    points: Points
    curve: Curve
    weight: Array
    units: Array
    effects: Array
    unseen: Array

    @property
    def rows(self) -> Array:
        """Each class's effective rows."""
        return np.array([self.curve.tpr.rows, self.curve.fpr.rows])

    @property
    def variance(self) -> float:
        """Its variance if the rows are independent."""
        squares = np.diff(self.points.squares.T, prepend=0)
        return float((squares * self.effects[:, 1:] ** 2).sum())

    def design_effect(self, actual: float, least: float) -> float:
        """The `actual` variance over that of as many equal and independent rows, or the `least`."""
        mass = np.diff([self.curve.tpr.share, self.curve.fpr.share], prepend=0)
        plain = (mass * self.effects**2).sum(axis=1) @ (1 / self.rows)
        most, unseen = self.rows / self.units, self.unseen.sum()
        if not unseen:
            return float(most.max())
        measured = max((actual + unseen) / (plain + unseen), least)
        errors = _UNSEEN * plain / unseen
        return float(small_samples.design_effect(measured, self.unseen @ most / unseen, errors))


class CurveSpread(NamedTuple):
    """Of a metric in each slice: how far its interval reaches, and what a paired test needs."""

    down: Array
    up: Array
    variance: Array
    unseen: Array
    coarseness: Array


@dataclass(frozen=True, eq=False)
class OutlinedMetric(CurveMetric):
    """A CurveMetric that never gets worse as the curve rises. See `inference.moved_curves`.

    Attributes:
        lines: Where it reads the curve most closely, given its options.
        parts: How much of it rests on each threshold's TPR, and on each one's FPR, given Vertices
            and its options.
    """

    _: KW_ONLY
    lines: Callable[..., tuple[Line, ...]] = tuple
    parts: Callable[..., tuple[Array, Array]]

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return (METHOD,)

    def _outline(self, measure: Measure) -> Outline:
        return Outline(self.lines(**measure.options))

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        by_row = [Variance(measure)] if schema.clustered else []
        return [self._outline(measure), *by_row]

    def influence_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [self._outline(measure)]

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def function(
        self, measure: Measure, own: Vertices, prevalence: float | None
    ) -> Callable[[Array, Array], float]:
        """It as a function of the TPR and FPR of a curve that lies near its `own`."""
        pos, neg = own.total
        return lambda tpr, fpr: self.of_curve(
            measure, Vertices(tpr * pos, fpr * neg, own.total), prevalence
        )

    def changes(self, measure: Measure, curve: Curve, z: float) -> tuple[float, float]:
        """The ends of its interval, less its value."""
        return curve.changes(z)

    def _readings(
        self, measure: Measure, statistics: Statistics, model: str
    ) -> list[CurveReading | None]:
        design, schema = statistics.design_of(model), statistics.schema
        place = schema.positive if measure.label is None else schema.labels.index(measure.label)
        weight = np.stack([design.support[:, place], design.negatives[:, place]], 1)
        units = np.full(weight.shape, math.inf)
        if design.clusters is not None:
            units = design.clusters.by_class[:, 0 if measure.label is None else place]
        outlines = statistics[self._outline(measure), model][groups_of(measure, statistics)]
        return [
            None if points is None else self._reading(measure, schema, points, *sizes)
            for points, *sizes in zip(outlines, weight * 1.0, units, strict=True)
        ]

    def _reading(
        self, measure: Measure, schema: Schema, points: Points, weight: Array, units: Array
    ) -> CurveReading:
        tpr, fpr = np.append(0, points.tpr), np.append(0, points.fpr)
        rows = points.effective_rows()
        odds = weight[0] / weight[1] if weight.all() else 1.0
        own = Vertices(tpr * odds, fpr, Totals(odds, 1.0))
        rates = list(map(Rate, (tpr, fpr), rows, self.parts(own, **measure.options)))
        by_odds = not self.prevalence_free and schema.prevalence is None
        curve = Curve(rates[0], rates[1], self.function(measure, own, schema.prevalence), by_odds)
        slopes = np.array(curve.slopes())
        effects = slopes[:, None] * [rate.reach - rate.part @ rate.share for rate in rates]
        if by_odds:
            value = curve.metric(tpr, fpr)
            effects += value * (1 - value) * np.array([[1], [-1]])
        unseen = _UNSEEN * (slopes * [rate.part.sum() for rate in rates] / rows) ** 2
        return CurveReading(points, curve, weight, np.minimum(units, rows), effects, unseen)

    def _spread(self, measure: Measure, statistics: Statistics, model: str, level: float) -> Array:
        """The fields of a CurveSpread, with shape (5, slices)."""
        schema, readings = statistics.schema, self._readings(measure, statistics, model)
        critical = np.broadcast_to(
            bounds.critical(level, statistics.design.student.degrees), len(readings)
        )
        found = np.full((5, len(readings)), math.nan)
        for group, (reading, z) in enumerate(zip(readings, critical.tolist(), strict=True)):
            if reading is None or (schema.clustered and reading.units.min() < 1.5):
                continue
            curve, variance = reading.curve, reading.variance
            if schema.clustered:
                variance = statistics[Variance(measure), model].actual[group]
            if schema.clustered or schema.sampling:
                effect = reading.design_effect(variance, 1 if schema.clustered else _LIGHTEST)
                curve = curve.with_design_effect(effect)
            fall, rise = self.changes(measure, curve, z)
            found[:, group] = -fall, rise, variance, reading.unseen.sum(), curve.coarseness
        return found

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        value = self.value(measure, statistics, model)
        down, up, *_ = self._spread(measure, statistics, model, level)
        return Estimates(value, value - down, value + up, level, METHOD)

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        """By the delta method, which cannot see that a metric may jump across a tie.

        So the coarser the ties, the more the variance is taken from the models' own intervals, as
        Zou and Donner (2008) recover it, with the correlation of the rows' influences.
        """
        design, (models, places) = statistics.design, models_in(pairs)
        each = np.stack([self._spread(measure, statistics, one, level) for one in models], 1)
        a, b = (CurveSpread(*each[:, own]) for own in places.T)
        values = np.array([self.value(measure, statistics, one) for one in models])
        gap, z = (
            values[places[:, 0]] - values[places[:, 1]],
            bounds.critical(level, design.student.degrees),
        )
        variance = np.array(statistics.variances(measure, pairs)) + a.unseen + b.unseen
        unshared = defined(quotient(variance, a.variance + b.variance + a.unseen + b.unseen))
        coarse = np.maximum(a.coarseness, b.coarseness).clip(_ROUGH)
        down, up = (
            np.sqrt((1 - coarse) * z**2 * variance + coarse * unshared * (one**2 + other**2))
            for one, other in ((a.down, b.up), (a.up, b.down))
        )
        error, most = np.where(gap > 0, down, up) / z, self.high - self.low
        found = paired.normal_test(gap, error**2, design.student.degrees, level, TEST)
        return found._replace(low=(gap - down).clip(-most), high=(gap + up).clip(max=most))

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        scores, found = rows.scores.values, np.zeros(len(rows.truth))
        if measure.label is None:
            positive = rows.positive
        else:
            place = rows.schema.labels.index(measure.label)
            positive, scores = rows.is_class(place), scores[:, place]
        readings = self._readings(measure, statistics, rows.name)
        slices: Mapping[int, Any] = (
            {0: slice(None)} if rows.group is None else rows_by_code(rows.group)
        )
        for group, at in slices.items():
            if reading := readings[group]:
                first = 1 + reading.points.first_flagging(scores[at], rows.lower_is_positive)
                own, other = quotient(reading.effects, reading.weight[:, None])
                found[at] = np.where(positive[at], own[first], other[first])
        return found


def at_threshold(vertices: Vertices, place: Any) -> tuple[Array, Array]:
    """The `parts` of a metric of one threshold, or of a point on the line between two."""
    part = (1 - np.abs(np.arange(len(vertices.tp)) - place)).clip(0)
    return part, part

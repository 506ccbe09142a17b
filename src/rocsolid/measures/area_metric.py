"""The family of the AUC and average precision: of one score, of each class, and averaged.

The classes share rows, so an average's variance needs each row's influence summed over them.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from rocsolid._core.areas import AP, AUC, segment_areas, table_areas
from rocsolid._core.arrays import defined, quotient
from rocsolid._core.cells import Totals
from rocsolid.inference.areas import AreaVariance, paired_test, unpaired_test
from rocsolid.inference.bounds import Estimates, has_variance
from rocsolid.inference.paired import Differences
from rocsolid.inputs.schema import Schema
from rocsolid.measures.curve_metric import ScoreMetric, groups_of
from rocsolid.measures.metric import EACH, Measure, Needs, models_in
from rocsolid.measures.registry import find_metric
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import (
    AreaBounds,
    Areas,
    Pair,
    RowInfluences,
    Scheme,
    Statistics,
    Variance,
)
from rocsolid.results.types import Array


@dataclass(frozen=True, eq=False)
class AreaMetric(ScoreMetric):
    """One of the two areas that the scan finds, stretched from 0 to 1 onto the metric's range.

    Attributes:
        area: AUC or AP.
        rescales: The metric that is the area itself, if this is another.
    """

    _: KW_ONLY
    area: int
    rescales: "AreaMetric | None" = None

    def _rescaled(self, area: Any) -> Any:
        return area if self.rescales is None else self.low + (self.high - self.low) * area

    @property
    def influence_scale(self) -> float:
        return self.high - self.low

    def _variance(self, measure: Measure) -> Variance:
        return Variance(measure._replace(metric=self.rescales or self))

    def of_cells(self, measure: Measure, cells: Array, prevalence: float | None) -> float:
        return float(self._rescaled(table_areas(cells, prevalence)[self.area]))

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Areas(_scheme(measure))]

    def _of_classes(self, measure: Measure, statistics: Statistics, areas: Array) -> Array:
        """What a measure makes of the area of each of the scan's groups."""
        if measure.average in ("macro", "weighted"):
            by_class = areas.reshape(statistics.design.support.shape)
            return class_mean(by_class, statistics.design.support, measure.average)
        return np.asarray(areas[groups_of(measure, statistics)])

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        areas = statistics[Areas(_scheme(measure)), model].values[:, self.area]
        return np.asarray(self._rescaled(self._of_classes(measure, statistics, areas)))

    def exact_range(self, measure: Measure, statistics: Statistics, model: str) -> Array | None:
        if (key := (AreaBounds(_scheme(measure)), model)) not in statistics:
            return None
        ends = [self._of_classes(measure, statistics, end[:, self.area]) for end in statistics[key]]
        return np.asarray(self._rescaled(np.array(ends)))

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        if self.area == AP:
            return "influence-adjusted", "influence-logit"
        return "delong-adjusted", "delong-logit", "delong"

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        own: Needs = [self._variance(measure)] if measure.average else []
        if not schema.clustered or measure.average == "micro":
            return own
        each = _single_classes(measure, schema)
        return own + [need(one) for need in (self._variance, _auc_variance) for one in each]

    def _of_single_classes(
        self, measure: Measure, statistics: Statistics, model: str
    ) -> AreaVariance:
        schema, design = statistics.schema, statistics.design_of(model)
        at = groups_of(measure, statistics)
        sums = statistics[Areas("one-vs-rest"), model]
        found = AreaVariance.of(sums, self.area, schema.prevalence, at)
        if design.clusters is None:
            return found
        each = _single_classes(measure, schema)
        variance, of_auc = (
            np.stack([statistics[need(one), model].actual for one in each], axis=1).reshape(
                found.value.shape
            )
            for need in (self._variance, _auc_variance)
        )
        by_row = AreaVariance.of(sums, AUC, None, at).variance
        effect = np.where(has_variance(by_row), quotient(of_auc, by_row), 1)
        units = design.clusters.by_class.reshape(-1, 2)[at]
        return found.in_clusters(variance, units, effect, design)

    def _area(self, measure: Measure, statistics: Statistics, model: str) -> AreaVariance:
        if not measure.average:
            return self._of_single_classes(measure, statistics, model)
        design, (variance, by_row) = statistics.design, statistics[self._variance(measure), model]
        if measure.average == "micro":
            pooled = AreaVariance.of(statistics[Areas("micro"), model], self.area, None, np.s_[:])
            units = Totals(*(np.minimum(side, design.units) for side in pooled.units))
            return pooled.with_units(pooled.value, variance, by_row, units, design)
        each = self._of_single_classes(Measure(self, label=EACH), statistics, model)
        shares = class_shares(each.value, design.support, measure.average)
        bias = statistics[Areas("one-vs-rest"), model].bias.reshape(shares.shape)
        return each.averaged(self.value(measure, statistics, model), variance, shares, bias, design)

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        area = self._area(measure, statistics, model)
        default = self.methods(measure, statistics.schema)[0]
        if method is None or method == default:
            found = area.adjusted(level, default)
        else:
            found = area.estimates(
                level, statistics.design.critical(level, area.value.ndim), method
            )
        value, low, high = map(self._rescaled, found[:3])
        return found._replace(value=value, low=low, high=high)

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [self._variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        models, places = models_in(pairs)
        areas = [self._area(measure, statistics, model) for model in models]
        variance = np.array(statistics.variances(self._variance(measure).measure, pairs))
        plain = not (statistics.schema.sampling or statistics.schema.clustered or measure.average)
        test = "delong" if plain and self.area != AP else "paired-delta"
        found = paired_test(areas, places, variance, level, test)
        return found.times(self.influence_scale)

    def slice_test(
        self, measure: Measure, statistics: Statistics, model: str, pairs: Array, level: float
    ) -> Differences | None:
        schema = statistics.schema
        if schema.sampling or schema.clustered or measure.average or self.area == AP:
            return None
        found = unpaired_test(self._area(measure, statistics, model), pairs, level)
        return found.times(self.influence_scale)

    def influence_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [RowInfluences(_scheme(measure))]

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        of_class, summed = rows.influences[_scheme(measure)]
        if summed is None or not measure.average:
            place = 0 if measure.label is None else rows.schema.labels.index(measure.label)
            return of_class(place)[:, self.area]
        if measure.average == "micro":
            return summed[:, 0, self.area]
        support = statistics.design.support
        areas = statistics[Areas("one-vs-rest"), rows.name].values[:, self.area]
        areas = areas.reshape(support.shape)
        shares = class_shares(areas, support, measure.average)
        influence = summed[:, 0, self.area]
        if measure.average == "weighted":  # A row also adds to the share of its own classes.
            gaps = defined(areas - class_mean(areas, support, "weighted")[:, None]) * (shares > 0)
            influence = summed[:, 1, self.area] + _of_own_classes(gaps, rows)
        whole = shares.sum(axis=1)
        return np.asarray(influence * rows.at_rows(np.where(whole > 0, quotient(1, whole), 0)))

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        if measure.average in (None, "micro"):
            return super().replicator(measure, rows)
        placed = rows.placed()

        def replicate(weight: Array) -> Any:
            areas, totals = segment_areas(placed.count(weight))
            return class_mean(areas[None, :, self.area], totals[None, :, 0], measure.average)[0]

        return replicate


def _scheme(measure: Measure) -> Scheme:
    return "micro" if measure.average == "micro" else "one-vs-rest"


def _auc_variance(measure: Measure) -> Variance:
    return Variance(measure._replace(metric=find_metric("roc_auc")))


def _single_classes(measure: Measure, schema: Schema) -> list[Measure]:
    """The measures of one class each that a measure is made of."""
    if measure.average or measure.label is EACH:
        return [Measure(measure.metric, label=label) for label in schema.labels]
    return [measure]


def class_shares(values: Array, support: Array, average: str | None) -> Array:
    """The weight of each class in a macro or weighted average; 0 where it is undefined."""
    shares: Array = (support if average == "weighted" else 1.0) * ~np.isnan(values)
    return shares


def class_mean(values: Array, support: Array, average: str | None) -> Array:
    """Each group's average over the classes where a metric is defined; NaN if it is in none."""
    shares = class_shares(values, support, average)
    return np.asarray(quotient((shares * defined(values)).sum(axis=1), shares.sum(axis=1)))


def _of_own_classes(values: Array, rows: ModelRows) -> Array:
    """For each row, the sum of a value by (group, class) over the row's true classes."""
    group = 0 if rows.group is None else rows.group
    if not rows.schema.multilabel:
        return np.asarray(values[group, rows.truth])
    return np.asarray(sum(values[group, place] * true for place, true in enumerate(rows.truth.T)))

"""The family of metrics that are a weighted mean of a value for each row."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from rocsolid._core.arrays import quotient, total
from rocsolid._core.moments import Moments, moment_sums
from rocsolid.inference import means, paired
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.paired import Differences
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure, Metric, Needs, models_in
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, RowSum, Statistics, Variance
from rocsolid.results.types import Array


@dataclass(frozen=True)
class MeanSums(RowSum[Moments]):
    """The Moments of a metric's value for each row, with shape (groups, strata)."""

    measure: Measure

    def of(self, rows: ModelRows) -> Array:
        count = rows.groups * len(means.stratum_shares(rows.schema.prevalence))
        weights = rows.sampled if self.measure.metric.reads == "answers" else rows.weights
        weights = weights.times(_share(self.measure, rows))
        return moment_sums(row_values(self.measure, rows), weights, strata(rows), count)

    def finished(self, total: Any, schema: Schema, groups: int) -> Moments:
        return Moments(*total.reshape(5, groups, -1))


def row_values(measure: Measure, rows: ModelRows) -> Array:
    """A mean metric's value for each row."""
    assert isinstance(measure.metric, MeanMetric)
    return measure.metric.row_values(rows, **measure.options)


def _share(measure: Measure, rows: ModelRows) -> Array | None:
    """A mean over labels counts each cell that has a truth alike. A rate is of whole rows."""
    assert isinstance(measure.metric, MeanMetric)
    return None if measure.metric.rate else rows.labelled_share


def strata(rows: ModelRows) -> Array | None:
    """Each row's stratum, numbered through the groups; None if there is just one.

    A mean that is restated for a prevalence takes negatives and positives apart.
    """
    if rows.schema.prevalence is None:
        return rows.group
    positive = rows.positive.astype(np.uint32)
    return positive if rows.group is None else 2 * rows.group + positive


def mean_influence(
    rows: ModelRows, values: Array, mean: Array, weight: Array, share: Array | None
) -> Array:
    """Each row's influence on a mean of these values, given each stratum's mean and weight.

    A row may count for only a `share` of its weight.
    """
    at = 0 if (stratum := strata(rows)) is None else stratum
    scale = quotient(means.stratum_shares(rows.schema.prevalence), weight).ravel()
    with np.errstate(invalid="ignore"):  # A slice may have no row that counts.
        influence = (values - mean.ravel()[at]) * scale[at]
    return np.asarray(influence if share is None else influence * share)


def paired_means(
    measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float, unseen: Any = 0
) -> Differences:
    """The delta method's test of each difference, its variance raised by `unseen`."""
    models, places = models_in(pairs)
    values = np.array([measure.metric.value(measure, statistics, model) for model in models])
    variance = np.array(statistics.variances(measure, pairs)) + unseen
    first, second = values[places.T]
    degrees = statistics.design.degrees_of_freedom
    return paired.normal_test(first - second, variance, degrees, level, "paired-delta")


@dataclass(frozen=True, eq=False)
class MeanMetric(Metric):
    """A mean over rows.

    Attributes:
        row_values: Each row's value, given the rows and the metric's options.
        rate: Whether every value is 0 or 1.
        worst: For a loss, the greatest that a sample of so many units could well have missed.
    """

    _: KW_ONLY
    row_values: Callable[..., Array]
    by_class: bool = False
    averaged: bool = False
    rate: bool = False
    worst: Callable[[Array], Any] | None = None

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [MeanSums(measure)]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        shares = means.stratum_shares(statistics.schema.prevalence)
        return np.asarray(statistics[MeanSums(measure), model].mean @ shares)

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return ("wilson", "clopper-pearson", "delta") if self.rate else ("delta",)

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)] if schema.clustered else []

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        schema, design = statistics.schema, statistics.design
        found = means.of_mean(
            statistics[MeanSums(measure), model],
            means.stratum_shares(schema.prevalence),
            statistics[Variance(measure), model] if schema.clustered else None,
            design,
            self.limits,
            level,
            self.worst,
        )
        if method != "clopper-pearson":
            return found
        return found.with_exact_tails(design.critical(level), f"delta-{method}")

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        # Two models may disagree on next to no row, so a rate allows for one more each way.
        unseen = 2 / statistics.design.effective_rows**2 if self.rate else 0
        return paired_means(measure, statistics, pairs, level, unseen)

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        moments = statistics[MeanSums(measure), rows.name]
        values, share = row_values(measure, rows), _share(measure, rows)
        return mean_influence(rows, values, moments.mean, moments.weight, share)

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        values = row_values(measure, rows)
        return lambda weight: total(weight, values) / weight.sum()

"""The family of metrics that come from regressing the outcome on the logit of its probability."""

import functools
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid._core.logits import Fault, Logits, Nodes
from rocsolid.inference import bounds, paired
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.calibration import NO_SLOPE, Fitted, LogisticLine
from rocsolid.inference.paired import Differences
from rocsolid.inference.small_samples import degrees_from, toward_expected
from rocsolid.inputs.classes import place_of
from rocsolid.inputs.schema import Schema
from rocsolid.measures.curve_metric import of_one_score
from rocsolid.measures.metric import ONE_CLASS, Measure, Metric, Needs, Reads, models_in
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, RowSum, Statistics, Variance
from rocsolid.results.errors import InputError
from rocsolid.results.language import tr
from rocsolid.results.text import decimal
from rocsolid.results.types import Array


def _why_no_slope(fault: Fault, of_the_rest: float) -> str | None:
    if fault != Fault.REFUTED or of_the_rest != of_the_rest:
        return NO_SLOPE[fault]
    return _refuted(decimal(of_the_rest))


@functools.lru_cache(4096)
def _refuted(slope: str) -> str:
    return tr(
        "{reason}; the rows between 0 and 1 have a slope of {slope}",
        reason=NO_SLOPE[Fault.REFUTED],
        slope=slope,
    )


def _forecasts(rows: ModelRows, place: int | None) -> tuple[Array, Array]:
    """Whether each row is positive, or of one of many classes, and the log odds of that."""
    own = rows.probabilities
    return own.truth if place is None else rows.is_class(place), own.logits(place)


@dataclass(frozen=True)
class LineSums(RowSum[LogisticLine]):
    """The logistic calibration of a single score, or of the class at one `place`."""

    place: int | None = None

    def of(self, rows: ModelRows) -> Logits:
        at = np.s_[:] if (counted := rows.counted_for(self.place)) is None else counted
        positive, logits = (column[at] for column in _forecasts(rows, self.place))
        group = None if rows.group is None else rows.group[at]
        return Logits.of(positive, logits, rows.sampled.take(at), group, rows.groups)

    def merged(self, parts: Sequence[Logits]) -> Logits:
        return Logits.merged(parts)

    def finished(self, total: Any, schema: Schema, groups: int) -> LogisticLine:
        return LogisticLine.of(total, schema.prevalence)


def _need(measure: Measure, schema: Schema) -> LineSums:
    return LineSums(None if measure.label is None else schema.labels.index(measure.label))


@dataclass(frozen=True, eq=False)
class LineMetric(Metric):
    """One `part` of a LogisticLine. It is best at 1 or at 0, so neither direction is better.

    Attributes:
        of_finite_logits: Whether a slope passes over probabilities of 0 and 1 that were wrong.
    """

    _: KW_ONLY
    part: Literal["slope", "intercept", "ratio"]
    of_finite_logits: bool = False
    reads: Reads = "probabilities"
    direction: int = 0
    low: float = -np.inf
    high: float = np.inf
    averaged: bool = False

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        """The result names a class if there are class scores, and else none."""
        super().applied(measure, schema, model)
        if schema.positive is not None:
            return of_one_score(measure, schema)
        if measure.label is None:
            raise InputError(
                f"{self.name} has no average over classes. Name one, as "
                f"{self.name}(label={schema.labels[-1]!r}), or all, as {self.name}(each=class)."
            )
        return measure._replace(label=schema.labels[place_of(measure.label, schema.labels)])

    def _fitted(self, measure: Measure, statistics: Statistics, model: str) -> Fitted:
        found: Fitted = getattr(statistics[_need(measure, statistics.schema), model], self.part)
        return found

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [_need(measure, schema)]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        fitted = self._fitted(measure, statistics, model)
        defined = _restatable(fitted)
        if self.part == "slope" and not self.of_finite_logits:
            defined &= statistics[_need(measure, statistics.schema), model].faults != Fault.REFUTED
        return np.where(defined, fitted.value, np.nan)

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return ("sandwich-log" if self.part == "ratio" else "sandwich",)

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)] if schema.clustered else []

    def _variances(
        self, measure: Measure, statistics: Statistics, model: str
    ) -> tuple[Array, Array]:
        """The variance as the influences give it, and as it is used."""
        fitted = self._fitted(measure, statistics, model)
        if (clusters := statistics.design.clusters) is None:
            raised = toward_expected(fitted.sandwich, fitted.expected, fitted.strata.smaller)
            alone = self.part == "slope" and fitted.strata.smaller < 1 + 1e-9
            return fitted.sandwich, np.where(alone, np.nan, raised)
        units = clusters.by_class[:, _need(measure, statistics.schema).place or 0].min(axis=1)
        actual = statistics[Variance(measure), model].actual
        raised = toward_expected(fitted.sandwich, fitted.expected, units)
        return actual, actual * quotient(raised, fitted.sandwich)

    def _degrees(self, fitted: Fitted, statistics: Statistics, of_means: bool) -> Array | None:
        """Student's degrees of freedom, or None for the normal distribution.

        The level of the risks has a variance that is less sure the more uneven the weights are. At
        a stated prevalence and in a difference, it is mostly that `of_means` of each class.
        """
        schema, design = statistics.schema, statistics.design
        if schema.clustered:
            return degrees_from(design.units)
        if self.part == "slope" or not (of_means or schema.sampling):
            return None
        uneven = 1 if of_means else (1 - design.effective_rows / design.rows).clip(1e-12)
        return np.asarray(degrees_from(fitted.strata.smaller) / uneven)

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        schema, fitted = statistics.schema, self._fitted(measure, statistics, model)
        value, (name,) = self.value(measure, statistics, model), self.methods(measure, schema)
        z = bounds.critical(level, self._degrees(fitted, statistics, fitted.strata.fixed))
        variance = self._variances(measure, statistics, model)[1]
        error = np.where(bounds.has_variance(variance), z * np.sqrt(variance), np.nan)
        one_class = ~fitted.strata.weight.all(axis=0)
        reasons = np.array([None, ONE_CLASS], object)[(one_class & (value != value)).astype(int)]
        if self.part == "slope":
            faults = statistics[_need(measure, schema), model].faults.tolist()
            reasons = np.array(list(map(_why_no_slope, faults, fitted.value.tolist())), object)
        if self.part != "ratio":
            return Estimates(value, value - error, value + error, level, name, reasons=reasons)
        with np.errstate(all="ignore"):
            ends = value * np.exp(np.array([-error, error]) / value)
            if one_class.any():  # No row varies the outcome, so its share gets Wilson's interval.
                size, z = fitted.strata.weight.sum(axis=0), statistics.design.critical(level)
                shares = bounds.wilson(fitted.strata.weight[1] / size, statistics.design.units, z)
                ends = np.where(one_class, np.array(shares) * size * fitted.residual.c, ends)
        low, high = np.where(np.isfinite(value), ends, np.nan)
        return Estimates(value, low, high, level, name, reasons=reasons)

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        """By the delta method, with the variance raised as much as the two models' own are."""
        models, places = models_in(pairs)
        first, second = np.array([self.value(measure, statistics, one) for one in models])[places.T]
        own = np.array([self._variances(measure, statistics, one) for one in models])
        plain, raised = own[places].sum(axis=1).swapaxes(0, 1)
        factor = np.where(bounds.has_variance(plain), quotient(raised, plain), 1)
        variance = np.array(statistics.variances(measure, pairs)) * factor
        degrees = self._degrees(self._fitted(measure, statistics, models[0]), statistics, True)
        with np.errstate(invalid="ignore"):
            return paired.normal_test(first - second, variance, degrees, level, "paired-delta")

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        positive, logits = _forecasts(rows, _need(measure, rows.schema).place)
        each = Nodes(logits, positive, np.ones(1), rows.group, rows.groups)
        with np.errstate(all="ignore"):
            return self._fitted(measure, statistics, rows.name).influence(each)


FINITE_SLOPE = Measure(
    LineMetric("finite_slope", "Slope", ONE_CLASS, part="slope", of_finite_logits=True)
)


def _restatable(fitted: Fitted) -> Array:
    """Rows of one class cannot be restated for a prevalence."""
    return np.asarray(fitted.strata.weight.all(axis=0) | (not fitted.strata.fixed))

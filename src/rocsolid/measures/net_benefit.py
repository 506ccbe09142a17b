"""The net benefit of acting on probabilities: a row is treated when its own reaches the risk.

The registered `net_benefit` is that of a confusion matrix. Where no threshold was given, the plan
puts this one in its place, and the formula stays the same.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.arrays import defined, quotient, sums_by
from rocsolid.inference import bounds, delta, net_benefit, paired
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.counts import Counts
from rocsolid.inference.delta import CountStatistic
from rocsolid.inference.paired import Differences
from rocsolid.inference.small_samples import degrees_from
from rocsolid.inputs.numbers import flagged
from rocsolid.inputs.schema import Schema
from rocsolid.measures.count_metric import statistic_of
from rocsolid.measures.metric import NO_ROWS, Measure, Metric, Needs, models_in
from rocsolid.measures.registry import find_metric
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, RowSum, Statistics, Variance
from rocsolid.results.rule import Rule
from rocsolid.results.types import Array

_LEAST_EFFECT = 0.5  # Clusters that happen to agree are not taken at their word.


def is_cut_at_risk(schema: Schema, model: str, rule: Rule | None) -> bool:
    """Whether a model has probabilities, and no threshold was set for them."""
    is_set = rule is None or rule.source in ("given", "tuned")
    return schema.models[model].probabilities and not is_set


def at_own_risk(applied: Measure, schema: Schema, rules: Mapping[str, Rule]) -> Measure:
    """An applied measure; a net benefit cuts probabilities at its risk."""
    if applied.metric.name != _AT_RISK.name:
        return applied
    cut = any(is_cut_at_risk(schema, model, rules.get(model)) for model in schema.models)
    return applied._replace(metric=_AT_RISK) if cut else applied


def treated(scores: Array, risk: float, strict: bool, of_other_class: bool) -> Array:
    """Whether each probability reaches the risk; or whether 1 less it does."""
    return flagged(scores, round(1 - risk, 15) if of_other_class else risk, strict, of_other_class)


def _outcome(rows: ModelRows, place: int, risk: float) -> Array:
    """Whether each row is a class's tp, fp, fn or tn, as 0 to 3."""
    if rows.rule is None or not is_cut_at_risk(rows.schema, rows.name, rows.rule):
        return rows.outcome(place)
    scores, positive = rows.probabilities.values, rows.schema.positive
    own = scores[:, place] if positive is None else scores
    flags = treated(own, risk, rows.rule.strict, positive not in (None, place))
    return np.asarray(2 * (~flags).view(np.uint8) + ~rows.is_class(place))


@dataclass(frozen=True)
class CountsAtRisk(RowSum[Array]):
    """The counts when the classes at some `places` are each cut at a risk.

    Their shape is (weights then squares, the four counts, groups, places).
    """

    risk: float
    places: range

    def of(self, rows: ModelRows) -> Array:
        start = 0 if rows.group is None else 4 * rows.group
        kinds = ((start + _outcome(rows, at, self.risk), at) for at in self.places)
        sums = np.array([_both_sums(rows, kind, 4, at) for kind, at in kinds])
        return sums.transpose(1, 3, 2, 0)


def _both_sums(rows: ModelRows, kind: Array, kinds: int, place: int | None = None) -> Array:
    """The weight and the square of each group's rows of each kind, which is numbered through."""
    size, weights = kinds * rows.groups, rows.weights_for(place)
    weight, squares = sums_by(kind, weights.values, size), weights.squares
    both = [weight, weight if squares is None else sums_by(kind, squares, size)]
    return np.array(both, np.float64).reshape(2, rows.groups, kinds)


@dataclass(frozen=True)
class CountsAtPercents(RowSum[dict[CountsAtRisk, Array]]):
    """The CountsAtRisk of a single score at every whole percent, for when the rows are gone."""

    def of(self, rows: ModelRows) -> Array:
        assert rows.rule is not None
        kind = 2 * rows.probabilities.percents_reached(rows.rule.strict) + ~rows.positive
        return _both_sums(rows, kind if rows.group is None else 200 * rows.group + kind, 200)

    def finished(self, total: Any, schema: Schema, groups: int) -> dict[CountsAtRisk, Array]:
        assert schema.positive is not None
        bins = total.reshape(2, groups, 100, 2).transpose(2, 0, 3, 1)[..., None]
        counts = np.concatenate([bins[::-1].cumsum(0)[-2::-1], bins.cumsum(0)[:-1]], axis=2)
        places = range(schema.positive, schema.positive + 1)
        return {CountsAtRisk(at / 100, places): own for at, own in enumerate(counts, 1)}


def _need(measure: Measure, schema: Schema) -> CountsAtRisk:
    places = range(len(schema.labels))
    if not measure.average:
        places = places[schema.labels.index(measure.label) :][:1]
    return CountsAtRisk(measure.options["risk"], places)


class NetBenefitAtRisk(Metric):
    """It is given measures that the registered metric has applied."""

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [_need(measure, schema)]

    def _sums(
        self, measure: Measure, statistics: Statistics, model: str
    ) -> tuple[CountStatistic, Counts, Counts]:
        """The formula, and the counts and squares of every class. Those not asked for are 0."""
        schema, need = statistics.schema, _need(measure, statistics.schema)
        sums = np.zeros((2, 4, len(statistics.design.rows), len(schema.labels)))
        sums[..., need.places] = statistics[need, model]
        formula = statistic_of(measure._replace(metric=find_metric(self.name)), schema)
        return formula, Counts(*sums[0]), Counts(*sums[1])

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        formula, counts, _ = self._sums(measure, statistics, model)
        return formula.of(counts)

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return ("delta",) if measure.average else ("mover-wilson",)

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)] if schema.clustered or measure.average else []

    def _one_row(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        """The variance of one more typical row that is treated wrongly, or wrongly not."""
        formula, counts, squares = self._sums(measure, statistics, model)
        tp, fp, fn, tn = delta.gradient(formula, counts)
        pos = defined(quotient(squares.positives, counts.positives))
        neg = defined(quotient(squares.negatives, counts.negatives))
        return np.asarray(np.maximum(abs(tp - fn) * pos, abs(tn - fp) * neg).max(axis=1) ** 2)

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        schema, (formula, counts, squares) = (
            statistics.schema,
            self._sums(measure, statistics, model),
        )
        value, z = formula.of(counts), bounds.critical(level, _degrees(statistics))
        if measure.average:
            variance = statistics[Variance(measure), model].actual
            error = z * np.sqrt(variance + self._one_row(measure, statistics, model))
            return Estimates(value, value - error, value + error, level, "delta")
        if schema.clustered:
            actual, by_row = statistics[Variance(measure), model]
            effect = np.where(bounds.has_variance(by_row), quotient(actual, by_row), 1)
            z = z * np.sqrt(effect.clip(_LEAST_EFFECT))
        place, prevalence = schema.labels.index(measure.label), schema.prevalence
        if prevalence is not None and place != schema.positive:
            prevalence = 1 - prevalence
        counts, squares = (Counts(*np.array(own)[..., place]) for own in (counts, squares))
        below, above = net_benefit.arms(counts, squares, measure.options["risk"], prevalence, z)
        return Estimates(value, value - below, value + above, level, "mover-wilson")

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        """By the delta method. Two models may disagree on next to no row, so each gets one more."""
        models, places = models_in(pairs)
        first, second = np.array([self.value(measure, statistics, one) for one in models])[places.T]
        unseen = np.array([self._one_row(measure, statistics, one) for one in models])
        variance = np.array(statistics.variances(measure, pairs)) + unseen[places].sum(axis=1)
        degrees = _degrees(statistics)
        return paired.normal_test(first - second, variance, degrees, level, "paired-delta")

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        formula, counts, _ = self._sums(measure, statistics, rows.name)
        gradient, need = delta.gradient(formula, counts), _need(measure, rows.schema)
        group = 0 if rows.group is None else rows.group
        each = (
            rows.only(gradient[_outcome(rows, at, need.risk), group, at], at) for at in need.places
        )
        return np.asarray(sum(each))


def _degrees(statistics: Statistics) -> Array | None:
    return degrees_from(statistics.design.units) if statistics.schema.clustered else None


_AT_RISK = NetBenefitAtRisk(
    "net_benefit", "Net benefit at risk {risk:g}", NO_ROWS, reads="probabilities", low=-np.inf
)

"""Hand and Till's AUC, without a loop over the pairs of classes.

A class's mean AUC against each other class is one AUC, in which every class is scaled to the same
weight. So each class needs one scan, not one for each pair.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.areas import AUC, AreaSums, segment_areas
from rocsolid._core.arrays import defined, quotient, sums_by
from rocsolid.inputs.schema import Schema
from rocsolid.measures.area_metric import AreaMetric, class_mean
from rocsolid.measures.metric import Measure, Metric, Needs
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Areas, Need, RowInfluences, RowSum, Statistics, Variance
from rocsolid.results.errors import check_choice
from rocsolid.results.types import Array


def balanced_weights(codes: Array, weight: Array | None, support: Array) -> Array:
    """The weights that make each (group, class), which `codes` number, weigh 1."""
    inverse = np.where(support > 0, quotient(1, support), 0).take(codes)
    return inverse if weight is None else inverse * weight


def effect_terms(sums: AreaSums) -> tuple[Array, Array]:
    """The centre and the scale that make placement values effects on a class's balanced AUC."""
    centre, scale = np.zeros((2, len(sums.whole), 2, 2))
    scale[..., AUC] = np.where(np.isnan(sums.values[:, AUC, None]), 0, quotient(-1, sums.whole))
    return centre, scale


@dataclass(frozen=True)
class EffectSums(RowSum[Array]):
    """The rows' effects on the classes' balanced AUCs, summed by (group, true class)."""

    def requires(self, schema: Schema) -> Iterable[Need[Any]]:
        return [RowInfluences("one-vs-one")]

    def of(self, rows: ModelRows) -> Array:
        effects, weight = _effects(rows), rows.weights.values
        size = rows.groups * len(rows.schema.labels)
        return sums_by(rows.group_and_truth, effects if weight is None else weight * effects, size)


def _effects(rows: ModelRows) -> Array:
    summed = rows.influences["one-vs-one"].summed
    assert summed is not None
    return summed[rows.at, 0, AUC]


def _mean_over_pairs(balanced: Array, plain: Array | None, support: Array) -> Array:
    """The AUC from each class's balanced one; given its `plain` one too, the weighted AUC.

    There a pair counts by the rows of both its classes. The other classes' rows give the plain
    AUC of a class, and its own rows give the balanced one, once for each other class.
    """
    if plain is None:
        return class_mean(balanced, support, "macro")
    others = support.sum(axis=1, keepdims=True) - support
    own = support * ((support > 0).sum(axis=1, keepdims=True) - 1.0)
    return class_mean(
        quotient(others * plain + own * balanced, others + own), others + own, "weighted"
    )


class OneVsOne(AreaMetric):
    """The mean, over pairs of classes, of how well each of the two classes' scores parts them."""

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        Metric.applied(self, measure, schema, model)
        check_choice("average", measure.average or "macro", ("macro", "weighted"))
        return measure._replace(average=measure.average or "macro")

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Areas("one-vs-one"), Areas("one-vs-rest")]

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        support = statistics.design.support
        balanced, plain = (
            statistics[areas, model].values[:, AUC].reshape(support.shape)
            for areas in (Areas("one-vs-one"), Areas("one-vs-rest"))
        )
        return _mean_over_pairs(balanced, plain if measure.average == "weighted" else None, support)

    def exact_range(self, measure: Measure, statistics: Statistics, model: str) -> None:
        return None

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return () if measure.average == "weighted" else super().methods(measure, schema)

    def _variance(self, measure: Measure) -> Variance:
        return Variance(measure) if measure.average else super()._variance(measure)

    def influence_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [EffectSums(), RowInfluences("one-vs-one")]

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        support, codes = statistics.design.support, rows.group_and_truth
        means = defined(quotient(statistics[EffectSums(), rows.name], support.ravel()))
        scale = balanced_weights(codes, None, support) / rows.at_rows((support > 0).sum(axis=1))
        return np.asarray((_effects(rows) - means.take(codes)) * scale)

    def replicator(self, measure: Measure, rows: ModelRows) -> Callable[[Array], Any]:
        placed, classes = rows.placed(), len(rows.schema.labels)

        def aucs(weight: Array) -> Array:
            return segment_areas(placed.count(weight))[0][None, :, AUC]

        def replicate(weight: Array) -> Any:
            support = sums_by(rows.truth, weight, classes)[None] * 1.0
            balanced = aucs(balanced_weights(rows.truth, weight, support))
            plain = aucs(weight) if measure.average == "weighted" else None
            return _mean_over_pairs(balanced, plain, support)[0]

        return replicate

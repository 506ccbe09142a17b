"""Stages 1 and 5: the passes over the rows as they lie."""

import operator
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import sums_by
from rocsolid._core.weights import Weights
from rocsolid.evaluation.ordering import Influences
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.units import CLUSTER_COUNT, ByCluster, Terms, Units, add_up
from rocsolid.inference.design import Clusters, Design, effective_size
from rocsolid.inference.gaps import trusted_correlation
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure, models_in
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import (
    Additive,
    CellCovariance,
    KeptInfluence,
    Need,
    Pair,
    SliceCorrelation,
    Statistics,
    Subject,
    Variance,
    Variances,
)
from rocsolid.results.rule import Rule
from rocsolid.results.types import Array

Wants: TypeAlias = Mapping[Need[Any], Sequence[Subject]]
_WIDEST_BLOCK = 128  # A block of class scores shrinks with the classes, but only so far.


def _block_width(schema: Schema, groups: int) -> float:
    """What a row costs in a block. With many slices a block's sums are large, so it grows."""
    return min(schema.score_columns, _WIDEST_BLOCK) / (1 + groups / 1000)


def survey(
    predictions: Partitions[Predictions], schema: Schema, by: str | None, answering: str | None
) -> Design:
    """How the rows of each slice were sampled: all, or those that one model is `answering`."""
    groups, classes = schema.groups(by), len(schema.labels)
    model = answering or next(iter(schema.models))
    scored = any(one.scored for one in schema.models.values())
    places = (range(classes) if schema.positive is None else [schema.positive]) if scored else ()

    def work(units: Units) -> Terms:
        def of_block(at: slice) -> list[Array]:
            rows = ModelRows(units.rows, model, by=by, at=at)
            return _class_sums(rows, rows.weights if answering else rows.sampled)

        blocks = threads.in_blocks(of_block, len(units.rows), 1 / (2 + groups * classes / 1000))
        yield from enumerate(sum(own[1:], own[0]) for own in zip(*blocks, strict=True))
        if schema.clustered:
            rows = ModelRows(units.rows, model, by=by)
            weights = rows.weights if answering else rows.sampled
            yield "all", ByCluster(units.cluster_weights(np.zeros(1, np.uint8), 1, weights))
            for place in places:
                negative = ~rows.is_class(place)
                own = rows.weights_for(place) if schema.multilabel else weights
                yield ("squares", place), ByCluster(units.cluster_weights(negative, 2, own))
                sides = negative if rows.group is None else 2 * rows.group + negative
                yield ("sums", place), sums_by(sides, own.values, 2 * groups)

    found = add_up(predictions, by, schema.clustered, work)
    rows, weight, square, support, support_square, not_one = (found[at] for at in range(6))
    one_each = schema.multilabel and not not_one
    design = Design(rows, weight, square, support, support_square, one_each, None, found.get(6))
    if not schema.clustered:
        return design
    by_class = np.empty((groups, len(places), 2))
    for at, place in enumerate(places):
        squares = found["squares", place].diagonal(axis1=1, axis2=2)
        by_class[:, at] = effective_size(found["sums", place].reshape(-1, 2), squares)
    effective = effective_size(weight, found["all"][:, 0, 0])
    return design._replace(clusters=Clusters(found[CLUSTER_COUNT], effective, by_class))


def _class_sums(rows: ModelRows, weights: Weights) -> list[Array]:
    """A block's part in the first five fields of a Design, its rows of other than one label, and
    then any part in the field `labelled`."""
    groups, multilabel = rows.groups, rows.schema.multilabel
    group = np.zeros(len(rows.truth), np.uint8) if rows.group is None else rows.group

    def by_label(cells: Array, weight: Array | None) -> Array:
        own = (marked if weight is None else marked * weight for marked in cells.T)
        return np.stack([sums_by(group, column, groups) for column in own], axis=1)

    def add(weight: Array | None) -> tuple[Array, Array]:
        if not multilabel:
            support = sums_by(rows.group_and_truth, weight, groups * len(rows.schema.labels))
            return support.reshape(groups, -1).sum(axis=1), support.reshape(groups, -1)
        return sums_by(group, weight, groups), by_label(rows.truth, weight)

    weight, support = add(weights.values)
    square, support_square = add(weights.squares) if weights.sampling else (weight, support)
    answered = rows.output.counted if weights is not rows.sampled else None
    count = sums_by(group, answered, groups) if weights.sampling else weight
    not_one = np.count_nonzero(rows.truth.sum(axis=1) != 1) if multilabel else 0
    labelled = [] if rows.labelled is None else [by_label(rows.labelled, weights.values)]
    return [count, weight, square, support, support_square, np.asarray(not_one), *labelled]


class _Models(dict[str, ModelRows]):
    """Each model's view of some rows, made when it is first asked for."""

    def __init__(
        self,
        rows: Predictions,
        influences: Influences,
        rules: Mapping[str, Rule],
        by: str | None,
        at: slice = slice(None),
    ) -> None:
        self._given = rows, influences, rules, by, at

    def __missing__(self, model: str) -> ModelRows:
        rows, influences, rules, by, at = self._given
        own = {one.scheme: values for one, values in influences.items() if one.model == model}
        return self.setdefault(model, ModelRows(rows, model, rules.get(model), by, at, own))


def reduce_rows(
    predictions: Partitions[Predictions],
    influences: Partitions[Influences],
    wants: Wants,
    rules: Mapping[str, Rule],
    by: str | None,
    statistics: Statistics,
) -> None:
    """Add the statistics that add up over rows."""
    schema, groups = statistics.schema, statistics.schema.groups(by)
    asked: list[tuple[Any, Subject]] = [
        (need, one) for need, own in wants.items() if isinstance(need, Additive) for one in own
    ]
    ready: list[tuple[Any, Subject]] = [(need.given(statistics, one), one) for need, one in asked]

    def merged(parts: Sequence[list[Any]]) -> list[Any]:
        columns = zip(asked, zip(*parts, strict=True), strict=True)
        return parts[0] if len(parts) == 1 else [need.merged(own) for (need, _), own in columns]

    def of_partition(rows: Predictions, own: Influences) -> list[Any]:
        def of_block(at: slice) -> list[Any]:
            models = _Models(rows, own, rules, by, at)
            return [
                need.of(models[one])
                if isinstance(one, str)
                else need.of(*map(models.__getitem__, one))
                for need, one in ready
            ]

        return threads.reduced(of_block, merged, len(rows), _block_width(schema, groups))

    totals = predictions.reduce(of_partition, merged, influences) if asked else []
    for (need, subject), total in zip(asked, totals, strict=True):
        statistics[need, subject] = need.finished(total, schema, groups)


def square_influences(
    predictions: Partitions[Predictions],
    influences: Partitions[Influences],
    wants: Wants,
    rules: Mapping[str, Rule],
    by: str | None,
    statistics: Statistics,
) -> None:
    """Add the variances that need each row's influence, which is known once the sums are."""
    schema, factor = statistics.schema, statistics.design.few_clusters_factor
    variances = {need: _apart(own) for need, own in wants.items() if isinstance(need, Variance)}
    covariances = _apart(wants.get(CellCovariance(), ()))[0]
    across = [
        (n, str(m)) for n, own in wants.items() if isinstance(n, SliceCorrelation) for m in own
    ]
    places = range(len(schema.labels) + 1)

    def work(units: Units, own: Influences) -> Terms:
        models = _Models(units.rows, own, rules, by)
        for need, (single, pairs) in variances.items():
            yield from _squares(units, models, need, single, pairs, statistics)
        for model, place in ((model, place) for model in covariances for place in places):
            rows = models[model]
            of_class = place < places[-1]
            kind = rows.outcome(place) if of_class else rows.rightness()
            weights = rows.weights_for(place if of_class else None)
            yield (model, place), ByCluster(units.cluster_weights(kind, 4, weights))
        for key in across:
            influence = _influence(key[0].measure, models[key[1]], statistics)
            yield key, ByCluster(units.cluster_sums(influence)[None], across=True)

    if not (variances or covariances or across):
        return
    found = add_up(predictions, by, schema.clustered, work, influences)
    for key in across:
        statistics[key] = trusted_correlation(found[key])
    for model in covariances:
        statistics[CellCovariance(), model] = np.stack([found[model, at] for at in places], axis=1)
    for need, (single, pairs) in variances.items():
        for model in single:
            by_row = found[need, model, "rows"]
            actual = found[need, model][:, 0, 0] * factor if schema.clustered else by_row
            statistics[need, model] = Variances(actual, by_row)
        if pairs:
            each = (Variances(own, own) for own in found[need] * factor)
            statistics.sums.setdefault(need, {}).update(zip(pairs, each, strict=True))


def keep_influences(
    predictions: Partitions[Predictions],
    influences: Partitions[Influences],
    wants: Wants,
    rules: Mapping[str, Rule],
    by: str | None,
    statistics: Statistics,
) -> None:
    """Leave beside the rows the influences that are wanted whole."""
    asked = [(n, str(m)) for n, own in wants.items() if isinstance(n, KeptInfluence) for m in own]
    if not asked:
        return
    sums = replace(statistics, sums=dict(statistics.sums))  # Partitions cannot go to a worker.

    def work(rows: Predictions, own: Influences) -> list[Array]:
        models = _Models(rows, own, rules, by)
        return [_influence(need.measure, models[model], sums) for need, model in asked]

    kept = predictions.map(work, influences).persist()
    for at, key in enumerate(asked):
        statistics[key] = kept.map(operator.itemgetter(at))


def _influence(
    measure: Measure, rows: ModelRows, statistics: Statistics, paired: bool = True
) -> Array:
    metric, own = measure.metric, statistics.of(rows.name, measure)
    found = (metric.paired_influence if paired else metric.influence)(measure, rows, own)
    return (
        found if (counted := metric.counted(measure, rows)) is None else np.where(counted, found, 0)
    )


def _apart(subjects: Sequence[Subject]) -> tuple[list[str], list[Pair]]:
    models = [one for one in subjects if isinstance(one, str)]
    return models, [one for one in subjects if not isinstance(one, str)]


def _squares(
    units: Units,
    models: _Models,
    need: Variance,
    single: Sequence[str],
    pairs: Sequence[Pair],
    statistics: Statistics,
) -> Iterator[tuple[Hashable, Array | ByCluster]]:
    measure, clustered = need.measure, statistics.schema.clustered
    for model in single:
        influence = _influence(measure, models[model], statistics, paired=False)
        yield (need, model, "rows"), units.squared_gaps(influence)
        if clustered:
            yield (need, model), ByCluster(units.cluster_sums(influence)[None])
    if pairs:
        names, places = models_in(pairs)
        each = (_influence(measure, models[one], statistics) for one in names)
        yield need, units.paired(each, places)

"""Part the rows at random into those to search and those to confirm on."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rocsolid._core.arrays import mixed
from rocsolid._core.weights import Weights
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import DistributedRows, PartitionedRows, RowsInMemory
from rocsolid.inference.bootstrap import generator
from rocsolid.inputs.features import Binned
from rocsolid.inputs.predictions import Predictions, joined_column, joined_outputs
from rocsolid.inputs.schema import Schema
from rocsolid.results.types import Array

MOST_SEARCHED = 1 << 20  # More rows would place an edge no better.


class Split(NamedTuple):
    """A cluster is whole in one part. A row that stands for many is in both, each time by lot."""

    share: float
    seed: int

    @classmethod
    def of(cls, evaluation: Evaluation, rows: Partitions[Predictions]) -> "Split":
        """Half the rows are searched, or as many as fit."""
        width = evaluation.schema.score_columns * len(evaluation.schema.models)
        most = MOST_SEARCHED
        if not isinstance(evaluation.source, RowsInMemory):
            most = min(most, max(rows.executor.block // width, 2000))
        seed = int(generator(evaluation.options.rng).integers(1 << 62))
        return cls(min(0.5, most / sum(rows.collect(len))), seed)

    def part(self, rows: Predictions, searched: bool) -> Predictions | None:
        """A partition's rows of one part."""
        assert rows.binned is not None
        units = rows.cluster if rows.binned.cluster_hashes is None else rows.binned.cluster_hashes
        positions, weights = rows.table_positions(), rows.weights
        numbers = (positions if units is None else units).astype(np.uint64)
        draws = mixed(mixed(numbers + np.uint64(self.seed)))
        if units is None and weights.values is not None and not weights.sampling:
            from scipy.stats import binom

            counts = binom.ppf(((draws >> np.uint64(12)) + 0.5) / 2**52, weights.values, self.share)
            weights = Weights(counts if searched else weights.values - counts)
            kept = np.flatnonzero(weights.values)  # type: ignore[arg-type]
        else:
            kept = np.flatnonzero((draws < np.uint64(self.share * 2**64)) == searched)
        return some(replace(rows, weights=weights), kept) if len(kept) else None

    def searched(self, rows: Partitions[Predictions]) -> Predictions | None:
        """All the rows to search, in this process."""
        parts = rows.collect(partial(self.part, searched=True))
        return _joined(parts) if parts else None


def some(rows: Predictions, kept: Array) -> Predictions:
    """Some rows with their bins. Clusters keep their numbers."""
    own = replace(rows, cluster=None).take(kept)
    cluster = None if rows.cluster is None else rows.cluster[kept]
    return replace(own, cluster=cluster, binned=rows.binned and rows.binned.take(kept))


def _joined(parts: Sequence[Predictions]) -> Predictions:
    first = parts[0]
    if len(parts) == 1:
        return first
    codes = zip(*(own.binned.codes for own in parts if own.binned), strict=True)
    return Predictions(
        first.schema,
        np.concatenate([own.truth for own in parts]),
        joined_outputs([own.outputs for own in parts]),
        first.weights._replace(values=joined_column([own.weights.values for own in parts])),
        joined_column([own.cluster for own in parts]),
        binned=Binned(tuple(map(np.concatenate, codes))),
    )


def like(
    evaluation: Evaluation, rows: Predictions | Partitions[Predictions], schema: Schema
) -> Evaluation:
    """An Evaluation of other rows or slices, at the same thresholds."""
    source: PartitionedRows
    if isinstance(rows, Predictions) or isinstance(evaluation.source, RowsInMemory):
        own = rows if isinstance(rows, Predictions) else rows.at(0)
        source = RowsInMemory(_dense(replace(own, schema=schema)))
    else:
        parts = rows.map(_dense) if rows.count == 1 else rows
        parts = parts.map(partial(replace, schema=schema)).persist()
        source = DistributedRows(parts, None, schema, sum(parts.collect(len)))
    found = Evaluation(source, evaluation.options)
    found.rules.update(evaluation.rules)
    return found


def _dense(rows: Predictions) -> Predictions:
    """In a lone partition the clusters' numbers may have no gaps."""
    if rows.cluster is None:
        return rows
    return replace(rows, cluster=np.unique(rows.cluster, return_inverse=True)[1])

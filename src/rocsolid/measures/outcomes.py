"""The sums of true and predicted classes, for one model and for pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import sums_by
from rocsolid._core.counting import Cells, count_pairs, pair_codes
from rocsolid._core.weights import Weights
from rocsolid.inference import paired
from rocsolid.inference.counts import Counts, Outcomes
from rocsolid.inference.delta import outcome_influence
from rocsolid.inputs.schema import Schema
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, PairSum, RowSum, Statistics
from rocsolid.results.types import Array


@dataclass(frozen=True)
class OutcomeSums(RowSum[Outcomes]):
    """The confusion matrix of each slice."""

    def of(self, rows: ModelRows) -> Cells | Array:
        classes, weights = len(rows.schema.labels), rows.weights
        if not rows.schema.multilabel:
            shape = rows.groups * classes, len(rows.schema.answers)
            return count_pairs(rows.group_and_truth, rows.predicted, shape, weights)
        columns = [weights.values, weights.squares] if weights.sampling else [weights.values]
        return np.array([_label_counts_by_group(rows, weight) for weight in columns])

    def merged(self, parts: Sequence[Any]) -> Any:
        return Cells.merged(parts) if isinstance(parts[0], Cells) else super().merged(parts)

    def finished(self, total: Any, schema: Schema, groups: int) -> Outcomes:
        if schema.multilabel:
            return Outcomes(Counts(*total[0]), Counts(*total[-1]), None)
        return Outcomes.of_cells(total, len(schema.labels), groups, schema.sampling)


OUTCOMES = OutcomeSums()


def label_counts(
    truth: Array, predicted: Array, weight: Array | None, labelled: Array | None = None
) -> Counts:
    """The four counts of each column of two boolean matrices, False where not `labelled`."""

    def count(at: slice) -> Array:
        true, flagged = truth[at], predicted[at]
        neither = ~(true | flagged) if labelled is None else labelled[at] & ~(true | flagged)
        cells = (true & flagged, flagged & ~true, true & ~flagged, neither)
        if weight is None:
            return np.array([np.count_nonzero(cell, axis=0) for cell in cells])
        return np.array([np.einsum("i,ij->j", weight[at], cell) for cell in cells])

    return Counts(*np.add.reduce(threads.in_blocks(count, len(truth), truth.shape[1] / 4)))


def _label_counts_by_group(rows: ModelRows, weight: Array | None) -> Array:
    if rows.group is None:
        return np.array(label_counts(rows.truth, rows.predicted, weight, rows.labelled))[:, None]
    labels, start = rows.truth.shape[1], 4 * rows.group
    by_label = [
        sums_by(
            start + rows.outcome(at),
            Weights(weight).only(rows.counted_for(at)).values,
            4 * rows.groups,
        )
        for at in range(labels)
    ]
    return np.reshape(by_label, (labels, -1, 4)).T


def restated(counts: Counts, schema: Schema) -> Counts:
    """The counts of both classes at the schema's prevalence, if it has one."""
    if schema.prevalence is None:
        return counts
    shares = np.where(np.arange(2) == schema.positive, schema.prevalence, 1 - schema.prevalence)
    with np.errstate(all="ignore"):
        return counts.at_prevalence(shares)


@dataclass(frozen=True)
class JointOutcomes(PairSum[Cells]):
    """A pair's rows by group and true class, and by the two predicted classes."""

    def of(self, first: ModelRows, second: ModelRows) -> Cells:
        answers = len(first.schema.answers)
        both = pair_codes(first.predicted, second.predicted, (answers, answers))
        shape = first.groups * len(first.schema.labels), answers**2
        return count_pairs(first.group_and_truth, both, shape, first.weights)

    def merged(self, parts: Sequence[Cells]) -> Cells:
        return Cells.merged(parts)


class JointCells:
    """The JointOutcomes of many pairs as one list of cells."""

    def __init__(self, statistics: Statistics, pairs: Sequence[Pair]) -> None:
        found = statistics.sums[JointOutcomes()]
        parts: list[Cells] = [found[pair] for pair in pairs]
        self._classes, self._groups = len(statistics.schema.labels), len(statistics.design.rows)
        self._cells = Cells(*map(np.concatenate, zip(*parts, strict=True)))
        self._pair = np.arange(len(pairs)).repeat([len(part.first) for part in parts])
        self._predicted = np.divmod(self._cells.second, len(statistics.schema.answers))
        self._pairs = len(pairs)

    def _sums(self, values: Array) -> Array:
        place = self._pair * self._groups + self._cells.first // self._classes
        return sums_by(place, values, self._pairs * self._groups).reshape(self._pairs, -1) * 1.0

    def mcnemar(self, level: float) -> paired.Differences:
        """The test of the difference in accuracy."""
        first, second = (one == self._cells.first % self._classes for one in self._predicted)
        only_first, only_second, rows = (
            self._sums(self._cells.weight * chosen)
            for chosen in (first & ~second, second & ~first, True)
        )
        return paired.mcnemar(only_first, only_second, rows, level)

    def variance(self, gradient: Array, places: Array) -> Array:
        """The variance of each difference, given the gradient by (model and group, class)."""
        first, second = (
            outcome_influence(gradient, start[self._pair] + self._cells.first, predicted)
            for start, predicted in zip(
                places.T * self._groups * self._classes, self._predicted, strict=True
            )
        )
        return self._sums(self._cells.square * (first - second) ** 2)

"""Stages 2 and 4 in memory: put scores in order, and hand influences back to their rows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from rocsolid._core.arrays import code_type
from rocsolid._core.cells import Ranges
from rocsolid._core.keys import Scores
from rocsolid._core.placed_scores import PlacedScores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.evaluation.partitions import Partitions
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.one_vs_one import balanced_weights
from rocsolid.measures.rows import AreaInfluences, ModelRows
from rocsolid.measures.statistics import Scheme
from rocsolid.results.types import Array


class Binarization(NamedTuple):
    """A model's scores as binary problems: one for each slice, or for each slice and class."""

    model: str
    scheme: Scheme

    @property
    def order(self) -> "Binarization":
        """The one that it shares its order with. One-vs-one and prices only reweigh the rows."""
        return self if self.scheme == "micro" else Binarization(self.model, "one-vs-rest")


class SortedPart(NamedTuple):
    """Consecutive ranges of some binarizations.

    Attributes:
        senders: Where the rows came in pieces, each piece's partition and size.
    """

    number: int
    ranges: dict[Binarization, Ranges]
    senders: Sequence[tuple[int, int]] = ()


class ToSort(NamedTuple):
    """What to put in order.

    Attributes:
        traced, with_scores: Those whose influences go back to the rows, and those whose
            thresholds are read.
        support: The weight of each (slice, true class).
    """

    binarizations: Sequence[Binarization]
    traced: Collection[Binarization]
    with_scores: Collection[Binarization]
    by: str | None
    support: Array

    @property
    def orders(self) -> list[Binarization]:
        """The binarizations that each take a sort."""
        return list(dict.fromkeys(one.order for one in self.binarizations))

    def reweighting(self, order: Binarization) -> Binarization | None:
        """The binarization that gives an order a second weight, if one is wanted."""
        return next((one for one in self.binarizations if one.order == order != one), None)

    def is_traced(self, order: Binarization) -> bool:
        """Whether any influences go back from an order."""
        return any(one.order == order for one in self.traced)


# Given a part, one of its binarizations and the number of a range: each cell's influences.
CellValues: TypeAlias = Callable[[SortedPart, Binarization, int], Array]
Influences: TypeAlias = Mapping[Binarization, AreaInfluences]


class Ordering(Protocol):
    """The only fork of the pipeline."""

    parts: Partitions[SortedPart]

    def returned(self, values: CellValues) -> Partitions[Influences]:
        """The traced influences of each partition's rows. The parts are of no use afterwards."""


class Entries(NamedTuple):
    """A binarization's rows, one for each score. Each may stand for several that tie.

    Attributes:
        second: A second weight: for the one-vs-one AUC, or the cost of an error.
    """

    positive: Array
    scores: Array
    group: Array | None
    weights: Weights
    second: Array | None

    @classmethod
    def of(cls, rows: ModelRows, order: Binarization, wanted: ToSort) -> "Entries":
        """A partition's entries, row after row."""
        width, group, second = rows.schema.score_columns, rows.group, None
        if width > 1 and order.scheme != "micro":
            count = rows.groups * width
            codes = np.arange(count, dtype=code_type(count)).reshape(-1, width)
            group = np.tile(codes[0], len(rows.truth)) if group is None else codes[group].ravel()
        elif width > 1 and group is not None:
            group = group.repeat(width)
        if other := wanted.reweighting(order):
            second = _second_weights(rows, other, wanted).repeat(width)
        scores, weights = rows.scores.values.reshape(-1), rows.weights.repeated(width)
        positive = rows.positive.reshape(-1)
        if rows.output.counted is not None:
            # So that no group is empty, what does not count stays: last, negative and weightless.
            counted, (_, low, high) = rows.output.counted.reshape(-1), rows.scores
            last = scores.dtype.type(high if rows.lower_is_positive else low)
            positive, scores = positive & counted, np.where(counted, scores, last)
            weights = weights.only(counted)
        return cls(positive, scores, group, weights, second)

    def sorted(
        self, order: Binarization, wanted: ToSort, scores: Scores, lower_is_positive: bool
    ) -> dict[Binarization, Ranges]:
        """The ranges of an order, and of its second weighting. `scores` gives the limits."""
        found = SortedScores.of(
            self.positive,
            scores._replace(values=self.scores),
            lower_is_positive,
            self.weights,
            self.group,
            numbered=wanted.is_traced(order) or self.second is not None,
        )
        return _both_weightings(found, order, wanted, self.second)


def _second_weights(rows: ModelRows, one: Binarization, wanted: ToSort) -> Array:
    if one.scheme == "priced":
        assert rows.partition.prices is not None
        return rows.partition.prices.at_stake(rows.positive.reshape(-1), rows.weights)
    return balanced_weights(rows.group_and_truth, rows.weights.values, wanted.support)


def _both_weightings(
    found: Ranges, order: Binarization, wanted: ToSort, second: Array | None
) -> dict[Binarization, Ranges]:
    other = wanted.reweighting(order)
    return {order: found} | (
        {} if other is None or second is None else {other: found.reweighted(second)}
    )


def of_entries(values: Array, rows: Predictions, model: str, wanted: ToSort) -> AreaInfluences:
    """The influences of a partition's rows, from those of a model's entries."""
    if (counted := rows.outputs[model].counted) is not None:
        values[~counted.reshape(-1)] = 0
    by_class, group = values.reshape(len(rows), -1, 2), rows.group(wanted.by)
    if rows.schema.positive is not None:
        return AreaInfluences(lambda place: values)
    summed = np.zeros((len(rows), 2, 2))
    for place, support in enumerate(wanted.support.T):
        summed[:, 0] += by_class[:, place]
        summed[:, 1] += by_class[:, place] * (support if group is None else support[group, None])
    return AreaInfluences(lambda place: by_class[:, place], summed)


class LocalOrdering:
    """Rows that are all in one partition. Ranges are then views of one sorted array."""

    def __init__(self, predictions: Partitions[Predictions], wanted: ToSort) -> None:
        self._predictions, self._wanted = predictions, wanted
        self.parts = predictions.map(self._part).persist()

    def _part(self, predictions: Predictions) -> SortedPart:
        wanted, ranges = self._wanted, dict[Binarization, Ranges]()
        for order in wanted.orders:
            rows = ModelRows(predictions, order.model, by=wanted.by)
            many = rows.schema.positive is None and order not in wanted.with_scores
            if many and rows.has_few_positives:
                other = wanted.reweighting(order)
                second = _second_weights(rows, other, wanted) if other else None
                placed = rows.placed(pooled=order.scheme == "micro")
                ranges |= _both_weightings(placed, order, wanted, second)
            else:
                entries = Entries.of(rows, order, wanted)
                ranges |= entries.sorted(order, wanted, rows.scores, rows.lower_is_positive)
        return SortedPart(0, ranges)

    def returned(self, values: CellValues) -> Partitions[Influences]:
        """The traced influences. Each order is let go of as soon as it has been used."""

        def of_rows(part: SortedPart, rows: Predictions) -> Influences:
            found = {}
            for one in self._wanted.traced:
                own = partial(values, part, one)
                found[one] = self._influences(part.ranges[one], own, rows, one.model)
                del part.ranges[one]
            part.ranges.clear()
            return found

        return self.parts.map(of_rows, self._predictions).persist()

    def _influences(
        self, ranges: Ranges, values: Callable[[int], Array], rows: Predictions, model: str
    ) -> AreaInfluences:
        if isinstance(ranges, PlacedScores):
            table, support = values(0), np.ascontiguousarray(self._wanted.support, np.float64)
            return AreaInfluences(partial(ranges.of_column, table), ranges.summed(table, support))
        assert isinstance(ranges, SortedScores)
        return of_entries(ranges.by_row(values), rows, model, self._wanted)

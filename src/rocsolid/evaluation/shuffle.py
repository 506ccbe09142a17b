"""Stages 2 and 4 for many partitions: send rows to ranges of scores, and influences back.

Rows are ordered by group, then from the most positive score down. Each partition first makes one
entry of its rows that tie and have the same class: however long a tie is, its part of the order
then gets at most two entries from a partition.
"""

import bisect
import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from rocsolid._core.arrays import sums_by
from rocsolid._core.keys import Scores, order_rows
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.evaluation.ordering import (
    Binarization,
    CellValues,
    Entries,
    Influences,
    SortedPart,
    ToSort,
    of_entries,
)
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.inputs.predictions import Predictions
from rocsolid.inputs.schema import Schema
from rocsolid.measures.rows import ModelRows
from rocsolid.results.types import Array

_SAMPLED = 128  # Entries drawn for each part, to place the bounds. Parts then vary by about 9%.
Key: TypeAlias = tuple[int, Any]  # A group, and a score that is negated if high scores come first.
Bounds: TypeAlias = Mapping[Binarization, list[Key]]  # The first key of each part but the first.
Numbers: TypeAlias = Mapping[Binarization, Array]  # For each order, the entry of each score.


class ShuffledOrdering:
    """Each order of `size` rows is cut into parts that fit a task."""

    def __init__(
        self, predictions: Partitions[Predictions], wanted: ToSort, schema: Schema, size: int
    ) -> None:
        self._predictions, self._wanted = predictions, wanted
        bounds = _bounds(predictions, wanted, size * schema.score_columns)
        self._numbers = predictions.map(partial(_entry_numbers, wanted))
        if wanted.traced:
            self._numbers = self._numbers.persist()
        orders = [order for order, own in bounds.items() for _ in range(len(own) + 1)]
        inboxes = predictions.shuffle(partial(_split, wanted, bounds), len(orders), self._numbers)
        self.parts = inboxes.map(partial(_part, wanted, schema, orders), inboxes.numbers).persist()

    def returned(self, values: CellValues) -> Partitions[Influences]:
        """The traced influences of each partition's rows."""
        send = partial(_sent_back, self._wanted, values)
        inboxes = self.parts.shuffle(send, self._predictions.count)
        return self._predictions.map(partial(_received, self._wanted), inboxes, self._numbers)


def _entries(rows: Predictions, order: Binarization, wanted: ToSort) -> tuple[Entries, bool]:
    own = ModelRows(rows, order.model, by=wanted.by)
    return Entries.of(own, order, wanted), own.lower_is_positive


def _key(entries: Entries, lower_is_positive: bool, at: int) -> Key:
    group, score = 0 if entries.group is None else int(entries.group[at]), entries.scores[at].item()
    return group, score if lower_is_positive else -score


def _bounds(predictions: Partitions[Predictions], wanted: ToSort, size: int) -> Bounds:
    """The sample is random, so sorted or periodic rows cannot mislead it. It decides only how even
    the parts are."""
    parts = -(-size // predictions.executor.block)
    if parts == 1:
        return {order: [] for order in wanted.orders}

    def draw(rows: Predictions, number: int) -> list[list[Key]]:
        rng, count = np.random.default_rng(number), len(rows) * rows.schema.score_columns
        chosen = rng.integers(count, size=int(count / size * parts * _SAMPLED + rng.random()))
        each = (_entries(rows, order, wanted) for order in wanted.orders)
        return [[_key(*entries, at) for at in chosen.tolist()] for entries in each]

    drawn = zip(*predictions.collect(draw, predictions.numbers), strict=True)
    samples = (sorted(itertools.chain(*own)) for own in drawn)
    return {
        order: sorted({keys[len(keys) * part // parts] for part in range(1, parts) if keys})
        for order, keys in zip(wanted.orders, samples, strict=True)
    }


def _entry_numbers(wanted: ToSort, rows: Predictions) -> Numbers:
    """Entries are numbered in order of group and score."""
    found = {}
    for one in wanted.orders:
        entries, lower = _entries(rows, one, wanted)
        order, last = order_rows(Scores.of(entries.scores), lower, entries.group)
        found[one] = numbers = np.empty(len(order), np.min_scalar_type(len(order)))
        if last.all():
            numbers[order] = np.arange(len(order), dtype=numbers.dtype)
        else:
            cells = 2 * (last.cumsum() - last) + entries.positive.take(order)
            used = np.zeros(cells[-1] + 2, bool)
            used[cells] = True
            numbers[order] = (used.cumsum() - 1).take(cells)
    return found


def _take(entries: Entries, at: Array | slice) -> Entries:
    positive, scores, group, weights, second = entries
    group, second = (None if column is None else column[at] for column in (group, second))
    return Entries(positive[at], scores[at], group, weights.take(at), second)


def _merged_ties(entries: Entries, numbers: Array) -> Entries:
    count, weights = int(numbers.max()) + 1, entries.weights
    rows = np.empty(count, np.intp)
    rows[numbers] = np.arange(len(numbers))
    if count == len(numbers):
        return _take(entries, rows)
    weight = sums_by(numbers, weights.values, count)
    if not weights.sampling:  # Counts travel in the narrowest type.
        weight = weight.astype(np.min_scalar_type(weight.max()))
    squares, second = (
        None if column is None else sums_by(numbers, column, count)
        for column in (weights.squares, entries.second)
    )
    plain = _take(entries._replace(weights=Weights(), second=None), rows)
    return plain._replace(weights=Weights(weight, weights.sampling, squares), second=second)


def _split(
    wanted: ToSort, bounds: Bounds, rows: Predictions, numbers: Numbers
) -> dict[int, Entries]:
    pieces, first = {}, 0
    for order, own in bounds.items():
        entries, lower = _entries(rows, order, wanted)
        entries = _merged_ties(entries, numbers[order])
        places, key = range(len(entries.scores)), partial(_key, entries, lower)
        edges = [0, *(bisect.bisect_left(places, bound, key=key) for bound in own), len(places)]
        for part, (start, stop) in enumerate(itertools.pairwise(edges), first):
            if start < stop:
                pieces[part] = _take(entries, slice(start, stop))
        first += len(own) + 1
    return pieces


def _joined(pieces: Sequence[Entries]) -> Entries:
    def column(parts: Sequence[Any], dtype: Any = None) -> Any:
        return None if parts[0] is None else np.concatenate(parts, dtype=dtype, casting="unsafe")

    positive, scores, group, weights, second = zip(*pieces, strict=True)
    joined = weights[0]
    if any(own.values is not None for own in weights):
        filled = [own.filled(len(rows)) for own, rows in zip(weights, scores, strict=True)]
        summed = any(own.summed_squares is not None for own in weights)
        squares = column([own.squares for own in weights]) if summed else None
        kind = np.float64 if joined.sampling else np.int64
        joined = Weights(column(filled, kind), joined.sampling, squares)
    return Entries(column(positive), column(scores), column(group), joined, column(second))


def _part(
    wanted: ToSort, schema: Schema, orders: Sequence[Binarization], inbox: Inbox, number: int
) -> SortedPart | None:
    if not inbox:
        return None
    entries, order = _joined(pieces_of(inbox)), orders[number]
    first = 0 if entries.group is None else int(entries.group.min())
    entries = entries._replace(group=None if entries.group is None else entries.group - first)
    lower = schema.models[order.model].lower_is_positive
    ranges = entries.sorted(order, wanted, Scores.of(entries.scores), lower)
    for own in ranges.values():
        own.groups = own.groups + first
    return SortedPart(number, ranges, [(source, len(piece.scores)) for source, piece in inbox])


def _sent_back(wanted: ToSort, values: CellValues, part: SortedPart) -> dict[int, Numbers]:
    by_entry = {
        one: ranges.by_row(partial(values, part, one))
        for one, ranges in part.ranges.items()
        if one in wanted.traced and isinstance(ranges, SortedScores)
    }
    stops = itertools.accumulate(size for _, size in part.senders)
    return {
        source: {one: own[stop - size : stop] for one, own in by_entry.items()}
        for (source, size), stop in zip(part.senders, stops, strict=True)
        if by_entry
    }


def _received(wanted: ToSort, rows: Predictions, inbox: Inbox, numbers: Numbers) -> Influences:
    found = {}
    for one in wanted.traced:
        by_entry = np.concatenate([piece[one] for piece in pieces_of(inbox) if one in piece])
        found[one] = of_entries(by_entry.take(numbers[one.order], axis=0), rows, one.model, wanted)
    return found

"""Send rows to ranges of scores, so that each range can be sorted by itself.

Rows are ordered by group, then from the most positive score down. Each block first makes one
*entry* of its rows that tie and have the same class: however long a tie is, its part of the order
then gets at most two entries from a block.
"""

import bisect
import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import code_type, sums_by
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.ordering import order_rows
from rocsolid.results.types import Array
from rocsolid.scatter.shards import Inbox, Shards, pieces_of, sent_back

_SAMPLED = 128  # Rows drawn for each part, to place the bounds. Parts then vary by about 9%.

Key = tuple[int, Any]  # A group, and a score that is negated if high scores come first.


class Lane(NamedTuple):
    """A block's rows for one score. `shares` are a second weight, for the one-vs-one AUC."""

    positive: Array
    scores: Scores
    sample: Sample
    shares: Array | None = None


class Entries(NamedTuple):
    """Rows that may each stand for several. A column that says nothing is None."""

    positive: Array
    scores: Array
    group: Array | None = None
    weight: Array | None = None
    squares: Array | None = None
    shares: Array | None = None

    def take(self, rows: Array | slice) -> "Entries":
        """Some of the entries."""
        columns: Any = (None if column is None else column[rows] for column in self)
        return Entries(*columns)

    @staticmethod
    def joined(pieces: Sequence["Entries"]) -> "Entries":
        """Pieces as one, with weights as a Sample has them."""
        if any(piece.weight is not None for piece in pieces):
            squared = any(piece.squares is not None for piece in pieces)
            pieces = [piece._filled(squared) for piece in pieces]
        columns: Any = (
            None if parts[0] is None else np.concatenate(parts)
            for parts in zip(*pieces, strict=True)
        )
        return Entries(*columns)

    def _filled(self, squared: bool) -> "Entries":
        weight = np.ones(len(self.scores), np.int64) if self.weight is None else self.weight
        weight = weight if weight.dtype.kind == "f" else weight.astype(np.int64)
        squares = weight**2 if squared and self.squares is None else self.squares
        return self._replace(weight=weight, squares=squares)


class Sorting:
    """The parts of some lanes, which have `size` rows in all.

    If `traced`, values will be `returned` to the rows, so each row's entry is kept.
    """

    def __init__(self, lanes: Shards[Lane], size: int, lower_is_positive: bool, traced: bool):
        self.lower, self.size, self._blocks = lower_is_positive, size, lanes.count
        sign = 1 if lower_is_positive else -1
        bounds = _bounds(lanes, size, sign)
        self._entry_of = lanes.map(partial(_entry_numbers, lower_is_positive=lower_is_positive))
        if traced:
            self._entry_of = self._entry_of.kept()
        entries = lanes.map(_entries, self._entry_of)
        self._inboxes = entries.exchange(partial(_cut, bounds=bounds, sign=sign), len(bounds) + 1)
        self.parts: Shards[Entries] = self._inboxes.map(
            lambda inbox: Entries.joined(pieces_of(inbox)) if inbox else None
        )

    def returned(self, values: Shards[Array]) -> Shards[Array]:
        """A value for each entry of the parts, as one for each row of the lanes."""
        by_entry = sent_back(values, self._inboxes.map(_senders), self._blocks)
        return by_entry.map(np.take, self._entry_of)


def _senders(inbox: Inbox) -> list[tuple[int, int]]:
    return [(source, len(piece.scores)) for source, piece in inbox]


def _key(group: Array | None, scores: Array, sign: int, row: int) -> Key:
    return 0 if group is None else int(group[row]), sign * scores[row].item()


def _bounds(lanes: Shards[Lane], size: int, sign: int) -> list[Key]:
    """The first key of each part but the first. The sample is random, so sorted or periodic rows
    cannot mislead it; it decides only how even the parts are."""
    parts = -(-size // lanes.pool.block)
    if parts == 1:
        return []

    def draw(lane: Lane, number: int) -> list[Key]:
        rng, rows = np.random.default_rng(number), len(lane.positive)
        chosen = rng.integers(rows, size=int(rows / size * parts * _SAMPLED + rng.random()))
        return [_key(lane.sample.group, lane.scores.values, sign, row) for row in chosen.tolist()]

    keys = sorted(itertools.chain(*lanes.collect(draw, lanes.numbers)))
    return sorted({keys[len(keys) * part // parts] for part in range(1, parts) if keys})


def _entry_numbers(lane: Lane, lower_is_positive: bool) -> Array:
    """Each row's entry. Entries are numbered in order of group and score."""
    codec = codec_for(*lane.scores, lower_is_positive)
    order, last = order_rows(lane.scores.values, codec, lane.sample.group)
    numbers = np.empty(len(order), np.min_scalar_type(len(order)))
    if last.all():
        numbers[order] = np.arange(len(order), dtype=numbers.dtype)
        return numbers
    cells = 2 * (last.cumsum() - last) + lane.positive.take(order)
    used = np.zeros(cells[-1] + 2, bool)
    used[cells] = True
    numbers[order] = (used.cumsum() - 1).take(cells)
    return numbers


def _entries(lane: Lane, numbers: Array) -> Entries:
    sample, count = lane.sample, int(numbers.max()) + 1
    rows = np.empty(count, np.intp)
    rows[numbers] = np.arange(len(numbers))
    group = None if sample.group is None else sample.group.astype(code_type(sample.groups))
    entries = Entries(lane.positive, lane.scores.values, group, sample.weight, None, lane.shares)
    if count == len(numbers):
        return entries.take(rows)
    weight = sums_by(numbers, sample.weight, count)
    if not sample.sampling:
        weight = weight.astype(np.min_scalar_type(weight.max()))
    squares, shares = (
        None if column is None else sums_by(numbers, column, count)
        for column in (sample.square, lane.shares)
    )
    return Entries(*entries[:3]).take(rows)._replace(weight=weight, squares=squares, shares=shares)


def _cut(entries: Entries, bounds: list[Key], sign: int) -> dict[int, Entries]:
    rows = range(len(entries.scores))
    key = partial(_key, entries.group, entries.scores, sign)
    edges = [0, *(bisect.bisect_left(rows, bound, key=key) for bound in bounds), len(rows)]
    return {
        part: entries.take(slice(start, stop))
        for part, (start, stop) in enumerate(itertools.pairwise(edges))
        if start < stop
    }

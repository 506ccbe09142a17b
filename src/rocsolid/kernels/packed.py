"""Unweighted rows as one sorted key each: the fast path."""

import bisect
from typing import Any

import numpy as np

from rocsolid.kernels import threads
from rocsolid.kernels.keys import Codec, sort_keys
from rocsolid.kernels.ranges import Levels, Ranges, Steps, Weight, running_offsets
from rocsolid.results.types import Array


class PackedRanges(Ranges):
    """Each row is its score's code, shifted left, with its label in the lowest bit.

    Sorting the keys in place sorts the rows with no index and no gather. Within a tie the
    negatives come first, so a step always ends on a positive. The codes must fit in 63 bits.
    """

    def __init__(self, positive: Array, scores: Array, codec: Codec) -> None:
        rows = len(scores)
        keys: Array = np.empty(rows, np.uint32 if codec.span < 1 << 31 else np.uint64)

        def pack(at: slice) -> None:
            out = keys[at]
            np.left_shift(codec.encode(scores[at]), 1, out=out, dtype=keys.dtype, casting="unsafe")
            out |= positive[at]

        threads.in_blocks(pack, rows, 1 + codec.negatives)
        sort_keys(keys)
        self._keys, self._codec = keys, codec
        if rows <= threads.BLOCK:
            count = int(np.count_nonzero(positive))
            self.edges = (0, rows)
            self.offsets = (Weight(0, 0), Weight(count, rows - count))
        else:
            self.edges = _edges(keys)
            self.offsets = running_offsets(self.each(lambda at: _weight(self._range(at))))

    def _range(self, number: int) -> Array:
        return self._keys[self.edges[number] : self.edges[number + 1]]

    def levels(self, number: int) -> Levels:
        keys = self._range(number)
        above = self.offsets[number]
        through = self.offsets[number + 1]
        if _one_tie(keys):
            return Levels(*np.array([[len(keys) - 1], [through.pos], [through.neg]]))
        last = np.ones(len(keys), bool)
        np.greater(keys[1:] ^ keys[:-1], 1, out=last[:-1])
        ends = last.nonzero()[0]
        tp = _labels(keys).astype(np.int64).cumsum().take(ends)
        fp = ends - tp
        tp += above.pos
        fp += above.neg + 1
        return Levels(ends, tp, fp)

    def steps(self, number: int) -> Steps:
        keys = self._range(number)
        above = self.offsets[number]
        through = self.offsets[number + 1]
        if _one_tie(keys):
            return super().steps(number)
        ends = _labels(keys).nonzero()[0]
        tp = np.arange(above.pos + 1, through.pos + 1)
        fp = ends - tp
        fp += above.pos + above.neg + 1
        # A positive is tied only if the key before it has the same code.
        own = keys.take(ends)
        alone = (own ^ keys.take(ends - 1)) > 1
        if np.count_nonzero(alone) == len(ends):
            return Steps(ends, tp, fp, None, None, above, through)
        first = np.ones(len(ends) + 1, bool)
        np.not_equal(own[1:], own[:-1], out=first[1:-1])
        bounds = first.nonzero()[0]
        firsts, lasts = bounds[:-1], bounds[1:] - 1
        tied = np.zeros(len(firsts), np.int64)
        mixed = (~alone.take(firsts)).nonzero()[0]
        at = firsts.take(mixed)
        tied[mixed] = _run_lengths(keys, ends.take(at) - 1, -1)
        pos = bounds[1:] - firsts
        return Steps(ends.take(lasts), tp.take(lasts), fp.take(lasts), pos, tied, above, through)

    def losses(self, number: int) -> Any:
        # Without the steps: the negatives before a positive are its place less the positives
        # before it. That counts a tied pair whole, where it should count half.
        keys, above = self._range(number), self.offsets[number]
        pos = self.offsets[number + 1].pos - above.pos
        if not pos or _one_tie(keys):
            return pos * (2 * above.neg + len(keys) - pos)
        before = _sum_of_places(_labels(keys)) - pos * (pos - 1) // 2 + pos * above.neg
        return 2 * before - _tied_pairs(keys)

    def scores(self, rows: Array | slice) -> Array:
        return self._codec.decode(self._keys[rows] >> 1)

    def rows(self, at: slice) -> tuple[Array, None]:
        return _labels(self._keys[at]), None

    def split(self, cut: int) -> tuple[Weight, Weight]:
        number = bisect.bisect_right(self.edges, cut) - 1
        above = self.offsets[number]
        inside = _weight(self._keys[self.edges[number] : cut])
        pos, neg = above.pos + inside.pos, above.neg + inside.neg
        return Weight(pos, neg), Weight(self.total.pos - pos, self.total.neg - neg)


def _labels(keys: Array) -> Array:
    low = keys.astype(np.uint8)
    low &= 1
    return low.view(bool)


_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_PLACES_IN_BYTE = (_BITS @ np.arange(8)).astype(np.uint8)


def _sum_of_places(flags: Array) -> int:
    """The sum of the indexes of the true entries. Many are taken eight at a time."""
    if len(flags) < 4096:
        return int(np.add.reduce(flags.nonzero()[0]))
    packed = np.packbits(flags, bitorder="little")
    starts = np.bitwise_count(packed) * np.arange(0, len(flags), 8)
    return int(starts.sum()) + int(_PLACES_IN_BYTE.take(packed).sum())


def _tied_pairs(keys: Array) -> int:
    """The pairs of a negative and a positive with the same score, which are runs side by side."""
    lasts = (keys[1:] ^ keys[:-1] == 1).nonzero()[0]
    if not len(lasts):
        return 0
    return int(np.add.reduce(_run_lengths(keys, lasts, -1) * _run_lengths(keys, lasts + 1, 1)))


def _run_lengths(keys: Array, ends: Array, way: int) -> Array:
    """The length of the run of equal keys that goes this way from each of some places."""
    lengths, going = np.ones(len(ends), np.int64), np.arange(len(ends))
    own = keys.take(ends)
    for step in range(way, 4 * way, way):  # Most runs are short, and a look beats a search.
        same = (keys.take(ends + step, mode="clip") == own).nonzero()[0]
        going, ends, own = going.take(same), ends.take(same), own.take(same)
        lengths[going] += 1
    far = keys.searchsorted(own, "right" if way > 0 else "left")
    lengths[going] = (far - ends) * way + (way < 0)
    return lengths


def _one_tie(keys: Array) -> bool:
    return int(keys[0]) >> 1 == int(keys[-1]) >> 1


def _weight(keys: Array) -> Weight:
    if len(keys) and _one_tie(keys):
        negatives = int(keys.searchsorted(keys[-1] | 1))
    else:
        negatives = len(keys) - int(np.count_nonzero(_labels(keys)))
    return Weight(len(keys) - negatives, negatives)


def _edges(keys: Array) -> list[int]:
    """Cuts about a block apart that never fall inside a tie.

    A long tie becomes a range of its own, which is read by bisection, so no temporary array is
    much longer than a block however the scores tie.
    """
    cuts = keys[threads.BLOCK :: threads.BLOCK] | 1
    starts, stops = keys.searchsorted(cuts - 1), keys.searchsorted(cuts, side="right")
    long = stops[stops - starts > threads.BLOCK // 8]
    return sorted({0, len(keys), *starts.tolist(), *long.tolist()})

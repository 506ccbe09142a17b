"""Unweighted rows as one sorted key each: the fast path."""

import bisect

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

        threads.in_blocks(pack, rows)
        sort_keys(keys)
        self._keys, self._codec = keys, codec
        if rows <= threads.BLOCK:
            count = int(np.count_nonzero(positive))
            self.edges, self.offsets = (0, rows), (Weight(0, 0), Weight(count, rows - count))
        else:
            self.edges = _edges(keys)
            self.offsets = running_offsets(self.each(lambda at: _weight(self._range(at))))

    def _range(self, number: int) -> Array:
        return self._keys[self.edges[number] : self.edges[number + 1]]

    def levels(self, number: int) -> Levels:
        keys, above, through = self._range(number), self.offsets[number], self.offsets[number + 1]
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
        keys, above, through = self._range(number), self.offsets[number], self.offsets[number + 1]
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
        tied[mixed] = ends.take(at) - keys.searchsorted(own.take(at) - 1)
        pos = bounds[1:] - firsts
        return Steps(ends.take(lasts), tp.take(lasts), fp.take(lasts), pos, tied, above, through)

    def scores(self, rows: Array | slice) -> Array:
        return self._codec.decode(self._keys[rows] >> 1)

    def rows(self, at: slice) -> tuple[Array, None]:
        return _labels(self._keys[at]), None

    def split(self, cut: int) -> tuple[Weight, Weight]:
        number = bisect.bisect_right(self.edges, cut) - 1
        above, inside = self.offsets[number], _weight(self._keys[self.edges[number] : cut])
        pos, neg = above.pos + inside.pos, above.neg + inside.neg
        return Weight(pos, neg), Weight(self.total.pos - pos, self.total.neg - neg)


def _labels(keys: Array) -> Array:
    low = keys.astype(np.uint8)
    low &= 1
    return low.view(bool)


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

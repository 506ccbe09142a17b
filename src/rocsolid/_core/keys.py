"""Scores as unsigned integers in the same order, and the two ways to sort rows by them."""

import itertools
import struct
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import _keys, threads
from rocsolid._core.arrays import extremes
from rocsolid._core.sorting import Pack, sorted_keys
from rocsolid.results.types import Array

POSITIVE, LAST, FLAG_BITS = 1, 2, 2  # As in common.pxd.
_UNSIGNED: dict[int, np.dtype[Any]] = {4: np.dtype(np.uint32), 8: np.dtype(np.uint64)}


class Scores(NamedTuple):
    """Scores in their own type with no NaN, and limits that they lie within."""

    values: Array
    low: Any
    high: Any

    @classmethod
    def of(cls, values: Array) -> "Scores":
        """Wrap values that have been checked already."""
        return cls(values, *extremes(values))

    @property
    def are_probabilities(self) -> bool:
        """Whether every score lies from 0 to 1."""
        return bool(self.low >= 0 and self.high <= 1)


class Codec:
    """A lossless map from scores to codes, the most positive score having code 0.

    A score is first given a whole-number *level*. An integer is its own level. A float's level
    is the integer that its magnitude's bits spell, negated for a negative float: IEEE 754 orders
    those as it orders the floats, and both zeros get level 0. No score has a magnitude from 1 to
    `gap`, so subtracting `gap` from the others keeps the order and frees the top bits that
    signed floats would need. The code is the distance from the level of the most positive score.

    Attributes:
        span: The greatest code.
        words: All of that, as the compiled loops take it.
    """

    def __init__(
        self, dtype: np.dtype[Any], low: Any, high: Any, gap: int, lower_is_positive: bool
    ) -> None:
        self.dtype, self.lower_is_positive, self._gap = dtype, lower_is_positive, gap
        self._wide = _widened(dtype)
        self._unsigned = _UNSIGNED[self._wide.itemsize]
        width = (1 << 8 * self._wide.itemsize) - 1
        sign = width // 2 + 1 if dtype.kind == "f" else 0
        bottom, top = self._level(low), self._level(high)
        self._best = (bottom if lower_is_positive else top) & width
        self.span = top - bottom
        self.key_type = _UNSIGNED[4 if self.span < 1 << 31 else 8]
        flip = 0 if lower_is_positive else (1 << 64) - 1
        signed = sign if low < 0 else 0
        self.words = width ^ sign, signed, gap, self._best, flip, width, self.span

    @classmethod
    def of(cls, scores: Scores, lower_is_positive: bool) -> "Codec":
        """The narrowest codec for some scores."""
        values, low, high = scores
        gap = _unused_magnitudes(values) if values.dtype.kind == "f" and low < 0 else 0
        return cls(values.dtype, low, high, gap, lower_is_positive)

    def _level(self, score: Any) -> int:
        if self.dtype.kind != "f":
            return int(score)
        level = max(_bits_of(abs(float(score)), self._wide) - self._gap, 0)
        return -level if score < 0 else level

    def bits(self, scores: Array) -> Array:
        """Scores as the compiled loops take them."""
        return np.ascontiguousarray(scores, self._wide).view(self._unsigned)

    def decode(self, codes: Array) -> Array:
        """The scores that have these codes."""
        codes = codes.astype(self._unsigned)
        levels: Array = codes + self._best if self.lower_is_positive else self._best - codes
        if self.dtype.kind != "f":
            return levels.view(self._wide).astype(self.dtype, copy=False)
        levels = levels.view(f"i{levels.itemsize}")
        magnitudes = np.abs(levels)
        np.add(magnitudes, self._gap, out=magnitudes, where=levels != 0)
        scores = magnitudes.view(self._wide)
        return np.where(levels < 0, -scores, scores).astype(self.dtype, copy=False)


def _widened(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.itemsize >= 4 else np.dtype(f"{dtype.kind}4")


def _bits_of(value: float, dtype: np.dtype[Any]) -> int:
    return int.from_bytes(struct.pack(">f" if dtype.itemsize == 4 else ">d", value))


def _unused_magnitudes(scores: Array) -> int:
    """One less than the smallest magnitude other than 0, among floats of which one is negative."""
    wide, flat = _widened(scores.dtype), scores.ravel(order="K")

    def smallest(at: slice) -> int:
        bits = flat[at].astype(wide, copy=False).view(_UNSIGNED[wide.itemsize])
        doubled = bits << 1  # The sign falls off.
        doubled -= 1  # Zeros wrap round to the top.
        return int(doubled.min())

    return min(threads.in_blocks(smallest, len(flat))) >> 1


def _usual(dtype: np.dtype[Any], exponent: int, lower_is_positive: bool) -> list[Codec]:
    unsigned = Codec(dtype, 0, np.finfo(dtype).max, 0, lower_is_positive)
    # Read with its sign, a negative float is too great to fit.
    unsigned.words = (1 << 8 * dtype.itemsize) - 1, *unsigned.words[1:]
    gap = _bits_of(2.0**-exponent, dtype)
    return [unsigned, Codec(dtype, -(2.0**exponent), 2.0**exponent, gap, lower_is_positive)]


# Nearly all floats that models give fit one of these, so they can be packed before they are looked
# at. The first is for those with no negative, and is the quicker.
USUAL_CODECS = {
    (dtype, lower): _usual(dtype, exponent, lower)
    for dtype, exponent in ((np.dtype(np.float32), 63), (np.dtype(np.float64), 511))
    for lower in (False, True)
}


def packed_keys(labels: Array, scores: Array, codec: Codec) -> Array | None:
    """Sorted keys of each row's code with its label, uint8 or int64, in the lowest bit.

    That sorts the rows with no index and no gather. None if a label is not 0 or 1, or if a score
    does not fit the codec, whose codes must fit 63 bits.
    """
    bits = codec.bits(scores)

    def pack(rows: slice, out: Array) -> bool:
        own = np.ascontiguousarray(bits[rows]), np.ascontiguousarray(labels[rows])
        return _keys.pack(*own, codec.words, out)

    return sorted_keys(pack, np.empty(len(bits), codec.key_type))


class Order(NamedTuple):
    """Sorted keys that hold their rows' numbers.

    Attributes:
        group_stops: The end of each group among the keys.
    """

    keys: Array
    row_bits: int
    group_stops: Array

    def rows(self, at: Array | slice = slice(None)) -> Array:
        """The numbers of the rows at some places."""
        rows: Array = self.keys[at] >> FLAG_BITS
        rows &= (1 << self.row_bits) - 1
        return rows.view(np.int64)

    def gathered(self, values: Array) -> Array:
        """An 8-byte value for each row, in this order."""
        bits, out = np.ascontiguousarray(values).view(np.uint64), np.empty_like(self.keys)
        threads.in_blocks(
            lambda at: _keys.gather(self.keys[at], self.row_bits, bits, out[at]), len(out)
        )
        return out.view(values.dtype)


def numbered_keys(positive: Array, scores: Array, codec: Codec, groups: Array | None) -> Order:
    """The rows by group, then most positive score first. Groups are numbered from 0 with no gaps.

    `argsort` is several times slower than `sort`, so each row's number rides in the low bits of
    its key, under as many leading bits of the code as fit. That order is right wherever two
    keys differ in those leading bits. Rows whose leading bits collide are adjacent, and their
    whole codes then settle their order, so no bit of a score is lost.
    """
    bits, labels = codec.bits(scores), positive.view(np.uint8)
    last_group = 0 if groups is None else int(extremes(groups)[1])
    row_bits = (len(bits) - 1).bit_length()
    shift = row_bits + FLAG_BITS
    code_bits = 64 - shift - last_group.bit_length()
    dropped = max(codec.span.bit_length() - code_bits, 0)
    assert code_bits > 0

    def pack(rows: slice, out: Array) -> bool:
        own = np.ascontiguousarray(bits[rows]), np.ascontiguousarray(labels[rows])
        group = None if groups is None else np.ascontiguousarray(groups[rows], np.uint32)
        layout = rows.start, row_bits, code_bits, dropped
        _keys.pack_numbered(*own, group, codec.words, *layout, out)
        return True

    keys = np.empty(len(bits), np.uint64)
    if last_group and len(keys) > threads.BLOCK and _starts_in_order(pack, keys[: threads.BLOCK]):
        threads.in_blocks(lambda rows: pack(rows, keys[rows]), len(keys))
        keys.sort(kind="stable")  # Timsort, which only has to merge the groups.
    else:
        sorted_keys(pack, keys)
    stops = np.array([len(keys)])
    if last_group:
        firsts = np.arange(1, last_group + 1, dtype=np.uint64) << (shift + code_bits)
        stops = np.append(keys.searchsorted(firsts), stops)

    cuts = keys.searchsorted(keys[threads.BLOCK :: threads.BLOCK] >> shift << shift).tolist()
    runs = [keys[start:stop] for start, stop in itertools.pairwise([0, *cuts, len(keys)])]
    threads.run(lambda run: _mark_ties(run, bits, codec, row_bits, not dropped), runs, len(keys))
    return Order(keys, row_bits, stops)


def _starts_in_order(pack: Pack, keys: Array) -> bool:
    """Whether the first rows come in long sorted stretches, as the lists of a search run do."""
    pack(slice(0, len(keys)), keys)
    return bool(np.count_nonzero(keys[1:] < keys[:-1]) <= len(keys) // 64)


def _mark_ties(run: Array, bits: Array, codec: Codec, row_bits: int, whole: bool) -> None:
    # As a closure that calls itself, this would hold the scores until the next garbage collection.
    for start, stop, all_bits in _keys.mark_ties(run, bits, codec.words, row_bits, whole):
        run[start:stop].sort()
        _mark_ties(run[start:stop], bits, codec, row_bits, all_bits)


def order_rows(
    scores: Scores, lower_is_positive: bool, groups: Array | None = None
) -> tuple[Array, Array]:
    """Row numbers in the order of `numbered_keys`, and whether each is the last of its tie."""
    unlabelled = np.zeros(len(scores.values), bool)
    order = numbered_keys(unlabelled, scores.values, Codec.of(scores, lower_is_positive), groups)
    return order.rows(), order.keys.astype(np.uint8) & LAST != 0

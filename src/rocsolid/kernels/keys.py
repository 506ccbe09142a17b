"""Scores as unsigned integers that sort in the same order, in as few bits as they need."""

import struct
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import threads
from rocsolid.results.types import Array

_SIGNED = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
_FLOATS = {2: ">e", 4: ">f", 8: ">d"}
_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}


class Codec(NamedTuple):
    """A lossless map from scores to codes, the most positive score having code 0.

    A score is first given a whole-number *level*. An integer is its own level. A float's level
    is the integer that its magnitude's bits spell, negated for a negative float: IEEE 754 orders
    those as it orders the floats, and both zeros get level 0. No score has a magnitude from 1 to
    `gap`, so subtracting `gap` from the others keeps the order and frees the top bits that
    signed floats would need. The code is the distance from the level of the most positive score.
    """

    dtype: np.dtype[Any]
    best: int  # The level whose code is 0.
    span: int  # The greatest code.
    gap: int | None  # None where each score's bits are its level as they stand.
    negatives: bool
    lower_is_positive: bool

    def encode(self, scores: Array) -> Array:
        """The codes, in a new unsigned array as wide as the scores."""
        size = self.dtype.itemsize
        levels = scores
        if self.gap is not None:
            bits = scores.view(_SIGNED[size])
            levels = bits & _magnitude_mask(size)
            if self.gap:
                np.maximum(levels, self.gap, out=levels)  # Zeros stay at 0.
                levels -= self.gap
            if self.negatives:
                sign = bits >> (8 * size - 1)
                levels ^= sign
                levels -= sign
        levels = levels.view(_UNSIGNED[size])
        best = self.best % (1 << 8 * size)
        codes: Array = levels - best if self.lower_is_positive else best - levels
        return codes

    def decode(self, codes: Array) -> Array:
        """The scores that have these codes."""
        size = self.dtype.itemsize
        codes = codes.astype(_UNSIGNED[size])
        best = self.best % (1 << 8 * size)
        levels: Array = codes + best if self.lower_is_positive else best - codes
        if self.gap is None:
            return levels.view(self.dtype)
        levels = levels.view(_SIGNED[size])
        magnitudes = np.abs(levels)
        np.add(magnitudes, self.gap, out=magnitudes, where=levels != 0)
        scores = magnitudes.view(self.dtype)
        return np.where(levels < 0, -scores, scores)


def codec_for(scores: Array, low: Any, high: Any, lower_is_positive: bool) -> Codec:
    """The codec for `scores`, none of which is NaN or outside `low` to `high`."""
    gap = None
    negatives = bool(low < 0)
    if scores.dtype.kind == "f":
        if low <= 0:
            gap = _unused_magnitudes(scores) if negatives else 0
        bottom, top = _float_level(low, gap or 0), _float_level(high, gap or 0)
    else:
        bottom, top = int(low), int(high)
    best = bottom if lower_is_positive else top
    return Codec(scores.dtype, best, top - bottom, gap, negatives, lower_is_positive)


def _magnitude_mask(size: int) -> int:
    return (1 << (8 * size - 1)) - 1


def _float_level(score: Any, gap: int) -> int:
    size, value = score.itemsize, float(score)
    magnitude = max(int.from_bytes(struct.pack(_FLOATS[size], abs(value))) - gap, 0)
    return -magnitude if value < 0 else magnitude


def _unused_magnitudes(scores: Array) -> int:
    """One less than the smallest magnitude other than 0, in a vector with a negative score."""
    bits = scores.view(_UNSIGNED[scores.itemsize])

    def smallest(at: slice) -> int:
        doubled = bits[at] << 1  # The sign falls off.
        doubled -= 1  # Zeros wrap round to the top.
        return int(doubled.min())

    return min(threads.in_blocks(smallest, len(bits))) >> 1


def sort_keys(keys: Array) -> None:
    """Sort in place. For threads, `partition` first cuts the keys into parts that sort alone."""
    if len(keys) < threads.PARALLEL_ROWS:
        keys.sort()
        return
    count = threads.thread_count()
    parts = [(keys, min(count, len(keys)))]
    while len(parts) < min(count, len(keys)):
        parts = [half for halves in threads.run(_halve, parts, len(keys)) for half in halves]
    threads.run(lambda part: part[0].sort(), parts, len(keys))


def _halve(part: tuple[Array, int]) -> list[tuple[Array, int]]:
    keys, shares = part
    if shares == 1:
        return [part]
    left = shares // 2
    cut = len(keys) * left // shares
    keys.partition(cut)
    return [(keys[:cut], left), (keys[cut:], shares - left)]

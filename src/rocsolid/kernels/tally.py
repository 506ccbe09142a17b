"""Scores that take few distinct values, counted without a sort."""

import numpy as np

from rocsolid.kernels import threads
from rocsolid.results.types import Array

_SAMPLE = 4096
_SLOT_BITS = 12
_MIXERS = (0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93, 0xA0761D6478BD642F)


def tally(positive: Array, scores: Array) -> tuple[Array, Array, Array] | None:
    """Labels, scores and counts that stand for these rows; None if the scores are too varied.

    A sample of the scores fills a small hash table. Each row is compared bit for bit with the
    score in its slot: if they are the same it is counted there, and if not it is kept as a row of
    its own. So the sample and the hash decide only how much is saved, never the result.
    """
    if len(scores) < 16 * _SAMPLE:
        return None
    bits = scores.view(f"u{scores.itemsize}")
    sample = np.sort(bits[:: len(bits) // _SAMPLE | 1])
    distinct = sample[np.append(True, sample[1:] != sample[:-1])]
    if len(distinct) > _SAMPLE // 16:
        return None
    mixer = max(_MIXERS, key=lambda mixer: np.count_nonzero(np.bincount(_slots(distinct, mixer))))
    table = np.full(1 << _SLOT_BITS, sample[0])
    table[_slots(sample, mixer)] = sample
    left = [len(bits) // 16]  # How many more rows may miss before a sort is the better way.

    def count(at: slice) -> tuple[Array, Array] | None:
        if left[0] < 0:
            return None
        slots = _slots(bits[at], mixer)
        missed = (table.take(slots, mode="clip") != bits[at]).nonzero()[0]
        left[0] -= len(missed)
        slots += slots
        slots += positive[at]
        slots[missed] = 2 * len(table)
        return np.bincount(slots, minlength=2 * len(table) + 1)[:-1], missed + at.start

    parts = [part for part in threads.in_blocks(count, len(bits)) if part is not None]
    missed = np.concatenate([rows for _, rows in parts])
    counts = sum(counts for counts, _ in parts) + np.zeros(2 * len(table), np.int64)
    if len(missed) > len(bits) // 16 or len(missed) + counts.sum() < len(bits):
        return None
    used = counts.nonzero()[0]
    return (
        np.concatenate([used & 1 == 1, positive.take(missed)]),
        np.concatenate([table.take(used >> 1).view(scores.dtype), scores.take(missed)]),
        np.concatenate([counts.take(used), np.ones(len(missed), np.int64)]),
    )


def _slots(bits: Array, mixer: int) -> Array:
    slots: Array = np.multiply(bits, np.uint64(mixer), dtype=np.uint64)
    slots >>= 64 - _SLOT_BITS
    return slots.view(np.int64)

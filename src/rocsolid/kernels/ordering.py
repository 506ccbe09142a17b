"""The order of rows by score, for when a row's weight or identity must follow it."""

import numpy as np

from rocsolid.kernels import threads
from rocsolid.kernels.keys import Codec, sort_keys
from rocsolid.results.types import Array


def order_rows(scores: Array, codec: Codec, groups: Array | None = None) -> tuple[Array, Array]:
    """Row numbers, most positive score first, and whether each row is the last of its tie.

    With `groups`, codes from 0, rows are ordered by group first and ties end with their group.

    `argsort` is several times slower than `sort`, so each row's number rides in the low bits of
    its key, under as many leading bits of the code as fit. That order is right wherever two
    keys differ in those leading bits. Rows whose leading bits collide are adjacent, and their
    whole codes then settle their order, so no bit of a score is lost.
    """
    rows = len(scores)
    row_bits = max(rows - 1, 1).bit_length()
    group_bits = 0 if groups is None else int(groups.max()).bit_length()
    room = max(64 - row_bits - group_bits, 0)
    dropped = max(codec.span.bit_length() - room, 0)
    keys = np.empty(rows, np.uint64)

    def pack(at: slice) -> None:
        out = keys[at]
        np.right_shift(codec.encode(scores[at]), dropped, out=out, dtype=np.uint64)
        if groups is not None:
            out |= groups[at].astype(np.uint64) << room
        out <<= row_bits
        out |= np.arange(at.start, at.stop, dtype=np.uint64)

    threads.in_blocks(pack, rows)
    sort_keys(keys)
    last = np.ones(rows, bool)

    def mark(at: slice) -> None:
        np.greater_equal(keys[at] ^ keys[at.start + 1 : at.stop + 1], 1 << row_bits, out=last[at])

    threads.in_blocks(mark, rows - 1)
    threads.in_blocks(lambda at: np.bitwise_and(keys[at], (1 << row_bits) - 1, out=keys[at]), rows)
    order = keys.view(np.int64)
    if dropped and not last.all():
        _repair(order, last, scores, codec)
    return order, last


def _repair(order: Array, last: Array, scores: Array, codec: Codec) -> None:
    """Sort the runs of colliding keys that hold more than one score, and mark their ties."""

    def false_ties(at: slice) -> Array:
        tied = np.flatnonzero(~last[at])
        if 2 * len(tied) > at.stop - at.start:
            values = scores.take(order[at.start : at.stop + 1])
            return np.flatnonzero((values[1:] != values[:-1]) & ~last[at]) + int(at.start)
        tied += at.start
        found: Array = tied[scores.take(order[tied]) != scores.take(order[tied + 1])]
        return found

    wrong = np.concatenate(threads.in_blocks(false_ties, len(order) - 1))
    if not len(wrong):
        return
    # A run starts and stops where `last` changes, which is rare unless ties are common.
    changes = np.flatnonzero(np.diff(last, prepend=True))
    runs = np.searchsorted(changes[::2], wrong, side="right") - 1
    runs = runs[np.diff(runs, prepend=-1) > 0]
    starts, sizes = changes[::2][runs], changes[1::2][runs] - changes[::2][runs] + 1
    places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    members = order[places]
    run = np.repeat(np.arange(len(runs)), sizes)
    codes = codec.encode(scores.take(members))
    codes -= np.minimum.reduceat(codes, np.cumsum(sizes) - sizes).take(run)
    span = int(codes.max())
    if span.bit_length() + len(runs).bit_length() + len(codes).bit_length() <= 64:
        within, ends = order_rows(codes, Codec(codes.dtype, 0, span, None, False, True), run)
    else:
        within = np.lexsort((codes, run))
        ends = np.append(np.diff(codes[within]) != 0, True) | last[places]
    order[places], last[places] = members[within], ends

"""The gains table: rows in order of score, cut into bins of about equal weight."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from rocsolid._core.arrays import increments
from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.registry import measure
from rocsolid.results.errors import check_count
from rocsolid.results.table import Table
from rocsolid.results.types import Array
from rocsolid.summaries.counted import count_columns
from rocsolid.summaries.thresholds import ROUNDING, Ranked, Thresholds


def gains_table(ranked: Ranked, bins: int, metrics: Sequence[str] = ()) -> Table:
    """The table that `Sweep.gains` describes."""
    bins = min(check_count("bins", bins), 1 << 62)
    numbers, firsts, parts = zip(*ranked.each(partial(_bin_ends, bins)), strict=True)
    # A bin may run on from one range into the next.
    last = _last_of_each(np.concatenate(numbers))
    ends = Thresholds.joined(parts).take(last)
    starts = np.append(firsts[0], ends.following[:-1])
    low, high = (starts, ends.scores) if ranked.lower_is_positive else (ends.scores, starts)

    so_far = ends.counts(ends.tp, ends.fp)
    own = ends.counts(increments(ends.tp, 0), increments(ends.fp, 0))
    names = tuple(dict.fromkeys(("flagged", "recall", "lift", *metrics)))
    cumulative = count_columns(so_far, names)
    return Table(
        {
            "bin": np.arange(1, len(last) + 1),
            "score_low": low,
            "score_high": high,
            "rows": own.flagged,
            "positives": own.tp,
            "rate": _metric("precision", own),
            "lift": _metric("lift", own),
            **{f"cumulative_{name}": cumulative[name] for name in names},
            "ks": np.abs(_metric("youden", so_far)),
        }
    )


def _bin_ends(bins: int, some: Thresholds) -> tuple[Array, Array, Thresholds]:
    """The bins in a range, its first score, and each bin's last threshold there.

    Tied rows go to the bin that holds their middle; where that is on an edge, to the earlier bin.
    """
    counts = some.counts(np.append(some.above.pos, some.tp), np.append(some.above.neg, some.fp))
    share = _metric("flagged", counts)
    numbers = np.ceil((share[:-1] + share[1:]) / 2 * (1 - ROUNDING) * bins)
    last = _last_of_each(numbers)
    return numbers[last], some.scores[:1].copy(), some.take(last)


def _last_of_each(numbers: Array) -> Array:
    return np.append(np.diff(numbers).nonzero()[0], len(numbers) - 1)


def _metric(name: str, counts: Counts) -> Array:
    return of_counts(measure(name), counts.floats())

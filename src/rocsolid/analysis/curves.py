"""Curves cut down to what a picture can show. Every point that is kept is exact."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocsolid._core.arrays import increments
from rocsolid.results.types import Array
from rocsolid.summaries.thresholds import RISKS, Thresholds

FINE = 3000  # The detail that histograms and the page's threshold control are made from.
_MOST_CORNERS = 500  # Of a range. Soft labels can make every threshold a corner of the hull.
# Where the figures cut probabilities: at the histogram's edges, and the decision curve's risks.
_PROBABILITY_MARKS = np.union1d(np.linspace(0, 1, 41), RISKS)


def thinned(some: Thresholds, detail: int = 600, *, hull: bool = False) -> Thresholds:
    """A few thousand of a curve's thresholds, or a range's share of those.

    A threshold is kept each time tp or fp has moved by 1/`detail` of its class; near either end,
    where precision and the DET curve's axes magnify, by 15/`detail` of the distance to that end;
    and each time the score has crossed 2/`detail` of its range. The corners of the `hull` are kept
    on request, and at FINE detail the thresholds that figures of probabilities read.
    """
    is_whole = some.is_first and some.is_last
    if is_whole and len(some.tp) <= detail:
        return some
    kept = [np.array([0, len(some.tp) - 1])]
    for running, start, size in zip((some.tp, some.fp), some.above, some.total, strict=True):
        near = np.exp(-math.log(detail / 15) - np.arange(3 * detail) * 15 / detail)
        near = near[near * size >= 0.5] if isinstance(size, int) else near[: 12 * detail // 15]
        grid = np.sort(np.concatenate([np.linspace(0, 1, detail + 1), near, 1 - near])) * size
        at = running.searchsorted(grid[(grid > start) & (grid <= running[-1])])
        # A tie that passes several marks at once is a long stroke: keep where it begins, too.
        kept += [at, at[1:][np.diff(at) == 0] - 1]
    if is_whole:
        marks = np.linspace(*score_range(some), detail // 2 + 1)
    else:  # Each of many ranges spans few scores, but for those that reach into a tail.
        first, last = some.scores[[0, -1]].astype(np.float64).clip(-1e300, 1e300)
        marks = np.linspace(first, last, detail // 2 if some.is_first or some.is_last else 32)
    kept.append(some.reaching(marks) - 1)
    if detail >= FINE:
        kept.append(some.reaching(_PROBABILITY_MARKS) - 1)
    if hull:
        corners = some.hull_corners()
        kept.append(corners if is_whole else corners[:: len(corners) // _MOST_CORNERS + 1])
    return some.take(np.unique(np.concatenate(kept).clip(0)))


def score_range(curve: Thresholds) -> tuple[float, float]:
    """The scores to show: 0 to 1 for most probabilities, else all but the far outliers."""

    def finite(scores: Array) -> Array:
        scores = np.sort(scores.astype(np.float64))
        return np.asarray(scores[np.abs(scores) < 1e300])

    # Each class's bulk is shown, however rare the class is.
    sides = zip((curve.tp, curve.fp), curve.total, strict=True)
    bulk = [running.searchsorted([0.02 * size, 0.98 * size]) for running, size in sides if size]
    inner, scores = finite(curve.scores[np.concatenate(bulk)]), finite(curve.scores)
    if not len(scores):
        return 0.0, 1.0
    inner = inner if len(inner) else scores
    reach = (inner[-1] - inner[0]) or math.inf
    low = float(min(inner[0], max(scores[0], inner[0] - reach / 2)))
    high = float(max(inner[-1], min(scores[-1], inner[-1] + reach / 2)))
    if scores[0] >= 0 and scores[-1] <= 1 and high - low > 0.5:
        return 0.0, 1.0
    pad = max(abs(low) * 1e-6, 0.5) * (high - low <= abs(low) * 1e-9)
    return low - pad, high + pad


class ClassHistograms(NamedTuple):
    """Each class's share in each bin. The outer bins also hold the scores beyond the edges."""

    edges: Array
    positive: Array
    negative: Array


def class_histograms(curve: Thresholds, bins: int = 40) -> ClassHistograms:
    """The two classes' scores. Scores that take few values get a bin each."""
    levels, (low, high) = np.sort(curve.scores.astype(np.float64)), score_range(curve)
    step = np.diff(levels[(levels >= low) & (levels <= high)]).min(initial=high - low)
    if step > 0 and high - low <= 2.6 * bins * step:
        width = step * math.ceil((high - low) / step / bins / 1.3)
        edges = np.arange(low - step / 2, high + width, width)
    else:
        rows = sum(curve.total) if curve.tp.dtype.kind == "i" else len(levels)
        edges = np.linspace(low, high, min(bins, max(10, int(2 * rows**0.5))) + 1)
    way = 1 if curve.lower_is_positive else -1
    shares = (
        increments(np.append(flagged, size) / (size or 1), 0)[::way]
        for flagged, size in zip(curve.flagged_at(edges[1:-1][::way]), curve.total, strict=True)
    )
    return ClassHistograms(edges, *shares)


def mean_curve(curves: Sequence[Thresholds], kind: str) -> tuple[Array, Array]:
    """The classes' mean TPR at each FPR, or their mean precision at each recall."""
    grid = np.unique(np.r_[np.linspace(0, 1, 501), np.geomspace(1e-5, 0.1, 150)])
    heights = []
    for curve in curves:
        if kind == "roc":
            roc = curve.curve("fpr", "tpr")
            heights.append(np.interp(grid, roc.fpr, roc.tpr))
        else:
            pr = curve.curve("recall", "precision", origin=False)
            heights.append(pr.precision.take(pr.recall.searchsorted(grid.clip(1e-12)), mode="clip"))
    mean = np.mean(heights, axis=0)
    return (np.append(0, grid), np.append(0, mean)) if kind == "roc" else (grid, mean)

"""Curves cut down to what a picture can show. Every point that is kept is exact."""

import bisect
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels.ranges import increments
from rocsolid.results.types import Array
from rocsolid.summaries.sweep import Sweep


def thinned(sweep: Sweep, detail: int = 600, keep: Sequence[int] = ()) -> Sweep:
    """A Sweep of a few thousand of the thresholds, and those that flag `keep` rows.

    A threshold is kept each time tp or fp has moved by 1/`detail` of its class; near either end,
    where precision and the DET curve's axes magnify, by 15/`detail` of the distance to that end;
    and each time the score has crossed 2/`detail` of its range.
    """
    marks = np.linspace(*score_range(sweep), detail // 2 + 1)
    return sweep._of_levels(*chosen_levels(sweep, len(sweep._ranges), detail, marks, keep))


def chosen_levels(
    sweep: Sweep, rows: int, detail: int, marks: Array, keep: Sequence[int]
) -> tuple[Array, ...]:
    """The last row, tp and fp of each threshold that `thinned` keeps of a Sweep, or of one part
    of a Sweep of `rows` rows. `marks` are the scores to keep a threshold at."""
    ranges = sweep._ranges
    cuts = np.asarray(keep, np.int64)
    grids = []
    for size in ranges.total:
        near = np.exp(-np.arange(math.log(detail / 15), math.log(100 * rows + 1e6), 15 / detail))
        near = near[near * size >= 0.5] if isinstance(size, int) else near[: 12 * detail // 15]
        grids.append(np.sort(np.r_[np.linspace(0, 1, detail + 1), near, 1 - near]) * size)

    def choose(number: int) -> tuple[Array, Array, Array]:
        ends, tp, fp = ranges.levels(number)
        above = ranges.offsets[number]
        ends = ends + ranges.edges[number]
        if rows <= detail:
            return ends, tp, fp
        chosen = np.zeros(len(ends), bool)
        chosen[ends.searchsorted(cuts[(cuts > ends[0]) & (cuts <= ends[-1] + 1)] - 1)] = True
        chosen[0] |= number == 0
        # The last threshold is kept at the very end, and where a long tie may follow.
        chosen[-1] |= ends[-1] == len(ranges) - 1 or len(ends) <= ends[-1] - ranges.edges[number]
        for running, start, grid in zip((tp, fp), above, grids, strict=True):
            at = running.searchsorted(grid[(grid > start) & (grid <= running[-1])])
            # A tie that passes several marks at once is a long stroke: keep where it begins, too.
            chosen[at] = chosen[(at[1:][np.diff(at) == 0] - 1).clip(0)] = True
        scores = ranges.scores(ends[[0, -1]]).astype(np.float64)
        inside = marks[(marks >= scores.min()) & (marks <= scores.max())]
        if len(inside):
            own = ranges.scores(ends).astype(np.float64)
            at = (
                own.searchsorted(inside)
                if sweep._lower
                else len(own) - 1 - own[::-1].searchsorted(inside)
            )
            chosen[at.clip(0, len(own) - 1)] = True
        return ends[chosen], tp[chosen], fp[chosen]

    return tuple(map(np.concatenate, zip(*ranges.each(choose), strict=True)))


def score_range(sweep: Sweep) -> tuple[float, float]:
    """The scores to show: 0 to 1 for most probabilities, else all but the far outliers."""
    ranges = sweep._ranges

    def finite(rows: Any) -> Array:
        scores = np.sort(
            ranges.scores(np.clip(rows, 0, len(ranges) - 1).astype(np.intp)).astype(np.float64)
        )
        return np.asarray(scores[np.abs(scores) < 1e300])

    def reaching(side: int, share: float) -> int:
        target = share * ranges.total[side]
        return bisect.bisect_left(
            range(1, len(ranges)), target, key=lambda cut: ranges.split(cut)[0][side]
        )

    # Each class's bulk is shown, however rare the class is.
    inner = finite(
        [reaching(side, share) for side in (0, 1) for share in (0.02, 0.98) if ranges.total[side]]
    )
    scores = finite(np.linspace(0, len(ranges), min(len(ranges), 2000) + 1))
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


class Histogram(NamedTuple):
    """Each class's share in each bin. The outer bins also hold the scores beyond the edges."""

    edges: Array
    positive: Array
    negative: Array


def histogram(sweep: Sweep, thin: Sweep, bins: int = 40) -> Histogram:
    """The two classes' scores. Scores that take few values get a bin each."""
    levels = np.sort(thin._levels()[0].astype(np.float64))
    low, high = score_range(sweep)
    levels = levels[(levels >= low) & (levels <= high)]
    step = np.diff(levels).min(initial=high - low)
    if step > 0 and (high - low) / step <= 2.6 * bins:
        width = step * math.ceil((high - low) / step / bins / 1.3)
        edges = np.arange(low - step / 2, high + width, width)
    else:
        edges = np.linspace(low, high, min(bins, max(10, int(2 * len(sweep._ranges) ** 0.5))) + 1)
    cuts = [sweep._cut(edge, sweep._lower) for edge in edges[1:-1].tolist()]
    flagged = [*(sweep._ranges.split(cut)[0] for cut in sorted(cuts)), sweep._ranges.total]
    shares: Any = [
        increments(np.array(side, float), 0) / (side[-1] or 1)
        for side in zip(*flagged, strict=True)
    ]
    return Histogram(edges, *(side if sweep._lower else side[::-1] for side in shares))


def mean_curve(sweeps: Sequence[Sweep], curve: str) -> tuple[Array, Array]:
    """The classes' mean TPR at each FPR, or their mean precision at each recall."""
    grid = np.unique(np.r_[np.linspace(0, 1, 501), np.geomspace(1e-5, 0.1, 150)])
    heights = []
    for sweep in sweeps:
        if curve == "roc":
            roc = sweep.roc_curve()
            heights.append(np.interp(grid, roc.fpr, roc.tpr))
        else:
            pr = sweep.pr_curve()
            heights.append(pr.precision.take(pr.recall.searchsorted(grid.clip(1e-12)), mode="clip"))
    mean = np.mean(heights, axis=0)
    return (np.append(0, grid), np.append(0, mean)) if curve == "roc" else (grid, mean)

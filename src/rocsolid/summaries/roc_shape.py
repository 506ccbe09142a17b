"""What follows from the shape of a ROC curve: partial areas, distances, the hull, crossings."""

import bisect
import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import threads
from rocsolid.kernels.arrays import total
from rocsolid.kernels.ranges import Ranges, Steps, Weight, increments
from rocsolid.results.errors import InputError, option
from rocsolid.results.types import Array

_ROUNDING = 1e-12  # Rates closer than this are equal but for the rounding of weights.


class Corners(NamedTuple):
    """A ROC curve as the corners of its line, from (0, 0) to (1, 1). Some may repeat."""

    fpr: Array
    tpr: Array

    @classmethod
    def of(cls, steps: Steps, whole: Weight | None = None) -> "Corners":
        """The curve of a sweep that has both classes; given the `whole` weight, of a part of it."""
        fp, tp = np.empty((2, 2 * len(steps.tp) + 2))
        tp[:2], fp[0] = steps.above
        fp[1:-1:2], fp[2::2], fp[-1] = steps.fp_before, steps.fp, steps.through.neg
        tp[2::2] = tp[3::2] = steps.tp
        if steps.tied is not None and steps.fp.dtype.kind == "f":
            # Subtracting a tie's weight can round below the corner before.
            np.maximum.accumulate(fp, out=fp)
        pos, neg = whole or steps.through
        fp /= neg
        tp /= pos
        return cls(fp, tp)

    def area(self, axis: str, low: float, high: float) -> float:
        """The area under the curve over a range of "fpr", or to its right over one of "tpr"."""
        x, y = (self.fpr, self.tpr) if axis == "fpr" else (self.tpr, 1 - self.fpr)
        low, high = max(low, x[0]), min(high, x[-1])
        if low >= high:
            return 0.0
        first, last = int(x.searchsorted(low, "right")), int(x.searchsorted(high, "left"))
        start = np.interp(low, x[first - 1 : first + 1], y[first - 1 : first + 1])
        end = np.interp(high, x[last - 1 : last + 1], y[last - 1 : last + 1])
        heights = np.r_[start, y[first:last], end]
        return float(np.trapezoid(heights, np.r_[low, x[first:last], high]))

    def sloping(self) -> "Slopes":
        """The pieces of the curve that are not upright."""
        run = np.diff(self.fpr)
        at = (run > 0).nonzero()[0]
        rise = self.tpr.take(at + 1) - self.tpr.take(at)
        return Slopes(self.fpr.take(at), self.tpr.take(at), rise / run.take(at))


class Slopes(NamedTuple):
    """Straight pieces of a ROC curve: where each starts, its height there, and its slope."""

    start: Array
    height: Array
    slope: Array

    def between(self, low: float, high: float) -> "Slopes":
        """The pieces that cover a range of FPR."""
        first = max(int(self.start.searchsorted(low, "right")) - 1, 0)
        return Slopes(*(column[first : int(self.start.searchsorted(high))] for column in self))

    def top(self, end: float) -> float:
        """The height at the end of the last piece."""
        return float(self.height[-1] + self.slope[-1] * (end - self.start[-1]))

    def area(self, begin: float, end: float) -> float:
        """The area under the pieces, from a point on the first to a point on the last."""
        edges = np.r_[begin, self.start[1:], end]
        middle = self.height + self.slope * ((edges[:-1] + edges[1:]) / 2 - self.start)
        return float(total(np.diff(edges), middle))

    def heights(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The height at both ends of some stretches, in order, that each lie on one piece."""
        piece = self.start.searchsorted(low, "right") - 1
        start, height, slope = (column.take(piece) for column in self)
        return height + slope * (low - start), height + slope * (high - start)


def has_both(steps: Steps) -> bool:
    """Whether both classes have weight, without which there is no ROC curve."""
    return bool(steps.through.pos and steps.through.neg)


def check_range(name: str, value: Any) -> tuple[float, float]:
    """A range of a rate. One number reaches to the better end: FPR from 0, or TPR to 1."""
    try:
        ends = value if np.ndim(value) else (0, value) if name == "fpr" else (value, 1)
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 <= low < high <= 1:
        raise InputError(
            f"{option(name, value)} is not a range from 0 to 1. Give one like (0, 0.1)."
        )
    return low, high


def partial_area(steps: Steps, axis: str, low: float, high: float, standardize: bool) -> float:
    """The area over a range of one rate, as in `Corners.area`."""
    if not has_both(steps):
        return math.nan
    area = Corners.of(steps).area(axis, low, high)
    return standardized(area, axis, low, high) if standardize else area


def standardized(area: float, axis: str, low: float, high: float) -> float:
    """McClish's rescaling of a partial area: 0.5 for the diagonal and 1 for a perfect curve."""
    most, chance = high - low, (high**2 - low**2) / 2
    chance = chance if axis == "fpr" else most - chance
    return (1 + (area - chance) / (most - chance)) / 2


def ks_distance(steps: Steps) -> float:
    """The widest gap, either way, between the two classes' distributions of scores."""
    if not has_both(steps):
        return math.nan
    fpr, tpr = Corners.of(steps)
    return float(np.abs(tpr - fpr).max())


def equal_error_rate(steps: Steps) -> float:
    """The false positive rate where the line meets FPR = FNR."""
    if not has_both(steps):
        return math.nan
    fpr, tpr = Corners.of(steps)
    return float(np.interp(1.0, fpr + tpr, fpr))


def hull_points(steps: Steps) -> Array:
    """The steps that are corners of the upper convex hull.

    The hull's edges are the blocks of the isotonic fit of the label on the score. The fit's
    means are rounded, so corners that it leaves on a straight line are then taken out exactly.
    """
    from scipy.optimize import isotonic_regression

    if not len(steps.tp):
        return np.empty(0, np.intp)
    pos = increments(steps.tp, 0).astype(np.float64)
    weight = np.maximum(pos + increments(steps.fp, 0), np.finfo(float).tiny)
    fit = isotonic_regression(pos / weight, weights=weight, increasing=False)
    ends = fit.blocks[1:] - 1
    slack = _ROUNDING if steps.tp.dtype.kind == "f" else 0
    hull = [(-1, 0, 0)]
    for point in zip(ends.tolist(), steps.fp[ends].tolist(), steps.tp[ends].tolist(), strict=True):
        while len(hull) > 1:
            (_, x0, y0), (_, x1, y1), (_, x2, y2) = hull[-2], hull[-1], point
            if (y1 - y0) * (x2 - x1) > (1 + slack) * (y2 - y1) * (x1 - x0):
                break
            hull.pop()
        hull.append(point)
    return np.array([end for end, _, _ in hull[1:]], np.intp)


class Leads(NamedTuple):
    """The stretches of FPR over which one curve lies above another, in order.

    A stretch runs on over any part inside it where the curves coincide.
    """

    low: Array
    high: Array
    area: Array  # The area between the curves: positive where the first leads.


def leads(first: Ranges, second: Ranges) -> Leads:
    """Where each of two ROC curves is the higher."""
    (my_ends, mine), (their_ends, theirs) = (
        (fpr_ends(ranges), ranges.each(partial(slopes_of, ranges))) for ranges in (first, second)
    )
    ends = np.union1d(my_ends, their_ends)

    def compare(at: int) -> Array:
        # Between neighbouring ends of any ranges, each curve lies within one of its ranges.
        a = mine[bisect.bisect_right(my_ends, ends[at]) - 1].between(*ends[at : at + 2])
        b = theirs[bisect.bisect_right(their_ends, ends[at]) - 1].between(*ends[at : at + 2])
        return leads_between(a, b, *ends[at : at + 2])

    return Leads(*joined_leads(threads.run(compare, range(len(ends) - 1), len(first))))


def fpr_ends(ranges: Ranges) -> list[float]:
    """The false positive rate above each range, and below the last."""
    return [float(above.neg) / float(ranges.total.neg) for above in ranges.offsets]


def slopes_of(ranges: Ranges, number: int) -> Slopes:
    """One range's pieces of the curve."""
    return Corners.of(ranges.steps(number), ranges.total).sloping()


def leads_between(first: Slopes, second: Slopes, begin: float, end: float) -> Array:
    """The rows of Leads over a range of FPR, from the pieces of two curves that cover it."""
    lead = max(first.height[0] - second.top(end), 0) - max(second.height[0] - first.top(end), 0)
    if abs(lead) > _ROUNDING and end - begin > _ROUNDING:  # One stays above all of the other.
        return np.array([[begin], [end], [first.area(begin, end) - second.area(begin, end)]])
    cuts = np.concatenate([first.start, second.start, [end]]).clip(begin)
    cuts.sort(kind="stable")  # Two runs in order already, so this is one merge.
    # Between neighbouring cuts both curves are straight, so the two ends tell everything.
    wide = (np.diff(cuts) > _ROUNDING).nonzero()[0]
    low, high = cuts.take(wide), cuts.take(wide + 1)
    (a0, a1), (b0, b1) = first.heights(low, high), second.heights(low, high)
    start, stop = (np.where(np.abs(gap) > _ROUNDING, gap, 0) for gap in (a0 - b0, a1 - b1))
    pieces = np.array([low, high, (start + stop) * (high - low) / 2])
    if len(cross := (start * stop < 0).nonzero()[0]):
        low, high, start, stop = low[cross], high[cross], start[cross], stop[cross]
        meet = low + (high - low) * start / (start - stop)
        pieces[1:, cross] = meet, start * (meet - low) / 2
        pieces = np.insert(pieces, cross + 1, [meet, high, stop * (high - meet) / 2], axis=1)
    return _merged(pieces)


def joined_leads(parts: Sequence[Array]) -> Array:
    """The leads over neighbouring ranges of FPR, as one."""
    return _merged(np.hstack(parts))


def _merged(pieces: Array) -> Array:
    low, high, area = pieces[:, pieces[2] != 0]
    if not len(area):
        return np.empty((3, 0))
    firsts = np.diff(area > 0, prepend=area[0] < 0).nonzero()[0]
    return np.array(
        [low[firsts], high[np.r_[firsts[1:], len(area)] - 1], np.add.reduceat(area, firsts)]
    )

"""What follows from the shape of a ROC curve: partial areas, distances, the hull, crossings."""

import math
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import threads
from rocsolid.kernels.ranges import Steps, increments
from rocsolid.results.errors import InputError, option
from rocsolid.results.types import Array

_ROUNDING = 1e-12  # Rates closer than this are equal but for the rounding of weights.


class Corners(NamedTuple):
    """A ROC curve as the corners of its line, from (0, 0) to (1, 1). Some may repeat."""

    fpr: Array
    tpr: Array

    @classmethod
    def of(cls, steps: Steps) -> "Corners":
        """The curve of a whole sweep that has both classes."""
        fp, tp = np.zeros((2, 2 * len(steps.tp) + 2))
        fp[1:-1:2], fp[2::2], fp[-1] = steps.fp_before, steps.fp, steps.through.neg
        tp[2::2] = tp[3::2] = steps.tp
        if steps.tied is not None and steps.fp.dtype.kind == "f":
            np.maximum.accumulate(
                fp, out=fp
            )  # Subtracting a tie's weight can round below the last.
        fp /= steps.through.neg
        tp /= steps.through.pos
        return cls(fp, tp)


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
    """The area under the curve over a range of "fpr", or to its right over a range of "tpr".

    McClish's standardisation maps the diagonal's area to 0.5 and a perfect curve's to 1.
    """
    if not has_both(steps):
        return math.nan
    fpr, tpr = Corners.of(steps)
    x, y = (fpr, tpr) if axis == "fpr" else (tpr, 1 - fpr)
    first, last = int(x.searchsorted(low, "right")), int(x.searchsorted(high, "left"))
    ends = [
        np.interp(at, x[i - 1 : i + 1], y[i - 1 : i + 1]) for at, i in ((low, first), (high, last))
    ]
    area = float(
        np.trapezoid(np.r_[ends[0], y[first:last], ends[1]], np.r_[low, x[first:last], high])
    )
    if not standardize:
        return area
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


def leads(first: Steps, second: Steps) -> Leads:
    """Where each of two ROC curves is the higher."""
    curves = [_sloping(Corners.of(steps)) for steps in (first, second)]
    cuts = np.concatenate([curves[0][0], curves[1][0], [1.0]])
    cuts.sort(kind="stable")  # Two runs in order already, so this is one merge.

    def compare(at: slice) -> Array:
        # Between neighbouring cuts both curves are straight, so the two ends tell everything.
        low, high = cuts[at], cuts[at.start + 1 : at.stop + 1]
        wide = (high - low > _ROUNDING).nonzero()[0]
        low, high = low.take(wide), high.take(wide)
        (a0, a1), (b0, b1) = (_heights(curve, low, high) for curve in curves)
        start, stop = (np.where(np.abs(gap) > _ROUNDING, gap, 0) for gap in (a0 - b0, a1 - b1))
        pieces = np.array([low, high, (start + stop) * (high - low) / 2])
        if len(cross := (start * stop < 0).nonzero()[0]):
            low, high, start, stop = low[cross], high[cross], start[cross], stop[cross]
            meet = low + (high - low) * start / (start - stop)
            pieces[1:, cross] = meet, start * (meet - low) / 2
            pieces = np.insert(pieces, cross + 1, [meet, high, stop * (high - meet) / 2], axis=1)
        return _merged(pieces)

    return Leads(*_merged(np.hstack(threads.in_blocks(compare, len(cuts) - 1))))


def _sloping(corners: Corners) -> tuple[Array, Array, Array]:
    """The start, the height there and the slope of each piece of a curve that is not upright."""
    run = np.diff(corners.fpr)
    at = (run > 0).nonzero()[0]
    rise = corners.tpr.take(at + 1) - corners.tpr.take(at)
    return corners.fpr.take(at), corners.tpr.take(at), rise / run.take(at)


def _heights(curve: tuple[Array, Array, Array], low: Array, high: Array) -> tuple[Array, Array]:
    first = max(int(curve[0].searchsorted(low[:1]).sum()) - 1, 0)
    nearby = curve[0][first : int(curve[0].searchsorted(high[-1:]).sum()) + 1]
    piece = nearby.searchsorted(low, "right") + (first - 1)
    start, height, slope = (column.take(piece) for column in curve)
    return height + slope * (low - start), height + slope * (high - start)


def _merged(pieces: Array) -> Array:
    low, high, area = pieces[:, pieces[2] != 0]
    if not len(area):
        return np.empty((3, 0))
    firsts = np.diff(area > 0, prepend=area[0] < 0).nonzero()[0]
    return np.array(
        [low[firsts], high[np.r_[firsts[1:], len(area)] - 1], np.add.reduceat(area, firsts)]
    )

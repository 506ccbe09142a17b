"""ROC AUC and average precision, their variance sums, and each cell's influence on them.

A statistic's variance is the sum of its rows' squared influences, the derivatives by their
weights. For the AUC that is DeLong's variance. Rows in one cell have the same influence, so
independent rows need only the cells. Axes of length 2 are (AUC, AP) and (positives, negatives).
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import _scan
from rocsolid._core.arrays import quotient
from rocsolid._core.cells import RocCells, Totals, Vertices
from rocsolid._core.moments import Moments
from rocsolid.results.types import Array

AUC, AP = 0, 1
_NOTHING = Totals(0, 0)
_ODDS = 5  # A column of the context.


class Layout(NamedTuple):
    """Where each segment lies among all those of its group.

    Attributes:
        totals, above: The weight in each segment and above it, with shape (segments, 2).
        whole: The weight of each group, with shape (groups, 2).
        context: The same for `_scan`, as floats.
    """

    groups: Array
    totals: Array
    above: Array
    whole: Array
    context: Array

    @classmethod
    def of(
        cls,
        groups: Array,
        totals: Array,
        prevalence: float | None = None,
        positives: Array | None = None,
    ) -> "Layout":
        """Given each group's effective number of `positives`, the scan also finds AP's bias."""
        above = _running(groups, totals)
        whole = (above + totals)[np.append(groups[1:] != groups[:-1], True)]
        context = np.zeros((len(groups), 7))
        context[:, :2], context[:, 3:5] = above, whole[groups]
        context[:, 2] = _running(groups[::-1], totals[::-1, 0])[::-1]
        context[:, _ODDS] = Totals(*context[:, 3:5].T).negative_odds(prevalence)
        if positives is not None:
            context[:, 6] = np.where(positives > 0, quotient(whole[:, 0], positives), 0)[groups]
        return cls(groups, totals, above, whole, context)

    def ends(self, segment: int) -> tuple[Totals, Totals, Totals]:
        """The weight above a segment, above its end, and in all its group."""
        above, whole = self.above[segment], self.whole[self.groups[segment]]
        through = above + self.totals[segment]
        return Totals(*above.tolist()), Totals(*through.tolist()), Totals(*whole.tolist())

    def vertices(self, cells: Array, segment: int) -> Vertices:
        """A segment's stretch of its group's ROC curve."""
        return Vertices.between(cells, *self.ends(segment))


def _running(groups: Array, values: Array) -> Array:
    """Each segment's sum over the earlier ones of its group.

    Groups share no running total, in which a light one would drown. Few segments continue a group.
    """
    out = np.zeros_like(values)
    for at in (groups[1:] == groups[:-1]).nonzero()[0].tolist():
        out[at + 1] = out[at] + values[at]
    return out


class SegmentSums(NamedTuple):
    """What `_scan` finds, with a line for each segment. Values alone need only the first two."""

    sums: Array
    exact: Array
    effects: Array
    moments: Array  # Shape (segments, class, area, 5).

    @classmethod
    def of(
        cls, cells: RocCells, context: Array, squares: Array | None = None, variances: bool = True
    ) -> "SegmentSums":
        """Scan one range."""
        count = len(context)
        sums, exact = np.empty((count, 3)), np.empty((count, 2), np.uint64)
        _scan.areas(*cells, context, sums, exact)
        if not variances:
            return cls(sums, exact, np.empty((0, 3)), np.empty((0, 2, 2, 5)))
        moments, effects = np.empty((count, 2, 2, 5)), np.empty((count, 3))
        _scan.moments(*cells, context, squares, np.empty(cells.weight.shape), moments, effects)
        return cls(sums, exact, effects, moments)

    @classmethod
    def joined(cls, parts: Sequence["SegmentSums"]) -> "SegmentSums":
        """The segments of ranges that are given in order."""
        return parts[0] if len(parts) == 1 else cls(*map(np.concatenate, zip(*parts, strict=True)))

    def effects_below(self, layout: Layout) -> Array:
        """What later segments add to a row's effect on AP, with shape (segments, class, area)."""
        shift = np.zeros((len(self.sums), 2, 2))
        shift[..., AP] = _running(layout.groups[::-1], self.effects[::-1, :2])[::-1]
        return shift


def cell_influences(cells: RocCells, context: Array, centre: Array, scale: Array) -> Array:
    """`(raw influence - centre) * scale` for each cell and area, both being given by segment."""
    values = np.empty((len(cells.weight), 3, 2))
    _scan.influences(*cells, context, values, centre, scale)
    return values


class AreaSums(NamedTuple):
    """Both areas of each group, and what their variances follow from.

    Attributes:
        whole: Shape (groups, class).
        values: Shape (groups, area); NaN where an area is undefined.
        moments: Those of the raw influences, each with shape (groups, class, area).
        bias: What average precision gains because each positive counts itself.
    """

    whole: Array
    values: Array
    moments: Moments
    bias: Array

    @classmethod
    def of(cls, found: SegmentSums, layout: Layout) -> "AreaSums":
        """Add up each group's segments."""
        moments = Moments(*found.moments.transpose(3, 0, 1, 2))
        if len(layout.groups) > len(layout.whole):
            shifted = moments.shifted(found.effects_below(layout))
            moments = Moments(*(_by_group(layout, sums) for sums in shifted))
        bias = _by_group(layout, found.effects[:, 2]) / np.maximum(layout.whole[:, 0], 1e-300)
        return cls(layout.whole, area_values(found, layout), moments, bias)


def _by_group(layout: Layout, values: Array) -> Array:
    if len(layout.groups) == len(layout.whole):
        return values
    return np.add.reduceat(values, layout.groups.searchsorted(np.arange(len(layout.whole))))


def area_values(found: SegmentSums, layout: Layout) -> Array:
    """Each group's two areas. For counts, the AUC's only rounding is the final division."""
    kind: Any = np.float64
    within = found.sums[:, 0]
    if layout.whole.dtype.kind == "i" and layout.whole.prod(axis=1, dtype=kind).max() >= 2.0**51:
        kind = object
        within = (found.exact[:, 0].astype(kind) << 64) + found.exact[:, 1].astype(kind)
    across = 2 * layout.totals[:, 0].astype(kind) * layout.above[:, 1].astype(kind)
    pairs = 2 * layout.whole[:, 0].astype(kind) * layout.whole[:, 1].astype(kind)
    auc = _auc(_by_group(layout, within + across), np.where(pairs > 0, pairs, np.nan))
    precision = quotient(*_by_group(layout, found.sums[:, 1:]).T)
    return np.stack([np.maximum(auc.astype(np.float64), 0), precision], axis=1)


def _auc(discordant: Any, pairs: Any) -> Any:
    return (pairs - discordant) / pairs


def segment_areas(cells: RocCells) -> tuple[Array, Array]:
    """The two areas of segments that are each a whole group, and their two classes' weights."""
    layout = Layout.of(np.arange(len(cells.stops)), cells.totals())
    return area_values(SegmentSums.of(cells, layout.context, variances=False), layout), layout.whole


class Share(NamedTuple):
    """One segment's part in the areas of a single group, as Python numbers, which are quick."""

    discordant: Any
    precision: float
    pos: Any
    neg: Any

    @classmethod
    def of(cls, cells: RocCells, above: Totals = _NOTHING, odds: float = 1.0) -> "Share":
        """Scan a segment."""
        context = np.array([(*above, 0, 0, 0, odds)], np.float64)
        sums, exact = np.empty((1, 3)), np.empty((1, 2), np.uint64)
        pos, neg = _scan.areas(*cells, context, sums, exact)
        within = exact.item(0) << 64 | exact.item(1) if isinstance(pos, int) else sums.item(0)
        return cls(within + 2 * pos * above.neg, sums.item(1), pos, neg)

    def areas(self, missed: float = 0) -> tuple[float, float]:
        """Both areas, if it is all of a group that has `missed` more positives for AP."""
        discordant, precision, pos, neg = self
        auc = max(float(_auc(discordant, 2 * pos * neg)), 0.0) if pos * neg else math.nan
        return auc, precision / (pos + missed) if pos + missed else math.nan


def table_areas(cells: Array, prevalence: float | None = None) -> tuple[float, float]:
    """Both areas of one whole table of cells."""
    whole = RocCells.of(cells)
    odds = 1.0 if prevalence is None else Totals(*whole.totals()[0]).negative_odds(prevalence)
    return Share.of(whole, odds=odds).areas()

"""The cell of each row, for all that needs rows aligned: pairs, clusters, slices, resampling.

One sort fixes the cells. After that the rows can be weighted in any way, and a number for each
cell can be handed back to the rows, with no sort. Rows may come in groups, each with steps of its
own, so that thousands of slices cost no more than one.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import areas, arrays
from rocsolid.kernels.influence import loss_shares, precision_effects, suffix_sums
from rocsolid.kernels.keys import Codec
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.ranges import ByCell, Steps, Weight
from rocsolid.results.types import Array


class Placement(NamedTuple):
    """Each row's cell, as numbered in ByCell.

    Attributes:
        size: The number of steps.
        group: The group of each step, if there are groups. Each group ends on a step.
    """

    cells: Array
    size: int
    group: Array | None = None

    @classmethod
    def in_groups(cls, positive: Array, scores: Array, codec: Codec, group: Array) -> "Placement":
        """Sort rows within groups that are numbered from 0 with no gaps."""
        ranges = OrderedRanges(positive, scores, codec, None, group)
        steps, cells = ranges.placed()
        # Each group's last row was made to pass for a positive, so that no gap spans two groups.
        cells[ranges.closing[~positive[ranges.closing]]] -= 1
        return cls(cells, len(steps.ends), group.take(ranges.order.take(steps.ends)))

    def cell_weights(self, weight: Array | None) -> ByCell:
        """The total weight in each cell."""
        return ByCell.split(arrays.sums_by(self.cells, weight, 3 * self.size + 1))


class Weighed:
    """A Placement with weights. Each result has one entry for each group."""

    def __init__(self, placement: Placement, weight: Array | None, known: Steps | None = None):
        self.placement, group = placement, placement.group
        if known is not None:
            self.steps, self.whole = known, Weight(*np.array(known.through)[:, None])
            return
        self.cells = gap, tied, pos = placement.cell_weights(weight)
        tp, fp = pos.cumsum(), (gap[:-1] + tied).cumsum()
        if group is None:
            self.whole = Weight(np.array([tp[-1:].sum()]), fp[-1:].sum() + gap[-1:])
        else:
            tp, fp = (
                run - np.append(0, run.take(self._lasts[:-1])).take(group) for run in (tp, fp)
            )
            self.whole = Weight(tp.take(self._lasts), fp.take(self._lasts))
        self.steps = Steps(tp, tp, fp, pos, tied, Weight(0, 0), self.whole)

    @cached_property
    def cells(self) -> ByCell:
        """The weight in each cell."""
        return self.steps.cells()

    @cached_property
    def _lasts(self) -> Array:
        assert self.placement.group is not None
        return np.asarray(np.bincount(self.placement.group).cumsum() - 1)

    def rescaled(self, factor: Array) -> "Weighed":
        """The same, with each group's weights multiplied by a factor, in place."""
        at, steps = self.at_steps(factor), self.steps
        self.cells = ByCell(
            self.cells.gap * self.at_steps(factor, True), self.cells.tied * at, self.cells.pos * at
        )
        self.whole = Weight(self.whole.pos * factor, self.whole.neg * factor)
        self.steps = steps._replace(
            tp=steps.tp * at, fp=steps.fp * at, pos=self.cells.pos, tied=self.cells.tied
        )
        return self

    def at_steps(self, by_group: Array, gaps: bool = False) -> Any:
        """A number for each group, as one for each step, or for each gap."""
        group = self.placement.group
        if group is None:
            return by_group[0]
        return by_group.take(np.append(group, 0) if gaps else group)

    def sums(self, weight: Array | None, values: Array) -> Array:
        """Each group's weighted sum of a value for each step or gap."""
        group = self.placement.group
        if group is None:
            return np.array([arrays.total(weight, values)], np.float64)
        return np.bincount(group, (values if weight is None else weight * values)[: len(group)])

    def class_means(self, values: ByCell) -> Weight:
        """The mean of a value for each cell, over the positives and over the negatives."""
        negative = self.sums(self.cells.gap, values.gap) + self.sums(self.cells.tied, values.tied)
        positive = self.sums(self.steps.pos, values.pos)
        return Weight(quotient(positive, self.whole.pos), quotient(negative, self.whole.neg))

    def roc(self) -> tuple[Array, ByCell]:
        """The AUC, and each cell's `loss_shares`."""
        pairs = 2.0 * self.whole.pos * self.whole.neg
        losses = self.sums(self.steps.pos, areas.doubled_losses(self.steps).astype(np.float64))
        sizes = Weight(*(self.at_steps(np.where(size > 0, size, 1)) for size in self.whole))
        return quotient(pairs - losses, pairs).clip(0, 1), loss_shares(self.steps, sizes)

    def precision(self, odds: Array) -> tuple[Array, ByCell]:
        """The average precision, and each cell's `precision_effects`."""

        def suffix(values: Array) -> Array:
            sums = suffix_sums(values)
            if self.placement.group is None:
                return sums
            return np.asarray(sums - self.at_steps(np.append(sums, 0).take(self._lasts + 1)))

        steps, factor = self.steps, self.at_steps(odds)
        summed = self.sums(steps.pos, areas.precisions(steps, factor))
        weight = self.whole.pos if steps.pos is None else self.sums(None, steps.pos)
        return quotient(summed, weight), precision_effects(steps, factor, suffix)[0]

    def to_rows(self, values: ByCell, centre: Weight, scale: Weight) -> Array:
        """`(value - centre) * scale` for each row, by its cell, group and class. NaN becomes 0."""
        centre, scale = (
            Weight(*(np.where(np.isfinite(x), x, 0) for x in w)) for w in (centre, scale)
        )
        at = self.at_steps
        scaled = ByCell(
            (values.gap - at(centre.neg, True)) * at(scale.neg, True),
            (values.tied - at(centre.neg)) * at(scale.neg),
            (values.pos - at(centre.pos)) * at(scale.pos),
        )
        return arrays.gathered(scaled.joined(), self.placement.cells)

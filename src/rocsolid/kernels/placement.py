"""The cell of each row, for all that needs rows aligned: pairs, clusters, slices, resampling.

One sort fixes the cells. After that the rows can be weighted in any way, and a number for each
cell can be handed back to the rows, with no sort. Rows may come in groups, each with steps of its
own, so that thousands of slices cost no more than one.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels import areas, arrays, threads
from rocsolid.kernels.influence import loss_shares, precision_effects, suffix_sums
from rocsolid.kernels.keys import Codec
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.ordering import order_rows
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
        assert ranges.group_ends is not None
        return cls(cells, len(steps.ends), ranges.group_ends.searchsorted(steps.ends))

    @classmethod
    def among_few(cls, positive: Array, scores: Array, codec: Codec) -> "Placement":
        """Place rows of which few are positive, by sorting only those and a block at a time."""
        steps = np.unique(codec.encode(scores[positive]))
        cells: Array = np.empty(len(scores), np.int32 if 3 * len(steps) < 1 << 31 else np.int64)
        numbers = (np.arange(2 * len(steps) + 1) * 3 // 2).astype(cells.dtype)  # Gap, tie, gap...

        def place(at: slice) -> None:
            order, _ = order_rows(scores[at], codec)
            codes = codec.encode(scores[at].take(order))
            starts = codes.searchsorted(steps)
            stops, tied = starts.copy(), (codes.take(starts, mode="clip") == steps).nonzero()[0]
            stops[tied] = codes.searchsorted(steps.take(tied), "right")
            edges = np.column_stack([starts, stops]).ravel()
            cells[at][order] = np.repeat(numbers, np.diff(edges, prepend=0, append=len(codes)))
            cells[at] += positive[at]

        threads.in_blocks(place, len(scores), min(0.25, threads.BLOCK / 4 / max(len(steps), 1)))
        return cls(cells, len(steps))

    def cell_weights(self, weight: Array | None) -> ByCell:
        """The total weight in each cell."""
        return ByCell.split(arrays.sums_by(self.cells, weight, 3 * self.size + 1))


class Scored(ABC):
    """Weighted rows in order of score within groups. Each result has an entry for each group.

    A value for each cell is a ByCell where the rows are in memory, and is only to be handed back.

    Attributes:
        whole: The weight of each group.
    """

    whole: Weight

    @abstractmethod
    def added(self, work: Callable[..., Any], *by_group: Array) -> Array:
        """The sums that `work` takes from a Weighed and from its groups' entries of some arrays."""

    @abstractmethod
    def loss_shares(self) -> Any:
        """Each cell's `loss_shares`."""

    @abstractmethod
    def precision_effects(self, odds: Array) -> Any:
        """Each cell's `precision_effects`."""

    @abstractmethod
    def class_sums(self, values: Any) -> Array:
        """The weighted sum of a value for each cell: a row for positives and one for negatives."""

    @abstractmethod
    def to_rows(self, values: Any, centre: Weight, scale: Weight) -> Any:
        """`(value - centre) * scale` for each row, by its cell, group and class; 0 where the centre
        or the scale is undefined."""

    def roc(self) -> tuple[Array, Any]:
        """The AUC, and each cell's `loss_shares`."""
        return areas.roc_areas(self.added(Weighed.losses), self.whole), self.loss_shares()

    def precision(self, odds: Array) -> tuple[Array, Any]:
        """The average precision, and each cell's `precision_effects`."""
        return quotient(*self.added(Weighed.precision_sums, odds)), self.precision_effects(odds)

    def precision_bias(self, positives: Array) -> Array:
        """How much each positive's counting of itself adds to the average precision."""
        own = np.nan_to_num(quotient(self.whole.pos, positives))
        return np.asarray(
            np.nan_to_num(quotient(self.added(Weighed.own_parts, own), self.whole.pos))
        )

    def class_means(self, values: Any) -> Weight:
        """The mean of a value for each cell, over the positives and over the negatives."""
        return Weight(*quotient(self.class_sums(values), self.whole))


class Weighed(Scored):
    """A Placement with weights."""

    def __init__(self, placement: Placement, weight: Array | None, known: Steps | None = None):
        self.placement, group = placement, placement.group
        if known is not None:
            self.steps = known
            self.whole = Weight(*np.array(known.through)[:, None])
            return
        self.cells = gap, tied, pos = placement.cell_weights(weight)
        tp, fp = pos.cumsum(), (gap[:-1] + tied).cumsum()
        if group is None:
            self.whole = Weight(np.array([tp[-1:].sum()]), fp[-1:].sum() + gap[-1:])
        else:
            tp, fp = (
                run - np.append(0, run.take(self._lasts[:-1])).take(group) for run in (tp, fp)
            )
            tp = np.maximum(tp, pos)  # A very light step can vanish in the subtraction.
            self.whole = Weight(tp.take(self._lasts), fp.take(self._lasts))
        through = Weight(self.whole.pos[-1], self.whole.neg[-1])
        self.steps = Steps(tp, tp, fp, pos, tied, Weight(0, 0), through)

    @cached_property
    def cells(self) -> ByCell:
        """The weight in each cell."""
        return self.steps.cells()

    @cached_property
    def _lasts(self) -> Array:
        assert self.placement.group is not None
        return np.asarray(np.bincount(self.placement.group).cumsum() - 1)

    @classmethod
    def balanced(cls, placement: Placement, weight: Array | None, group: Array) -> "Weighed":
        """Weigh rows in groups.

        The groups share each class's running total, in which a light group would drown among
        heavy ones. So each class of each group is summed at a weight of 1, and then scaled back.
        """
        if weight is None or weight.dtype.kind != "f":
            return cls(placement, weight)
        side = 2 * group + (placement.cells % 3 != 2)
        totals = np.bincount(side, weight, 2 * int(group.max()) + 2)
        made, scale = cls(placement, weight / totals.take(side)), Weight(totals[::2], totals[1::2])
        up, down = made.at_steps(scale.pos), made.at_steps(scale.neg)
        gap, tied, pos = made.cells
        made.cells = cells = ByCell(gap * made.at_steps(scale.neg, True), tied * down, pos * up)
        made.whole = Weight(made.whole.pos * scale.pos, made.whole.neg * scale.neg)
        made.steps = made.steps._replace(
            tp=made.steps.tp * up, fp=made.steps.fp * down, pos=cells.pos, tied=cells.tied
        )
        return made

    def within(self, above: Weight, whole: Weight) -> "Weighed":
        """These rows as one range of larger groups, with this weight above it in each."""
        made, steps = copy.copy(self), self.steps
        made.cells, made.whole = self.cells, whole
        made.steps = steps._replace(
            tp=steps.tp + self.at_steps(above.pos), fp=steps.fp + self.at_steps(above.neg)
        )
        return made

    def at_steps(self, by_group: Array, gaps: bool = False) -> Any:
        """A number for each group, as one for each step, or for each gap."""
        group = self.placement.group
        if group is None or len(by_group) == 1:
            return by_group[0]
        return by_group.take(np.append(group, 0) if gaps else group)

    def sums(self, weight: Array | None, values: Array) -> Array:
        """Each group's weighted sum of a value for each step or gap."""
        group = self.placement.group
        if group is None or not group[-1]:
            return np.array([arrays.total(weight, values)], np.float64)
        return np.bincount(group, (values if weight is None else weight * values)[: len(group)])

    def added(self, work: Callable[..., Any], *by_group: Array) -> Array:
        return np.asarray(work(self, *by_group))

    def class_sums(self, values: ByCell) -> Array:
        negative = self.sums(self.cells.gap, values.gap) + self.sums(self.cells.tied, values.tied)
        return np.array([self.sums(self.steps.pos, values.pos), negative])

    def losses(self) -> Array:
        """The doubled weight of the pairs that are ranked the wrong way."""
        return self.sums(self.steps.pos, self.steps.doubled_losses().astype(np.float64))

    def loss_shares(self) -> ByCell:
        sizes = Weight(*(self.at_steps(np.where(size > 0, size, 1)) for size in self.whole))
        if self.placement.group is not None:
            return loss_shares(self.steps, sizes)
        return loss_shares(self.steps, sizes, (sizes.pos - self.steps.through.pos) / sizes.pos)

    def precision_sums(self, odds: Array) -> tuple[Array, Array]:
        """The sum of precision over the positives, and their weight summed the same way."""
        steps = self.steps
        summed = self.sums(steps.pos, areas.precisions(steps, self.at_steps(odds)))
        return summed, np.array([len(steps.tp)]) if steps.pos is None else self.sums(
            None, steps.pos
        )

    def own_parts(self, own: Array) -> Array:
        """What the summed precision gains because a positive of weight `own` counts itself."""
        steps, own = self.steps, self.at_steps(own)
        flagged = steps.tp + steps.fp
        added = steps.fp / flagged * own / np.maximum(flagged - own, np.maximum(own, flagged / 2))
        return self.sums(steps.pos, added)

    def precision_effects(self, odds: Array) -> ByCell:
        return self.effects_and_above(odds)[0]

    def effects_and_above(self, odds: Array) -> tuple[ByCell, Weight]:
        """The `precision_effects`, and the first group's part in those of any row above it."""

        def suffix(values: Array) -> Array:
            sums = suffix_sums(values)
            if self.placement.group is None:
                return sums
            return np.asarray(sums - self.at_steps(np.append(sums, 0).take(self._lasts + 1)))

        return precision_effects(self.steps, self.at_steps(odds), suffix)

    def to_rows(self, values: ByCell, centre: Weight, scale: Weight) -> Array:
        defined = np.isfinite(np.add(centre, scale))
        centre, scale = (Weight(*np.where(defined, sides, 0)) for sides in (centre, scale))
        at = self.at_steps
        scaled = ByCell(
            (values.gap - at(centre.neg, True)) * at(scale.neg, True),
            (values.tied - at(centre.neg)) * at(scale.neg),
            (values.pos - at(centre.pos)) * at(scale.pos),
        )
        return arrays.gathered(scaled.joined(), self.placement.cells)

"""The areas of rows that are sorted in parts, and each row's influence on them.

A *part* is a range of the order by group and score that holds whole ties, so only its first and its
last group can go on in other parts. In memory a part fits in cache; elsewhere, in one task.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.placement import Placement, Scored, Weighed
from rocsolid.kernels.ranges import ByCell, Weight
from rocsolid.results.types import Array

Result = TypeVar("Result")


class Extent(NamedTuple):
    """A part's number, its first group, and its weight in each of its groups."""

    part: int
    first: int
    weight: Array  # A row for the positives and one for the negatives.


def stacked(extents: Iterable[Extent], groups: int) -> tuple[dict[int, Weight], Weight]:
    """The weight above each part in its first group, and each group's whole weight."""
    above: dict[int, Weight] = {}
    whole = np.zeros((2, groups), np.int64)
    for part, first, weight in extents:
        whole = whole.astype(weight.dtype, copy=False)
        above[part] = Weight(*whole[:, first].tolist())
        whole[:, first : first + weight.shape[1]] += weight
    return above, Weight(*whole)


class Part(NamedTuple):
    """A part's number, its rows in order, and which of all the groups it holds."""

    number: int
    weighed: Weighed
    groups: slice

    def extent(self) -> Extent:
        """What `stacked` needs of a part that has been weighed alone."""
        return Extent(self.number, self.groups.start, np.array(self.weighed.whole))

    def own(self, by_group: Weight) -> Weight:
        """The entries of this part's groups."""
        return Weight(by_group.pos[self.groups], by_group.neg[self.groups])

    def among(self, above: dict[int, Weight], whole: Weight) -> "Part":
        """A part that was weighed alone, in its place among those `stacked`."""
        is_first = np.arange(len(self.weighed.whole.pos)) == 0
        over = Weight(*(is_first * side for side in above[self.number]))
        return self._replace(weighed=self.weighed.within(over, self.own(whole)))


Values = Callable[[Part], ByCell]


class InParts(Scored):
    """Sums over the parts. A value for each cell is a function that gives a part's."""

    @abstractmethod
    def _each(self, work: Callable[[Part], Result]) -> list[Result]:
        """The results of `work` on the parts, in order."""

    @abstractmethod
    def _by_row(self, work: Callable[[Part], Array]) -> Any:
        """The values that `work` gives for the rows of each part, in the rows' own order."""

    def _total(self, work: Callable[[Part], Any]) -> Array:
        found = self._each(lambda part: (part.groups, np.asarray(work(part))))
        total = np.zeros((*found[0][1].shape[:-1], len(self.whole.pos)))
        for groups, sums in found:
            total[..., groups] += sums
        return total

    def added(self, work: Callable[..., Any], *by_group: Array) -> Array:
        return self._total(lambda part: work(part.weighed, *(own[part.groups] for own in by_group)))

    def class_sums(self, values: Values) -> Array:
        return self._total(lambda part: part.weighed.class_sums(values(part)))

    def loss_shares(self) -> Values:
        return lambda part: part.weighed.loss_shares()

    def precision_effects(self, odds: Array) -> Values:
        def top(part: Part) -> tuple[int, slice, Weight]:
            return part.number, part.groups, part.weighed.effects_and_above(odds[part.groups])[1]

        # A row also moves the precision at the steps that later parts have of its group.
        from_later, running = {}, np.zeros((2, len(odds)))
        for number, groups, above in reversed(self._each(top)):
            from_later[number] = running[:, groups.stop - 1].copy()
            running[:, groups.start] += above

        def effects(part: Part) -> ByCell:
            weighed, (up, down) = part.weighed, from_later[part.number]
            gap, tied, pos = weighed.precision_effects(odds[part.groups])
            is_last = np.arange(part.groups.start, part.groups.stop) == part.groups.stop - 1
            steps, gaps = weighed.at_steps(is_last), weighed.at_steps(is_last, True)
            return ByCell(gap + down * gaps, tied + down * steps, pos + up * steps)

        return effects

    def to_rows(self, values: Values, centre: Weight, scale: Weight) -> Any:
        return self._by_row(
            lambda part: part.weighed.to_rows(values(part), part.own(centre), part.own(scale))
        )


class InRanges(InParts):
    """Rows in memory, a range to a part. If they are in groups, the `weight` is given apart."""

    def __init__(self, ranges: OrderedRanges, weight: Array | None = None) -> None:
        self._ranges = ranges
        if ranges.group_ends is None:
            self.whole = Weight(*np.array(ranges.total)[:, None])
            self._parts = ranges.each(self._known)
        else:
            alone = ranges.each(lambda number: self._alone(number, weight))
            above, self.whole = stacked(map(Part.extent, alone), len(ranges.group_ends))
            self._parts = ranges.each(lambda number: alone[number].among(above, self.whole))

    def _known(self, number: int) -> Part:
        steps = self._ranges.steps(number)
        placement = Placement(self._ranges.cell_numbers(number, steps), len(steps.ends))
        weighed = Weighed(placement, None, steps)
        weighed.whole = self.whole
        return Part(number, weighed, slice(0, 1))

    def _alone(self, number: int, weight: Array | None) -> Part:
        ranges, at, steps = self._ranges, self._ranges.span(number), self._ranges.steps(number)
        assert ranges.group_ends is not None
        first, last = ranges.group_ends.searchsorted([at.start, at.stop - 1]).tolist()
        ends = np.append(ranges.group_ends[first:last], at.stop - 1) - at.start
        group = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=-1))
        cells = ranges.cell_numbers(number, steps)
        placement = Placement(cells, len(steps.ends), group.take(steps.ends))
        own = None if weight is None else weight.take(ranges.order[at])
        return Part(number, Weighed.balanced(placement, own, group), slice(first, last + 1))

    def _each(self, work: Callable[[Part], Result]) -> list[Result]:
        return self._ranges.each(lambda number: work(self._parts[number]))

    def _by_row(self, work: Callable[[Part], Array]) -> Array:
        ranges, values = self._ranges, np.empty(len(self._ranges))

        def put(part: Part) -> None:
            values[ranges.order[ranges.span(part.number)]] = work(part)

        self._each(put)
        return values

"""The areas of sorted parts, and each row's influence on them, by the kernels of rows in memory."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.inputs.numbers import Scores
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.placement import Placement, Scored, Weighed
from rocsolid.kernels.ranges import ByCell, Weight
from rocsolid.results.types import Array
from rocsolid.scatter.shards import Shards
from rocsolid.scatter.sorting import Entries, Extent, Sorting, stacked


class Part(NamedTuple):
    """A part in order, and which of all the groups it holds."""

    weighed: Weighed
    groups: slice


class ScatteredWeighed(Scored):
    """Rows in parts. A value for each cell stays with the parts."""

    def __init__(self, sorting: Sorting, alone: Shards[Part], groups: int) -> None:
        self._sorting, self._alone, self._groups = sorting, alone, groups
        extents = alone.collect(
            lambda part, number: Extent(number, part.groups.start, np.array(part.weighed.whole)),
            alone.numbers,
        )
        above, whole = stacked(extents, groups)

        def placed(part: Part, number: int) -> Part:
            is_first = np.arange(len(part.weighed.whole.pos)) == 0
            over = Weight(*(is_first * side for side in above[number]))
            return part._replace(weighed=part.weighed.within(over, _of_groups(whole, part)))

        self.whole, self._parts = whole, alone.map(placed, alone.numbers)

    @classmethod
    def of(cls, sorting: Sorting, groups: int) -> "ScatteredWeighed":
        """Sort each part."""
        lower = sorting.lower
        return cls(sorting, sorting.parts.map(lambda part: _sorted(part, lower)).kept(), groups)

    def by_shares(self) -> "ScatteredWeighed":
        """The same order, with the entries' shares as their weights."""

        def reweighed(part: Part, entries: Entries) -> Part:
            return part._replace(weighed=Weighed(part.weighed.placement, entries.shares))

        parts = self._alone.map(reweighed, self._sorting.parts)
        return ScatteredWeighed(self._sorting, parts, self._groups)

    def _total(self, work: Callable[..., Any], *others: Any) -> Array:
        found = self._parts.collect(
            lambda part, *own: (part.groups, np.asarray(work(part, *own))), *others
        )
        total = np.zeros((*found[0][1].shape[:-1], self._groups))
        for groups, sums in found:
            total[..., groups] += sums
        return total

    def added(self, work: Callable[..., Any], *by_group: Array) -> Array:
        return self._total(lambda part: work(part.weighed, *(own[part.groups] for own in by_group)))

    def class_sums(self, values: Shards[ByCell]) -> Array:
        return self._total(lambda part, own: part.weighed.class_sums(own), values)

    def loss_shares(self) -> Shards[ByCell]:
        return self._parts.map(lambda part: part.weighed.loss_shares())

    def precision_effects(self, odds: Array) -> Shards[ByCell]:
        # A row also moves the precision at the steps that later parts have of its group.
        tops = self._parts.collect(
            lambda part, number: (
                number,
                part.groups,
                part.weighed.effects_and_above(odds[part.groups])[1],
            ),
            self._parts.numbers,
        )
        from_later, running = {}, np.zeros((2, self._groups))
        for number, groups, above in reversed(tops):
            from_later[number] = running[:, groups.stop - 1].copy()
            running[:, groups.start] += above

        def effects(part: Part, number: int) -> ByCell:
            weighed, (up, down) = part.weighed, from_later[number]
            gap, tied, pos = weighed.precision_effects(odds[part.groups])
            is_last = np.arange(part.groups.start, part.groups.stop) == part.groups.stop - 1
            steps, gaps = weighed.at_steps(is_last), weighed.at_steps(is_last, True)
            return ByCell(gap + down * gaps, tied + down * steps, pos + up * steps)

        return self._parts.map(effects, self._parts.numbers)

    def to_rows(self, values: Shards[ByCell], centre: Weight, scale: Weight) -> Shards[Array]:
        def to_entries(part: Part, own: ByCell) -> Array:
            return part.weighed.to_rows(own, _of_groups(centre, part), _of_groups(scale, part))

        return self._sorting.returned(self._parts.map(to_entries, values))


def _of_groups(by_group: Weight, part: Part) -> Weight:
    return Weight(by_group.pos[part.groups], by_group.neg[part.groups])


def _sorted(entries: Entries, lower_is_positive: bool) -> Part:
    group = np.zeros(len(entries.scores), np.intp)
    if entries.group is not None:
        group += entries.group
    first, last = int(group.min()), int(group.max())
    group -= first
    codec = codec_for(*Scores.of(entries.scores), lower_is_positive)
    placement = Placement.in_groups(entries.positive, entries.scores, codec, group)
    return Part(Weighed.balanced(placement, entries.weight, group), slice(first, last + 1))

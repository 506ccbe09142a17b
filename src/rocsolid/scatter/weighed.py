"""The areas of the parts of a Sorting, and each row's influence on them."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from rocsolid.inputs.numbers import Scores
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.parts import InParts, Part, stacked
from rocsolid.kernels.placement import Placement, Weighed
from rocsolid.results.types import Array
from rocsolid.scatter.shards import Shards
from rocsolid.scatter.sorting import Entries, Sorting

Result = TypeVar("Result")


class ScatteredWeighed(InParts):
    """Parts that stay in their Pool."""

    def __init__(self, sorting: Sorting, alone: Shards[Part], groups: int) -> None:
        self._sorting, self._alone = sorting, alone
        above, whole = stacked(alone.collect(Part.extent), groups)
        self.whole, self._parts = whole, alone.map(lambda part: part.among(above, whole))

    @classmethod
    def of(cls, sorting: Sorting, groups: int) -> "ScatteredWeighed":
        """Sort each part."""
        parts, lower = sorting.parts, sorting.lower
        alone = parts.map(lambda entries, number: _sorted(entries, number, lower), parts.numbers)
        return cls(sorting, alone.kept(), groups)

    def by_shares(self) -> "ScatteredWeighed":
        """The same order, with the entries' shares as their weights."""

        def reweighed(part: Part, entries: Entries) -> Part:
            return part._replace(weighed=Weighed(part.weighed.placement, entries.shares))

        parts = self._alone.map(reweighed, self._sorting.parts)
        return ScatteredWeighed(self._sorting, parts, len(self.whole.pos))

    def _each(self, work: Callable[[Part], Result]) -> list[Result]:
        return self._parts.collect(work)

    def _by_row(self, work: Callable[[Part], Array]) -> Shards[Array]:
        return self._sorting.returned(self._parts.map(work))


def _sorted(entries: Entries, number: int, lower_is_positive: bool) -> Part:
    group = np.zeros(len(entries.scores), np.intp)
    if entries.group is not None:
        group += entries.group
    first, last = int(group.min()), int(group.max())
    group -= first
    codec = codec_for(*Scores.of(entries.scores), lower_is_positive)
    placement = Placement.in_groups(entries.positive, entries.scores, codec, group)
    return Part(number, Weighed.balanced(placement, entries.weight, group), slice(first, last + 1))

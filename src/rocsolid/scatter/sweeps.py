"""Sweeps whose rows stay in their sorted parts. This process holds a thinned curve of each."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from rocsolid.analysis.curves import chosen_levels
from rocsolid.inputs.numbers import Scores
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import rows_by_code
from rocsolid.kernels.influence import AreaSums
from rocsolid.kernels.parts import Extent, stacked
from rocsolid.kernels.ranges import Weight
from rocsolid.results.types import Array, Label
from rocsolid.scatter.shards import Inbox, Shards
from rocsolid.scatter.sorting import Entries, Sorting
from rocsolid.summaries.registry import Measure
from rocsolid.summaries.roc_shape import (
    Corners,
    Leads,
    Slopes,
    fpr_ends,
    hull_points,
    joined_leads,
    leads_between,
    standardized,
)
from rocsolid.summaries.sweep import Sweep, sweep_of_levels

_MOST_CORNERS = 500  # Of a part. Soft labels can make every threshold a corner.

Levels = tuple[Array, ...]  # Some thresholds' scores, tp and fp.


class ScatteredSweep(Sweep):
    """A thinned Sweep that can reach the whole one.

    Each of its thresholds is exact. It has those that make its KS distance and its equal error
    rate exact too, and the corners of any ordinary hull. All else comes from the parts.
    """

    def __init__(self, thin: Sweep, parts: Shards[Sweep], independent: bool) -> None:
        self.__dict__ |= thin.__dict__
        self._all_parts = parts
        if independent and not self._sampling:
            self._no_interval = None  # Its cells are counts of rows, so bands can resample them.

    def _restated_parts(self) -> Shards[Sweep]:
        prevalence = self._prevalence
        return self._all_parts.map(
            lambda part: part if prevalence is None else part.at_prevalence(prevalence)
        )

    def _area_sums(self) -> AreaSums:
        return AreaSums.merged(self._restated_parts().collect(Sweep._area_sums))

    def _parts(self) -> Iterator[Sweep]:
        return self._restated_parts().in_turn()

    def _narrowed(self, choose: Callable[[Sweep], Iterable[int]]) -> Sweep:
        found = self._restated_parts().collect(lambda part: _around(part, choose(part)))
        return sweep_of_levels(_joined(found), self._labels, self._lower, self._prevalence)

    def hull(self) -> Sweep:
        return self._narrowed(_hull_cuts).hull()

    def _value(self, wanted: Measure) -> float:
        if wanted.metric.name != "partial_auc" or not all(self._ranges.total):
            return super()._value(wanted)
        span = "fpr", 0.0, wanted.options["max_fpr"]
        areas = self._all_parts.collect(lambda part: _corners(part).area(*span))
        return standardized(sum(areas), *span)

    def _leads(self, other: Any) -> Leads:
        # Between neighbouring ends of any parts, each curve lies within one of its parts.
        both = self._all_parts, other._all_parts
        ends = np.unique([end for parts in both for end in parts.collect(_fpr_span)])

        def split(part: Sweep) -> dict[int, Slopes]:
            slopes = _corners(part).sloping()
            first, stop = ends.searchsorted(_fpr_span(part))
            return {at: slopes.between(ends[at], ends[at + 1]) for at in range(first, stop)}

        def compare(mine: Inbox, theirs: Inbox, at: int) -> Array:
            return leads_between(mine[0][1], theirs[0][1], ends[at], ends[at + 1])

        mine, theirs = (parts.exchange(split, len(ends) - 1) for parts in both)
        return Leads(*joined_leads(mine.collect(compare, theirs, mine.numbers)))


def scattered_sweeps(
    sorting: Sorting,
    labels: Sequence[tuple[Label, Label]],
    marks: Array,
    cuts: Sequence[tuple[float, bool]],
    independent: bool,
) -> list[ScatteredSweep]:
    """A Sweep for each group, given each one's pair of labels.

    Each has the thresholds at the scores in `marks`, and at the `cuts`, which may be strict.
    """
    groups, lower = len(labels), sorting.lower
    alone = sorting.parts.map(lambda entries: _sorted(entries, lower)).kept()
    above, whole = stacked(alone.collect(_extent, alone.numbers), groups)

    def placed(sweeps: dict[int, Sweep], number: int) -> dict[int, Sweep]:
        found, over = {}, above[number]
        for group, sweep in sweeps.items():
            found[group] = part = copy.copy(sweep)
            total = Weight(whole.pos[group].item(), whole.neg[group].item())
            part._ranges = sweep._ranges.within(over, total)
            over = Weight(0 * over.pos, 0 * over.neg)
        return found

    parts = alone.map(placed, alone.numbers)
    detail = 3000 if groups == 1 else 600 if groups <= 6 else 100
    thin = partial(_thinned, rows=sorting.size // groups, detail=detail, marks=marks, cuts=cuts)
    levels: list[list[Levels]] = [[] for _ in range(groups)]
    for found in parts.collect(lambda sweeps: {at: thin(part) for at, part in sweeps.items()}):
        for group, own in found.items():
            levels[group].append(own)
    return [
        ScatteredSweep(
            sweep_of_levels(_joined(levels[group]), pair, lower, None),
            parts.map(partial(_of_group, group)),
            independent,
        )
        for group, pair in enumerate(labels)
    ]


def _of_group(group: int, sweeps: dict[int, Sweep]) -> Sweep | None:
    return sweeps.get(group)


def _sorted(entries: Entries, lower_is_positive: bool) -> dict[int, Sweep]:
    def sweep(own: Entries) -> Sweep:
        scores = Scores.of(own.scores)
        sample = Sample(own.weight, squares=own.squares)
        return Sweep._of_rows(own.positive, scores, sample, (False, True), lower_is_positive)

    if entries.group is None:
        return {0: sweep(entries)}
    return {group: sweep(entries.take(rows)) for group, rows in rows_by_code(entries.group).items()}


def _extent(sweeps: dict[int, Sweep], number: int) -> Extent:
    return Extent(number, min(sweeps), np.array([one._ranges.total for one in sweeps.values()]).T)


def _corners(part: Sweep) -> Corners:
    return Corners.of(part._steps, part._ranges.total)


def _hull_cuts(part: Sweep) -> list[int]:
    """The cuts of a part that may be corners of the whole curve's hull."""
    return list((part._steps.ends[hull_points(part._steps)] + 1).tolist())


def _fpr_span(part: Sweep) -> list[float]:
    first, *_, last = fpr_ends(part._ranges)
    return [first, last]


def _joined(parts: Iterable[Levels]) -> Levels:
    return tuple(map(np.concatenate, zip(*parts, strict=True)))


def _with_neighbours(part: Sweep, cuts: Iterable[int]) -> list[int]:
    """Some cuts and the ends of a part, each with the cut before it and the cut after it."""
    rows, found = len(part._ranges), set[int]()
    for cut in {0, rows, *cuts}:
        before = part._cut(part._score(cut - 1), True) if cut else 0
        after = part._cut(part._score(cut), False) if cut < rows else rows
        found |= {before, cut, after}
    return sorted(found - {0})


def _around(part: Sweep, cuts: Iterable[int]) -> Levels:
    ranges = part._ranges
    lasts = np.array(_with_neighbours(part, cuts)) - 1
    numbers = np.searchsorted(ranges.edges, lasts, "right") - 1
    found = []
    for number, chosen in rows_by_code(numbers).items():
        ends, tp, fp = ranges.levels(number)
        at = ends.searchsorted(lasts[chosen] - ranges.edges[number])
        found.append((ranges.scores(lasts[chosen]), tp[at], fp[at]))
    return _joined(found)


def _thinned(
    part: Sweep, rows: int, detail: int, marks: Array, cuts: Sequence[tuple[float, bool]]
) -> Levels:
    steps, (pos, neg) = part._steps, part._ranges.total
    telling = []
    if pos and neg and len(steps.tp):
        fpr, tpr = _corners(part)
        # The widest gaps, and the steps on either side of equal error rates.
        crossing = int((fpr + tpr).searchsorted(1.0))
        corners = np.array([(tpr - fpr).argmax(), (tpr - fpr).argmin(), crossing - 1, crossing])
        telling = (steps.ends.take((corners - 1) // 2, mode="clip") + 1).tolist()
    ends = sorted([part._score(0), part._score(len(part._ranges) - 1)])
    inside = [(mark, False) for mark in marks.tolist() if ends[0] <= mark <= ends[1]]
    hull = _hull_cuts(part)
    keep = [
        *_with_neighbours(part, telling),
        *hull[:: len(hull) // _MOST_CORNERS + 1],
        *(part._cut(*cut) for cut in (*inside, *cuts)),
    ]
    lasts, tp, fp = chosen_levels(part, rows, detail, np.empty(0), keep)
    return part._ranges.scores(lasts), tp, fp

"""Rows sorted by score: what a Sweep holds, and the matrices and levels read off them."""

import bisect
import functools
import math
from typing import Any, Self

import numpy as np

from rocsolid.inputs.numbers import Scores, check_threshold, comparable
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import copied
from rocsolid.kernels.counting import Cells
from rocsolid.kernels.influence import AreaSums, area_sums
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.packed import PackedRanges
from rocsolid.kernels.placement import Weighed
from rocsolid.kernels.ranges import Ranges, Steps, Weight, increments
from rocsolid.kernels.tally import tally
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array, Label
from rocsolid.summaries.aligned import weighed_ranges
from rocsolid.summaries.confusion import (
    Confusion,
    Predictions,
)
from rocsolid.summaries.registry import Counts


class SortedRows:
    """The storage under a Sweep, with the few ways to read it."""

    _prevalence: float | None = None
    _no_interval: str | None = None

    def __init__(
        self,
        ranges: Ranges,
        labels: tuple[Label, Label],
        lower_is_positive: bool,
        sample: Sample,
    ) -> None:
        self._ranges, self._labels, self._lower = ranges, labels, lower_is_positive
        self._sampling, self._cluster = sample.sampling, sample.cluster

    @classmethod
    def _of_rows(
        cls,
        positive: Array,
        scores: Scores,
        sample: Sample,
        labels: tuple[Label, Label],
        lower_is_positive: bool,
        *,
        aligned: bool = False,
        owned: bool = True,
    ) -> Self:
        """Sort rows; if `aligned`, so that each can be traced. Scores not `owned` may change."""
        codec = codec_for(*scores, lower_is_positive)
        ranges: Ranges
        plain = not aligned and sample.weight is None and sample.cluster is None
        if plain and (counted := tally(positive, scores.values)) is not None:
            ranges = OrderedRanges(counted[0], counted[1], codec, counted[2])
        elif not plain or codec.span >> 63:
            values = scores.values if owned else copied(scores.values)
            ranges = OrderedRanges(positive, values, codec, sample.weight, None, sample.squares)
        else:
            ranges = PackedRanges(positive, scores.values, codec)
        return cls(ranges, labels, lower_is_positive, sample)

    @property
    def labels(self) -> tuple[Label, Label]:
        """The negative class, then the positive."""
        return self._labels

    @property
    def positive(self) -> Label:
        """The positive class."""
        return self._labels[1]

    @property
    def lower_is_positive(self) -> bool:
        """Whether low scores stand for the positive class."""
        return self._lower

    @property
    def prevalence(self) -> float:
        """The positives' share of the weight: the precision, and the AP, of guessing."""
        pos, neg = self._ranges.total
        return float(pos / (pos + neg)) if self._prevalence is None else self._prevalence

    @property
    def _odds(self) -> float:
        return negative_odds(self._ranges.total, self._prevalence)

    def _counts(self, tp: Any, fp: Any) -> Counts:
        """The matrices that have this observed weight flagged."""
        pos, neg = self._ranges.total
        counts = Counts(tp, fp, pos - tp, neg - fp)
        return counts if self._prevalence is None else counts.at_prevalence(self._prevalence)

    def _levels(self) -> tuple[Array, Array, Array]:
        """Each distinct score, most positive first, with the observed tp and fp at it."""
        parts = self._ranges.each(self._range_levels)
        scores, tp, fp = map(np.concatenate, zip(*parts, strict=True))
        return scores, tp, fp

    def _range_levels(self, number: int) -> tuple[Array, Array, Array]:
        ends, tp, fp = self._ranges.levels(number)
        return self._ranges.scores(ends + self._ranges.edges[number]), tp, fp

    def _candidates(self, number: int) -> tuple[Array, Array, Array]:
        """For each threshold in a range: the rows that it flags, and their observed tp and fp.

        The first range begins with flagging nothing.
        """
        ends, tp, fp = self._ranges.levels(number)
        cuts = ends + (self._ranges.edges[number] + 1)
        return (
            (cuts, tp, fp) if number else (np.append(0, cuts), np.append(0, tp), np.append(0, fp))
        )

    @functools.cached_property
    def _steps(self) -> Steps:
        return self._ranges.all_steps()

    def _area_sums(self) -> AreaSums:
        """What both areas and their variances follow from, for independent rows."""
        return area_sums(self._ranges, self._odds)

    def _aligned(self) -> tuple[Weighed, Array, Sample]:
        """For rows that were sorted with their identity: their cells, labels and sample."""
        ranges = self._ranges
        assert isinstance(ranges, OrderedRanges)
        positive, weight = ranges.rows(slice(None))
        place = np.empty_like(ranges.order)
        place[ranges.order] = np.arange(len(place))
        sample = Sample(None if weight is None else weight[place], self._cluster)
        return weighed_ranges(ranges), positive[place], sample

    def _threshold(self, cut: int, strict: bool) -> tuple[Any, bool]:
        """A threshold that flags the first `cut` rows, and whether it must be strict."""
        rows = len(self._ranges)
        beyond = -math.inf if self._lower else math.inf
        if strict and cut < rows:
            return self._score(cut), True
        if strict:
            return -beyond, self._score(rows - 1) != -beyond
        return (self._score(cut - 1), False) if cut else (beyond, self._score(0) == beyond)

    def _with_origin(self, scores: Array, tp: Array, fp: Array) -> tuple[Array, Array, Array]:
        """Levels with flagging nothing put first."""
        beyond, strict = self._threshold(0, False)
        if scores.dtype.kind != "f":
            exact = max(abs(int(scores[0])), abs(int(scores[-1]))) <= 1 << 53
            scores = scores.astype(np.float64 if exact else object)
        return (
            np.insert(scores, 0, math.nan if strict else beyond),
            np.append(0, tp),
            np.append(0, fp),
        )

    def _score(self, row: int) -> Any:
        return self._ranges.scores(slice(row, row + 1)).item()

    def _cut(self, threshold: float, strict: bool) -> int:
        """How many rows a threshold flags."""
        limit = comparable(check_threshold(threshold), self._ranges.scores(slice(0)).dtype)
        sign = 1 if self._lower else -1
        search = bisect.bisect_left if strict else bisect.bisect_right
        return search(
            range(len(self._ranges)), sign * limit, key=lambda row: sign * self._score(row)
        )

    def _confusion(self, cut: int) -> Confusion:
        """The Confusion when the first `cut` rows are flagged."""

        def in_order(above: Weight, below: Weight) -> Array:
            return np.array([below.neg, above.neg, below.pos, above.pos])

        weight = in_order(*self._ranges.split(cut))
        square = in_order(*self._ranges.split_squares(cut)) if self._sampling else weight
        used = weight.nonzero()[0]
        cells = Cells(used >> 1, used & 1, weight[used], square[used])
        made = Confusion._of_cells(cells, self._labels, 1, self._sampling)
        made._prevalence, made._no_interval = self._prevalence, self._no_interval
        made._clustered = self._cluster is not None
        if made._sampling or made._clustered:
            made._rows = functools.partial(self._predictions, cut)
        return made

    def _predictions(self, cut: int) -> Predictions:
        positive, weight = self._ranges.rows(slice(None))
        cluster = self._cluster
        if cluster is not None and isinstance(self._ranges, OrderedRanges):
            cluster = cluster[self._ranges.order]
        predicted = np.arange(len(positive)) < cut
        return Predictions(
            positive.view(np.uint8), predicted.view(np.uint8), Sample(weight, cluster)
        )

    def _entries(self) -> tuple[Array, Array, Array]:
        """Weighted rows that give this Sweep. Counts are merged within a score and class."""
        positive, weight = self._ranges.rows(slice(None))
        if self._sampling and weight is not None:
            return positive, self._ranges.scores(slice(None)), weight
        return level_entries(*self._levels())


def negative_odds(weight: Weight, prevalence: float | None) -> float:
    """The factor on the negatives' weight that gives the positives this share."""
    if prevalence is None or not weight.neg:
        return 1.0
    return float((1 - prevalence) / prevalence * weight.pos / weight.neg)


def level_entries(scores: Array, tp: Array, fp: Array) -> tuple[Array, Array, Array]:
    """Labels, scores and weights of the fewest rows that give these running totals."""
    weight = np.concatenate([increments(fp, 0), increments(tp, 0)])
    used = (weight > 0).nonzero()[0]
    return used >= len(scores), scores.take(used, mode="wrap"), weight.take(used)


def joined_scores(first: Array, second: Array) -> Scores:
    """Two arrays of scores along their last axis, in a type that holds both without loss."""
    joined = np.concatenate([first, second], axis=-1)
    for part in (first, second):
        if part.dtype.kind in "iu" and joined.dtype.kind == "f" and abs(part * 1.0).max() >= 2**53:
            raise InputError(
                f"One summary's scores are {first.dtype} and the other's are {second.dtype}, and "
                "no type holds both exactly. Give both the same type."
            )
    return Scores.of(joined)

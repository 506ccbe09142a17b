"""The Sweep: every confusion matrix that any threshold on a score can give."""

import bisect
import functools
import math
from typing import Any

import numpy as np

from rocsolid.inputs.classes import Rest
from rocsolid.inputs.numbers import Scores, check_threshold, comparable
from rocsolid.inputs.sample import Sample, check_addable
from rocsolid.kernels import areas
from rocsolid.kernels.arrays import copied
from rocsolid.kernels.counting import Cells
from rocsolid.kernels.keys import codec_for
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.packed import PackedRanges
from rocsolid.kernels.ranges import Ranges, Weight, increments
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.table import Table
from rocsolid.results.text import amount, decimal
from rocsolid.results.types import Array, Label
from rocsolid.summaries.confusion import (
    Confusion,
    Predictions,
    check_as_observed,
    merged_labels,
    shared_positive,
)
from rocsolid.summaries.counted import count_columns
from rocsolid.summaries.registry import Counts, measure


class Sweep:
    """The positive and negative weight at each distinct score. Make one with `rocsolid.sweep`.

    The rows are sorted once, and every curve, area and threshold comes from that order.
    Two Sweeps add up to the Sweep of all their rows.
    """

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
    ) -> "Sweep":
        """Sort rows; if `aligned`, so that each can be traced. Scores not `owned` may change."""
        codec = codec_for(*scores, lower_is_positive)
        ranges: Ranges
        if aligned or sample.weight is not None or sample.cluster is not None or codec.span >> 63:
            values = scores.values if owned else copied(scores.values)
            ranges = OrderedRanges(positive, values, codec, sample.weight)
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
        """The factor on the negatives' weight, relative to the positives', that restates it."""
        if self._prevalence is None:
            return 1.0
        pos, neg = self._ranges.total
        return float((1 - self._prevalence) / self._prevalence * pos / neg)

    def roc_auc(self) -> float:
        """The chance that a random positive outranks a random negative, ties counting half.

        NaN if either class is absent.
        """
        ranges = self._ranges
        return areas.roc_area(
            ranges.each(lambda at: areas.roc_share(ranges.steps(at))), ranges.total
        )

    def average_precision(self) -> float:
        """The mean, over the positives, of the precision at their scores. NaN with no positives."""
        ranges, odds = self._ranges, self._odds
        shares = ranges.each(lambda at: areas.precision_share(ranges.steps(at), odds))
        return areas.precision_area(shares)

    def _counts(self, tp: Any, fp: Any) -> Counts:
        """The matrices that have this observed weight flagged."""
        pos, neg = self._ranges.total
        counts = Counts(tp, fp, pos - tp, neg - fp)
        return counts if self._prevalence is None else counts.at_prevalence(self._prevalence)

    def _levels(self) -> tuple[Array, Array, Array]:
        """Each distinct score, most positive first, with the observed tp and fp at it."""
        ranges = self._ranges

        def expand(number: int) -> tuple[Array, Array, Array]:
            ends, tp, fp = ranges.levels(number)
            return ranges.scores(ends + ranges.edges[number]), tp, fp

        scores, tp, fp = map(np.concatenate, zip(*ranges.each(expand), strict=True))
        return scores, tp, fp

    def table(self, *metrics: str) -> Table:
        """A row for each distinct score: `threshold`, `tp`, `fp`, `fn`, `tn` and these metrics.

        A metric is any count metric's name, such as "f1" or "fbeta(beta=2)".
        """
        scores, tp, fp = self._levels()
        return Table({"threshold": scores} | count_columns(self._counts(tp, fp), metrics))

    def _curve(self, *metrics: str, origin: bool) -> Table:
        scores, tp, fp = self._levels()
        if origin:
            beyond = -math.inf if self._lower else math.inf
            if scores.dtype.kind != "f":
                exact = max(abs(int(scores[0])), abs(int(scores[-1]))) <= 1 << 53
                scores = scores.astype(np.float64 if exact else object)
            scores = np.insert(scores, 0, math.nan if scores[0] == beyond else beyond)
            tp, fp = np.insert(tp, 0, 0), np.insert(fp, 0, 0)
        counts = self._counts(tp, fp).floats()
        return Table({"threshold": scores} | {name: measure(name).of(counts) for name in metrics})

    def roc_curve(self) -> Table:
        """`threshold`, `fpr` and `tpr`, from flagging nothing to flagging everything.

        The first threshold is infinite; it is NaN if a score is that infinity itself.
        """
        return self._curve("fpr", "tpr", origin=True)

    def pr_curve(self) -> Table:
        """`threshold`, `recall` and `precision` at each distinct score. No point is made up."""
        return self._curve("recall", "precision", origin=False)

    def at(self, threshold: float, *, strict: bool = False) -> Confusion:
        """The Confusion when `score >= threshold` is positive, or `>` if `strict`.

        The comparison is turned round where lower scores are positive.
        """
        return self._confusion(self._cut(threshold, strict))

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

    def __add__(self, other: "Sweep") -> "Sweep":
        if not isinstance(other, Sweep):
            return NotImplemented
        clustered = self._cluster is not None or other._cluster is not None
        check_addable(self._sampling, other._sampling, clustered)
        check_as_observed(self, other)
        shared_positive(self.positive, other.positive)
        if self._lower != other._lower:
            raise InputError(
                f"The two sweeps differ in {option('lower_is_positive')}, so they do not add."
            )
        labels = merged_labels(self._labels, other._labels)
        negative = (
            labels[labels[0] == self.positive] if len(labels) == 2 else Rest(f"not {self.positive}")
        )
        mine, theirs = self._entries(), other._entries()
        positive, weight = (np.concatenate([mine[at], theirs[at]]) for at in (0, 2))
        scores = joined_scores(mine[1], theirs[1])
        return Sweep._of_rows(
            positive, scores, Sample(weight), (negative, self.positive), self._lower
        )

    def __radd__(self, other: object) -> "Sweep":
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def _entries(self) -> tuple[Array, Array, Array]:
        """Weighted rows that give this Sweep. Counts are merged within a score and class."""
        positive, weight = self._ranges.rows(slice(None))
        if self._sampling and weight is not None:
            return positive, self._ranges.scores(slice(None)), weight
        return level_entries(*self._levels())

    def __repr__(self) -> str:
        pos, neg = self._ranges.total
        return (
            f"Sweep of {amount(pos)} positive ({quoted(self.positive)}) and {amount(neg)} "
            f"negative: ROC AUC {decimal(self.roc_auc())}, average precision "
            f"{decimal(self.average_precision())} (baseline {decimal(self.prevalence)})"
        )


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

"""Tables of thresholds with the weight that each flags: all of a curve's, a range's, or a few."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.areas import Layout
from rocsolid._core.arrays import increments, running_total
from rocsolid._core.cells import POS, TIED, Totals
from rocsolid._core.keys import Scores
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.inference.counts import Counts
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.registry import measure
from rocsolid.results.errors import InputError
from rocsolid.results.table import Table
from rocsolid.results.types import Array
from rocsolid.summaries.counted import count_columns

ROUNDING = 1e-12  # Rates closer than this are equal but for the rounding of weights.
RISKS = np.arange(1, 100) / 100  # Where a decision curve is drawn.


class Thresholds(NamedTuple):
    """Some distinct scores, most positive first. It has no areas, since it may be only some.

    Attributes:
        following: The distinct score that comes after each; for the very last, that score again.
        tp, fp: The observed weight at or above each.
        above, total: The weight above the range that they come from, and that of all the rows.
        prevalence: The share of positives that counts are restated for, if any.
    """

    scores: Array
    following: Array
    tp: Array
    fp: Array
    above: Totals
    total: Totals
    lower_is_positive: bool
    prevalence: float | None

    @classmethod
    def joined(cls, parts: Sequence["Thresholds"]) -> "Thresholds":
        """Tables that are given in order, as one."""
        scores, following, tp, fp = (np.concatenate([p[at] for p in parts]) for at in range(4))
        return parts[0]._replace(scores=scores, following=following, tp=tp, fp=fp)

    def take(self, rows: Array) -> "Thresholds":
        """Some of them."""
        scores, following, tp, fp = (column[rows] for column in self[:4])
        return self._replace(scores=scores, following=following, tp=tp, fp=fp)

    @property
    def is_first(self) -> bool:
        """Whether no row lies above their range."""
        return not any(self.above)

    @property
    def is_last(self) -> bool:
        """Whether the last of them flags every row."""
        return bool(self.following[-1] == self.scores[-1])

    @property
    def positive_share(self) -> float:
        """The precision of guessing."""
        return self.prevalence or float(self.total.pos / sum(self.total))

    def observed(self, tp: Any, fp: Any) -> Counts:
        """The matrices that have this weight flagged."""
        return Counts(tp, fp, self.total.pos - tp, self.total.neg - fp)

    def counts(self, tp: Any, fp: Any) -> Counts:
        """The same, at the prevalence."""
        counts = self.observed(tp, fp)
        return counts if self.prevalence is None else counts.at_prevalence(self.prevalence)

    def threshold(self, place: int, strict: bool) -> tuple[Any, bool]:
        """A threshold that flags the rows up to one of these, and whether it must be strict.

        Place -1 of the first range flags nothing.
        """
        beyond = -math.inf if self.lower_is_positive else math.inf
        if place < 0:
            first = self.scores[0].item()
            return (first, True) if strict else (beyond, first == beyond)
        own, following = self.scores[place].item(), self.following[place].item()
        if not strict:
            return own, False
        return (following, True) if following != own else (-beyond, own != -beyond)

    def with_origin(self) -> tuple[Array, Array, Array]:
        """The scores, tp and fp, with flagging nothing put first."""
        (beyond, strict), scores = self.threshold(-1, False), self.scores
        if scores.dtype.kind != "f":
            exact = max(abs(int(scores[0])), abs(int(scores[-1]))) <= 1 << 53
            scores = scores.astype(np.float64 if exact else object)
        scores = np.insert(scores, 0, math.nan if strict else beyond)
        return scores, np.append(0, self.tp), np.append(0, self.fp)

    def table(self, *metrics: str) -> Table:
        """`threshold`, the four counts and some count metrics."""
        counts = self.counts(self.tp, self.fp)
        return Table({"threshold": self.scores} | count_columns(counts, metrics))

    def curve(self, *metrics: str, origin: bool = True) -> Table:
        """`threshold` and some count metrics, from flagging nothing if there is an `origin`."""
        scores, tp, fp = self.with_origin() if origin else (self.scores, self.tp, self.fp)
        counts = self.counts(tp, fp).floats()
        return Table({"threshold": scores} | {m: of_counts(measure(m), counts) for m in metrics})

    def cost_ranges(self, *metrics: str) -> Table:
        """For the corners of a hull: `table`, and the ratios of costs at which each is cheapest."""
        scores, tp, fp = self.with_origin()
        counts = self.counts(tp, fp)
        with np.errstate(divide="ignore"):
            ratios = np.diff(counts.fp) / np.diff(counts.tp)
        ranges = {"ratio_low": np.append(0, ratios), "ratio_high": np.append(ratios, np.inf)}
        return Table({"threshold": scores} | count_columns(counts, metrics) | ranges)

    def reaching(self, marks: Array) -> Array:
        """How many of them lie on the positive side of each mark. One at a mark counts as high."""
        if self.scores.dtype.kind == "f":
            with np.errstate(over="ignore"):
                marks = marks.astype(self.scores.dtype)
        if self.lower_is_positive:
            return np.asarray(self.scores.searchsorted(marks))
        return np.asarray(len(self.scores) - self.scores[::-1].searchsorted(marks))

    def at_marks(self, marks: Array) -> "Thresholds":
        """The first, the last, and those that tell what each mark flags."""
        return self.take(np.union1d((self.reaching(marks) - 1).clip(0), [0, len(self.tp) - 1]))

    def flagged_at(self, marks: Array) -> tuple[Array, Array]:
        """The tp and fp at some marks, from a whole curve that has the thresholds `at_marks`."""
        places = self.reaching(marks)
        return np.append(0, self.tp)[places], np.append(0, self.fp)[places]

    def net_benefit(self, risks: Array = RISKS) -> Table:
        """The decision curve, from a whole curve that has the thresholds at these risks."""
        if self.lower_is_positive or self.scores[-1] < 0 or self.scores[0] > 1:
            raise InputError("A decision curve needs scores that are the positives' probabilities.")
        benefit = measure("net_benefit", risk=0)._replace(options={"risk": risks})
        ours, everyone = self.counts(*self.flagged_at(risks)), self.counts(*self.total)
        values = (of_counts(benefit, counts.floats()) for counts in (ours, everyone))
        return Table({"risk": risks.copy(), "net_benefit": next(values), "treat_all": next(values)})

    def hull(self) -> "Thresholds":
        """The corners of the upper convex hull, and the last threshold."""
        return self.take(np.union1d(self.hull_corners(), [len(self.tp) - 1]))

    def hull_corners(self) -> Array:
        """The places of the hull's corners.

        A threshold is no corner if it lies under the hull of a sample, or if the step after it is
        as rich in positives as the step to it. The few that remain are then settled exactly.
        """
        rising = (increments(self.tp, self.above.pos) > 0).nonzero()[0]
        if not len(rising):
            return rising
        if len(rising) > 4096:
            sample = self.take(rising[::32]).hull()
            floor = np.interp(self.fp[rising], sample.fp, sample.tp, left=0)
            rising = rising[self.tp[rising] >= floor * (1 - ROUNDING)]
        tp, fp = self.tp[rising], self.fp[rising]
        ends, before = np.arange(len(rising)), math.inf
        while len(ends) < 0.9 * before:
            pos = increments(tp[ends], self.above.pos).astype(np.float64)
            share = pos / (pos + increments(fp[ends], self.above.neg))
            ends, before = ends[np.append(share[:-1] > share[1:], True)], len(ends)
        slack = ROUNDING if tp.dtype.kind == "f" else 0
        hull = [(-1, self.above.neg, self.above.pos)]
        for point in zip(ends.tolist(), fp[ends].tolist(), tp[ends].tolist(), strict=True):
            while len(hull) > 1:
                (_, x0, y0), (_, x1, y1), (_, x2, y2) = hull[-2], hull[-1], point
                if (y1 - y0) * (x2 - x1) > (1 + slack) * (y2 - y1) * (x1 - x0):
                    break
                hull.pop()
            hull.append(point)
        return np.asarray(rising[[end for end, _, _ in hull[1:]]])

    def as_rows(self) -> tuple[Array, Scores, Weights]:
        """Labels, scores and counts of the fewest rows that have just these thresholds."""
        weight = np.concatenate([increments(self.fp, 0), increments(self.tp, 0)])
        used = (weight > 0).nonzero()[0]
        scores = Scores.of(self.scores.take(used, mode="wrap"))
        return used >= len(self.scores), scores, Weights(weight.take(used))


def range_thresholds(
    rows: SortedScores,
    number: int,
    layout: Layout,
    first_scores: Array,
    start: int,
    prevalence: float | None,
) -> list[Thresholds]:
    """Every threshold of each segment of a range.

    The rows' segments are those of the layout from `start` on, and `first_scores` has them all.
    """
    found = []
    for segment, (scores, cells) in enumerate(rows.ties(number), start + rows.spans[number].start):
        above, through, total = layout.ends(segment)
        goes_on = layout.groups[segment] in layout.groups[segment + 1 : segment + 2]
        scores = np.append(scores, first_scores[segment + 1] if goes_on else scores[-1])
        tp = running_total(cells[:, POS], above.pos, through.pos)
        fp = running_total(cells[:, TIED], above.neg, through.neg)
        lower = rows.codec.lower_is_positive
        found.append(Thresholds(scores[:-1], scores[1:], tp, fp, above, total, lower, prevalence))
    return found


class Ranked(NamedTuple):
    """Every threshold of one score, a range at a time, wherever the rows are.

    Attributes:
        each: Gives the results of some work on each range, in order.
        in_turn: Gives the ranges themselves.
        counted: Whether the rows are independent and the weights are counts.
        each_priced: As `each`, where rows have prices. The work is also given the same thresholds
            with each row weighed by what its error costs.
    """

    each: Callable[[Callable[[Thresholds], Any]], list[Any]]
    in_turn: Callable[[], Iterable[Thresholds]]
    total: Totals
    lower_is_positive: bool
    prevalence: float | None
    counted: bool
    each_priced: Callable[[Callable[[Thresholds, Thresholds], Any]], list[Any]] | None = None

    def hull(self) -> Thresholds:
        """The thresholds on the ROC convex hull."""
        return Thresholds.joined(self.each(Thresholds.hull)).hull()

"""The few thresholds of a ROC curve that an interval needs, however many rows there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid.measures.statistics import Need, Scheme
from rocsolid.results.types import Array

# Rates at which both axes are cut, in even steps of a share's standard error.
_MARKS = np.append(np.sin(np.linspace(0, np.pi / 2, 256)) ** 2, 1 - 1e-12)
# Distances from a Line, each 3% beyond the last, so that it is as sharp for any number of rows.
_NEAR = np.geomspace(1e-9, 1, 700) * np.array([[-1], [1]])


class Line(NamedTuple):
    """Where `of_tpr * TPR + of_fpr * FPR` equals `level`."""

    of_tpr: float
    of_fpr: float
    level: float


class Points(NamedTuple):
    """Some distinct scores, most positive first, and the share of each class that they flag."""

    scores: Array
    tpr: Array
    fpr: Array

    def first_flagging(self, scores: Array, lower_is_positive: bool) -> Array:
        """For each of some rows, the place of the first of these that flags it."""
        if lower_is_positive:
            return np.asarray(self.scores.searchsorted(scores))
        return np.asarray(len(self.scores) - self.scores[::-1].searchsorted(scores, "right"))


@dataclass(frozen=True)
class Outline(Need[list[Points | None]]):
    """For each slice and class that has both kinds of rows: the thresholds beside some marks.

    Those beside a mark on the whole curve are beside it in their own ranges too, so it does not
    matter where the ranges were cut.
    """

    lines: tuple[Line, ...]
    scheme: Scheme = "one-vs-rest"

    def reads(self, is_first: bool, is_last: bool) -> bool:
        """It needs every range."""
        return True

    def of(self, some: Any, groups: int) -> Points | None:
        """The part of one range's Thresholds."""
        if not all(some.total):
            return None
        return self._thinned(
            Points(some.scores, some.tp / some.total.pos, some.fp / some.total.neg)
        )

    def finished(self, parts: Sequence[Any], groups: int) -> Points | None:
        """One group's result, from its ranges' parts in order."""
        if parts[0] is None or len(parts) == 1:
            return parts[0]  # type: ignore[no-any-return]
        return self._thinned(Points(*map(np.concatenate, zip(*parts, strict=True))))

    def _thinned(self, points: Points) -> Points:
        _, tpr, fpr = points
        after = [rate.searchsorted(_MARKS, "right") for rate in (tpr, fpr)]
        for line in self.lines:
            along = line.of_tpr * tpr + line.of_fpr * fpr
            after.append(along.searchsorted(line.level + _NEAR.ravel(), "right"))
        places = np.concatenate(after)
        kept = np.unique(np.append(places - 1, places).clip(0, len(tpr) - 1))
        return Points(*(column[kept] for column in points))


@dataclass(frozen=True)
class RowScores(Need[None]):
    """Each row's own score and weight. It is no statistic, but a source can lack it."""

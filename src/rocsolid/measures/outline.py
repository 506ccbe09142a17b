"""The few thresholds of a ROC curve that an interval needs, however many rows there are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid.measures.statistics import Need, Scheme
from rocsolid.results.types import Array

# Rates at which both axes are cut, in even steps of a share's standard error.
_MARKS = np.append(np.sin(np.linspace(0, np.pi / 2, 256)) ** 2, 1 - 1e-12)
# Distances from a Line, each 3% beyond the last, so that it is as sharp for any number of rows.
_NEAR = np.geomspace(1e-9, 1, 700) * np.array([[-1], [1]])
# The weight of rows of high score is that of so many, and may be so many times too low by chance.
_TOP_ROWS, _BY_CHANCE = 9.5, 3


class Line(NamedTuple):
    """Where `of_tpr * TPR + of_fpr * FPR` equals `level`."""

    of_tpr: float
    of_fpr: float
    level: float


class Points(NamedTuple):
    """Some distinct scores, most positive first, and the share of each class that they flag.

    Attributes:
        squares: With shape (scores, 2): the same sums of each row's squared share of its class.
    """

    scores: Array
    tpr: Array
    fpr: Array
    squares: Array

    def effective_rows(self) -> Array:
        """Kish's, of the positives and of the negatives; fewer if heavy positives may be missing.

        Where only some rows of low score were verified, the sample may hold no positive among
        them. It would outweigh the positives of high score as the negatives do theirs. Ours.
        """
        shares = np.stack([self.tpr, self.fpr], axis=1)
        enough = quotient(shares**2, self.squares) >= _TOP_ROWS
        top = np.where(enough.any(axis=0), enough.argmax(axis=0), -1), [0, 1]
        light, typical = self.squares[top] / shares[top], self.squares[-1]
        missing = light[0] * (typical[1] / light[1] - _BY_CHANCE)
        return np.asarray(1 / np.maximum(typical, [missing, 0])).clip(1)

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

    def of(self, some: Any, squares: Array) -> Points | None:
        """The part of one range, given its Thresholds and the squared weights at each."""
        if not all(some.total):
            return None
        total = np.array(some.total, np.float64)
        rates = some.tp / total[0], some.fp / total[1]
        return self._thinned(Points(some.scores, *rates, squares.cumsum(axis=0) / total / total))

    def finished(self, parts: Sequence[Any], groups: int) -> Points | None:
        """One group's result, from its ranges' parts in order."""
        if parts[0] is None:
            return None
        above = np.cumsum([(0, 0), *(part.squares[-1] for part in parts[:-1])], axis=0)
        whole = ((*part[:3], part.squares + more) for part, more in zip(parts, above, strict=True))
        return self._thinned(Points(*map(np.concatenate, zip(*whole, strict=True))))

    def _thinned(self, points: Points) -> Points:
        _, tpr, fpr, _ = points
        after = [rate.searchsorted(_MARKS, "right") for rate in (tpr, fpr)]
        for line in self.lines:
            along = line.of_tpr * tpr + line.of_fpr * fpr
            after.append(along.searchsorted(line.level + _NEAR.ravel(), "right"))
        places = np.concatenate(after)
        kept = np.unique(np.append(places - 1, places).clip(0, len(tpr) - 1))
        return Points(*(column[kept] for column in points))

"""Search binned columns for the few conditions whose rows do a metric the most harm.

Each row has a harm: its influence on the metric, signed so that worse is more. A slice's score is
the square of its summed harm over that sum's variance. It is greatest where the slice holds the
harmful rows and no others, since other rows add only variance.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from rocsolid._core import _histograms, threads
from rocsolid.inputs.features import BINS, MISSING, WORD, Feature, FeatureTest
from rocsolid.results.types import Array

Conditions: TypeAlias = tuple[FeatureTest, ...]

_BEAM = 24, 8  # How many slices of one condition, and of two, are given one more.
_LEAST_ROWS, _LARGEST_SHARE = 8, 0.7
_ROUNDS = 3


class ScoredSlice(NamedTuple):
    """A slice, with its score less a price for each condition after the first."""

    score: float
    conditions: Conditions


def passing(features: Sequence[Feature], codes: Sequence[Array], conditions: Conditions) -> Array:
    """Whether each row passes some conditions. `codes` has a column for each feature."""
    first, *rest = (one.bins(features[one.feature]).take(codes[one.feature]) for one in conditions)
    for other in rest:
        first &= other
    return np.asarray(first)


class BeamSearch:
    """A search among some `rows`.

    Args:
        codes: Shape (features, all rows).
        side: For each row, which of two metrics it bears on. A slice may harm either, or both.
        terms: For each row: its harm, that harm's part in a variance, the rows that it stands for,
            and a spare. All are 0 for a row that has no bearing.
    """

    def __init__(
        self, features: Sequence[Feature], codes: Array, rows: Array, side: Array, terms: Array
    ) -> None:
        self._features, self._codes, self._side, self._terms = features, codes, side, terms
        self._rows = rows
        self._ordered = np.array([one.ordered for one in features])[:, None, None, None]
        sizes = np.array([len(one.values) for one in features])
        self._usable = (np.arange(BINS) < sizes[:, None]) | (np.arange(BINS) == MISSING)
        # Among so many conditions, the best of those that mean nothing would gain about this.
        self._price = 2 * math.log(2 * np.sqrt(sizes + 1).sum()) + 2
        self._scores: dict[frozenset[FeatureTest], Array] = {}
        self._totals = self._histograms(rows)[0].sum(axis=1)

    def _histograms(self, rows: Array) -> Array:
        """Shape (features, 3, bins, 4): each side, and then both."""

        def of_block(at: slice) -> Array:
            out = np.zeros((len(self._codes), 2, BINS, 4))
            _histograms.add_histograms(self._codes, rows[at], self._side, self._terms, out)
            return out

        first, *rest = threads.in_blocks(of_block, len(rows), 2)
        sums = sum(rest, first)
        return np.concatenate([sums, sums.sum(axis=1, keepdims=True)], axis=1)

    def _rows_of(self, conditions: Conditions) -> Array:
        rows = self._rows
        for one in conditions:
            codes = self._codes[one.feature].take(rows)
            rows = rows[one.bins(self._features[one.feature]).take(codes)]
        return rows

    def _with_one_more(self, conditions: Conditions) -> Array:
        """The score of some conditions with each other one: shape (features, turned, place)."""
        if (key := frozenset(conditions)) not in self._scores:
            sums = self._histograms(self._rows_of(conditions))[..., :3]
            valued = sums[:, :, :WORD].sum(axis=2, keepdims=True)
            plain = np.where(self._ordered, sums.cumsum(axis=2), sums)
            turned = valued - plain
            plain[:, :, MISSING], turned[:, :, MISSING] = (
                sums[:, :, MISSING],
                valued[:, :, 0] + sums[:, :, WORD],
            )
            scores = np.stack([self._score(plain), self._score(turned)], axis=1)
            scores[:, 1] *= 1 - 1e-9  # Of two ways to say the same, "=" is the plainer.
            scores = np.where(self._usable[:, None], scores, 0)
            self._scores[key] = scores - self._price * len(conditions)
        return self._scores[key]

    def _score(self, sums: Array) -> Array:
        harm, square, count = np.moveaxis(sums, -1, 0)
        # What a slice saves on one side is set against the harm that it does on the other.
        harm = harm + np.concatenate([np.minimum(harm[:, 1::-1], 0), 0 * harm[:, 2:]], axis=1)
        _, all_squares, everyone = self._totals.T[:3, :, None]
        share = count / np.maximum(everyone, 1)
        # Half is what so many rows would have on average. Or rows that are all alike would seem
        # to have no variance, and could be added to a slice for nothing.
        square = (square + share * all_squares) / 2
        variance = (1 - share) ** 2 * square + share**2 * np.maximum(all_squares - square, 0)
        fit = (harm > 0) & (count >= _LEAST_ROWS) & (share <= _LARGEST_SHARE) & (variance > 0)
        found: Array = np.divide(harm**2, variance, out=np.zeros_like(harm), where=fit).max(axis=1)
        return found

    def _children(self, conditions: Conditions) -> Iterator[ScoredSlice]:
        """For each feature and direction, the best condition to add."""
        scores = self._with_one_more(conditions)
        best, floor = scores.argmax(axis=2), -self._price * len(conditions)
        for (feature, turned), place in np.ndenumerate(best):
            more = FeatureTest(feature, int(place), bool(turned))
            if (score := float(scores[feature, turned, place])) > floor and more not in conditions:
                yield ScoredSlice(score, tuple(sorted((*conditions, more))))

    def best(self) -> ScoredSlice | None:
        """The slice with the highest score that a beam search finds."""
        beam, found = [ScoredSlice(0, ())], list[ScoredSlice]()
        for width in (*_BEAM, 1):
            children = {one.conditions: one for own in beam for one in self._children(own[1])}
            beam = _varied(sorted(children.values(), reverse=True))[:width]
            found += beam[:1]
        return max(map(self._polished, found), default=None)

    def _polished(self, found: ScoredSlice) -> ScoredSlice:
        """Each condition in turn is chosen again, given the others. The first was chosen alone."""
        for _ in range(_ROUNDS):
            before = found
            for at in range(len(found.conditions)):
                others = found.conditions[:at] + found.conditions[at + 1 :]
                better = max(self._children(others), default=found)
                found = better if better.score > found.score + 1e-9 else found
            if found is before:
                break
        return found


def _varied(ranked: Sequence[ScoredSlice]) -> list[ScoredSlice]:
    """The best on each set of features and directions."""
    kinds: dict[frozenset[tuple[int, bool]], ScoredSlice] = {}
    for one in ranked:
        kinds.setdefault(frozenset((c.feature, c.turned) for c in one.conditions), one)
    return list(kinds.values())

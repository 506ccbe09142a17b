"""Hand and Till's AUC, without a loop over the pairs of classes.

A class's mean AUC against each other class is one AUC, in which every other class is scaled to the
weight of its pair. So each class needs one pass, not one for each pair.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.placement import Placement, Scored, Weighed
from rocsolid.kernels.ranges import Weight
from rocsolid.results.types import Array


def class_support(truth: Array, classes: int, sample: Sample) -> Array:
    """The weight of each (group, class)."""
    codes = truth if sample.group is None else sample.group * classes + truth
    support = sums_by(codes, sample.weight, sample.groups * classes)
    return support.reshape(-1, classes).astype(np.float64)


def pair_effects(weighed: Scored) -> tuple[Array, Any]:
    """One class's mean AUC, and each row's effect on it before centring, from its `shares`."""
    area, losses = weighed.roc()
    scale = Weight(*(quotient(-1.0 + 0 * area, size) for size in weighed.whole))
    return area, weighed.to_rows(losses, Weight(0 * area, 0 * area), scale)


def mean_of_classes(by_class: Array, support: Array, average: str | None = "macro") -> Array:
    """The AUC, from that of each class on the last axis."""
    weight = ~np.isnan(by_class) * 1.0
    if average == "weighted":
        others = (support > 0).sum(axis=1, keepdims=True) - 2
        weight *= support.sum(axis=1, keepdims=True) + others * support
    return np.asarray(quotient((weight * np.nan_to_num(by_class)).sum(axis=1), weight.sum(axis=1)))


def one_vs_one(
    truth: Array,
    placement: Callable[[int], Placement],
    classes: int,
    sample: Sample,
    average: str | None,
    each: Callable[..., Iterable[Array]] = map,
) -> float:
    """The AUC of rows that are not in groups, given each class's order of them."""
    pairs = OneVsOne(truth, sample, class_support(truth, classes, sample))

    def of_class(place: int) -> Array:
        return Weighed(placement(place), pairs.shares(place, average)).roc()[0]

    by_class = np.stack(list(each(of_class, range(classes))), axis=1)
    return float(mean_of_classes(by_class, pairs.support, average)[0])


class OneVsOne:
    """Some rows' part in the one-vs-one AUC. `support` is the `class_support` of all the rows."""

    def __init__(self, truth: Array, sample: Sample, support: Array) -> None:
        self._sample, self.support = sample, support
        self._codes = truth if sample.group is None else sample.group * support.shape[1] + truth
        self._inverse = np.where(support > 0, quotient(1, support), 0).take(self._codes)
        self._share = self._inverse if sample.weight is None else self._inverse * sample.weight

    def shares(self, place: int = 0, average: str | None = "macro") -> Array:
        """Each row's weight in the AUC of one class. "weighted" counts a pair by its rows."""
        if average != "weighted":
            return np.asarray(self._share)
        pairs = (self.support + self.support[:, place, None]) * (self.support > 0)
        return np.asarray(self._share * pairs.take(self._codes))

    def class_means(self, effects: Array) -> Array:
        """These rows' part in the mean effect of each (group, true class)."""
        return sums_by(self._codes, self._share * effects, self.support.size)

    def influence(self, effects: Array, means: Array) -> Array:
        """Each row's influence on the unweighted AUC, from its effects summed over the classes."""
        classes = self._sample.at_rows((self.support > 0).sum(axis=1))
        return np.asarray((effects - means.take(self._codes)) * self._inverse / classes)

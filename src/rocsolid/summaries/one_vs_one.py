"""Hand and Till's AUC, without a loop over the pairs of classes.

A class's mean AUC against each other class is one AUC, in which every other class is scaled to the
weight of its pair. So each class needs one pass, not one for each pair.
"""

import numpy as np

from rocsolid.inputs.sample import Sample
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.placement import Placement, Weighed
from rocsolid.kernels.ranges import Weight
from rocsolid.results.types import Array


class OneVsOne:
    """The one-vs-one AUC of each group of some rows. "weighted" counts a pair by its rows."""

    def __init__(self, truth: Array, classes: int, sample: Sample, average: str | None = "macro"):
        self._sample, self._weighted = sample, average == "weighted"
        self._codes = truth if sample.group is None else sample.group * classes + truth
        support = sums_by(self._codes, sample.weight, sample.groups * classes)
        self._support = support.reshape(-1, classes).astype(np.float64)
        self._inverse = np.where(support > 0, quotient(1, support), 0).take(self._codes)
        self._share = self._inverse if sample.weight is None else self._inverse * sample.weight

    def _pairs(self, place: int) -> Array:
        """The weight of the pair that each class makes with this one."""
        own = self._support[:, place, None]
        return np.asarray((self._support + own if self._weighted else 1.0) * (self._support > 0))

    def of_class(self, place: int, placement: Placement) -> tuple[Array, Array]:
        """One class's mean AUC, and each row's effect on it before centring."""
        share = (
            self._share * self._pairs(place).take(self._codes) if self._weighted else self._share
        )
        weighed = Weighed(placement, share)
        area, losses = weighed.roc()
        scale = Weight(*(quotient(-1.0 + 0 * area, size) for size in weighed.whole))
        return area, weighed.to_rows(losses, Weight(0 * area, 0 * area), scale)

    def mean(self, by_class: Array) -> Array:
        """The AUC, from that of each class on the last axis."""
        weight = ~np.isnan(by_class) * 1.0
        if self._weighted:
            others = (self._support > 0).sum(axis=1, keepdims=True) - 2
            weight *= self._support.sum(axis=1, keepdims=True) + others * self._support
        return np.asarray(
            quotient((weight * np.nan_to_num(by_class)).sum(axis=1), weight.sum(axis=1))
        )

    def combined(self, by_class: Array, effects: Array) -> tuple[Array, Array]:
        """The unweighted AUC, and each row's influence from its effects summed over the classes."""
        means = sums_by(self._codes, self._share * effects, self._support.size)
        classes = self._sample.at_rows((self._support > 0).sum(axis=1))
        return self.mean(by_class), (effects - means.take(self._codes)) * self._inverse / classes

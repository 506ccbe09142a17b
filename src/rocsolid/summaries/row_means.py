"""Metrics that are a weighted mean of a value for each row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
from rocsolid.kernels.moments import Moments, quotient
from rocsolid.results.types import Array


def stratum_shares(prevalence: float | None) -> Array:
    """The part of a mean that each stratum makes: all rows, or negatives and positives."""
    return np.array([1.0] if prevalence is None else [1 - prevalence, prevalence])


class RowMean(NamedTuple):
    """A value for each of some rows, made a block at a time.

    Attributes:
        width: How many numbers are read for each row.
        positive, prevalence: Set where the mean is restated for another share of positives.
    """

    values: Callable[[slice], Array]
    rows: int
    sample: Sample
    width: int = 1
    positive: Array | None = None
    prevalence: float | None = None

    def strata(self, at: slice) -> Array | None:
        """The stratum of each of some rows, numbered through the groups; None if there is one."""
        group = None if self.sample.group is None else self.sample.group[at]
        if self.prevalence is None or self.positive is None:
            return group
        return np.asarray(self.positive[at] + (0 if group is None else 2 * group))

    def moments(self) -> Moments:
        """The sums, with shape (groups, strata)."""
        size = self.sample.groups * len(stratum_shares(self.prevalence))

        def add_up(at: slice) -> Moments:
            block = self.sample.block(at)
            return Moments.of(self.values(at), block.weight, block.square, self.strata(at), size)

        sums = Moments.merged(threads.in_blocks(add_up, self.rows, self.width))
        return Moments(*np.reshape(sums, (5, self.sample.groups, -1)))

    def mean(self) -> float:
        """The metric of rows that are not in groups."""
        return float((self.moments().mean @ stratum_shares(self.prevalence)).item())

    def all_values(self) -> Array:
        """Every row's value."""
        return np.concatenate(threads.in_blocks(self.values, self.rows, self.width))

    def influence(self, moments: Moments) -> Array:
        """Each row's influence on a mean that has these sums."""
        strata = self.strata(slice(None))
        at = 0 if strata is None else strata
        scale = quotient(stratum_shares(self.prevalence), moments.weight).ravel()
        return np.asarray((self.all_values() - moments.mean.ravel()[at]) * scale[at])

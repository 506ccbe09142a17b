"""Metrics that are a weighted mean of a value for each row."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
from rocsolid.kernels.moments import Moments
from rocsolid.results.types import Array


class Strata(NamedTuple):
    """Whether each row is positive, and the share that the positives are to have."""

    positive: Array
    prevalence: float


class RowMean(NamedTuple):
    """A value for each of some rows, made a block at a time.

    Attributes:
        width: How many numbers are read for each row.
        strata: Set where the mean is restated for another prevalence.
    """

    values: Callable[[slice], Array]
    rows: int
    sample: Sample
    width: int = 1
    strata: Strata | None = None

    def moments(self) -> list[tuple[float, Moments]]:
        """The sums of each stratum, with its share of the mean."""

        def add_up(at: slice) -> list[Moments]:
            values, weight = self.values(at), self.sample.weight
            block = Sample(None if weight is None else weight[at])
            if self.strata is None:
                return [Moments.of(values, block.weight, block.square)]
            rows = [
                side.nonzero()[0] for side in (~self.strata.positive[at], self.strata.positive[at])
            ]
            return [
                Moments.of(values[r], (part := block.take(r)).weight, part.square) for r in rows
            ]

        parts = zip(*threads.in_blocks(add_up, self.rows, self.width), strict=True)
        shares = (
            [1.0] if self.strata is None else [1 - self.strata.prevalence, self.strata.prevalence]
        )
        return list(zip(shares, map(Moments.merged, parts), strict=True))

    def mean(self) -> float:
        """The metric."""
        return sum(share * moments.mean for share, moments in self.moments())

    def all_values(self) -> Array:
        """Every row's value."""
        return np.concatenate(threads.in_blocks(self.values, self.rows, self.width))

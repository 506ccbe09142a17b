"""Sums from which a weighted mean and its variance follow, and which add up across blocks."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from rocsolid.kernels.arrays import total
from rocsolid.results.types import Array


class Moments(NamedTuple):
    """Power sums of a value `x` over rows of weight `w`.

    `q` is a row's part in a variance: `w` for counts, and `w` squared for sampling weights.
    """

    weight: float = 0.0  # Σ w
    summed: float = 0.0  # Σ w x
    square: float = 0.0  # Σ q
    first: float = 0.0  # Σ q x
    second: float = 0.0  # Σ q x²

    @classmethod
    def of(cls, values: Array, weight: Array | None, square: Array | None = None) -> "Moments":
        """The sums for some values. Without `square`, the weights are counts."""
        size = values.size if weight is None else total(None, weight)
        weighed = values if weight is None else weight * values
        summed = total(None, weighed)
        if square is None or square is weight:
            return cls(size, summed, size, summed, total(weighed, values))
        weighed = square * values
        return cls(size, summed, total(None, square), total(None, weighed), total(weighed, values))

    @classmethod
    def merged(cls, parts: Iterable["Moments"]) -> "Moments":
        """The sums over all the parts' rows."""
        return cls(*map(math.fsum, zip(*parts, strict=True)))

    @property
    def mean(self) -> float:
        """The weighted mean; NaN for no rows."""
        return self.summed / self.weight if self.weight else math.nan

    @property
    def rows(self) -> float:
        """The number of rows; for sampling weights, Kish's effective number."""
        return self.weight**2 / self.square if self.square else 0.0

    def shifted(self, by: float) -> "Moments":
        """The sums for `x + by`."""
        return Moments(
            self.weight,
            self.summed + by * self.weight,
            self.square,
            self.first + by * self.square,
            self.second + by * (2 * self.first + by * self.square),
        )

    def spread(self, centre: float) -> float:
        """Σ q (x - centre)². What is left of it after cancellation to rounding counts as 0."""
        spread = self.shifted(-centre).second if self.weight else 0.0
        return spread if spread > 1e-14 * self.second else 0.0

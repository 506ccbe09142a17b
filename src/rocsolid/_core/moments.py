"""Sums from which a weighted mean and its variance follow, and which add up across blocks."""

from typing import Any, NamedTuple

import numpy as np

from rocsolid._core import _row_sums, threads
from rocsolid._core.arrays import quotient
from rocsolid._core.weights import Weights
from rocsolid.results.types import Array


class Moments(NamedTuple):
    """Power sums of a value `x` over rows of weight `w`: arrays of one shape.

    `q` is a row's part in a variance: `w` for counts, and `w` squared for sampling weights.
    """

    weight: Array  # Σ w
    summed: Array  # Σ w x
    square: Array  # Σ q
    first: Array  # Σ q x
    second: Array  # Σ q x²

    @property
    def mean(self) -> Array:
        """The weighted mean; NaN for no rows."""
        return np.asarray(quotient(self.summed, self.weight))

    @property
    def effective_size(self) -> Array:
        """The number of rows; for sampling weights, Kish's effective number."""
        return np.asarray(quotient(self.weight**2, self.square))

    def shifted(self, by: Any) -> "Moments":
        """The sums for `x + by`."""
        return Moments(
            self.weight,
            self.summed + by * self.weight,
            self.square,
            self.first + by * self.square,
            self.second + by * (2 * self.first + by * self.square),
        )

    def squared_deviations(self, centre: Any) -> Array:
        """Σ q (x - centre)². What cancellation leaves of it at rounding's size counts as 0."""
        deviations = self.shifted(-centre).second
        return np.where(deviations > 1e-14 * self.second, deviations, 0.0)


def moment_sums(values: Array, weights: Weights, group: Array | None, groups: int) -> Array:
    """The Moments of some values, with shape (5, groups)."""
    out = np.zeros((groups, 5))
    _row_sums.add_moments(np.ascontiguousarray(values, np.float64), *weights.floats(), group, out)
    return out.T


def squared_gaps(
    first: Array, second: Array | None, square: Array | None, group: Array | None, groups: int
) -> Array:
    """Each group's Σ square × (first - second)². It stays exact however alike the two are."""

    def add_up(at: slice) -> Array:
        out = np.zeros(groups)
        other, weight, own = (
            None if part is None else part[at] for part in (second, square, group)
        )
        _row_sums.add_squared_gaps(first[at], other, weight, own, out)
        return out

    total, *others = threads.in_blocks(add_up, len(first), 1 / (2 + groups / 1000))
    return sum(others, total)

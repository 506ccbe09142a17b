"""Sums from which a weighted mean and its variance follow, and which add up across blocks."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.kernels.arrays import sums_by, total
from rocsolid.results.types import Array


class Moments(NamedTuple):
    """Power sums of a value `x` over rows of weight `w`: numbers, or arrays by group.

    `q` is a row's part in a variance: `w` for counts, and `w` squared for sampling weights.
    """

    weight: Any  # Σ w
    summed: Any  # Σ w x
    square: Any  # Σ q
    first: Any  # Σ q x
    second: Any  # Σ q x²

    @classmethod
    def of(
        cls,
        values: Array,
        weight: Array | None,
        square: Array | None = None,
        group: Array | None = None,
        groups: int = 1,
    ) -> "Moments":
        """The sums for some values. Without `square`, the weights are counts."""

        def add(terms: Array | None) -> Any:
            if group is not None:
                return sums_by(group, terms, groups).astype(np.float64, copy=False)
            return float(len(values) if terms is None else total(None, terms))

        weighed = values if weight is None else weight * values
        size, summed = add(weight), add(weighed)
        if square is None:
            return cls(size, summed, size, summed, add(weighed * values))
        weighed = square * values
        return cls(size, summed, add(square), add(weighed), add(weighed * values))

    @classmethod
    def merged(cls, parts: Iterable["Moments"]) -> "Moments":
        """The sums over all the parts' rows."""
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def mean(self) -> Any:
        """The weighted mean; NaN for no rows."""
        return quotient(self.summed, self.weight)

    @property
    def rows(self) -> Any:
        """The number of rows; for sampling weights, Kish's effective number."""
        return quotient(self.weight**2, self.square)

    def shifted(self, by: Any) -> "Moments":
        """The sums for `x + by`."""
        return Moments(
            self.weight,
            self.summed + by * self.weight,
            self.square,
            self.first + by * self.square,
            self.second + by * (2 * self.first + by * self.square),
        )

    def spread(self, centre: Any) -> Any:
        """Σ q (x - centre)². What cancellation leaves of it at rounding's size counts as 0."""
        spread = self.shifted(-centre).second
        return np.where(spread > 1e-14 * self.second, spread, 0.0)


def quotient(top: Any, bottom: Any) -> Any:
    """A division that gives NaN or an infinity without a warning."""
    with np.errstate(all="ignore"):
        return np.divide(top, bottom, dtype=np.float64)

"""The weights of rows, with their kind."""

from typing import NamedTuple

import numpy as np

from rocsolid.results.types import Array


class Weights(NamedTuple):
    """A weight for each row, which is above zero unless one model leaves the row out.

    Attributes:
        values: int64 or float64; None if each row counts once.
        sampling: Whether they are sampling weights. Otherwise a row stands for that many rows.
        summed_squares: Where a row stands for several with sampling weights, their squares' sum.
    """

    values: Array | None = None
    sampling: bool = False
    summed_squares: Array | None = None

    @property
    def squares(self) -> Array | None:
        """The squares of sampling weights; None for counts."""
        if self.values is None or not self.sampling:
            return None
        return self.values**2 if self.summed_squares is None else self.summed_squares

    def floats(self) -> tuple[Array | None, Array | None]:
        """The weights and their `squares`, as the compiled sums take them."""
        if self.values is None:
            return None, None
        squares = self.squares
        weight = np.ascontiguousarray(self.values, np.float64)
        return weight, None if squares is None else np.ascontiguousarray(squares)

    def take(self, rows: Array | slice) -> "Weights":
        """The weights of some rows."""
        if self.values is None:
            return self
        squares = None if self.summed_squares is None else self.summed_squares[rows]
        return Weights(self.values[rows], self.sampling, squares)

    def only(self, counted: Array | None) -> "Weights":
        """The same, but 0 for the rows that are not `counted`."""
        if counted is None:
            return self
        squares = None if self.summed_squares is None else self.summed_squares * counted
        return Weights(self.filled(len(counted)) * counted, self.sampling, squares)

    def times(self, share: Array | None) -> "Weights":
        """Those of rows that each count for a share of themselves, in a mean and its variance."""
        if share is None:
            return self
        weight, squares = self.filled(len(share)), self.squares
        return Weights(weight * share, True, (weight if squares is None else squares) * share**2)

    def repeated(self, times: int) -> "Weights":
        """Each row's weight, once for each of its scores."""
        if self.values is None or times == 1:
            return self
        return self.take(np.arange(len(self.values)).repeat(times))

    def filled(self, rows: int) -> Array:
        """The weights of this many rows, written out even if they are all 1."""
        return np.ones(rows, np.int64) if self.values is None else self.values


UNWEIGHTED = Weights()

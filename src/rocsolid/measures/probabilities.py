"""Scores read as probabilities: each row's loss, and bins for a reliability curve."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rocsolid._core import _row_sums
from rocsolid._core.arrays import quotient
from rocsolid._core.logits import logit, within_reach
from rocsolid._core.weights import Weights
from rocsolid.results.types import Array

EPSILON = float(np.finfo(np.float64).eps)
EVEN_EDGES = np.arange(11) / 10


class ForecastBins(NamedTuple):
    """Sums with shape (groups, 2, bins): over the forecasts that failed, then that came true."""

    weight: Array
    forecast: Array  # Σ w p
    noise: Array  # Σ q (outcome - p)², with q as in Moments.

    def gaps(self, prevalence: float | None = None) -> tuple[Array, Array]:
        """Each bin's observed less expected share of its group, and that gap's variance."""
        sizes = self.weight.sum(axis=2, keepdims=True)
        if prevalence is None:
            total = sizes.sum(axis=1, keepdims=True)
            factor = quotient(1, np.where(total > 0, total, np.nan))
        else:
            factor = quotient(
                np.array([[1 - prevalence], [prevalence]]), np.where(sizes > 0, sizes, np.nan)
            )
        gap = (self.weight * factor)[:, 1] - (self.forecast * factor).sum(axis=1)
        return gap, (self.noise * factor**2).sum(axis=1)

    def error(self, prevalence: float | None = None) -> Array:
        """Each group's calibration error."""
        return np.asarray(np.abs(self.gaps(prevalence)[0]).sum(axis=1))


class Probabilities(NamedTuple):
    """Probabilities beside what happened.

    Each row makes a forecast that comes true or not: that it is positive, or, with many classes,
    that its top class is right. A multilabel row makes one for each label.

    Attributes:
        truth: Booleans in the shape of `values`; or, for many classes, a code for each row.
        top: Each row's most probable class, if that is known already.
        log_odds: Those of the values, if that is how they came. They tell more near 0 and 1.
        labelled: For multilabel rows, whether each cell has a truth, unless all have.
    """

    truth: Array
    values: Array
    top: Array | None = None
    log_odds: Array | None = None
    labelled: Array | None = None

    @property
    def multiclass(self) -> bool:
        """Whether each row's probabilities are of classes that exclude one another."""
        return self.truth.ndim < self.values.ndim

    def take(self, rows: slice) -> "Probabilities":
        """Some of the rows."""
        known = (None if own is None else own[rows] for own in self[2:])
        return Probabilities(self.truth[rows], self.values[rows], *known)

    def logits(self, place: int | None = None) -> Array:
        """The log odds of all the values, or of one column's."""
        at = np.s_[...] if place is None else np.s_[:, place]
        return logit(self.values[at]) if self.log_odds is None else within_reach(self.log_odds[at])

    def per_row(self, values: Array) -> Array:
        """The mean over each row's labels that have a truth, where it has several."""
        if values.ndim == 1:
            return values
        return np.asarray(
            values.mean(axis=1, where=True if self.labelled is None else self.labelled)
        )

    def _of(self, classes: Array) -> Array:
        return self.values[np.arange(len(classes)), classes].astype(np.float64, copy=False)

    def forecasts(self) -> tuple[Array, Array]:
        """Whether each forecast came true, and its probability."""
        if not self.multiclass:
            return self.truth, self.values.astype(np.float64, copy=False)
        top = self.values.argmax(axis=1) if self.top is None else self.top
        return top == self.truth, self._of(top)

    def _each(self, write: Callable[..., None], *options: float) -> Array:
        out, values = np.empty(self.truth.shape), self.values.astype(np.float64, copy=False)
        write(values.ravel(), self.truth.ravel().view(np.uint8), *options, out.ravel())
        return out

    def brier(self) -> Array:
        """Each row's squared error: summed over classes, or averaged over labels."""
        if not self.multiclass:
            return self.per_row(self._each(_row_sums.squared_errors))
        own = self._of(self.truth)
        others = np.einsum("ij,ij->i", self.values, self.values, dtype=np.float64) - own**2
        return np.asarray(np.maximum(others, 0) + (1 - own) ** 2)

    def log_loss(self, epsilon: float = EPSILON) -> Array:
        """Each row's surprise, in nats, with probabilities kept `epsilon` from 0 and 1.

        Finite log odds need no such limit.
        """
        if (odds := self.log_odds) is not None:
            if self.multiclass:
                against = -odds[np.arange(len(odds)), self.truth]
            else:
                against = np.where(self.truth, -1.0, 1.0) * odds
            against[against == np.inf] = -np.log(epsilon)
            return self.per_row(np.logaddexp(0, against))
        if self.multiclass:
            own = self._of(self.truth).clip(epsilon, 1 - epsilon)
        else:
            own = self._each(_row_sums.likelihoods, epsilon)
        return self.per_row(np.negative(np.log(own, out=own), out=own))

    def _edges(self, edges: Array) -> Array:
        """A bin holds its upper edge, rounded to the scores' own type as a threshold is."""
        own = self.values.dtype if self.values.dtype.kind == "f" else np.float64
        edges = edges.astype(own).astype(np.float64)
        edges[0], edges[-1] = -np.inf, np.inf
        return edges

    def bin_numbers(self, forecast: Array) -> Array:
        """The even bin of each of the `forecasts`."""
        out = np.empty(forecast.shape, np.int64)
        _row_sums.number_bins(forecast.ravel(), self._edges(EVEN_EDGES), out.ravel())
        return out

    def percents_reached(self, strict: bool) -> Array:
        """How many of 0.01 to 0.99 each probability reaches; or if `strict`, exceeds."""
        edges, out = self._edges(np.arange(101) / 100), np.empty(len(self.values), np.int64)
        values = np.ascontiguousarray(self.values, np.float64)
        _row_sums.number_bins(values, edges if strict else np.nextafter(edges, -np.inf), out)
        return out

    def bin_sums(
        self, weights: Weights, group: Array | None, groups: int, edges: Array = EVEN_EDGES
    ) -> Array:
        """The three sums of ForecastBins."""
        outcome, forecast = (column.ravel() for column in self.forecasts())
        each, out = len(forecast) // len(self.truth), np.zeros((groups, 2, len(edges) - 1, 3))
        if group is not None and each > 1:
            group = group.repeat(each)
        labelled = None if self.labelled is None else self.labelled.ravel()
        weight, square = weights.repeated(each).only(labelled).floats()
        _row_sums.add_bins(
            forecast, outcome.view(np.uint8), self._edges(edges), weight, square, group, out
        )
        return out.transpose(3, 0, 1, 2)

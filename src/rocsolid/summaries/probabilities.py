"""Scores read as probabilities: each row's loss, and bins for a reliability curve."""

import functools
from collections.abc import Callable
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rocsolid.inputs.sample import Sample
from rocsolid.kernels import threads
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.moments import quotient
from rocsolid.results.types import Array
from rocsolid.summaries.row_means import RowMean

EPSILON = float(np.finfo(np.float64).eps)
EVEN_EDGES = np.arange(11) / 10


class Bins(NamedTuple):
    """Sums with shape (groups, 2, bins): over the forecasts that failed, then that came true."""

    weight: Array
    forecast: Array  # Σ w p
    noise: Array  # Σ q (outcome - p)², with q as in Moments.

    def gaps(self, prevalence: float | None = None) -> tuple[Array, Array]:
        """Each bin's observed less expected share of its group, and that gap's variance."""
        sizes = self.weight.sum(axis=2, keepdims=True)
        if prevalence is None:
            factor = quotient(1, sizes.sum(axis=1, keepdims=True))
        else:
            factor = quotient(
                np.array([[1 - prevalence], [prevalence]]), np.where(sizes > 0, sizes, np.nan)
            )
        gap = (self.weight * factor)[:, 1] - (self.forecast * factor).sum(axis=1)
        return gap, (self.noise * factor**2).sum(axis=1)


class Probabilities:
    """Probabilities beside what happened.

    Each row makes a forecast that comes true or not: that it is positive, or, with many classes,
    that its top class is right. A multilabel row makes one for each label.
    """

    def __init__(
        self,
        kind: Literal["binary", "multiclass", "multilabel"],
        truth: Array,
        values: Array,
        sample: Sample,
        edges: Array = EVEN_EDGES,
    ) -> None:
        # Rows run along the last axis. The truth is boolean, but for multiclass, where it is codes.
        self.kind, self.truth, self.values, self.sample = kind, truth, values, sample
        self.edges = edges
        self.width = 1 if values.ndim == 1 else min(len(values), 32)

    def forecasts(self, at: slice) -> tuple[Array, Array]:
        """Whether each forecast of some rows came true, and its probability."""
        values = self.values[..., at]
        if self.kind != "multiclass":
            return self.truth[..., at], values.astype(np.float64, copy=False)
        top = values.max(axis=0)
        right = self._own(at) == top
        tied = (right & ((values == top).sum(axis=0, dtype=np.int32) > 1)).nonzero()[0]
        right[tied] = values[:, tied].argmax(axis=0) == self.truth[at][tied]
        return right, top.astype(np.float64)

    def _own(self, at: slice) -> Array:
        """The probability given to what happened."""
        values = self.values[..., at]
        if self.kind == "multiclass":
            return np.asarray(values[self.truth[at], np.arange(values.shape[1])], np.float64)
        return np.asarray(np.abs(values.astype(np.float64, copy=False) - ~self.truth[..., at]))

    def brier(self, at: slice) -> Array:
        """Each row's squared error: summed over classes, or averaged over labels."""
        if self.kind != "multiclass":
            outcome, forecast = self.forecasts(at)
            return _per_row((forecast - outcome) ** 2)
        values, own = self.values[:, at], self._own(at)
        others = np.einsum("ij,ij->j", values, values, dtype=np.float64) - own**2
        return np.asarray(np.maximum(others, 0) + (1 - own) ** 2)

    def log_loss(self, at: slice, epsilon: float = EPSILON) -> Array:
        """Each row's surprise, in nats, with probabilities kept `epsilon` from 0 and 1."""
        return _per_row(-np.log(np.clip(self._own(at), epsilon, 1 - epsilon)))

    def bin_of(self, forecast: Array) -> Array:
        """The bin of each probability. A bin holds its upper edge, and the first also holds 0."""
        own = self.values.dtype if self.values.dtype.kind == "f" else np.float64
        inner = self.edges[1:-1].astype(own).astype(np.float64)  # As a threshold is rounded.
        if len(inner) > 32:
            return np.asarray(inner.searchsorted(forecast))
        place = np.zeros(forecast.shape, np.uint8)
        for edge in inner:  # Faster than a binary search, which mispredicts its branches.
            place += (forecast > edge).view(np.uint8)
        return place

    @cached_property
    def bins(self) -> Bins:
        """The sums in each bin."""
        count, sample = len(self.edges) - 1, self.sample

        def add_up(at: slice) -> Array:
            outcome, forecast = self.forecasts(at)
            side = outcome if sample.group is None else outcome + 2 * sample.group[at]
            cell = (self.bin_of(forecast) + side * np.intp(count)).ravel()
            weight = None if sample.weight is None else sample.weight[at].astype(np.float64)
            sums = [np.ones(forecast.shape), forecast, (forecast - outcome) ** 2]
            if weight is not None:
                sums = [
                    sums[0] * weight,
                    forecast * weight,
                    sums[2] * weight ** (1 + sample.sampling),
                ]
            return np.array(
                [sums_by(cell, column.ravel(), 2 * count * sample.groups) for column in sums]
            )

        parts = threads.in_blocks(
            add_up, self.values.shape[-1], self.width / (1 + sample.groups / 1000)
        )
        return Bins(*np.add.reduce(parts).reshape(3, -1, 2, count))

    def row_mean(
        self, name: str, prevalence: float | None = None, bins: Bins | None = None
    ) -> RowMean:
        """The named metric as a mean. If these rows are only some, give the `bins` of all."""
        values: Callable[[slice], Array] = self.brier if name == "brier" else self.log_loss
        if name == "calibration_error":
            gaps, _ = (bins or self.bins).gaps(prevalence)
            values = functools.partial(self._signed_gaps, np.sign(gaps))
        return RowMean(
            values, self.values.shape[-1], self.sample, self.width, self.truth, prevalence
        )

    def _signed_gaps(self, sign: Array, at: slice) -> Array:
        """Each row's part of its bin's gap, signed so that every bin's gap counts as positive."""
        outcome, forecast = self.forecasts(at)
        place, group = self.bin_of(forecast), self.sample.group
        place = place if group is None else place + group[at] * sign.shape[1]
        return _per_row(sign.take(place) * (outcome - forecast))


def _per_row(values: Array) -> Array:
    return values if values.ndim == 1 else np.asarray(values.mean(axis=0))

"""Intervals for the metrics that are a mean over rows, such as the Brier score."""

import math
from typing import Any

import numpy as np

from rocsolid.analysis import bounds
from rocsolid.analysis.bounds import Estimates
from rocsolid.analysis.design import Design
from rocsolid.analysis.held import Held, Here
from rocsolid.kernels.moments import Moments, quotient
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Metric
from rocsolid.summaries.row_means import RowMean, stratum_shares


class MeanFit:
    """A mean over rows and its variance, for each group.

    Only clusters and `influence` need the rows, as `means`.
    """

    def __init__(
        self,
        moments: Moments,
        design: Design,
        prevalence: float | None = None,
        means: Held[RowMean] | None = None,
    ) -> None:
        self._moments, self._design, self._means = moments, design, means
        self._shares = stratum_shares(prevalence)
        self.value: Array = moments.mean @ self._shares

    @classmethod
    def over(cls, means: Held[RowMean], design: Design, prevalence: float | None) -> "MeanFit":
        """The fit of rows wherever they are."""
        return cls(means.reduce(RowMean.moments, Moments.merged), design, prevalence, means)

    @classmethod
    def of(cls, mean: RowMean) -> "MeanFit":
        """The fit of rows in memory."""
        return cls.over(Here(mean), Design.of(mean.sample, mean.rows), mean.prevalence)

    def influence(self) -> Any:
        """Each row's influence."""
        assert self._means is not None
        moments = self._moments
        return self._means.rows(lambda mean: mean.influence(moments))

    def _independent_variance(self) -> Array:
        moments = self._moments
        spreads = quotient(moments.spread(moments.mean), moments.weight**2)
        return np.asarray(spreads @ self._shares**2)

    def _spread(self) -> tuple[Array, Array]:
        """The variance, and the effective number of independent units."""
        if self._design.clustered:
            return self._design.variance(self.influence()), self._design.units
        units = quotient(1, quotient(1, self._moments.rows) @ self._shares**2)
        return self._independent_variance(), units

    def estimates(self, metric: Metric, level: float, method: str | None = None) -> Estimates:
        """The intervals."""
        z = self._design.critical(level)
        centre, (spread, units) = self.value, self._spread()
        if metric.needs == "probabilities":
            # A loss is ruled by rare confident mistakes, which a sample may lack. Half of one is
            # added, as an empty cell of a matrix gets half a row.
            worst = np.log1p(units) if metric.name == "log_loss" else 1.0
            reach = np.maximum(worst - centre, 0) / (units + 0.5)
            centre, spread = centre + reach / 2, spread + reach**2 / 2
        found = bounds.by_delta(metric, self.value, centre, spread, units, level, z)
        if method != "clopper-pearson":
            return found
        return found.with_exact_tails(z, f"delta-{method}")


def gap_estimates(
    metric: Metric,
    gaps: tuple[Array, Array],
    units: Array,
    z: Any,
    level: float,
    by_cluster: MeanFit | None = None,
) -> Estimates:
    """The intervals of a sum of absolute gaps, given the gaps and their variances by group.

    Noise alone makes such a sum too large, so the lower end is moved down by what it could add:
    the mean absolute value of each gap's error. Clusters need the same sum as a mean over rows.
    """
    value, noise = np.abs(gaps[0]).sum(axis=1), gaps[1]
    if by_cluster is not None:
        clustered, units = by_cluster._spread()
        inflation = quotient(clustered, by_cluster._independent_variance())
        noise = noise * np.where(np.isfinite(inflation), inflation, 1).clip(1)[:, None]
    error = z * np.sqrt(noise.sum(axis=1) + 0.5 / units**2)
    bias = math.sqrt(2 / math.pi) * np.sqrt(noise).sum(axis=1)
    return Estimates(metric, value, value - bias - error, value + error, level, "delta-debiased")

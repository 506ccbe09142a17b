"""Intervals for the metrics that are a mean over rows, such as the Brier score."""

import math

import numpy as np

from rocsolid.analysis import bounds, variance
from rocsolid.analysis.bounds import Estimates
from rocsolid.kernels.moments import Moments, quotient
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Metric
from rocsolid.summaries.row_means import RowMean


class MeanFit:
    """A RowMean and its variance, for each group."""

    def __init__(self, mean: RowMean, moments: Moments | None = None) -> None:
        self._mean, self._moments = mean, moments or mean.moments()
        self.value: Array = self._moments.mean @ mean.shares

    def influence(self) -> Array:
        """Each row's influence."""
        mean, moments = self._mean, self._moments
        strata = mean.strata(slice(None))
        at = 0 if strata is None else strata
        scale = quotient(mean.shares, moments.weight).ravel()
        return np.asarray((mean.all_values() - moments.mean.ravel()[at]) * scale[at])

    def _independent_variance(self) -> Array:
        moments = self._moments
        return np.asarray(
            quotient(moments.spread(moments.mean), moments.weight**2) @ self._mean.shares**2
        )

    def _spread(self) -> tuple[Array, Array]:
        """The variance, and the effective number of independent units."""
        sample = self._mean.sample
        if sample.cluster is None:
            return self._independent_variance(), quotient(
                1, quotient(1, self._moments.rows) @ self._mean.shares**2
            )
        units = variance.effective_units(np.ones(self._mean.rows, bool), sample)
        return variance.variance(self.influence(), sample), units

    def estimates(self, metric: Metric, level: float, method: str | None = None) -> Estimates:
        """The intervals."""
        z = variance.critical_value(self._mean.sample, level)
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
    metric: Metric, gaps: Array, noise: Array, units: Array, mean: RowMean, level: float
) -> Estimates:
    """The intervals of a sum of absolute gaps, given the gaps and their variances by group.

    Noise alone makes such a sum too large, so the lower end is moved down by what it could add:
    the mean absolute value of each gap's error. `mean` is the same sum as a mean over rows.
    """
    if mean.sample.cluster is not None:
        fit = MeanFit(mean)
        clustered, units = fit._spread()
        inflation = quotient(clustered, fit._independent_variance())
        noise = noise * np.where(np.isfinite(inflation), inflation, 1).clip(1)[:, None]
    value, spread = np.abs(gaps).sum(axis=1), noise.sum(axis=1)
    error = variance.critical_value(mean.sample, level) * np.sqrt(spread + (0.5 / units**2))
    bias = math.sqrt(2 / math.pi) * np.sqrt(noise).sum(axis=1)
    return Estimates(metric, value, value - bias - error, value + error, level, "delta-debiased")

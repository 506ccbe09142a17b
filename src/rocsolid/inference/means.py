"""Intervals for a mean over rows, such as the Brier score, and for the calibration error."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid._core.moments import Moments
from rocsolid.inference import bounds, small_samples
from rocsolid.inference.bounds import Estimates, Limits
from rocsolid.inference.design import Design
from rocsolid.results.types import Array


def stratum_shares(prevalence: float | None) -> Array:
    """The part of a mean that each stratum makes: all rows, or negatives and positives."""
    return np.array([1.0] if prevalence is None else [1 - prevalence, prevalence])


def of_mean(
    moments: Moments,
    shares: Array,
    over_clusters: tuple[Array, Array] | None,
    design: Design,
    limits: Limits,
    level: float,
    worst: Callable[[Array], Any] | None,
) -> Estimates:
    """The interval of each group's mean, from sums with shape (groups, strata).

    `over_clusters` is its variance over clusters, and what that would be for independent rows.
    A loss is ruled by rare confident mistakes, which a sample may lack. Given the `worst` loss
    that so many units could hide, half of one is added, as an empty cell gets half a row. Where
    that rules the variance, the lower end allows for half a row without loss instead.
    """
    means = moments.mean
    value = means @ shares
    student = design.student
    if over_clusters is None:
        variance = quotient(moments.squared_deviations(means), moments.weight**2) @ shares**2
        units = quotient(1, quotient(1, moments.effective_size) @ shares**2)
    else:
        variance, by_row = over_clusters[0] * student.factor, over_clusters[1]
        units = small_samples.independent_rows(
            design.effective_rows, design.units, variance, by_row
        )
    z = student.critical(level)

    def with_half_a_row(off: Any) -> Estimates:
        reach = off / (units + 0.5)
        centre = value + reach / 2
        return bounds.by_delta(limits, value, centre, variance + reach**2 / 2, units, level, z)

    off = 0 if worst is None else np.maximum(worst(units) - value, 0)
    found, ruled = with_half_a_row(off), small_samples.ruled_by(off / (units + 0.5), variance)
    if ruled.any():
        gain = np.fmax(with_half_a_row(-value).low - found.low, 0)
        found = found._replace(low=found.low + ruled * gain)
    return found._replace(adjusted=(ruled > 0) | (over_clusters is not None))


def of_absolute_gaps(
    value: Array,
    noise: Array,
    over_clusters: tuple[Array, Array] | None,
    design: Design,
    level: float,
) -> Estimates:
    """The interval of each group's sum of absolute gaps, given their variances over rows.

    `over_clusters` is as in `of_mean`, and raises those by the design effect. Noise alone makes
    such a sum too large, so the lower end is moved down by what it could add: the mean absolute
    value of each gap's error. Half of one wholly wrong row is allowed for too.
    """
    rows, student = design.effective_rows, design.student
    if over_clusters is not None:
        variance, by_row = over_clusters[0] * student.factor, over_clusters[1]
        effect = np.where(bounds.has_variance(by_row), quotient(variance, by_row), 1)
        noise = noise * np.fmax(effect, 1)[:, None]
        rows = small_samples.independent_rows(rows, design.units, variance, by_row)
    error = student.critical(level) * np.sqrt(noise.sum(axis=1) + quotient(0.5, rows**2))
    bias = math.sqrt(2 / math.pi) * np.sqrt(noise).sum(axis=1)
    found = Estimates(value, value - bias - error, value + error, level, "delta-debiased")
    return found._replace(adjusted=over_clusters is not None)

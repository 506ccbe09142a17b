"""A test of a straight trend in a share over periods: Cochran and Armitage's, generalised."""

import math
from typing import NamedTuple

import numpy as np

from rocsolid.results.types import Array


class TrendLine(NamedTuple):
    """A fitted line's values at the first and the last time, and the one-sided p-value of its
    sloping the way that it does."""

    start: float
    end: float
    p_value: float


def slope_weights(times: Array, sizes: Array) -> Array:
    """What each period's value counts for in the slope of least squares, weighted by size."""
    centred = times - np.average(times, weights=sizes)
    return np.asarray(sizes * centred / (sizes * centred**2).sum())


def fit(
    times: Array, values: Array, sizes: Array, errors: Array, correlation: Array | float = 0.0
) -> TrendLine:
    """The line through means of rows' values from 0 to 1, given their standard errors.

    The weights are the sizes, never the variances, which would go with the values. A rate near 1
    falls far more easily than it rises, so where a small period has leverage, the tail is that of a
    gamma distribution with the slope's skewness. A row's is taken to be that of the beta
    distribution with its mean and variance, which is exact for a row that is 0 or 1.
    """
    from scipy.special import gammaincc, ndtr

    weights, mean = slope_weights(times, sizes), float(np.average(values, weights=sizes))
    slope = float((weights * (values - values[0])).sum())
    start, end = (mean + slope * (times[[0, -1]] - np.average(times, weights=sizes))).tolist()
    parts, most = weights * errors, mean * (1 - mean)
    if not (slope and parts.any() and most > 0):
        return TrendLine(start, end, 0.5)
    if isinstance(correlation, np.ndarray):
        variance = float(parts @ correlation @ parts)
    else:  # Unless it is 0, the errors are taken to add up.
        variance = float(np.abs(parts).sum() ** 2 if correlation else (parts**2).sum())
    skews = 2 * errors * (1 - 2 * mean) / (most + np.minimum(sizes * errors**2, most))
    skew = float((parts**3 * skews).sum() / (parts**2).sum() ** 1.5) * math.copysign(1, slope)
    z = abs(slope) / math.sqrt(variance)
    tail = float(ndtr(-z))
    if skew > 1e-3:
        shape = 4 / skew**2
        tail = max(tail, float(gammaincc(shape, shape + z * math.sqrt(shape))))
    return TrendLine(start, end, tail)

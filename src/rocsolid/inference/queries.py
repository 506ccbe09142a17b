"""Intervals and paired tests for a mean over queries of values between 0 and 1."""

import math

import numpy as np

from rocsolid.inference import bounds
from rocsolid.inference.paired import normal_test
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import tr
from rocsolid.results.types import Array

_SHARE = bounds.Limits(0.0, 1.0)
_ONE = tr("one query has no spread to measure")


def mean_over_queries(values: Array, level: float) -> Estimate:
    """The mean of the values that are not NaN.

    Its interval is Wilson's for as many coin flips as would have its variance, with Student's
    critical value. A small sample may lack the rare easy or hopeless query that rules the
    variance, so half a query is added at 0, and half at twice the greatest value or at 1.
    """
    values = values[~np.isnan(values)]
    if (size := len(values)) < 2:
        reason = _ONE if size else tr("no query has the items that it needs")
        return Estimate(float(values[0]) if size else math.nan, reason=reason)
    mean, top = values.mean(keepdims=True), min(2 * values.max(), 1) or 1
    centre = (size * mean + top / 2) / (size + 1)
    squares = np.square(values - centre).sum() + (centre**2 + (top - centre) ** 2) / 2
    z = bounds.critical(level, np.array(size - 1))
    found = bounds.by_delta(
        _SHARE, mean, centre, squares / (size + 1) / size, np.array(size), level, z
    )
    return found.each(_SHARE, "")[0]


def difference_over_queries(first: Array, second: Array, level: float) -> tuple[Estimate, float]:
    """The mean difference where both have a value, and the p-value of Student's paired test.

    Of m queries that differ, all favour one side by luck with chance 2 / 2**m. The p-value is
    kept from going below that, and the interval then reaches 0 if the test cannot tell.
    """
    gaps = (first - second)[~np.isnan(first + second)]
    gaps[np.abs(gaps) < 1e-12] = 0  # Equal values can be sums in different orders.
    if (size := len(gaps)) < 2:
        reason = _ONE if size else tr("the two have no query in common")
        return Estimate(float(gaps[0]) if size else math.nan, reason=reason), math.nan
    variance = gaps.var(ddof=1) / size
    found = normal_test(gaps.mean(), variance, np.array(size - 1), level, None)
    value, low, high, p_value = map(float, found[:4])
    if not bounds.has_variance(variance):
        unseen = float(bounds.unseen_share(size, level))
        low, high = value - unseen * (1 + value), value + unseen * (1 - value)
    p_value = max(p_value, min(2.0 ** (1 - int(np.count_nonzero(gaps))), 1.0))
    if p_value >= 1 - level:
        low, high = min(low, 0.0), max(high, 0.0)
    return Estimate(value, max(low, -1.0), min(high, 1.0), level, "paired-t"), p_value

"""Tests of the difference between two models on the same rows."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import quotient
from rocsolid.inference import bounds, small_samples
from rocsolid.results.types import Array


class Differences(NamedTuple):
    """The first model's metric less the second's, with shape (pairs, groups).

    Attributes:
        test: Its name; or an array of names, where that differs from entry to entry.
    """

    value: Array
    low: Array
    high: Array
    p_value: Array
    test: Any

    def times(self, factor: float) -> "Differences":
        """The same test of a rescaled metric."""
        return Differences(
            factor * self.value, factor * self.low, factor * self.high, self.p_value, self.test
        )


def normal_test(
    value: Array, variance: Array, degrees: Array | None, level: float, test: Any
) -> Differences:
    """Wald's test and interval; with degrees of freedom, Student's. No difference gives p = 1."""
    from scipy.special import ndtr, stdtr

    error = np.sqrt(variance)
    statistic = -np.abs(np.where((value == 0) & (error == 0), 0, quotient(value, error)))
    tail = (
        ndtr(statistic)
        if degrees is None
        else stdtr(np.where(degrees > 0, degrees, np.nan), statistic)
    )
    half = bounds.critical(level, degrees) * error
    return Differences(value, value - half, value + half, 2 * tail, test)


def score_test(
    value: Array,
    variance: Array,
    unseen: Array,
    steps: Array,
    degrees: Array | None,
    level: float,
    test: Any,
) -> Differences:
    """The same, with the variance that the difference would have at the value that is tested.

    That grows by `steps[0]` for each unit below `value`, and by `steps[1]` for each unit above;
    and at least by what is `unseen`. A sample that lacks heavy rows is short of variance by their
    weight times its error.
    """
    at_zero = variance + np.maximum(np.abs(value) * np.where(value > 0, *steps), unseen)
    z = bounds.critical(level, degrees)
    down, up = small_samples.score_arm(z * np.sqrt(variance), z**2 * steps)
    half = z * np.sqrt(variance + unseen)
    found = normal_test(value, at_zero, degrees, level, test)
    return found._replace(low=value - np.maximum(down, half), high=value + np.maximum(up, half))


def mcnemar(only_first: Array, only_second: Array, rows: Array, level: float) -> Differences:
    """McNemar's exact test on the rows that just one model gets right.

    The interval is Bonett and Price's, which adds one such row for each model. Where it and the
    test would disagree about 0, its nearer end is the exact one for the rows on which the models
    differ. So the two agree.
    """
    from scipy.special import betainc

    fewer = np.minimum(only_first, only_second)
    more = np.maximum(only_first, only_second)
    p_value = np.where(fewer == more, 1.0, np.minimum(2 * betainc(more.clip(1), fewer + 1, 0.5), 1))
    first, second = (only_first + 1) / (rows + 2), (only_second + 1) / (rows + 2)
    half = bounds.critical(level) * np.sqrt((first + second - (first - second) ** 2) / (rows + 2))
    low, high = (np.clip(first - second + side * half, -1, 1) for side in (-1, 1))
    unsure = p_value >= 1 - level
    share = quotient(only_first, fewer + more)
    exact = (
        (2 * np.array(bounds.clopper_pearson(share, fewer + more, level)) - 1)
        * (fewer + more)
        / rows
    )
    ahead = only_first - only_second
    low = np.where((ahead > 0) & np.where(unsure, low >= 0, low <= 0), exact[0], low)
    high = np.where((ahead < 0) & np.where(unsure, high <= 0, high >= 0), exact[1], high)
    return Differences(ahead / rows, low, high, p_value, "mcnemar")


def joint_arm(first: Any, second: Any, correlation: Any = 0.0) -> Any:
    """How far a difference reaches, given how far its two values do. They add as variances do."""
    return np.sqrt(np.maximum(first**2 + second**2 - 2 * correlation * first * second, 0))


def of_independent(
    first: tuple[float, float, float],
    second: tuple[float, float, float],
    level: float,
    correlation: float = 0.0,
) -> tuple[float, float, float, float]:
    """The difference of two independent values, its ends and its p-value, from their intervals.

    The arms add as variances do (Zou and Donner's MOVER), and the test agrees with the interval.
    Values that are not independent after all need their `correlation`.
    """
    (a, a_low, a_high), (b, b_low, b_high) = first, second
    value, arms = a - b, ((a - a_low, b_high - b), (a_high - a, b - b_low))
    down, up = (
        float(joint_arm(*own, correlation)) if math.isfinite(sum(own)) else math.hypot(*own)
        for own in arms
    )
    error = (down if value > 0 else up) / bounds.critical(level)
    p_value = math.erfc(abs(value) / error / math.sqrt(2)) if error else float(not value)
    return value, value - down, value + up, p_value


def holm(p_values: Sequence[float]) -> list[float]:
    """P-values adjusted so that the chance of any false alarm among them is bounded.

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    adjusted, floor = list(p_values), 0.0
    defined = sorted((p, place) for place, p in enumerate(p_values) if not math.isnan(p))
    for rank, (p, place) in enumerate(defined):
        adjusted[place] = floor = max(floor, min((len(defined) - rank) * p, 1.0))
    return adjusted

"""Tests of the difference between two models on the same rows."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rocsolid.analysis import bounds
from rocsolid.analysis.area_fit import AreaFit
from rocsolid.analysis.count_fit import CountFit
from rocsolid.analysis.delta import pair_influence
from rocsolid.analysis.design import Design
from rocsolid.kernels.arrays import sums_by
from rocsolid.kernels.counting import Cells
from rocsolid.kernels.moments import quotient
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Measure


class Differences(NamedTuple):
    """The first model's metric less the second's, for each group."""

    value: Array
    low: Array
    high: Array
    p_value: Array
    test: str

    def times(self, factor: float) -> "Differences":
        """The same test of a rescaled metric."""
        return Differences(
            factor * self.value, factor * self.low, factor * self.high, self.p_value, self.test
        )


def normal_test(
    value: Array, spread: Array, freedom: Array | None, level: float, test: str
) -> Differences:
    """Wald's test and interval; with degrees of freedom, Student's. No difference gives p = 1."""
    from scipy.special import ndtr, stdtr

    error = np.sqrt(spread)
    statistic = -np.abs(np.where((value == 0) & (error == 0), 0, quotient(value, error)))
    tail = (
        ndtr(statistic)
        if freedom is None
        else stdtr(np.where(freedom > 0, freedom, np.nan), statistic)
    )
    half = bounds.critical(level, freedom) * error
    return Differences(value, value - half, value + half, 2 * tail, test)


def mcnemar(only_first: Array, only_second: Array, rows: Array, level: float) -> Differences:
    """McNemar's exact test on the rows that just one model gets right.

    The interval is Bonett and Price's, which adds one such row for each model. It is widened to
    hold 0 where the exact test does not reject it, so that the two never disagree.
    """
    from scipy.special import betainc

    fewer = np.minimum(only_first, only_second)
    more = np.maximum(only_first, only_second)
    p_value = np.where(fewer == more, 1.0, np.minimum(2 * betainc(more.clip(1), fewer + 1, 0.5), 1))
    first, second = (only_first + 1) / (rows + 2), (only_second + 1) / (rows + 2)
    half = bounds.critical(level) * np.sqrt((first + second - (first - second) ** 2) / (rows + 2))
    low, high = (np.clip(first - second + side * half, -1, 1) for side in (-1, 1))
    unsure = p_value >= 1 - level
    low, high = np.where(unsure, low.clip(max=0), low), np.where(unsure, high.clip(min=0), high)
    return Differences((only_first - only_second) / rows, low, high, p_value, "mcnemar")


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


def of_counts(
    joint: Cells, first: CountFit, second: CountFit, measure: Measure, level: float
) -> Differences:
    """The difference in a count metric, by the delta method; in plain accuracy, by McNemar's."""
    classes, groups = first.classes, first.design.groups
    (group, true), said = np.divmod(joint.first, classes), np.divmod(joint.second, classes)
    plain = not first.weighted and first.summary._prevalence is None
    if plain and (measure.metric.name, measure.average, measure.label) == ("accuracy", None, None):
        a, b = (predicted == true for predicted in said)
        sums = (
            sums_by(group, joint.weight * rows, groups) * 1.0 for rows in (a & ~b, b & ~a, True)
        )
        only_first, only_second, rows = sums
        return mcnemar(only_first, only_second, rows, level)
    mine, my_slopes = first.slopes(measure)
    theirs, their_slopes = second.slopes(measure)
    influence = pair_influence(my_slopes, joint.first, said[0]) - pair_influence(
        their_slopes, joint.first, said[1]
    )
    with np.errstate(invalid="ignore"):
        difference = mine - theirs
    spread = sums_by(group, joint.square * influence**2, groups) + unseen_disagreement(
        first, second, measure
    )
    return normal_test(difference, spread, None, level, "paired-delta")


def unseen_disagreement(first: CountFit, second: CountFit, measure: Measure) -> Array:
    """The variance of one more row that only each model gets wrong, as in McNemar's interval.

    A difference rests on the rows where the models disagree, and there may be next to none.
    """
    return np.asarray(first.heaviest_row(measure) ** 2 + second.heaviest_row(measure) ** 2)


def of_areas(first: AreaFit, second: AreaFit, design: Design, level: float) -> Differences:
    """The difference in an area: DeLong's test for the AUC, and its like for average precision.

    Where a class has few rows, the variance is floored and Student's distribution is used.
    """
    spread = design.variance(first.influence - second.influence)
    for fit in (first, second):
        drop = fit.unseen_drop(level) * fit.value / bounds.critical(level)
        spread = spread + fit.hidden + fit.unshown() / 2 + drop**2
    freedom, fewest = design.freedom, np.minimum(*first.units)
    if (few := fewest < bounds.FEW - 0.5).any():
        freedom = np.minimum(
            np.where(few, fewest - 1, np.inf), np.inf if freedom is None else freedom
        )
    test = "delong" if first.name == "roc_auc" else "paired-delta"
    return normal_test(first.value - second.value, spread, freedom, level, test)

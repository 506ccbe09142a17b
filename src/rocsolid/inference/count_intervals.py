"""Intervals for the metrics of a confusion matrix.

A share of plain counts gets a binomial interval. Everything else gets the delta method.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from rocsolid._core.arrays import quotient, sums_by
from rocsolid.inference import bounds, delta
from rocsolid.inference.bounds import Estimates, Limits
from rocsolid.inference.counts import Counts, Outcomes
from rocsolid.inference.delta import CountStatistic, TwoByTwo
from rocsolid.inference.design import Design
from rocsolid.results.types import Array


def binomial(hits: Array, trials: Array, level: float, exact: bool) -> Estimates:
    """Wilson's interval for shares of plain counts, or the `exact` one."""
    share, z = quotient(hits, trials), bounds.critical(level)
    found = Estimates(share, *bounds.wilson(share, trials, z), level, "wilson", trials)
    return found.with_exact_tails(z, "clopper-pearson") if exact else found


def of_two_by_two(
    formula: Callable[[Counts], Array],
    limits: Limits,
    matrices: TwoByTwo,
    design: Design,
    level: float,
    *,
    sampling: bool,
    restated: bool,
) -> Estimates:
    """Metrics of matrices that have shape (groups, classes). `formula` stacks them on a first axis.

    A metric that is `restated` for another prevalence weighs one class far more than the other,
    and so may one under `sampling` weights.
    """
    z, (counts, added) = design.critical(level, 2), delta.smoothed(matrices)
    value, centre = formula(Counts(*np.stack([matrices.counts, counts], axis=1))).swapaxes(0, 1)
    gradient = delta.gradients(formula, counts)
    if matrices.covariance is None:
        variance = ((matrices.squares + added)[:, None] * gradient**2).sum(axis=0)
    else:
        variance = np.einsum("amgk,gkab,bmgk->mgk", gradient, matrices.covariance, gradient).clip(0)
        variance *= design.few_clusters_factor[:, None]
        variance += (added[:, None] * gradient**2).sum(axis=0)
    rows = quotient(matrices.counts.total**2, matrices.squares.total)
    found = bounds.by_delta(limits, value, centre, variance, rows, level, z)
    if not (sampling or restated):
        return found
    pos, neg = delta.typical_weights(*matrices[:2])
    lopsided = restated | (pos * neg > 2 * np.minimum(pos, neg) ** 2)
    ends = np.where(lopsided, delta.rate_extremes(formula, *matrices[:2], z), np.nan)
    return found._replace(
        low=np.minimum(found.low, np.fmin.reduce(ends, initial=np.inf)),
        high=np.maximum(found.high, np.fmax.reduce(ends, initial=-np.inf)),
    )


def smoothed_gradient(statistic: CountStatistic, outcomes: Outcomes) -> tuple[Array, Counts, Array]:
    """The gradient with half a row in each empty cell, those counts, and the squares added."""
    matrices = TwoByTwo(outcomes.counts.floats(), outcomes.squares.floats(), None)
    counts, added = delta.smoothed(matrices)
    return delta.gradient(statistic, counts), counts, added


def over_classes(
    statistic: CountStatistic,
    limits: Limits,
    outcomes: Outcomes,
    variance: Array | None,
    design: Design,
    level: float,
    *,
    averaged: bool,
) -> Estimates:
    """A metric of all the classes, for each group.

    `variance` is that of the rows' influences at the `smoothed_gradient`, or None if the cells
    give it. A metric that is `averaged` over the classes keeps the bias of the small ones.
    """
    gradient, counts, added = smoothed_gradient(statistic, outcomes)
    if variance is None:
        assert outcomes.cells is not None
        first, second, _, square = outcomes.cells
        squares = square * delta.outcome_influence(gradient, first, second) ** 2
        variance = sums_by(first // gradient.shape[-1], squares, len(design.rows))
    variance = variance + (added * gradient**2).sum(axis=(0, 2))
    observed, rows, z = outcomes.counts.floats(), design.effective_rows, design.critical(level)
    value, centre = statistic.of(observed), statistic.of(counts)
    found = bounds.by_delta(limits, value, centre, variance, rows, level, z)
    small = ((design.class_rows > 0) & (design.class_rows < 2 * bounds.FEW)).any(axis=1)
    if not (averaged and small.any()):
        return found
    bias = delta.jackknife_bias(statistic, observed, outcomes.squares.floats()) * small
    return found._replace(low=found.low - bias.clip(min=0), high=found.high - bias.clip(max=0))


def unseen_disagreement(statistic: CountStatistic, outcomes: Outcomes, multilabel: bool) -> Any:
    """For each group, the variance of one more typical row that only this model gets wrong.

    A difference rests on the rows where two models disagree, and there may be next to none.
    """
    tp, fp, fn, tn = smoothed_gradient(statistic, outcomes)[0]
    pos, neg = delta.typical_weights(outcomes.counts.floats(), outcomes.squares.floats())
    if multilabel:
        return np.maximum(np.abs(tp - fn) * pos, np.abs(tn - fp) * neg).max(axis=1) ** 2
    return (np.abs(tp - fn + np.roll(tn - fp, 1, axis=1)) * pos).max(axis=1) ** 2

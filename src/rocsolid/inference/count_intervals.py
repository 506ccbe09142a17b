"""Intervals for the metrics of a confusion matrix.

A share of plain counts gets a binomial interval. Everything else gets the delta method.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient, sums_by
from rocsolid.inference import bounds, delta, small_samples
from rocsolid.inference.bounds import Estimates, Limits
from rocsolid.inference.counts import Counts, Outcomes
from rocsolid.inference.delta import CountStatistic, TwoByTwo
from rocsolid.inference.design import Design, effective_size
from rocsolid.inference.small_samples import Student
from rocsolid.results.types import Array


class ClassClusters(NamedTuple):
    """The clusters behind some matrices.

    Attributes:
        effective: Those of the positives and of the negatives, with shape (2, groups, classes).
        number: Each group's in all.
        shared: The chance that two rows of a cell are of one cluster, with the cells first. It is
            discounted as far as a cluster's rows all fall in one cell, and so act as one row.
    """

    effective: Array
    number: Array
    shared: Array

    @classmethod
    def of(cls, matrices: TwoByTwo, design: Design) -> "ClassClusters | None":
        """None for independent rows."""
        if matrices.covariance is None or design.clusters is None:
            return None
        sides = (
            (slice(0, 4, 2), matrices.counts.positives),
            (slice(1, 4, 2), matrices.counts.negatives),
        )
        effective = [
            effective_size(weight, matrices.covariance[..., at, at].sum(axis=(-2, -1)))
            for at, weight in sides
        ]
        counts, squares = np.array(matrices.counts), np.array(matrices.squares)
        together = np.einsum("...aa->a...", matrices.covariance)
        of_class = quotient(np.array([weight for _, weight in sides]), effective)[[0, 1, 0, 1]]
        split = np.sqrt((1 - quotient(together, counts * of_class)).clip(0))
        shared = defined(quotient(together - squares, counts**2).clip(0) * split)
        return cls(np.array(effective), design.clusters.number, shared)

    def student(self, by_cell: Array) -> Student:
        """For metrics whose variances, by (cell, metric, group, class), would be these by row."""
        effective = small_samples.clusters_of_cells(
            by_cell, self.shared[:, None], self.effective[:, None]
        )
        return Student.of(by_cell[:2] + by_cell[2:], effective, self.number[:, None])


def binomial(hits: Array, trials: Array, level: float, exact: bool) -> Estimates:
    """Wilson's interval for shares of plain counts, or the `exact` one."""
    share, z = quotient(hits, trials), bounds.critical(level)
    found = Estimates(share, *bounds.wilson(share, trials, z), level, "wilson", trials)
    return found.with_exact_tails(z, "clopper-pearson") if exact else found


def of_two_by_two(
    formula: Callable[[Counts], Array],
    limits: Limits,
    matrices: TwoByTwo,
    clusters: ClassClusters | None,
    level: float,
    *,
    sampling: bool,
    restated: bool,
) -> Estimates:
    """Metrics of matrices that have shape (groups, classes). `formula` stacks them on a first axis.

    A metric that is `restated` for another prevalence weighs one class far more than the other,
    and so may one under `sampling` weights.
    """
    counts, added = delta.smoothed(matrices)
    value, centre = formula(Counts(*np.stack([matrices.counts, counts], axis=1))).swapaxes(0, 1)
    gradient, squares = delta.gradients(formula, counts), np.array(matrices.squares)
    if sampling:  # A cell whose few rows happen to be light would show too little variance.
        squares = np.maximum(
            squares, matrices.counts * small_samples.expected_weights(*matrices[:2])
        )
    by_cell, student = (squares + added)[:, None] * gradient**2, small_samples.KNOWN
    variance = by_cell.sum(axis=0)
    if clusters is not None and matrices.covariance is not None:
        student = clusters.student(by_cell)
        variance = np.einsum("amgk,gkab,bmgk->mgk", gradient, matrices.covariance, gradient).clip(0)
        variance = variance * student.factor + (added[:, None] * gradient**2).sum(axis=0)
    rows, z = quotient(matrices.counts.total**2, matrices.squares.total), student.critical(level)
    found = bounds.by_delta(limits, value, centre, variance, rows, level, z)
    found = found._replace(adjusted=sampling or clusters is not None)
    if not (sampling or restated):
        return found
    tp, fp, _, _ = small_samples.expected_weights(*matrices[:2])
    lopsided = restated | (tp * fp > 2 * np.minimum(tp, fp) ** 2)
    z = bounds.critical(level, None if clusters is None else clusters.number[:, None] - 1)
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
    sampling: bool,
    averaged: bool,
) -> Estimates:
    """A metric of all the classes, for each group.

    `variance` is that of the rows' influences at the `smoothed_gradient`, or None if the cells
    give it. A metric that is `averaged` over the classes keeps the bias of the small ones.
    """
    gradient, counts, added = smoothed_gradient(statistic, outcomes)
    if variance is None:
        assert outcomes.cells is not None
        first, second, weight, square = outcomes.cells
        if sampling:  # As for one class, a cell's rows count as no lighter than their class's.
            usual = quotient(design.support_square, design.support).ravel()
            square = np.maximum(square, weight * usual[first])
        squares = square * delta.outcome_influence(gradient, first, second) ** 2
        variance = sums_by(first // gradient.shape[-1], squares, len(design.rows))
    unseen = (added * gradient**2).sum(axis=(0, 2))
    if not averaged and outcomes.cells is not None:
        unseen = np.maximum(unseen, small_samples.unseen_mistakes(gradient, added))
    variance = variance + unseen
    observed, rows, student = outcomes.counts.floats(), design.effective_rows, design.student
    if not averaged:  # With many classes the half rows add up, and must not pass for data.
        variance = variance * quotient(counts.positives.sum(axis=1), observed.positives.sum(axis=1))
    value, centre = statistic.of(observed), statistic.of(counts)
    z = student.critical(level)
    found = bounds.by_delta(limits, value, centre, variance * student.factor, rows, level, z)
    filled = added.any(axis=(0, 2)) & (not averaged)
    found = found._replace(adjusted=filled | sampling | (design.clusters is not None))
    fewest = np.where(design.class_rows > 0, design.class_rows, np.inf).min(axis=1)
    small = np.minimum(2 * small_samples.few_rows(fewest), 1)
    if not (averaged and small.any()):
        return found
    bias = delta.jackknife_bias(statistic, observed, outcomes.squares.floats()) * small
    low, high = found.low - bias.clip(min=0), found.high - bias.clip(max=0)
    return found._replace(low=low, high=high, adjusted=(small > 0) | found.adjusted)


def unseen_disagreement(gradient: Array, outcomes: Outcomes, multilabel: bool) -> Any:
    """For each group, the variance of one more typical row that only this model gets wrong.

    A difference rests on the rows where two models disagree, and there may be next to none.
    `gradient` is the `smoothed_gradient`.
    """
    tp, fp, fn, tn = gradient
    weights = small_samples.expected_weights(outcomes.counts.floats(), outcomes.squares.floats())
    pos, neg = np.maximum(weights[:2], weights[2:])
    if multilabel:
        return np.maximum(np.abs(tp - fn) * pos, np.abs(tn - fp) * neg).max(axis=1) ** 2
    return (np.abs(tp - fn + np.roll(tn - fp, 1, axis=1)) * pos).max(axis=1) ** 2


def heavy_errors(gradient: Array, added: Array, outcomes: Outcomes) -> Array:
    """For each group, how much further one wrong row lowers a metric than one right row raises it.

    That is 0 unless the weights go with the predictions. The classes count by their variances.
    `gradient` and `added` are from `smoothed_gradient`.
    """
    counts, squares = outcomes.counts.floats(), outcomes.squares.floats()
    right, wrong = [0, 3], [2, 1]
    effect = gradient[right] - gradient[wrong]
    parts = effect**2 * (np.array(squares) + added)[wrong]
    steps = parts * effect * small_samples.error_excess(counts, squares)
    return defined(quotient(steps.sum(axis=(0, 2)), parts.sum(axis=(0, 2))))

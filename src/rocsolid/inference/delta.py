"""The delta method for count metrics, and what it needs where counts are small.

Derivatives come from the registered formula by a complex step, which is exact to rounding.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid.inference import small_samples
from rocsolid.inference.bounds import wilson
from rocsolid.inference.counts import Counts
from rocsolid.results.types import Array


class CountStatistic(NamedTuple):
    """One number from the counts of every class against the rest, classes on the last axis.

    Each class's terms depend on that class's counts alone, so the derivatives for all classes
    can be taken at once.
    """

    terms: Callable[[Counts], tuple[Any, ...]]
    combine: Callable[..., Any]

    def of(self, counts: Counts) -> Array:
        """The value; NaN where it is undefined."""
        with np.errstate(all="ignore"):
            return np.asarray(self.combine(*(term.sum(axis=-1) for term in self.terms(counts))))


class TwoByTwo(NamedTuple):
    """Two-class matrices, and the covariance of each one's four cells on two last axes."""

    counts: Counts
    squares: Counts
    covariance: Array | None  # None for independent rows, where it is `squares` on a diagonal.


def _bumped(counts: Counts) -> tuple[Counts, Array]:
    """Counts with a tiny imaginary step in each cell in turn, on a new first axis, and the step."""
    step = 1e-30 * np.maximum(counts.total, 1e-200)
    bumps = 1j * np.eye(4).reshape(4, 4, *[1] * step.ndim) * step
    return Counts(*(cell + bump for cell, bump in zip(counts, bumps, strict=True))), step


def _derivatives(moved: Array, step: Array) -> Array:
    derivatives = quotient(moved.imag, step)
    return np.where(np.isfinite(derivatives), derivatives, 0)


def gradients(formula: Callable[[Counts], Array], counts: Counts) -> Array:
    """The derivatives of a formula that gives several metrics of each matrix, on its first axis.

    The result has the four counts on a new first axis.
    """
    bumped, step = _bumped(counts)
    return _derivatives(formula(bumped), step).swapaxes(0, 1)


def gradient(statistic: CountStatistic, counts: Counts) -> Array:
    """The derivative by each of the four counts of each class, on a new first axis."""
    bumped, step = _bumped(counts)
    with np.errstate(all="ignore"):
        terms = zip(statistic.terms(counts), statistic.terms(bumped), strict=True)
        sums = (real.sum(axis=-1, keepdims=True) + 1j * moved.imag for real, moved in terms)
        return _derivatives(statistic.combine(*sums), step)


def smoothed(cells: TwoByTwo) -> tuple[Counts, Array]:
    """Counts with half an unseen row in each empty cell, and the squares that this adds.

    The delta method sees no variance in an empty cell, and would call a perfect score certain.
    Among clusters every cell gets half an unseen one instead, which fades as the cell fills.
    """
    counts, squares, covariance = cells
    observed = np.array(counts)
    unit, part = small_samples.expected_weights(counts, squares), (observed == 0) / 2
    if covariance is not None:
        unit = small_samples.cluster_weights(counts, squares, covariance, unit)
        part = defined(quotient(unit / 2, unit + observed))
    return Counts(*(observed + part * unit)), part * unit**2


def rate_extremes(
    formula: Callable[[Counts], Array], counts: Counts, squares: Counts, z: Any
) -> Array:
    """The metric with TPR, then FPR, at each end of its own interval, on a new first axis.

    Where one class weighs far more than the other, a single row of it bends the metric too much
    for a derivative. An interval must at least reach these values.
    """
    pos, neg = counts.positives, counts.negatives
    tprs = wilson(quotient(counts.tp, pos), quotient(pos**2, squares.positives), z)
    fprs = wilson(quotient(counts.fp, neg), quotient(neg**2, squares.negatives), z)
    moved = [counts._replace(tp=rate * pos, fn=(1 - rate) * pos) for rate in tprs]
    moved += [counts._replace(fp=rate * neg, tn=(1 - rate) * neg) for rate in fprs]
    return np.array([formula(one) for one in moved])


def jackknife_bias(statistic: CountStatistic, counts: Counts, squares: Counts) -> Array:
    """How far an average over classes is expected to exceed the population's.

    Each class's bias is small beside its own variance, but does not shrink in the average.
    """
    cells = np.array(counts)
    unit = np.where(cells > 0, quotient(np.array(squares), cells), 0)
    less = np.eye(4).reshape(4, 4, 1, 1) * unit
    with np.errstate(all="ignore"):
        whole = statistic.terms(counts)
        parts = statistic.terms(Counts(*np.maximum(cells[:, None] - less, 0)))
        sums = (a.sum(axis=-1, keepdims=True) - a + b for a, b in zip(whole, parts, strict=True))
        change = (statistic.combine(*sums) - statistic.of(counts)[:, None]) * cells / unit
    return np.asarray(np.where(np.isfinite(change), change, 0).sum(axis=(0, 2)))


def outcome_influence(derivatives: Array, first: Array, predicted: Array) -> Any:
    """The influence of a row with this true class, numbered through the groups, and prediction.

    The row is a true negative of every class but those two. The prediction may be of no class.
    """
    classes = derivatives.shape[-1]
    tp, fp, fn, tn = derivatives.reshape(4, -1)
    valid = predicted < classes
    second = first - first % classes + predicted * valid
    wrong = (fn - tn)[first] + (fp - tn)[second] * valid
    own = np.where((first == second) & valid, (tp - tn)[first], wrong)
    return own + derivatives[3].sum(axis=-1)[first // classes]

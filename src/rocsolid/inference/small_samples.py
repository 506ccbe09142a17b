"""The corrections for thin data. They rest on one fact: a sample shows no variance for the kinds of
rows that it lacks.

So an interval allows for a few unseen rows, as heavy as such rows would be; and where the variance
itself rests on a few clusters, it uses Student's t. Each correction fades as the data grows, and
none sets in at a count. docs/uncertainty.md has the formulas, and docs/coverage.md their results.
Constants marked "ours" were tuned by simulation.
"""

from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid._core.moments import Moments
from rocsolid.inference import bounds
from rocsolid.inference.counts import Counts
from rocsolid.results.types import Array

# Ours: the part of `unseen_share` that is allowed for. The whole would suppose that every unseen
# row is ranked as badly as can be.
AUC_PART, AP_PART = 0.4, 0.2
_ALIKE = 0.3  # Ours: the correlation within clusters that stands in for evidence of it.
_LEAST_DEGREES = 4  # Ours: the unseen rows already allow for a class of very few clusters.
_MISRANKED = 0.05  # Ours: the misranked rows that stand in for evidence where there are none.
_IN_A_TEST, _IN_A_GAP, _NEGLIGIBLE = 0.2, 0.7, 0.3  # Ours; see the functions that use them.
NORMAL_FROM = 30  # With so many rows in each class, a test takes its variance as known.


class Student(NamedTuple):
    """What a variance over clusters is multiplied by, and its degrees of freedom."""

    factor: Any
    degrees: Array | None

    @classmethod
    def of(cls, variances: Array, clusters: Array, number: Array) -> "Student":
        """Given each class's part in the variance and its effective clusters, on a first axis.

        Each part is corrected by C / (C - 1) for its own C clusters, and the degrees of freedom are
        Welch and Satterthwaite's. A variance that rests wholly on one cluster has none.
        """
        shares = defined(quotient(variances, variances.sum(axis=0)))
        alone = (clusters < 1 + 1e-9) & (shares > 0.999)
        spare = np.where(alone, np.nan, np.maximum(clusters - 1, 1))
        excess = np.where(shares > 1e-9, shares / spare, 0)
        degrees = np.maximum(quotient(1, (shares * excess).sum(axis=0)), _LEAST_DEGREES)
        return cls(1 + excess.sum(axis=0), np.minimum(degrees, number - 1))

    def critical(self, level: float) -> Any:
        """The two-sided critical value."""
        return bounds.critical(level, self.degrees)


KNOWN = Student(1.0, None)


def independent_rows(rows: Any, clusters: Any, variance: Array, by_row: Array) -> Array:
    """The rows over the design effect (Kish): never more, and never fewer than the clusters."""
    effect = np.fmax(np.where(bounds.has_variance(by_row), quotient(variance, by_row), 1), 1)
    return np.asarray(np.maximum(rows / effect, np.minimum(clusters, rows)))


def expected_weights(counts: Counts, squares: Counts) -> Array:
    """What a row would weigh in each cell, on a first axis, judging by the other cells.

    Ours: weights are taken to be a factor for the true class times one for the predicted class.
    That is exact where one class was downsampled, and where only some unflagged rows were verified.
    Where two cells are empty, the heavier reading is taken.
    """
    own = quotient(np.array(squares), np.array(counts))
    by_truth, by_prediction = (
        defined(
            quotient(
                np.array([getattr(squares, s) for s in sides]),
                np.array([getattr(counts, s) for s in sides]),
            )
        )
        for sides in (
            ("positives", "negatives") * 2,
            ("flagged", "flagged", "unflagged", "unflagged"),
        )
    )
    least, most = np.minimum(by_truth, by_prediction), np.maximum(by_truth, by_prediction)
    product = own[[2, 3, 0, 1]] * quotient(own[[1, 0, 3, 2]], own[::-1])
    expected = np.fmax(np.fmin(product, most), least)
    return np.asarray(
        np.where(np.array(counts) > 0, np.minimum(expected, by_truth), expected) * (by_truth > 0)
    )


def cluster_weights(counts: Counts, squares: Counts, covariance: Array, unit: Array) -> Array:
    """What would come into each cell together, given the `unit` that a row would weigh there.

    That is a row, and the rest of its cluster's class times their correlation. It is Fleiss and
    Cuzick's estimate from the pairs of a right and a wrong row, pulled up where those are few.
    """
    sizes = []
    for first, second in ((0, 2), (1, 3)):
        weight, mixed = counts[first] + counts[second], covariance[..., first, second]
        together = covariance[..., first, first] + 2 * mixed + covariance[..., second, second]
        pairs = together - squares[first] - squares[second]
        expected = quotient(counts[first] * counts[second], weight**2) * pairs
        seen = defined(1 - quotient(mixed, np.where(expected > 0, expected, np.nan))).clip(0, 1)
        rows = np.minimum(
            *(defined(quotient(counts[at] ** 2, squares[at])) for at in (first, second))
        )
        sizes.append((seen + (1 - seen) * _ALIKE / (1 + rows)) * defined(quotient(pairs, weight)))
    return np.asarray(unit + np.array(sizes * 2).clip(0))


def misranked_excess(placements: Moments) -> Array:
    """How many times heavier than usual a misranked row of each class would be.

    That is `expected_weights` for a score, given the Moments of the placement values with the
    classes on a first axis: if one class's misranked rows are light, the other's are heavy.
    """
    usual = quotient(placements.square, placements.weight)
    misranked = quotient(
        placements.first + _MISRANKED * usual**2, placements.summed + _MISRANKED * usual
    )
    return np.asarray(
        np.fmax(np.fmin(quotient(usual, misranked), quotient(usual, usual[::-1]))[::-1].round(9), 1)
    )


def unseen_in_auc(auc: Array, rows: Array, level: float) -> tuple[Array, Array]:
    """How far unseen rows could lower and raise an AUC. `rows` has the classes on a first axis."""
    share = AUC_PART * bounds.unseen_share(rows.min(axis=0), level)
    return share * auc, share * (1 - auc)


def unseen_in_ap(ap: Array, rows: Array, odds: Array, level: float) -> tuple[Array, Array]:
    """The same for average precision, which unseen negatives at the very top lower the most."""
    positives, negatives = bounds.unseen_share(rows, level)
    on_top = defined(lost_under(quotient(AP_PART * negatives * odds, ap)))
    return np.hypot(AP_PART * positives, on_top) * ap, AUC_PART * positives * (1 - ap)


def lost_under(on_top: Array) -> Array:
    """What a perfect AP loses under negatives that weigh this much, the positives weighing 1."""
    with np.errstate(all="ignore"):
        return np.asarray(on_top * np.log1p(1 / on_top))


def widened(
    value: Array, ends: tuple[Array, Array], unseen: tuple[Array, Array]
) -> tuple[Array, Array]:
    """Each arm of an interval and what unseen rows could do that way, added as variances are."""
    return value - np.hypot(value - ends[0], unseen[0]), value + np.hypot(
        ends[1] - value, unseen[1]
    )


def few_rows(rows: Array) -> Array:
    """How far a test treats its variance as uncertain: 1 up to 10 rows, and 0 from NORMAL_FROM."""
    return np.asarray(((NORMAL_FROM - rows) / (NORMAL_FROM - bounds.FEW)).clip(0, 1))


def unseen_variance(unseen: Array, alike: Array, doubt: Array, level: float) -> Array:
    """What a paired test adds to its variance, given how far `unseen` rows could move an area.

    Ours. Were all rows to weigh `alike`, both models would lack the same rows, which then matter
    only while there is `doubt`. What heavier ones add to that counts in full.
    """
    return np.asarray(
        (_IN_A_TEST * doubt * alike**2 + (unseen - alike) ** 2) / bounds.critical(level) ** 2
    )


def reach_of(unseen: Array, half: Array) -> Array:
    """The `reach` of `growing_arms`. It is 0 where the rows that were seen say far more."""
    return np.asarray(np.maximum(_IN_A_GAP * unseen - _NEGLIGIBLE * half, 0))


def growing_arms(gap: Array, half: Array, reach: Array) -> tuple[Array, Array]:
    """The ends of a difference whose variance would be greater if it were further from 0.

    Ours, after Wilson: a value δ is inside if (gap - δ)² ≤ half² + reach × (|δ| - |gap|)₊. At
    δ = 0 that is the test itself, so the two always agree.
    """
    size = np.abs(gap)
    far = reach / 2 + np.sqrt(reach**2 / 4 + half**2)
    beyond = np.maximum(reach**2 / 4 + half**2 - 2 * reach * size, 0)
    near = np.where(half > 2 * size, reach / 2 + np.sqrt(beyond), half)
    return gap - np.where(gap < 0, far, near), gap + np.where(gap < 0, near, far)

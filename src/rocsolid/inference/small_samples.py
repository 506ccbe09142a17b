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
_LOW_SCORING = 0.15  # Ours: the most that `unseen_in_auc` adds to that part.
_ALIKE = 0.3  # Ours: the correlation within clusters that stands in for evidence of it.
_LEAST_DEGREES = 3  # Ours: the unseen rows already allow for a class of very few clusters.
_MISRANKED = 0.05  # Ours: the misranked rows that stand in for evidence where there are none.
_IN_A_TEST, _IN_A_GAP, _NEGLIGIBLE = 0.2, 0.7, 0.3  # Ours; see the functions that use them.
_CROWDING = 80  # Ours; see `ranked_in_clusters`.
_STEP = 0.6  # Ours: the part of a wrong row's excess weight that a test allows for.
_FEW_ERRORS = 3  # Ours; see `design_effect`.
_PRIOR_UNITS = 50  # Ours: with this many in the smaller class, `toward_expected` goes half way.
_RULING = 0.1, 0.3  # Ours: where `ruled_by` leaves 0, and how much further it reaches 1.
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


def design_effect(measured: Any, most: Any, errors: Any) -> Any:
    """With no error, the `most` that it can be; then by degrees the `measured` one.

    Ours. A perfect sample may have missed a cluster that is wrong throughout. One error says little
    against that, so the change is slow at first.
    """
    return measured + np.maximum(most - measured, 0) * np.exp(-np.square(errors / _FEW_ERRORS))


def degrees_from(units: Array) -> Array:
    """The degrees of freedom of so many effective units; NaN where one unit is nearly all."""
    return np.where(units >= 1.5, units - 1, np.nan)


def toward_expected(sandwich: Array, expected: Array, units: Array) -> Array:
    """A sandwich variance, raised toward what fitted risks lead one to expect of it.

    Ours. It rests on the rare rows that surprise the model. `units` counts the independent ones in
    the smaller class.
    """
    with np.errstate(invalid="ignore"):  # Both may have overflowed.
        shortfall = np.fmax(expected - sandwich, 0)
    return np.asarray(sandwich + shortfall * _PRIOR_UNITS / (_PRIOR_UNITS + units))


def ranked_in_clusters(
    rows: Array, clusters: Array, evenness: Array, effect: Array
) -> tuple[Array, Array]:
    """The independent rows of an area, and the clusters that its variance rests on.

    Ours. Misranked rows crowd into fewer clusters than the design `effect` on the AUC shows, the
    more so the more alike a cluster's rows are. And the greater it is, the more the largest
    clusters rule the variance. `evenness` is the effective clusters over their number.
    """
    effect = np.fmax(effect, 1)
    ruling = np.maximum(clusters * evenness ** (2 - 2 / effect), np.minimum(clusters, 2))
    alike = defined((effect - 1) * quotient(clusters, rows).max(axis=0))
    crowding = np.minimum(effect**2, 1 + _CROWDING * alike)
    return np.maximum(rows / (effect * crowding), np.minimum(clusters, rows)), ruling


def clusters_of_cells(by_cell: Array, shared: Array, clusters: Array) -> Array:
    """The `clusters` of each class, or fewer where the cells that make its variance have fewer.

    Ours. `shared` is the chance that two rows of a cell are of one cluster, and `by_cell` the
    cell's variance. Both have the cells on a first axis.
    """
    weighed = by_cell * shared
    fewer = quotient(by_cell[:2] + by_cell[2:], weighed[:2] + weighed[2:])
    return np.asarray(np.fmin(clusters, np.maximum(fewer, 2)))


def _product_weights(counts: Counts, squares: Counts) -> tuple[Array, Array, Array]:
    """A row's weight in each cell: judging by the other cells, by the cell, and by its class.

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
    return np.asarray(np.fmax(np.fmin(product, most), least) * (by_truth > 0)), own, by_truth


def expected_weights(counts: Counts, squares: Counts) -> Array:
    """What a row would weigh in each cell, on a first axis, judging by the other cells."""
    expected, _, by_truth = _product_weights(counts, squares)
    return np.where(np.array(counts) > 0, np.minimum(expected, by_truth), expected)


def error_excess(counts: Counts, squares: Counts) -> Array:
    """How much more a wrong positive weighs than a right one; then the same for a negative.

    A cell is heavy only as far as both its own rows and the other cells say so.
    """
    tp, fp, fn, tn = np.fmin(*_product_weights(counts, squares)[:2])
    return np.asarray(_STEP * np.array([fn - tp, fp - tn]))


def net_steps(first: Array, second: Array) -> Array:
    """How fast a difference's variance grows below and above it, given two models' heavy errors.

    Ours. What is as heavy for one model as for the other cancels.
    """
    down, up = np.maximum(first, -second).clip(0), np.maximum(second, -first).clip(0)
    return np.asarray(np.sqrt(np.array([down**2 - up**2, up**2 - down**2]).clip(0)))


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


def unseen_mistakes(gradient: Array, added: Array) -> Array:
    """The variance of the `added` errors, where each is one class's miss and another's alarm."""
    alarm, miss = gradient[1:3] - gradient[3]
    rest = gradient[3].sum(axis=-1, keepdims=True)
    as_alarm = alarm + miss.mean(axis=-1, keepdims=True) + rest
    as_miss = miss + alarm.mean(axis=-1, keepdims=True) + rest
    return np.asarray((added[1] * as_alarm**2 + added[2] * as_miss**2).sum(axis=-1) / 2)


def misranked_excess(placements: Moments) -> Array:
    """How many times heavier than usual a misranked row of each class would be.

    That is `expected_weights` for a score, given the Moments of the placement values with the
    classes on a first axis. They are heavy if those seen are, or if the other class's are light;
    but no heavier than a usual row of the other class.
    """
    usual = quotient(placements.square, placements.weight)
    prior = _MISRANKED * usual.min(axis=0)
    misranked = quotient(placements.first + prior * usual, placements.summed + prior)
    shown = np.fmax(quotient(misranked, usual), quotient(usual, misranked)[::-1])
    return np.asarray(np.fmax(np.fmin(shown, quotient(usual[::-1], usual)).round(9), 1))


def unseen_in_auc(auc: Array, rows: Array, excess: Any, level: float) -> tuple[Array, Array]:
    """How far unseen rows could lower and raise an AUC. `rows` has the classes on a first axis.

    Positives that have an `excess` of weight for their low scores are known to be badly ranked.
    """
    share = bounds.unseen_share(rows.min(axis=0), level)
    part = AUC_PART + _LOW_SCORING * (1 - 1 / excess) ** 2
    return part * share * auc, AUC_PART * share * (1 - auc)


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


def ruled_by(reach: Array, variance: Array) -> Array:
    """From 0 to 1, how far an unseen row that would move a mean by `reach` rules its variance."""
    least, span = _RULING
    return np.asarray(np.fmin(np.fmax((quotient(reach**2, variance) - least) / span, 0), 1))


def few_rows(rows: Array) -> Array:
    """How far a test treats its variance as uncertain: 1 up to 10 rows, and 0 from NORMAL_FROM."""
    return np.asarray(((NORMAL_FROM - rows) / (NORMAL_FROM - bounds.FEW)).clip(0, 1))


def unseen_variance(alike: Array, heavy: Array, doubt: Array, level: float) -> Array:
    """What a paired test adds to its variance, given how far unseen rows could move an area.

    Ours. Were all rows to weigh `alike`, both models would lack the same rows, which then matter
    only while there is `doubt`. What `heavy` ones add to that counts in full.
    """
    return np.asarray((_IN_A_TEST * doubt * alike**2 + heavy**2) / bounds.critical(level) ** 2)


def score_arm(half: Array, reach: Array) -> Array:
    """The arm d that solves d² = half² + reach × d, as Wilson's does."""
    return np.asarray(reach / 2 + np.sqrt(reach**2 / 4 + half**2))


def reach_of(unseen: Array, half: Array) -> Array:
    """The `reach` of `growing_arms`. It is 0 where the rows that were seen say far more."""
    return np.asarray(np.maximum(_IN_A_GAP * unseen - _NEGLIGIBLE * half, 0))


def growing_arms(gap: Array, half: Array, reach: Array) -> tuple[Array, Array]:
    """The ends of a difference whose variance would be greater if it were further from 0.

    Ours, after Wilson: a value δ is inside if (gap - δ)² ≤ half² + reach × (|δ| - |gap|)₊. At
    δ = 0 that is the test itself, so the two always agree.
    """
    size = np.abs(gap)
    far = score_arm(half, reach)
    beyond = np.maximum(reach**2 / 4 + half**2 - 2 * reach * size, 0)
    near = np.where(half > 2 * size, reach / 2 + np.sqrt(beyond), half)
    return gap - np.where(gap < 0, far, near), gap + np.where(gap < 0, near, far)

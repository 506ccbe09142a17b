"""The functions of how each row ranks its own labels or items."""

import numbers
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rocsolid._core import threads
from rocsolid._core.areas import AP
from rocsolid._core.arrays import quotient
from rocsolid._core.keys import Scores
from rocsolid._core.queries import (
    Ties,
    discounted_gain,
    each_tie,
    log_discounts,
    query_areas,
    rank_items,
)
from rocsolid._core.sorted_scores import SortedScores
from rocsolid.metrics import _checks as checks
from rocsolid.metrics._areas import sorted_classes
from rocsolid.metrics._pairs import row_sums
from rocsolid.results.errors import InputError
from rocsolid.results.types import Array, ArrayLike, LabelsLike


def _matrices(y_true: Any, y_score: Any, sample_weight: Any) -> tuple[Scores, Scores, Array | None]:
    truth = checks.finite(y_true, "y_true", None, 2)
    scores = checks.finite(y_score, "y_score", len(truth.values), 2)
    if truth.values.shape != scores.values.shape:
        raise InputError(
            f"y_true has shape {truth.values.shape} but y_score {scores.values.shape}. Give a "
            "score for each entry."
        )
    return truth, scores, checks.weights(sample_weight, len(truth.values))


def _label_sets(
    y_true: Any, y_score: Any, sample_weight: Any, fewest: int = 2
) -> tuple[Array, Scores, Array | None]:
    truth, scores, weight = _matrices(y_true, y_score, sample_weight)
    true = truth.values != 0
    if true.shape[1] < fewest or (true != truth.values).any():
        raise InputError(
            "y_true must be multilabel: a matrix of 0 and 1 with a column for each label."
        )
    return true, scores, weight


def _flat(scores: Scores) -> tuple[Scores, Array]:
    """A matrix as one vector, and the row of each entry."""
    rows, columns = scores.values.shape
    return scores._replace(values=scores.values.ravel()), np.arange(rows).repeat(columns)


def _over_labels(
    work: Callable[[Array, SortedScores], Array],
    y_true: Any,
    y_score: Any,
    sample_weight: Any,
    fewest: int = 2,
) -> tuple[Array, Array, Array, Array | None]:
    """A sum for each multilabel row, its numbers of true and of other labels, and the weights."""
    true, scores, weight = _label_sets(y_true, y_score, sample_weight, fewest)
    relevant = row_sums(true)
    return (
        work(true.ravel(), rank_items(true.ravel(), *_flat(scores), False)),
        relevant,
        true.shape[1] - relevant,
        weight,
    )


def coverage_error(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """How far down a row's ranking one must go, on average, to reach all its true labels.

    Parameters
    ----------
    y_true : array-like of shape (n_rows, n_labels)
        1 where a row has a label, and 0 elsewhere.
    y_score : array-like of shape (n_rows, n_labels)
        Higher for the labels that a row more likely has.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        At best, the mean number of true labels. Tied labels all take the last of their places.

    Examples
    --------
    >>> coverage_error([[1, 0, 0], [0, 1, 0]], [[0.9, 0.2, 0.1], [0.7, 0.5, 0.3]])
    1.5
    """
    true, scores, weight = _label_sets(y_true, y_score, sample_weight)
    lowest = np.where(true, scores.values, scores.high).min(axis=1, keepdims=True)
    return checks.mean(row_sums(scores.values >= lowest) * (row_sums(true) > 0) * 1.0, weight)


def label_ranking_average_precision_score(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean of each row's average precision over its labels. A row with none earns 1.

    Parameters
    ----------
    y_true : array-like of shape (n_rows, n_labels)
        1 where a row has a label, and 0 elsewhere.
    y_score : array-like of shape (n_rows, n_labels)
        Higher for the labels that a row more likely has.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        From 0 to 1. Higher is better.

    Examples
    --------
    >>> scores = [[0.9, 0.2, 0.1], [0.7, 0.5, 0.3]]
    >>> label_ranking_average_precision_score([[1, 0, 0], [0, 1, 0]], scores)
    0.75
    """

    areas, relevant, _, weight = _over_labels(
        lambda _, items: query_areas(items), y_true, y_score, sample_weight, 1
    )
    return checks.mean(np.where(relevant > 0, areas[:, AP], 1.0), weight)


def label_ranking_loss(
    y_true: ArrayLike, y_score: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The mean share of a row's (true, other) label pairs that are out of order or tied.

    Parameters
    ----------
    y_true : array-like of shape (n_rows, n_labels)
        1 where a row has a label, and 0 elsewhere.
    y_score : array-like of shape (n_rows, n_labels)
        Higher for the labels that a row more likely has.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        From 0 to 1. Lower is better.

    Examples
    --------
    >>> label_ranking_loss([[1, 0, 0], [0, 1, 0]], [[0.9, 0.2, 0.1], [0.7, 0.5, 0.3]])
    0.25
    """

    def wrong(ties: Ties) -> Array:
        found, through = ties.relevant()
        return ties.by_query(found * (ties.stop - through))

    sums, relevant, others, weight = _over_labels(
        partial(each_tie, wrong), y_true, y_score, sample_weight
    )
    return checks.mean(sums / np.maximum(relevant * others, 1), weight)


def _gains(truth: Scores, scores: Scores, k: int | None, base: float, ignore_ties: bool) -> Array:
    rows, columns = truth.values.shape
    checks.flags(ignore_ties=ignore_ties)
    if k is not None:
        checks.within("k", k, 1, kind=numbers.Integral)
    if columns < 2:
        raise InputError(
            "Each row of y_true has one item, so there is nothing to rank. Give a column per item."
        )
    reach = log_discounts(min(k or columns, columns), base)
    if not ignore_ties:
        return discounted_gain(truth.values.ravel(), *_flat(scores), reach)

    def block(at: slice) -> Array:
        order = scores.values[at].argsort(axis=1)[:, ::-1][:, : len(reach) - 1]
        return np.asarray(
            np.einsum(
                "ij,j->i", np.take_along_axis(truth.values[at], order, axis=1), np.diff(reach)
            )
        )

    return np.concatenate(threads.in_blocks(block, rows, columns))


def dcg_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int | None = None,
    log_base: float = 2,
    sample_weight: ArrayLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """Discounted cumulative gain: the mean over rows of the sum of gain / log(1 + place).

    Parameters
    ----------
    y_true : array-like of shape (n_rows, n_items)
        The gain, or relevance, of each item. A row is one query.
    y_score : array-like of shape (n_rows, n_items)
        What each row's items are ranked by, highest first.
    k : int, optional
        Count only the first `k` places.
    log_base : float, default 2
        The base of that logarithm.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    ignore_ties : bool, default False
        Let the sort order tied items, which otherwise share their places.

    Returns
    -------
    float
        In the units of the gains. Higher is better.

    Examples
    --------
    >>> round(dcg_score([[3, 0, 2]], [[0.9, 0.5, 0.1]]), 3)
    4.0
    """
    checks.within("log_base", log_base, 5e-324)
    truth, scores, weight = _matrices(y_true, y_score, sample_weight)
    return checks.mean(_gains(truth, scores, k, log_base, ignore_ties), weight)


def ndcg_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int | None = None,
    sample_weight: ArrayLike | None = None,
    ignore_ties: bool = False,
) -> float:
    """As `dcg_score`, with each row's sum divided by the best that it could be.

    Parameters
    ----------
    y_true : array-like of shape (n_rows, n_items)
        The gain, or relevance, of each item. A row is one query.
    y_score : array-like of shape (n_rows, n_items)
        What each row's items are ranked by, highest first.
    k : int, optional
        Count only the first `k` places.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    ignore_ties : bool, default False
        Let the sort order tied items, which otherwise share their places.

    Returns
    -------
    float
        From 0 to 1. A row with no gain earns 0, and a negative gain is refused.

    Examples
    --------
    >>> round(ndcg_score([[3, 0, 2]], [[0.9, 0.5, 0.1]]), 3)
    0.939
    """
    truth, scores, weight = _matrices(y_true, y_score, sample_weight)
    if truth.low < 0:
        raise InputError(
            "y_true has negative gains, for which NDCG has no meaning. Shift them to 0 or more."
        )
    gained, best = _gains(truth, scores, k, 2, ignore_ties), _gains(truth, truth, k, 2, True)
    return checks.mean(np.where(best > 0, quotient(gained, best), 0.0), weight)


def top_k_accuracy_score(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    k: int = 2,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: LabelsLike | None = None,
) -> float:
    """The share of rows whose true class is among the `k` with the highest scores.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_score : array-like of shape (n_rows,) or (n_rows, n_classes)
        A column for each class, in sorted order; of tied scores the later column wins. For two
        classes, one score, whose threshold is 0.5 if all lie from 0 to 1 and otherwise 0.
    k : int, default 2
        How many guesses a row gets.
    normalize : bool, default True
        If False, give the weighted number of such rows and not their share.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    labels : array-like of shape (n_classes,), optional
        The sorted classes of the score columns, if the truth may lack some.

    Returns
    -------
    float
        From 0 to 1, or a count. Higher is better.

    Examples
    --------
    >>> scores = [[0.6, 0.3, 0.1], [0.5, 0.4, 0.1], [0.2, 0.3, 0.5], [0.7, 0.2, 0.1]]
    >>> top_k_accuracy_score([0, 1, 2, 2], scores, k=2)
    0.75
    """
    checks.within("k", k, 1, kind=numbers.Integral)
    checks.flags(normalize=normalize)
    truth = checks.column(y_true, "y_true")
    rows = len(truth.codes)
    binary = len(truth.classes) <= 2 and (labels is None or len(labels) <= 2)
    scores = checks.finite(y_score, "y_score", rows, 1 if binary else 2)
    weight = checks.weights(sample_weight, rows)
    classes = 2 if binary else scores.values.shape[1]
    codes = sorted_classes(truth, labels, classes)
    if k >= classes:
        checks.undefined(f"k={k} takes in all {classes} classes, so every row is a hit.")
        return checks.mean(np.ones(rows, bool), weight, normalize)
    if binary:
        return checks.mean(
            (scores.values > 0.5 * scores.are_probabilities) == codes, weight, normalize
        )

    def hits(at: slice) -> Array:
        block, own = scores.values[at], codes[at, None]
        mine = np.take_along_axis(block, own, axis=1)
        return row_sums((block > mine) | ((block == mine) & (np.arange(classes) > own))) < k

    return checks.mean(np.concatenate(threads.in_blocks(hits, rows, classes)), weight, normalize)

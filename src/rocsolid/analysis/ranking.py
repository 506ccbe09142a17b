"""Ranking metrics for each query or user, with no loop over them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.areas import AP, AUC
from rocsolid._core.keys import Scores
from rocsolid._core.queries import QuerySums, query_sums
from rocsolid.inputs.arrays import check_length, refuse, warn_of_indexes
from rocsolid.inputs.classes import binary_pair, is_class
from rocsolid.inputs.labels import Labels, encode, encode_column
from rocsolid.inputs.numbers import check_scores
from rocsolid.results.errors import InputError, check_count, counted
from rocsolid.results.report import Frozen
from rocsolid.results.table import Table
from rocsolid.results.text import aligned, decimal
from rocsolid.results.types import Array, ArrayLike, LabelLike


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Each metric's mean over the queries where it is defined.

    Attributes
    ----------
    k, queries : int
        The length of the list shown, and the number of queries.
    precision_at_k, recall_at_k : float
        The relevant items in the top k, over k and over all the query's relevant items.
    mean_average_precision : float
        The average precision of the whole list.
    ndcg : float
        The discounted gain of the top k, over that of the best order.
    mean_auc : float
        The ROC AUC within the query.
    undefined : mapping of str to int
        By metric, how many queries were left out: those with no relevant item, and for AUC also
        those with nothing else.
    per_query : Table
        A row for each query, with NaN where a metric is undefined.

    Examples
    --------
    >>> result = ranking([[1, 0], [0, 0]], [[0.9, 0.2], [0.8, 0.3]], k=1)
    >>> result.per_query.ndcg.tolist(), result.undefined["ndcg"]
    ([1.0, nan], 1)
    """

    k: int
    queries: int
    precision_at_k: float
    recall_at_k: float
    mean_average_precision: float
    ndcg: float
    mean_auc: float
    undefined: Mapping[str, int]
    per_query: Table

    def __repr__(self) -> str:
        rows = [
            [name, decimal(getattr(self, name)), f"{n:,}"] for name, n in self.undefined.items()
        ]
        head = [f"{counted(self.queries, 'query', 'queries')}, k = {self.k}", "mean", "undefined"]
        return "\n".join(aligned([head, *rows]))


def ranking(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    query: ArrayLike | None = None,
    k: int = 10,
    pos_label: LabelLike | None = None,
    lower_is_positive: bool = False,
) -> Ranking:
    """Judge the order of the items within each query.

    Tied items share their places: precision, recall and NDCG are the means over every way to
    break the ties, and AP and AUC treat ties as `sweep` does.

    Parameters
    ----------
    y_true : array-like of shape (n_items,) or (n_queries, n_items)
        Each item's relevance: 0 or 1, a grade of 0 or more, or a label. Any grade above 0 is
        relevant, and NDCG takes the grade itself as the gain.
    y_score : array-like of the shape of `y_true`
        Each item's score.
    query : array-like of shape (n_items,), optional
        Each item's query or user, in any order. Without it, each row of a matrix is a query, and
        a vector is one.
    k : int, default 10
        The length of the list shown.
    pos_label : label, optional
        The relevant label, where it is not plain.
    lower_is_positive : bool, default False
        Whether the lowest score comes first, as with ranks or distances.

    Returns
    -------
    Ranking
        Each metric's mean over the queries, and its value for each.

    Examples
    --------
    >>> result = ranking([1, 0, 0, 1], [0.9, 0.2, 0.8, 0.3], query=["a", "a", "b", "b"], k=1)
    >>> result.precision_at_k, result.mean_average_precision
    (0.5, 0.75)
    """
    warn_of_indexes({"y_true": y_true, "y_score": y_score, "query": query})
    k = check_count("k", k)
    scores = check_scores(y_score)
    gains = _gains(y_true, pos_label)
    check_length("y_score", len(scores.values), len(gains.values))
    if scores.values.shape != gains.values.shape or (query is not None and scores.values.ndim > 1):
        raise InputError(
            f"y_true has shape {gains.values.shape} and y_score {scores.values.shape}. Give both "
            "as vectors with query=, or both as matrices with a row per query."
        )
    if query is None:
        count, size = np.atleast_2d(scores.values).shape
        groups = Labels(range(count), np.arange(count).repeat(size))
        scores, gains = (part._replace(values=part.values.ravel()) for part in (scores, gains))
    else:
        groups = encode_column(query, "query", classes_only=False)
        check_length("query", len(groups.codes), len(gains.values))
    sums = query_sums(gains, scores, groups.codes, k, bool(lower_is_positive))
    return _result(sums, groups, k)


def _gains(y_true: Any, pos_label: Any) -> Scores:
    truth = encode(y_true, "y_true", classes_only=False)
    if isinstance(truth, Labels):
        if pos_label is not None or isinstance(truth.classes[0], str) or truth.classes == [-1, 1]:
            return check_scores(is_class(truth, binary_pair(truth.classes, pos_label)[1]))
        grades = np.asarray(truth.classes)
        truth = (
            truth.codes if np.array_equal(grades, np.arange(len(grades))) else grades[truth.codes]
        )
    gains = check_scores(truth, "y_true")
    if gains.low < 0 or gains.high == np.inf:
        bad = (gains.values < 0) | np.isinf(gains.values)
        refuse("y_true", bad, "negative or infinite relevance", "Give grades of 0 or more.")
    return gains


def _result(sums: QuerySums, groups: Labels, k: int) -> Ranking:
    with np.errstate(invalid="ignore"):
        columns = {
            "precision_at_k": sums.hits / k,
            "recall_at_k": sums.hits / sums.relevant,
            "average_precision": sums.areas[:, AP],
            "ndcg": np.minimum(sums.gain / sums.best_gain, 1),
            "roc_auc": sums.areas[:, AUC],
        }
    names = ("precision_at_k", "recall_at_k", "mean_average_precision", "ndcg", "mean_auc")
    undefined = Frozen(zip(names, (int(np.isnan(c).sum()) for c in columns.values()), strict=True))
    precision, recall, average, ndcg, auc = map(_mean, columns.values())
    queries = np.array(groups.classes, object if isinstance(groups.classes[0], str) else None)
    table = Table({"query": queries, "items": sums.items, "relevant": sums.relevant} | columns)
    return Ranking(k, len(queries), precision, recall, average, ndcg, auc, undefined, table)


def _mean(values: Array) -> float:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else math.nan

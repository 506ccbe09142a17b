"""Ranking metrics for each query or user, with no loop over them."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rocsolid._core.areas import AP, AUC
from rocsolid._core.keys import Scores
from rocsolid._core.queries import Graded, QuerySums, query_sums
from rocsolid.inference.queries import mean_over_queries
from rocsolid.inputs.arrays import check_length, refuse, warn_of_indexes
from rocsolid.inputs.classes import binary_pair, is_class
from rocsolid.inputs.labels import Labels, encode, encode_column, plain_label
from rocsolid.inputs.numbers import check_scores
from rocsolid.results.errors import InputError, check_count, check_share, counted, option, quoted
from rocsolid.results.estimate import Estimate, interval_text
from rocsolid.results.report import Frozen
from rocsolid.results.table import Table
from rocsolid.results.text import aligned, decimal, percent
from rocsolid.results.types import Array, ArrayLike, LabelLike
from rocsolid.summaries.build import all_empty

_MOST_CUTOFFS = 100
_LARGEST_CUTOFF = 2**64
_MOST_MISSED = 100_000_000
# Each plain field of a Ranking: its metric, and its column in `per_query`.
_FIELDS = {
    "precision_at_k": ("precision(k={})", "precision_at_k"),
    "recall_at_k": ("recall(k={})", "recall_at_k"),
    "mean_average_precision": ("mean_average_precision", "average_precision"),
    "ndcg": ("ndcg(k={})", "ndcg"),
    "mean_auc": ("mean_auc", "roc_auc"),
    "mrr": ("mrr", "reciprocal_rank"),
    "hit_rate": ("hit_rate(k={})", "hit_rate"),
}


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Each metric's mean over the queries where it is defined.

    Attributes
    ----------
    k, queries : int
        The length of the list shown, or the first of several; and the number of queries.
    precision_at_k, recall_at_k : float
        The relevant items in the top k, over k and over all the query's relevant items.
    mean_average_precision : float
        The average precision of the whole list.
    ndcg : float
        The discounted gain of the top k, over that of the best order.
    mean_auc : float
        The ROC AUC among the query's listed items.
    mrr, hit_rate : float
        The reciprocal of the first relevant item's rank, and whether that is in the top k.
    metrics : mapping of str to Estimate
        Each with its interval over queries: "mean_average_precision", "mrr", "mean_auc", and for
        every k "ndcg(k=10)" and likewise "precision", "recall", "hit_rate" and "mrr".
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
    mrr: float
    hit_rate: float
    metrics: Mapping[str, Estimate]

    def __repr__(self) -> str:
        level = next((one.level for one in self.metrics.values() if one.level), None)
        interval = f"{percent(level)} interval" if level else ""
        rows = [[counted(self.queries, "query", "queries"), "mean", interval, "undefined"]]
        for name, one in self.metrics.items():
            values = self.per_query[_FIELDS[name][1] if name in _FIELDS else name]
            rows.append(
                [name, decimal(one.value), interval_text(one), f"{np.isnan(values).sum():,}"]
            )
        return "\n".join(aligned(rows))


def ranking(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    query: ArrayLike | None = None,
    k: int | Sequence[int] = 10,
    missed: int | Mapping[Any, int | Sequence[float]] | None = None,
    level: float = 0.95,
    pos_label: LabelLike | None = None,
    lower_is_positive: bool = False,
) -> Ranking:
    """Judge the order of the items within each query.

    Tied items share their places: AP and AUC treat ties as `sweep` does, and the other metrics
    are means over every way to break them.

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
    k : int or list of int, default 10
        The length of the list shown.
    missed : int or dict, optional
        The relevant items that were never retrieved: a count that holds for each query, or a
        dict by query. NDCG takes a counted item as of grade 1, so for other grades give a query
        the list of them. A query that is only in the dict retrieved nothing, and scores 0.
    level : float, default 0.95
        The confidence level of the intervals, which take the queries as a random sample.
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
    >>> ranking([1, 0], [0.9, 0.2], missed=3).mean_average_precision
    0.25
    """
    warn_of_indexes({"y_true": y_true, "y_score": y_score, "query": query})
    cutoffs, level = check_cutoffs(k), check_share("level", level)
    names: list[Any] = [0] if query is None and not hasattr(missed, "items") else []
    gains = scores = codes = np.zeros(0, np.uint8)
    if missed is None or not all_empty(y_true, y_score, query):
        gains, scores, (classes, codes) = _items(y_true, y_score, query, pos_label)
        names = list(classes)
    unlisted = _missed(0 if missed is None else missed, names)
    if not names:
        raise InputError("y_true is empty, and missed names no query. Give it a count by query.")
    sums = query_sums(gains, scores, codes, len(names), unlisted, cutoffs, bool(lower_is_positive))
    return _result(sums, names, cutoffs, level)


def _items(y_true: Any, y_score: Any, query: Any, pos_label: Any) -> tuple[Array, Array, Labels]:
    """Each item's gain, score and query."""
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
    return gains.values, scores.values, groups


def _gains(y_true: Any, pos_label: Any) -> Scores:
    truth = encode(y_true, "y_true", classes_only=False)
    if isinstance(truth, Labels):
        if pos_label is not None or isinstance(truth.classes[0], str) or truth.classes == [-1, 1]:
            return check_scores(is_class(truth, binary_pair(truth.classes, pos_label)[1]))
        grades = np.asarray(truth.classes)
        truth = (
            truth.codes if np.array_equal(grades, np.arange(len(grades))) else grades[truth.codes]
        )
    return _checked_grades(truth, "y_true")


def _checked_grades(values: Any, name: str) -> Scores:
    gains = check_scores(values, name)
    if gains.low < 0 or gains.high == np.inf:
        bad = (gains.values < 0) | np.isinf(gains.values)
        refuse(name, bad, "negative or infinite relevance", "Give grades of 0 or more.")
    return gains


def check_cutoffs(k: Any) -> list[int]:
    """One length of list or several, each once."""
    given = k if np.iterable(k) and not isinstance(k, str) else [k]
    cutoffs = list(dict.fromkeys(check_count("k", one) for one in given))
    if not 0 < len(cutoffs) <= _MOST_CUTOFFS:
        raise InputError(
            f"{option('k')} has {len(cutoffs):,} values. Give from 1 to {_MOST_CUTOFFS}."
        )
    if max(cutoffs) > _LARGEST_CUTOFF:
        raise InputError(f"{option('k')} is too large. Give at most {_LARGEST_CUTOFF:,}.")
    return cutoffs


def _missed(missed: Any, names: list[Any]) -> Graded:
    """The relevant items that no list holds. A query that only they name is added to `names`."""
    if not hasattr(missed, "items"):
        count = np.full(len(names), _missed_count(missed, "missed"))
        return Graded(np.arange(len(names)), np.ones(len(names)), count)
    places, entries = {name: at for at, name in enumerate(names)}, list[tuple[int, float, int]]()
    for key, own in missed.items():
        name = plain_label(key)
        where = f"missed[{name!r}]"
        # A date has several spellings, and one that differs would pass for a query of its own.
        other = not isinstance(key, str | bytes | numbers.Number)
        if (
            names
            and name not in places
            and (other or (type(name) is str) != (type(names[0]) is str))
        ):
            raise InputError(
                f"missed has the key {quoted(key)}, but the queries are such as "
                f"{quoted(names[0])}. Give both as text, or both as numbers."
            )
        if isinstance(own, list | tuple | np.ndarray) and np.ndim(own):
            grades = _checked_grades(own, where).values.ravel().tolist() if len(own) else []
            found = [(grade, 1) for grade in grades if grade]
        else:
            found = [(1, _missed_count(own, where))]
        if name not in places:
            places[name] = len(names)
            names.append(name)
        entries += [(places[name], *one) for one in found]
    query, grade, count = np.array(entries, np.float64).reshape(-1, 3).T
    return Graded(query.astype(np.intp), grade, count.astype(np.int64))


def _missed_count(value: Any, where: str) -> int:
    count: Any = value if isinstance(value, numbers.Real) else -1
    if 0 <= count <= _MOST_MISSED and count == int(count):
        return int(count)
    raise InputError(
        f"{where} is not a whole number from 0 to {_MOST_MISSED:,}. Give missed= one count, or a "
        "dict from each query to its count or to a list of grades."
    )


def query_values(sums: QuerySums, cutoffs: Sequence[int]) -> dict[str, Array]:
    """Each metric of each query by name. All but precision are NaN where nothing is relevant."""
    defined = np.where(sums.relevant > 0, 1.0, np.nan)
    with np.errstate(invalid="ignore"):
        found = sums.found / sums.relevant
        values = {
            "mean_average_precision": np.nan_to_num(sums.areas[AP]) * found,
            "mrr": sums.reciprocal_rank[-1] * defined,
        }
        for at, k in enumerate(cutoffs):
            values |= {
                f"ndcg(k={k})": np.minimum(sums.gain[at] / sums.best_gain[at], 1),
                f"precision(k={k})": sums.hits[at] / k,
                f"recall(k={k})": sums.hits[at] / sums.relevant,
                f"hit_rate(k={k})": sums.any_hit[at] * defined,
                f"mrr(k={k})": sums.reciprocal_rank[at] * defined,
            }
    return values | {"mean_auc": sums.areas[AUC]}


def _result(sums: QuerySums, names: list[Any], cutoffs: list[int], level: float) -> Ranking:
    values, k = query_values(sums, cutoffs), cutoffs[0]
    metrics = Frozen((name, mean_over_queries(own, level)) for name, own in values.items())
    fields = {field: metric.format(k) for field, (metric, _) in _FIELDS.items()}
    columns = {_FIELDS[field][1]: values[metric] for field, metric in fields.items()}
    columns |= {name: own for name, own in values.items() if name.endswith(")")}
    queries = np.array(names, object if isinstance(names[0], str) else None)
    means: dict[str, Any] = {field: metrics[metric].value for field, metric in fields.items()}
    return Ranking(
        k,
        len(queries),
        undefined=Frozen((f, int(np.isnan(values[metric]).sum())) for f, metric in fields.items()),
        per_query=Table(
            {"query": queries, "items": sums.items, "relevant": sums.relevant} | columns
        ),
        metrics=metrics,
        **means,
    )

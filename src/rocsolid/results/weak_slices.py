"""What a search for weak slices finds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rocsolid.results.language import reworded, together, tr


@dataclass(frozen=True, slots=True)
class WeakSlice:
    """Rows where a model is worse than on the rest. Rows that were not searched confirm it.

    Attributes
    ----------
    model : str
        The model.
    where : tuple of str
        The tests that select exactly its rows, as `where=` takes them.
    rows : int
        How many rows it has.
    metric : str
        "fnr" for misses or "fpr" for false alarms; with more classes "error_rate"; or the metric
        that was asked for.
    value, low, high : float
        The metric in the slice, with its interval. Being picked makes it look a little worse.
    rest : float
        The metric on all the other rows.
    p_adjusted : float
        The p-value on the unseen rows, with Holm's adjustment across all that were tried there.
    added_errors, saved_errors : float or None
        Its errors beyond those that it would have at the rates of the `rest`, or of `against`; and
        how many fewer it has of the other kind, which are taken off the first. None for a metric
        that was asked for.
    also : str or None
        The other kind of error, if the slice has too many of both. They are in `added_errors`.
    against, against_value : str and float, or None
        For a slice where the second of two models falls behind: the first, and its value there.

    Examples
    --------
    >>> import rocsolid as rs
    >>> rows = range(2000)
    >>> y, age = [n % 2 for n in rows], [n // 25 for n in rows]
    >>> said = [n % 2 * (n % 7 > 3 if n >= 1500 else n % 7 > 0) for n in rows]
    >>> (weak,) = rs.evaluate(y, y_pred=said, find_slices={"age": age}).weak_slices
    >>> weak.where, weak.metric, weak.rows
    (('age>=60',), 'fnr', 500)
    """

    model: str
    where: tuple[str, ...]
    rows: int
    metric: str
    value: float
    low: float
    high: float
    rest: float
    p_adjusted: float
    added_errors: float | None
    saved_errors: float | None
    also: str | None = None
    against: str | None = None
    against_value: float | None = None


def in_words(where: Sequence[str]) -> str:
    """Tests as prose.

    >>> in_words(["age>=65", "income=", "sex!="])
    'age>=65 and income is missing and sex is given'
    """
    return together(
        map(_test_in_words, where), reworded(tr("(between tests that all hold)"), " and ")
    )


def _test_in_words(test: str) -> str:
    if given := re.fullmatch("([^=<>]+)!=", test):
        return tr("{column} is given", column=given[1])
    if missing := re.fullmatch("([^=<>]+)=", test):
        return tr("{column} is missing", column=missing[1])
    return test


@dataclass(frozen=True, slots=True)
class SliceSearch:
    """How weak slices were looked for.

    Attributes
    ----------
    features : tuple of str
        The columns that were searched.
    left_out : mapping of str to str
        The other columns that have no role, each with the reason.
    searched, confirmed : int
        The rows that were searched, and those that were kept to confirm on.
    tried : int
        The tests made on those.

    Examples
    --------
    >>> import rocsolid as rs
    >>> y, columns = [0, 1] * 50, {"age": [*range(25)] * 4, "note_id": range(100)}
    >>> search = rs.evaluate(y, y_pred=y[::-1], find_slices=columns).slice_search
    >>> search.features, dict(search.left_out)
    (('age',), {'note_id': 'ids'})
    """

    features: tuple[str, ...]
    left_out: Mapping[str, str]
    searched: int
    confirmed: int
    tried: int

"""Counts and curves over every threshold."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from rocsolid._core import arrays, threads
from rocsolid._core.arrays import quotient
from rocsolid._core.keys import Scores, order_rows
from rocsolid._core.sorted_scores import SortedScores
from rocsolid._core.weights import Weights
from rocsolid.inputs.arrays import to_numpy
from rocsolid.inputs.classes import is_class
from rocsolid.inputs.numbers import as_numbers
from rocsolid.inputs.weights import keep
from rocsolid.metrics import _checks as checks
from rocsolid.results.errors import InputError, listed
from rocsolid.results.types import Array, ArrayLike, FloatArray, LabelLike
from rocsolid.summaries.summary import state_of, wrap
from rocsolid.summaries.sweep import Sweep
from rocsolid.summaries.sweep_state import SweepState

Function = TypeVar("Function", bound=Callable[..., Any])


class Binary(NamedTuple):
    """Checked rows with one score each."""

    positive: Array
    scores: Scores
    weight: Array | None

    @classmethod
    def of(cls, y_true: Any, y_score: Any, pos_label: Any, sample_weight: Any) -> "Binary":
        """Check the arguments of a curve. With `pos_label`, all other classes are negative."""
        truth = checks.column(y_true, "y_true")
        if len(truth.classes) > 2 and pos_label is None:
            raise InputError(
                f"y_true holds {listed(truth.classes)}, and a curve is for two classes. Name "
                "one with pos_label=."
            )
        rows = len(truth.codes)
        scores = checks.finite(y_score, "y_score", rows, 1)
        weight = checks.weights(sample_weight, rows)
        return cls(is_class(truth, checks.positive_class(truth.classes, pos_label)), scores, weight)

    def without_zero_weights(self) -> "Binary":
        """Without the rows of zero weight."""
        if self.weight is None or self.weight.all():
            return self
        kept = self.weight.nonzero()[0]
        return Binary(self.positive[kept], keep(self.scores, kept), self.weight[kept])

    def sweep(self) -> Sweep | None:
        """The Sweep, unless a weight is negative or none is left."""
        positive, scores, weight = (
            self.without_zero_weights() if self.weight is None or self.weight.any() else self
        )
        if weight is not None and weight.min() <= 0:
            return None
        weights = Weights(None if weight is None else weight.astype(np.float64, copy=False))
        return wrap(
            Sweep, SweepState(SortedScores.of(positive, scores, False, weights), (False, True))
        )

    def levels(self) -> tuple[Array, Array, Array]:
        """The false and true positives at each distinct score, highest first, and those scores."""
        if self.weight is None and (sweep := self.sweep()) is not None:
            thresholds, _, tp, fp = state_of(sweep).thresholds()[:4]
            return fp.astype(np.float64), tp.astype(np.float64), thresholds
        # One running total over all rows: which points count as collinear hangs on its rounding.
        positive, scores, weight = self.without_zero_weights()
        assert weight is not None
        order, last = order_rows(scores, False)
        weight = arrays.gathered(weight, order).astype(np.float64, copy=False)
        ends = last.nonzero()[0]
        pos = weight * arrays.gathered(positive, order)
        return (
            (weight - pos).cumsum().take(ends),
            pos.cumsum().take(ends),
            arrays.gathered(scores.values, order.take(ends)),
        )


def _once_positional(function: Function) -> Function:
    """Still take `pos_label` and `sample_weight` by position, as scikit-learn 1.8 did."""

    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        if late := dict(zip(("pos_label", "sample_weight"), args[2:], strict=False)):
            checks.warn(f"Give {' and '.join(late)} by keyword, not by position.", FutureWarning)
        return function(*args[:2], *args[4:], **late, **options)

    return cast(Function, call)


@_once_positional
def confusion_matrix_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray, Array]:
    """The four counts of the confusion matrix at each distinct score.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_score : array-like of shape (n_rows,)
        Higher for the positive class. A score at or above a threshold is predicted positive.
    pos_label : label, optional
        The positive class. It may be left out where the classes are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    tn, fp, fn, tp, thresholds : ndarray of shape (n_thresholds,)
        From the highest threshold down.

    Examples
    --------
    >>> tn, fp, fn, tp, thresholds = confusion_matrix_at_thresholds([0, 1, 1], [0.2, 0.2, 0.9])
    >>> fp, tp, thresholds
    (array([0., 1.]), array([1., 2.]), array([0.9, 0.2]))
    """
    fp, tp, thresholds = Binary.of(y_true, y_score, pos_label, sample_weight).levels()
    return fp[-1] - fp, fp, tp[-1] - tp, tp, thresholds


def _without_inner(columns: tuple[Array, ...], matters: Callable[[], Array]) -> tuple[Array, ...]:
    """Keep the two end points, and the inner ones that matter."""
    if len(columns[0]) < 3:
        return columns
    kept = np.concatenate([[True], matters(), [True]]).nonzero()[0]
    return tuple(column.take(kept) for column in columns)


def _where_tp_moves(columns: tuple[Array, ...]) -> tuple[Array, ...]:
    moves = columns[1][1:] != columns[1][:-1]
    return _without_inner(columns, lambda: moves[1:] | moves[:-1])


def _from_nothing(fp: Array, tp: Array, thresholds: Array) -> tuple[Array, Array, Array]:
    return np.append(0.0, fp), np.append(0.0, tp), np.append(np.inf, thresholds)


def roc_points(rows: Binary, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """`roc_curve` of checked rows."""
    levels: tuple[Array, ...] = rows.levels()
    if drop_intermediate:
        fp, tp, _ = levels
        levels = _without_inner(levels, lambda: (np.diff(fp, 2) != 0) | (np.diff(tp, 2) != 0))
    fp, tp, thresholds = _from_nothing(*levels)
    for running, side, rate in ((fp, "negative", "false"), (tp, "positive", "true")):
        if running[-1] <= 0:
            checks.undefined(f"No row is truly {side}, so the {rate} positive rate is NaN.")
        running /= running[-1] if running[-1] > 0 else np.nan
    return fp, tp, thresholds


def roc_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = True,
) -> tuple[FloatArray, FloatArray, Array]:
    """The false and true positive rates at each threshold.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_score : array-like of shape (n_rows,)
        Higher for the positive class. A score at or above a threshold is predicted positive.
    pos_label : label, optional
        The positive class. It may be left out where the classes are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    drop_intermediate : bool, default True
        Leave out each point that lies midway between its neighbours.

    Returns
    -------
    fpr, tpr, thresholds : ndarray of shape (n_points,)
        From an infinite threshold, which flags nothing, down.

    Examples
    --------
    >>> fpr, tpr, thresholds = roc_curve([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    >>> tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    checks.flags(drop_intermediate=drop_intermediate)
    return roc_points(Binary.of(y_true, y_score, pos_label, sample_weight), drop_intermediate)


def pr_points(rows: Binary, drop_intermediate: bool) -> tuple[Array, Array, Array]:
    """`precision_recall_curve` of checked rows."""
    fp, tp, thresholds = _where_tp_moves(rows.levels()) if drop_intermediate else rows.levels()
    fp += tp
    precision = np.divide(tp, fp, out=np.zeros(len(tp)), where=fp != 0)
    if not tp[-1]:
        warn_of_no_positives()
    recall = tp / tp[-1] if tp[-1] else np.ones(len(tp))
    return np.append(precision[::-1], 1.0), np.append(recall[::-1], 0.0), thresholds[::-1]


def warn_of_no_positives() -> None:
    """Say how a PR curve with no positives is made up."""
    checks.warn("No row is truly positive, so recall is taken as 1 at every threshold.")


def precision_recall_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    *,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[FloatArray, FloatArray, Array]:
    """The precision and recall at each threshold.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_score : array-like of shape (n_rows,)
        Higher for the positive class. A score at or above a threshold is predicted positive.
    pos_label : label, optional
        The positive class. It may be left out where the classes are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    drop_intermediate : bool, default False
        Leave out the inner points of each run of equal recall.

    Returns
    -------
    precision, recall : ndarray of shape (n_thresholds + 1,)
        They end on an extra point, of precision 1 and recall 0, that has no threshold.
    thresholds : ndarray of shape (n_thresholds,)
        Rising.

    Examples
    --------
    >>> precision, recall, thresholds = precision_recall_curve([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    >>> recall
    array([1. , 1. , 0.5, 0.5, 0. ])
    """
    checks.flags(drop_intermediate=drop_intermediate)
    return pr_points(Binary.of(y_true, y_score, pos_label, sample_weight), drop_intermediate)


def det_curve(
    y_true: ArrayLike,
    y_score: ArrayLike,
    pos_label: LabelLike | None = None,
    sample_weight: ArrayLike | None = None,
    drop_intermediate: bool = False,
) -> tuple[FloatArray, FloatArray, Array]:
    """The detection error trade-off: the two error rates at each threshold.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_score : array-like of shape (n_rows,)
        Higher for the positive class. A score at or above a threshold is predicted positive.
    pos_label : label, optional
        The positive class. It may be left out where the classes are 0 and 1, or -1 and 1.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    drop_intermediate : bool, default False
        Leave out the inner points of each run of equal false negative rate.

    Returns
    -------
    fpr, fnr, thresholds : ndarray of shape (n_points,)
        From where nothing is missed up to where no alarm is false.

    Examples
    --------
    >>> det_curve([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    (array([0.5, 0.5, 0. ]), array([0. , 0.5, 0.5]), array([0.3, 0.6, 0.9]))
    """
    checks.flags(drop_intermediate=drop_intermediate)
    truth = checks.column(y_true, "y_true")
    rows = Binary.of(truth, y_score, pos_label, sample_weight)
    if len(truth.classes) != 2:
        raise InputError(
            f"y_true holds {listed(truth.classes)}, and a DET curve needs exactly two classes."
        )
    levels = _from_nothing(*rows.levels())
    fp, tp, thresholds = _where_tp_moves(levels) if drop_intermediate else levels
    span = slice(max(int(fp.searchsorted(fp[0], "right")) - 1, 0), tp.searchsorted(tp[-1]) + 1)
    return (
        quotient(fp[span][::-1], fp[-1]),
        quotient(tp[-1] - tp[span][::-1], tp[-1]),
        thresholds[span][::-1],
    )


def auc(x: ArrayLike, y: ArrayLike) -> float:
    """The area under any curve, by trapezoids.

    Parameters
    ----------
    x : array-like of shape (n_points,)
        Two or more positions, which only rise or only fall.
    y : array-like of shape (n_points,)
        The height at each.

    Returns
    -------
    float
        The same whichever way `x` runs.

    Examples
    --------
    >>> auc([0, 0.5, 1], [0, 1, 1])
    0.75
    """
    x, y = as_numbers(x, "x"), as_numbers(y, "y")
    if x.shape != y.shape or len(x) < 2:
        raise InputError(
            f"x has shape {x.shape} and y {y.shape}. Give two vectors of two or more points."
        )

    def strip(at: slice) -> tuple[float, float, float]:
        after = slice(at.start + 1, at.stop + 1)
        widths = np.subtract(x[after], x[at], dtype=np.float64)
        return (
            widths.min(),
            widths.max(),
            arrays.total(widths, np.add(y[after], y[at], dtype=np.float64)),
        )

    least, most, doubled = zip(*threads.in_blocks(strip, len(x) - 1), strict=True)
    if min(least) < 0 < max(most):
        raise InputError("x both rises and falls, so the curve has no area. Sort the points by x.")
    return float(sum(doubled) / (-2 if min(least) < 0 else 2))


def metric_at_thresholds(
    y_true: ArrayLike,
    y_score: ArrayLike,
    metric_func: Callable[..., Any],
    *,
    sample_weight: ArrayLike | None = None,
    metric_params: Mapping[str, Any] | None = None,
) -> tuple[Array, Array]:
    """Any metric of predicted labels, at each distinct score.

    For a metric that rocsolid knows, `Sweep.table` gives the same without a call per threshold.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    y_score : array-like of shape (n_rows,)
        Higher for the positive class. A score at or above a threshold is predicted positive.
    metric_func : callable
        Called with the truth and the predictions, as 0 and 1, and with any `sample_weight`.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    metric_params : dict, optional
        More keywords for `metric_func`.

    Returns
    -------
    values : ndarray of shape (n_thresholds, ...)
        What each call returned.
    thresholds : ndarray of shape (n_thresholds,)
        Falling.

    Examples
    --------
    >>> from rocsolid.metrics import recall_score
    >>> metric_at_thresholds([0, 1, 1], [0.2, 0.2, 0.9], recall_score)
    (array([0.5, 1. ]), array([0.9, 0.2]))
    """
    if not callable(metric_func):
        raise checks.OptionError(
            f"metric_func={metric_func!r} is not a function. Give one such as f1_score."
        )
    truth = to_numpy(y_true, "y_true").ravel()
    scores = checks.finite(y_score, "y_score", len(truth), 1)
    weight = checks.weights(sample_weight, len(truth))
    options = dict(metric_params or {})
    if weight is not None:
        kept = weight.nonzero()[0]
        truth, scores, options["sample_weight"] = truth[kept], keep(scores, kept), weight[kept]
    thresholds = Binary(np.zeros(len(truth), bool), scores, None).levels()[2]
    values = [
        metric_func(truth, (scores.values >= threshold).astype(np.int32), **options)
        for threshold in thresholds
    ]
    return np.asarray(values), thresholds

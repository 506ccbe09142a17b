"""Losses of probabilities and of decision values."""

import copy
import math
from collections.abc import Callable, Sized
from typing import Any, Literal

import numpy as np

from rocsolid._core import threads
from rocsolid._core.arrays import quotient, sums_by
from rocsolid._core.keys import Scores
from rocsolid.inputs.classes import codes_in, is_class
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.truth import rows_in
from rocsolid.measures.probabilities import EPSILON, Probabilities
from rocsolid.metrics import _checks as checks
from rocsolid.results.errors import InputError, listed
from rocsolid.results.types import Array, ArrayLike, LabelLike, LabelsLike

_UNSET = "deprecated"


class Forecasts:
    """Checked probabilities, with each row's class as the number of its column.

    A multilabel row stands for one row of each of its classes, which `source` traces back.
    """

    def __init__(
        self,
        y_true: Any,
        y_proba: Any,
        sample_weight: Any,
        labels: Any,
        pos_label: Any = None,
        by_positive: bool = False,
    ) -> None:
        truth = checks.target(y_true, "y_true")
        self.rows = rows_in(truth)
        scores = checks.finite(y_proba, "y_proba", self.rows)
        self.weight = checks.weights(sample_weight, self.rows)
        if not scores.are_probabilities:
            raise InputError(
                f"y_proba runs from {scores.low} to {scores.high}. Give probabilities, from 0 to 1."
            )
        self.values = values = scores.values
        self.epsilon = float(np.finfo(values.dtype if values.dtype.kind == "f" else np.float64).eps)
        self.classes = 2 if values.ndim == 1 else values.shape[1]
        self.source: Array | None = None
        self.codes: Array
        if by_positive and values.ndim == 1:
            self.codes = _positives(
                checks.column(y_true if not isinstance(truth, Labels) else truth, "y_true"),
                pos_label,
            ).view(np.uint8)
        elif isinstance(truth, Labels):
            self.codes = _columns(truth, labels, self.classes)
        elif truth.shape[1] == self.classes:
            self.source, self.codes = truth.nonzero()
        else:
            raise InputError(
                f"y_true has {truth.shape[1]} columns but y_proba has {self.classes}. Give "
                "one for each class."
            )
        if (
            values.ndim == 2
            and (
                np.abs(np.einsum("ij->i", values, dtype=np.float64) - 1)
                > math.sqrt(self.epsilon) + 1e-8
            ).any()
        ):
            checks.warn("Some rows of y_proba do not add up to 1. They are used as they are.")

    def _total(self, loss: Callable[[Probabilities], Array], values: Array) -> float:
        """The weighted sum of a loss."""
        at = slice(None) if self.source is None else self.source
        values = values[at]
        weight = None if self.weight is None else self.weight[at].astype(np.float64)
        rows = Probabilities(self.codes == 1 if values.ndim == 1 else self.codes, values)
        each = threads.in_blocks(lambda at: loss(rows.take(at)), len(values), self.classes / 2)
        return checks.mean(np.concatenate(each), weight, False)

    @property
    def whole(self) -> float:
        """The weight of all the rows."""
        return float(self.rows if self.weight is None else self.weight.sum())

    def log_loss(self) -> float:
        """The summed log loss, clipped at the epsilon of the probabilities' own type."""
        return self._total(lambda rows: rows.log_loss(self.epsilon), self.values)

    def brier(self) -> float:
        """The summed squared error over all the classes."""
        if self.source is None:
            return self._total(Probabilities.brier, self.values) * (
                2 if self.values.ndim == 1 else 1
            )
        errors = -(
            self.values if self.values.ndim == 2 else np.c_[1 - self.values, self.values]
        ).astype(np.float64)
        errors[self.source, self.codes] += 1
        return checks.mean(np.einsum("ij,ij->i", errors, errors), self.weight, False)

    def knowing_nothing(self) -> "Forecasts":
        """The same rows, each forecast with the classes' shares."""
        weight = (
            self.weight if self.weight is None or self.source is None else self.weight[self.source]
        )
        shares = sums_by(self.codes, weight, self.classes) / self.whole
        plain = copy.copy(self)
        one_column = self.values.ndim == 1 and self.source is None
        plain.values = np.broadcast_to(
            shares[1] if one_column else shares,
            (self.rows,) if one_column else (self.rows, self.classes),
        )
        plain.epsilon = EPSILON
        return plain


def _positives(truth: Labels, pos_label: Any) -> Array:
    if len(truth.classes) > 2:
        raise InputError(
            f"y_true holds {listed(truth.classes)}, but y_proba has one column. Give one for "
            "each class."
        )
    plain = set(truth.classes) <= {0, 1} or set(truth.classes) <= {-1, 1}
    if pos_label is None and not plain and not isinstance(truth.classes[0], str):
        pos_label = truth.classes[-1]
    return is_class(truth, checks.positive_class(truth.classes, pos_label))


def _columns(truth: Labels, labels: Any, columns: int) -> Array:
    classes = list(truth.classes)
    if labels is not None:
        classes = sorted(set(given := checks.label_list(labels)))
        if given != classes:
            checks.warn(
                "labels is not in sorted order, but the columns of y_proba are taken to be: "
                f"{listed(classes)}."
            )
    if len(classes) != columns:
        raise InputError(
            f"The classes are {listed(classes)}, but y_proba is for {columns}. List all the "
            "classes in labels=."
        )
    return codes_in(truth, classes, "y_true")


def _renamed(y_proba: Any, y_pred: Any) -> Any:
    if isinstance(y_pred, str) and y_pred == _UNSET:
        return y_proba
    if y_proba is not None:
        raise InputError("y_pred is the old name of y_proba. Give only y_proba.")
    checks.warn(
        "y_pred is the old name of y_proba, which scikit-learn 1.11 drops. Use y_proba.",
        FutureWarning,
    )
    return y_pred


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
    labels: LabelsLike | None = None,
    y_pred: ArrayLike = _UNSET,
) -> float:
    """The cross-entropy: the mean of minus the natural log of each true class's probability.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_classes)
        A class for each row, or a matrix of 0 and 1.
    y_proba : array-like of shape (n_rows,) or (n_rows, n_classes), optional
        A column for each class, in sorted order; or one, for the greater of two classes.
    normalize : bool, default True
        If False, give the sum and not the mean.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    labels : array-like of shape (n_classes,), optional
        The classes, if the truth may lack some.
    y_pred : array-like, optional
        The old name of `y_proba`. It warns.

    Returns
    -------
    float
        0 or more, and finite: probabilities are clipped at their type's epsilon. Lower is better.

    Examples
    --------
    >>> round(log_loss([0, 1, 1, 0], [0.1, 0.9, 0.6, 0.4]), 3)
    0.308
    """
    checks.flags(normalize=normalize)
    rows = Forecasts(y_true, _renamed(y_proba, y_pred), sample_weight, labels)
    return rows.log_loss() / (rows.whole if normalize else 1)


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: LabelLike | None = None,
    labels: LabelsLike | None = None,
    scale_by_half: bool | Literal["auto"] = "auto",
) -> float:
    """The mean squared error of the probabilities, summed over the classes.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_classes)
        A class for each row, or a matrix of 0 and 1.
    y_proba : array-like of shape (n_rows,) or (n_rows, n_classes)
        A column for each class, in sorted order; or one, for `pos_label`.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    pos_label : label, optional
        The class that a single column is for. By default 1, or else the greater number.
    labels : array-like of shape (n_classes,), optional
        The classes, if the truth may lack some.
    scale_by_half : bool or "auto", default "auto"
        Whether to halve the sum. "auto" does so for two classes.

    Returns
    -------
    float
        From 0 to 2, or to 1 if halved. Lower is better.

    Examples
    --------
    >>> round(brier_score_loss([0, 1, 1, 0], [0.1, 0.9, 0.6, 0.4]), 3)
    0.085
    """
    checks.one_of("scale_by_half", scale_by_half, "auto", True, False)
    rows = Forecasts(y_true, y_proba, sample_weight, labels, pos_label, True)
    return (
        rows.brier()
        / rows.whole
        / (2 if (rows.classes == 2 if scale_by_half == "auto" else scale_by_half) else 1)
    )


def _is_one_row(y_true: Any, y_proba: Any) -> bool:
    if alone := isinstance(y_proba, Sized) and len(y_proba) == 1 and np.shape(y_true)[:1] == (1,):
        checks.undefined("A D² score needs at least two rows, so it is NaN.")
    return alone


def d2_log_loss_score(
    y_true: ArrayLike,
    y_proba: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    labels: LabelsLike | None = None,
    y_pred: ArrayLike = _UNSET,
) -> float:
    """The share of log loss saved over always forecasting the classes' shares.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_classes)
        A class for each row, or a matrix of 0 and 1.
    y_proba : array-like of shape (n_rows,) or (n_rows, n_classes), optional
        A column for each class, in sorted order; or one, for the greater of two classes.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    labels : array-like of shape (n_classes,), optional
        The classes, if the truth may lack some.
    y_pred : array-like, optional
        The old name of `y_proba`. It warns.

    Returns
    -------
    float
        1 for a perfect model, 0 for one that knows nothing, and negative for a worse one.

    Examples
    --------
    >>> round(d2_log_loss_score([0, 1, 1, 0], [0.1, 0.9, 0.6, 0.4]), 3)
    0.556
    """
    y_proba = _renamed(y_proba, y_pred)
    if _is_one_row(y_true, y_proba):
        return math.nan
    rows = Forecasts(y_true, y_proba, sample_weight, labels)
    return float(1 - quotient(rows.log_loss(), rows.knowing_nothing().log_loss()))


def d2_brier_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    pos_label: LabelLike | None = None,
    labels: LabelsLike | None = None,
) -> float:
    """The share of Brier score saved over always forecasting the classes' shares.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_classes)
        A class for each row, or a matrix of 0 and 1.
    y_proba : array-like of shape (n_rows,) or (n_rows, n_classes)
        A column for each class, in sorted order; or one, for `pos_label`.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    pos_label : label, optional
        The class that a single column is for. By default 1, or else the greater number.
    labels : array-like of shape (n_classes,), optional
        The classes, if the truth may lack some.

    Returns
    -------
    float
        1 for a perfect model, 0 for one that knows nothing, and negative for a worse one.

    Examples
    --------
    >>> round(d2_brier_score([0, 1, 1, 0], [0.1, 0.9, 0.6, 0.4]), 3)
    0.66
    """
    if _is_one_row(y_true, y_proba):
        return math.nan
    rows = Forecasts(y_true, y_proba, sample_weight, labels, pos_label, True)
    return float(1 - quotient(rows.brier(), rows.knowing_nothing().brier()))


def hinge_loss(
    y_true: ArrayLike,
    pred_decision: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The mean shortfall of each row's margin from 1.

    With two classes the margin is the decision value, signed by the truth. With more, it is the
    true class's value less the best other's.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,)
        The true class of each row.
    pred_decision : array-like of shape (n_rows,) or (n_rows, n_classes)
        Positive for the greater of two classes; or a column for each of more, in sorted order.
    labels : array-like of shape (n_classes,), optional
        The classes, if the truth may lack some.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        0 or more. Lower is better.

    Examples
    --------
    >>> hinge_loss([0, 1, 1], [-2.0, 0.5, 0.0])
    0.5
    """
    truth = checks.column(y_true, "y_true")
    classes = sorted(set(truth.classes if labels is None else checks.label_list(labels)))
    rows = len(truth.codes)
    decisions: Scores = checks.finite(
        pred_decision, "pred_decision", rows, 2 if len(classes) > 2 else 1
    )
    values = decisions.values
    weight = checks.weights(sample_weight, rows)
    if len(classes) > 2 and values.shape[1] != len(classes):
        raise InputError(
            f"There are {len(classes)} classes but pred_decision has {values.shape[1]} "
            "columns. List them all in labels=."
        )
    codes = codes_in(truth, classes, "y_true") if len(classes) > 2 else truth.codes

    def losses(at: slice) -> Array:
        if values.ndim == 1:
            return np.maximum(1 - values[at] * (2.0 * codes[at] - 1), 0)
        block = np.array(values[at].T, np.float64, order="C")
        own = (codes[at], np.arange(len(codes[at])))
        mine, block[own] = block[own], -np.inf
        return np.asarray(np.maximum(1 - mine + block.max(axis=0), 0))

    return checks.mean(np.concatenate(threads.in_blocks(losses, rows, len(classes) / 2)), weight)

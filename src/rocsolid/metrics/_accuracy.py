"""How many rows, or labels, are predicted rightly."""

from rocsolid.metrics import _checks as checks
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.types import ArrayLike


def accuracy_score(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of rows predicted rightly. A multilabel row must have every label right.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    normalize : bool, default True
        If False, give the weighted number of such rows and not their share.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        From 0 to 1, or a count. Higher is better.

    Examples
    --------
    >>> accuracy_score(["cat", "dog", "dog", "fox"], ["cat", "dog", "fox", "fox"])
    0.75
    """
    checks.flags(normalize=normalize)
    pairs = Pairs(y_true, y_pred, sample_weight)
    return checks.mean(pairs.wrong() == 0, pairs.weight, normalize)


def zero_one_loss(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of rows with any mistake, which is 1 minus the accuracy.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    normalize : bool, default True
        If False, give the weighted number of such rows and not their share.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        From 0 to 1, or a count. Lower is better.

    Examples
    --------
    >>> zero_one_loss(["cat", "dog", "dog", "fox"], ["cat", "dog", "fox", "fox"])
    0.25
    """
    checks.flags(normalize=normalize)
    pairs = Pairs(y_true, y_pred, sample_weight)
    return checks.mean(pairs.wrong() != 0, pairs.weight, normalize)


def hamming_loss(
    y_true: ArrayLike, y_pred: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> float:
    """The share of all labels that are wrong, so that a multilabel row can be partly right.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.

    Returns
    -------
    float
        From 0 to 1. Lower is better.

    Examples
    --------
    >>> hamming_loss([[1, 0, 1, 0], [0, 1, 1, 0]], [[1, 0, 0, 0], [0, 1, 1, 0]])
    0.125
    """
    pairs = Pairs(y_true, y_pred, sample_weight)
    return checks.mean(pairs.wrong(), pairs.weight) / (
        len(pairs.classes) if pairs.multilabel else 1
    )

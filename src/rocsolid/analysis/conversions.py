"""From one curve to the other, at a given prevalence."""

from typing import Any

import numpy as np

from rocsolid.inference.counts import Counts
from rocsolid.inputs.arrays import check_length, refuse
from rocsolid.inputs.numbers import as_numbers
from rocsolid.measures.count_metric import of_counts
from rocsolid.measures.registry import measure
from rocsolid.results.errors import check_share
from rocsolid.results.table import Table
from rocsolid.results.types import Array, ArrayLike


def roc_to_pr(fpr: float | ArrayLike, tpr: float | ArrayLike, *, prevalence: float) -> Table:
    """The precision-recall point of each ROC point, at a given prevalence.

    Parameters
    ----------
    fpr, tpr : float or array-like of shape (n_points,)
        The false and the true positive rates, from 0 to 1.
    prevalence : float
        The positive class's share of the rows, between 0 and 1.

    Returns
    -------
    Table
        `recall` and `precision`. Precision is NaN where nothing is flagged.

    Examples
    --------
    >>> roc_to_pr([0.1], [0.9], prevalence=0.01).precision.round(3)
    array([0.083])
    """
    fpr, tpr = _rates(fpr=fpr, tpr=tpr)
    counts = Counts(tpr, fpr, 1 - tpr, 1 - fpr).at_prevalence(check_share("prevalence", prevalence))
    return Table({"recall": tpr, "precision": of_counts(measure("precision"), counts)})


def pr_to_roc(
    precision: float | ArrayLike, recall: float | ArrayLike, *, prevalence: float
) -> Table:
    """The ROC point of each precision-recall point, at a given prevalence.

    Parameters
    ----------
    precision, recall : float or array-like of shape (n_points,)
        The points, from 0 to 1. One that the prevalence makes impossible is refused.
    prevalence : float
        The positive class's share of the rows, between 0 and 1.

    Returns
    -------
    Table
        `fpr` and `tpr`. FPR is NaN at recall 0, where any value would fit.

    Examples
    --------
    >>> pr_to_roc([0.5], [0.9], prevalence=0.1).fpr.round(3)
    array([0.1])
    """
    precision, recall = _rates(precision=precision, recall=recall)
    share = check_share("prevalence", prevalence)
    with np.errstate(all="ignore"):
        fpr = np.where(
            recall > 0, share / (1 - share) * recall * (1 - precision) / precision, np.nan
        )
    if (impossible := fpr > 1 + 1e-9).any():
        fix = "It would need more false positives than there are negatives. Check the prevalence."
        refuse("precision", impossible, "point", fix, f" impossible at prevalence {share:g}")
    return Table({"fpr": np.minimum(fpr, 1), "tpr": recall})


def _rates(**given: Any) -> list[Array]:
    rates = {
        name: as_numbers(np.atleast_1d(v), name).astype(np.float64) for name, v in given.items()
    }
    first, second = rates
    check_length(second, rates[second].size, len(rates[first]), first)
    for name, values in rates.items():
        if (outside := (values < 0) | (values > 1)).any():
            refuse(name, outside, "value", "Give rates, not percentages.", " outside 0 to 1")
    return list(rates.values())

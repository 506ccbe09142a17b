"""The table of precision, recall and F1 by class."""

import numbers
from typing import Any, Literal, overload

from rocsolid.metrics import _checks as checks
from rocsolid.metrics._by_class import Scorer
from rocsolid.metrics._options import ZeroDivision
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.errors import InputError
from rocsolid.results.types import ArrayLike, LabelsLike

_COLUMNS = ("precision", "recall", "f1-score", "support")
_ALL = ("precision", "recall", "f-score")


@overload
def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    target_names: LabelsLike | None = ...,
    sample_weight: ArrayLike | None = ...,
    digits: int = ...,
    output_dict: Literal[False] = ...,
    zero_division: ZeroDivision = ...,
) -> str: ...
@overload
def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = ...,
    target_names: LabelsLike | None = ...,
    sample_weight: ArrayLike | None = ...,
    digits: int = ...,
    output_dict: Literal[True],
    zero_division: ZeroDivision = ...,
) -> dict[str, Any]: ...
def classification_report(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    labels: LabelsLike | None = None,
    target_names: LabelsLike | None = None,
    sample_weight: ArrayLike | None = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: ZeroDivision = "warn",
) -> str | dict[str, Any]:
    """Each class's precision, recall, F1 and support, then their averages.

    Parameters
    ----------
    y_true : array-like of shape (n_rows,) or (n_rows, n_labels)
        A class for each row, or for multilabel rows a matrix of 0 and 1.
    y_pred : array-like of shape (n_rows,) or (n_rows, n_labels)
        The predictions, in the same form.
    labels : array-like, optional
        The classes to report or to average over; for multilabel rows, column numbers.
    target_names : array-like of shape (n_classes,), optional
        Names to show in place of the labels.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts.
    digits : int, default 2
        The decimal places of the text.
    output_dict : bool, default False
        Give the unrounded numbers in place of the text.
    zero_division : {"warn", 0, 1, NaN}, default "warn"
        What stands in for 0 / 0. "warn" is 0 with a warning, and averages leave NaN out.

    Returns
    -------
    str or dict
        The table. As a dict it has an entry for each line, which is a dict by column; "accuracy"
        alone is a float.

    Examples
    --------
    >>> table = classification_report(["a", "a", "b"], ["a", "b", "b"], output_dict=True)
    >>> list(table)
    ['a', 'b', 'accuracy', 'macro avg', 'weighted avg']
    >>> table["a"]["recall"], table["a"]["support"]
    (0.5, 2.0)
    """
    checks.within("digits", digits, 0, kind=numbers.Integral)
    checks.flags(output_dict=output_dict)
    pairs = Pairs(y_true, y_pred, sample_weight)
    names = _names(pairs, labels, target_names)
    scorer = Scorer(pairs, labels, 1, None, zero_division)
    support = scorer.support
    if not pairs.multilabel and not (pairs.truth == pairs.predicted).any():
        support = support * 1.0  # scikit-learn prints supports as floats when no row is right.
    columns = (column.tolist() for column in (*scorer.three(1, _ALL), support))
    classes = list(zip(names, *columns, strict=False))
    complete = not pairs.multilabel and (
        labels is None or set(checks.label_list(labels)) >= set(pairs.classes)
    )
    averages = [
        (
            "accuracy" if average == "micro" and complete else f"{average} avg",
            *Scorer(pairs, labels, 1, average, zero_division).three(1, _ALL),
            support.sum().item(),
        )
        for average in ("micro", "macro", "weighted", "samples")[: 3 + pairs.multilabel]
    ]
    if output_dict:
        table: dict[Any, Any] = {
            name: dict(zip(_COLUMNS, map(float, row), strict=True))
            for name, *row in (*classes, *averages)
        }
        return table | ({"accuracy": averages[0][1]} if complete else {})
    indent = max(len("weighted avg"), digits, *(len(name) for name in names))

    def line(name: str, *cells: Any) -> str:
        return f"{name:>{indent}} " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    def lines(rows: list[Any], accuracy_first: bool = False) -> str:
        texts = [
            [name, *(f"{value:.{digits}f}" for value in values), size]
            for name, *values, size in rows
        ]
        if accuracy_first:
            texts[0][1:3] = "", ""
        return "".join(line(*row) for row in texts)

    return "\n".join([line("", *_COLUMNS), lines(classes), lines(averages, complete)])


def _names(pairs: Pairs, labels: Any, target_names: Any) -> list[Any]:
    own = pairs.names() if labels is None else [str(label) for label in labels]
    if target_names is None:
        return own
    if len(target_names) != len(own):
        message = f"There are {len(own)} classes but {len(target_names)} target_names."
        if labels is None:
            raise InputError(f"{message} Say which classes they name with labels=.")
        checks.warn(message)
    return list(target_names)

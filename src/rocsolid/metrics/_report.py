"""The table of precision, recall and F1 by class."""

import numbers
from typing import Any

from rocsolid.metrics import _checks as checks
from rocsolid.metrics._by_class import Scorer
from rocsolid.metrics._pairs import Pairs
from rocsolid.results.errors import InputError

_COLUMNS = ("precision", "recall", "f1-score", "support")
_ALL = ("precision", "recall", "f-score")


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """Each class's precision, recall, F1 and support, then their averages: as text or as a dict.

    `target_names` are shown in place of the labels. The other options are those of
    `precision_recall_fscore_support`.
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

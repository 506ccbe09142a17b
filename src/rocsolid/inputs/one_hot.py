"""One-hot truth beside probabilities that add up to 1, which is one class a row."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rocsolid._core.arrays import code_type
from rocsolid._core.keys import Scores
from rocsolid.inputs.front_door import Checked, CheckedRows
from rocsolid.inputs.labels import Labels, drop_unused, is_missing
from rocsolid.inputs.numbers import add_up_to_one
from rocsolid.inputs.truth import class_truth, label_sets
from rocsolid.results.types import Array, Label


def is_one_class_a_row(matrices: Iterable[Array], scores: Iterable[Scores]) -> bool:
    """Whether every row of the labels is a single 1, and every row of the scores adds up to 1."""
    return all(map(_is_one_hot, matrices)) and all(
        own.values.ndim == 2 and add_up_to_one(own) for own in scores
    )


def _is_one_hot(matrix: Array) -> bool:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biufO":
        return False
    if matrix.dtype == object and any(map(is_missing, matrix.flat)):
        return False
    return np.count_nonzero(matrix) == len(matrix) and bool((matrix == 1).any(axis=1).all())


def codes_of(one_hot: Array) -> Array:
    """The column of each row's 1."""
    return np.asarray(one_hot.argmax(axis=1).astype(code_type(one_hot.shape[1])))


def as_one_class_a_row(
    rows: CheckedRows, labels: Any
) -> tuple[CheckedRows, tuple[Label, ...]] | None:
    """The rows with a label each, and the class of each column; None unless they are such rows."""
    if (
        isinstance(rows.truth.values, Labels)
        or not rows.scores
        or rows.conventions.logits
        or rows.counted
    ):
        return None
    wide = {
        name: (values, names)
        for name, values, names in (rows.truth, *rows.predicted.values())
        if not isinstance(values, Labels)
    }
    scores = [own.values for own in rows.scores.values()]
    if not is_one_class_a_row((values for values, _ in wide.values()), scores):
        return None
    if labels is None and rows.truth.columns is None:
        labels = next(iter(rows.scores.values())).columns
    matrices, classes = label_sets(wide, labels)
    found = {
        name: Checked[Labels | Array](name, drop_unused(classes, codes_of(matrix)), None)
        for name, matrix in zip(wide, matrices, strict=True)
    }

    def lined_up(name: str, own: Scores, names: Any) -> Checked[Scores]:
        _, own, _ = class_truth(matrices[0], own, classes, rows.truth.columns, names, name)
        return Checked(name, own, None)

    return rows._replace(
        truth=found[rows.truth.name],
        scores={model: lined_up(*own) for model, own in rows.scores.items()},
        predicted={model: found.get(own.name, own) for model, own in rows.predicted.items()},
        one_hot=True,
    ), classes

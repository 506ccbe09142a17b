"""Labels that are marks and no classes: a truth to ignore, an abstention, an invalid answer."""

import contextlib
import re
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import code_type, gathered
from rocsolid.inputs.arrays import as_arrow, column_names, library, to_numpy
from rocsolid.inputs.classes import check_same_type
from rocsolid.inputs.conventions import Conventions
from rocsolid.inputs.labels import (
    Labels,
    drop_unused,
    encode,
    from_distinct,
    is_missing,
    plain_label,
)
from rocsolid.inputs.normalizing import normalized
from rocsolid.inputs.numbers import as_numbers
from rocsolid.results.errors import InputError, counted, joined, listed, more, option, quoted
from rocsolid.results.language import sentences, tr
from rocsolid.results.report import Finding, Frozen
from rocsolid.results.types import Array

_SHOWN = 6

_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]{0,17}))(?:\.0+)?")


def as_written(values: Any, name: str) -> Labels | Array:
    """As `encode`, but the values may be of mixed types, in any order, and None where missing."""
    with contextlib.suppress(InputError):
        return encode(values, name, classes_only=False)
    array = with_missing(values, name)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim > 1:
        return array
    if array.dtype.kind == "f":
        distinct, codes = np.unique(array, return_inverse=True)
        return Labels([*map(_plain, distinct.tolist())], codes)
    place: dict[Any, int] = {}
    codes = np.array([place.setdefault(_plain(one), len(place)) for one in array.tolist()])
    return Labels([*place], codes.astype(code_type(len(place))))


def _plain(value: Any) -> Any:
    return None if is_missing(value) else plain_label(value)


def with_missing(values: Any, name: str) -> Array:
    """As `to_numpy`, with None or NaN for a null."""
    if (arrow := as_arrow(values)) is not None:
        values = arrow.to_pylist()
    elif library(values) == "pandas":
        values = values.to_numpy(dtype=object)
    elif (names := column_names(values)) is not None:
        values = np.array([with_missing(values[one], name) for one in names], object).T
    elif isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    return to_numpy(values, name)


def rows_where(column: Labels, test: Callable[[Any], bool]) -> Array | None:
    """Whether each row's value passes a test; None if none does."""
    passes = np.array([*map(test, column.classes)], bool)
    return gathered(passes, column.codes) if passes.any() else None


def is_among(marks: Collection[Any], conventions: Conventions) -> Callable[[Any], bool]:
    """The test of whether a label is one of some marks."""
    key = normalized if conventions.normalize else lambda one: None if one is None else str(one)
    keys = set(map(key, marks))
    return lambda label: label in marks or key(label) in keys


def typed_as(truth: Labels, answers: Labels, conventions: Conventions) -> Labels:
    """Answers such as "1" and "true" as numbers, where the classes are; or numbers as text."""
    known = [one for one in truth.classes if not is_among(conventions.ignore, conventions)(one)]
    example = next((one for one in known if one is not None), "")

    def typed(label: Any) -> Any:
        if isinstance(example, str):
            return str(label) if isinstance(label, int) else label
        if not isinstance(label, str):
            return label
        text = (normalized(label) or "") if conventions.normalize else label.strip().lower()
        if not (match := _WHOLE.fullmatch({"true": "1", "false": "0"}.get(text, text))):
            return label
        number = int(match[1])
        return bool(number) if number in (0, 1) and isinstance(example, bool) else number

    return Labels([*map(typed, answers.classes)], answers.codes)


def without(
    column: Labels,
    is_mark: Callable[[Any], bool],
    filler: Any,
    name: str,
    left_out: Array | None = None,
) -> Labels:
    """Checked Labels with a `filler` for each mark, and for any bad label in rows `left_out`."""
    classes = [filler if is_mark(label) else label for label in column.classes]
    try:
        return from_distinct(classes, column.codes, name)
    except InputError:
        if left_out is None:
            raise
    codes = np.where(left_out, np.array(len(classes), code_type(len(classes) + 1)), column.codes)
    return from_distinct(*drop_unused([*classes, filler], codes), name)


def labelled_cells(matrix: Array, marks: Collection[Any]) -> Array:
    """Whether each cell of a multilabel matrix holds no mark."""
    if matrix.dtype == object:
        return np.asarray(np.vectorize(lambda cell: _plain(cell) not in marks, [bool])(matrix))
    labelled = ~np.isin(matrix, [mark for mark in marks if isinstance(mark, int | float)])
    return np.asarray(labelled & (matrix == matrix) if None in marks else labelled)


def blanked(predicted: Labels | Array, labelled: Array) -> Labels | Array:
    """Multilabel predictions, with 0 for anything but a 1 in the cells that nobody labelled."""
    if isinstance(predicted, Labels) or predicted.shape != labelled.shape:
        return predicted
    return np.where(labelled | (predicted == 1), predicted, False)


def with_filler(values: Any, name: str, unused: Array) -> Any:
    """Scores. If any is not finite, the first that is used stands in for each `unused` one."""
    with contextlib.suppress(InputError):
        if np.isfinite(array := as_numbers(values, name)).all():
            return array
    array = with_missing(values, name)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.shape[: unused.ndim] != unused.shape:
        return array
    filled = array.copy()
    filled[unused] = 0 if unused.all() else array[~unused][0]
    return filled


class MarkedAnswers(NamedTuple):
    """One model's predicted labels, and the rows that have a filler in place of one.

    Attributes:
        abstained: Whether the model declined to answer; None if it never did.
        unusable: Whether the answer is missing or of another type than the classes; or None.
    """

    labels: Labels
    abstained: Array | None
    unusable: Array | None


def answers_in(
    column: Labels, name: str, filler: Any, left_out: Array | None, conventions: Conventions
) -> MarkedAnswers:
    """What a column of predictions says. `filler` is a true class."""
    abstains = is_among(conventions.abstain, conventions)

    def is_unusable(label: Any) -> bool:
        alike = isinstance(label, str) if isinstance(filler, str) else isinstance(label, int)
        return conventions.invalid and not alike and not abstains(label)

    if not conventions.invalid and left_out is None:
        for label in (one for one in column.classes if one is not None and not abstains(one)):
            check_same_type("y_true", filler, name, label)
    labels = without(column, lambda one: abstains(one) or is_unusable(one), filler, name, left_out)
    return MarkedAnswers(labels, rows_where(column, abstains), rows_where(column, is_unusable))


def either(*masks: Array | None) -> Array | None:
    """The rows that any of some masks has; None if there is no mask."""
    given = [mask for mask in masks if mask is not None]
    return np.logical_or.reduce(given) if len(given) > 1 else next(iter(given), None)


def refuse_true_abstention(both: Sequence[Any]) -> None:
    """Refuse the labels that are both an abstention and a true class, if there are any."""
    if both:
        raise InputError(
            f"{listed(both[:1])} is given to {option('abstain')}, but some rows truly have it. "
            f"Leave those rows out with {option('ignore', both[0])}, or let it be a class."
        )


def on_ignoring(marks: Sequence[Any], rows: int, cells: int = 0) -> list[Finding]:
    """The finding that counts what was left out, if anything was."""
    if not (rows or cells):
        return []
    shown = ["NaN" if mark in (None, "NaN") else quoted(mark) for mark in marks[:_SHOWN]]
    what = joined([*shown, more(len(marks) - _SHOWN)] if marks[_SHOWN:] else shown)
    message = tr("Left out {rows} whose truth is {marks}.", rows=counted(rows, "row"), marks=what)
    if cells:
        message = sentences(
            tr(
                "Left out {cells} whose truth is {marks}. Each label is judged on the rows that "
                "have a truth for it.",
                cells=counted(cells, "cell"),
                marks=what,
            ),
            tr("That left nothing of {rows}.", rows=counted(rows, "row")) if rows else None,
        )
    return [Finding("ignored-rows", message, None, Frozen({"rows": rows, "cells": cells}))]

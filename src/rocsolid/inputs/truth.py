"""Line the truth up with predictions and scores, class by class."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from rocsolid._core.keys import Scores
from rocsolid.inputs.classes import (
    codes_in,
    indicators,
    place_of,
    places_by_name,
    refuse_ids,
    score_classes,
)
from rocsolid.inputs.labels import Labels
from rocsolid.inputs.two_columns import one_score, scale_of
from rocsolid.results.errors import InputError, counted, option
from rocsolid.results.types import Array, Label

Names: TypeAlias = Sequence[Any] | None  # A data frame's column names.


def rows_in(column: Labels | Array) -> int:
    """The number of rows in a column of labels or a multilabel matrix."""
    return len(column.codes if isinstance(column, Labels) else column)


def label_sets(
    columns: Mapping[str, tuple[Labels | Array, Names]], labels: Any, pos_label: Any = None
) -> tuple[list[Array], tuple[Label, ...]]:
    """Multilabel columns, the truth first, as boolean matrices over the same labels."""
    if pos_label is not None:
        raise InputError(f"{option('pos_label')} has no meaning for multilabel rows. Leave it out.")
    given = {
        name: values for name, (values, _) in columns.items() if not isinstance(values, Labels)
    }
    for name in columns.keys() - given.keys():
        raise InputError(
            f"{next(iter(given))} has several values per row but {name} has one. Give both as "
            f"one label per row, or both as multilabel; class scores go in {option('y_score')}."
        )
    if labels is None and all(values.ndim == 1 for values in given.values()):
        sets = (
            row for values in given.values() for row in values if isinstance(row, set | frozenset)
        )
        labels = (
            sorted(set().union(*sets), key=lambda label: (isinstance(label, str), label)) or None
        )
    (first, (_, first_names)), *_ = columns.items()
    matrices: list[Array] = []
    for name, values in given.items():
        if matrices and values.ndim == 2:
            _check_width(name, values, len(labels), first)
            values = by_name(values, columns[name][1], first_names)
        matrix, labels = indicators(values, name, labels, first_names)
        matrices.append(matrix)
    return matrices, labels


def by_name(matrix: Array, names: Names, wanted: Names) -> Array:
    """Put a data frame's columns in the order of some classes, if they are named after those."""
    if names is None or wanted is None or list(names) == list(wanted):
        return matrix
    if set(names) == set(wanted) and len(set(names)) == len(names):
        return matrix[:, [list(names).index(name) for name in wanted]]
    places = places_by_name(wanted, names)
    return matrix if places is None or places == sorted(places) else matrix[:, places]


def _check_width(name: str, matrix: Array, width: int, against: str) -> None:
    if matrix.shape[1] != width:
        raise InputError(
            f"{against} has {counted(width, 'label')} but {name} has "
            f"{counted(matrix.shape[1], 'column')}. Give one column per label."
        )


def class_truth(
    truth: Labels | Array,
    scores: Scores,
    labels: Any,
    truth_names: Names,
    score_names: Names,
    name: str = "y_score",
) -> tuple[Array, Scores, tuple[Label, ...]]:
    """The truth as codes or indicators, the scores, and the class of each score column."""
    if scores.values.ndim != 2:
        raise InputError(
            f"{name} has one score per row. Give a column for each class, or use sweep for two."
        )
    if isinstance(truth, Labels):
        width = scores.values.shape[1]
        if labels is None and len(truth.classes) > width:
            refuse_ids("y_true", truth, width)
        classes = score_classes(truth.classes, width, labels, score_names, name)
        codes = codes_in(truth, classes, "y_true")
        return codes, scores._replace(values=by_name(scores.values, score_names, classes)), classes
    if labels is None and truth.ndim == 1:
        labels = score_names
    matrix, classes = indicators(truth, "y_true", labels, truth_names or score_names)
    _check_width(name, scores.values, len(classes), "y_true")
    wanted = truth_names or classes
    return matrix, scores._replace(values=by_name(scores.values, score_names, wanted)), classes


def positive_score(scores: Scores, classes: Sequence[Label], positive: Label) -> Scores:
    """The positive class's score, from a matrix with a column for each of these classes."""
    place = place_of(positive, classes, "pos_label")
    if len(classes) == 2:
        return one_score(scores.values, place, scale_of(scores))
    return Scores.of(scores.values[:, place].copy())

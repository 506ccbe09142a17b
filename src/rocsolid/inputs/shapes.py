"""Arguments whose rows do not line up as an array's do: lists of labels, and a row with no axis."""

import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from rocsolid._core.keys import Scores
from rocsolid.inputs.arrays import as_arrow, first_object, library, refuse_missing
from rocsolid.inputs.labels import Labels, is_missing, plain_label
from rocsolid.results.errors import InputError, quoted


def as_one_row(values: Any) -> Any:
    """An array or a tensor with an axis of one row in front."""
    return values[None] if library(values) == "torch" else np.asarray(values)[None]


def is_flat(values: Any, size: int) -> bool:
    """Whether a list, an array or a tensor holds just so many single values."""
    if library(values) not in ("", "torch"):
        return False
    shape = (len(values),) if isinstance(values, list | tuple) else getattr(values, "shape", ())
    return tuple(shape) == (size,) and not isinstance(first_object(values), Collection)


def has_one_row(values: Any) -> bool:
    """Whether a list, an array or a tensor has just one row."""
    shape = (len(values),) if isinstance(values, list | tuple) else getattr(values, "shape", ())
    return tuple(shape[:1]) == (1,)


def width_of(values: Any) -> int | None:
    """The number of columns in what looks like a matrix, before it has been checked."""
    shape: Sequence[int] = getattr(values, "shape", ())
    if len(shape) == 2:
        return int(shape[1])
    first: Any = None if isinstance(values, Scores) else first_object(values)
    return len(first) if _is_list(first) else None


def with_row_axis(values: Any, one_row: bool = False) -> Any:
    """Give back the axis that `squeeze()` took: from a value, or from the columns of `one_row`."""
    shape = getattr(values, "shape", None)
    if shape is None or library(values) not in ("", "torch") or hasattr(values, "toarray"):
        return values
    squeezed = len(shape) == 0 or (one_row and len(shape) == 1 and shape[0] > 1)
    return as_one_row(values) if squeezed else values


def with_label_sets(
    columns: Mapping[str, Any],
    width: int | None = None,
    multilabel: bool = False,
    marks: Collection[Any] = (),
) -> dict[str, Any]:
    """The columns, with a set for each row in those that list each row's labels.

    Lists of one length are a matrix if they could be, and lists of one label are single labels,
    unless something else shows that the rows are `multilabel`.

    Args:
        width: The number of labels, where that is known.
        marks: What may stand in a matrix for a cell that nobody labelled.
    """
    nested = {name: rows for name, own in columns.items() if (rows := _lists(own)) is not None}
    if not nested or (marks and all(_is_marked_matrix(own, marks) for own in nested.values())):
        return dict(columns)
    sets = {name: _as_sets(rows, name, width, False) for name, rows in nested.items()}
    if multilabel or any(sets.values()) or any(map(_holds_sets, columns.values())):
        sets = {
            name: sets[name] or _as_sets(own, name, width, True) for name, own in nested.items()
        }
    return {name: sets.get(name) or own for name, own in columns.items()}


def _is_marked_matrix(rows: Sequence[Any], marks: Collection[Any]) -> bool:
    allowed = {0, 1, *marks}
    return all(_is_list(row) and len(row) == len(rows[0]) for row in rows) and all(
        (None if is_missing(cell) else plain_label(cell)) in allowed
        for row in rows
        for cell in _items(row)
    )


def _holds_sets(values: Any) -> bool:
    return isinstance(first_object(values), set | frozenset)


def _is_list(row: Any) -> bool:
    return isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1


def _lists(values: Any) -> Sequence[Any] | None:
    """The rows, if they start with a list and are not plainly a matrix."""
    if isinstance(values, Labels):
        return None
    if (column := as_arrow(values)) is None:
        first = first_object(values)
        if not _is_list(first):
            return None
        # In a column of objects, tuples of one length are compound classes.
        in_column = isinstance(first, tuple) and not isinstance(values, list | tuple)
        alike = in_column and all(
            isinstance(row, tuple) and len(row) == len(first) for row in values
        )
        return None if alike else list(values)
    if not hasattr(column.type, "value_field") or not len(column):
        return None
    import pyarrow.compute as pc

    shortest, longest = pc.min_max(pc.list_value_length(column)).as_py().values()
    first = column[0].as_py() or ()
    return None if shortest == longest and _repeated(first) else list(column.to_pylist())


def _items(row: Any) -> list[Any]:
    return list(row.tolist() if hasattr(row, "tolist") else row)


def _repeated(row: Sequence[Any]) -> list[Any]:
    """What a row holds more than once, as indicators and the tags of tokens do, and no labels."""
    return [label for label, count in Counter(map(plain_label, row)).items() if count > 1]


def _as_sets(
    rows: Sequence[Any], name: str, width: int | None, multilabel: bool
) -> list[frozenset[Any]] | None:
    """None where the rows are something else: a matrix, single labels, or scores."""
    try:
        sizes = set(map(len, rows))
    except TypeError:
        refuse_missing(name, np.array([is_missing(row) for row in rows]))
        return None
    could_be_matrix = sizes == {2} and width in (None, 2)
    if (sizes == {1} and not multilabel) or (could_be_matrix and _only_bits(rows)):
        return None
    sets: list[frozenset[Any]] = []
    for at, row in enumerate(rows):
        items = _items(row)
        if isinstance(row, str | bytes) or any(map(_is_list, items)):
            return None
        if any(map(is_missing, items)):
            refuse_missing(name, np.array([any(map(is_missing, _items(own))) for own in rows]))
        sets.append(frozenset(map(plain_label, items)))
        if any(isinstance(label, float) for label in sets[-1]):
            return None
        if len(sets[-1]) < len(items):
            if len(sizes) == 1:
                return None
            raise InputError(
                f"{name} is ragged, and position {at} has {quoted(_repeated(items)[0])} more than "
                "once, so it is no list of a row's labels. Give a matrix the same number in every "
                "row, join sequences of labels into one, or give each row's labels as a set."
            )
    return sets


def _only_bits(rows: Sequence[Any]) -> bool:
    each = map(_items, rows) if hasattr(rows[0], "tolist") else rows
    return all(map((0, 1).__contains__, itertools.chain.from_iterable(each)))

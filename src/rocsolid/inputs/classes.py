"""Decide what the classes are, which one is positive, and which column belongs to which."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rocsolid.inputs.arrays import refuse, refuse_missing, to_numpy
from rocsolid.inputs.labels import Labels, encode_column, is_missing, plain_label, recode
from rocsolid.results.errors import (
    InputError,
    counted,
    listed,
    option,
    quoted,
    retry_with,
    suggestion,
)
from rocsolid.results.types import Array, Label

MAX_CLASSES = 50_000

# Each negative word beside the positive word that it is the opposite of.
_OPPOSITES = (
    ("0", "1"),
    ("-1", "1"),
    ("-1", "+1"),
    ("false", "true"),
    ("f", "t"),
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("否", "是"),
    ("假", "真"),
    ("负", "正"),
    ("负例", "正例"),
    ("负样本", "正样本"),
    ("阴性", "阳性"),
)


class Rest(str):
    """The name of the negative class where the rows do not give one, such as "not fraud"."""

    __slots__ = ()


def check_labels(labels: Any) -> tuple[Label, ...]:
    """The user's own list of classes, in their order."""
    encoded = encode_column(list(labels) if isinstance(labels, range) else labels, "labels")
    classes = tuple(encoded.classes[code] for code in encoded.codes.tolist())
    if len(encoded.classes) < len(classes):
        repeated = encoded.classes[int(np.bincount(encoded.codes).argmax())]
        raise InputError(
            f"{option('labels')} names {quoted(repeated)} twice. Name each class once."
        )
    return classes


def classes_of(columns: Mapping[str, Labels], labels: Any = None) -> tuple[Label, ...]:
    """The classes of some columns of labels: `labels` if given, else all that occur, sorted."""
    if labels is not None:
        return check_labels(labels)
    (first_name, first), *others = columns.items()
    for name, column in others:
        check_same_type(first_name, first.classes[0], name, column.classes[0])
    fewest = min(len(column.classes) for column in columns.values())
    for name, column in columns.items():
        refuse_ids(name, column, fewest if others else None)
    if all(column.classes == first.classes for _, column in others):
        return tuple(first.classes)
    return tuple(sorted(set().union(*(column.classes for column in columns.values()))))


def refuse_ids(name: str, column: Labels, classes_elsewhere: int | None) -> None:
    """Refuse a column with so many distinct values that it must be row ids."""
    count, rows = len(column.classes), len(column.codes)
    lopsided = classes_elsewhere is not None and count >= 20 and count > 4 * classes_elsewhere
    if count > MAX_CLASSES or (count > 0.9 * rows and (count > 1000 or lopsided)):
        raise InputError(
            f"{name} has {count:,} distinct values in {counted(rows, 'row')}, such as "
            f"{listed(column.classes[:3])}, so it looks like ids, not classes. Give the column "
            f"of classes; if these are the classes, list them with {option('labels')}."
        )


def check_same_type(name: str, value: Label, other_name: str, other: Label) -> None:
    """Refuse two columns of which one holds text and the other numbers."""
    if isinstance(value, str) != isinstance(other, str):
        kinds = ("strings", "numbers") if isinstance(value, str) else ("numbers", "strings")
        raise InputError(
            f"{name} holds {kinds[0]}, such as {quoted(value)}, but {other_name} holds "
            f"{kinds[1]}, such as {quoted(other)}, and the two never match. "
            "Convert one to the type of the other."
        )


def codes_in(column: Labels, classes: Sequence[Label], name: str) -> Array:
    """Each row's place in `classes`. A row of any other class is refused."""
    place = {label: code for code, label in enumerate(classes)}
    mapping = np.array([place.get(label, -1) for label in column.classes])
    if mapping.min() < 0:
        check_same_type(name, column.classes[0], "labels", classes[0])
        unknown = [label for label in column.classes if label not in place]
        fix = (
            f"The classes are {listed(classes)}. Add it to {option('labels')} or remove those rows."
        )
        aside = f" of a class that is not listed ({listed(unknown, 3)})"
        refuse(name, mapping[column.codes] < 0, "row", fix, aside)
    return recode(column.codes, mapping, len(classes))


def place_of(label: Any, classes: Sequence[Label], name: str = "label") -> int:
    """The place of a class that the user named."""
    label = plain_label(label)
    if label not in classes:
        raise InputError(
            f"{option(name, label)} is not among the classes, which are {listed(classes)}."
            + suggestion(str(label), map(str, classes))
        )
    return classes.index(label)


def plain_pair(classes: Sequence[Label]) -> tuple[Label, Label] | None:
    """The negative and the positive class, where it is plain which is which.

    >>> plain_pair(["no", "yes"]), plain_pair([0]), plain_pair(["cat", "dog"])
    (('no', 'yes'), (0, 1), None)
    """
    return _plain_pair(*classes) if 0 < len(classes) <= 2 else None


@functools.lru_cache(maxsize=256, typed=True)
def _plain_pair(*classes: Label) -> tuple[Label, Label] | None:
    words = {str(label).casefold(): label for label in classes}
    for pair in _OPPOSITES if len(words) == len(classes) else ():
        if words.keys() <= set(pair):
            negative, positive = (words.get(word, _styled(word, classes[0])) for word in pair)
            return negative, positive
    return None


def _styled(word: str, like: Label) -> Label:
    if isinstance(like, bool):
        return word == "true"
    if isinstance(like, int):
        return int(word)
    return word.upper() if like.isupper() else word.title() if like.istitle() else word


def binary_pair(
    classes: Sequence[Label], pos_label: Any, name: str = "y_true"
) -> tuple[Label, Label]:
    """The negative and the positive class. With more than two, the rest are all negative."""
    pair = plain_pair(classes)
    if pos_label is None:
        if pair is not None:
            return pair
        if len(classes) > 2:
            raise InputError(
                f"{name} has {len(classes):,} classes ({listed(classes)}) but there is one score "
                f"per row. Give a score for each class, or name the class that the score is for "
                f"with {option('pos_label')} to set it against the rest."
            )
        raise InputError(
            f"Nothing says which class is positive: {name} holds {listed(classes)}. Name the "
            "class that a high score stands for."
            + retry_with([option("pos_label", label) for label in classes])
        )
    positive = plain_label(pos_label)
    if pair is not None and positive in pair:
        return pair if positive == pair[1] else pair[::-1]
    if len(classes) > 1 or isinstance(positive, str) != isinstance(classes[0], str):
        positive = classes[place_of(positive, classes, "pos_label")]
    others = [label for label in classes if label != positive]
    return others[0] if len(others) == 1 else Rest(f"not {positive}"), positive


def with_positive(
    classes: tuple[Label, ...], pos_label: Any, fixed: bool
) -> tuple[tuple[Label, ...], int | None]:
    """The classes and the place of the positive one, if it is named or plain.

    Rows that all hold one class of a pair still get both classes, unless the list is `fixed`.
    """
    pair = plain_pair(classes) if pos_label is None else binary_pair(classes, pos_label)
    if pair is None:
        return classes, None
    if len(classes) == 1 and not fixed:
        classes = tuple(sorted(label for label in pair if not isinstance(label, Rest)))
    if pos_label is None and pair[1] not in classes:
        return classes, None
    return classes, place_of(pair[1], classes, "pos_label")


def is_class(column: Labels, label: Label) -> Array:
    """Whether each row is of this class."""
    if label not in column.classes:
        return np.zeros(len(column.codes), bool)
    code = column.classes.index(label)
    if code == 1 and len(column.classes) == 2 and column.codes.itemsize == 1:
        return column.codes.view(bool)
    mask: Array = column.codes == code
    return mask


def score_classes(
    present: Sequence[Label], width: int, labels: Any, names: Sequence[Any] | None, name: str
) -> tuple[Label, ...]:
    """The class of each column of a score matrix.

    That is `labels`; else the data frame's column names, if they spell the classes; else the
    sorted classes, if there is a column for each; else the column numbers.
    """
    named = [plain_label(column) for column in names or ()]
    if labels is not None:
        classes = check_labels(labels)
        if len(classes) != width:
            raise InputError(
                f"{name} has {counted(width, 'column')} but {option('labels')} names "
                f"{counted(len(classes), 'class', 'classes')}. Name the class of each column."
            )
        return classes
    if named and not isinstance(present[0], str):
        named = [_whole_number(column) for column in named]
    if named and named != list(range(width)) and set(present) <= set(named):
        return check_labels(named)
    if len(present) == width:
        places = places_by_name(present, named)
        return tuple(present if places is None else (present[at] for at in np.argsort(places)))
    if width == 2 and (pair := plain_pair(present)):
        return tuple(sorted(pair))
    if all(isinstance(label, int) and 0 <= label < width for label in present):
        return tuple(range(width))
    odd = [label for label in present if isinstance(label, int) and not 0 <= label <= width]
    raise InputError(
        f"{name} has {counted(width, 'column')} but the labels hold "
        f"{counted(len(present), 'class', 'classes')} ({listed(present)}). Name the class of "
        f"each column, in order, with {option('labels')}."
        + (
            f" If {odd[0]} marks rows to leave out, give {option('ignore', odd[0])}."
            if len(odd) == 1
            else ""
        )
    )


def places_by_name(classes: Sequence[Any], names: Sequence[Any]) -> list[int] | None:
    """Each class's column, if the names spell the classes in one pattern and in any case.

    Names that only count up, as a data frame's default ones do, spell nothing.

    >>> places_by_name(["cat", "dog"], ["p_Dog", "p_Cat"]), places_by_name([1, 0], ["V0", "V1"])
    ([1, 0], None)
    """
    texts = [str(label).casefold() for label in classes]
    place = {str(name).casefold(): at for at, name in enumerate(names)}
    if not len({*texts}) == len(place) == len(texts) == len(names):
        return None
    name = next(iter(place))
    for text in (text for text in texts if text and text in name):
        for before, _, after in (name.partition(text), name.rpartition(text)):
            if all(before + one + after in place for one in texts):
                places = [place[before + one + after] for one in texts]
                spelt = [texts[at] for at in np.argsort(places)]
                counts = ([*map(str, range(first, first + len(texts)))] for first in (0, 1))
                return None if spelt in counts else places
    return None


def _whole_number(name: Label) -> Label:
    return int(name) if isinstance(name, str) and name.removeprefix("-").isdecimal() else name


def indicators(
    values: Array, name: str, labels: Any, names: Sequence[Any] | None
) -> tuple[Array, tuple[Label, ...]]:
    """Multilabel input as booleans, one column per label, and the labels.

    It comes as a matrix of 0 and 1, or as a set of labels per row.
    """
    if values.ndim == 1:
        return _from_sets(values, name, labels)
    if values.ndim > 2:
        raise InputError(f"{name} has shape {values.shape}. Give one row per example.")
    if values.dtype != bool:
        if values.dtype.kind in "fO":
            refuse_missing(
                name,
                np.vectorize(is_missing)(values) if values.dtype == object else values != values,
            )
        if (other := (values != 0) & (values != 1)).any():
            fix = (
                "A matrix is read as multilabel; give class scores as scores, or one label per row."
            )
            refuse(name, other, "value", fix, " other than 0 and 1")
    width = values.shape[1]
    if labels is None and names is not None:
        labels = [str(column) for column in names] if len(set(map(type, names))) > 1 else names
    return values.astype(bool), score_classes(
        (), width, range(width) if labels is None else labels, None, name
    )


def _from_sets(values: Array, name: str, labels: Any) -> tuple[Array, tuple[Label, ...]]:
    if not all(isinstance(row, set | frozenset) for row in values):
        raise InputError(f"{name} mixes sets with single labels. Give a set for every row.")
    members = [label for row in values for label in row]
    if not members and labels is None:
        raise InputError(f"{name} holds only empty sets. List the labels with {option('labels')}.")
    column = encode_column(to_numpy(members, name), name) if members else None
    classes = tuple(column.classes) if column and labels is None else check_labels(labels)
    matrix = np.zeros((len(values), len(classes)), bool)
    if column:
        rows = np.repeat(np.arange(len(values)), [len(row) for row in values])
        matrix[rows, codes_in(column, classes, name)] = True
    return matrix, classes

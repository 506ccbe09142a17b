"""Pair the rows of a table of predictions with those of a table of the truth."""

from typing import Any

import numpy as np
import pyarrow.compute as pc

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.errors import (
    DuplicateIdError,
    InputError,
    UnmatchedRowsError,
    counted,
    listed,
    option,
)
from rocsolid.results.language import sentences, tr
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import cell_text, filled, one_array
from rocsolid.tables.cells.ids import empty_ids
from rocsolid.tables.roles.keys import INDEX
from rocsolid.tables.rows import ColumnSpec, Rows


def join(
    predictions: Rows,
    truth: Rows,
    keys: tuple[ColumnSpec, ColumnSpec] | None,
    names: tuple[str, str],
    drop_missing: bool,
    whole: bool = True,
    subset: bool = False,
) -> tuple[Rows, int]:
    """The predictions with the truth beside them, and how many rows of the truth have none.

    Unless the tables are `whole`, they are the rows of some of the ids. A `subset` need not
    predict every id of the truth.
    """
    bad, lost = np.zeros(predictions.size, bool), 0
    if keys is None:
        check_sizes(predictions.size, truth.size, names)
    else:
        ids = one_array(predictions.values[keys[0]]), one_array(truth.values[keys[1]])
        for column, name, key in zip(ids, names, keys, strict=True):
            check_unique(column, name, key.column, whole)
        order = places_in(*ids)
        bad = order < 0
        unmatched = np.bincount(order[~bad], minlength=truth.size) == 0
        if not drop_missing or (whole and bad.all()):
            check_matched((ids[1], unmatched & (not subset)), (ids[0], bad), names[::-1], whole)
            check_matched((ids[0], bad), (ids[1], unmatched), names, whole)
        lost = int(unmatched.sum())
        if not truth.size:
            return predictions._replace(bad=bad), lost
        answers = {spec: column for spec, column in truth.values.items() if spec != keys[1]}
        truth = truth._replace(values=answers).take(order.clip(0))
    for lacking in (predictions.bad, truth.bad):
        bad = bad if lacking is None else bad | lacking
    values = {**predictions.values, **truth.values}
    return Rows(values, bad if bad.any() else None, predictions.size), lost


def places_in(ids: Any, others: Any) -> Array:
    """Where each id stands among some others; -1 if it is not there, or is empty."""
    places = from_arrow(filled(pc.index_in(ids, value_set=others), -1), "").astype(np.intp)
    places[empty_ids(ids)] = -1
    return places


def join_note(keys: tuple[ColumnSpec, ColumnSpec] | None, truth: str, lost: int) -> str:
    """How the tables were paired."""
    if keys is None:
        return tr(
            "The files share no id, so rows are paired with {truth} by position.", truth=truth
        )
    column = tr("the index") if keys[0].column == INDEX else keys[0].column
    return sentences(
        tr("Rows are joined with {truth} on {column}.", truth=truth, column=column),
        tr("Dropped {rows} of it with no prediction.", rows=counted(lost, "row")) if lost else None,
    )


def check_sizes(predictions: int, truth: int, names: tuple[str, str]) -> None:
    """Refuse tables that must pair by position, and differ in length."""
    if predictions != truth:
        raise InputError(
            f"{names[0]} has {counted(predictions, 'row')} and {names[1]} has {truth:,}, and "
            f"they share no id column to pair them by. Name one with {option('id')}."
        )


def _examples(ids: Any, marked: Array) -> str:
    rows = np.flatnonzero(marked)
    return listed([cell_text(ids[int(row)].as_py()) for row in rows[:5]]) + (
        f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    )


def _some(marked: Array, noun: str, whole: bool) -> str:
    return ("" if whole else "at least ") + counted(int(marked.sum()), noun)


def check_unique(ids: Any, name: str, column: str, whole: bool) -> None:
    """Refuse an id that stands in two rows."""
    encoded = ids.dictionary_encode()
    if len(encoded.dictionary) == len(ids):
        return
    repeated = (np.bincount(from_arrow(encoded.indices, "")) > 1) & ~empty_ids(encoded.dictionary)
    if repeated.any():
        raise DuplicateIdError(
            f"{name} has {_some(repeated, 'duplicate id', whole)} in column {column!r}: "
            f"{_examples(encoded.dictionary, repeated)}. Keep one row for each id, or name "
            f"another column with {option('id')}."
        )


def check_matched(
    lost: tuple[Any, Array],
    spare: tuple[Any, Array],
    names: tuple[str, str],
    whole: bool,
    noun: str = "id",
) -> None:
    """Refuse ids of the first table that the second lacks. Each pair is ids and those marked."""
    if lost[1].any():
        instead = f" It has instead {_examples(*spare)}." if spare[1].any() else ""
        raise UnmatchedRowsError(
            f"{names[1]} is missing {_some(lost[1], noun, whole)} of {names[0]}: "
            f"{_examples(*lost)}.{instead} Add those rows, or leave them out with "
            f"{option('drop_missing', True)}."
        )

"""Pair the rows of a table of predictions with those of a table of the truth."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rocsolid.inputs.arrays import from_arrow
from rocsolid.results.errors import InputError, counted, listed, option
from rocsolid.results.types import Array
from rocsolid.tables.roles import Columns
from rocsolid.tables.scan import Rows, Want
from rocsolid.tables.source import cell_text, one_array
from rocsolid.tables.vocabulary import meaning


def find_keys(predictions: Columns, truth: Columns, given: str | None) -> tuple[str, str] | None:
    """The id column of each table, or None if they must pair by position."""
    if given is not None:
        return predictions.named("id", given).title, truth.named("id", given).title
    twins = {name.casefold(): name for name in truth.free}
    shared = [
        (a, twins[a.casefold()])
        for a in predictions.free[:500]
        if a.casefold() in twins and not meaning(a).is_role
    ]
    distinct = [
        (a, b)
        for a, b in shared
        if predictions[a].unique and truth[b].unique and not predictions[a].fractional
    ]
    # A column that only numbers each file's rows would pair them by position, whatever its name.
    telling = [
        (a, b) for a, b in distinct if not (predictions[a].counts_rows and truth[b].counts_rows)
    ]
    own, other = (
        [n for n in c.having("id") if not meaning(n).is_role] for c in (predictions, truth)
    )
    named = [pair for pair in shared if pair[0] in own]
    pairs = (
        [pair for pair in named if pair in telling][:1]
        or telling
        or named
        or [(a, b) for a in own for b in other]
    )
    if len(pairs) > 1:
        predictions.refuse(
            "Several columns could be the id to join on.", "id", [a for a, _ in pairs]
        )
    if not pairs:
        return None
    return predictions.named("id", pairs[0][0]).title, truth.named("id", pairs[0][1]).title


def join(
    predictions: Rows,
    truth: Rows,
    keys: tuple[Want, Want] | None,
    names: tuple[str, str],
    drop_missing: bool,
) -> tuple[Rows, str]:
    """The predictions with the truth beside them, and a note on how they were paired."""
    order: Array | slice = slice(None)
    bad = np.zeros(predictions.size, bool)
    if keys is None:
        if predictions.size != truth.size:
            raise InputError(
                f"{names[0]} has {counted(predictions.size, 'row')} and {names[1]} has "
                f"{truth.size:,}, and "
                f"they share no id column to pair them by. Name one with {option('id')}."
            )
        note = f"The files share no id, so rows are paired with {names[1]} by position."
    else:
        ids = _comparable(one_array(predictions.values[keys[0]]), one_array(truth.values[keys[1]]))
        for column, name, key in zip(ids, names, keys, strict=True):
            _check_unique(column, name, key.column)
        order = from_arrow(pc.index_in(ids[0], value_set=ids[1]).fill_null(-1), "")
        bad = order < 0
        unmatched = np.bincount(order[~bad], minlength=truth.size) == 0
        if not drop_missing or bad.all():
            _check_matched(ids[1], unmatched, names[1], names[0], ids[0], bad)
            _check_matched(ids[0], bad, names[0], names[1], ids[1], unmatched)
        note = f"Rows are joined with {names[1]} on {keys[0].column}."
        if lost := int(unmatched.sum()):
            note += f" Dropped {counted(lost, 'row')} of it with no prediction."
    for lacking in (predictions.bad, None if truth.bad is None else truth.bad[order]):
        bad = bad if lacking is None else bad | lacking
    moved = {
        want: _taken(values, order)
        for want, values in truth.values.items()
        if keys is None or want != keys[1]
    }
    return Rows({**predictions.values, **moved}, bad if bad.any() else None, predictions.size), note


def _taken(values: Any, order: Array | slice) -> Any:
    if isinstance(order, slice) or isinstance(values, np.ndarray):
        return values[order]
    return values.take(pa.array(order.clip(0)))


def _comparable(*columns: Any) -> list[Any]:
    """Ids without the ".0" that a pass through floats adds."""
    if not any(pc.any(pc.ends_with(column, ".0")).as_py() for column in columns):
        return list(columns)
    return [pc.replace_substring_regex(column, r"^(-?[0-9]+)\.0$", r"\1") for column in columns]


def _examples(ids: Any, marked: Array) -> str:
    rows = np.flatnonzero(marked)
    return listed(
        [cell_text(ids[int(row)].as_py()) for row in rows[:5]]
    ) + f" and {len(rows) - 5:,} more" * (len(rows) > 5)


def _check_unique(ids: Any, name: str, column: str) -> None:
    encoded = ids.dictionary_encode()
    if len(encoded.dictionary) < len(ids):
        repeated = np.bincount(from_arrow(encoded.indices, "")) > 1
        raise InputError(
            f"{name} has {counted(int(repeated.sum()), 'duplicate id')} in column {column!r}: "
            f"{_examples(encoded.dictionary, repeated)}. Keep one row for each id, or name "
            f"another column with {option('id')}."
        )


def _check_matched(
    ids: Any, lost: Array, name: str, other: str, other_ids: Any, spare: Array
) -> None:
    if lost.any():
        instead = f" It has instead {_examples(other_ids, spare)}." if spare.any() else ""
        raise InputError(
            f"{other} is missing {counted(int(lost.sum()), 'id')} of {name}: "
            f"{_examples(ids, lost)}.{instead} "
            f"Add those rows, or leave them out with {option('drop_missing', True)}."
        )

"""The columns that a report is sliced by."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rocsolid._core.arrays import copied
from rocsolid.inputs.arrays import as_arrow, check_length, column_names, from_arrow, library
from rocsolid.inputs.labels import Labels, encode_column, is_missing
from rocsolid.inputs.schema import Schema
from rocsolid.inputs.weights import keep
from rocsolid.results.errors import InputError, RowsError, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import Finding, Frozen
from rocsolid.results.types import Array

EMPTY = "(empty)"
MAX_SLICES = 100_000
MAX_SLICE_CLASSES = 5_000_000
READABLE = 24  # The most slices that a report's text shows in full.


def slicing_columns(by: Any) -> dict[str, Any]:
    """One column, a list, a dict or a data frame of them, as columns by name."""
    if by is None:
        return {}
    if isinstance(by, str):
        raise InputError(
            f"by={quoted(by)} is a name, but evaluate takes the values. Give the column itself, "
            f"or use evaluate_table."
        )
    if (names := column_names(by)) is not None or isinstance(by, Mapping):
        return {str(name): by[name] for name in names or by}
    several = isinstance(by, list | tuple) and len(by) > 0 and np.ndim(by[0]) > 0
    columns: dict[str, Any] = {}
    for column in by if several else [by]:
        own = getattr(column, "name", None)
        unnamed = f"slice_{len(columns) + 1}" if several else "slice"
        columns[own if own and isinstance(own, str) and own not in columns else unnamed] = column
    return columns


def check_slices(column: Any, name: str, rows: int, kept: Array | None, classes: int) -> Labels:
    """A slicing column as codes. The rows that lack a value are a slice too, the last."""
    try:
        encoded = encode_column(column, f"by[{name!r}]", classes_only=False)
    except RowsError:
        encoded = _with_missing(column, f"by[{name!r}]")
    check_length(f"by[{name!r}]", len(encoded.codes), rows)
    check_slice_count(name, len(encoded.classes), classes)
    values, codes = keep(encoded, kept)
    return Labels(list(values), copied(codes, np.uint32))


def _missing_and_present(column: Any) -> tuple[Array, Any]:
    """Which rows lack a value, and the others in the column's own type."""
    if (arrow := as_arrow(column)) is not None:
        missing = from_arrow(arrow.is_null(nan_is_null=True), "")
        return missing, arrow.filter(~missing)
    if library(column) == "pandas":
        missing = np.asarray(column.isna()).ravel()
        return missing, column[~missing]
    array = np.ma.asarray(np.array(column, object) if isinstance(column, list | tuple) else column)
    lacks = np.isnat if array.dtype.kind in "mM" else np.vectorize(is_missing, [bool])
    missing = np.ma.getmaskarray(array) | lacks(array.data)
    return missing.ravel(), array.data[~missing]


def _with_missing(column: Any, name: str) -> Labels:
    missing, present = _missing_and_present(column)
    codes = np.zeros(len(missing), np.uint32)
    if missing.all():
        return Labels([EMPTY], codes)
    values, codes[~missing] = encode_column(present, name, classes_only=False)
    values = [*values, EMPTY] if EMPTY not in values else values
    codes[missing] = values.index(EMPTY)
    return Labels(values, codes)


def check_slice_count(name: str, count: int, classes: int) -> None:
    """Refuse more slices than a report can hold."""
    if count > (most := min(MAX_SLICES, MAX_SLICE_CLASSES // classes)):
        raise InputError(
            f"{option('by', name)} has {count:,} distinct values, more than the limit of {most:,} "
            "slices. Group them first, as into months or bands. A table's column can be binned by "
            "its name, as in age:4 or date:month."
        )


def many_slices(schema: Schema, by: str, fix: str) -> list[Finding]:
    """The finding on a slicing that could be binned, if it has too many slices to read."""
    if (count := schema.groups(by)) <= READABLE:
        return []
    message = tr("{by} has {count:,} slices, too many to read. {fix}", by=by, count=count, fix=fix)
    return [Finding("many-slices", message, None, Frozen({"by": by, "slices": count}))]


def advice_on_numbers(schema: Schema) -> list[Finding]:
    """The same for columns that were given as arrays of numbers."""
    fix = tr("Bin it first, as with pandas.qcut, or give evaluate_table a name such as 'age:4'.")
    return [
        finding
        for by, values in schema.slices.items()
        if not isinstance(values[0], str)
        for finding in many_slices(schema, by, fix)
    ]

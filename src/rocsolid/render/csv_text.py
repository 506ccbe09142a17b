"""A Table as CSV that is exact, and safe to open in a spreadsheet."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rocsolid.results.table import Table, object_column
from rocsolid.results.text import plain
from rocsolid.results.types import Array

_ROWS_AT_A_TIME = 1 << 13
_FORMULA_MARKS = ("=", "+", "-", "@")
_SIGNED_NUMBER = re.compile(
    r" *[+-](?:[0-9.,]*[0-9][.,]?(?:[eE][+-]?[0-9]+)? ?%?|(?i:inf(?:inity)?)) *"
)
_SUSPECT_LINE = re.compile(r"\n[^\S\n]*(?:[=@]|[+-](?![0-9]+(?:\.[0-9]+)?\n))")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def csv_pieces(table: Table, header: bool = True) -> Iterator[str]:
    """The CSV in pieces. Numbers read back as the same values, and NaN is an empty cell."""
    if header:
        yield _lines([list(table)])
    for start in range(0, len(table), _ROWS_AT_A_TIME):
        columns = [table[name][start : start + _ROWS_AT_A_TIME] for name in table]
        if all(column.dtype.kind in "iuf" for column in columns):
            yield _numbers(columns)
        else:
            yield _lines(zip(*(column.tolist() for column in columns), strict=True))


def class_cells(labels: Array, rows: Array) -> Array:
    """Each row's class, given its code; or its labels, given a row of flags, joined by ";"."""
    if rows.ndim == 1:
        return np.asarray(labels[rows])
    return object_column(";".join(map(str, labels[row])) for row in rows)


def _numbers(columns: list[Any]) -> str:
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    def as_arrow(column: Any) -> Any:  # `pa.array` would load pandas, which is slow and large.
        column = np.ascontiguousarray(column, np.float64 if column.dtype.kind == "f" else None)
        buffers = [np.packbits(column == column, bitorder="little"), column]
        kind = pa.from_numpy_dtype(column.dtype)
        return pa.Array.from_buffers(kind, len(column), [*map(pa.py_buffer, buffers)])

    table = pa.Table.from_arrays([*map(as_arrow, columns)], [*map(str, range(len(columns)))])
    out = io.BytesIO()
    arrow_csv.write_csv(table, out, arrow_csv.WriteOptions(include_header=False))
    return out.getvalue().decode()


def _lines(rows: Any) -> str:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return out.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = plain(value)
        return f"'{text}" if _like_a_formula(text) else text
    return None if isinstance(value, float) and math.isnan(value) else value


def _like_a_formula(text: str) -> bool:
    return text.lstrip().startswith(_FORMULA_MARKS)


def csv_records(columns: Sequence[Sequence[str]]) -> list[str]:
    """A record for each row of some cells, which stay as they are unless they could be formulas.

    >>> csv_records([["-0.50", "=A1"], ["007", "a, b"]])
    ['-0.50,007', '\\'=A1,"a, b"']
    """
    return [*map(",".join, zip(*map(_as_written, columns), strict=True))]


def _as_written(cells: Sequence[str]) -> Sequence[str]:
    # Most columns show at a glance that no cell needs a change.
    quoting = _NEEDS_QUOTES.search("".join(cells))
    if quoting or _SUSPECT_LINE.search("\n".join(["", *cells, ""])):
        cells = [
            f"'{cell}" if _like_a_formula(cell) and not _SIGNED_NUMBER.fullmatch(cell) else cell
            for cell in cells
        ]
    if quoting:
        cells = [
            '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
            for cell in cells
        ]
    return cells

"""A small read-only table of named columns."""

import dataclasses
from collections.abc import Iterator, KeysView, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from rocsolid.results.errors import counted, listed
from rocsolid.results.notebook import MOST_COLUMNS, abridged, table_html
from rocsolid.results.text import aligned, plain, shorten
from rocsolid.results.types import Array, ArrayLike

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 12


class Table:
    """Named NumPy columns of equal length, which cannot be written to.

    A column is `table["name"]` or `table.name`; `len(table)` counts rows, and iteration gives the
    columns' names. pandas, Polars and pyarrow take a Table as it is, though `pd.DataFrame(table)`
    goes row by row, and `to_pandas()` is far quicker on a long one.

    Parameters
    ----------
    columns : dict of array-like of shape (n_rows,)
        The columns by name, in order. A NumPy array is not copied.

    Examples
    --------
    >>> table = Table({"threshold": [0.9, 0.4], "recall": [0.5, 1.0]})
    >>> table.recall, len(table)
    (array([0.5, 1. ]), 2)
    """

    __slots__ = ("_columns",)

    def __init__(self, columns: Mapping[str, ArrayLike]) -> None:
        self._columns = {name: read_only(np.asarray(values)) for name, values in columns.items()}

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns, in order."""
        return tuple(self._columns)

    def keys(self) -> KeysView[str]:
        """The names of the columns, so that `dict(table)` works."""
        return self._columns.keys()

    def to_pandas(self) -> "pd.DataFrame":
        """A copy as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self._columns, copy=True)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        import pyarrow as pa

        columns = {name: _for_arrow(values) for name, values in self._columns.items()}
        return pa.table(columns).__arrow_c_stream__(requested_schema)

    def __array__(self, dtype: object = None, copy: object = None) -> Array:
        """A record for each row.

        `pd.DataFrame` ignores the Arrow stream. It takes column names only from a dict, which a
        Table cannot be, since `len` counts rows and `items` may be a column; or from dataclasses.
        """
        places = [f"_{at}" for at in range(len(self._columns))]
        record = dataclasses.make_dataclass("Row", places, repr=False, eq=False)
        for field, name in zip(dataclasses.fields(record), self._columns, strict=True):
            field.name = name  # It need not be an identifier.
        rows = object_column(object.__new__(record) for _ in range(len(self)))
        for row, values in zip(rows, zip(*self._columns.values(), strict=True), strict=True):
            vars(row).update(zip(self._columns, values, strict=True))
        return rows if len(rows) else rows.reshape(0, 0)

    def __getitem__(self, name: str) -> Array:
        """One column, of shape (n_rows,)."""
        if name not in self._columns:
            raise KeyError(f"No column {name!r}. The columns are {listed(self.columns, 30)}.")
        return self._columns[name]

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_") or name not in self._columns:
            raise AttributeError(f"This Table has no column or attribute {name!r}.")
        return self._columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()), ()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._columns,)

    def __repr__(self) -> str:
        shown = [row for row in abridged(len(self), _ROWS_SHOWN) if row is not None]
        rows = [[_cell(values[row]) for values in self._columns.values()] for row in shown]
        lines = aligned([list(self._columns), *rows], left=0)
        if len(self) > _ROWS_SHOWN:
            lines.insert(_ROWS_SHOWN // 2 + 1, f"… {len(self) - _ROWS_SHOWN:,} more rows")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        columns, places = self.columns, abridged(len(self), _ROWS_SHOWN)
        names = [None if at is None else columns[at] for at in abridged(len(columns), MOST_COLUMNS)]
        rows = [
            ["…" if row is None or name is None else _cell(self[name][row]) for name in names]
            for row in places
        ]
        head = ["…" if name is None else _cell(name) for name in names]
        size = f"{counted(len(self), 'row')} × {counted(len(columns), 'column')}"
        return table_html(head, rows, size if None in (*places, *names) or not rows else "")


def read_only(values: Array) -> Array:
    """A view of `values` that cannot be written to."""
    view = values.view()
    view.flags.writeable = False
    return view


def object_column(values: Any) -> Array:
    """Python values as a column, without NumPy turning numbers into text or cutting text."""
    return np.fromiter(values, dtype=object)


def _for_arrow(values: Array) -> Any:
    if values.dtype != object:
        return values
    kinds = {type(value) for value in values if value is not None}
    if len(kinds) > 1 and str in kinds:
        return [None if value is None else str(value) for value in values]
    return list(values)


def _cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.4g}"
    return "" if value is None else shorten(plain(value), 30)

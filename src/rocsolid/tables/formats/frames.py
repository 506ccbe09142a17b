"""Data frames, and dicts of columns."""

import warnings
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import column_names, library, outside_the_package, to_numpy
from rocsolid.results.errors import InputError, listed, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers, one_array, text_array
from rocsolid.tables.formats import nested
from rocsolid.tables.formats.arrow_files import ArrowDataset
from rocsolid.tables.formats.hugging_face import open_dataset
from rocsolid.tables.formats.reader import UNNAMED, TableReader
from rocsolid.tables.formats.typed import Arrays, Typed


class Frame(Typed):
    """A data frame, or a dict of columns. Only the columns in use are converted.

    Attributes:
        index: Its pandas index, if it has one.
    """

    _kind = "a table"
    _by_position = True

    def __init__(self, frame: Any, name: str = UNNAMED, first: int = 0) -> None:
        self.first_row = first
        if hasattr(frame, "collect") and library(frame) == "polars":
            frame = frame.collect()
        if column_names(frame) is None and not isinstance(frame, Mapping):
            frame = pa.table(frame)
        keys = column_names(frame) or list(frame)
        self.index: Any = None
        if library(frame) == "pandas":
            self._columns, self.index = [column for _, column in frame.items()], frame.index
        elif library(frame) == "pyarrow":
            self._columns, self._schema = list(frame.columns), frame.schema
        else:
            self._columns = [frame[key] for key in keys]
        for key, column in zip(keys, self._columns, strict=True):
            single = isinstance(column, str | Mapping | Set) or not hasattr(column, "__len__")
            if single or getattr(column, "ndim", 1) == 0:
                raise InputError(
                    f"In {name}, {quoted(key)} is a single {type(column).__name__}, not a column. "
                    "Give a value for each row."
                )
        lengths = dict(zip(keys, map(len, self._columns), strict=True))
        if len(set(lengths.values())) > 1:
            raise InputError(
                f"The columns of {name} differ in length: {listed([*lengths.items()])}."
            )
        self._begin(name, keys, max(lengths.values(), default=0))

    def share_index(self) -> None:
        """Take the index of a dict's Series, or warn if they have several."""
        indexes = [
            (name, column.index)
            for name, column in zip(self.names, self._columns, strict=True)
            if library(column) == "pandas" and hasattr(column, "iloc")
        ]
        odd = next((name for name, index in indexes if not index.equals(indexes[0][1])), None)
        if odd is None:
            self.index = indexes[0][1] if indexes else None
            return
        self.warn_of_indexes(
            tr(
                "The columns {first} and {second} have different pandas indexes, and their rows "
                "are paired by position. To pair them by index, give pd.DataFrame(columns); if "
                "position is right, give each as .to_numpy().",
                first=quoted(indexes[0][0]),
                second=quoted(odd),
            )
        )

    def warn_of_indexes(self, message: str) -> None:
        """Lead the report with a doubt about the pairing of rows, and tell Python too."""
        self.warn(warning("different-indexes", message))
        warnings.warn(message, stacklevel=outside_the_package())

    def add_index_column(self, name: str, values: Any) -> None:
        """Offer the index, or a level of it, as a column."""
        self.names, self.index_names = [*self.names, name], [*self.index_names, name]
        self._paths.append((len(self._columns), ()))
        self._columns.append(values)

    def _has_records(self, field: int) -> bool:
        column = self._columns[field]
        if not self._rows or getattr(getattr(column, "dtype", None), "kind", "O") not in "OV":
            return False
        return nested.has_records(pa.field("", as_arrow(_rows_of(column, slice(1))).type))

    def _tables(self, fields: Sequence[int], size: int) -> Iterator[Arrays]:
        for start in range(0, self._rows, size):
            rows = slice(start, start + size)
            yield [as_arrow(_rows_of(self._columns[field], rows)) for field in fields]

    def _sampled_together(self) -> int:
        return 1

    def _taken(self, fields: Sequence[int], rows: Array) -> Iterator[Arrays]:
        yield [self._readable(at, as_arrow(_rows_of(self._columns[at], rows))) for at in fields]


def open_frame(source: Any) -> TableReader:
    """A table that is given as an object."""
    origin = library(source)
    if any(kind.__module__.startswith("datasets.") for kind in type(source).__mro__):
        return open_dataset(source)
    if origin == "pyarrow" and hasattr(source, "to_batches") and hasattr(source, "scanner"):
        return ArrowDataset(source)
    if origin == "pyarrow" and hasattr(source, "projected_schema"):  # A dataset's Scanner.
        source = source.to_table()
    if origin in ("pandas", "polars") and hasattr(source, "to_frame"):
        source = source.to_frame(source.name or "label")
    tabular = isinstance(source, Mapping) or hasattr(source, "__arrow_c_stream__")
    if not (tabular or (origin and (hasattr(source, "collect") or hasattr(source, "columns")))):
        raise InputError(
            f"Cannot read a {type(source).__name__} as a table. Give a path, a list of paths or a "
            "data frame; arrays go to evaluate."
        )
    frame = Frame(source)
    if isinstance(source, Mapping):
        frame.share_index()
    frame.unnested()
    for level, name in enumerate(() if frame.index is None else frame.index.names):
        if name is not None and str(name).strip() not in frame.names:
            frame.add_index_column(str(name).strip(), frame.index.get_level_values(level))
    return frame


def _rows_of(column: Any, rows: slice | Array) -> Any:
    source = library(column)
    if isinstance(rows, slice) or isinstance(column, np.ndarray) or source in ("pandas", "torch"):
        return getattr(column, "iloc", column)[rows]
    if source == "pyarrow":  # Taking from chunks would first join them all.
        chunks = getattr(column, "chunks", [column])
        ends = np.cumsum([len(chunk) for chunk in chunks])
        pieces = zip(chunks, ends, np.split(rows, rows.searchsorted(ends[:-1])), strict=True)
        return pa.concat_arrays(
            [
                nested.taken(chunk, arrow_integers(own - end + len(chunk)))
                for chunk, end, own in pieces
                if len(own)
            ]
        )
    return column.gather(rows) if source == "polars" else [column[row] for row in rows.tolist()]


def as_arrow(values: Any) -> Any:
    """A column of any library as an Arrow array."""
    source = library(values)
    if source == "pyarrow" or (source == "polars" and str(values.dtype) != "Object"):
        return one_array(values if source == "pyarrow" else values.to_arrow())
    if source == "pandas" and values.ndim == 1:
        if values.dtype.name == "category":
            codes, names = getattr(values, "array", values).codes, as_arrow(values.dtype.categories)
            indices = pa.array(codes, mask=codes < 0)
            return pa.DictionaryArray.from_arrays(indices, names, ordered=values.dtype.ordered)
        if values.dtype.name.startswith(("period", "interval")):
            codes, distinct = values.factorize()
            return text_array([*map(str, distinct)]).take(pa.array(codes, mask=codes < 0))
    elif source in ("torch", "pandas") or (hasattr(values, "__array__") and not source):
        values = to_numpy(values, "a column") if source else np.asanyarray(values)
    if isinstance(values, np.ndarray) and values.ndim == 2:
        flat = as_arrow(values.ravel())
        width = values.shape[1]
        return flat if width == 1 else pa.FixedSizeListArray.from_arrays(flat, width)
    for convert in (lambda same: same, lambda cells: [*map(_plain, cells)]):
        try:
            return one_array(pa.array(values := convert(values), from_pandas=True))
        except (pa.ArrowException, TypeError, OverflowError):
            continue
    return text_array(values)  # Mixed types, which text can hold.


def _plain(cell: Any) -> Any:
    """A tensor as NumPy, with every digit that it holds; a set as a list."""
    if library(cell) == "torch":
        cell = to_numpy(cell[None], "a column")[0]
    if isinstance(cell, np.ndarray) and cell.size == 1:
        return cell.ravel()[0]
    return sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell

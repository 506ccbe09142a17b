"""Formats that store types: Parquet, Arrow, npz, and data frames in memory."""

import copy
import functools
import zipfile
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import column_names, library, to_numpy
from rocsolid.results.errors import InputError, listed
from rocsolid.tables import limits
from rocsolid.tables.cells.arrow import cell_text, one_array, text_array
from rocsolid.tables.formats.reader import Batch, TableReader, reading, sample_rows

_BATCH_CELLS = 1 << 20


class Typed(TableReader):
    """A table of Arrow columns."""

    _rows: int
    _kind: str
    first_row = 0  # The number of rows before these, where they are part of a table.

    @abstractmethod
    def _tables(self, columns: Sequence[int], size: int) -> Iterator[Sequence[Any]]:
        """The columns, about `size` rows at a time."""

    def _begin(self, name: str, names: Sequence[Any], rows: int) -> None:
        self.name = name
        self.names = [str(n).strip() for n in names]
        self._rows = rows
        self.notes = []
        self.check_width(len(names))

    def sample(self, column: int) -> Sequence[str]:
        size = sample_rows(len(self.names))
        with reading(self.name, self._kind):
            first = next(self._tables([column], size), None)
            return (
                []
                if first is None
                else [cell_text(value).strip() for value in first[0][:size].to_pylist()]
            )

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        start = 0
        with reading(self.name, self._kind):
            for arrays in self._tables(columns, max(_BATCH_CELLS // len(columns), 1000)):
                place = functools.partial(self._place, self.first_row + start)
                yield functools.partial(Batch, [one_array(array) for array in arrays], place)
                start += len(arrays[0])
                self.progress = start / max(self._rows, 1)

    def _place(self, start: int, row: int) -> str:
        return f"row {start + row + 1:,}"


def _sliced(arrays: Sequence[Any], size: int) -> Iterator[Sequence[Any]]:
    for start in range(0, len(arrays[0]), size):
        yield [array[start : start + size] for array in arrays]


class Parquet(Typed):
    """A Parquet file. It is open only while it is read, so a folder can hold any number."""

    _kind = "Parquet"
    row_groups: list[int] | None = None

    def __init__(self, path: str, name: str) -> None:
        self._path = path
        with reading(name, self._kind), self._open() as file:
            self._fields, self.metadata = file.schema_arrow.names, file.metadata
            self._begin(name, self._fields, file.metadata.num_rows)

    def _open(self) -> Any:
        from pyarrow.parquet import ParquetFile

        metadata = getattr(self, "metadata", None)
        return ParquetFile(
            pa.OSFile(self._path), metadata=metadata, buffer_size=1 << 20, pre_buffer=False
        )

    def _tables(self, columns: Sequence[int], size: int) -> Iterator[Sequence[Any]]:
        fields = [self._fields[column] for column in columns]
        with self._open() as file:
            for batch in file.iter_batches(size, self.row_groups, fields):
                yield [batch.column(field) for field in fields]

    def split(self, rows: int) -> Sequence[TableReader]:
        parts: dict[int, Parquet] = {}
        first = 0
        for group in range(self.metadata.num_row_groups):
            if first // rows not in parts:
                part = parts[first // rows] = copy.copy(self)
                part.first_row, part.row_groups, part.metadata = first, [], None
            part.row_groups = [*(part.row_groups or ()), group]
            first += self.metadata.row_group(group).num_rows
        return list(parts.values()) or [self]


class ArrowFile(Typed):
    """An Arrow file or stream. Feather is the same."""

    _kind = "Arrow"

    def __init__(self, path: str, name: str) -> None:
        self._path = path
        with reading(name, self._kind), pa.OSFile(path) as file:
            self._stream = file.read(6) != b"ARROW1"
            file.seek(0)
            self._begin(
                name,
                (pa.ipc.open_stream if self._stream else pa.ipc.open_file)(file).schema.names,
                0,
            )

    def _tables(self, columns: Sequence[int], size: int) -> Iterator[Sequence[Any]]:
        included = sorted(columns)
        with pa.OSFile(self._path) as file:
            options = pa.ipc.IpcReadOptions(included_fields=included)
            reader = (pa.ipc.open_stream if self._stream else pa.ipc.open_file)(
                file, options=options
            )
            for batch in (
                reader if self._stream else map(reader.get_batch, range(reader.num_record_batches))
            ):
                batch.validate(full=True)  # A damaged offset would otherwise be followed.
                yield from _sliced(
                    [batch.column(included.index(column)) for column in columns], size
                )


class Frame(Typed):
    """A data frame, or a dict of columns. Only the columns in use are converted."""

    _kind = "a table"

    def __init__(self, frame: Any, name: str = "the table", first: int = 0) -> None:
        self.first_row = first
        if hasattr(frame, "collect") and library(frame) == "polars":
            frame = frame.collect()
        if column_names(frame) is None and not isinstance(frame, Mapping):
            frame = pa.table(frame)
        self._frame = frame
        self._keys = column_names(frame) or list(frame)
        lengths = {key: len(self._column(place)) for place, key in enumerate(self._keys)}
        if len(set(lengths.values())) > 1:
            raise InputError(
                f"The columns of {name} differ in length: {listed([*lengths.items()])}."
            )
        self._begin(name, self._keys, max(lengths.values(), default=0))

    def _column(self, place: int) -> Any:
        source = library(self._frame)
        if source == "pandas":
            return self._frame.iloc[:, place]
        return self._frame.column(place) if source == "pyarrow" else self._frame[self._keys[place]]

    def _tables(self, columns: Sequence[int], size: int) -> Iterator[Sequence[Any]]:
        whole = [getattr(column, "iloc", column) for column in map(self._column, columns)]
        for start in range(0, self._rows, size):
            yield [_as_arrow(column[start : start + size]) for column in whole]

    def _place(self, start: int, row: int) -> str:
        return f"position {start + row}"


def open_frame(source: Any) -> TableReader:
    """A table that is given as an object."""
    if library(source) or isinstance(source, Mapping) or hasattr(source, "__arrow_c_stream__"):
        return Frame(source)
    raise InputError(
        f"Cannot read a {type(source).__name__} as a table. Give a path, a list of paths or a "
        "data frame; arrays go to evaluate."
    )


def _as_arrow(values: Any) -> Any:
    source = library(values)
    if source in ("pyarrow", "polars"):
        return values if source == "pyarrow" else values.to_arrow()
    values = to_numpy(values, "a column") if source == "torch" else values
    if isinstance(values, np.ndarray) and values.ndim == 2:
        flat = _as_arrow(values.ravel())
        return (
            flat
            if values.shape[1] == 1
            else pa.FixedSizeListArray.from_arrays(flat, values.shape[1])
        )
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, OverflowError):  # Mixed types, which text can hold.
        return text_array(
            [sorted(v, key=str) if isinstance(v, set | frozenset) else v for v in values]
        )


def open_npz(path: str, name: str) -> Frame:
    """The arrays of an npz file that have a value for each row."""
    with reading(name, "npz"):
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.ARCHIVE_BYTES:
                limit = limits.size_text(limits.ARCHIVE_BYTES)
                raise InputError(
                    f"{name} unpacks to over the limit of {limit}. Save it as Parquet."
                )
        arrays, pickled = {}, []
        with np.load(path, allow_pickle=False) as file:
            for key in file.files:
                try:
                    arrays[key] = file[key]
                except ValueError as error:
                    if "pickle" not in str(error):
                        raise
                    pickled.append(key)
    lengths = [len(array) for array in arrays.values() if array.ndim]
    rows = max(lengths, key=lambda length: (lengths.count(length), length), default=0)
    kept = {
        key: array for key, array in arrays.items() if array.ndim in (1, 2) and len(array) == rows
    }
    frame = Frame(kept, name)
    if other := [key for key in arrays if key not in kept]:
        frame.notes.append(f"Left out {listed(other)}: not a value for each of the {rows:,} rows.")
    if pickled:
        frame.notes.append(
            f"Left out {listed(pickled)}: pickled objects could run code, so save them with "
            "astype(str)."
        )
    return frame

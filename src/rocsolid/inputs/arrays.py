"""Take arrays from any library without importing it, and without losing a missing value."""

import inspect
import sys
import warnings
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from rocsolid.results.errors import InputError, RowsError, counted
from rocsolid.results.types import Array


def library(values: object) -> str:
    """The library that `values` belongs to, if it is one that needs care; otherwise ""."""
    for kind in type(values).__mro__:
        name = kind.__module__.partition(".")[0]
        if name in ("pandas", "polars", "pyarrow", "torch"):
            return name
    return ""


def column_names(values: Any) -> list[Any] | None:
    """The names of a data frame's columns, or None for anything else."""
    if not library(values):
        return None
    names = getattr(values, "column_names", None) or getattr(values, "columns", None)
    return None if names is None else list(names)


def as_arrow(values: Any) -> Any:
    """A Polars, Arrow or Arrow-backed pandas column as Arrow; None for anything else."""
    source = library(values)
    if source == "polars" and not hasattr(values, "columns"):
        return values.to_arrow()
    if source == "pyarrow" and hasattr(values, "type"):
        return values
    if source == "pandas" and hasattr(getattr(values, "dtype", None), "pyarrow_dtype"):
        return getattr(values, "array", values).__arrow_array__()
    return None


def first_object(values: Any) -> Any:
    """The first entry of a sequence of Python objects; None for anything else."""
    of_objects = getattr(getattr(values, "dtype", None), "kind", "") == "O" and values.ndim == 1
    return next(iter(values), None) if of_objects or isinstance(values, list | tuple) else None


def to_numpy(values: Any, name: str) -> Array:
    """`values` as a NumPy array, which may share their memory. A null is refused."""
    array = values if type(values) is np.ndarray else _convert(values, name)
    if array.ndim == 0:
        raise InputError(
            f"{name} is a single {type(values).__name__}, not a sequence. "
            "Give a list, array or column with one entry per row."
        )
    if array.size == 0:
        raise InputError(f"{name} is empty. Give at least one row.")
    if array.dtype == object and array.ndim == 1 and _is_array(array[0]):
        return _from_sequence(list(array), name)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())


def _is_array(value: Any) -> bool:
    return isinstance(value, list | np.ndarray) or library(value) == "torch"


def _convert(values: Any, name: str) -> Array:
    if isinstance(values, list | tuple):
        return _from_sequence(values, name)
    source = library(values)
    if source == "torch":
        return _from_tensor(values)
    if (names := column_names(values)) is not None:
        return _from_frame(values, names, name)
    if (arrow := as_arrow(values)) is not None:
        return from_arrow(arrow, name)
    if source == "pandas" and not isinstance(values.dtype, np.dtype):
        refuse_missing(name, np.asarray(values.isna()))
        return np.asarray(values.to_numpy(dtype=getattr(values.dtype, "numpy_dtype", None)))
    if hasattr(values, "toarray"):
        return np.asarray(values.toarray())
    if hasattr(values, "mask") and isinstance(values, np.ndarray):
        refuse_missing(name, np.ma.getmaskarray(values))
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype.name == "bfloat16" else array


def _from_sequence(values: Any, name: str) -> Array:
    first = values[0] if len(values) else None
    if library(first[0] if isinstance(first, list | tuple) and first else first) == "torch":
        values = _without_tensors(values)
    if len(values) and isinstance(values[0], str | bytes | set | frozenset):
        return np.fromiter(values, dtype=object)
    try:
        array = np.asarray(values)
    except ValueError:
        sizes = [np.size(np.asarray(value, dtype=object)) for value in values]
        odd = next((at for at, size in enumerate(sizes) if size != sizes[0]), 0)
        raise InputError(
            f"{name} is ragged: position 0 has {counted(sizes[0], 'value')} but position {odd} "
            f"has {sizes[odd]}. Give every row the same number."
        ) from None
    # NumPy turns numbers into text when a list holds both.
    return np.array(values, dtype=object) if array.dtype.kind in "US" else array


def _without_tensors(values: Any) -> Any:
    if isinstance(values, list | tuple):
        return [_without_tensors(value) for value in values]
    return _from_tensor(values) if library(values) == "torch" else values


def _from_tensor(tensor: Any) -> Array:
    tensor = tensor.detach().cpu()
    if tensor.is_floating_point() and str(tensor.dtype)[6:] not in ("float16", "float64"):
        tensor = tensor.float()  # bfloat16 and the 8-bit floats widen without loss.
    return np.asarray((tensor.to_dense() if tensor.is_sparse else tensor).numpy())


def _from_frame(frame: Any, names: list[Any], name: str) -> Array:
    if library(frame) == "pandas":
        if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in frame.dtypes):
            return np.asarray(frame.to_numpy())
        columns = [frame.iloc[:, place] for place in range(len(names))]
    else:
        columns = [frame[column] for column in names]
    named = zip(names, columns, strict=True)
    return np.array([to_numpy(column, f"{name}[{key!r}]") for key, column in named]).T


def from_arrow(column: Any, name: str) -> Array:
    """An Arrow column as NumPy; a column of lists gives a matrix."""
    import pyarrow as pa

    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if column.null_count:
        refuse_missing(name, from_arrow(column.is_null(), name))
    if not len(column):
        return np.empty(0)
    if pa.types.is_boolean(column.type):
        return from_arrow(column.cast(pa.uint8()), name).view(bool)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        # Arrow's own `to_numpy` would import pandas.
        kind = "i" if pa.types.is_signed_integer(column.type) else "u"
        kind = "f" if pa.types.is_floating(column.type) else kind
        dtype = np.dtype(f"{kind}{column.type.byte_width}")
        return np.frombuffer(
            column.buffers()[1], dtype, len(column), column.offset * dtype.itemsize
        )
    if hasattr(column, "value_lengths"):
        sizes = from_arrow(column.value_lengths(), name)
        if sizes.min() == sizes.max() and not column.flatten().null_count:
            return from_arrow(column.flatten(), name).reshape(len(column), -1)
        return _from_sequence(column.to_pylist(), name)
    return np.fromiter(column.to_pylist(), dtype=object)


def refuse_missing(name: str, missing: Array) -> None:
    """Raise if any value is marked as missing."""
    if missing.any():
        refuse(
            name, missing, "missing value", "Remove those rows or fill them in.", " (NaN or null)"
        )


def refuse(name: str, bad: Array, noun: str, fix: str, aside: str = "") -> NoReturn:
    """Raise for the values marked `bad`, giving their number and the place of the first."""
    count = int(np.count_nonzero(bad))
    first = np.unravel_index(bad.argmax(), bad.shape)
    place = f"position {first[0]}" + (f", column {first[1]}" if len(first) > 1 else "")
    which = "the first " if count > 1 else ""
    error = RowsError(f"{name} has {counted(count, noun)}{aside}, {which}at {place}. {fix}")
    error.found, error.column = (count, int(first[0])), name if bad.ndim == 1 else None
    raise error


def check_length(name: str, length: int, rows: int, against: str = "y_true") -> None:
    """Refuse a column that has not one entry for each row."""
    if length != rows:
        raise InputError(
            f"{against} has {counted(rows, 'row')} but {name} has {length:,}. "
            "Give one entry per row, in the same order."
        )


def warn_of_indexes(columns: Mapping[str, Any]) -> None:
    """Warn if pandas objects, which pair by position here, have indexes that differ."""
    if "pandas" not in sys.modules:
        return
    indexed = [
        (name, values.index)
        for name, values in columns.items()
        if hasattr(values, "iloc") and library(values) == "pandas"
    ]
    for name, index in indexed[1:]:
        if len(index) == len(indexed[0][1]) and not index.equals(indexed[0][1]):
            warnings.warn(
                f"{indexed[0][0]} and {name} have different pandas indexes. Rows are paired by "
                "position; align them first if the index is what should pair them.",
                stacklevel=outside_the_package(),
            )
            return


def outside_the_package() -> int:
    """The `stacklevel` at which a warning names the user's own line."""
    frame, level = inspect.currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith(("rocsolid.", "contextlib")):
        frame, level = frame.f_back, level + 1
    return level

"""Python values as text, and as Arrow arrays."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.tables import limits


def cell_text(value: Any) -> str:
    """Any cell's value as text that reads back as the same value."""
    if value is None or (isinstance(value, float) and value != value):
        return ""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, dict) and {"type", "values"} <= value.keys():  # A vector of Spark ML.
        stored = dict(zip(value.get("indices") or (), value["values"] or (), strict=False))
        size = min(value.get("size") or 0, limits.COLUMNS)
        value = value["values"] if value["type"] else [stored.get(at, 0.0) for at in range(size)]
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def binary_array(cells: Sequence[bytes]) -> Any:
    """An Arrow array of some cells. `pa.array` would import pandas, which is slow."""
    offsets = np.zeros(len(cells) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, cells), np.int64, len(cells)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(cells))]
    return pa.Array.from_buffers(pa.large_binary(), len(cells), buffers)


def arrow_integers(values: Any) -> Any:
    """An Arrow array of some whole numbers, made as `binary_array` is."""
    numbers = np.ascontiguousarray(values, np.int64)
    return pa.Array.from_buffers(pa.int64(), len(numbers), [None, pa.py_buffer(numbers)])


def text_array(values: Sequence[Any]) -> Any:
    """Python values as a column of text."""
    return binary_array([cell_text(value).encode(errors="replace") for value in values])


def one_array(column: Any) -> Any:
    """A chunked column as a single array."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()

"""What every format's reader provides: column names, a sample, and batches of chosen columns."""

import contextlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid.results.errors import InputError, counted
from rocsolid.tables import limits

SAMPLE_ROWS = 2000
SAMPLE_CELLS = 200_000


class Batch(NamedTuple):
    """Some rows of the wanted columns, and a way to name a row's place, such as "line 6".

    A column of text is Arrow binary, in UTF-8; other columns keep their type.
    """

    columns: Sequence[Any]
    place: Callable[[int], str]


class TableReader(ABC):
    """One table.

    Attributes:
        name: What to call it in a message.
        names: Its columns. A name may be empty or repeated.
        notes: What was done in reading it that the user should know.
        progress: The share of it that has been read.
    """

    name: str
    names: Sequence[str]
    notes: list[str]
    path: str | None = None  # Its file, if it has one.
    progress = 0.0
    keeps_empty_rows = False  # Whether a row of nothing but separators is data.
    decimal_comma = False  # Whether its dialect says that a comma in a number is a decimal mark.

    @abstractmethod
    def sample(self, column: int) -> Sequence[str]:
        """A column's first cells, as text."""

    @abstractmethod
    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        """The table in order, as calls that each give a batch and may run in any thread."""

    def split(self, rows: int) -> Sequence["TableReader"]:
        """The table in parts that can be read apart, of about this many rows where it can tell."""
        return [self]

    def decode(self, cells: Sequence[bytes], column: str) -> list[str]:
        """Some cells of a column, whose spelling matters, as text."""
        return [cell.decode(errors="backslashreplace") for cell in cells]

    def check_width(self, count: int) -> None:
        """Refuse too many columns."""
        if count > limits.COLUMNS:
            raise InputError(
                f"{self.name} has {counted(count, 'column')}, over the limit of "
                f"{limits.COLUMNS:,}. Save a row for each example and only the columns needed."
            )


def sample_rows(columns: int) -> int:
    """How many rows to sample from a table this wide."""
    return max(20, min(SAMPLE_ROWS, SAMPLE_CELLS // max(columns, 1)))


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


@contextlib.contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Turn a library's failure on a damaged file into an InputError that names the file.

    Parsers of binary formats raise nearly anything on such a file, so nothing narrower will do.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        raise InputError(
            f"Cannot read {name} as {kind}: {cause.rstrip('.') or type(error).__name__}. "
            "Check that the file is whole, or save it again."
        ) from None

"""Values of any type as text, which is spelt alike whatever library or format held them."""

import datetime
import json
import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.inputs.labels import is_missing
from rocsolid.results.types import Array
from rocsolid.tables import limits

_ISO_TIME = re.compile(
    r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(?:(Z|UTC)|([+-]\d\d):?(\d\d)?)?"
)


def cell_text(value: Any) -> str:
    """Any cell's value as text that reads back as the same value."""
    if type(value) in (str, int):
        return str(value)
    if value is None or (value != value if type(value) is float else is_missing(value)):
        return ""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Decimal):
        return _without_zeros(f"{value:f}")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, dict) and {"type", "values"} <= value.keys():  # A vector of Spark ML.
        stored = dict(zip(value.get("indices") or (), value["values"] or (), strict=False))
        size = min(value.get("size") or 0, limits.COLUMNS)
        value = value["values"] if value["type"] else [stored.get(at, 0.0) for at in range(size)]
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, default=str, ensure_ascii=False)
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _without_zeros(number: str) -> str:
    return number.rstrip("0").rstrip(".") if "." in number else number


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


def filled(column: Any, value: int | bytes) -> Any:
    """A column with this value for its nulls. Given a Python value, Arrow would load pandas."""
    one = binary_array([value]) if isinstance(value, bytes) else arrow_integers([value])
    return column.fill_null(one.cast(column.type)[0]) if column.null_count else column


def text_array(values: Sequence[Any]) -> Any:
    """Python values as a column of text."""
    return binary_array([cell_text(value).encode(errors="replace") for value in values])


def one_array(column: Any) -> Any:
    """A chunked column as a single array."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def decoded(column: Any) -> Any:
    """A column's values themselves, where it holds codes into a dictionary, or views."""
    if isinstance(column, pa.ExtensionArray):
        return decoded(column.storage)
    if pa.types.is_dictionary(column.type):
        return decoded(column.dictionary).take(column.indices)
    if column.type not in (pa.string_view(), pa.binary_view()):
        return column
    kind = pa.large_string() if column.type == pa.string_view() else pa.large_binary()
    try:
        return column.cast(kind)
    except pa.ArrowNotImplementedError:  # Before pyarrow 18.
        return pa.array(column.to_pylist(), kind)


def is_text(kind: Any) -> bool:
    """Whether a type is of strings or bytes."""
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def cell_texts(column: Any) -> list[str]:
    """Each cell as text. A float has the fewest digits that its own precision needs."""
    column = decoded(column)
    kind = column.type
    if kind in (pa.float16(), pa.float32()):
        values, nulls = numbers_and_nulls(column)
        texts = np.where(
            np.isnan(values) | (False if nulls is None else nulls), "", values.astype(str)
        )
        return [text and repr(float(text)) for text in texts.tolist()]
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind) or pa.types.is_time(kind):
        # Python's own types would need pandas for nanoseconds, and hold fewer years.
        return [iso_text(text or "") for text in column.cast(pa.string()).to_pylist()]
    if kind == pa.duration("ns"):
        return ["" if n is None else _duration(n) for n in column.cast(pa.int64()).to_pylist()]
    if is_text(kind):
        column = column.cast(pa.large_binary())  # Not yet known to be UTF-8.
    try:
        return [cell_text(value) for value in column.to_pylist()]
    except ValueError:  # Nanoseconds within a list or a struct.
        return [f"<{kind}>"] * len(column)


def _duration(nanoseconds: int) -> str:
    time, rest = datetime.timedelta(microseconds=nanoseconds // 1000), nanoseconds % 1000
    return f"{time}{'' if time.microseconds else '.000000'}{rest:03}" if rest else str(time)


def iso_text(text: str) -> str:
    """An ISO date or time in one spelling.

    >>> iso_text("2026-01-31 09:30:00.500-0500"), iso_text("2026-01-31T09:30:00.000Z")
    ('2026-01-31T09:30:00.5-05:00', '2026-01-31T09:30:00+00:00')
    """
    if match := _ISO_TIME.fullmatch(text):
        day, clock, seconds, utc, hours, minutes = match.groups()
        zone = "+00:00" if utc else f"{hours}:{minutes or '00'}" if hours else ""
        return f"{day + 'T' if day else ''}{clock}{_without_zeros(seconds or ':00')}{zone}"
    return text


def as_text(column: Any) -> Any:
    """Any column as Arrow text. Bytes are not checked, since only ASCII in them is read."""
    column = decoded(column)
    kind = column.type
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return column.view(pa.string() if pa.types.is_binary(kind) else pa.large_string())
    if is_text(kind):
        return column
    if pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        return column.cast(pa.large_string())
    if pa.types.is_temporal(kind) or kind == pa.bool_():  # These repeat, so spell each once.
        encoded = column.dictionary_encode(null_encoding="encode")
        return as_text(text_array(cell_texts(encoded.dictionary)).take(encoded.indices))
    return as_text(text_array(cell_texts(column)))


def numbers_and_nulls(column: Any) -> tuple[Array, Array | None]:
    """A column of integers or floats as NumPy, with any value where it has a null."""
    if not column.null_count:
        return from_arrow(column, ""), None
    whole = pa.Array.from_buffers(
        column.type, len(column), [None, column.buffers()[1]], offset=column.offset
    )
    return from_arrow(whole, ""), from_arrow(column.is_null(), "")


def _zeros_and_ones(column: Any) -> Array | None:
    """The byte of each cell, if all are the text 0 or 1."""
    if not isinstance(column, pa.BinaryArray) or column.null_count or not len(column):
        return None
    edges = np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)
    if edges[-1] - edges[0] != len(column) or (edges[1:] == edges[:-1]).any():
        return None
    digits = np.frombuffer(column.buffers()[2], np.uint8, len(column), edges[0])
    return digits if ord("0") <= digits.min() and digits.max() <= ord("1") else None


def distinct_cells(column: Any) -> tuple[list[bytes], Array]:
    """A column's distinct cells as text in bytes, and each row's place among them."""
    column = decoded(column)
    if pa.types.is_nested(column.type) or column.type in (pa.null(), pa.float16()):
        column = as_text(column)
    if (digits := _zeros_and_ones(column)) is not None:  # The commonest labels need no hashing.
        first, codes = int(digits[0]), (digits ^ digits[0]).astype(np.int32)
        return [bytes([byte]) for byte in (first, first ^ 1)[: 1 + int(codes.any())]], codes
    encoded = column.dictionary_encode(null_encoding="encode")
    if is_text(column.type):
        cells = [cell or b"" for cell in encoded.dictionary.cast(pa.large_binary()).to_pylist()]
    else:
        cells = [text.encode() for text in cell_texts(encoded.dictionary)]
    return cells, from_arrow(encoded.indices, "")

"""Sample the rows of a file that may be sorted: half from its start, and half from all the rest.

A large plain file is sampled by seeking. Any other is passed through once, in bounded memory.
"""

import functools
import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from rocsolid.results.types import Array
from rocsolid.tables import limits
from rocsolid.tables.formats import streams
from rocsolid.tables.formats.reader import reading, sample_rows
from rocsolid.tables.formats.records import line_ends

_LAST_ROWS = 8  # Enough that some remain when the total rows are left out.
_SAMPLE_BYTES = 8 << 20
_SEEK_CHUNKS = 4  # A file of fewer chunks is as quick to pass through.
_WITNESSES = 3  # So many lines in a row that look like rows are not inside a quoted cell.

Row = TypeVar("Row", covariant=True)


class LazyRows(Protocol[Row]):
    """Rows that are made only when they are asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, at: int, /) -> Row: ...


def spread(batches: Iterable[LazyRows[Row]], size: int) -> list[Row]:
    """A sample of `size` rows, or all if there are no more. It depends only on their number.

    >>> spread([range(70), range(70, 100)], 24)[10:]
    [10, 11, 12, 36, 64, 88, 92, 93, 94, 95, 96, 97, 98, 99]
    """
    first: list[Row] = []
    kept: list[Row] = []  # Every row whose number is a multiple of `step`.
    last = deque[Row](maxlen=_LAST_ROWS)
    seen, step = 0, 1
    for batch in batches:
        count = len(batch)
        while (seen + count) // step > 2 * size:
            kept, step = kept[::2], 2 * step
        first += [batch[at] for at in range(min(count, size - seen))]
        kept += [batch[at] for at in range(-seen % step, count, step)]
        last += [batch[at] for at in range(count)[-_LAST_ROWS:]]
        seen += count
    if seen <= size:
        return first
    half = size // 2
    places = np.linspace(-(-half // step), (seen - _LAST_ROWS - 1) // step, size - half - len(last))
    return [*first[:half], *(kept[round(place)] for place in places), *last]


def sample_size(columns: int, row_bytes: int) -> int:
    """How many rows to sample: fewer where they are very long."""
    return max(20, min(sample_rows(columns), _SAMPLE_BYTES // max(row_bytes, 1)))


def sample_records(
    text: streams.Text,
    first_line: int,
    size: int,
    blank: bytes = b"",
    ends: Callable[[bytes], Array] = line_ends,
    is_row: Callable[[bytes], bool] = bool,
) -> list[bytes]:
    """A sample of a text's records from `first_line` on.

    Args:
        blank: What a record may consist of, beside white space, and still be empty.
        ends: Where the whole records in some lines end.
        is_row: Whether a line could be a whole record.
    """
    blank += b" \t\r\n\x1a"
    with reading(text.name, "text"):
        large = text.seekable and os.path.getsize(text.path) > _SEEK_CHUNKS * streams.CHUNK_BYTES
        found = _by_seeking(text, first_line, size, blank, is_row) if large else None
    return found or spread(_records(text, first_line, blank, ends), size)


def _by_seeking(
    text: streams.Text, first_line: int, size: int, blank: bytes, is_row: Callable[[bytes], bool]
) -> list[bytes] | None:
    """The sample, unless a place that is tried is not among plain rows of one line each."""
    with open(text.path, "rb") as file:
        next_line = functools.partial(file.readline, limits.RECORD_BYTES)

        def lines_from(at: int) -> Iterator[bytes]:
            if at > file.tell():
                file.seek(at)
                next_line()
            return (line for line in iter(next_line, b"") if line.strip(blank))

        def in_utf8(lines: Iterable[bytes]) -> list[bytes]:
            return [text.in_utf8(line.rstrip(b"\r\n\x1a")) + b"\n" for line in lines]

        for _ in range(first_line - 1):
            next_line()
        found = in_utf8(itertools.islice(lines_from(0), size // 2))
        if not found or not all(map(is_row, found)):
            return None
        start, end = file.tell(), os.fstat(file.fileno()).st_size
        for at in np.linspace(start, end, size - size // 2 - _LAST_ROWS, endpoint=False):
            lines = in_utf8(itertools.islice(lines_from(int(at)), _WITNESSES))
            if len(lines) < _WITNESSES or not all(map(is_row, lines)):
                return None
            found.append(lines[0])
        tail = lines_from(end - 4 * _LAST_ROWS * max(map(len, found)))
        last = in_utf8(deque(tail, _LAST_ROWS))
        return found + last if len(last) == _LAST_ROWS and any(map(is_row, last)) else None


class _Records:
    """The records of some text that are not empty."""

    def __init__(self, text: bytes, ends: Array, blank: bytes) -> None:
        starts = np.concatenate([[0], ends])[:-1]
        data, filled = np.frombuffer(text, np.uint8), np.ones(256, bool)
        filled[list(blank)] = False
        if not filled[data[starts]].all():
            kept = np.logical_or.reduceat(filled[data[: ends[-1]]], starts)
            starts, ends = starts[kept], ends[kept]
        self._text, self._starts, self._ends = text, starts, ends

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, at: int) -> bytes:
        return self._text[self._starts[at] : self._ends[at]]


def _records(
    text: streams.Text, first_line: int, blank: bytes, ends: Callable[[bytes], Array]
) -> Iterator[_Records]:
    rest = b""
    for chunk, _ in text.whole().chunks(first_line):
        rest += chunk
        # A quote that is never closed is refused when the rows are read.
        found = ends(rest) if len(rest) - len(chunk) <= limits.RECORD_BYTES else line_ends(rest)
        yield _Records(rest, found, blank)
        rest = rest[found[-1] :] if len(found) else rest
    yield _Records(rest, line_ends(rest), blank)


def mean_length(records: Sequence[bytes]) -> int:
    """The bytes in a usual record."""
    return sum(map(len, records)) // max(len(records), 1)

"""Weka's ARFF, dense or sparse."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from pyarrow import csv

from rocsolid.results.errors import InputError, counted, quoted
from rocsolid.results.language import tr
from rocsolid.tables.cells.arrow import binary_array, one_array
from rocsolid.tables.formats.reader import Batch
from rocsolid.tables.formats.records import is_plain
from rocsolid.tables.formats.sampling import mean_length, sample_records, sample_size
from rocsolid.tables.formats.streams import Text
from rocsolid.tables.formats.text_reader import TextReader

_QUOTED = rb"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A value, a brace, a comma, a comment, or a quote that is not closed.
_TOKEN = re.compile(_QUOTED + rb"""|[^\s,{}%'"][^\s,{}%]*|[{},]|%.*|['"]""")
_ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t"}
_NOT_CSV = (b"'", b"{", b"%", b"\\", b"\t", b" ,", b", ", b" \n", b"\n ")
_WEIGHT = "instance_weight"


def looks_like_arff(start: str) -> bool:
    """Whether text starts, after any comments, as ARFF does."""
    return bool(re.match(r"(?:\s|%[^\r\n]*)*+@relation\s", start, re.IGNORECASE))


def _tokens(line: bytes) -> list[bytes]:
    return [token for token in _TOKEN.findall(line) if not token.startswith(b"%")]


def _value(token: bytes) -> bytes:
    if token[:1] not in (b"'", b'"'):
        return b"" if token == b"?" else token
    return re.sub(rb"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


class Arff(TextReader):
    """An ARFF file. The weights that rows may end with, such as {2}, are one more column."""

    def __init__(self, text: Text) -> None:
        self._begin(text)
        names: list[str] = []
        self._unsaid: list[bytes] = []  # Each column's value where a sparse row omits it.
        lines = (
            numbered
            for chunk, first in text.chunks()
            for numbered in enumerate(chunk.split(b"\n")[:-1], first)
        )
        for number, line in lines:
            keyword, *rest = _tokens(line) or [b"@relation"]
            if keyword.lower() == b"@data":
                self._first_line = number + 1
                break
            if keyword.lower() == b"@attribute" and len(rest) > 1:
                names.append(_value(rest[0]).decode(errors="replace").strip())
                self._unsaid.append(self._zero(rest[1:], number))
                self.check_width(len(names))
            elif keyword.lower() != b"@relation":
                raise self._error(number, "is neither an @attribute with its type nor @data", line)
        if not (names and hasattr(self, "_first_line")):
            raise InputError(
                f"{self.name} lacks @attribute or @data. Check that the file is whole."
            )
        start = next(text.chunks(self._first_line), (b"", 0))[0]
        size = sample_size(len(names), mean_length(start.split(b"\n", 100)[:-1]))
        found = sample_records(text, self._first_line, size)
        try:
            self._sample = [row for _, row in self._rows(b"".join(found), 1)]
        except InputError:
            for own in text.chunks(self._first_line):  # Only this pass can tell the line.
                list(self._rows(*own))
            raise
        self.names = [*names, _WEIGHT] if any(row[-1] != b"1" for row in self._sample) else names

    def _zero(self, kind: Sequence[bytes], line: int) -> bytes:
        if kind[0].lower() == b"relational":
            raise InputError(
                f"{self.name}, line {line:,} declares a relational attribute, which holds tables. "
                "Save one row for each example."
            )
        if kind[0] == b"{":
            return _value(kind[1]) if len(kind) > 2 else b""
        return b"" if kind[0].lower() in (b"string", b"date") else b"0"

    def _error(self, number: int, problem: str, line: bytes) -> InputError:
        shown = quoted(line.decode(errors="replace").strip())
        return InputError(f"{self.name}, line {number:,} {problem}: {shown}. Mend or remove it.")

    def _rows(self, chunk: bytes, first: int) -> Iterator[tuple[int, list[bytes]]]:
        """Each row's line, and its values followed by its weight."""
        for number, line in enumerate(chunk.split(b"\n"), first):
            if tokens := _tokens(line):
                try:
                    row = self._row(tokens)
                except ValueError as error:
                    raise self._error(number, str(error), line) from None
                yield number, row

    def _row(self, tokens: list[bytes]) -> list[bytes]:
        if b"'" in tokens or b'"' in tokens:
            raise ValueError("has a quote that is not closed")
        weight, width = b"1", len(self._unsaid)
        tokens = [token for token in tokens if token != b","]
        if len(tokens) > 3 and tokens[-3::2] == [b"{", b"}"]:
            weight, tokens = tokens[-2], tokens[:-3]
        if tokens[:1] != [b"{"]:
            if len(tokens) != width:
                raise ValueError(
                    f"has {counted(len(tokens), 'value')} for {counted(width, 'attribute')}"
                )
            return [*map(_value, tokens), weight]
        places, values = tokens[1:-1:2], tokens[2:-1:2]
        known = {int(place) for place in places if place.isdigit() and int(place[:9]) < width}
        if tokens[-1] != b"}" or not len(known) == len(places) == len(values):
            raise ValueError(f"is not pairs of an index below {width:,} and a value, in braces")
        row = [*self._unsaid, weight]
        for place, value in zip(places, values, strict=True):
            row[int(place)] = _value(value)
        return row

    def sample(self, column: int) -> Sequence[str]:
        return [row[column].decode(errors="replace").strip() for row in self._sample]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        for chunk, line in self.text.chunks(self._first_line):
            self.progress = self.text.progress
            yield functools.partial(self._batch, chunk, line, columns)

    def _batch(self, chunk: bytes, line: int, columns: Sequence[int]) -> Batch:
        def place(row: int) -> str:
            return tr("line {n:,}", n=[number for number, _ in self._rows(chunk, line)][row])

        if (arrays := self._as_csv(chunk, columns)) is not None:
            return Batch(arrays, place)
        cells: list[list[bytes]] = [[] for _ in columns]
        for _, row in self._rows(chunk, line):
            if row[-1] != b"1" and len(row) > len(self.names):
                self.note(tr("A few rows end with a weight in braces, which is not used."))
            for own, column in zip(cells, columns, strict=True):
                own.append(row[column])
        return Batch(list(map(binary_array, cells)), place)

    def _as_csv(self, chunk: bytes, columns: Sequence[int]) -> list[Any] | None:
        """The columns, if the chunk is also plain CSV, which pyarrow reads quickly."""
        chunk = chunk if b'"' in chunk else chunk.replace(b"'", b'"')
        if (
            chunk[:1] == b" "
            or any(mark in chunk for mark in _NOT_CSV)
            or not is_plain(chunk, b",")
        ):
            return None
        keys = list(map(str, columns))
        try:
            table = csv.read_csv(
                pa.py_buffer(chunk),
                csv.ReadOptions(
                    use_threads=False,
                    block_size=len(chunk) + 1,
                    column_names=list(map(str, range(len(self._unsaid)))),
                ),
                convert_options=csv.ConvertOptions(
                    column_types=dict.fromkeys(keys, pa.binary()),
                    include_columns=keys,
                    null_values=["?"],
                    strings_can_be_null=True,
                    quoted_strings_can_be_null=False,
                ),
            )
        except pa.ArrowException:
            return None
        return [one_array(column) for column in table.columns]

"""JSON Lines, and JSON documents that hold records or columns."""

import functools
import io
import itertools
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from rocsolid.results.errors import InputError, counted, listed
from rocsolid.results.language import tr
from rocsolid.tables import limits
from rocsolid.tables.cells.arrow import cell_text, one_array, text_array
from rocsolid.tables.formats.nesting import Flattener, Record
from rocsolid.tables.formats.reader import Batch, TableReader, reading, sample_rows
from rocsolid.tables.formats.sampling import sample_records, sample_size, spread
from rocsolid.tables.formats.streams import Text, unpacked
from rocsolid.tables.formats.text_reader import TextReader
from rocsolid.tables.vocabulary import parse_name

_BATCH_ROWS = 50_000
_FIRST_ROWS = 50
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def looks_like_json(start: str) -> bool:
    """Whether text starts as JSON does, if only after comments or a code fence, which are then
    refused as such. A CSV header may start with a bracket too."""
    return bool(re.match(r'\s*+(?:(?:```|//|# )[^\t\n]*+\n\s*+)*+(\{\s*["}]|\[\s*[{\]])', start))


def open_json(text: Text, requested: Collection[str]) -> TableReader:
    """JSON Lines if the first line is a whole record and more follow; otherwise one document."""
    start = text.start().strip()
    if start.startswith("{") and not re.search(r"[\r\n]", start):
        start = text.start(limits.RECORD_BYTES + 1024).strip()
    first, _, rest = start.replace("\r", "\n").partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        return JsonLines(text, requested)
    with reading(text.name, "JSON"), unpacked(text.path, text.name) as (stream, _):
        data = bytearray()
        while len(data) <= limits.DOCUMENT_BYTES and (piece := stream.read(1 << 24)):
            data += piece
        if len(data) > limits.DOCUMENT_BYTES:
            limit = limits.size_text(limits.DOCUMENT_BYTES)
            raise InputError(
                f"{text.name} is a JSON document over the limit of {limit}. Save it as JSON Lines."
            )
        content = data.decode(text.guess.encoding).lstrip("\ufeff")
    return Document(text, _records_in(_parsed(content, text.name, 1), text.name), requested)


def _parsed(content: str | bytes, name: str, line: int) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "it cannot be decoded")
        raise InputError(
            f"{name}, line {line:,} is not valid JSON: {cause}. Mend or remove that line."
        ) from None


def _records_in(document: Any, name: str) -> list[Any]:
    """The rows of a list of records, of a dict that wraps one, or of pandas' other layouts."""
    if isinstance(document, dict):
        lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
        tables = {key: value for key, value in lists.items() if isinstance(value[0], dict)}
        _refuse_several_tables(tables, name)
        if {"columns", "data"} <= lists.keys():
            document = _with_names(lists["data"], [*map(str, lists["columns"])], name)
        elif len(tables) == 1 and not _are_columns(lists, *tables):
            (document,) = tables.values()
        elif len(lists) > 1:
            if len({len(value) for value in lists.values()}) > 1:
                raise InputError(
                    f"The lists in {name} differ in length. Give each a value for every row."
                )
            document = [
                dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)
            ]
        elif document and all(isinstance(value, dict) for value in document.values()):
            if any(parse_name(key).is_role and not parse_name(key).extra for key in document):
                keys = dict.fromkeys(key for column in document.values() for key in column)
                document = [
                    {column: values.get(key) for column, values in document.items()} for key in keys
                ]
            else:
                document = [{"id": key} | record for key, record in document.items()]
        else:
            document = [document]
    return list(document)


def _with_names(rows: list[Any], names: list[str], name: str) -> list[Any]:
    """The records of pandas' "split" layout."""
    for at, row in enumerate(rows, 1):
        if isinstance(row, list) and len(row) != len(names):
            raise InputError(
                f"{name}, record {at:,} has {counted(len(row), 'value')} for "
                f"{counted(len(names), 'column')}. Give it one for each."
            )
    return [dict(zip(names, row, strict=True)) if isinstance(row, list) else row for row in rows]


def _are_columns(lists: Mapping[str, list[Any]], of_records: str) -> bool:
    """Whether a list of records is one column among others that are named for a role."""
    named = any(parse_name(key).is_role for key in lists if key != of_records)
    return named and len({*map(len, lists.values())}) == 1


def _refuse_several_tables(lists: Mapping[str, list[Any]], name: str) -> None:
    """Refuse lists of records that each hold a truth and an output, as two splits do."""

    def is_whole(record: Record) -> bool:
        names = [own for own in map(parse_name, record) if own.is_role]
        return len({own.has("pred", "score", "confidence") for own in names}) == 2

    whole = [key for key, own in lists.items() if is_whole(own[0]) and not parse_name(key).is_role]
    if len(whole) > 1:
        raise InputError(
            f"{name} holds the tables {listed(whole)}. Save each in a file of its own."
        )


class _Json(TextReader):
    """Records, whose keys are the columns. `_rows` are a sample of them."""

    _rows: Sequence[Record]

    def sample(self, column: int) -> Sequence[str]:
        return [cell_text(row.get(self.names[column])).strip() for row in self._rows]

    def decode(self, cells: Sequence[bytes], column: str) -> list[str]:
        # An escape can spell any character, so only a guess leaves room for doubt.
        if self.text.guessed:
            return super().decode(cells, column)
        return TableReader.decode(self, cells, column)

    def _arrays(self, rows: Sequence[Record], columns: Sequence[int]) -> list[Any]:
        return [text_array([row.get(self.names[column]) for row in rows]) for column in columns]


class Document(_Json):
    """Records in memory."""

    def __init__(self, text: Text, records: list[Any], requested: Collection[str]) -> None:
        self._begin(text)
        flat = Flattener(self.name, records[:_FIRST_ROWS], requested)
        self._all = [flat(record, f"record {at:,}") for at, record in enumerate(records, 1)]
        self.names = list(dict.fromkeys(itertools.chain.from_iterable(self._all)))
        self.check_width(len(self.names))
        self._rows = spread([self._all], sample_rows(len(self.names)))

    def split(self, rows: int) -> Sequence[TableReader]:
        return [self]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        def batch(start: int) -> Batch:
            arrays = self._arrays(self._all[start : start + _BATCH_ROWS], columns)
            return Batch(arrays, lambda row: tr("record {n:,}", n=start + row + 1))

        for start in range(0, len(self._all), _BATCH_ROWS):
            yield functools.partial(batch, start)


class JsonLines(_Json):
    """A record on each line. pyarrow reads a chunk whose values have the types of the sample."""

    def __init__(self, text: Text, requested: Collection[str]) -> None:
        self._begin(text)
        lines = (
            (content, number)
            for chunk, line in text.chunks()
            for number, content in enumerate(io.BytesIO(chunk), line)
            if content.strip()
        )
        first, read = [], 0
        for content, number in itertools.islice(lines, _FIRST_ROWS):
            first.append(_parsed(content.rstrip(), self.name, number))
            if (read := read + len(content)) > limits.RECORD_BYTES / 4:
                break
        self._flat = Flattener(self.name, first, requested)
        size = sample_size(len(self._flat(first[0], "the first line")), read // len(first))
        try:
            self._rows = [row for _, row in self._numbered(b"".join(sample_records(text, 1, size)))]
        except InputError:
            for own in text.chunks():  # Only a pass from the start can tell the line.
                list(self._numbered(*own))
            raise
        names = dict.fromkeys(itertools.chain.from_iterable(self._rows))
        self.names = [*names, *(n for n in sorted(requested) if n not in names and self._has(n))]
        self.check_width(len(self.names))

    def _has(self, name: str) -> bool:
        """Whether any record has a key that those of the sample lack."""
        keys = {name, name.rpartition(".")[2]}
        spelt = {
            json.dumps(key, ensure_ascii=way).encode() for key in keys for way in (True, False)
        }
        return any(
            name in row
            for chunk, line in self.text.chunks()
            if any(key in chunk for key in spelt)
            for _, row in self._numbered(chunk, line)
        )

    def _numbered(self, chunk: bytes, first: int = 1) -> Iterator[tuple[int, Record]]:
        for line, content in enumerate(chunk.split(b"\n"), first):
            if content.strip():
                yield line, self._flat(_parsed(content, self.name, line), f"line {line:,}")

    def _arrow_type(self, column: int) -> Any:
        found = (row.get(self.names[column]) for row in self._rows)
        values = [value for value in found if value is not None]
        nested = all(isinstance(value, list) for value in values)
        kinds = set(map(type, itertools.chain(*values) if nested else values))
        kinds = {float} if kinds == {int, float} else kinds
        kind = (
            _ARROW_TYPES.get(kinds.pop())
            if len(kinds) == 1 and "." not in self.names[column]
            else None
        )
        return pa.list_(kind) if nested and kind is not None else kind

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        fields = [(self.names[column], self._arrow_type(column)) for column in columns]
        schema = None if any(kind is None for _, kind in fields) else pa.schema(fields)
        for chunk, line in self.text.chunks():
            self.progress = self.text.progress
            yield functools.partial(self._batch, chunk, line, columns, schema)

    def _batch(self, chunk: bytes, line: int, columns: Sequence[int], schema: Any) -> Batch:
        from pyarrow import json as arrow_json

        def place(row: int) -> str:
            return tr(
                "line {n:,}", n=next(itertools.islice(self._numbered(chunk, line), row, None))[0]
            )

        if schema is not None and not re.search(rb"(?:^|\n)[ \t]*[^{\s]", chunk):
            try:
                table = arrow_json.read_json(
                    pa.BufferReader(chunk),
                    arrow_json.ReadOptions(use_threads=False, block_size=len(chunk) + 1),
                    arrow_json.ParseOptions(
                        explicit_schema=schema, unexpected_field_behavior="ignore"
                    ),
                )
                return Batch([one_array(column) for column in table.columns], place)
            except pa.ArrowException:
                pass  # A value of another type, or a broken line: the careful way tells which.
        return Batch(self._arrays([row for _, row in self._numbered(chunk, line)], columns), place)

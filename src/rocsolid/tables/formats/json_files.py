"""JSON Lines, and JSON documents that hold records or columns."""

import functools
import itertools
import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa

from rocsolid.results.errors import InputError
from rocsolid.tables import limits
from rocsolid.tables.cells.arrow import cell_text, one_array, text_array
from rocsolid.tables.formats.reader import SAMPLE_ROWS, Batch, TableReader, reading
from rocsolid.tables.formats.streams import Text, TextReader, unpacked
from rocsolid.tables.vocabulary import parse_name

_BATCH_ROWS = 50_000
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def looks_like_json(start: str) -> bool:
    """Whether text starts as JSON does. A CSV header may start with a bracket too."""
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', start))


def open_json(text: Text) -> TableReader:
    """JSON Lines if the first line is a whole record and more follow; otherwise one document."""
    first, _, rest = text.start.strip().replace("\r", "\n").partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        return JsonLines(text)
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
    return Records(text.name, _records_in(_parsed(content, text.name, 1), text.name))


def _parsed(content: str | bytes, name: str, line: int) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "it cannot be decoded")
        raise InputError(
            f"{name}, line {line:,} is not valid JSON: {cause}. Mend or remove that line."
        ) from None


def _records_in(document: Any, name: str) -> list[dict[str, Any]]:
    """The rows of a list of records, of a dict that wraps one, or of pandas' other layouts."""
    if isinstance(document, dict):
        lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
        tables = [value for value in lists.values() if isinstance(value[0], dict)]
        if {"columns", "data"} <= lists.keys():
            document = [
                dict(zip(map(str, lists["columns"]), row, strict=False))
                if isinstance(row, list)
                else row
                for row in lists["data"]
            ]
        elif len(tables) == 1:
            document = tables[0]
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
    return [_flat(record, name, f"record {number:,}") for number, record in enumerate(document, 1)]


def _flat(record: Any, name: str, place: str, prefix: str = "") -> dict[str, Any]:
    """A record with what is nested in it as columns named like `scores.cat`."""
    if not isinstance(record, dict) or prefix.count(".") > 20:
        raise InputError(
            f'{name}, {place} is not a record of named values, such as {{"label": 1}}.'
        )
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if (
            isinstance(value, list)
            and value
            and all(isinstance(v, dict) and v.keys() == {"label", "score"} for v in value)
        ):
            key = f"{key}.score"
            value = {str(item["label"]): item["score"] for item in value}
        if isinstance(value, dict) and not {"type", "values"} <= value.keys():
            flat |= _flat(value, name, place, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


class Records(TableReader):
    """Records in memory."""

    def __init__(self, name: str, rows: list[dict[str, Any]]) -> None:
        self.name, self._rows, self.notes = name, rows, []
        self.names = list(dict.fromkeys(key for row in rows[:SAMPLE_ROWS] for key in row))
        self.check_width(len(self.names))

    def sample(self, column: int) -> Sequence[str]:
        return [cell_text(row.get(self.names[column])).strip() for row in self._rows[:SAMPLE_ROWS]]

    def _arrays(self, rows: Sequence[dict[str, Any]], columns: Sequence[int]) -> list[Any]:
        return [text_array([row.get(self.names[column]) for row in rows]) for column in columns]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        def batch(start: int) -> Batch:
            arrays = self._arrays(self._rows[start : start + _BATCH_ROWS], columns)
            return Batch(arrays, lambda row: f"record {start + row + 1:,}")

        for start in range(0, len(self._rows), _BATCH_ROWS):
            yield functools.partial(batch, start)


class JsonLines(Records, TextReader):
    """A record on each line. pyarrow reads a chunk whose values have the types of the sample."""

    def __init__(self, text: Text) -> None:
        self.text, self.name = text, text.name
        chunk, line = next(text.chunks())
        super().__init__(
            text.name,
            [row for _, row in itertools.islice(self._numbered(chunk, line), SAMPLE_ROWS)],
        )

    def _numbered(self, chunk: bytes, first: int) -> Iterator[tuple[int, dict[str, Any]]]:
        for line, content in enumerate(chunk.split(b"\n"), first):
            if content.strip():
                yield line, _flat(_parsed(content, self.name, line), self.name, f"line {line:,}")

    def _arrow_type(self, column: int) -> Any:
        values = [row.get(self.names[column]) for row in self._rows]
        nested = all(isinstance(value, list) for value in values)
        kinds = set(map(type, itertools.chain(*values) if nested else values))  # type: ignore[arg-type]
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
            return f"line {next(itertools.islice(self._numbered(chunk, line), row, None))[0]:,}"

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

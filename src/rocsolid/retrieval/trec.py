"""TREC runs and qrels: lines of fields between spaces or tabs, with no header."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid._core import _listings
from rocsolid.results.errors import InputError, counted, quoted
from rocsolid.results.language import tr
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.formats.reader import SAMPLE_ROWS, Batch
from rocsolid.tables.formats.streams import Text
from rocsolid.tables.formats.text_reader import TextReader


class Form(NamedTuple):
    """A kind of TREC file: its fields, the one that is its number, and how to write one."""

    fields: tuple[str, ...]
    number: str
    line: str
    header: str

    @property
    def advice(self) -> str:
        """What to say of a file that cannot be read."""
        return f"{self.line} {self.header}"


RUN = Form(
    ("query", "Q0", "item", "rank", "score", "tag"),
    "score",
    "A line of a TREC run has 6 fields: query Q0 item rank score tag.",
    "A table needs a header such as query,item,score.",
)
QRELS = Form(
    ("query", "0", "item", "relevance"),
    "relevance",
    "A line of TREC qrels has 4 fields: query 0 item relevance.",
    "A table needs a header such as query,item,relevance.",
)


class Trec(TextReader):
    """A TREC file as a table."""

    def __init__(self, text: Text, form: Form, first_rows: Sequence[list[str]]) -> None:
        self._begin(text)
        self.form, self.names = form, form.fields
        self._sample = [row for row in first_rows if len(row) == len(form.fields)]

    @classmethod
    def opened(cls, text: Text) -> "Trec | None":
        """The reader of a file whose first line is of a run or of qrels, and is no title."""
        lines = (line.split() for line in text.start().splitlines() if line[:1] != "#")
        rows = list(itertools.islice(filter(None, lines), SAMPLE_ROWS))
        for form in (RUN, QRELS) if rows else ():
            first = dict(zip(form.fields, rows[0], strict=False))
            alike = [len(row) == len(form.fields) for row in rows]
            fits = first.get("Q0") == "Q0" or (alike[0] and 2 * sum(alike) >= len(rows))
            if fits and is_number(first.get(form.number, "")):
                # In CSV with a space after each comma, the comma would end up in the ids.
                return None if first["query"][-1] in ",;" else cls(text, form, rows)
        return None

    def sample(self, column: int) -> Sequence[str]:
        return [row[column] for row in self._sample]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        for chunk, line in self.text.chunks():
            self.progress = self.text.progress
            yield functools.partial(self._split, chunk, line, columns)

    def _split(self, chunk: bytes, first_line: int, columns: Sequence[int]) -> Batch:
        column_of = np.full(len(self.names), -1, np.int64)
        column_of[list(columns)] = range(len(columns))
        lines = np.empty(len(chunk) // (2 * len(self.names)) + 1, np.int64)
        data = np.empty((len(columns), len(chunk)), np.uint8)
        offsets = np.empty((len(columns), len(lines) + 1), np.int64)
        rows, comments, bad = _listings.split_fields(chunk, column_of, data, offsets, lines)
        if bad >= 0:
            line = chunk.split(b"\n", bad + 1)[bad]
            raise InputError(
                f"{self.name}, line {first_line + bad:,} has "
                f"{counted(len(line.split()), 'field')}: {quoted(line.decode(errors='replace'))}. "
                f"{self.form.line} No field can hold a space."
            )
        if comments:
            self.note(tr("Lines that start with # are comments."))
        buffers = (
            [None, pa.py_buffer(ends), pa.py_buffer(cells[: ends[rows]])]
            for ends, cells in zip(offsets, data, strict=True)
        )
        arrays = [pa.Array.from_buffers(pa.large_binary(), rows, own) for own in buffers]
        return Batch(arrays, lambda row: f"line {first_line + lines[row]:,}")

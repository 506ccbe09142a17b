"""CSV, TSV and their kin, in any dialect.

The file is cut into chunks of whole lines. pyarrow reads each plain chunk, with every wanted
column as bytes, so that it changes no label. Any other chunk is split here, cell by cell.
"""

import functools
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyarrow import csv

from rocsolid.results.errors import InputError, counted, quoted
from rocsolid.results.language import tr
from rocsolid.tables import limits
from rocsolid.tables.cells.arrow import binary_array, one_array
from rocsolid.tables.formats import headers
from rocsolid.tables.formats.footers import MOST_TOTAL_ROWS, Footer, find_footer
from rocsolid.tables.formats.reader import Batch, sample_rows
from rocsolid.tables.formats.records import (
    SPACES,
    OpenQuoteError,
    Record,
    is_plain,
    record_ends,
    records,
)
from rocsolid.tables.formats.sampling import mean_length, sample_records, sample_size
from rocsolid.tables.formats.streams import Text, line_feeds
from rocsolid.tables.formats.text_reader import TextReader
from rocsolid.tables.vocabulary import parse_name

_SEPARATORS = (b"\t", b";", b"|", b",", SPACES)  # Of two that fit, the earlier is rarer by chance.
_SNIFFED_ROWS = 150


def _texts(cells: Sequence[bytes]) -> list[str]:
    return [cell.decode(errors="replace").strip() for cell in cells]


class Delimited(TextReader):
    """A delimited text file. `requested` are the column names that the user gave."""

    _quotes_cells = True

    def __init__(self, text: Text, requested: Collection[str]) -> None:
        self._begin(text)
        start = b""
        for chunk, _ in text.chunks():
            start += chunk
            if start.count(b"\n") > 20 or len(start) > limits.RECORD_BYTES:
                break
        if not start.strip():
            raise InputError(f"{self.name} is empty. It needs a header and a row for each example.")
        self.check_width(max(start[: start.index(b"\n")].count(mark) for mark in _SEPARATORS[:-1]))
        self._separator = self._find_separator(start, requested)
        self.decimal_comma = self._separator == b";"
        found = self._first_records(start, self._separator, _SNIFFED_ROWS)
        place, body = headers.find_header([_texts(record.cells) for record in found], requested)
        self._header = header = found[place]
        found = self._first_records(start, self._separator, place + 1 + sample_rows(body.width))
        rows = [_texts(record.cells) for record in found[place + 1 :]]
        self._body = headers.Body(rows) if rows else body
        self.names = self._names(_texts(header.cells), rows)
        self.check_width(len(self.names))
        headers.check_header(self.name, self.names, self._body)
        self._row_bytes = mean_length([record.text for record in found])
        if place:
            self.notes.append(
                tr(
                    "The header is on line {line}; the lines above it are left out.",
                    line=header.line,
                )
            )

    @staticmethod
    def _first_records(start: bytes, separator: bytes, count: int) -> list[Record]:
        found = records(start, separator, lenient=True)
        return list(
            itertools.islice((r for r in found if any(cell.strip() for cell in r.cells)), count)
        ) or [Record([b""], 1, b"\n")]

    def _find_separator(self, start: bytes, requested: Collection[str]) -> bytes:
        if declared := re.match(rb'"?sep=([\t -~])"?\n', start):
            return declared[1]

        def fit(separator: bytes) -> tuple[bool, bool, int, bool]:
            if separator not in start:
                return False, False, 0, False
            rows = [
                _texts(r.cells)
                for r in self._first_records(
                    start[: start.rfind(b"\n", 0, 1 << 17) + 1] or start[: start.index(b"\n") + 1],
                    separator,
                    _SNIFFED_ROWS,
                )
            ]
            place, body = headers.find_header(rows, requested)
            even = sum(len(row) == body.width for row in rows[place:]) >= len(rows[place:]) / 2
            # Names that still hold another separator were split at the wrong one.
            clean = not any(mark in cell for cell in rows[place] for mark in "\t;|")
            fits = body.width > 1 and len(rows[place]) > 1 and even
            return (
                fits and separator != SPACES,
                fits and clean,
                headers.header_rank(rows[place], requested)[0] * fits,
                len(rows[place]) == body.width,
            )

        ranks = {separator: fit(separator) for separator in _SEPARATORS}
        best = max(ranks, key=ranks.__getitem__)
        if any(ranks[best][:2]):
            return best
        first = start.lstrip()[: start.lstrip().find(b"\n")]
        return next((mark for mark in _SEPARATORS[:-1] if mark in first), b",")

    def _names(self, header: list[str], rows: Sequence[Sequence[str]]) -> list[str]:
        if header[0] == "#" and len(header) > self._body.width:
            del header[0]
        header[0] = header[0].removeprefix("#").strip()
        longer = [row for row in rows if len(row) == len(header) + 1]
        if len(longer) == len(rows) > 1 and any(row[-1] for row in longer):
            # R's write.table gives its row names no heading. A stray decimal comma looks alike.
            firsts = {row[0] for row in longer}
            if len(firsts) == len(longer) > 2 and not self._splits_a_score(header, rows):
                return ["", *header]
        while len(header) > max(self._body.width, 1) and not header[-1]:
            header.pop()
        return header

    def _splits_a_score(self, header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
        """Whether the cell too many in each row could be a score's digits after a decimal comma."""
        scores = (
            at for at, name in enumerate(header) if parse_name(name).has("score", "confidence")
        )
        return self._separator == b"," and any(
            all(re.fullmatch("-?[0-9]+,[0-9]+", ",".join(row[at : at + 2])) for row in rows)
            and len({row[at + 1] for row in rows}) > 2
            for at in scores
            if at
        )

    @property
    def _first_line(self) -> int:
        return self._header.line + self._header.text.count(b"\n")

    @functools.cached_property
    def _sample_and_totals(self) -> list[list[str]]:
        found = sample_records(
            self.text,
            self._first_line,
            sample_size(len(self.names), self._row_bytes),
            self._separator,
            functools.partial(record_ends, separator=self._separator),
            self._is_row,
        )
        rows = (_texts(next(records(own, self._separator, lenient=True)).cells) for own in found)
        return [row for row in rows if any(row)]

    def _is_row(self, line: bytes) -> bool:
        try:
            cells = next(records(line, self._separator)).cells
        except OpenQuoteError:
            return False
        return len(cells) >= len(self.names) and not any(cells[len(self.names) :])

    def _footer(self, last: Sequence[Sequence[str]]) -> Footer:
        return find_footer(last, self.names, lambda: self._sample_and_totals)

    @functools.cached_property
    def _sample(self) -> list[list[str]]:
        rows = self._sample_and_totals
        rows = rows[: len(rows) - self._footer(rows).rows]
        return [row for row in rows if len(row) >= len(self.names) and row != self.names]

    def sample(self, column: int) -> Sequence[str]:
        return [row[column] for row in self._sample]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        carried = (b"", 0)
        chunks = itertools.chain(self.text.chunks(self._first_line), [(b"", 0)])
        for (chunk, line), (following, next_line) in itertools.pairwise(chunks):
            self.progress = self.text.progress
            if carried[0]:
                chunk, line = carried[0] + chunk, carried[1]
            end = len(chunk)
            # The last few rows wait for the next chunk, so that a total row is known to be last.
            for _ in range(MOST_TOTAL_ROWS):
                end = self._row_before(chunk, end)
            if end and is_plain(plain := chunk[:end], self._separator):
                yield functools.partial(self._quick, plain, line, columns)
                chunk = chunk[end:]
                if following:
                    carried = chunk, next_line - chunk.count(b"\n")
                    continue
                line += line_feeds(plain)
            found, carried = self._split(chunk, line, not following)
            yield functools.partial(self._careful, found, columns)

    def _row_before(self, chunk: bytes, stop: int) -> int:
        """Where the last line before `stop` that is not blank begins."""
        blank = b"\n \t" + self._separator
        while stop and chunk[stop - 1] in blank:
            stop -= 1
        return chunk.rfind(b"\n", 0, stop) + 1

    def _split(
        self, chunk: bytes, line: int, is_last: bool
    ) -> tuple[list[Record], tuple[bytes, int]]:
        """The records that are not blank, and the text to carry into the next chunk."""
        found: list[Record] = []
        done = 0
        try:
            for record in records(chunk, self._separator, line):
                done += len(record.text)
                whole = self.keeps_empty_rows and len(record.cells) == len(self.names) > 1
                if whole or any(cell.strip() for cell in record.cells):
                    found.append(record)
        except OpenQuoteError as error:
            if is_last or not error.may_close or len(chunk) - done > limits.RECORD_BYTES:
                raise self._open_quote(error.line, error.column) from None
        if not is_last:
            return found, (chunk[done:], line + chunk.count(b"\n", 0, done))
        if self.text.reaches_end:
            last = found[-MOST_TOTAL_ROWS:]
            footer = self._footer([_texts(record.cells) for record in last])
            footer.tell(self, "line", [record.line for record in last])
            del found[len(found) - footer.rows :]
        return found, (b"", 0)

    def _open_quote(self, line: int, column: int) -> InputError:
        name = quoted(self.names[column]) if column < len(self.names) else column + 1
        return InputError(
            f"{self.name}, line {line:,}, column {name}: a quote opens here and is not "
            "closed, so it "
            'would swallow the rows after it. Close it, or remove it; inside quotes, write " as "".'
        )

    def _quick(self, chunk: bytes, line: int, columns: Sequence[int]) -> Batch:
        def careful() -> Batch:
            return self._careful(self._split(chunk, line, False)[0], columns)

        keys = [str(column) for column in columns]
        try:
            table = csv.read_csv(
                pa.py_buffer(chunk),
                csv.ReadOptions(
                    use_threads=False,
                    block_size=len(chunk) + 1,
                    column_names=list(map(str, range(max(len(self.names), self._trailing)))),
                ),
                csv.ParseOptions(delimiter=self._separator.decode()),
                csv.ConvertOptions(
                    column_types=dict.fromkeys([*keys, *self._spare], pa.binary()),
                    include_columns=[*keys, *self._spare],
                    null_values=[],
                ),
            )
        except pa.ArrowInvalid:
            return careful()
        arrays = [one_array(column) for column in table.columns]
        sizes = (
            np.diff(np.frombuffer(a.buffers()[1], np.int32, len(a) + 1, 4 * a.offset))
            for a in arrays[: len(keys)]
        )
        # A row whose wanted cells are all next to empty may be a blank row.
        short = functools.reduce(np.logical_and, (size < 2 for size in sizes))
        if any(a.buffers()[2].size for a in arrays[len(keys) :] if a.buffers()[2]) or (
            short.any() and self._has_blank_row(chunk)
        ):
            return careful()
        return Batch(arrays[: len(keys)], lambda row: careful().place(row))

    @property
    def _trailing(self) -> int:
        """The usual number of cells, which a separator at each line's end makes one too many."""
        return min(self._body.width, len(self.names) + 1)

    @property
    def _spare(self) -> list[str]:
        return [str(len(self.names))] if self._trailing > len(self.names) else []

    def _has_blank_row(self, chunk: bytes) -> bool:
        return b"\n\n" in b"\n" + chunk.translate(None, b' \t"' + self._separator)

    def _careful(self, found: Sequence[Record], columns: Sequence[int]) -> Batch:
        for record in found:
            if record.text.count(b"\n") > 1:
                self._check_swallowed(record)
            cells, width = record.cells, len(self.names)
            if len(cells) < width or any(cell.strip() for cell in cells[width:]):
                hint = (
                    "Quote any cell that holds the separator, such as a decimal comma."
                    if len(cells) > width
                    else "Complete the row or remove it."
                )
                raise InputError(
                    f"{self.name}, line {record.line:,} has {counted(len(cells), 'cell')} but the "
                    f"header has {width:,}: "
                    f"{quoted(record.text.decode(errors='replace').rstrip())}. {hint}"
                )
        arrays = [binary_array([record.cells[column] for record in found]) for column in columns]
        return Batch(arrays, lambda row: tr("line {n:,}", n=found[row].line))

    def _check_swallowed(self, record: Record) -> None:
        """Refuse a quoted cell that spans lines which are plainly rows: two stray quotes paired."""
        column = next(place for place, cell in enumerate(record.cells) if b"\n" in cell)
        lines = [line for line in record.text.replace(b'"', b"").split(b"\n") if line.strip()]
        rows = [
            _texts(line.split() if self._separator == SPACES else line.split(self._separator))
            for line in lines
        ]
        fit = [self._body.fits(row, ignoring=column) for row in rows]
        if fit[:1] == [True] and sum(fit[1:]) > len(fit[1:]) / 2:
            raise self._open_quote(record.line, column)

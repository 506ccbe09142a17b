"""Excel workbooks."""

import contextlib
import functools
import itertools
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from rocsolid.results.errors import InputError, joined, listed, option, quoted, suggestion
from rocsolid.tables import limits
from rocsolid.tables.cells.arrow import cell_text, text_array
from rocsolid.tables.formats import header_footer
from rocsolid.tables.formats.reader import SAMPLE_ROWS, Batch, TableReader, reading
from rocsolid.tables.formats.streams import members

_BATCH_ROWS = 50_000


class Workbook(TableReader):
    """One sheet: the one named, or else the only one that looks like predictions."""

    def __init__(self, path: str, name: str, sheet: str | None, requested: Collection[str]) -> None:
        self._path, self.name, self.notes = path, name, []
        with reading(name, "a workbook"), zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in members(archive)) > limits.DOCUMENT_BYTES:
                limit = limits.size_text(limits.DOCUMENT_BYTES)
                raise InputError(
                    f"{name} unpacks to over the limit of {limit}. Save the sheet as CSV."
                )
        with self._open() as book:
            starts = {
                s.title: list(itertools.islice(self._rows(s), SAMPLE_ROWS))
                for s in book.worksheets
                if sheet in (None, s.title)
            }
            titles = [s.title for s in book.worksheets]
        if not starts:
            hint = suggestion(sheet or "", titles)
            raise InputError(
                f"{name} has no sheet {quoted(sheet)}. Its sheets are {listed(titles)}.{hint}"
            )
        tables = {
            title: _padded([row for _, row in rows]) for title, rows in starts.items() if rows
        }
        headers = {
            title: header_footer.find_header(rows, requested) for title, rows in tables.items()
        }
        likely = [
            t
            for t, (at, _) in headers.items()
            if header_footer.header_rank(tables[t][at], requested)[0] > 1
        ]
        if len(choices := likely or [*tables]) != 1:
            how = joined([option("sheet", title) for title in choices[:4]], "or")
            raise InputError(
                f"{name} has tables on the sheets {listed(choices)}. Choose with {how}."
                if choices
                else f"{name} is empty."
            )
        self._sheet = choices[0]
        (place, self._body), rows = headers[self._sheet], tables[self._sheet]
        self.names, self._first = rows[place], starts[self._sheet][place][0]
        header_footer.check_header(name, self.names, self._body)
        self._sample = [row for row in rows[place + 1 :] if not self._body.is_total(row)]
        if len(titles) > 1:
            self.notes.append(f"The sheet is {quoted(self._sheet)}.")
        if place:
            self.notes.append(
                f"The header is on row {self._first}; the rows above it are left out."
            )

    @contextlib.contextmanager
    def _open(self) -> Iterator[Any]:
        import openpyxl

        with reading(self.name, "a workbook"), open(self._path, "rb") as file:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They are about styles and extensions.
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            with contextlib.closing(book):
                yield book

    def _rows(self, sheet: Any) -> Iterator[tuple[int, list[str]]]:
        sheet.reset_dimensions()  # Some writers state a size that leaves cells out.
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if not header_footer.is_blank(row := [cell_text(value).strip() for value in values]):
                while not row[-1]:
                    row.pop()
                yield number, row

    def sample(self, column: int) -> Sequence[str]:
        return [row[column] for row in self._sample]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        def batch(rows: list[tuple[int, list[str]]]) -> Batch:
            arrays = [
                text_array([row[c] if c < len(row) else "" for _, row in rows]) for c in columns
            ]
            return Batch(arrays, lambda at: f"row {rows[at][0]:,}")

        held: list[tuple[int, list[str]]] = []
        with self._open() as book:
            for numbered in self._rows(book[self._sheet]):
                if numbered[0] > self._first:
                    held.append(numbered)
                if len(held) > _BATCH_ROWS + header_footer.MOST_TOTAL_ROWS:
                    yield functools.partial(batch, held[:_BATCH_ROWS])
                    held, self.progress = held[_BATCH_ROWS:], numbered[0] / (1 << 20)
        for _ in range(header_footer.MOST_TOTAL_ROWS):
            if held and self._body.is_total(held[-1][1]):
                note = f"Row {held.pop()[0]:,} sums up the rows, and is left out."
                if note not in self.notes:
                    self.notes.append(note)
        yield functools.partial(batch, held)


def _padded(rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]

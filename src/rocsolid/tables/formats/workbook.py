"""Excel workbooks."""

import contextlib
import functools
import itertools
import warnings
import zipfile
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid.results.errors import InputError, joined, listed, option, quoted, suggestion
from rocsolid.results.language import sentences, tr, trn
from rocsolid.results.report import warning
from rocsolid.results.types import Array
from rocsolid.tables import limits
from rocsolid.tables.cells.arrow import cell_text, text_array
from rocsolid.tables.formats import headers
from rocsolid.tables.formats.footers import MOST_TOTAL_ROWS, find_footer
from rocsolid.tables.formats.reader import SAMPLE_ROWS, Batch, TableReader, reading, sample_rows
from rocsolid.tables.formats.sampling import spread
from rocsolid.tables.formats.sheet_marks import Area, SheetMarks
from rocsolid.tables.formats.streams import members
from rocsolid.tables.vocabulary import parse_name

_BATCH_CELLS = 200_000
_CALCULATE = tr("Open the workbook in Excel and save it, or write values in place of the formulas.")

Numbered = tuple[int, list[str]]


class _Start(NamedTuple):
    """The first rows of a sheet, all of one width, and the place of the header among them."""

    numbers: list[int]
    rows: list[list[str]]
    header: int
    body: headers.Body


class Workbook(TableReader):
    """One sheet: the one named, or else the only visible one that looks like predictions.

    Parsing is slow, so it is done once, and the cells are kept as Arrow arrays.
    """

    def __init__(self, path: str, name: str, sheet: str | None, requested: Collection[str]) -> None:
        self.name, self.notes = name, []
        self._batches: list[tuple[Array, list[Any]]] = []  # Rows' numbers, and their columns.
        with _opened(path, name) as excel:
            title, start = self._choose(excel.wb.worksheets, sheet, requested)
            part = next(rel.target for own, rel in excel.parser.find_sheets() if own.name == title)
            marks = SheetMarks(excel.archive, part, excel.parser.workbook_part_name)
            first = self._take_header(start, marks.merged)
            rows = (own for own in _rows(excel.wb[title], len(self.names)) if own[0] >= first)
            merged = [area for area in marks.merged if area.top >= first]
            rows = (own for own in _filled(rows, merged) if own[0] not in marks.subtotals)
            last = self._keep(rows, marks.summing - marks.subtotals)
        if subtotals := sorted(marks.subtotals):
            self.note(
                trn(
                    "Left out {n:,} row of subtotals: {rows}.",
                    "Left out {n:,} rows of subtotals: {rows}.",
                    len(subtotals),
                    rows=listed(subtotals),
                )
            )
        if hidden := sum(int(np.isin(own, [*marks.hidden]).sum()) for own, _ in self._batches):
            self.note(
                trn(
                    "Kept {n:,} row that the sheet hides or filters out.",
                    "Kept {n:,} rows that the sheet hides or filters out.",
                    hidden,
                )
            )
        self._leave_out(marks.uncalculated(), first, last, requested)

    def _choose(
        self, sheets: Sequence[Any], named: str | None, requested: Collection[str]
    ) -> tuple[str, _Start]:
        titles = [sheet.title for sheet in sheets]
        if named is not None and named not in titles:
            raise InputError(
                f"{self.name} has no sheet {quoted(named)}. Its sheets are {listed(titles)}."
                + suggestion(named, titles)
            )
        starts = {
            sheet.title: start
            for sheet in sheets
            if named in (None, sheet.title) and (start := _start(sheet, requested))
        }
        hidden = [s.title for s in sheets if s.sheet_state != "visible" and s.title in starts]
        visible = {title: start for title, start in starts.items() if title not in hidden}
        if any(len(own.rows) > own.header + 2 and own.body.width > 1 for own in visible.values()):
            starts = visible
        likely = [
            title
            for title, start in starts.items()
            if headers.header_rank(start.rows[start.header], requested)[0] > 1
        ]
        choices = [title for title in likely if title in visible] or likely or [*starts]
        if len(choices) != 1:
            how = joined([option("sheet", title) for title in choices[:4]], "or")
            raise InputError(
                f"{self.name} has tables on the sheets {listed(choices)}. Choose with {how}."
                if choices
                else f"{self.name} is empty."
            )
        (title,) = choices
        if len(titles) > 1:
            self.note(tr("The sheet is {sheet}.", sheet=quoted(title)))
        if named is None and title in hidden:
            message = tr(
                "The sheet {sheet} of {file} is hidden, and was read because no visible one holds "
                "a table. Confirm it with {option}.",
                sheet=quoted(title),
                file=self.name,
                option=option("sheet", title),
            )
            self.warn(warning("hidden-sheet", message, sheet=title))
        elif named is None and hidden:
            self.note(
                tr(
                    "Passed over the hidden {sheets}; {option} reads any.",
                    sheets=listed(hidden),
                    option=option("sheet"),
                )
            )
        return title, starts[title]

    def _take_header(self, start: _Start, merged: Sequence[Area]) -> int:
        """Name the columns, and give the row after the header. Merged cells may make the header
        several rows high, as where "score" stands over "cat" and "dog"."""
        number, self.names = start.numbers[start.header], start.rows[start.header]
        tall = [a for a in merged if a.top <= number <= a.bottom and a.top < a.bottom]
        tall = [area for area in tall if area.left < len(self.names)]
        top = min((area.top for area in tall), default=number)
        bottom = max((area.bottom for area in tall), default=number)
        rows = [(n, list(row)) for n, row in zip(*start[:2], strict=True) if top <= n <= bottom]
        if 1 < len(rows) < min(len(start.rows) - start.header, 4):
            columns = zip(*(row for _, row in _filled(rows, merged)), strict=True)
            self.names = [".".join(filter(None, dict.fromkeys(own))) for own in columns]
        else:
            top = bottom = number
        self.check_width(len(self.names))
        headers.check_header(self.name, self.names, start.body)
        if top > start.numbers[0]:
            self.note(tr("The header is on row {row}; the rows above it are left out.", row=top))
        return bottom + 1

    def _keep(self, rows: Iterator[Numbered], summing: Collection[int]) -> int:
        """Store and sample the rows, less any totals. Gives the number of the last."""
        last = deque[Numbered](maxlen=2 * MOST_TOTAL_ROWS)

        def stored() -> Iterator[list[list[str]]]:
            while batch := list(itertools.islice(rows, _BATCH_CELLS // len(self.names) + 1)):
                numbers, cells = zip(*batch, strict=True)
                columns = zip(*(row[: len(self.names)] for row in cells), strict=True)
                self._batches.append((np.array(numbers), list(map(text_array, columns))))
                last.extend(batch)
                yield list(cells)

        self._sample = spread(stored(), sample_rows(len(self.names)))
        while last and last[-1][0] in summing and len(summing) <= MOST_TOTAL_ROWS:
            self.note(tr("Row {n:,} sums up the rows, and is left out.", n=last.pop()[0]))
            self._sample.pop()
        numbers = [number for number, _ in last]
        footer = find_footer([row for _, row in last], self.names, lambda: self._sample)
        footer.tell(self, "row", numbers)
        del self._sample[len(self._sample) - footer.rows :]
        end = max(numbers[: len(numbers) - footer.rows], default=0)
        self._batches = [
            (own[:size], [column[:size] for column in columns])
            for own, columns in self._batches
            if (size := int(own.searchsorted(end, "right")))
        ]
        return end

    def _leave_out(
        self, formulas: Mapping[int, set[int]], first: int, last: int, requested: Collection[str]
    ) -> None:
        """Drop the columns with `formulas` that were never calculated, unless they are needed."""
        stale: dict[int, int] = {}
        for column, rows in sorted(formulas.items()):
            # Rows of nothing but such formulas look empty, so they may lie past the last.
            own = sorted(row for row in rows if row >= first)
            if (
                column < len(self.names)
                and own
                and (own[0] <= last or len(own) > MOST_TOTAL_ROWS or not last)
            ):
                stale[column] = own[0]
        chosen = any(parse_name(name).has("score", "pred", "confidence") for name in requested)
        for column, row in stale.items():
            name = self.names[column]
            problem = tr(
                "{file}, row {row:,}, column {column} has a formula that was never calculated, so "
                "the file does not hold its value.",
                file=self.name,
                row=row,
                column=quoted(name),
            )
            needed = name in requested or (parse_name(name).is_role and not chosen)
            if needed or len(stale) == len(self.names):
                raise InputError(f"{problem} {_CALCULATE}")
            if parse_name(name).is_role:
                message = sentences(problem, tr("The column is left out."), _CALCULATE)
                self.warn(warning("uncalculated-formulas", message, column=name))
        if stale:
            names = listed([self.names[column] for column in stale])
            self.note(
                tr("Left out {columns}, whose formulas were never calculated.", columns=names)
            )
        self._places = [column for column in range(len(self.names)) if column not in stale]
        self.names = [self.names[column] for column in self._places]

    def sample(self, column: int) -> Sequence[str]:
        return [row[self._places[column]] for row in self._sample]

    def pieces(self, columns: Sequence[int]) -> Iterator[Callable[[], Batch]]:
        for done, (numbers, arrays) in enumerate(self._batches, 1):
            self.progress = done / len(self._batches)
            wanted = [arrays[self._places[column]] for column in columns]
            yield functools.partial(Batch, wanted, functools.partial(_place, numbers))


def _place(numbers: Array, row: int) -> str:
    return tr("row {n:,}", n=numbers[row])


@contextlib.contextmanager
def _opened(path: str, name: str) -> Iterator[Any]:
    from openpyxl.reader.excel import ExcelReader

    with reading(name, "a workbook"), open(path, "rb") as file, warnings.catch_warnings():
        if sum(own.file_size for own in members(zipfile.ZipFile(file))) > limits.DOCUMENT_BYTES:
            limit = limits.size_text(limits.DOCUMENT_BYTES)
            raise InputError(f"{name} unpacks to over the limit of {limit}. Save the sheet as CSV.")
        warnings.simplefilter("ignore")  # They are about styles and extensions.
        excel = ExcelReader(file, read_only=True, data_only=True)
        with excel.archive:
            excel.read()
            yield excel


def _rows(sheet: Any, width: int = 0) -> Iterator[Numbered]:
    """The rows that are not blank, with at least `width` cells."""
    sheet.reset_dimensions()  # Some writers state a size that leaves cells out.
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if any(row := [cell_text(value).strip() for value in values]):
            while not row[-1]:
                row.pop()
            yield number, row + [""] * (width - len(row))


def _start(sheet: Any, requested: Collection[str]) -> _Start | None:
    if not (found := list(itertools.islice(_rows(sheet), SAMPLE_ROWS))):
        return None
    width = max(len(row) for _, row in found)
    rows = [row + [""] * (width - len(row)) for _, row in found]
    return _Start([number for number, _ in found], rows, *headers.find_header(rows, requested))


def _filled(rows: Iterable[Numbered], merged: Sequence[Area]) -> Iterator[Numbered]:
    """The rows, with the value of a merged cell in each that it covers. A banner, which is alone
    in its row, stays as it is, so that it cannot pass for a row."""
    waiting, values = deque(merged), dict[Area, str]()
    for number, row in rows:
        while waiting and waiting[0].top <= number:
            area = waiting.popleft()
            values[area] = row[area.left] if area.top == number and area.left < len(row) else ""
        values = {area: value for area, value in values.items() if area.bottom >= number}
        for area, value in values.items():
            if area.top < number or any(row[: area.left]) or any(row[area.right + 1 :]):
                for column in range(area.left, min(area.right + 1, len(row))):
                    row[column] = value
        yield number, row

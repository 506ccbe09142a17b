"""Read the chosen columns of a table, a batch at a time, into NumPy."""

import itertools
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
import pyarrow as pa

from rocsolid._core import threads
from rocsolid.inputs.labels import recode
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import binary_array, cell_texts, distinct_cells
from rocsolid.tables.cells.bins import Measured, measured
from rocsolid.tables.cells.dates import DateError, distinct_days, period_of
from rocsolid.tables.cells.features import Binner
from rocsolid.tables.cells.ids import empty_ids, id_cells
from rocsolid.tables.cells.marks import CellMarks
from rocsolid.tables.cells.numbers import CellError, NumberReader, Numbers, read_vectors
from rocsolid.tables.cells.style import Style, form_of
from rocsolid.tables.cells.where import ColumnTest, Compared
from rocsolid.tables.formats.opening import Part, Parts
from rocsolid.tables.formats.reader import Batch
from rocsolid.tables.rows import ColumnSpec, Rows, grouped, joined_rows
from rocsolid.tables.vocabulary import MISSING

T = TypeVar("T")
Progress = Callable[[str, float], None]  # Told the name of a table, and the share of it read.


class Scanner:
    """Reads a table. `texts` holds the code of each distinct cell of each text column."""

    def __init__(
        self,
        table: Parts,
        specs: Sequence[ColumnSpec],
        drop_missing: bool,
        progress: Progress | None = None,
    ):
        self.table = table
        self.specs = list(dict.fromkeys(specs))
        self._drop = drop_missing
        self._progress = progress or (lambda name, share: None)
        self.texts: dict[ColumnSpec, dict[str, int]] = {
            w: {} for w in self.specs if w.kind in ("text", "form")
        }
        commas = table.parts[0].reader.decimal_comma
        self._readers = {
            w: NumberReader(table.sample(w.column), commas, w.style.marks if w.style else ())
            for w in self.specs
            if w.kind == "number"
        }
        self._binners = {w: Binner(w.feature, w.style or Style()) for w in self.specs if w.feature}
        self._comparisons = {
            w: ColumnTest(w.where, w.style or Style()) for w in self.specs if w.where is not None
        }

    def batches(self) -> Generator[Rows, None, None]:
        """The rows in order. A few batches at a time are parsed in threads."""
        for number, part in enumerate(self.table.parts):
            names = check_columns(part, self.specs)
            places = {name: place for place, name in enumerate(part.reader.names)}
            pieces = part.reader.pieces([places[name] for name in names])

            def convert(
                piece: Callable[[], Batch], part: Part = part, names: list[str] = names
            ) -> Any:
                try:
                    batch = piece()
                    columns = dict(zip(names, batch.columns, strict=True))
                    columns |= {
                        name: binary_array([value.encode()] * len(batch.columns[0]))
                        for name, value in part.constants.items()
                        if any(spec.column == name for spec in self.specs)
                    }
                    return (
                        batch,
                        columns,
                        [self._convert(part, spec, batch, columns) for spec in self.specs],
                    )
                except InputError as error:
                    return error  # Raised in order below, so that the first fault is the one named.

            while window := list(itertools.islice(pieces, threads.items_at_a_time())):
                for result in threads.run(convert, window, threads.PARALLEL_ROWS):
                    if isinstance(result, InputError):
                        raise result
                    if len(result[0].columns[0]):
                        yield self._checked(part, *result)
                self._progress(
                    self.table.name, (number + part.reader.progress) / len(self.table.parts)
                )

    def _convert(
        self, part: Part, spec: ColumnSpec, batch: Batch, columns: Mapping[str, Any]
    ) -> Any:
        column, style = columns[spec.column], spec.style or Style()
        try:
            if spec.kind == "number":
                found = self._readers[spec](column)
                return _with_nan(found, found.bad) if spec.optional else found
            if spec.kind == "vector":
                return read_vectors(column, spec.most)
            if spec.where:
                return self._comparisons[spec].batch(column)
            if spec.kind == "feature":
                return self._binners[spec].batch(column)
            if spec.kind == "binned":
                return measured(column, style)
            if spec.kind == "id":
                return id_cells(column, style.missing, style.thousands)
            dated = spec.period or spec.kind == "form"
            return distinct_days(column) if dated else distinct_cells(column)
        except CellError as error:
            problem = f"{quoted(_cell(column, error.row))} {error.problem}."
            raise _Cells(part, batch, spec, column).error(error.row, problem) from None
        except (pa.ArrowException, UnicodeError, KeyError) as error:
            raise InputError(
                f"{part.reader.name}, column {quoted(spec.column)} cannot be read as "
                f"{spec.what}: {error}."
            ) from None

    def _checked(
        self, part: Part, batch: Batch, columns: Mapping[str, Any], converted: Sequence[Any]
    ) -> Rows:
        found = dict(zip(self.specs, converted, strict=True))
        size = len(batch.columns[0])
        cells = {spec: _Cells(part, batch, spec, columns[spec.column]) for spec in self.specs}
        read = {spec: self._tested(cells[spec], found[spec]) for spec in self._comparisons}
        read |= {w: _unignored(cells[w], w.ignored, own) for w, own in found.items() if w.ignored}
        chosen = Rows({spec: passes for spec, (passes, _) in read.items()}, None, size).chosen()
        for spec, result in found.items():
            if spec in self.texts:
                read[spec] = self._coded(cells[spec], result[0], result[1], chosen)
            elif spec.kind == "id":
                read[spec] = Numbers(result, empty_ids(result) if spec.missing else None)
            elif spec.kind == "feature":
                read[spec] = Numbers(self._binners[spec].bins(result, cells[spec].texts), None)
            elif spec.kind == "binned":
                read[spec] = self._measured(cells[spec], result)
            elif spec not in read:
                read[spec] = result
        bad = None
        for spec, (_, lacking) in read.items():
            if (
                lacking is None
                or not (lacking := lacking if chosen is None else lacking & chosen).any()
            ):
                continue
            if not self._drop:
                raise cells[spec].lack(int(lacking.argmax()))
            if spec.droppable:
                how = option("drop_missing", True)
                part.reader.note(
                    tr(
                        "With {option}, rows with no {column} count in no result.",
                        option=how,
                        column=spec.column,
                    )
                )
            bad = lacking if bad is None else bad | lacking
        return Rows({spec: values for spec, (values, _) in read.items()}, bad, size)

    def _tested(self, cells: "_Cells", compared: Compared) -> Numbers:
        """Whether each row passes. One whose cell cannot be compared passes, and is marked bad."""
        spec, (passes, rows, distinct, codes) = cells.spec, compared
        if not distinct:
            return Numbers(passes, None)
        texts = cells.texts(distinct)
        verdicts = cells.each(self._comparisons[spec].holds, texts, codes, rows)
        passes[rows] = np.array([verdict is not False for verdict in verdicts])[codes]
        where, lacks = spec.where, (spec.style or Style()).lacks
        if where and where.excludes and not lacks(where.value) and any(map(lacks, texts)):
            cells.part.reader.note(
                tr("Rows with no {column} do not pass {test}.", column=spec.column, test=str(where))
            )
        if None not in verdicts:
            return Numbers(passes, None)
        bad = np.zeros(len(passes), bool)
        bad[rows] = np.array([verdict is None for verdict in verdicts])[codes]
        return Numbers(passes, bad)

    def _measured(self, cells: "_Cells", found: Measured) -> Numbers:
        """A column to be binned. Text that is no number is marked bad."""
        values, rows, distinct, codes = found
        if not distinct:
            return Numbers(values, None)
        texts, style = cells.texts(distinct), cells.spec.style or Style()
        numbers = [style.number(text) for text in texts]
        values[rows] = np.array([np.nan if n is None else float(str(n)) for n in numbers])[codes]
        refused = np.array([self._drop or not style.lacks(text) for text in texts])
        bad = np.zeros(len(values), bool)
        bad[rows] = np.isnan(values[rows]) & refused[codes]
        return Numbers(values + 0.0, bad)

    def _coded(
        self, cells: "_Cells", distinct: list[bytes], codes: Array, chosen: Array | None
    ) -> Numbers:
        """A column's codes. A cell that only rows which are not `chosen` have gets none."""
        part, batch, spec, _ = cells
        known, texts = self.texts[spec], cells.texts(distinct)
        if spec.column in texts and spec.column not in self.table.sample(spec.column):
            rows = np.flatnonzero(codes == texts.index(spec.column))
            if (
                len(rows)
                and all(_cell(c, rows[0]) in part.reader.names for c in batch.columns)
                and len(batch.columns) > 1
            ):
                raise InputError(
                    f"{part.reader.name}, {batch.place(int(rows[0]))} repeats the header. "
                    "Remove it, or give the parts as separate files."
                )
        lacks = np.array([text.casefold() in spec.missing for text in texts])
        if self._drop and spec.droppable:
            lacks |= [*map((spec.style or Style()).lacks, texts)]
        if chosen is not None:
            lacks |= np.bincount(codes[chosen], minlength=len(texts)) == 0
        if spec.kind == "text" and not spec.period and (labels := part.value_labels(spec.column)):
            texts = [labels.get(text, text) for text in texts]
        if spec.kind == "form":
            texts = [form_of(text) for text in texts]
        if period := spec.period:
            style = spec.style or Style()
            texts = [
                "" if gone or style.lacks(t) else t for t, gone in zip(texts, lacks, strict=True)
            ]
            texts = cells.each(lambda t: t and period_of(t, period, style.orders), texts, codes)
        mapping = [
            0 if gone else known.setdefault(text, len(known))
            for text, gone in zip(texts, lacks, strict=True)
        ]
        if len(known) > spec.most:
            refuse_distinct(part.reader.name, spec, next(iter(known)))
        return Numbers(
            recode(codes, mapping, len(known) + 1), lacks[codes] if lacks.any() else None
        )

    def everything(self) -> Rows:
        """All the rows as one."""
        return joined_rows(list(self.batches()) or refuse_empty(self.table))


class _Cells(NamedTuple):
    """One column of a batch, with what it takes to say where a cell is."""

    part: Part
    batch: Batch
    spec: ColumnSpec
    column: Any

    def texts(self, distinct: Sequence[bytes]) -> list[str]:
        """Some of its cells as text."""
        return [text.strip() for text in self.part.reader.decode(distinct, self.spec.column)]

    def each(
        self, read: Callable[[str], T], texts: list[str], codes: Array, rows: Any = slice(None)
    ) -> list[T]:
        """What `read` makes of the distinct `texts` of some rows."""
        found: list[T] = []
        try:
            for text in texts:
                found.append(read(text))
        except DateError as error:
            row = int(np.arange(len(self.column))[rows][(codes == len(found)).argmax()])
            raise self.error(row, f"{quoted(_cell(self.column, row))} {error}") from None
        return found

    def error(self, row: int, problem: str) -> InputError:
        """An error at a row."""
        name, column = self.part.reader.name, quoted(self.spec.column)
        return InputError(f"{name}, {self.batch.place(row)}, column {column}: {problem}")

    def lack(self, row: int) -> InputError:
        """The error for a row that has no usable value."""
        cell, spec = _cell(self.column, row), self.spec
        kind = "a missing value" if cell.casefold() in MISSING else "text"
        problem = f"{quoted(cell)} is {kind}" if cell else "the cell is empty or NaN"
        what = f"{spec.style.kind}s" if spec.where and spec.style else spec.what
        fix = f"Fill it in, or leave such rows out with {option('drop_missing', True)}."
        if what == "predicted labels":
            fix += f" To count them as misses, set {option('invalid', 'wrong')}."
        if what == "prices":  # Such cells tend to be those of one class, so dropping them misleads.
            fix = "Write a plain number, or 0 where that error costs nothing or cannot happen."
        return self.error(row, f"{problem}, where {what} belong. {fix}")


def _with_nan(found: Numbers, rows: Array | None) -> Numbers:
    """Numbers in which some rows are NaN, and lack nothing."""
    if rows is None:
        return found
    values = found.values if found.values.dtype.kind == "f" else found.values.astype(np.float64)
    return Numbers(
        np.where(rows.T, np.nan, values.T).T, None if found.bad is None else found.bad & ~rows
    )


def _unignored(cells: _Cells, marks: CellMarks, found: Any) -> Numbers:
    """For a test, whether each cell is no mark. For numbers, those with NaN for each mark."""
    if cells.spec.kind == "vector":
        values, bad = _with_nan(found, found.bad if marks.blanks else None)
        return Numbers(np.where(np.isin(values, marks.numbers), np.nan, values), bad)
    distinct, codes = found if cells.spec.kind == "test" else distinct_cells(cells.column)
    marked = np.array([*map(marks.holds, cells.texts(distinct))])[codes]
    return Numbers(~marked, None) if cells.spec.kind == "test" else _with_nan(found, marked)


def refuse_empty(table: Parts) -> NoReturn:
    """Raise for a table with no rows."""
    raise InputError(f"{table.name} has a header but no rows. It needs a row for each example.")


def refuse_distinct(name: str, spec: ColumnSpec, example: str) -> NoReturn:
    """Raise for a column of text with more distinct cells than it may have."""
    if spec.droppable and (better := grouped(spec)):
        raise InputError(
            f"{name}, column {quoted(spec.column)} has over {spec.most:,} distinct values, which "
            f"is the limit of slices. Bin it, as with {option('by', better)}."
        )
    raise InputError(
        f"{name}, column {quoted(spec.column)} has over {spec.most:,} distinct values, such as "
        f"{quoted(example)}, so it looks like ids or scores, not {spec.what}. "
        "Name another column."
    )


def distinct_texts(table: Parts, spec: ColumnSpec) -> Collection[str]:
    """The distinct cells of a whole column."""
    scanner = Scanner(table, [spec], True)
    for _ in scanner.batches():
        pass
    return scanner.texts[spec]


def check_columns(part: Part, specs: Sequence[ColumnSpec]) -> list[str]:
    """The columns to read from a part, each of which it must have once."""
    reader = part.reader
    names = [
        name for name in dict.fromkeys(spec.column for spec in specs) if name not in part.constants
    ]
    places: dict[str, list[int]] = {}
    for place, name in enumerate(reader.names, 1):
        places.setdefault(name, []).append(place)
    for name in names:
        if name not in places:
            raise InputError(
                f"{reader.name} has no column {quoted(name)}, as the other parts have. "
                f"Its columns are {listed(reader.names, 20)}. Give parts of one table."
            )
        if len(places[name]) > 1:
            raise InputError(
                f"{reader.name}: the header has {quoted(name)} more than once, as columns "
                f"{listed(places[name])}. Rename or remove all but one."
            )
    return names or list(reader.names[:1])


def _cell(column: Any, row: int) -> str:
    return cell_texts(column.slice(int(row), 1))[0].strip()

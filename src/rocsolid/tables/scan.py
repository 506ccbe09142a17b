"""Read the chosen columns of a table, a batch at a time, into NumPy."""

import itertools
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa

from rocsolid._core import threads
from rocsolid.inputs.classes import MAX_CLASSES
from rocsolid.inputs.labels import recode
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import (
    arrow_integers,
    as_text,
    binary_array,
    cell_text,
    cell_texts,
    distinct_cells,
)
from rocsolid.tables.cells.dates import periods
from rocsolid.tables.cells.numbers import CellError, NumberReader, Numbers, read_vectors
from rocsolid.tables.cells.where import Where
from rocsolid.tables.formats.opening import Part, Parts
from rocsolid.tables.formats.reader import Batch
from rocsolid.tables.vocabulary import MISSING

Progress = Callable[[str, float], None]  # Told the name of a table, and the share of it read.


class ColumnSpec(NamedTuple):
    """How to read a column.

    Attributes:
        kind: "text" gives codes into the column's distinct cells; "id" keeps the cells; "test"
            gives whether each passes `where`.
        what: What a cell is, for messages.
        missing: For text, the cells that stand for no value, in lower case.
        most: For text, the most distinct cells; for a vector, its length.
        period: For text, the "year", "month" or "day" to cut dates to.
    """

    column: str
    kind: Literal["number", "vector", "text", "id", "test"]
    what: str
    missing: frozenset[str] = frozenset()
    most: int = MAX_CLASSES
    where: Where | None = None
    period: str | None = None


class Rows(NamedTuple):
    """Some rows: each ColumnSpec's values, and which rows lack one. None marks no row."""

    values: Mapping[ColumnSpec, Any]
    bad: Array | None
    size: int

    def chosen(self) -> Array | None:
        """Whether each row passes every test; None if there is no test."""
        tests = [matches for spec, matches in self.values.items() if spec.kind == "test"]
        return np.logical_and.reduce(tests) if tests else None

    def take(self, rows: Array | slice) -> "Rows":
        """Some of the rows."""
        size = len(range(self.size)[rows] if isinstance(rows, slice) else rows)
        # A slice of an Arrow array would hold, and pickle, the whole.
        places = np.arange(self.size)[rows] if any(w.kind == "id" for w in self.values) else None
        values = {
            spec: column.take(arrow_integers(places)) if spec.kind == "id" else column[rows]
            for spec, column in self.values.items()
        }
        return Rows(values, None if self.bad is None else self.bad[rows], size)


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
            w: {} for w in self.specs if w.kind == "text"
        }
        commas = table.parts[0].reader.decimal_comma
        self._readers = {
            w: NumberReader(table.sample(w.column), commas)
            for w in self.specs
            if w.kind == "number"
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
        if spec.column in part.constants:
            column = binary_array([part.constants[spec.column].encode()] * len(batch.columns[0]))
        else:
            column = columns[spec.column]
        try:
            if spec.kind == "number":
                return self._readers[spec](column)
            if spec.kind == "vector":
                return read_vectors(column, spec.most)
            if spec.period and len(column):
                column = periods(column, spec.period)
        except CellError as error:
            cell = _cell(column, error.row)
            raise InputError(
                f"{_place(part, batch, error.row, spec)}: {quoted(cell)} {error.problem}."
            ) from None
        except (pa.ArrowException, UnicodeError, KeyError) as error:
            raise InputError(
                f"{part.reader.name}, column {quoted(spec.column)} cannot be read as "
                f"{spec.what}: {error}."
            ) from None
        return as_bytes(column) if spec.kind == "id" else distinct_cells(column)

    def _checked(
        self, part: Part, batch: Batch, columns: Mapping[str, Any], converted: Sequence[Any]
    ) -> Rows:
        found = dict(zip(self.specs, converted, strict=True))
        size = len(batch.columns[0])
        bad = None
        values = {spec: _matches(part, spec, *found[spec]) for spec in found if spec.kind == "test"}
        chosen = Rows(values, None, size).chosen()
        for spec in (spec for spec in self.specs if spec.kind != "test"):
            result = found[spec]
            if spec.kind == "text":
                result = self._coded(part, spec, batch, result, chosen)
            values[spec], lacking = (result, None) if spec.kind == "id" else result
            if (
                lacking is not None
                and (lacking := lacking if chosen is None else lacking & chosen).any()
            ):
                if not self._drop:
                    row = int(lacking.argmax())
                    cell = _cell(columns[spec.column], row) if spec.column in columns else ""
                    raise InputError(f"{_place(part, batch, row, spec)}: {_complaint(cell, spec)}")
                bad = lacking if bad is None else bad | lacking
        return Rows(values, bad, size)

    def _coded(
        self,
        part: Part,
        spec: ColumnSpec,
        batch: Batch,
        cells: tuple[list[Any], Array],
        chosen: Array | None,
    ) -> Numbers:
        """A column's codes. A cell that only rows which are not `chosen` have gets none."""
        (distinct, codes), known = cells, self.texts[spec]
        if len(distinct) > spec.most or len(known) > spec.most:
            refuse_distinct(part.reader.name, spec, distinct[0])
        texts = _texts(part, spec, distinct)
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
        if chosen is not None:
            lacks |= np.bincount(codes[chosen], minlength=len(texts)) == 0
        mapping = [
            0 if gone else known.setdefault(text, len(known))
            for text, gone in zip(texts, lacks, strict=True)
        ]
        return Numbers(
            recode(codes, mapping, len(known) + 1), lacks[codes] if lacks.any() else None
        )

    def everything(self) -> Rows:
        """All the rows as one."""
        return joined_rows(list(self.batches()) or refuse_empty(self.table))


def _texts(part: Part, spec: ColumnSpec, distinct: Sequence[Any]) -> list[str]:
    raw = [
        value if isinstance(value, bytes) else cell_text(value).encode(errors="replace")
        for value in distinct
    ]
    return [text.strip() for text in part.reader.decode(raw, spec.column)]


def _matches(part: Part, spec: ColumnSpec, distinct: Sequence[Any], codes: Array) -> Array:
    assert spec.where is not None
    return np.array([spec.where.holds(text) for text in _texts(part, spec, distinct)]).take(codes)


def refuse_empty(table: Parts) -> NoReturn:
    """Raise for a table with no rows."""
    raise InputError(f"{table.name} has a header but no rows. It needs a row for each example.")


def refuse_distinct(name: str, spec: ColumnSpec, example: Any) -> NoReturn:
    """Raise for a column of text with more distinct cells than it may have."""
    raise InputError(
        f"{name}, column {quoted(spec.column)} has over {spec.most:,} distinct values, such as "
        f"{quoted(cell_text(example))}, so it looks like ids or scores, not {spec.what}. "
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


def joined_rows(batches: Sequence[Rows]) -> Rows:
    """Batches as one."""
    values = {
        spec: (_joined_ids if spec.kind == "id" else np.concatenate)(
            [rows.values[spec] for rows in batches]
        )
        for spec in batches[0].values
    }
    bad = None
    if any(rows.bad is not None for rows in batches):
        bad = np.concatenate(
            [np.zeros(rows.size, bool) if rows.bad is None else rows.bad for rows in batches]
        )
    return Rows(values, bad, sum(rows.size for rows in batches))


def _joined_ids(columns: Sequence[Any]) -> Any:
    return pa.chunked_array(
        [chunk for c in columns for chunk in getattr(c, "chunks", [c])], pa.large_binary()
    )


def as_bytes(column: Any) -> Any:
    """A column of ids as trimmed bytes, with an empty cell for a null."""
    import pyarrow.compute as pc

    text = as_text(column)
    return pc.ascii_trim_whitespace(text.fill_null("") if text.null_count else text).cast(
        pa.large_binary()
    )


def _cell(column: Any, row: int) -> str:
    return cell_texts(column.slice(int(row), 1))[0].strip()


def _place(part: Part, batch: Batch, row: int, spec: ColumnSpec) -> str:
    return f"{part.reader.name}, {batch.place(row)}, column {quoted(spec.column)}"


def _complaint(cell: str, spec: ColumnSpec) -> str:
    kind = "a missing value" if cell.casefold() in MISSING else "text"
    problem = f"{quoted(cell)} is {kind}" if cell else "the cell is empty or NaN"
    fix = f"Fill it in, or leave such rows out with {option('drop_missing', True)}."
    return f"{problem}, where {spec.what} belong. {fix}"

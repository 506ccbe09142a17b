"""Read the chosen columns of a table, a batch at a time, into NumPy."""

import itertools
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa

from rocsolid.inputs.arrays import from_arrow
from rocsolid.inputs.classes import MAX_CLASSES
from rocsolid.inputs.labels import recode
from rocsolid.kernels import threads
from rocsolid.results.errors import InputError, listed, option, quoted
from rocsolid.results.types import Array
from rocsolid.tables.dates import periods
from rocsolid.tables.numbers import CellError, NumberReader, Numbers, as_text, read_vectors
from rocsolid.tables.opening import Part, Parts
from rocsolid.tables.source import Batch, arrow_integers, binary_array, cell_text, text_array
from rocsolid.tables.vocabulary import MISSING
from rocsolid.tables.where import Where

Progress = Callable[[str, float], None]  # Told the name of a table, and the share of it read.


class Want(NamedTuple):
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
    """Some rows: each Want's values, and which rows lack one. None marks no row."""

    values: Mapping[Want, Any]
    bad: Array | None
    size: int

    def chosen(self) -> Array | None:
        """Whether each row passes every test; None if there is no test."""
        tests = [passed for want, passed in self.values.items() if want.kind == "test"]
        return np.logical_and.reduce(tests) if tests else None

    def take(self, rows: Array | slice) -> "Rows":
        """Some of the rows."""
        size = len(range(self.size)[rows] if isinstance(rows, slice) else rows)
        # A slice of an Arrow array would hold, and pickle, the whole.
        places = np.arange(self.size)[rows] if any(w.kind == "id" for w in self.values) else None
        values = {
            want: column.take(arrow_integers(places)) if want.kind == "id" else column[rows]
            for want, column in self.values.items()
        }
        return Rows(values, None if self.bad is None else self.bad[rows], size)


class Scanner:
    """Reads a table. `texts` holds the code of each distinct cell of each text column."""

    def __init__(
        self,
        table: Parts,
        wants: Sequence[Want],
        drop_missing: bool,
        progress: Progress | None = None,
    ):
        self.table = table
        self.wants = list(dict.fromkeys(wants))
        self._drop = drop_missing
        self._progress = progress or (lambda name, share: None)
        self.texts: dict[Want, dict[str, int]] = {w: {} for w in self.wants if w.kind == "text"}
        commas = table.parts[0].source.decimal_comma
        self._readers = {
            w: NumberReader(table.sample(w.column), commas)
            for w in self.wants
            if w.kind == "number"
        }

    def batches(self) -> Generator[Rows, None, None]:
        """The rows in order. A few batches at a time are parsed in threads."""
        for number, part in enumerate(self.table.parts):
            names = check_columns(part, self.wants)
            pieces = part.source.pieces([part.source.names.index(name) for name in names])

            def convert(
                piece: Callable[[], Batch], part: Part = part, names: list[str] = names
            ) -> Any:
                try:
                    batch = piece()
                    columns = dict(zip(names, batch.columns, strict=True))
                    return (
                        batch,
                        columns,
                        [self._convert(part, want, batch, columns) for want in self.wants],
                    )
                except InputError as error:
                    return error  # Raised in order below, so that the first fault is the one named.

            while window := list(itertools.islice(pieces, 4 * threads.thread_count())):
                for result in threads.run(convert, window, threads.PARALLEL_ROWS):
                    if isinstance(result, InputError):
                        raise result
                    if len(result[0].columns[0]):
                        yield self._checked(part, *result)
                self._progress(
                    self.table.name, (number + part.source.progress) / len(self.table.parts)
                )

    def _convert(self, part: Part, want: Want, batch: Batch, columns: Mapping[str, Any]) -> Any:
        if want.column in part.constants:
            column = binary_array([part.constants[want.column].encode()] * len(batch.columns[0]))
        else:
            column = columns[want.column]
        try:
            if want.kind == "number":
                return self._readers[want](column)
            if want.kind == "vector":
                return read_vectors(column, want.most)
            if want.period and len(column):
                column = periods(column, want.period)
        except CellError as error:
            cell = _cell(column, error.row)
            raise InputError(
                f"{_place(part, batch, error.row, want)}: {quoted(cell)} {error.problem}."
            ) from None
        except (pa.ArrowException, UnicodeError, KeyError) as error:
            raise InputError(
                f"{part.source.name}, column {quoted(want.column)} cannot be read as "
                f"{want.what}: {error}."
            ) from None
        return as_bytes(column) if want.kind == "id" else distinct_cells(column)

    def _checked(
        self, part: Part, batch: Batch, columns: Mapping[str, Any], converted: Sequence[Any]
    ) -> Rows:
        found = dict(zip(self.wants, converted, strict=True))
        size = len(batch.columns[0])
        bad = None
        values = {want: _passed(part, want, *found[want]) for want in found if want.kind == "test"}
        chosen = Rows(values, None, size).chosen()
        for want in (want for want in self.wants if want.kind != "test"):
            result = found[want]
            if want.kind == "text":
                result = self._coded(part, want, batch, result, chosen)
            values[want], lacking = (result, None) if want.kind == "id" else result
            if (
                lacking is not None
                and (lacking := lacking if chosen is None else lacking & chosen).any()
            ):
                if not self._drop:
                    row = int(lacking.argmax())
                    cell = _cell(columns[want.column], row) if want.column in columns else ""
                    raise InputError(f"{_place(part, batch, row, want)}: {_complaint(cell, want)}")
                bad = lacking if bad is None else bad | lacking
        return Rows(values, bad, size)

    def _coded(
        self,
        part: Part,
        want: Want,
        batch: Batch,
        cells: tuple[list[Any], Array],
        chosen: Array | None,
    ) -> Numbers:
        """A column's codes. A cell that only rows which are not `chosen` have gets none."""
        (distinct, codes), known = cells, self.texts[want]
        if len(distinct) > want.most or len(known) > want.most:
            refuse_distinct(part.source.name, want, distinct[0])
        texts = _texts(part, want, distinct)
        if want.column in texts and want.column not in self.table.sample(want.column):
            rows = np.flatnonzero(codes == texts.index(want.column))
            if (
                len(rows)
                and all(_cell(c, rows[0]) in part.source.names for c in batch.columns)
                and len(batch.columns) > 1
            ):
                raise InputError(
                    f"{part.source.name}, {batch.place(int(rows[0]))} repeats the header. "
                    "Remove it, or give the parts as separate files."
                )
        lacks = np.array([text.casefold() in want.missing for text in texts])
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


def _texts(part: Part, want: Want, distinct: Sequence[Any]) -> list[str]:
    raw = [
        value if isinstance(value, bytes) else cell_text(value).encode(errors="replace")
        for value in distinct
    ]
    return [text.strip() for text in part.source.decode(raw, want.column)]


def _passed(part: Part, want: Want, distinct: Sequence[Any], codes: Array) -> Array:
    assert want.where is not None
    return np.array([want.where.holds(text) for text in _texts(part, want, distinct)]).take(codes)


def refuse_empty(table: Parts) -> NoReturn:
    """Raise for a table with no rows."""
    raise InputError(f"{table.name} has a header but no rows. It needs a row for each example.")


def refuse_distinct(name: str, want: Want, example: Any) -> NoReturn:
    """Raise for a column of text with more distinct cells than it may have."""
    raise InputError(
        f"{name}, column {quoted(want.column)} has over {want.most:,} distinct values, such as "
        f"{quoted(cell_text(example))}, so it looks like ids or scores, not {want.what}. "
        "Name another column."
    )


def distinct_texts(table: Parts, want: Want) -> Collection[str]:
    """The distinct cells of a whole column."""
    scanner = Scanner(table, [want], True)
    for _ in scanner.batches():
        pass
    return scanner.texts[want]


def check_columns(part: Part, wants: Sequence[Want]) -> list[str]:
    """The columns to read from a part, each of which it must have once."""
    source = part.source
    names = [
        name for name in dict.fromkeys(want.column for want in wants) if name not in part.constants
    ]
    places: dict[str, list[int]] = {}
    for place, name in enumerate(source.names, 1):
        places.setdefault(name, []).append(place)
    for name in names:
        if name not in places:
            raise InputError(
                f"{source.name} has no column {quoted(name)}, as the other parts have. "
                f"Its columns are {listed(source.names, 20)}. Give parts of one table."
            )
        if len(places[name]) > 1:
            raise InputError(
                f"{source.name}: the header has {quoted(name)} more than once, as columns "
                f"{listed(places[name])}. Rename or remove all but one."
            )
    return names or list(source.names[:1])


def joined_rows(batches: Sequence[Rows]) -> Rows:
    """Batches as one."""
    values = {
        want: (_joined_ids if want.kind == "id" else np.concatenate)(
            [rows.values[want] for rows in batches]
        )
        for want in batches[0].values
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


def distinct_cells(column: Any) -> tuple[list[Any], Array]:
    """A column's distinct values, and each row's place among them."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if (
        pa.types.is_nested(column.type)
        or pa.types.is_null(column.type)
        or pa.types.is_float16(column.type)
    ):
        column = text_array(column.to_pylist())
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = column.cast(pa.large_binary())  # Not yet known to be UTF-8.
    encoded = column.dictionary_encode(null_encoding="encode")
    return encoded.dictionary.to_pylist(), from_arrow(encoded.indices, "")


def as_bytes(column: Any) -> Any:
    """A column of ids as trimmed bytes, with an empty cell for a null."""
    import pyarrow.compute as pc

    if pa.types.is_integer(column.type) or pa.types.is_dictionary(column.type):
        column = column.cast(pa.large_string())
    text = as_text(column)
    return pc.ascii_trim_whitespace(text.fill_null("") if text.null_count else text).cast(
        pa.large_binary()
    )


def _cell(column: Any, row: int) -> str:
    return cell_text(column[int(row)].as_py()).strip()


def _place(part: Part, batch: Batch, row: int, want: Want) -> str:
    return f"{part.source.name}, {batch.place(row)}, column {quoted(want.column)}"


def _complaint(cell: str, want: Want) -> str:
    kind = "a missing value" if cell.casefold() in MISSING else "text"
    problem = f"{quoted(cell)} is {kind}" if cell else "the cell is empty or NaN"
    fix = f"Fill it in, or leave such rows out with {option('drop_missing', True)}."
    return f"{problem}, where {want.what} belong. {fix}"

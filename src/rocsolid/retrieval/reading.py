"""Read a run or its judgements, from a TREC file or a table, as queries, items and numbers."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid._core import threads
from rocsolid.results.errors import InputError, current_spelling, joined, option, quoted, spelling
from rocsolid.results.language import tr
from rocsolid.results.report import Finding
from rocsolid.results.types import Array
from rocsolid.retrieval.columns import Items, NumberColumn, Queries
from rocsolid.retrieval.opening import find_columns, open_listing
from rocsolid.retrieval.trec import QRELS, RUN, Form, Trec
from rocsolid.tables.cells.arrow import cell_texts
from rocsolid.tables.cells.ids import empty_ids, id_cells
from rocsolid.tables.cells.numbers import CellError, NumberReader
from rocsolid.tables.formats.opening import Parts, Reading
from rocsolid.tables.formats.reader import Batch, TableReader

MOST_ROWS = 200_000_000  # In a file. They are held in memory, and numbered in 32 bits.
_NO_NUMBER = {
    "score": "is not a number. Give one, or remove the row",
    "relevance": "is not a grade. Give a number, and 0 for an item that is not judged",
}


class Listing(NamedTuple):
    """The rows of one file.

    Attributes:
        query: Codes, which all the files share.
        items: The ids, as an Arrow array of bytes; None if the table names no items.
        scores: By column.
        notes: How it was read.
    """

    name: str
    query: Array
    items: Any
    scores: Mapping[str, Array]
    relevance: Array | None
    notes: Sequence[str]
    warnings: Sequence[Finding]


class Reader:
    """Reads files with one set of options. `queries` holds the code of each query's id."""

    def __init__(
        self,
        columns: Mapping[str, Sequence[str]],
        how: Reading,
        progress: Callable[[str, float], None],
    ) -> None:
        self._columns, self._how, self._progress = columns, how, progress
        self.queries: dict[bytes, int] = {}

    def run(self, source: str, judged: bool) -> Listing:
        """A run. Unless it is `judged` by qrels, it must hold each item's relevance."""
        table = open_listing(source, RUN, self._how)
        if not judged and isinstance(table.parts[0].reader, Trec):
            raise InputError(
                f"{table.name} is a TREC run, which does not say what is relevant. Give the "
                f"judgements with {option('qrels')}."
            )
        needed = {"query": True, "item": judged, "score": True}
        return self._read(table, RUN, needed | ({} if judged else {"relevance": True}))

    def qrels(self, source: str) -> Listing:
        """The judgements. A table of nothing but queries and items lists the relevant ones."""
        table = open_listing(source, QRELS, self._how)
        needed = {"query": True, "item": True, "relevance": len(table.names) > 2}
        return self._read(table, QRELS, needed)

    def _read(self, table: Parts, form: Form, needed: Mapping[str, bool]) -> Listing:
        roles = {
            role: find_columns(table, form, role, self._columns.get(role, ()), needed[role])
            for role in needed
        }
        wanted = [(role, name) for role, names in roles.items() for name in names]
        if len({name for _, name in wanted}) < len(wanted):
            uses = joined([option(role, name) for role, name in wanted])
            raise InputError(f"{table.name} would be read with {uses}. Give each its own column.")
        converters = [_converter(table, *one) for one in wanted]
        ids = {"query": Queries(self.queries), "item": Items()}
        columns: list[Any] = [ids.get(role) or NumberColumn() for role, _ in wanted]
        rows = 0

        def store(batch: list[Any]) -> None:
            nonlocal rows
            for column, values in zip(columns, batch, strict=False):
                column.add(values)
            check_rows(table.name, rows := rows + (len(batch[0]) if batch else 0))

        for reader, _ in table.parts:
            if odd := [name for _, name in wanted if reader.names.count(name) != 1]:
                raise InputError(f"{reader.name} needs exactly one column named {quoted(odd[0])}.")
            pieces = reader.pieces([reader.names.index(name) for _, name in wanted])
            convert = functools.partial(_converted, reader, wanted, converters)
            for _ in _pipeline(pieces, convert, store):
                self._progress(table.name, reader.progress)
        if not rows:
            raise InputError(f"{table.name} has no rows. Give a row for each query and item.")
        whole = {key: column.whole() for key, column in zip(wanted, columns, strict=True)}
        one = {role: own for (role, _), own in whole.items()}
        return Listing(
            table.name,
            one["query"],
            one.get("item"),
            {name: whole["score", name] for name in roles.get("score", ())},
            one.get("relevance", np.ones(rows) if form == QRELS else None),
            [_note(table, form, roles), *table.notes],
            table.warnings,
        )


def _pipeline(
    pieces: Iterator[Callable[[], Batch]],
    convert: Callable[[Batch], Any],
    store: Callable[[Any], None],
) -> Iterator[None]:
    """Convert some pieces while the last are stored and the next are fetched; yield each time.

    Of several faults, the earliest in the file is raised.
    """
    count, flags = threads.items_at_a_time(), current_spelling()

    def attempt(job: Callable[[], Any]) -> Any:
        try:
            with spelling(flags):
                return job()
        except InputError as error:
            return error

    def store_all(batches: list[Any]) -> None:
        for batch in batches:
            store(batch)

    def fetch() -> list[Any]:
        return [lambda one=one: convert(one()) for one in itertools.islice(pieces, count)]

    window, done = fetch(), list[Any]()
    while window or done:
        jobs: list[Any] = [fetch, functools.partial(store_all, done), *window]
        window, stored, *done = threads.run(attempt, jobs, threads.PARALLEL_ROWS)
        for outcome in (stored, *done, window):
            if isinstance(outcome, InputError):
                raise outcome
        yield


def check_rows(name: str, rows: int) -> None:
    """Refuse more rows than can be held."""
    if rows > MOST_ROWS:
        raise InputError(
            f"{name} has over {MOST_ROWS:,} rows, which is the limit. Keep fewer for each query."
        )


def _converter(table: Parts, role: str, name: str) -> Callable[[Any], Any]:
    """What turns a batch's column into its values, or raises a CellError."""
    numbers = NumberReader(table.sample(name), table.parts[0].reader.decimal_comma)

    def as_numbers(column: Any) -> Array:
        values, bad = numbers(column)
        if bad is not None and bad.any():
            raise CellError(int(bad.argmax()), _NO_NUMBER[role])
        if role == "relevance" and np.isinf(values).any():
            raise CellError(int(np.isinf(values).argmax()), "is not a grade. Give a finite one")
        return values

    def as_ids(column: Any) -> Any:
        if (empty := empty_ids(column := id_cells(column))).any():
            raise CellError(int(empty.argmax()), f"names no {role}. Give one, or remove the row")
        return column.dictionary_encode() if role == "query" else column

    return as_ids if role in ("query", "item") else as_numbers


def _converted(
    reader: TableReader,
    wanted: Sequence[tuple[str, str]],
    converters: Sequence[Callable[[Any], Any]],
    batch: Batch,
) -> list[Any]:
    """The values of each column, or nothing for a batch of no rows."""
    found = []
    for (role, name), convert, column in zip(wanted, converters, batch.columns, strict=True):
        try:
            found += [convert(column)] if len(column) else []
        except CellError as error:
            cell = quoted(cell_texts(column.slice(error.row, 1))[0])
            place = f"{reader.name}, {batch.place(error.row)}, column {quoted(name)}"
            raise InputError(f"{place}: {cell} {error.problem}.") from None
        except (pa.ArrowException, UnicodeError) as error:
            place = f"{reader.name}, column {quoted(name)}"
            raise InputError(f"{place} cannot be read as the {role}: {error}.") from None
    return found


def _note(table: Parts, form: Form, roles: Mapping[str, list[str]]) -> str:
    if not isinstance(table.parts[0].reader, Trec):
        used = " ".join(option(role, name) for role, names in roles.items() for name in names)
        if form == QRELS and not roles["relevance"]:
            return tr(
                "Read {table} with {options}. Each of its rows is a relevant item.",
                table=table.name,
                options=used,
            )
        return tr("Read {table} with {options}.", table=table.name, options=used)
    if form == QRELS:
        return tr("Read {table} as TREC qrels.", table=table.name)
    if roles["score"] == ["rank"]:
        return tr("The items of a TREC run are ordered by its rank field.")
    return tr("The items of a TREC run are ordered by its score field.")

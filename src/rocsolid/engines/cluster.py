"""Tables that a cluster's workers read. This process sees only a sample of each.

An engine may work out a lost block again, and input that is sampled or shuffled on the fly can
then come out otherwise. So each block's checksum is taken once, and is checked at every later use.
"""

import os
import zlib
from abc import abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rocsolid.engines.blocks import block_rows, in_blocks
from rocsolid.engines.matching import Block, BlockTable, evened, id_hashes
from rocsolid.engines.provenance import EvaluatedTable
from rocsolid.evaluation.executor import Executor
from rocsolid.evaluation.options import Options
from rocsolid.evaluation.partitions import Partitions
from rocsolid.inputs.labels import recode
from rocsolid.results.errors import InputError, current_spelling, option, spelling
from rocsolid.results.report import Finding
from rocsolid.results.version import __version__
from rocsolid.tables.formats.frames import Frame
from rocsolid.tables.formats.opening import Part, Parts
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.rows import ColumnSpec, Rows, joined_rows
from rocsolid.tables.scan import Scanner, check_columns, refuse_distinct
from rocsolid.tables.whole_rows import WholeBatch, whole_batches

# Given a data frame in memory, the number of its partition, and the rows before it in that.
Reader = Callable[[Any, int, int], Any]


class Cluster(Executor):
    """An Executor on other processes, which also have data frames of their own."""

    @abstractmethod
    def check(self) -> None:
        """Refuse a cluster that cannot do the work."""

    @abstractmethod
    def sample(self, frame: Any) -> Any:
        """The first rows of a data frame and some later ones, the last among them, in memory."""

    @abstractmethod
    def scan(self, frame: Any, columns: Sequence[int], rows: int, read: Reader) -> tuple[Any, int]:
        """A collection of lists, and their number. Between them the lists have what `read` makes
        of some columns of each piece of a data frame, in order. A list should hold about `rows`."""


def version_probe() -> Callable[..., str]:
    """A function that gives a process's version of rocsolid, or why it has none. Being nested, it
    is sent by value, and so needs no rocsolid to arrive."""

    def probe(*_: object) -> str:
        try:
            return str(__import__("rocsolid").__version__)
        except Exception as error:
            return f"none ({error})"

    return probe


def check_versions(found: Mapping[str, str], fix: str) -> None:
    """Refuse to work with processes that lack this version of rocsolid."""
    for where, version in found.items():
        if version != __version__:
            raise InputError(
                f"Every process of the cluster needs rocsolid {__version__}, but {where} has "
                f"{version}. {fix}"
            )


class Distributed(Frame):
    """A sample of a cluster's data frame, which stands for it while columns are chosen.

    Attributes:
        block, checksums: Once it is read, the rows asked for in a block, and each piece's checksum.
    """

    def __init__(self, cluster: Cluster, frame: Any) -> None:
        super().__init__(cluster.sample(frame))
        self.whole, self.block, self.checksums = frame, 0, list[int]()


class Facts(NamedTuple):
    """What this process learns of a piece that a worker has read."""

    size: int
    checksum: int
    texts: Mapping[ColumnSpec, list[str]]
    notes: Sequence[str]
    warnings: Sequence[Finding]


Piece = tuple[Rows, Facts] | InputError | None


class _Reading:
    """Reads parts of a table on a worker, in the style of the whole table's sample."""

    def __init__(self, table: Parts, specs: Sequence[ColumnSpec], drop_missing: bool) -> None:
        self._samples = {spec.column: table.sample(spec.column) for spec in specs}
        self._specs = specs
        self._drop = drop_missing
        self._flags = current_spelling()

    def frame(self, frame: Any, partition: int, first: int) -> Piece:
        """Read some rows of a data frame."""
        return self.part(Part(Frame(frame, f"partition {partition} of the table", first), {}))

    def part(self, part: Part) -> Piece:
        """Read a file, or some of it."""
        if part.reader.path and not os.path.exists(part.reader.path):
            return InputError(
                f"A worker cannot see {part.reader.path}. Put the file where every worker can "
                "read it by that same path."
            )
        scanner = Scanner(Parts([part], (), self._samples), self._specs, self._drop)
        try:
            with spelling(self._flags):
                batches = list(scanner.batches())
        except InputError as error:
            return InputError(str(error))
        if not batches:
            return None
        rows = joined_rows(batches)
        texts = {w: list(cells) for w, cells in scanner.texts.items()}
        return rows, Facts(
            rows.size, _checksum(rows, texts), texts, part.reader.notes, part.reader.warnings
        )


def _checksum(rows: Rows, texts: Mapping[ColumnSpec, list[str]]) -> int:
    checksum = zlib.crc32(repr(list(texts.values())).encode())
    columns = [id_hashes(own) if spec.kind == "id" else own for spec, own in rows.values.items()]
    for column in columns + ([] if rows.bad is None else [rows.bad]):
        checksum = zlib.crc32(np.ascontiguousarray(column).data, checksum)
    return checksum


def _read(pieces: Sequence[Piece]) -> list[tuple[Rows, Facts]]:
    for piece in pieces:
        if isinstance(piece, InputError):
            raise piece
    return [piece for piece in pieces if isinstance(piece, tuple)]


def _scanned(
    cluster: Cluster, table: Parts, specs: Sequence[ColumnSpec], drop_missing: bool, rows: int
) -> Partitions[list[tuple[Rows, Facts]]]:
    reading = _Reading(table, specs, drop_missing)
    first = table.parts[0]
    if isinstance(first.reader, Distributed):
        columns = [first.reader.names.index(name) for name in check_columns(first, specs)]
        found = cluster.scan(first.reader.whole, columns, rows, reading.frame)
        return Partitions.of(cluster, *found).map(_read)
    parts = [part._replace(reader=own) for part in table.parts for own in part.reader.split(rows)]
    return Partitions.store(cluster, parts).map(lambda part: _read([reading.part(part)])).persist()


def _table(
    cluster: Cluster, table: Parts, specs: Sequence[ColumnSpec], drop_missing: bool, rows: int
) -> tuple[BlockTable, dict[ColumnSpec, dict[str, int]]]:
    """A table in blocks, and the distinct cells of its columns of text in order of their codes."""
    scanned = _scanned(cluster, table, specs, drop_missing, rows)
    found = scanned.collect(lambda pieces: [facts for _, facts in pieces])
    texts: dict[ColumnSpec, dict[str, int]] = {spec: {} for spec in specs if spec.kind == "text"}
    for facts in (facts for block in found for facts in block):
        table.parts[0].reader.notes += [note for note in facts.notes if note not in table.notes]
        for doubt in facts.warnings:
            table.parts[0].reader.warn(doubt)
        for spec, known in texts.items():
            for cell in facts.texts[spec]:
                known.setdefault(cell, len(known))
            if len(known) > spec.most:
                refuse_distinct(table.name, spec, next(iter(known)))
    sizes = [sum(facts.size for facts in block) for block in found]
    checksums = [[facts.checksum for facts in block] for block in found]
    if isinstance(reader := table.parts[0].reader, Distributed):
        reader.block, reader.checksums = rows, [one for block in checksums for one in block]
    starts = np.cumsum([0, *sizes]).tolist()
    blocks = scanned.map(partial(_block, texts, checksums, starts), scanned.numbers)
    made = BlockTable(blocks, sum(sizes))
    return evened(made, rows) if max(sizes, default=0) > 2 * rows else made, texts


def _block(
    texts: Mapping[ColumnSpec, Mapping[str, int]],
    checksums: Sequence[list[int]],
    starts: Sequence[int],
    pieces: list[tuple[Rows, Facts]],
    number: int,
) -> Block | None:
    if [facts.checksum for _, facts in pieces] != checksums[number]:
        raise InputError(
            "Part of the table was lost, and had other rows when it was worked out again. Save "
            "the table first, as to Parquet, so that it is the same each time it is read."
        )
    batches = []
    for rows, facts in pieces:
        values = dict(rows.values)
        for spec, known in texts.items():
            mapping = [known[cell] for cell in facts.texts[spec]] or [0]
            values[spec] = recode(values[spec], mapping, len(known) + 1)
        batches.append(rows._replace(values=values))
    positions = range(starts[number], starts[number + 1])
    return Block(joined_rows(batches), positions) if batches else None


def distinct_texts(cluster: Cluster, table: Parts, spec: ColumnSpec) -> Collection[str]:
    """The distinct cells of a whole column."""
    scanned = _scanned(cluster, table, [spec], True, cluster.block)
    found = scanned.collect(lambda pieces: {c for _, facts in pieces for c in facts.texts[spec]})
    return set[str]().union(*found)


def whole_frame(
    cluster: Cluster, table: Parts, specs: Sequence[ColumnSpec], drop_missing: bool
) -> Iterator[WholeBatch]:
    """All the columns of a data frame, a block at a time. It must give the rows that it gave."""
    reader, reading = table.parts[0].reader, _Reading(table, specs, drop_missing)
    assert isinstance(reader, Distributed)

    def read(frame: Any, partition: int, first: int) -> tuple[list[int], list[WholeBatch]]:
        piece, batches = (
            reading.frame(frame, partition, first),
            whole_batches([Part(Frame(frame), {})]),
        )
        checksums = [piece[1].checksum] if isinstance(piece, tuple) else []
        return checksums, [batch._replace(reader=None) for batch in batches]

    found = cluster.scan(reader.whole, range(len(reader.names)), reader.block, read)
    scanned = Partitions.of(cluster, *found)
    checksums = scanned.collect(lambda pieces: [one for own, _ in pieces for one in own])
    if [one for own in checksums for one in own] != reader.checksums:
        raise InputError(
            "The table had other rows when it was worked out again for "
            f"{option('mistakes_file')}. Save it first, as to Parquet, so that it is the same each "
            "time it is read."
        )
    return (batch for pieces in scanned.in_turn() for _, batches in pieces for batch in batches)


def on_a_cluster(
    cluster: Cluster, plan: ReadPlan, options: Options, drop_missing: bool
) -> EvaluatedTable:
    """Have the workers read the tables."""
    tables: list[BlockTable] = []
    texts: dict[ColumnSpec, dict[str, int]] = {}
    for parts, specs in zip(plan.tables, plan.specs, strict=False):
        table, own = _table(cluster, parts, specs, drop_missing, block_rows(cluster, plan))
        tables.append(table)
        texts |= own
    return in_blocks(plan, tables, texts, options, drop_missing)

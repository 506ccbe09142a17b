"""Bring together the rows of blocks that belong together: by position, or by id."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid._core.arrays import mixed, rows_by_code
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.inputs.arrays import from_arrow
from rocsolid.inputs.predictions import Predictions
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers, one_array
from rocsolid.tables.join import check_sizes, check_unique, join, join_note
from rocsolid.tables.roles.plan import ReadPlan
from rocsolid.tables.rows import ColumnSpec, Rows, joined_rows

_HASHED_BYTES = 1 << 16  # At a time, since each takes 8 bytes in each of several arrays.


class Block(NamedTuple):
    """Some rows of a table, and their positions in it, rising."""

    rows: Rows
    positions: Array | range

    def take(self, rows: Array) -> "Block":
        """Some of the rows."""
        if isinstance(self.positions, range):
            return Block(self.rows.take(rows), rows + self.positions.start)
        return Block(self.rows.take(rows), self.positions[rows])


class BlockTable(NamedTuple):
    """A table in blocks, and its number of rows."""

    blocks: Partitions[Block]
    size: int


def evened(table: BlockTable, rows: int) -> BlockTable:
    """The table in blocks of this many consecutive rows."""
    size = table.size

    def split(block: Block) -> dict[int, Rows]:
        start, stop = block.positions[0], block.positions[-1] + 1
        return {
            to: block.rows.take(slice(max(to * rows - start, 0), (to + 1) * rows - start))
            for to in range(start // rows, (stop - 1) // rows + 1)
        }

    def merge(inbox: Inbox, number: int) -> Block:
        return Block(
            joined_rows(pieces_of(inbox)), range(size)[number * rows : (number + 1) * rows]
        )

    inboxes = table.blocks.shuffle(split, -(-size // rows))
    return BlockTable(inboxes.map(merge, inboxes.numbers), size)


def joined(
    plan: ReadPlan, tables: Sequence[BlockTable], rows: int, drop_missing: bool
) -> tuple[BlockTable, str]:
    """The predictions with the truth beside them, and a note on how they were paired."""
    names, keys = (plan.tables[0].name, plan.tables[1].name), plan.keys
    if keys is None:
        check_sizes(tables[0].size, tables[1].size, names)
        sides = [evened(table, rows).blocks for table in tables]
    else:
        targets = -(-(tables[0].size + tables[1].size) // rows)
        sides = [
            _by_id(table.blocks, key, name, targets)
            for table, key, name in zip(tables, keys, names, strict=True)
        ]

    subset = plan.subset

    def pair(predictions: Block, truth: Block, drop: bool = drop_missing) -> tuple[Block, int]:
        both, lost = join(predictions.rows, truth.rows, keys, names, drop, False, subset)
        return predictions._replace(rows=both), lost

    paired = sides[0].map(pair, sides[1]).persist()
    lost = sum(paired.collect(lambda found: found[1]))
    if lost == tables[1].size:  # No id is in both, which dropping rows cannot mend.
        sides[0].collect(lambda predictions, truth: pair(predictions, truth, False)[1], sides[1])
    return BlockTable(paired.map(lambda found: found[0]), tables[0].size), join_note(
        keys, names[1], 0 if subset else lost
    )


def _by_id(
    blocks: Partitions[Block], key: ColumnSpec, name: str, targets: int
) -> Partitions[Block]:
    def split(block: Block) -> dict[int, Block]:
        # Arrow would join a column's chunks anew for each target.
        cells = {s: one_array(own) for s, own in block.rows.values.items() if s.kind == "id"}
        block = block._replace(rows=block.rows._replace(values={**block.rows.values, **cells}))
        ids = one_array(block.rows.values[key])
        check_unique(ids, name, key.column, whole=False)  # Or one id could flood its target.
        rows = rows_by_code(targets_of(ids, targets))
        return {to: block.take(rows.get(to, np.empty(0, np.intp))) for to in range(targets)}

    def merge(inbox: Inbox) -> Block:
        rows, positions = zip(*pieces_of(inbox), strict=True)
        return Block(joined_rows(rows), np.concatenate(positions))

    return blocks.shuffle(split, targets).map(merge)


def numbered(ids: Partitions[Any]) -> Partitions[Array]:
    """A number for each row's id, which is the same in every block and differs for every id."""
    targets = ids.count

    def sorted_out(column: Any) -> tuple[dict[int, Any], Array]:
        """A block's distinct ids by target, and each row's place among them in that order."""
        encoded = one_array(column).dictionary_encode()
        rows = rows_by_code(targets_of(encoded.dictionary, targets))
        place = np.concatenate([*rows.values()]).argsort()
        pieces = {to: encoded.dictionary.take(arrow_integers(at)) for to, at in rows.items()}
        return pieces, place.take(from_arrow(encoded.indices, ""))

    def number(inbox: Inbox, target: int) -> Array | None:
        if not inbox:
            return None
        codes = pa.concat_arrays(pieces_of(inbox)).dictionary_encode().indices
        return from_arrow(codes, "").astype(np.int64) * targets + target

    local = ids.map(sorted_out)
    inboxes = local.shuffle(lambda found: found[0], targets)
    senders = inboxes.map(lambda inbox: [(source, len(piece)) for source, piece in inbox])
    answers = _sent_back(inboxes.map(number, inboxes.numbers), senders, targets)
    return answers.map(lambda codes, found: codes.take(found[1]), local).persist()


def _sent_back(
    answers: Partitions[Array], senders: Partitions[list[tuple[int, int]]], count: int
) -> Partitions[Array]:
    """Return an answer for each item of a shuffle to the block that sent the item.

    `senders` has the number of each piece's block and its items. A block gets its answers in the
    order of their targets.
    """

    def split(values: Array, sizes: list[tuple[int, int]]) -> dict[int, Array]:
        sources, lengths = zip(*sizes, strict=True)
        return dict(zip(sources, np.split(values, np.cumsum(lengths)[:-1]), strict=True))

    inboxes = answers.shuffle(split, count, senders)
    return inboxes.map(lambda inbox: np.concatenate(pieces_of(inbox)) if inbox else None)


def ids_of(rows: Predictions) -> Any:
    """Each row's id, for rows that have them."""
    return rows.ids if rows.positions is None else rows.ids.take(arrow_integers(rows.positions))


def targets_of(ids: Any, count: int) -> Array:
    """Which of so many partitions each id is sent to."""
    return (id_hashes(ids) % np.uint64(count)).astype(np.intp)


def id_hashes(ids: Any) -> Array:
    """A hash of each cell of a column of large binary, which is the same in every process."""
    ids = one_array(ids)
    edges = np.frombuffer(ids.buffers()[1], np.int64, len(ids) + 1, 8 * ids.offset)
    data = np.frombuffer(ids.buffers()[2] or b"", np.uint8)
    cuts = np.unique([0, *edges.searchsorted(range(edges[0], edges[-1], _HASHED_BYTES)), len(ids)])
    hashes = np.empty(len(ids), np.uint64)
    for first, stop in itertools.pairwise(cuts.tolist()):
        own = edges[first : stop + 1] - edges[first]
        place = np.arange(own[-1]) - np.repeat(own[:-1], np.diff(own))
        terms = mixed((place << 8 | data[edges[first] : edges[stop]]).view(np.uint64))
        hashes[first:stop] = np.diff(np.append(np.uint64(0), terms.cumsum()).take(own))
    return mixed(hashes)

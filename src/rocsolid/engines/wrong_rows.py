"""Every model's wrong rows, in blocks that can be put in any order within a budget of memory."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, rows_by_code
from rocsolid.engines.matching import ids_of
from rocsolid.evaluation.executor import Executor, InMemory
from rocsolid.evaluation.mistakes import are_misses, margins
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.rows import ModelRows
from rocsolid.render.csv_text import class_cells, csv_records
from rocsolid.results.rule import Rule
from rocsolid.results.table import object_column
from rocsolid.results.types import Array
from rocsolid.tables.cells.arrow import arrow_integers

VERDICT = ("model", "kind", "true", "predicted", "margin", "row")
_KINDS = object_column(["wrong class", "miss", "false alarm", "both"])
_AT_A_TIME = 1 << 12
_BYTES_PER_SCORE = 32  # Of a block's room. Sorting and sending it take several times as much.
_BYTES_PER_ROW = 200  # Beside its text.
_SAMPLED = 64  # Of each block, to cut the order into even ranges.


class WrongRows(NamedTuple):
    """An entry for each model and row that it got wrong.

    Attributes:
        model: The model's place among the models.
        doubt: Less the margin, so that the most confident sort first.
        position, true_position: The row's place in its table, and in that of the truth.
        key: The id that joins it to the truth, if one does.
        text: The CSV that has been gathered for it so far.
    """

    model: Array
    doubt: Array
    position: Array
    true_position: Array
    key: Array
    text: Array

    def take(self, rows: Array | slice) -> "WrongRows":
        """Some of the entries."""
        return WrongRows(*(column[rows] for column in self))

    @staticmethod
    def joined(parts: Sequence["WrongRows"]) -> "WrongRows":
        """Parts as one."""
        return WrongRows(*map(np.concatenate, zip(*parts, strict=True)))

    def sizes(self) -> Array:
        """About the bytes that each entry takes."""
        return np.fromiter(map(len, self.text), np.int64, len(self.text)) + _BYTES_PER_ROW


def wrong_rows(
    rows: Partitions[Predictions], rules: Mapping[str, Rule], keyed: bool
) -> Iterator[WrongRows]:
    """The entries, a few at a time, each with its VERDICT as its text."""
    for own in rows.in_turn():
        positions, ids = own.table_positions(), ids_of(own) if keyed else None
        for number, name in enumerate(own.schema.models):
            for start in range(0, len(own), step := 8 * _AT_A_TIME):
                some = ModelRows(own, name, rules[name], at=slice(start, start + step))
                at, margin, verdict = _verdicts(some)
                if not len(at):
                    continue
                position = positions[at + start].astype(np.int64)
                texts = ["" if m != m else repr(m) for m in margin.tolist()]
                cells = [[name] * len(at), *verdict, texts, [*map(str, (position + 1).tolist())]]
                keys = [b""] * len(at)
                if ids is not None:
                    keys = ids.take(arrow_integers(at + start)).to_pylist()
                yield WrongRows(
                    np.full(len(at), number),
                    0.0 - defined(margin),
                    position,
                    position,
                    object_column(keys),
                    object_column(csv_records(cells)),
                )


def _verdicts(rows: ModelRows) -> tuple[Array, Array, list[list[str]]]:
    """The wrong rows and their margins; and their kinds, true classes and predicted classes.

    A multilabel row has the widest margin of its wrong labels.
    """
    wrong = (rows.truth != rows.predicted).nonzero()
    at, first = np.unique(wrong[0], return_index=True)
    if not len(at):
        return at, np.empty(0), []
    schema, labels = rows.schema, object_column(map(str, rows.schema.answers))
    kinds = np.bitwise_or.reduceat(np.where(are_misses(rows, wrong), 1, 2), first)
    if not schema.multilabel and schema.positive is None:
        kinds[:] = 0
    classes = ([*class_cells(labels, own[at])] for own in (rows.truth, rows.predicted))
    verdict = [[*_KINDS[kinds]], *classes]
    return at, np.maximum.reduceat(margins(rows, wrong), first) + 0.0, verdict


class Store(NamedTuple):
    """Keeps entries in memory while they fit in one block, and otherwise on the `disk`."""

    block: int
    disk: Callable[[], Executor]

    def __call__(self, parts: Iterable[WrongRows]) -> Partitions[WrongRows]:
        blocks = _regrouped(parts, self.block * _BYTES_PER_SCORE)
        first = list(itertools.islice(blocks, 2))
        if len(first) < 2:
            return Partitions.store(InMemory(), first)
        drained = (first.pop(0) for _ in range(2))
        return Partitions.store(self.disk(), itertools.chain(drained, blocks))


def _regrouped(parts: Iterable[WrongRows], most: int) -> Iterator[WrongRows]:
    group, size = [], 0
    for part in parts:
        for start in range(0, len(part.text), _AT_A_TIME):
            group.append(some := part.take(slice(start, start + _AT_A_TIME)))
            if (size := size + int(some.sizes().sum())) >= most:
                yield WrongRows.joined(group)
                group, size = [], 0
    if group:
        yield WrongRows.joined(group)


def in_order(blocks: Partitions[WrongRows], *fields: str) -> Iterator[WrongRows]:
    """The entries sorted by some fields, about a block at a time."""

    def keys(own: WrongRows) -> Array:
        return np.rec.fromarrays([getattr(own, name) for name in fields], names=fields)  # type: ignore[call-overload,no-any-return]

    def ordered(own: WrongRows) -> WrongRows:
        return own.take(np.lexsort([getattr(own, name) for name in reversed(fields)]))

    def sample(own: WrongRows, number: int) -> Array:
        return keys(own)[np.random.default_rng(number).integers(len(own.text), size=_SAMPLED)]

    def split(cuts: Array, own: WrongRows) -> dict[int, WrongRows]:
        targets = rows_by_code(cuts.searchsorted(keys(own)))
        return {target: own.take(rows) for target, rows in targets.items()}

    def merge(inbox: Inbox) -> WrongRows | None:
        return WrongRows.joined(pieces_of(inbox)) if inbox else None

    if blocks.count > 1:
        cuts = np.sort(np.concatenate(blocks.collect(sample, blocks.numbers)))[_SAMPLED::_SAMPLED]
        blocks = blocks.shuffle(partial(split, cuts), blocks.count).map(merge)
    return blocks.map(ordered).in_turn()

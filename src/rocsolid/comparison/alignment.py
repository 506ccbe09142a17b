"""Put one table's predictions in the order of another's rows, and check that the rows agree."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from rocsolid._core.arrays import rows_by_code
from rocsolid.engines.matching import ids_of, targets_of
from rocsolid.evaluation.partitions import Inbox, Partitions, pieces_of
from rocsolid.inputs.labels import recode
from rocsolid.inputs.predictions import Output, Predictions, joined_column, joined_outputs
from rocsolid.inputs.schema import Schema
from rocsolid.results.errors import InputError, counted, option, quoted
from rocsolid.results.types import Array, Label
from rocsolid.tables.cells.arrow import arrow_integers, one_array
from rocsolid.tables.join import check_matched, check_unique, places_in

_EXAMPLES = 3


class RowValues(NamedTuple):
    """What a table says of each of some rows."""

    truth: Array
    weight: Array | None
    outputs: Mapping[str, Output]

    @classmethod
    def of(cls, rows: Predictions) -> "RowValues":
        """Those of a partition."""
        return cls(rows.truth, rows.weights.values, rows.outputs)

    def take(self, rows: Array) -> "RowValues":
        """Some of the rows."""
        outputs = {name: output.take(rows) for name, output in self.outputs.items()}
        return RowValues(
            self.truth[rows], None if self.weight is None else self.weight[rows], outputs
        )

    @staticmethod
    def joined(parts: Sequence["RowValues"]) -> "RowValues":
        """Parts as one."""
        truths, weights, outputs = zip(*parts, strict=True)
        return RowValues(joined_column(truths), joined_column(weights), joined_outputs(outputs))

    def recoded(self, schema: Schema, labels: Sequence[Label]) -> "RowValues":
        """With the schema's classes numbered as in `labels`, which hold them all."""
        if schema.labels == tuple(labels):
            return self
        places = [labels.index(label) for label in schema.labels]

        def matrix(values: Array | None) -> Any:
            if values is None or values.ndim == 1:
                return values
            found = np.zeros((len(values), len(labels)), values.dtype)
            found[:, places] = values
            return found

        def codes(values: Array | None) -> Any:
            if values is None or values.ndim > 1:
                return matrix(values)
            return recode(values, [*places, len(labels)], len(labels) + 1)

        outputs = {
            name: Output(matrix(scores), codes(predicted), codes(top), confidence, matrix(counted))
            for name, (scores, predicted, top, confidence, counted) in self.outputs.items()
        }
        return RowValues(codes(self.truth), self.weight, outputs)


class Side(NamedTuple):
    """One table's rows, with their ids. `id` is None if rows pair by position."""

    name: str
    id: str | None
    schema: Schema
    rows: Partitions[Predictions]


class Pairing(NamedTuple):
    """How two sides' rows pair. With `lenient`, either may have rows that the other lacks."""

    names: tuple[str, str]
    id: str | None
    lenient: bool
    whole: bool


def _keys(rows: Predictions, by_id: bool) -> Any:
    """What pairs the rows, as Arrow's binary."""
    if by_id:
        return one_array(ids_of(rows))
    numbers = arrow_integers(rows.table_positions() + 1)
    return numbers.cast(pa.large_string()).cast(pa.large_binary())


def check_ids(side: Side) -> None:
    """Refuse an id that stands in two rows."""
    if (column := side.id) is None:
        return
    count, name = side.rows.count, side.name  # A Side cannot go to a worker.

    def check(inbox: Inbox) -> None:
        if inbox:
            ids = pa.concat_arrays([keys for keys, _ in pieces_of(inbox)])
            check_unique(ids, name, column, count == 1)

    side.rows.shuffle(partial(_by_key, True, count, False), count).collect(check)


def _by_key(by_id: bool, targets: int, columns: bool, rows: Predictions) -> dict[int, Any]:
    """The keys for each target, with the rows' values or else with their places."""
    keys = _keys(rows, by_id)
    if targets == 1:
        return {0: (keys, RowValues.of(rows) if columns else np.arange(len(rows)))}
    return {
        target: (keys.take(arrow_integers(at)), RowValues.of(rows).take(at) if columns else at)
        for target, at in rows_by_code(targets_of(keys, targets)).items()
    }


def _in_step(first: Side, other: Side, by_id: bool) -> bool:
    """Whether two sides have the same rows in the same partitions."""

    def same(a: Predictions, b: Predictions) -> bool:
        if by_id:
            x, y = ids_of(a), ids_of(b)
            return bool(x.equals(y) if type(x) is type(y) else one_array(x).equals(one_array(y)))
        return np.array_equal(a.table_positions(), b.table_positions())

    if first.rows.count != other.rows.count:
        return False
    sizes = [
        side.rows.collect(lambda rows, at: (at, len(rows)), side.rows.numbers)
        for side in (first, other)
    ]
    return sizes[0] == sizes[1] and all(first.rows.collect(same, other.rows))


def _sent_back(first: Side, other: Side, lenient: bool) -> Partitions[Inbox]:
    """For each partition of the first side: places of its rows, with the other's values."""
    by_id, count = first.id is not None and other.id is not None, first.rows.count
    how = Pairing((first.name, other.name), other.id if by_id else None, lenient, count == 1)
    wanted = first.rows.shuffle(partial(_by_key, by_id, count, False), count)
    offered = other.rows.shuffle(partial(_by_key, by_id, count, True), count)
    return wanted.shuffle(partial(_matched, how), count, offered)


def _matched(how: Pairing, wanted: Inbox, offered: Inbox) -> dict[int, tuple[Array, RowValues]]:
    ids, others = (
        pa.concat_arrays([keys for keys, _ in pieces_of(own)] or [pa.nulls(0, pa.large_binary())])
        for own in (wanted, offered)
    )
    if how.id is not None:
        check_unique(others, how.names[1], how.id, how.whole)
    order = places_in(ids, others)
    lost, spare = order < 0, np.bincount(order[order >= 0], minlength=len(others)) == 0
    if not how.lenient:
        noun = "id" if how.id else "row"
        check_matched((ids, lost), (others, spare), how.names, how.whole, noun)
        check_matched((others, spare), (ids, lost), how.names[::-1], how.whole, noun)
    if lost.all():
        return {}
    columns = RowValues.joined([own for _, own in pieces_of(offered)])
    ends = np.cumsum([len(places) for _, places in pieces_of(wanted)])
    return {
        source: (places[at >= 0], columns.take(at[at >= 0]))
        for (source, (_, places)), at in zip(wanted, np.split(order, ends[:-1]), strict=True)
    }


def unmatched(first: Side, other: Side) -> Array:
    """The positions in the first side's table of the rows that the other lacks."""

    def lacking(rows: Predictions, inbox: Inbox) -> Array:
        places = [np.empty(0, np.intp), *(places for places, _ in pieces_of(inbox))]
        return np.delete(rows.table_positions(), np.concatenate(places))

    if _in_step(first, other, first.id is not None and other.id is not None):
        return np.empty(0, np.intp)
    return np.concatenate(first.rows.collect(lacking, _sent_back(first, other, True)))


def aligned(first: Side, other: Side, lenient: bool) -> Partitions[RowValues]:
    """The other side's columns for the first's rows, which it must all have. If `lenient`, it may
    have more."""

    def in_order(inbox: Inbox) -> RowValues | None:
        if not inbox:
            return None
        places, columns = zip(*pieces_of(inbox), strict=True)
        whole = RowValues.joined(columns)
        return whole if len(inbox) == 1 else whole.take(np.concatenate(places).argsort())

    by_id = first.id is not None and other.id is not None
    if _in_step(first, other, by_id):
        found = other.rows.map(RowValues.of)
    else:
        found = _sent_back(first, other, lenient).map(in_order).persist()
    _check_agreement(first, other, found, by_id)
    return found


def _check_agreement(first: Side, other: Side, columns: Partitions[RowValues], by_id: bool) -> None:
    labels = list(dict.fromkeys(first.schema.labels + other.schema.labels))
    schemas = first.schema, other.schema

    def shown(truth: Array) -> str:
        if truth.ndim == 0:
            return quoted(labels[int(truth)])
        return quoted([label for label, true in zip(labels, truth, strict=True) if true], 200)

    def differing(rows: Predictions, theirs: RowValues) -> list[tuple[int, list[str]]]:
        both = RowValues.of(rows), theirs
        a, b = (
            own._replace(outputs={}).recoded(schema, labels).truth
            for own, schema in zip(both, schemas, strict=True)
        )
        found = [_examples(rows, by_id, (a != b).reshape(len(a), -1).any(axis=1), a, b, shown)]
        if (x := both[0].weight) is not None and (y := theirs.weight) is not None:
            found.append(_examples(rows, by_id, ~np.isclose(x, y, 1e-6, 0), x, y, "{:g}".format))
        return found

    kinds = zip(*first.rows.collect(differing, columns), strict=True)
    for what, found in zip(("truth", "weight"), kinds, strict=False):
        if count := sum(own for own, _ in found):
            examples = [text for _, own in found for text in own][:_EXAMPLES]
            fix = (
                "Make the predictions on the same test set."
                if by_id
                else "Rows were paired by position; if their order differs, name a column that "
                f"both have with {option('id')}."
            )
            raise InputError(
                f"{first.name} and {other.name} disagree on the {what} of "
                f"{counted(count, 'row')}: {'; '.join(examples)}. {fix}"
            )


def _examples(
    rows: Predictions, by_id: bool, marked: Array, a: Array, b: Array, shown: Any
) -> tuple[int, list[str]]:
    texts = []
    for row in (places := marked.nonzero()[0])[:_EXAMPLES].tolist():
        position, name = rows.name_row(row)
        which = f"id {quoted(name)}" if by_id else f"row {position + 1:,}"
        texts.append(f"{which} has {shown(a[row])} and {shown(b[row])}")
    return len(places), texts


def on_rows(schema: Schema, rows: Predictions, *columns: RowValues) -> Predictions:
    """Some rows with other models' outputs in place of their own."""
    outputs = [output for own in columns for output in own.outputs.values()]
    named = dict(zip(schema.models, outputs, strict=True))
    return replace(rows, schema=schema, truth=columns[0].truth, outputs=named)

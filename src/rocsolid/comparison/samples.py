"""The pieces that hold the same test rows, a few at a time, in the order of the first."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rocsolid._core import threads
from rocsolid.comparison import alignment, positions
from rocsolid.comparison.alignment import RowValues, Side
from rocsolid.comparison.plans import Piece
from rocsolid.comparison.reading import PieceReader, ReadPiece
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.partitions import Partitions
from rocsolid.evaluation.sources import DistributedRows, PartitionedRows, RowsInMemory
from rocsolid.inputs.schema import Model, Schema, union_of
from rocsolid.results.errors import (
    DuplicateIdError,
    InputError,
    UnmatchedRowsError,
    current_spelling,
    listed,
    option,
    quoted,
    spelling,
)
from rocsolid.results.report import Finding, Source
from rocsolid.results.types import Label
from rocsolid.tables.join import check_sizes
from rocsolid.tables.roles.plan import ReadPlan

Result = TypeVar("Result")
_AT_A_TIME = 4


class Aligned(NamedTuple):
    """A piece's columns for the rows of another. It had `spare` rows more, and paired on `id`."""

    schema: Schema
    columns: Partitions[RowValues]
    warnings: Sequence[Finding]
    source: Source
    spare: int
    id: str | None


class Sample:
    """Pieces on the same test rows. `kept` is how many pieces' worth is held throughout.

    Attributes:
        first: The piece whose rows, weights, clusters and slices stand for all.
        rows, size: Those rows, and their number.
    """

    def __init__(self, reader: PieceReader, pieces: Sequence[Piece], kept: int) -> None:
        self._reader, self.pieces = reader, pieces
        self._step = min(threads.thread_count(), _AT_A_TIME)
        self._copies = copies = min(kept + self._step, len(pieces))
        self._lenient = reader.workspace.drop_missing
        piece, plan = reader.planner.first(pieces)
        reader.first_plan = reader.first_plan or plan
        self._start(piece, replace(plan, copies=copies, edges=reader.edges))
        if len(pieces) > 1:
            with _with_advice(piece):
                alignment.check_ids(self._side(self.first))
        if self._lenient and len(pieces) > 1:
            others = (self._other(one) for one in pieces if one is not piece)
            lost = np.empty(0, np.intp)
            for other in others:
                lost = np.union1d(lost, self._unmatched(other))
            if len(lost):
                self._start(piece, replace(self.first.plan, left_out=lost))
        if not (reader.planner.id_of(self.first.plan) or self.first.plan.cluster):
            leading = next(self.rows.in_turn()) if reader.workspace.cluster is None else None
            found = () if leading is None else positions.on_repeats(leading, self.size, piece.name)
            self.first.evaluation.warnings += found
        reader.provenance.add(piece, self.first.source, self.first.source.dropped)

    def _start(self, piece: Piece, plan: ReadPlan) -> None:
        self.first = self._reader.read(piece, plan)
        self.rows = self.first.rows.partitions()
        self.size = sum(self.rows.collect(len))

    def _unmatched(self, other: ReadPiece) -> Any:
        lost = alignment.unmatched(self._side(self.first), self._side(other))
        if len(lost) == self.size:  # Dropping rows cannot mend that, so let it be named.
            alignment.aligned(self._side(self.first), self._side(other), False)
        return lost

    def _side(self, read: ReadPiece) -> Side:
        rows = read.rows.partitions(named=True).on(self.rows.executor)
        return Side(read.piece.name, self._reader.planner.id_of(read.plan), read.schema, rows)

    def _other(self, piece: Piece) -> ReadPiece:
        first, planner = self.first, self._reader.planner
        plan = planner.beside(piece, first.piece, first.plan)
        plan = replace(plan, copies=self._copies, edges=first.edges)
        other = self._reader.read(piece, plan, np.inf if self.in_memory else -1)
        by_id = planner.id_of(first.plan) and planner.id_of(plan)
        names = first.piece.name, piece.name
        if not by_id:
            check_sizes(first.size, other.size, names)
        if not (by_id or piece.stash):
            other.evaluation.warnings += positions.check_order(first.plan, plan, names)
        _check_tasks(first, other)
        return other

    @property
    def in_memory(self) -> bool:
        """Whether the rows are in this process's memory."""
        return isinstance(self.first.rows, RowsInMemory)

    def _aligned(self, piece: Piece) -> Aligned:
        read, spare = self.first, 0
        if piece is read.piece:
            columns = self.rows.map(RowValues.of)
        else:
            side = self._side(read := self._other(piece))
            with _with_advice(piece):
                columns = alignment.aligned(self._side(self.first), side, self._lenient)
            spare = sum(side.rows.collect(len)) - self.size if self._lenient else 0
        id_of, warnings = self._reader.planner.id_of, read.evaluation.warnings
        paired = id_of(self.first.plan) and id_of(read.plan)
        return Aligned(read.schema, columns, warnings, read.source, spare, paired)

    def _each(self, work: Callable[[Aligned], Result]) -> Iterator[Result]:
        """`work` on each piece, in order. Large pieces in memory are taken a few at a time, which
        keeps the processors busier than sharing out the work on each."""
        flags, provenance = current_spelling(), self._reader.provenance

        def one(piece: Piece) -> tuple[Source, int, str | None, Result] | InputError:
            try:
                with spelling(flags):
                    found = self._aligned(piece)
                    return found.source, found.spare, found.id, work(found)
            except InputError as error:
                return error  # Raised in order below, so that the first fault is the one named.

        step = self._step if self.in_memory else 1
        for start in range(0, len(self.pieces), step):
            some = self.pieces[start : start + step]
            results = threads.run(one, some, self.size)
            for piece in some:
                if isinstance(result := results.pop(0), InputError):
                    raise result
                if piece is not self.first.piece:
                    provenance.add(piece, result[0], 0, result[1])
                    provenance.paired(result[2])
                yield result[3]
                del result

    def each(self, work: Callable[[Evaluation], Result]) -> Iterator[Result]:
        """`work` on each piece's models, on the first's rows."""
        return self._each(
            lambda own: work(self._evaluation(own.schema, [own.columns], own.warnings))
        )

    def joined(self) -> Evaluation:
        """Every piece's models side by side, as if from one table."""
        parts = list(self._each(lambda own: own))
        names = [piece.name for piece in self.pieces]
        schema = _united(self.first.schema, [own.schema for own in parts], names)
        recoded = [own.columns.map(partial(_recoded, own.schema, schema.labels)) for own in parts]
        return self._evaluation(schema, recoded, [one for own in parts for one in own.warnings])

    def _evaluation(
        self, schema: Schema, parts: Sequence[Partitions[RowValues]], warnings: Sequence[Finding]
    ) -> Evaluation:
        first, given = self.first, self._reader.options
        of_rows = (
            "slices",
            "slice_keys",
            "weight_kind",
            "clustered",
            "features",
            "orders",
            "slicings_as_asked",
        )
        schema = replace(schema, **{name: getattr(first.schema, name) for name in of_rows})
        rows = self.rows.map(partial(alignment.on_rows, schema), *parts)
        source: PartitionedRows
        if self.in_memory:
            source = RowsInMemory(rows.at(0))
        else:
            ids = first.rows.partitions(named=True).map(lambda own: own.ids)
            source = DistributedRows(
                rows.persist(), ids if first.plan.id else None, schema, self.size
            )
        options = replace(
            first.evaluation.options,
            threshold=given.threshold,
            lower_is_positive=given.lower_is_positive,
            require=given.require,
        )
        evaluation = Evaluation(source, options)
        evaluation.warnings += warnings
        return evaluation


@contextlib.contextmanager
def _with_advice(piece: Piece) -> Iterator[None]:
    """Add to an error about ids the causes that only a comparison has."""
    try:
        yield
    except DuplicateIdError as error:
        raise InputError(
            f"{error} If it holds several models, runs or folds, say so with {option('model')}, "
            f"{option('run')} or {option('fold')}, or with fields in a pattern. If a patient "
            f"has many rows, give that column to {option('cluster')}."
        ) from None
    except UnmatchedRowsError as error:
        if piece.key.run is None or piece.key.fold is not None:
            raise
        raise InputError(
            f"{error} If each run has its own test rows, give the runs as folds."
        ) from None


def _recoded(schema: Schema, labels: Sequence[Label], columns: RowValues) -> RowValues:
    return columns.recoded(schema, labels)


def _check_tasks(first: ReadPiece, other: ReadPiece) -> None:
    a, b = first.schema, other.schema
    names = first.piece.name, other.piece.name
    if a.multilabel != b.multilabel:
        raise InputError(
            f"The truth is multilabel in {names[b.multilabel]} and not in {names[a.multilabel]}. "
            "Write it in the same form in both."
        )
    known = {*a.labels, *a.merged}
    if first.plan.named.pos_label is None and (odd := [c for c in b.merged if c not in known]):
        raise InputError(
            f"{names[1]}, whose truth is read from {quoted(other.plan.truth.field.title)}, has the "
            f"class {listed(odd)}, and {names[0]} has not. Name the truth with {option('truth')}, "
            f"or set one class against the rest with {option('pos_label')}."
        )


def _united(first: Schema, schemas: Sequence[Schema], names: Sequence[str]) -> Schema:
    """The schema of all the models. One with no scores may predict a class that others do not."""
    classes = union_of([own.labels for own in (first, *schemas)])
    alike = (own for own in (first, *schemas) if own.labels == classes)
    whole = next(alike, Schema.of(classes, None, first.multilabel))
    models: dict[str, Model] = {}
    for own, name in zip(schemas, names, strict=True):
        lacking = [label for label in classes if label not in own.labels]
        if lacking and any(model.scored for model in own.models.values()):
            raise InputError(
                f"{name} has no scores for the class {listed(lacking)}, which another model has. "
                f"Give every model the same classes, or name one with {option('pos_label')}."
            )
        models |= own.models
    return replace(
        first, task=whole.task, labels=whole.labels, positive=whole.positive, models=models
    )

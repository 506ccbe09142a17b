"""The rows that the second of two models fixes and breaks."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from rocsolid._core.arrays import sums_by
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.sources import PartitionedRows
from rocsolid.inputs.predictions import Predictions
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import PairSum
from rocsolid.render.blocks import Block, Cell, Grid, Section
from rocsolid.render.csv_text import class_cells, csv_pieces
from rocsolid.report.contents import TEXT_ROWS
from rocsolid.results.files import replacing
from rocsolid.results.language import sentences, tr
from rocsolid.results.leaderboard import ClassFlips, ComparisonData, Flips
from rocsolid.results.rule import Rule
from rocsolid.results.table import Table, object_column
from rocsolid.results.text import amount
from rocsolid.results.types import Array

_ROWS_AT_A_TIME = 1 << 16


def _changes(old: ModelRows, new: ModelRows) -> tuple[Array, Array]:
    """Whether each row is fixed, and whether it is broken. Both models must answer it."""
    before, after = (new.only(old.only(own.rightness(), None), None) for own in (old, new))
    return before > after, before < after


@dataclass(frozen=True)
class FlipSums(PairSum[Array]):
    """The weight that is fixed and broken: shape (2, classes + 1), with all the rows last."""

    def of(self, first: ModelRows, second: ModelRows) -> Array:
        schema, weight = first.schema, first.sampled.filled(len(first.truth))
        rows = _changes(first, second)
        if schema.multilabel:
            before, after = (own.truth != own.predicted for own in (first, second))
            by_class = [weight @ (before & ~after), weight @ (after & ~before)]
        else:
            by_class = [sums_by(first.truth[at], weight[at], len(schema.labels)) for at in rows]
        return np.column_stack([by_class, [weight[at].sum() for at in rows]]).astype(np.float64)


def plan(evaluation: Evaluation) -> None:
    """The sums, if there are just two models."""
    if len(models := list(evaluation.schema.models)) == 2:
        evaluation.plan.add(FlipSums(), [(models[0], models[1])])


def count(evaluation: Evaluation) -> Flips | None:
    """What changes between two models."""
    if len(evaluation.schema.models) != 2:
        return None
    old, new = evaluation.schema.models
    *by_class, (fixed, broken) = evaluation.get(FlipSums(), (old, new)).T.tolist()
    classes = zip(evaluation.schema.labels, by_class, strict=True)
    return Flips(old, new, fixed, broken, tuple(ClassFlips(label, *own) for label, own in classes))


def write(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Write the rows that change as CSV, whole or not at all."""
    assert isinstance(evaluation.source, PartitionedRows)
    rows = evaluation.source.partitions(named=True)
    changed = rows.map(partial(_changed, evaluation.rules))
    with replacing(path) as file:
        for number, table in enumerate(table for own in changed.in_turn() for table in own):
            for piece in csv_pieces(table, header=not number):
                file.write(piece.encode(errors="replace"))


def _changed(rules: dict[str, Rule], rows: Predictions) -> list[Table]:
    models = [ModelRows(rows, name, rules[name]) for name in rows.schema.models]
    fixed, broken = _changes(*models)
    changed, labels = (fixed | broken).nonzero()[0], object_column(rows.schema.answers)

    def columns(at: Array) -> Iterator[tuple[str, Array]]:
        names = [rows.name_row(row) for row in at.tolist()]
        if rows.ids is None:
            yield "row", np.array([position + 1 for position, _ in names], np.int64)
        else:
            yield "id", object_column(name for _, name in names)
        yield "change", np.where(fixed[at], "fixed", "broken")
        yield "truth", class_cells(labels, rows.truth[at])
        yield from ((f"pred_{own.name}", class_cells(labels, own.predicted[at])) for own in models)
        for own in models:
            if (scores := own.shown_scores) is not None and scores.ndim == 1:
                yield f"score_{own.name}", scores[at]
        if rows.weights.values is not None:
            yield "weight", rows.weights.values[at]

    starts = range(0, len(changed) or 1, _ROWS_AT_A_TIME)
    return [Table(dict(columns(changed[at : at + _ROWS_AT_A_TIME]))) for at in starts]


def describe(report: ComparisonData, most_rows: int = TEXT_ROWS) -> list[Section]:
    """A row for each class; of many, for those that change most."""
    if (flips := report.flips) is None:
        return []
    own = {one.label: one for one in flips.classes}
    shown = [own[label] for label in report.labels]
    notes = []
    if len(shown) > most_rows:
        shown = sorted(shown, key=lambda one: -one.fixed - one.broken)[:most_rows]
        notes.append(
            tr("These are the {n} of {of:,} classes that change most.", n=most_rows, of=len(own))
        )
    if "coverage" in report.models[flips.old].metrics:
        notes.append(tr("Only the rows that both models answer are counted."))
    if report.weights == "sampling":
        notes.append(tr("The numbers are sums of weights."))

    def row(name: str, fixed: float, broken: float) -> list[Cell]:
        return [
            name,
            amount(fixed),
            amount(broken),
            ("+" if fixed > broken else "") + amount(fixed - broken),
        ]

    rows: list[list[Cell]] = [
        [
            tr("label") if report.task == "multilabel" else tr("true class"),
            tr("fixed"),
            tr("broken"),
            tr("net"),
        ],
        *(row(str(one.label), one.fixed, one.broken) for one in shown),
        row(
            tr("whole rows") if report.task == "multilabel" else tr("all"),
            flips.fixed,
            flips.broken,
        ),
    ]
    blocks: list[Block] = [Grid(rows), *([sentences(*notes)] if notes else [])]
    return [Section(tr("What changed from {old} to {new}", old=flips.old, new=flips.new), blocks)]

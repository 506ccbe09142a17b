"""Choose the columns of an evaluation: those that the user named, and the rest by what they are."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.slices import MAX_SLICES
from rocsolid.results.errors import InputError, option
from rocsolid.tables import limits
from rocsolid.tables.cells.dates import column_and_period
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.formats.opening import Parts
from rocsolid.tables.roles.columns import Columns, find_id, find_truth
from rocsolid.tables.roles.families import Field
from rocsolid.tables.roles.keys import find_keys
from rocsolid.tables.roles.models import find_models, name_parts, sampled_classes
from rocsolid.tables.roles.plan import Named, Read, ReadPlan
from rocsolid.tables.roles.profile import loose_classes, split_list
from rocsolid.tables.scan import ColumnSpec, Scanner
from rocsolid.tables.vocabulary import MISSING, loose, parse_name

# Reads the distinct cells of a whole column, where its sample may not do.
Distinct = Callable[[Parts, ColumnSpec], Collection[str]]


def make_plan(tables: list[Parts], named: Named, labels: Any, distinct: Distinct) -> ReadPlan:
    """The plan for a table of predictions, and for one of the truth if that is apart."""
    for table in tables:
        if len(table.parts) == 1 and table.names and not table.sample(table.names[0]):
            Scanner(
                table, [ColumnSpec(table.names[0], "id", "cells")], False
            ).everything()  # It raises.
    columns, *apart = map(Columns, tables)
    answers = apart[0] if apart else columns
    keys = find_keys(columns, answers, named.id) if apart else None
    specs: list[list[ColumnSpec]] = [[], []]

    def located(role: str, spec: ColumnSpec) -> ColumnSpec:
        """A column that either table may have."""
        in_truth = spec.column not in columns.table.names and spec.column in answers.table.names
        title = (answers if in_truth else columns).named(role, spec.column).title
        specs[in_truth].append(found := spec._replace(column=title))
        return found

    weight = (
        located("weight", ColumnSpec(named.weight, "number", "weights")) if named.weight else None
    )
    cluster = (
        located("cluster", ColumnSpec(named.cluster, "id", "clusters")) if named.cluster else None
    )
    row_id = keys[0] if keys else named.id and columns.named("id", named.id).title
    given = {loose(str(label)) for label in labels or ()}
    truth = _Truth(answers, columns, _truth_field(answers, columns, named), given, distinct)
    by = dict(_slicing(name, tables) for name in named.by)
    by = {title: located("by", spec) for title, spec in by.items()}
    where = [located("where", ColumnSpec(w.column, "test", "values", where=w)) for w in named.where]

    score, pred = _outputs(columns, truth, named) if apart else (named.score, named.pred)
    found = find_models(
        columns, truth.classes, lambda: truth.all_classes, score, pred, labels is not None
    )
    one_score = any(not f.classes and not columns[f.title].width for f in found.scores)
    spelt = {loose(part) for field in found.scores for part in field.classes}
    missing = _missing_labels(truth.classes, spelt | given, one_score)
    true = _labels(answers, truth.field, "labels", missing, truth.mark)
    scores = [_scores(columns, field) for field in found.scores]
    preds = [
        _labels(columns, field, "predicted labels", missing, truth.mark_in(columns, field))
        for field in found.preds
    ]
    row_id = row_id or find_id(columns)
    ids = ColumnSpec(row_id, "id", "ids") if row_id else None
    pair = (ids, ColumnSpec(keys[1], "id", "the truth's ids")) if keys and ids else None

    specs[0] += [spec for read in (*scores, *preds) for spec in read.specs] + ([ids] if ids else [])
    specs[len(apart)] += true.specs + (pair or ())[1:]
    for part in tables[0].parts if truth.mark and not scores else ():
        part.reader.keeps_empty_rows = True  # A row may have no labels, true or predicted.
    return ReadPlan(
        tables, true, scores, preds, specs, found.unsure, weight, by, cluster, ids, pair, where
    )


def _slicing(name: str, tables: list[Parts]) -> tuple[str, ColumnSpec]:
    """The name of some slices, and how to read them. Those of "date:month" are named "month"."""
    names = [name for table in tables for name in table.names]
    column, period = column_and_period(name, names)
    title = period if period and period not in names else name
    return title, ColumnSpec(column, "text", "slices", most=MAX_SLICES, period=period)


def _truth_field(answers: Columns, columns: Columns, named: Named) -> Field:
    outputs = {*named.score, *named.pred} if answers is columns else set()
    free = [name for name in answers.free if name not in outputs]
    answers.free = [name for name in free if name not in named.by]
    if named.truth:
        return answers.take(answers.named("truth", named.truth, True))
    try:
        return find_truth(answers, columns)
    except InputError:
        if not any(parse_name(name).has("true", "label") for name in named.by):
            raise
        answers.free = free  # The slices may be the true classes.
        return find_truth(answers, columns)


class _Truth:
    """What the truth's columns show.

    Attributes:
        classes: Those of its sample, and those that the user gave.
        mark: How its cells' labels are joined, if they hold lists.
    """

    def __init__(
        self, answers: Columns, columns: Columns, field: Field, given: set[str], distinct: Distinct
    ) -> None:
        self.field, self._table, self._distinct = field, answers.table, distinct
        self.classes = sampled_classes(answers, field, columns.free) | given
        self._is_text = not field.classes and not answers[field.title].indicators
        self.mark = (
            answers[field.title].list_mark(name_parts(columns.free)) if self._is_text else None
        )

    @cached_property
    def all_classes(self) -> set[str]:
        """The classes of the whole column."""
        if not self._is_text:
            return self.classes
        spec = ColumnSpec(self.field.title, "text", "labels", most=limits.LABEL_SETS)
        cells = self._distinct(self._table, spec)
        if self.mark:
            cells = [part for cell in cells for part in split_list(cell, self.mark)]
        return self.classes | loose_classes(cells)

    def mark_in(self, columns: Columns, predictions: Field) -> str | None:
        """How predicted labels are joined, where the true ones are."""
        return self.mark and (columns[predictions.columns[0]].list_mark(self.classes) or self.mark)


def _outputs(columns: Columns, truth: _Truth, named: Named) -> tuple[Sequence[str], Sequence[str]]:
    """The scores and predicted labels to use. A submission may name its own after the truth."""
    name = truth.field.title
    if (
        named.score
        or named.pred
        or name not in columns.free
        or columns.having("score", "pred", "confidence")
    ):
        return named.score, named.pred
    column = columns[name]
    is_labels = not column.scores and column.classes <= truth.classes | {"0", "1"}
    return ((), [name]) if is_labels or not column.numeric else ([name], ())


def _missing_labels(classes: set[str], named: set[str], one_score: bool) -> frozenset[str]:
    """The cells that are no label. "NA" and "None" are classes unless the others show otherwise."""
    others = sorted(classes - {*map(loose, MISSING)})
    complete = all(map(is_number, others)) or (
        len(others) == 2 and (one_score or plain_pair(others) is not None)
    )
    return frozenset(
        word for word in MISSING if not word or (complete and others and loose(word) not in named)
    )


def _labels(
    columns: Columns, one: Field, what: str, missing: frozenset[str], mark: str | None
) -> Read:
    if one.classes:
        return Read(
            one, tuple(ColumnSpec(name, "number", f"0 and 1 for {what}") for name in one.columns)
        )
    column = columns[one.title]
    if column.indicators and not mark:
        return Read(one, (ColumnSpec(one.title, "vector", what, most=column.width),))
    if column.scores and len(column.distinct) > min(len(column.cells) / 4, 50):
        raise InputError(
            f"{columns.table.name}, column {one.title!r} holds values such as "
            f"{column.distinct[0][:40]}, which look "
            f"like scores, not {what}. Give scores as {option('score', one.title)}."
        )
    if mark:
        return Read(one, (ColumnSpec(one.title, "text", what, most=limits.LABEL_SETS),), mark)
    return Read(one, (ColumnSpec(one.title, "text", what, missing),))


def _scores(columns: Columns, one: Field) -> Read:
    if not one.classes and (width := columns[one.title].width):
        return Read(one, (ColumnSpec(one.title, "vector", "scores", most=width),))
    return Read(one, tuple(ColumnSpec(name, "number", "scores") for name in one.columns))

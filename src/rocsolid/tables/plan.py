"""The whole choice of columns for an evaluation, and how each is to be read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.slices import MAX_SLICES
from rocsolid.results.errors import InputError, option
from rocsolid.tables import limits
from rocsolid.tables.families import Field
from rocsolid.tables.join import find_keys
from rocsolid.tables.models import find_models, name_parts, sampled_classes
from rocsolid.tables.numbers import is_number
from rocsolid.tables.opening import Parts
from rocsolid.tables.profile import loose_classes, split_list
from rocsolid.tables.roles import Columns, find_id, find_truth
from rocsolid.tables.scan import Scanner, Want
from rocsolid.tables.vocabulary import MISSING, loose


@dataclass(frozen=True)
class Named:
    """The columns that the user named."""

    truth: str | None = None
    score: Sequence[str] = ()
    pred: Sequence[str] = ()
    weight: str | None = None
    by: Sequence[str] = ()
    cluster: str | None = None
    id: str | None = None

    def all(self) -> set[str]:
        """Every name."""
        singles = (self.truth, self.weight, self.cluster, self.id)
        return {*self.score, *self.pred, *self.by, *(name for name in singles if name)}


@dataclass(frozen=True)
class Read:
    """A Field with the Want of each of its columns. `mark` is set if its cells are lists of
    labels."""

    field: Field
    wants: tuple[Want, ...]
    mark: str | None = None


@dataclass
class Plan:
    """What to read.

    Attributes:
        tables: The predictions, then the truth if it is apart; `wants` has a list for each.
        found: "score" or "pred", if that is used only where it proves to be the same model's.
        keys: The id of each table, to join them on.
    """

    tables: list[Parts]
    truth: Read
    scores: list[Read]
    preds: list[Read]
    wants: list[list[Want]]
    found: str | None = None
    weight: Want | None = None
    by: Mapping[str, Want] = field(default_factory=dict)
    cluster: Want | None = None
    id: Want | None = None
    keys: tuple[Want, Want] | None = None

    def __post_init__(self) -> None:
        self.name = self.tables[0].name

    def __getstate__(self) -> dict[str, Any]:
        # A worker is sent how to read the cells, but not the tables, which may hold rows.
        return self.__dict__ | {"tables": []}

    @property
    def width(self) -> int:
        """How many scores, or how many labels of a multilabel truth, a row has; at least 1."""
        sizes = [
            sum(want.most if want.kind == "vector" else 1 for read in reads for want in read.wants)
            for reads in ([self.truth], self.scores, self.preds)
        ]
        return max(sizes)


def make_plan(
    tables: list[Parts],
    named: Named,
    labels: Any,
    distinct: Callable[[Parts, Want], Collection[str]],
) -> Plan:
    """Choose the columns of the predictions, and of the truth if it has a table of its own.

    `distinct` reads a whole column, where its sample may not do.
    """
    table, truth_table = tables[0], tables[1] if len(tables) > 1 else None
    for one in tables:
        if len(one.parts) == 1 and one.names and not one.sample(one.names[0]):
            Scanner(
                one, [Want(one.names[0], "id", "cells")], False
            ).everything()  # Says what is wrong.
    columns = Columns(table)
    answers = columns if truth_table is None else Columns(truth_table)
    keys = None if truth_table is None else find_keys(columns, answers, named.id)
    wants: list[list[Want]] = [[], []]

    def extra(role: str, name: str, kind: Any, what: str, most: int = 0) -> Want:
        apart = name not in table.names and name in answers.table.names
        title = (answers if apart else columns).named(role, name).title
        wants[apart].append(want := Want(title, kind, what, most=most))
        return want

    weight = extra("weight", named.weight, "number", "weights") if named.weight else None
    cluster = extra("cluster", named.cluster, "id", "clusters") if named.cluster else None
    row_id = keys[0] if keys else named.id and columns.named("id", named.id).title
    given = {*named.score, *named.pred}
    hidden = [
        name for name in answers.free if (name in given and answers is columns) or name in named.by
    ]
    answers.free = [name for name in answers.free if name not in hidden]
    truth = (
        answers.take(answers.named("truth", named.truth, True))
        if named.truth
        else find_truth(answers, columns)
    )
    by = {name: extra("by", name, "text", "slices", MAX_SLICES) for name in named.by}
    classes = sampled_classes(answers, truth, columns.free) | set(
        map(loose, map(str, labels or ()))
    )
    mark = (
        None
        if truth.classes or answers[truth.title].indicators
        else answers[truth.title].list_mark(name_parts(columns.free))
    )
    whole: list[set[str]] = []

    def all_classes() -> set[str]:
        if not whole and not truth.classes and not answers[truth.title].indicators:
            cells = distinct(
                answers.table, Want(truth.title, "text", "labels", most=limits.LABEL_SETS)
            )
            whole.append(
                classes
                | loose_classes([p for c in cells for p in split_list(c, mark)] if mark else cells)
            )
        return whole[0] if whole else classes

    score, pred = named.score, named.pred
    if (
        answers is not columns
        and not (score or pred)
        and truth.title in columns.free
        and not columns.having("score", "pred", "confidence")
    ):
        # A submission names its column of predictions after the column of the truth.
        is_labels = not columns[truth.title].scores and columns[truth.title].classes <= classes | {
            "0",
            "1",
        }
        score, pred = (
            ((), [truth.title])
            if is_labels or not columns[truth.title].numeric
            else ([truth.title], ())
        )
    scores, preds, unsure = find_models(
        columns, classes, all_classes, score, pred, labels is not None
    )
    row_id = row_id or find_id(columns)
    one_score = any(not f.classes and not columns[f.title].width for f in scores)
    missing = _missing_labels(
        classes,
        {loose(c) for f in scores for c in f.classes} | set(map(loose, map(str, labels or ()))),
        one_score,
    )
    plan = Plan(
        tables,
        _labels(answers, truth, "labels", missing, mark),
        [_scores(columns, one) for one in scores],
        [
            _labels(
                columns,
                one,
                "predicted labels",
                missing,
                mark and (columns[one.columns[0]].list_mark(classes) or mark),
            )
            for one in preds
        ],
        wants,
        unsure,
        weight,
        by,
        cluster,
        Want(row_id, "id", "ids") if row_id else None,
    )
    wants[0] += [want for read in (*plan.scores, *plan.preds) for want in read.wants] + (
        [plan.id] if plan.id else []
    )
    for part in table.parts if mark and not scores else ():
        part.source.keeps_empty_rows = True  # A row may have no labels, true or predicted.
    wants[truth_table is not None] += plan.truth.wants
    if keys and plan.id:
        plan.keys = plan.id, Want(keys[1], "id", "the truth's ids")
        wants[1].append(plan.keys[1])
    return plan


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
        return Read(one, tuple(Want(name, "number", f"0 and 1 for {what}") for name in one.columns))
    column = columns[one.title]
    if column.indicators and not mark:
        return Read(one, (Want(one.title, "vector", what, most=column.width),))
    if column.scores and len(column.distinct) > min(len(column.cells) / 4, 50):
        raise InputError(
            f"{columns.table.name}, column {one.title!r} holds values such as "
            f"{column.distinct[0][:40]}, which look "
            f"like scores, not {what}. Give scores as {option('score', one.title)}."
        )
    if mark:
        return Read(one, (Want(one.title, "text", what, most=limits.LABEL_SETS),), mark)
    return Read(one, (Want(one.title, "text", what, missing),))


def _scores(columns: Columns, one: Field) -> Read:
    if not one.classes and (width := columns[one.title].width):
        return Read(one, (Want(one.title, "vector", "scores", most=width),))
    return Read(one, tuple(Want(name, "number", "scores") for name in one.columns))

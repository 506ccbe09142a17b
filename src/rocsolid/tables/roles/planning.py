"""Choose the columns of an evaluation: those that the user named, and the rest by what they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rocsolid.inputs.classes import plain_pair
from rocsolid.inputs.conventions import Conventions
from rocsolid.results.errors import InputError, option
from rocsolid.tables import limits
from rocsolid.tables.cells.marks import CellMarks
from rocsolid.tables.cells.numbers import is_number
from rocsolid.tables.roles.columns import Columns, find_id
from rocsolid.tables.roles.families import Field
from rocsolid.tables.roles.keys import doubt_positions, find_keys
from rocsolid.tables.roles.models import Models, find_models, holding_the_classes
from rocsolid.tables.roles.outputs import Outputs
from rocsolid.tables.roles.plan import Named, Read, ReadPlan
from rocsolid.tables.roles.slicings import Factor, slicings_of
from rocsolid.tables.roles.true_classes import Distinct, TrueClasses
from rocsolid.tables.roles.truth import Found, TruthSearch
from rocsolid.tables.roles.unsettled import UnsettledError
from rocsolid.tables.roles.value_labels import on_codes, spelt_labels
from rocsolid.tables.rows import ColumnSpec
from rocsolid.tables.vocabulary import ERRORS, MISSING, loose, parse_name


def plan_of(sides: Sequence[Columns], named: Named, distinct: Distinct) -> ReadPlan:
    """The plan for the columns of predictions, and for those of the truth if that is apart."""
    columns, answers, tables = sides[0], sides[-1], [side.table for side in sides]
    apart = answers is not columns
    keys = find_keys(columns, answers, named.id) if apart else None
    if apart and keys is None:
        doubt_positions(*tables)
    specs: list[list[ColumnSpec]] = [[], []]

    def located(role: str, spec: ColumnSpec) -> ColumnSpec:
        """A column that either table may have. One that only chooses rows may have a role too."""
        in_truth = apart and not columns.find(spec.column) and bool(answers.find(spec.column))
        side = answers if in_truth else columns
        title = side.title(role, spec.column)
        test = spec.where and on_codes(spec.where, side.table, title)
        specs[in_truth].append(found := spec._replace(column=title, where=test))
        if role not in ("by", "where"):
            side.take(Field.single(found.column))
        return found

    weight = cluster = None
    if named.weight:
        weight = located("weight", ColumnSpec(named.weight, "number", "weights"))
    if named.cluster:
        cluster = located("cluster", ColumnSpec(named.cluster, "id", "clusters"))
    prices = {
        error: located("costs", ColumnSpec(price, "number", "prices"))
        for error, price in named.costs.items()
        if isinstance(price, str)
    }
    row_id = keys[0] if keys else named.id and columns.named("id", named.id).title
    slicings = slicings_of(named.by, [name for table in tables for name in table.names])
    by = {title: tuple(located("by", one.spec()) for one in own) for title, own in slicings.items()}
    splits = {n: located("by", Factor(n).spec()._replace(droppable=False)) for n in named.splits}
    sliced = [spec.column for own in (*by.values(), splits.values()) for spec in own]
    where = [located("where", ColumnSpec(w.column, "test", "values", where=w)) for w in named.where]

    found = _truth(answers, columns, named, sliced)
    answers.take(found.field)
    given = {loose(str(label)) for label in named.labels or ()}
    given = given or spelt_labels(answers, found.field.title, columns)
    truth = TrueClasses(answers, columns, found.field, given, distinct)
    choosers = [*sliced, *(spec.column for spec in where)]
    try:
        models = _models(columns, truth, named, found, choosers)
    except UnsettledError as error:
        if not found.decisions:
            raise
        # The names point to another truth, so each way says which is meant.
        ways = [{"truth": found.field.title, **way} for way in error.ways]
        raise UnsettledError(error.problem, ways, error.blanks) from None

    one_score = any(not f.classes and not columns[f.title].width for f in models.scores)
    spelt = {loose(part) for field in models.scores for part in field.classes}
    missing = _missing_labels(
        truth.own if truth.renamed else truth.classes, spelt | given, one_score
    )
    true = _labels(answers, truth.field, "labels", missing, truth.mark)
    scores = [_scores(columns, field) for field in models.scores]
    preds = [
        _labels(columns, field, "predicted labels", missing, truth.mark_in(columns, field))
        for field in models.preds
    ]
    if (conventions := named.conventions).ignore:
        marks = CellMarks.of(conventions.ignore, conventions.normalize)
        if true.specs[0].kind == "text":
            marks = marks.among(true.specs[0].missing | {""})
            specs[apart].append(ColumnSpec(true.field.title, "test", "labels", ignored=marks))
        else:
            true = _with(true, ignored=marks)
    if conventions.of_answers:
        preds = [_as_answers(read, conventions) for read in preds]
        scores = [
            _with(own, optional=True) if preds and not own.field.classes else own for own in scores
        ]
    row_id = row_id or find_id(columns)
    ids = ColumnSpec(row_id, "id", "ids") if row_id else None
    pair = (ids, ColumnSpec(keys[1], "id", "the truth's ids")) if keys and ids else None

    specs[0] += [spec for read in (*preds, *scores) for spec in read.specs] + ([ids] if ids else [])
    specs[apart] += true.specs + (pair or ())[1:]
    for part in tables[0].parts if truth.mark and not scores else ():
        part.reader.keeps_empty_rows = True  # A row may have no labels, true or predicted.
    has_vectors = any(read.specs[0].kind == "vector" for read in scores)
    return ReadPlan(
        tables,
        named,
        true,
        scores,
        preds,
        specs,
        found=models.unsure,
        weight=weight,
        by=by,
        splits=splits,
        cluster=cluster,
        id=ids,
        keys=pair,
        where=where,
        prices=prices,
        unused_preds=holding_the_classes(columns, truth) if has_vectors and not preds else [],
        warnings=[one for side in sides for one in side.warnings],
    )


def _with(read: Read, **changes: Any) -> Read:
    return replace(read, specs=tuple(spec._replace(**changes) for spec in read.specs))


def _as_answers(read: Read, conventions: Conventions) -> Read:
    """Predicted labels of which some may be no class, and so lack nothing."""
    if conventions.invalid and read.specs[0].kind == "text":
        return _with(read, missing=frozenset(), most=limits.LABEL_SETS)
    marks = CellMarks.of(conventions.abstain, conventions.normalize)
    return _with(read, missing=frozenset(c for c in read.specs[0].missing if not marks.holds(c)))


def _truth(answers: Columns, columns: Columns, named: Named, slices: Sequence[str]) -> Found:
    if named.truth:
        return Found(answers.named("truth", named.truth, True))
    given = [name for name in map(columns.find, (*named.score, *named.pred)) if name]
    candidates = answers.without(given if answers is columns else ())
    found = TruthSearch(candidates, columns, Outputs(columns, given)).find(slices)
    answers.warnings += candidates.warnings
    return found


def _models(
    columns: Columns, truth: TrueClasses, named: Named, found: Found, choosers: Sequence[str]
) -> Models:
    """The models. A column that chooses rows or slices is no rival to another of its role, unless
    it holds probabilities."""
    if truth.column is None and not truth.is_multilabel:
        named = _as_submitted(columns, truth, named)
    given = {columns.find(name) for name in (*named.score, *named.pred)}
    hidden = [n for n in choosers if n in columns.free and n not in given and _is_spare(columns, n)]
    if named.conventions.logits and (raw := columns.having("raw")):
        hidden += [n for n in columns.free if n not in (*raw, *given) and columns[n].probabilities]
    rest = columns.without(hidden)
    models = find_models(rest, truth, named, found.decisions)
    columns.free, columns.warnings = rest.free, columns.warnings + rest.warnings
    return models


def _is_spare(columns: Columns, name: str) -> bool:
    own = columns[name]
    if own.probabilities or own.width:
        return not own.parsed_name.is_role and bool(columns.having("score", "pred", "confidence"))
    kinds = ("score", "confidence") if own.parsed_name.has("score", "confidence") else ("pred",)
    if not own.parsed_name.has(*kinds):
        return not own.scores or bool(columns.having("score", "pred", "confidence"))
    return bool(own.parsed_name.extra) and any(
        other != name
        and (kinds == ("pred",) or columns[other].probabilities or not parse_name(other).extra)
        for other in columns.having(*kinds)
    )


def _as_submitted(columns: Columns, truth: TrueClasses, named: Named) -> Named:
    """A submission may name its scores or its predicted labels after the truth."""
    name, worded = truth.field.title, columns.having("score", "pred", "confidence")
    if named.score or named.pred or name not in columns.free or worded:
        return named
    column = columns[name]
    is_labels = not column.scores and column.classes <= truth.classes | {"0", "1"}
    if is_labels or not column.numeric:
        return replace(named, pred=[name])
    return replace(named, score=[name])


def _missing_labels(classes: set[str], named: set[str], one_score: bool) -> frozenset[str]:
    """The cells that are no label. "NA" and "None" are classes unless the others show otherwise."""
    others = sorted(classes - {*map(loose, MISSING)})
    complete = all(map(is_number, others)) or (
        len(others) == 2 and (one_score or plain_pair(others) is not None)
    )
    return ERRORS | frozenset(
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
        return Read(one, (ColumnSpec(one.title, "text", what, ERRORS, limits.LABEL_SETS),), mark)
    return Read(one, (ColumnSpec(one.title, "text", what, missing),))


def _scores(columns: Columns, one: Field) -> Read:
    if not one.classes and (width := columns[one.title].width):
        return Read(one, (ColumnSpec(one.title, "vector", "scores", most=width),))
    return Read(one, tuple(ColumnSpec(name, "number", "scores") for name in one.columns))

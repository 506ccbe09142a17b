"""Scores that are not what their place beside the other columns suggests."""

import numpy as np

from rocsolid.results.errors import option, quoted
from rocsolid.results.language import tr
from rocsolid.results.report import warning
from rocsolid.results.types import Array
from rocsolid.tables.roles import confidence, relations
from rocsolid.tables.roles.columns import Columns
from rocsolid.tables.roles.families import Field, patterns
from rocsolid.tables.roles.profile import split_list
from rocsolid.tables.roles.true_classes import TrueClasses
from rocsolid.tables.roles.unsettled import UnsettledError
from rocsolid.tables.vocabulary import loose

_MOST_COLUMNS = 200
_LEAST_PARTING = 0.75  # Thresholds that differ by group, or rounding, leave it near 1.


def check_not_ranked(columns: Columns, field: Field, truth: TrueClasses) -> None:
    """Refuse scores that go by place, where another column gives each row an order of its own."""
    if field.classes and all(part.isdecimal() for part in field.classes):
        scores = relations.side_by_side(map(columns.__getitem__, field.columns))
    elif not field.classes and columns[field.title].width:
        scores = columns[field.title].vectors
    else:
        return
    if truth.is_multilabel:
        return
    falling = bool((scores[:, :-1] >= scores[:, 1:]).all())
    if order := _order_of_each_row(columns, field, scores, truth, falling):
        raise UnsettledError(
            f"The classes of the scores in {quoted(field.title)} seem to be listed in "
            f"{quoted(order.title)}, so a score's place does not tell its class. Save one column "
            "for each class, named after it.",
            [{"pred": order.columns[0]}] if order.classes else [],
        )
    if falling and scores.shape[1] > 2 and len(scores) >= relations.ENOUGH_ROWS:
        message = tr(
            "The scores in {column} fall from first to last in every row, as those of the top "
            "classes do. They are read in the order of the classes. If they are sorted, save one "
            "column for each class instead.",
            column=quoted(field.title),
        )
        columns.warnings.append(warning("unsure-scores", message, columns=list(field.columns)))


def _order_of_each_row(
    columns: Columns, field: Field, scores: Array, truth: TrueClasses, falling: bool
) -> Field | None:
    """Lists of classes, or numbered columns of them, with one class for each score of a row."""
    names, width = columns.free[:_MOST_COLUMNS], scores.shape[1]
    listed = {
        Field.single(name): [split_list(cell, "[") for cell in columns[name].distinct[:100]]
        for name in names
        if columns[name].cells and columns[name].cells[0].startswith("[")
    }
    for family in patterns(names).values() if falling and field.classes else ():
        if family.classes == field.classes:
            listed[family] = [
                *map(list, zip(*(columns[n].cells for n in family.columns), strict=True))
            ]
    for own, rows in listed.items():
        rows = [[loose(cell) for cell in row] for row in rows]
        one_each = all(len(set(row)) == len(row) == width for row in rows)
        of_classes = not truth.spellings.isdisjoint(cell for row in rows for cell in row)
        if one_each and of_classes and any(row != sorted(row, key=_as_numbered) for row in rows):
            return own
    return None


def _as_numbered(label: str) -> tuple[int, str]:
    return len(label) if label.isdecimal() else 0, label


def check_followed(columns: Columns, score: Field, pred: Field) -> None:
    """Warn of a score and predictions that were both found, if the two do not go together."""
    numbers, labels = columns[score.columns[0]], columns[pred.columns[0]]
    if score.classes or pred.classes or numbers.width or len(labels.classes) != 2:
        return
    known = (labels.codes >= 0) & ~np.isnan(numbers.numbers)
    codes, values = labels.codes[known], numbers.numbers[known]
    if len(codes) < relations.ENOUGH_ROWS or len(set(codes.tolist())) < 2:
        return
    # The predicted class's confidence is recognised later, from all the rows.
    is_confidence = confidence.scale_of(confidence.ranges_by_prediction(values, codes, 2))
    if is_confidence or relations.parting(codes, values) > _LEAST_PARTING:
        return
    message = tr(
        "The predictions in {pred} do not follow {score}, so that may be a feature or a "
        "confidence, and no score for the positive class. The curves and areas rest on it. Settle "
        "it with {pred_option} alone, or with {score_option} too.",
        pred=quoted(pred.title),
        score=quoted(score.title),
        pred_option=option("pred", pred.title),
        score_option=option("score", score.title),
    )
    columns.warnings.append(warning("unsure-scores", message, columns=[score.title]))

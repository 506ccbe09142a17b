"""Confusion matrices as the page shows them: tables whose wrong cells lead to their rows."""

import math
from typing import Any

import numpy as np

from rocsolid.render.blocks import Section
from rocsolid.render.page.layout import MatrixCell, MatrixTable
from rocsolid.report import cell_rows
from rocsolid.results.language import clauses, labelled, tr
from rocsolid.results.report import ReportData
from rocsolid.results.rule import Rule
from rocsolid.results.text import amount, percent
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.summary import state_of

_MOST_CLASSES = 20
_MOST_LINKED = 240  # Cells, of all the models together. The heaviest are taken.
_ROWS_OF_TWO_CLASSES, _ROWS_OF_MORE = 10, 5
_CELL_NAMES = {(True, True): "tp", (True, False): "fn", (False, True): "fp", (False, False): "tn"}


def threshold_text(rule: Rule) -> str:
    """The threshold that some numbers are at, such as "at ≥ 508"; nothing if there is none."""
    if rule.threshold is None:
        return ""
    sign = ("≤<" if rule.lower_is_positive else "≥>")[rule.strict]
    cut = f"{sign} {rule.threshold!r}".removesuffix(".0")
    return tr("at {rule}", rule=cut)


def matrix_of(report: ReportData, name: str) -> MatrixTable:
    """One model's matrix. Of many classes, that of those with the most errors."""
    from rocsolid.plot.matrix import most_wrong
    from rocsolid.plot.series import evaluation_of

    answering: Any = report
    evaluation, model = evaluation_of(answering), report.models[name]
    summary, schema = evaluation.confusion(name), evaluation.schema
    assert isinstance(summary, Confusion)
    shown, classes = most_wrong(summary, _MOST_CLASSES), summary.per_class("precision", "recall")
    weights, codes = state_of(summary).submatrix(shown), shown.tolist()
    heaviest = (divmod(at, len(codes)) for at in np.argsort(-weights, axis=None, kind="stable"))
    wrong = [(codes[y], codes[x]) for y, x in heaviest if y != x and weights[y, x]]
    most = _ROWS_OF_TWO_CLASSES if len(codes) == 2 else _ROWS_OF_MORE
    rows = cell_rows.of_cells(evaluation, model, wrong[: _MOST_LINKED // len(report.models)], most)
    rule = threshold_text(model.rule)

    def cell(true: int, predicted: int, weight: float) -> MatrixCell:
        section = None
        if own := rows.get((true, predicted)):
            pair = {"true": schema.labels[true], "predicted": schema.labels[predicted]}
            title = (
                tr("The first rows of {true} taken for {predicted}", **pair)
                if math.isnan(own[0].margin)
                else tr("The most confident rows of {true} taken for {predicted}", **pair)
            )
            section = Section(clauses(filter(None, [title, rule])), [cell_rows.table(own)])
        kind = _CELL_NAMES[true == schema.positive, predicted == schema.positive]
        text = amount(weight) if weight or len(codes) <= 4 else ""
        return MatrixCell(text, weight and weight / classes.support[true], kind, section)

    cells = [
        [cell(true, predicted, weight) for predicted, weight in zip(codes, row, strict=True)]
        for true, row in zip(codes, weights.tolist(), strict=True)
    ]
    notes: list[str] = []
    if len(codes) < len(classes):
        fields = {"n": len(codes), "of": len(classes)}
        notes.append(tr("These are the {n} classes with the most errors, of {of:,}.", **fields))
    if schema.invalid and (left := classes.support.sum() - (classes.tp + classes.fp).sum()) > 1e-9:
        notes.append(
            tr("The matrix has no column for invalid answers ({count}).", count=amount(left))
        )
    if any(rows.values()):
        notes.append(tr("An underlined number leads to some of its rows."))
    share = report.restated_prevalence
    restated = tr("at prevalence {share}", share=percent(share)) if share else ""
    title = tr("Confusion matrix")
    colours = codes if schema.positive is None else [int(at == schema.positive) for at in codes]
    return MatrixTable(
        labelled(title, name) if len(report.models) > 1 else title,
        name,
        [(str(schema.labels[at]), colour) for at, colour in zip(codes, colours, strict=True)],
        cells,
        classes.recall[shown].tolist(),
        classes.precision[shown].tolist(),
        summary.accuracy(),
        clauses(filter(None, [rule, restated])),
        notes,
    )

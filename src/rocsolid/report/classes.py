"""Each model's confusion matrix, its classes, and its worst mistakes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from rocsolid._core.arrays import defined
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.outcomes import OUTCOMES, restated
from rocsolid.measures.statistics import Statistics
from rocsolid.render.blocks import Block, Cell, Grid, Matrix, Section
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report import mistakes
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS, class_measures
from rocsolid.report.matrices import matrix_of
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import labelled, tr
from rocsolid.results.report import ClassResult, Confused, Frozen, ModelResult, ReportData
from rocsolid.results.table import read_only
from rocsolid.results.text import amount, percent
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion

CHAPTER = "classes", tr("Metrics and classes")

# Beyond these sizes, over all slices, the dense matrices and the rows for classes are left out.
_MOST_CELLS = 2000**2
_MOST_CLASS_ROWS = 100_000
_CLASS_COLUMNS = {"precision": tr("precision"), "recall": tr("recall"), "f1": "F1"}
_CLASS_COLUMNS |= {"roc_auc": "AUC", "average_precision": "AP", "prevalence": tr("guess")}


def measures_of(schema: Schema, name: str, by: str | None) -> list[Measure]:
    """One model's metrics of each class, unless the slices have too many classes between them."""
    too_many = schema.groups(by) * len(schema.labels) > _MOST_CLASS_ROWS
    return [] if too_many else class_measures(schema, name)


def matrices(statistics: Statistics, name: str) -> Sequence[Array | None]:
    """One model's confusion matrix in each slice."""
    observed, _, cells = statistics[OUTCOMES, name]
    counts, (groups, classes) = restated(observed, statistics.schema), observed.tp.shape
    if cells is None:
        dense = counts.matrices()
    elif classes == 2:
        tp, wrong = counts.tp, counts.fp[:, ::-1] if statistics.schema.invalid else counts.fn
        dense = defined(np.array([[tp[:, 0], wrong[:, 0]], [wrong[:, 1], tp[:, 1]]])).transpose(
            2, 0, 1
        )
    elif groups * classes**2 <= _MOST_CELLS:
        dense = np.zeros((groups, classes, classes), cells.weight.dtype)
        true, predicted, weight = (column[cells.second < classes] for column in cells[:3])
        dense.reshape(-1, classes)[true, predicted] = weight
    else:
        return [None] * groups
    return list(read_only(dense))


def class_results(
    statistics: Statistics, name: str, metrics: Mapping[str, list[Estimate]]
) -> list[tuple[ClassResult, ...]]:
    """Each class against the rest, in each slice, given its `measures_of`."""
    counts = restated(statistics[OUTCOMES, name].counts, statistics.schema)
    groups, classes = counts.tp.shape
    if not metrics:
        return [()] * groups
    sizes = (defined(size).ravel().tolist() for size in (counts.positives, counts.flagged))
    rows = [
        ClassResult(label, support, predicted, Frozen(zip(metrics, estimates, strict=True)))
        for label, support, predicted, *estimates in zip(
            statistics.schema.labels * groups, *sizes, *metrics.values(), strict=True
        )
    ]
    return [tuple(rows[start : start + classes]) for start in range(0, len(rows), classes)]


def most_confused(evaluation: Evaluation, name: str) -> tuple[Confused, ...]:
    """The heaviest cells off the diagonal, where there are more than two classes."""
    if evaluation.schema.task != "multiclass":
        return ()
    confusion = evaluation.confusion(name)
    assert isinstance(confusion, Confusion)
    table = confusion.most_confused(10)
    return tuple(map(Confused, *(table[column].tolist() for column in table)))


def describe(report: ReportData, most_rows: int = TEXT_ROWS) -> list[Section]:
    """For each model, its matrix, classes, most-confused pairs and most confident mistakes."""
    sections = []
    for model in report.models.values():
        parts: dict[str, Sequence[Block]] = {}
        if report.task != "multilabel" and model.confusion is not None and len(report.labels) <= 12:
            parts[tr("Confusion matrix")] = [
                Matrix(report.labels, model.confusion),
                *_beside(model),
            ]
        if report.positive is None and model.classes:
            noun = tr("Labels") if report.task == "multilabel" else tr("Classes")
            parts[noun] = _class_blocks(model, most_rows)
        if model.most_confused:
            parts[tr("Most confused")] = [_confused_grid(model, 5)]
        if model.mistakes:
            parts |= mistakes.describe(report, model)
        if len(report.models) > 1:
            parts = {labelled(title, model.name): blocks for title, blocks in parts.items()}
        sections += [Section(title, blocks, detail=True) for title, blocks in parts.items()]
    return sections


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The same, with each matrix that is not beside the threshold control, and its cells' rows."""
    tabled = [] if report.task == "multilabel" else report.models
    matrices = [matrix_of(report, name) for name in tabled if name not in figures.explored]
    cards = []
    for name, model in report.models.items():
        sections = describe(replace(report, models={name: model}), PAGE_ROWS)
        tables = [one for one in sections if not isinstance(one.blocks[0], Matrix)]
        for at, section in enumerate(tables):
            title = labelled(section.title, name) if len(report.models) > 1 else section.title
            key = ("by-class", name) if not at and report.positive is None and model.classes else ()
            cards.append(Card(section._replace(title=title), 5, key))
    cards.sort(key=lambda card: not card.key)
    return Chapter(*CHAPTER, [*figures.of("confusion"), *matrices, *cards])


def _beside(model: ModelResult) -> list[str]:
    """A sentence on the invalid answers, which a matrix has no column for."""
    if (rate := model.metrics.get("invalid_rate")) is None or not rate.value:
        return []
    assert model.confusion is not None
    left = sum(row.support for row in model.classes) - model.confusion.sum()
    return [tr("The matrix has no column for invalid answers ({count}).", count=amount(left))]


def _class_blocks(model: ModelResult, most_rows: int) -> list[Block]:
    """A row for each class; of many classes, for the weakest."""
    shown, blocks = list(model.classes), list[Block]()
    if len(shown) > most_rows:
        shown.sort(key=lambda row: (not row.support, row.metrics["f1"].value, -row.support))
        blocks.append(
            tr(
                "The {n} with the lowest F1, of {of:,}. The JSON and CSV have all.",
                n=most_rows,
                of=len(shown),
            )
        )
    names = [name for name in _CLASS_COLUMNS if name in shown[0].metrics]
    notes = (
        [tr("The last column is the AP that guessing would earn.")] if "prevalence" in names else []
    )

    def cell(row: ClassResult, name: str) -> Cell:
        # A terminal has no room for every interval.
        whole = name in (names if len(names) < 5 else ["recall"]) or (
            most_rows > TEXT_ROWS and name != "prevalence"
        )
        return row.metrics[name] if whole else Estimate(row.metrics[name].value)

    rows: list[list[Cell]] = [["", tr("support"), *(_CLASS_COLUMNS[name] for name in names)]]
    rows += [
        [str(row.label), amount(row.support), *(cell(row, name) for name in names)]
        for row in shown[:most_rows]
    ]
    return [*blocks, Grid(rows), *notes]


def _confused_grid(model: ModelResult, most_rows: int) -> Grid:
    """The heaviest mistakes."""
    rows = [
        [str(pair.true), str(pair.predicted), amount(pair.count), percent(pair.share)]
        for pair in model.most_confused[:most_rows]
    ]
    return Grid([[tr("true"), tr("predicted"), tr("count"), tr("of true class")], *rows], names=2)

"""Each model's confusion matrix, its classes, and its worst mistakes."""

from collections.abc import Sequence

import numpy as np

from rocsolid.render.blocks import Block, Cell, Grid, Matrix, Section
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS, class_metrics
from rocsolid.report.study import Study
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import ClassResult, Confused, Frozen, ModelResult, ReportData
from rocsolid.results.table import read_only
from rocsolid.results.text import amount, percent
from rocsolid.results.types import Array
from rocsolid.summaries.confusion import Confusion
from rocsolid.summaries.registry import measure

CHAPTER = "classes", "Metrics and classes"

# Beyond these sizes, over all slices, the dense matrices and the rows for classes are left out.
_MOST_CELLS = 2000**2
_MOST_CLASS_ROWS = 100_000
_CLASS_COLUMNS = {"precision": "precision", "recall": "recall", "f1": "F1"}
_CLASS_COLUMNS |= {"roc_auc": "AUC", "average_precision": "AP", "prevalence": "guess"}


def matrices(study: Study, name: str, by: str | None) -> Sequence[Array | None]:
    """One model's confusion matrix in each slice."""
    fit = study.measured(name, by).counts
    groups, classes = fit.counts.tp.shape
    tp, fp, fn, tn = fit.summary._restated(fit.counts)
    if study.data.task == "multilabel":
        dense = np.stack([tn, fp, fn, tp], axis=-1).reshape(groups, classes, 2, 2)
    elif classes == 2:
        dense = np.nan_to_num(np.stack([tp[:, 0], fn[:, 0], fn[:, 1], tp[:, 1]], axis=-1)).reshape(
            -1, 2, 2
        )
    elif groups * classes**2 <= _MOST_CELLS:
        dense = np.zeros((groups, classes, classes), fit.cells.weight.dtype)
        dense.reshape(-1, classes)[fit.cells.first, fit.cells.second] = fit.cells.weight
    else:
        return [None] * groups
    return list(read_only(dense))


def class_results(study: Study, name: str, by: str | None) -> list[tuple[ClassResult, ...]]:
    """Each class against the rest, in each slice."""
    data, fit = study.data, study.measured(name, by).counts
    groups, classes = fit.counts.tp.shape
    if groups * classes > _MOST_CLASS_ROWS:
        return [()] * groups
    names = class_metrics(data, name)
    columns = [study.by_class(name, measure(metric), by) for metric in names]
    counts = fit.summary._restated(fit.counts)
    sizes = (np.nan_to_num(size).ravel().tolist() for size in (counts.positives, counts.flagged))
    rows = [
        ClassResult(label, support, predicted, Frozen(zip(names, estimates, strict=True)))
        for label, support, predicted, *estimates in zip(
            data.labels * groups, *sizes, *columns, strict=True
        )
    ]
    return [tuple(rows[start : start + classes]) for start in range(0, len(rows), classes)]


def most_confused(study: Study, name: str) -> tuple[Confused, ...]:
    """The heaviest cells off the diagonal, where there are more than two classes."""
    confusion = study.evidence[name].confusion
    if not isinstance(confusion, Confusion) or len(study.data.labels) <= 2:
        return ()
    table = confusion.most_confused(10)
    return tuple(map(Confused, *(table[column].tolist() for column in table)))


def describe(report: ReportData, most_rows: int = TEXT_ROWS) -> list[Section]:
    """For each model, its matrix, classes, most-confused pairs and most confident mistakes."""
    sections = []
    for model in report.models.values():
        parts: dict[str, Sequence[Block]] = {}
        if report.task != "multilabel" and model.confusion is not None and len(report.labels) <= 12:
            parts["Confusion matrix"] = [Matrix(report.labels, model.confusion)]
        if report.positive is None and model.classes:
            noun = "Labels" if report.task == "multilabel" else "Classes"
            parts[noun] = _class_blocks(model, most_rows)
        if model.most_confused:
            parts["Most confused"] = [_confused_grid(model, 5)]
        if model.mistakes:
            parts["Most confident mistakes"] = [_mistakes_grid(model)]
        of = f": {model.name}" if len(report.models) > 1 else ""
        sections += [Section(title + of, blocks, detail=True) for title, blocks in parts.items()]
    return sections


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The same, with each matrix drawn as a figure."""
    tables = [one for one in describe(report, PAGE_ROWS) if not isinstance(one.blocks[0], Matrix)]
    return Chapter(*CHAPTER, [*figures.of("confusion"), *map(Card, tables)])


def _class_blocks(model: ModelResult, most_rows: int) -> list[Block]:
    """A row for each class; of many classes, for the weakest."""
    shown, blocks = list(model.classes), list[Block]()
    if len(shown) > most_rows:
        shown.sort(key=lambda row: (not row.support, row.metrics["f1"].value, -row.support))
        blocks.append(
            f"The {most_rows} with the lowest F1, of {len(shown):,}. The JSON and CSV have all."
        )
    names = [name for name in _CLASS_COLUMNS if name in shown[0].metrics]
    notes = ["The last column is the AP that guessing would earn."] if "prevalence" in names else []

    def cell(row: ClassResult, name: str) -> Cell:
        # A terminal has no room for every interval.
        whole = name in (names if len(names) < 5 else ["recall"]) or (
            most_rows > TEXT_ROWS and name != "prevalence"
        )
        return row.metrics[name] if whole else Estimate(row.metrics[name].value)

    rows: list[list[Cell]] = [["", "support", *(_CLASS_COLUMNS[name] for name in names)]]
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
    return Grid([["true", "predicted", "count", "of true class"], *rows], names=2)


def _mistakes_grid(model: ModelResult) -> Grid:
    """The rows to check for wrong labels."""
    by_id = any(mistake.id is not None for mistake in model.mistakes)
    head = ["id" if by_id else "position", "true", "predicted", "score", "margin"]
    rows = [
        [
            str(m.id if by_id else m.position),
            str(m.true),
            str(m.predicted),
            f"{m.score:.6g}",
            f"{m.margin:.3g}",
        ]
        for m in model.mistakes
    ]
    return Grid([head, *rows], names=3)

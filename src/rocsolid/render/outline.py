"""What a report says to a person, and in which order."""

import math
import operator
from collections.abc import Collection

from rocsolid.render.blocks import Block, Bullets, Cell, Grid, Matrix, Section, title_of
from rocsolid.render.judgements import comparisons, gates, slices
from rocsolid.results.errors import counted, joined
from rocsolid.results.estimate import Estimate
from rocsolid.results.report import ClassResult, ModelResult, ReportData, Rule, Source
from rocsolid.results.text import amount, decimal, percent

# Rates that only restate another stay in the JSON and the long table.
_LEFT_OUT = {
    "roc_auc_weighted",
    "average_precision_weighted",
    "fpr",
    "fnr",
    "jaccard",
    "precision_micro",
    "recall_micro",
}
_LEFT_OUT |= {"precision_weighted", "recall_weighted"}
_CLINICAL = {"precision": " (PPV)", "recall": " (sensitivity)"}
_SINGLE_LABEL_REPEATS = {"f1_micro"}
_CLASS_COLUMNS = {"precision": "precision", "recall": "recall", "f1": "F1"}
_CLASS_COLUMNS |= {"roc_auc": "AUC", "average_precision": "AP", "prevalence": "guess"}


def outline(report: ReportData, most_rows: int = 12) -> list[Section]:
    """The report's sections. Long tables are cut to the `most_rows` rows that matter most."""
    first = opening(report)
    first = first._replace(blocks=[*first.blocks, report.verdict])
    sections = [
        first,
        gates(report),
        findings(report),
        metrics(report),
        comparisons(report, most_rows),
    ]
    for model in report.models.values():
        sections += model_sections(report, model, most_rows)
    return [section for section in (*sections, *slices(report, most_rows)) if section.blocks]


def heading(report: ReportData) -> str:
    """The rows and classes in one line."""
    facts = [counted(report.rows, "row") + (" (weighted)" if report.weights == "sampling" else "")]
    if report.prevalence is not None:
        facts.append(f"positive class {report.positive} ({percent(report.prevalence)})")
    elif report.task == "multilabel":
        facts.append(counted(len(report.labels), "label"))
    else:
        facts.append(counted(len(report.labels), "class", "classes"))
    if report.clusters:
        facts.insert(1, counted(report.clusters, "cluster"))
    files = report.source.files if report.source else ()
    name = files[0] if len(files) == 1 else counted(len(files), "file")
    return (f"{name}: " if files else "") + ", ".join(facts)


def opening(report: ReportData) -> Section:
    """What was evaluated."""
    blocks: list[Block] = [how_read(report.source)] if report.source else []
    if report.restated_prevalence is not None:
        blocks.append(
            f"Metrics and matrices are restated for a prevalence of "
            f"{percent(report.restated_prevalence)}."
        )
    return Section(heading(report), blocks)


def how_read(source: Source) -> str:
    """Which columns were used for what, which were skipped, and what else was done."""
    titles = {"score": "scores", "pred": "predictions", "by": "slices"}
    used = [
        f"{titles.get(role, role)} from {some(names)}" for role, names in source.columns.items()
    ]
    skipped = [f"Skipped {some(source.skipped)}."] if source.skipped else []
    return " ".join([f"Read {'; '.join(used)}.", *skipped, *source.notes])


def some(names: tuple[str, ...], most: int = 6) -> str:
    """Names as prose, with the middle of a long list left out."""
    names = tuple(name or "(unnamed)" for name in names)
    if len(names) > most:
        return f"{len(names):,} columns ({names[0]}, {names[1]} … {names[-1]})"
    return joined(names)


def rule_text(rule: Rule) -> str:
    """How the predictions were made, in a few words."""
    if rule.threshold is None:
        return "top class" if rule.source == "top class" else "as given"
    return rule.comparison + (" (tuned)" if rule.source == "tuned" else "")


def metrics(report: ReportData) -> Section:
    """A row for each metric and a column for each model."""
    models = list(report.models.values())
    hidden = _LEFT_OUT | (set() if report.task == "multilabel" else _SINGLE_LABEL_REPEATS)
    richest = sorted(models, key=lambda model: -len(model.metrics))
    names = [n for n in dict.fromkeys(n for m in richest for n in m.metrics) if n not in hidden]
    rows: list[list[Cell]] = [["", *(model.name for model in models)]]
    for name in names:
        if name in ("accuracy", "subset_accuracy"):
            cut = all(model.threshold is not None for model in models)
            rows.append(
                [
                    "Threshold" if cut else "Predictions",
                    *(rule_text(model.rule) for model in models),
                ]
            )
        rows.append(
            [
                title_of(name) + _CLINICAL.get(name, ""),
                *(model.metrics.get(name, "") for model in models),
            ]
        )
        if (guess := baseline(report, name)) is not None:
            rows.append(["  by guessing", *(decimal(guess) * (name in m.metrics) for m in models)])
    undefined = {
        f"{title_of(name)} is undefined: {model.metrics[name].reason}."
        for model in models
        for name in names
        if name in model.metrics and math.isnan(model.metrics[name].value)
    }
    return Section(
        f"Metrics, with {percent(report.level)} intervals",
        [Grid(rows), *([" ".join(sorted(undefined))] if undefined else [])],
    )


def baseline(report: ReportData, metric: str) -> float | None:
    """For an average precision, what guessing would earn; for any other metric, None."""
    if metric == "average_precision":
        return report.restated_prevalence or report.prevalence
    classes = next((m.classes for m in report.models.values() if metric in m.metrics), ())
    if not (classes and metric.startswith("average_precision_")):
        return None
    shares = [row.metrics["prevalence"].value for row in classes]
    weights = [
        {"macro": share > 0, "weighted": share}.get(metric.rpartition("_")[2], 1)
        for share in shares
    ]
    return sum(map(operator.mul, shares, weights)) / sum(weights) if any(weights) else None


def findings(report: ReportData, without: Collection[str] = ()) -> Section:
    """Each finding but those of some codes, with its model where there are several."""
    models: dict[str, list[str]] = {}
    for finding in (one for one in report.findings if one.code not in without):
        models.setdefault(finding.message, []).extend([finding.model] if finding.model else [])
    several = len(report.models) > 1
    items = [
        f"{joined(names)}: " * (several and bool(names)) + text for text, names in models.items()
    ]
    return Section("Findings", [Bullets(items)] if items else [])


def model_sections(report: ReportData, model: ModelResult, most_rows: int) -> list[Section]:
    """One model's confusion matrix, classes and most-confused pairs."""
    of = f": {model.name}" if len(report.models) > 1 else ""
    sections = []
    if report.task != "multilabel" and model.confusion is not None and len(report.labels) <= 12:
        sections.append(
            Section(f"Confusion matrix{of}", [Matrix(report.labels, model.confusion)], True)
        )
    if report.positive is None:
        noun = "Labels" if report.task == "multilabel" else "Classes"
        sections.append(Section(f"{noun}{of}", classes(model, most_rows), True))
    if model.most_confused:
        sections.append(Section(f"Most confused{of}", [most_confused(model, 5)], True))
    if model.mistakes and most_rows:
        sections.append(Section(f"Most confident mistakes{of}", [mistakes(model)], True))
    return sections


def classes(model: ModelResult, most_rows: int) -> list[Block]:
    """A row for each class; of many classes, for the weakest."""
    shown, blocks = list(model.classes), list[Block]()
    if not shown:
        return []
    if len(shown) > most_rows:
        shown.sort(key=lambda row: (not row.support, row.metrics["f1"].value, -row.support))
        blocks.append(
            f"The {most_rows} with the lowest F1, of {len(shown):,}. The JSON and CSV have all."
        )
    names = [name for name in _CLASS_COLUMNS if name in shown[0].metrics]
    notes = ["The last column is the AP that guessing would earn."] * ("prevalence" in names)

    def cell(row: ClassResult, name: str) -> Cell:
        # A terminal has no room for every interval.
        whole = name in (names if len(names) < 5 else ["recall"]) or (
            most_rows > 12 and name != "prevalence"
        )
        return row.metrics[name] if whole else Estimate(row.metrics[name].value)

    rows: list[list[Cell]] = [["", "support", *(_CLASS_COLUMNS[name] for name in names)]]
    rows += [
        [str(row.label), amount(row.support), *(cell(row, name) for name in names)]
        for row in shown[:most_rows]
    ]
    return [*blocks, Grid(rows), *notes]


def most_confused(model: ModelResult, most_rows: int) -> Grid:
    """The heaviest mistakes."""
    rows = [
        [str(pair.true), str(pair.predicted), amount(pair.count), percent(pair.share)]
        for pair in model.most_confused[:most_rows]
    ]
    return Grid([["true", "predicted", "count", "of true class"], *rows], names=2)


def mistakes(model: ModelResult) -> Grid:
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

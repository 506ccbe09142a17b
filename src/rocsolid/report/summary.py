"""The opening of a report: what was evaluated, and the verdict."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.metric import Measure
from rocsolid.render.blocks import Section, title_of
from rocsolid.render.page.layout import HEADER, Banner, Chapter, Figures, Tile, Tiles
from rocsolid.report.checks import is_reversed
from rocsolid.report.comparisons import TUNED
from rocsolid.report.contents import RARE, compared_measures
from rocsolid.report.metrics import baseline
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import counted, joined
from rocsolid.results.report import Finding, ModelResult, ReportData, Source
from rocsolid.results.text import decimal, p_text, percent, span

_MOST_TILES = 4
_TILES = (
    *("roc_auc", "roc_auc_macro", "average_precision", "average_precision_macro"),
    *("precision", "recall", "accuracy", "f1", "f1_macro", "balanced_accuracy", "mcc"),
    *("f1_micro", "subset_accuracy", "hamming_loss"),
)


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """The facts about the rows, the headline metric and the verdict."""
    schema, options, models = evaluation.schema, evaluation.options, later["models"]
    expected = options.prevalence or later["prevalence"]
    main, design = headline(compared_measures(schema, *models), expected), evaluation.design()
    best = max(models, key=lambda name: models[name].metrics[main.name].value)
    return {
        "task": schema.task,
        "rows": int(design.rows[0]),
        "level": options.level,
        "labels": schema.labels,
        "positive": None if schema.positive is None else schema.labels[schema.positive],
        "restated_prevalence": options.prevalence,
        "weights": schema.weight_kind,
        "clusters": design.cluster_count,
        "verdict": verdict(main, best, models, later["comparisons"], expected),
        "headline": main.name,
    }


def headline(compared: Sequence[Measure], prevalence: float | None) -> Measure:
    """The one metric that a verdict rests on."""
    return compared[prevalence is not None and prevalence < RARE]


def verdict(
    main: Measure,
    best: str,
    models: Mapping[str, ModelResult],
    comparisons: Sequence[Comparison],
    prevalence: float | None,
) -> str:
    """The report in a few sentences."""
    text = _standing(main, best, models, comparisons)
    if main.name == "average_precision" and prevalence:
        text += f" Guessing would earn {decimal(prevalence)}."
    shares = [own.metrics["coverage"].value for own in models.values() if "coverage" in own.metrics]
    if len(models) == 1 and min(shares, default=1) < 1:
        text += f" That is on the {percent(shares[0])} of rows that are answered."
    elif min(shares, default=1) < 1:
        text += f" Each is judged on the rows that it answers, as few as {percent(min(shares))}."
    if len(models) > 1 and (turned := [name for name in models if is_reversed(models[name])]):
        text += f" But {joined(turned)} may be reversed, which would change that."
    return text


def _standing(
    main: Measure, best: str, models: Mapping[str, ModelResult], comparisons: Sequence[Comparison]
) -> str:
    values = {name: model.metrics[main.name] for name, model in models.items()}
    estimate, title = values[best], main.in_prose
    if math.isnan(estimate.value):
        return f"The {title} is undefined: {estimate.reason}."
    if len(values) == 1:
        ends = span(estimate.low, estimate.high, " to ")
        interval = f" ({percent(estimate.level)} interval {ends})" if estimate.level else ""
        return f"The {title} is {decimal(estimate.value)}{interval}."
    own = [c for c in comparisons if c.metric == main.name and best in (c.a, c.b)]

    def named(rivals: list[Comparison]) -> str:
        adjusted = "adjusted " if len(values) > 2 else ""
        shown = []
        for c in rivals[:4]:
            other = c.b if c.a == best else c.a
            test = "" if c.reason == TUNED else f"; {adjusted}{p_text(c.p_adjusted)}"
            shown.append(f"{other} ({decimal(values[other].value)}{test})")
        return joined([*shown, f"{len(rivals) - 4} more"] if len(rivals) > 4 else shown)

    outcomes = {
        "{top} is better than {rivals}.": [c for c in own if c.better == best],
        "this data cannot tell {top} from {rivals}.": [
            c for c in own if c.better != best and c.reason != TUNED
        ],
        "{top} is not judged against {rivals}, since a threshold was tuned on these rows.": [
            c for c in own if c.reason == TUNED
        ],
    }
    (first, rivals), *rest = ((text, rivals) for text, rivals in outcomes.items() if rivals)
    opening = first.format(top=f"{best} ({decimal(estimate.value)})", rivals=named(rivals))
    later = [text.format(top="it", rivals=named(rivals)) for text, rivals in rest]
    return " ".join([f"By {title}, {opening}", *(text[0].upper() + text[1:] for text in later)])


def describe(report: ReportData) -> list[Section]:
    """What was evaluated, and the verdict."""
    blocks = preamble(report.findings, report.source)
    blocks += filter(None, (adjustment(report), report.verdict))
    return [Section(heading(report), blocks)]


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The verdict as the page's heading, over the few metrics that say the most."""
    models = report.models.values()
    names = [name for name in _TILES if any(name in model.metrics for model in models)]
    tiles = [
        Tile(
            title_of(name),
            {model.name: model.metrics[name] for model in models if name in model.metrics},
            baseline(report, name),
        )
        for name in names[:_MOST_TILES]
    ]
    legend = (
        f"Brackets hold {percent(report.level)} intervals: how far each number could move on "
        "another sample."
    )
    banner = Banner(heading(report), report.verdict, adjustment(report))
    return Chapter(*HEADER, [banner, Tiles(tiles, len(models) > 1, legend)])


def heading(report: ReportData) -> str:
    """The rows and classes in one line."""
    return with_files(report, facts_of(report))


def facts_of(report: ReportData) -> list[str]:
    """The rows, and then the classes."""
    facts = [counted(report.rows, "row") + (" (weighted)" if report.weights == "sampling" else "")]
    if report.prevalence is not None:
        facts.append(f"positive class {report.positive} ({percent(report.prevalence)})")
    elif report.task == "multilabel":
        facts.append(counted(len(report.labels), "label"))
    else:
        facts.append(counted(len(report.labels), "class", "classes"))
    if report.clusters:
        facts.insert(1, counted(report.clusters, "cluster"))
    return facts


def with_files(report: ReportData, facts: Sequence[str]) -> str:
    """Some facts, after the file that they are of."""
    files = report.source.files if report.source else ()
    name = files[0] if len(files) == 1 else counted(len(files), "file")
    return (f"{name}: " if files else "") + ", ".join(facts)


def adjustment(report: ReportData) -> str:
    """A sentence on the prevalence that the metrics are restated for, if they are."""
    if (prevalence := report.restated_prevalence) is None:
        return ""
    return f"Metrics and matrices are restated for a prevalence of {percent(prevalence)}."


def warnings_in(findings: Sequence[Finding]) -> list[str]:
    """The messages of the warnings."""
    return list(dict.fromkeys(one.message for one in findings if one.warning))


def preamble(findings: Sequence[Finding], source: Source | None) -> list[str]:
    """What every result opens with: the warnings, then how the table was read."""
    warned = [f"Warning: {message}" for message in warnings_in(findings)]
    return [*warned, how_read(source)] if source else warned


def how_read(source: Source) -> str:
    """Which columns were used for what, which were skipped, and what else was done."""
    titles = {"score": "scores", "pred": "predictions", "by": "slices"}
    used = [
        f"{titles.get(role, role)} from {abridged(names)}" for role, names in source.columns.items()
    ]
    skipped = [f"Skipped {abridged(source.skipped)}."] if source.skipped else []
    return " ".join([f"Read {'; '.join(used)}.", *skipped, *source.notes])


def abridged(names: tuple[str, ...], most: int = 6) -> str:
    """Names as prose, with the middle of a long list left out."""
    names = tuple(name or "(unnamed)" for name in names)
    if len(names) > most:
        return f"{len(names):,} columns ({names[0]}, {names[1]} … {names[-1]})"
    return joined(names)

"""The figures that suit a report, each with a sentence on how to read it."""

import contextlib
import functools
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.figure import Figure

from rocsolid.plot import (
    comparisons,
    curves,
    forest,
    matrix,
    risks,
    scores,
    selective,
    slices,
    style,
    tradeoffs,
    weak,
)
from rocsolid.plot.series import Classes, Series, gather, schema_of
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.files import replacing
from rocsolid.results.language import (
    in_language,
    labelled,
    tr,
)
from rocsolid.results.leaderboard import ComparisonData
from rocsolid.results.report import shown_gaps

_READINGS = {
    "roc": tr("Nearer the top left is better, and the dashed line is guessing."),
    "pr": tr("Nearer the top right is better, and the dashed line is the precision of guessing."),
    "distributions": tr(
        "The less the two classes overlap, the fewer mistakes a threshold must make."
    ),
    "thresholds": tr(
        "Read up from a threshold to see what it gains in one metric and gives up in another."
    ),
    "det": tr("Nearer the bottom left is better; the axes spread out the small error rates."),
    "gain": tr(
        "It shows how many of the positives you find by checking only the top-scoring rows."
    ),
    "lift": tr(
        "It shows how many times richer in positives the top-scoring rows are than all rows."
    ),
    "reliability": tr(
        "On the dashed line a probability means what it says; below it, it is too high."
    ),
    "net-benefit": tr("At your own risk threshold, the highest line is the best policy."),
    "risk-coverage": tr("Lower is better. It shows the errors left if unsure rows go to a person."),
    "confusion": tr(
        "Grey cells are right and red cells are mistakes, shaded by their share of the true class."
    ),
    "models": tr(
        "Each bar is the range that the data leaves open; the paired test decides between models."
    ),
    "differences": tr(
        "The further a bar is from the line at 0, the clearer the difference. The markers allow "
        "for the number of pairs tested, and the bars do not."
    ),
    "ranks": tr("Further left is better, and this data cannot tell apart models that a bar joins."),
    "slices": tr("A bar far from the dashed overall value marks a slice that differs."),
    "weak-slices": tr("The longer the line from the ring to the dot, the worse the slice."),
    "gaps": tr(
        "A bar that stops short of 0 marks a gap that picking the extremes does not explain."
    ),
    "drift": tr("The dashed line is the trend, and a ring marks the worst period of a sure fall."),
    "psi": tr(
        "By the rule of thumb, over 0.1 is some shift and over 0.25 a large one. Periods of under"
        " 500 rows can get there by chance."
    ),
}
KINDS = tuple(_READINGS)
_MINOR = ("thresholds", "reliability", "risk-coverage", "gain", "lift", "det", "net-benefit")
_PAGE_MINOR, _PAGE_MATRIX = (3.7, 3.6), (5.2, 4.9)
_TITLES = {
    "roc": tr("ROC curve"),
    "pr": tr("Precision and recall"),
    "distributions": tr("Scores of the two classes"),
    "thresholds": tr("Metrics by threshold"),
    "det": tr("Error trade-off (DET)"),
    "gain": tr("Gain"),
    "lift": tr("Lift"),
    "reliability": tr("Calibration curve"),
    "net-benefit": tr("Decision curve"),
    "risk-coverage": tr("Risk and coverage"),
    "confusion": tr("Confusion matrix"),
    "models": tr("Models"),
    "differences": tr("Differences"),
    "ranks": tr("Mean ranks"),
    "slices": tr("Slices"),
    "weak-slices": tr("Weak slices"),
    "gaps": tr("Gaps"),
    "drift": tr("Drift"),
    "psi": tr("Population stability"),
}


class Exhibit(NamedTuple):
    """A figure that has yet to be drawn. `of` is its model or slicing column, if it has one."""

    kind: str
    of: str | None
    size: tuple[float, float]
    draw: Callable[..., Any]

    @property
    def title(self) -> str:
        """Its heading."""
        return labelled(_TITLES[self.kind], self.of) if self.of else _TITLES[self.kind]

    @property
    def reading(self) -> str:
        """How to read it."""
        return _READINGS[self.kind]

    @property
    def wide(self) -> bool:
        """Whether its names would be too small to read in one of the page's two columns."""
        return self.kind == "ranks" and self.size[0] > 6

    def on(self, figure: Figure) -> Any:
        """Draw it on a figure, and give the Axes."""
        figure.set_size_inches(self.size)
        figure.set_layout_engine("constrained")
        return self.draw(ax=figure.add_subplot())


def _shows_each_model(report: Any) -> bool:
    """Whether curves and matrices are drawn. Means have none, and many models' are a tangle."""
    if not isinstance(report, ComparisonData):
        return True
    return report.over is None and len(report.models) <= forest.MOST_SERIES


def scored(report: Any) -> list[Series | Classes]:
    """The report's models that have scores, if their curves are to be drawn."""
    has_scores = any(model.scored for model in schema_of(report).models.values())
    return gather(report) if has_scores and _shows_each_model(report) else []


def exhibits(report: Any, found: list[Series | Classes], for_page: bool = False) -> list[Exhibit]:
    """Every figure that says something of this report. `found` is `scored(report)`."""
    shown, several = list[Exhibit](), len(report.models) > 1
    singles = [one for one in found if isinstance(one, Series)]

    def add(
        kind: str,
        function: Callable[..., Any],
        source: Any,
        of: str | None = None,
        size: Any = style.SIZE,
        **options: Any,
    ) -> None:
        size = _PAGE_MINOR if for_page and kind in _MINOR and singles else size
        shown.append(
            Exhibit(
                kind,
                of or None,
                size,
                functools.partial(function, source, lang=report.lang, **options),
            )
        )

    has_curves = bool(found) and all(all(one.curve.total) for one in singles)
    groups = ([(found, "")] if has_curves else []) + [
        ([one], one.name) for one in found if len(found) > 1 and not singles
    ]
    for group, name in groups:
        add("roc", curves.roc, group, name, curves.figure_size(group))
        add("pr", curves.pr, group, name, curves.figure_size(group))
    for one in singles:
        add("distributions", scores.distributions, [one], one.name)
    for one in singles:
        add("thresholds", scores.thresholds, [one], one.name)
    detailed = report.models if _shows_each_model(report) else {}
    calibrated = [
        name
        for name, model in detailed.items()
        if float(model.metrics.get("calibration_error", "nan")) >= 0
    ]
    if calibrated:
        add("reliability", risks.reliability, report)
    if any(float(model.metrics.get("aurc", "nan")) >= 0 for model in detailed.values()):
        add("risk-coverage", selective.risk_coverage, report)
    if singles and has_curves:
        for kind, function in (
            ("gain", tradeoffs.gain),
            ("lift", tradeoffs.lift),
            ("det", tradeoffs.det),
        ):
            add(kind, function, singles)
        if forecasts := [
            one for one in singles if (one.name or next(iter(report.models))) in calibrated
        ]:
            add("net-benefit", risks.net_benefit, forecasts)
    size = matrix.matrix_size(len(report.labels))
    if for_page:  # A page shrinks a figure to its column, and the text with it.
        size = _PAGE_MATRIX if len(report.labels) > 4 else (4.8, 3.6)
    for name in detailed:
        add(
            "confusion",
            matrix.confusion,
            report,
            name if several else "",
            size,
            model=name,
            max_classes=12 if for_page else 100,
        )
    series, legend = len(report.models), 0.0
    if isinstance(report, ComparisonData):
        series = min(series, forest.MOST_SERIES)
        legend = 0.2 * series  # Files' names are often too long to share a line of the legend.
        if report.comparisons:
            size = comparisons.differences_size(report)
            add("differences", comparisons.differences, report, None, size)
        if report.ranks and report.ranks[0].datasets:
            size = comparisons.critical_difference_size(report)
            add("ranks", comparisons.critical_difference, report, None, size)
    if several:
        add("models", forest.intervals, report, None, forest.forest_size(len(report.models)))
    for by in dict.fromkeys(part.by for part in report.slices):
        across, down = forest.forest_size(sum(part.by == by for part in report.slices), series)
        add("slices", forest.intervals, report, by, (across, down + legend), by=by)
    if report.weak_slices:
        add("weak-slices", weak.weak_slices, report, None, weak.weak_slices_size(report))
    if not detailed:
        return shown
    models = [*report.models][: forest.MOST_SERIES]
    for by, count in Counter(gap.by for gap in shown_gaps(report) if gap.model in models).items():
        add("gaps", slices.gaps, report, by, slices.gaps_size(count), by=by)
    for by in dict.fromkeys(trend.by for trend in report.trends):
        for metric in slices.drifting_metrics(report, by, models):
            add("drift", slices.drift, report, by, slices.DRIFT_SIZE, by=by, metric=metric)
        if report.task != "multilabel":
            add("psi", slices.drift, report, by, slices.DRIFT_SIZE, by=by, metric="psi")
    return shown


@contextlib.contextmanager
def own_settings(**settings: Any) -> Iterator[None]:
    """Matplotlib's defaults while our own files are drawn, whatever the user's style is."""
    fixed = {"svg.hashsalt": "rocsolid", "pdf.fonttype": 42} | settings
    with matplotlib.style.context(["default", fixed]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|constrained_layout not applied")
        yield


def save_all(report: Any, folder: str, extension: str, kinds: Sequence[str] = ()) -> list[str]:
    """Write the figures of some `kinds`, or all, into a folder, and give their paths."""
    with in_language(report.lang):
        found = exhibits(report, scored(report))
    there = [*dict.fromkeys(one.kind for one in found)]
    if lacking := [kind for kind in kinds if kind not in there]:
        raise InputError(
            f"This report has no figure {listed(lacking)}. In {option('figures')}, name some of "
            f"{listed(there, len(KINDS))}."
        )
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another."
        ) from None
    stems: list[str] = []
    with own_settings(), in_language(report.lang):
        for exhibit in (one for one in found if not kinds or one.kind in kinds):
            stem = exhibit.kind + (
                "-" + re.sub(r"\W+", "-", exhibit.of).strip("-")[:50] if exhibit.of else ""
            )
            stems.append(
                f"{stem}-{len(stems)}" if stem.casefold() in map(str.casefold, stems) else stem
            )
            exhibit.on(figure := Figure())
            with replacing(os.path.join(folder, f"{stems[-1]}.{extension}")) as file:
                undated: Any = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(extension)
                figure.savefig(file, format=extension, dpi=300, metadata=undated)
    return [os.path.join(folder, f"{stem}.{extension}") for stem in stems]

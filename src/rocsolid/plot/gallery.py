"""The figures that suit a report, each with a sentence on how to read it."""

import contextlib
import functools
import os
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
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
from rocsolid.plot.lettering import letter
from rocsolid.plot.series import Classes, Series, evaluation_of, gather, schema_of
from rocsolid.results.errors import InputError, listed, option
from rocsolid.results.estimate import Estimate
from rocsolid.results.files import replacing
from rocsolid.results.language import current_language, in_language, labelled, tr
from rocsolid.results.leaderboard import ComparisonData
from rocsolid.results.report import shown_gaps

_READINGS = {
    "roc": tr("Nearer the top left is better, and the diagonal is guessing."),
    "pr": tr("Nearer the top right is better, and the grey dashes are the precision of guessing."),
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
        "On the diagonal a probability means what it says; below it, it is too high."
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
# A page sets the legends itself, and scales a figure to its column, so a small one has large text.
_PAGE_WIDTH, _PAGE_CURVE, _PAGE_SERIES = 3.9, 3.6, 2.9
_SPARE_WIDTH = 1.5  # What the axes of a figure with long names give up, so that it fits a phone.
_OF_ALL_MODELS = ("differences", "ranks", "models", "weak-slices")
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


def shows_each_model(report: Any) -> bool:
    """Whether curves and matrices are drawn. Means have none, and many models' are a tangle."""
    if not isinstance(report, ComparisonData):
        return True
    if report.over is not None or len(report.models) > forest.MOST_SERIES:
        return False
    # One that was asked for only some metrics has drawn no curves, and its rows may be gone.
    answering: Any = report
    is_whole = all(model.classes for model in report.models.values())
    return is_whole or not evaluation_of(answering).source.transient


def scored(report: Any) -> list[Series | Classes]:
    """The report's models that have scores, if their curves are to be drawn."""
    has_scores = any(model.scored for model in schema_of(report).models.values())
    return gather(report) if has_scores and shows_each_model(report) else []


def exhibits(report: Any, found: list[Series | Classes]) -> list[Exhibit]:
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
    detailed = report.models if shows_each_model(report) else {}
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
    for name in detailed:
        add("confusion", matrix.confusion, report, name if several else "", size, model=name)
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


def for_page(report: Any, leaders: Any, found: list[Series | Classes]) -> list[Exhibit]:
    """The same at a page's sizes, with only the `leaders` where each model has a line of its own.

    The page makes tables of the confusion matrices, other than those of multilabel rows.
    """
    overall = [one for one in exhibits(report, []) if one.kind in _OF_ALL_MODELS]
    detailed = [
        one
        for one in exhibits(leaders, found)
        if one.kind not in _OF_ALL_MODELS
        and (one.kind != "confusion" or report.task == "multilabel")
    ]
    return [_at_page_size(one, leaders) for one in (*overall, *detailed)]


def estimates_for_page(estimates: Mapping[str, Estimate], title: str) -> Exhibit:
    """The figure of some models' intervals, for a metric that is known only by its title."""

    def draw(ax: Axes) -> Axes:
        forest.intervals(estimates, ax=ax, lang=current_language())
        level = next(iter(estimates.values())).level
        letter(ax.xaxis.label, style.with_level(title, level) if level else title)
        return ax

    return Exhibit("models", None, (_PAGE_WIDTH, forest.forest_size(len(estimates))[1]), draw)


def _at_page_size(exhibit: Exhibit, report: Any) -> Exhibit:
    kind, (across, down) = exhibit.kind, exhibit.size
    if kind == "confusion":
        size = style.SIZE[0], max(style.SIZE[1], 1.6 + 0.2 * min(len(report.labels), 20))
        draw = functools.partial(exhibit.draw, max_classes=20)
        return exhibit._replace(size=size, draw=draw)
    if kind in ("differences", "weak-slices"):
        size = max(across - _SPARE_WIDTH, _PAGE_WIDTH), down
        return exhibit._replace(size=size, draw=functools.partial(_flush_right, exhibit.draw))
    if kind == "slices":
        rows = sum(part.by == exhibit.of for part in report.slices)
        down = forest.forest_size(rows, len(report.models))[1] - 0.45 * (len(report.models) > 1)
    elif kind in ("drift", "psi", "distributions", "thresholds"):
        down = _PAGE_SERIES
    elif kind not in ("gaps", *_OF_ALL_MODELS):
        down = _PAGE_CURVE
    return exhibit._replace(size=(across if kind in ("gaps", "ranks") else _PAGE_WIDTH, down))


def _flush_right(draw: Callable[..., Axes], ax: Axes) -> Axes:
    """Draw so that a title that is wider than its axis runs under the names, not off the edge."""
    draw(ax=ax).xaxis.label.set(x=1, horizontalalignment="right")
    return ax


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

"""The ROC and the precision-recall curve."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rocsolid.analysis.curves import mean_curve
from rocsolid.plot import style
from rocsolid.plot.lettering import BrowserFigure, name, translating
from rocsolid.plot.series import Classes, Series, gather
from rocsolid.plot.sources import CurveSource, MarkedThreshold
from rocsolid.results.estimate import with_interval
from rocsolid.results.language import Language, labelled, phrases, tr
from rocsolid.results.text import percent
from rocsolid.results.types import Array
from rocsolid.summaries.thresholds import Thresholds

_NAMED_CLASSES = 6
_WEAKEST_NAMED = 4
_GREY_CLASSES, _GREY_ON_A_PAGE = 100, 16
_AREAS = {"roc": "roc_auc", "pr": "average_precision"}
_POINTS = {"roc": ("fpr", "recall"), "pr": ("recall", "precision")}
Entries = list[tuple[Any, str]]


@translating
def roc(
    source: CurveSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    band: bool | None = None,
    lang: Language | None = None,
) -> Axes:
    """The ROC curve, with the diagonal of chance.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        One model with many classes shows each class with the macro and micro curves; several show
        their macro curves.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
    threshold : float, ThresholdChoice, or dict of either by model, optional
        The threshold to mark. A Report has its own.
    band : bool, optional
        Whether to shade the interval band. By default, for one or two models.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sweep = rs.sweep([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    >>> rs.plot.roc(sweep, threshold=0.5).get_ylabel()
    'Recall (sensitivity)'
    """
    found = gather(source, model, threshold)
    ax = style.axes(ax, figure_size(found))
    style.guide(ax, [0, 1], [0, 1])
    entries = _draw(ax, found, "roc", band)
    style.frame(ax, tr("False positive rate (1 − specificity)"), tr("Recall (sensitivity)"), "xy")
    title = tr("ROC AUC [{level} interval]", level=percent(found[0].level))
    style.legend(ax, entries, "lower right", title)
    return ax


@translating
def pr(
    source: CurveSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    band: bool | None = None,
    lang: Language | None = None,
) -> Axes:
    """The precision-recall curve in steps, with the precision of guessing and lines of equal F1.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        One model with many classes shows each class with the macro and micro curves; several show
        their macro curves.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
    threshold : float, ThresholdChoice, or dict of either by model, optional
        The threshold to mark. A Report has its own.
    band : bool, optional
        Whether to shade the interval band. By default, for one or two models.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sweep = rs.sweep([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    >>> rs.plot.pr(sweep, band=False).get_ylabel()
    'Precision'
    """
    found = gather(source, model, threshold)
    ax = style.axes(ax, figure_size(found))
    for f1 in (0.2, 0.4, 0.6, 0.8):
        recall = np.geomspace(f1 / (2 - f1), 1, 40)
        ax.plot(
            recall,
            f1 * recall / (2 * recall - f1),
            color=style.MUTED,
            alpha=0.35,
            linewidth=0.6,
            zorder=1,
        )
        ax.annotate(
            f"F1 {f1}",
            (1.02, f1 / (2 - f1)),
            fontsize=8.5,
            gid=f"{style.UNZOOMED}-{10 * f1:.0f}",
            color=style.MUTED,
            va="center",
            annotation_clip=False,
        )
    entries = _draw(ax, found, "pr", band)
    for share in sorted(
        {
            round((one if isinstance(one, Series) else one.micro).curve.positive_share, 12)
            for one in found
        }
    ):
        entries.append(
            (style.guide(ax, [0, 1], [share] * 2), labelled(tr("guessing"), f"{share:.3g}"))
        )
    style.frame(ax, tr("Recall"), tr("Precision"), "xy")
    best = max(np.nan_to_num(one.estimate("average_precision").value) for one in found)
    where = "lower left" if best > 0.6 else "upper right" if best < 0.3 else None
    title = tr("Average precision [{level} interval]", level=percent(found[0].level))
    style.legend(ax, entries, where, title)
    return ax


def figure_size(found: list[Series | Classes]) -> tuple[float, float]:
    """Room for the axes, and for a legend under them."""
    lines = (
        min(len(found[0].labels), 7) + 2
        if len(found) == 1 and isinstance(found[0], Classes)
        else len(found)
    )
    return style.SIZE[0], style.SIZE[1] + (0.17 * lines if lines > 3 else 0)


def _line(ax: Axes, x: Array, y: Array, curve: str, **look: Any) -> Any:
    if curve == "pr":  # Precision holds back to the recall before, as average precision sums it.
        x, y, look["drawstyle"] = (
            np.append(0, x[x > 0]),
            np.append(y[x > 0][:1], y[x > 0]),
            "steps-pre",
        )
    return ax.plot(x[: len(y)], y, **look)[0]


def _points(some: Thresholds, curve: str) -> tuple[Array, Array]:
    x, y = _POINTS[curve]
    table = some.curve(x, y, origin=curve == "roc")
    return table[x], table[y]


def _entry(title: str, estimate: Callable[..., Any], curve: str) -> str:
    return style.entry(title, with_interval(estimate(_AREAS[curve])))


def _draw(ax: Axes, found: list[Series | Classes], curve: str, band: bool | None) -> Entries:
    if len(found) == 1 and isinstance(found[0], Classes):
        return _draw_classes(ax, found[0], curve, bool(band))
    entries = []
    for one in found:
        look = style.stroke(one.number)
        if isinstance(one, Classes):
            line = _macro(ax, one, curve, **look)
            title = phrases([name(one.name, 16), tr("macro")])
            entries.append((line, _entry(title, one.estimate, curve)))
            continue
        entries.append(
            (
                _line(ax, *_points(one.thin, curve), curve, **look),
                _entry(one.name, one.estimate, curve),
            )
        )
        if alpha := style.band_opacity(band, len(found)):
            _shade(ax, one, curve, look, alpha)
        mark(ax, one, *_POINTS[curve])
    return entries


def _shade(ax: Axes, series: Series, curve: str, look: dict[str, Any], alpha: float) -> None:
    if (table := series.band(curve)) is not None:
        style.shade(ax, table[table.columns[0]], table.low, table.high, look, alpha)


def mark(ax: Axes, series: Series, x: str, y: str, scale: Callable[[Any], Any] = list) -> None:
    """A dot at the chosen threshold. `scale` takes the two metrics to the axes' units."""
    if series.matrix is not None:
        ax.plot(
            *scale([series.matrix.metric(metric) for metric in (x, y)]),
            "o",
            color=style.stroke(series.number)["color"],
            markeredgecolor=style.ink(),
            markersize=7,
            zorder=5,
            clip_on=scale is not list,
            gid=f"{style.CHOSEN}-{series.number}",
        )


def _macro(ax: Axes, classes: Classes, curve: str, **look: Any) -> Any:
    members = [member.thin for member in classes.members]
    x, y = mean_curve(members, curve) if members else np.empty((2, 0))
    return _line(ax, x, y, curve, **look)


def _draw_classes(ax: Axes, classes: Classes, curve: str, band: bool) -> Entries:
    members, entries = classes.members, Entries()
    shown = members if len(members) <= _NAMED_CLASSES else members[:_WEAKEST_NAMED]
    others = members[len(shown) :]
    for number, member in enumerate(shown):
        look = member.stroke(number)
        entries.append(
            (
                _line(ax, *_points(member.thin, curve), curve, **look),
                _entry(member.name, member.estimate, curve),
            )
        )
        if band:
            _shade(ax, member, curve, look, 0.1)
    most = _GREY_ON_A_PAGE if isinstance(ax.figure, BrowserFigure) else _GREY_CLASSES
    for number, member in enumerate(others[:: -(-len(others) // most) or 1]):
        look = {
            "color": style.MUTED,
            "alpha": 0.5 if len(others) < 20 else 0.18,
            "linewidth": 0.6,
            "zorder": 1.6,
            "gid": f"{style.SERIES}-others",
        }
        line = _line(ax, *_points(member.thin, curve), curve, **look)
        if not number:
            entries.append((line, tr("{n:,} stronger classes", n=len(others))))
    macro = _macro(ax, classes, curve, color=style.ink(), linewidth=2.0, gid=f"{style.SERIES}-mean")
    micro = _line(
        ax,
        *_points(classes.micro.thin, curve),
        curve,
        color=style.ink(),
        linewidth=1.4,
        linestyle=":",
        gid=f"{style.SERIES}-mean",
    )
    averages = [
        (macro, _entry(tr("macro"), classes.estimate, curve)),
        (micro, _entry(tr("micro"), classes.micro.estimate, curve)),
    ]
    return averages + entries

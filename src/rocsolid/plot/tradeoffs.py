"""The DET, gain and lift curves."""

from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rocsolid.plot import style
from rocsolid.plot.curves import Entries, mark
from rocsolid.plot.lettering import name, translating
from rocsolid.plot.series import flattened, gather
from rocsolid.plot.sources import CurveSource, MarkedThreshold
from rocsolid.results.language import Language, tr
from rocsolid.results.text import percent


@translating
def det(
    source: CurveSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    lang: Language | None = None,
) -> Axes:
    """The two error rates on normal-deviate axes, which spread out the small ones.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        Of one model with many classes, the six weakest are shown.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
    threshold : float, ThresholdChoice, or dict of either by model, optional
        The threshold to mark. A Report has its own.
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
    >>> rs.plot.det(sweep).get_ylabel()
    'False negative rate'
    """
    found = flattened(gather(source, model, threshold))
    ax = style.axes(ax)
    entries = []
    normal, least = NormalDist(), 0.01
    deviate = np.vectorize(
        lambda p: normal.inv_cdf(min(max(p, 1e-12), 1 - 1e-12)) if p == p else p, [float]
    )
    for number, series in enumerate(found):
        table = series.thin.curve("fpr", "fnr")
        (line,) = ax.plot(deviate(table.fpr), deviate(table.fnr), **series.stroke(number))
        entries += [(line, name(series.name))] if series.name else []
        least = min(least, table.fpr[(table.fpr > 0) & (table.fnr < 0.8)].min(initial=1))
        mark(ax, series, "fpr", "fnr", deviate)
    ticks = [t for t in (1e-5, 1e-3, 0.01, 0.05, 0.2, 0.5, 0.8) if t >= least / 3]
    ends = deviate([max(min(least, ticks[0]), 1e-6) * 0.7, 0.9])
    style.guide(ax, [-5, 5], [5, -5])
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(deviate(ticks), [percent(tick) for tick in ticks])
    ax.set(xlim=ends, ylim=ends)
    style.frame(ax, tr("False positive rate"), tr("False negative rate"))
    style.legend(ax, entries, "upper right")
    return ax


def _against_flagged(
    source: Any, ax: Axes | None, model: str | None, threshold: Any, metric: str
) -> tuple[Axes, Entries]:
    found = flattened(gather(source, model, threshold))
    ax = style.axes(ax)
    entries = Entries()
    for number, series in enumerate(found):
        table = series.thin.curve("flagged", "gain", "lift")
        (line,) = ax.plot(table.flagged, table[metric], **series.stroke(number))
        entries += [(line, name(series.name))] if series.name else []
        mark(ax, series, "flagged", metric)
    return ax, [
        *entries,
        (style.guide(ax, [0, 1], [0, 1] if metric == "gain" else [1, 1]), tr("guessing")),
    ]


@translating
def gain(
    source: CurveSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    lang: Language | None = None,
) -> Axes:
    """The share of positives found against the share of rows flagged.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        Of one model with many classes, the six weakest are shown.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
    threshold : float, ThresholdChoice, or dict of either by model, optional
        The threshold to mark. A Report has its own.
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
    >>> rs.plot.gain(sweep).get_ylabel()
    'Share of positives found'
    """
    ax, entries = _against_flagged(source, ax, model, threshold, "gain")
    style.frame(ax, tr("Share of rows flagged"), tr("Share of positives found"), "xy")
    style.legend(ax, entries, "lower right")
    return ax


@translating
def lift(
    source: CurveSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    lang: Language | None = None,
) -> Axes:
    """Precision over prevalence, against the share of rows flagged.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        Of one model with many classes, the six weakest are shown.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
    threshold : float, ThresholdChoice, or dict of either by model, optional
        The threshold to mark. A Report has its own.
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
    >>> rs.plot.lift(sweep).get_ylabel()
    'Lift over guessing'
    """
    ax, entries = _against_flagged(source, ax, model, threshold, "lift")
    style.frame(ax, tr("Share of rows flagged"), tr("Lift over guessing"), "x")
    ax.set_ylim(bottom=0)
    style.legend(ax, entries, "upper right")
    return ax

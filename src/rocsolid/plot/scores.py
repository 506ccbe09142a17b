"""The figures that have the score itself along the bottom."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rocsolid.analysis.curves import class_histograms, score_range
from rocsolid.plot import style
from rocsolid.plot.lettering import name, translating
from rocsolid.plot.series import Series, single
from rocsolid.plot.sources import MarkedThreshold, ScoreSource
from rocsolid.results.expressions import parse_expression
from rocsolid.results.language import Language, tr
from rocsolid.summaries.counted import count_measure


def _threshold_line(ax: Axes, series: Series) -> list[tuple[Any, str]]:
    if series.threshold is None:
        return []
    place = float(np.clip(float(series.threshold), *ax.get_xlim()))
    line = ax.axvline(place, color=style.ink(), linewidth=1.2, zorder=4, gid=f"{style.CHOSEN}-line")
    return [(line, tr("threshold"))]


def _metric_stroke(series: Series, number: int) -> dict[str, Any]:
    """Metrics differ in dashes, and take no colour that stands for another model."""
    colours = style.stroke(series.number)["color"], style.ink(), style.MUTED
    return style.stroke(number) | {"color": colours[number % len(colours)], "gid": None}


def _score_title(series: Series) -> str:
    return tr("Score of {model}", model=name(series.name, 36)) if series.name else tr("Score")


@translating
def distributions(
    source: ScoreSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    lang: Language | None = None,
) -> Axes:
    """Each class's scores, as shares of that class, with the threshold.

    Parameters
    ----------
    source : Report, Sweep, or dict of Sweeps by name
        One score for each row. Of several models, name one with `model`.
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
    >>> rs.plot.distributions(sweep, threshold=0.5).get_ylabel()
    'Share of the class'
    """
    series, ax = single(source, model, threshold), style.axes(ax)
    edges, positive, negative = class_histograms(series.curve)
    entries = []
    for number, (shares, label) in enumerate(zip((negative, positive), series.labels, strict=True)):
        look: dict[str, Any] = style.class_stroke(number, number) | {"gid": None}
        area = ax.stairs(shares, edges, fill=True, color=look["color"], alpha=0.25, linewidth=0)
        entries.append(
            ((area, ax.stairs(shares, edges, **look)), tr("truly {label}", label=name(label, 20)))
        )
    margin = 0.015 * (edges[-1] - edges[0])
    ax.set(
        xlim=(edges[0] - margin, edges[-1] + margin),
        ylim=(0, 1.08 * max(positive.max(), negative.max())),
    )
    style.frame(ax, _score_title(series), tr("Share of the class"))
    style.legend(ax, entries + _threshold_line(ax, series), None)
    return ax


@translating
def thresholds(
    source: ScoreSource,
    *,
    metrics: Sequence[str] = ("precision", "recall", "specificity", "f1"),
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
    lang: Language | None = None,
) -> Axes:
    """Count metrics against the threshold.

    Parameters
    ----------
    source : Report, Sweep, or dict of Sweeps by name
        One score for each row. Of several models, name one with `model`.
    metrics : sequence of str
        Such as "mcc" or "fbeta(beta=2)". By default precision, recall, specificity and F1.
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
    >>> rs.plot.thresholds(sweep, metrics=["f1", "mcc"]).get_xlabel()
    'Threshold'
    """
    metrics = [metrics] if isinstance(metrics, str) else metrics
    measures = [count_measure(parse_expression(metric)) for metric in metrics]
    series, ax = single(source, model, threshold), style.axes(ax)
    table = series.thin.table(*metrics)
    low, high = score_range(series.curve)
    scores = table.threshold.astype(np.float64).clip(2 * low - high, 2 * high - low)
    entries = [
        (
            ax.plot(
                scores, table[metric], drawstyle="steps-post", **_metric_stroke(series, number)
            )[0],
            one.title,
        )
        for number, (metric, one) in enumerate(zip(metrics, measures, strict=True))
    ]
    ax.set_xlim(low - 0.015 * (high - low), high + 0.015 * (high - low))
    unit = all((one.metric.low, one.metric.high) == (0, 1) for one in measures)
    style.frame(
        ax,
        tr("Threshold on {model}", model=name(series.name, 36)) if series.name else tr("Threshold"),
        tr("Value"),
        "y" if unit else "",
    )
    style.legend(ax, entries + _threshold_line(ax, series), None)
    return ax

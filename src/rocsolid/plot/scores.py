"""The figures that have the score itself along the bottom."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rocsolid.analysis.calibration import Calibration, calibration, reliability_table
from rocsolid.analysis.curves import class_histograms, score_range
from rocsolid.measures.calibration_error import BINS
from rocsolid.measures.probabilities import EVEN_EDGES
from rocsolid.plot import style
from rocsolid.plot.lettering import name
from rocsolid.plot.series import (
    Evaluated,
    Series,
    evaluation_of,
    flattened,
    gather,
    model_names,
    single,
)
from rocsolid.plot.sources import CurveSource, MarkedThreshold, ReliabilitySource, ScoreSource
from rocsolid.results.errors import InputError
from rocsolid.results.estimate import with_interval
from rocsolid.results.expressions import parse_expression
from rocsolid.results.table import Table
from rocsolid.results.text import decimal
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.counted import count_measure
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep


def _threshold_line(ax: Axes, series: Series) -> list[tuple[Any, str]]:
    if series.threshold is None:
        return []
    place = float(np.clip(float(series.threshold), *ax.get_xlim()))
    line = ax.axvline(place, color=style.ink(), linewidth=1.2, zorder=4, gid=f"{style.CHOSEN}-line")
    return [(line, "threshold")]


def _score_title(series: Series) -> str:
    return f"Score of {name(series.name, 36)}" if series.name else "Score"


def distributions(
    source: ScoreSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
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
        look = style.stroke(number, 1.3)
        area = ax.stairs(shares, edges, fill=True, color=look["color"], alpha=0.25, linewidth=0)
        entries.append(((area, ax.stairs(shares, edges, **look)), f"truly {name(label, 20)}"))
    margin = 0.015 * (edges[-1] - edges[0])
    ax.set(
        xlim=(edges[0] - margin, edges[-1] + margin),
        ylim=(0, 1.08 * max(positive.max(), negative.max())),
    )
    style.frame(ax, _score_title(series), "Share of the class")
    style.legend(ax, entries + _threshold_line(ax, series), None)
    return ax


def thresholds(
    source: ScoreSource,
    *,
    metrics: Sequence[str] = ("precision", "recall", "specificity", "f1"),
    ax: Axes | None = None,
    model: str | None = None,
    threshold: MarkedThreshold | None = None,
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
            ax.plot(scores, table[metric], drawstyle="steps-post", **style.stroke(number))[0],
            one.title,
        )
        for number, (metric, one) in enumerate(zip(metrics, measures, strict=True))
    ]
    ax.set_xlim(low - 0.015 * (high - low), high + 0.015 * (high - low))
    unit = all((one.metric.low, one.metric.high) == (0, 1) for one in measures)
    style.frame(
        ax,
        f"Threshold on {name(series.name, 36)}" if series.name else "Threshold",
        "Value",
        "y" if unit else "",
    )
    style.legend(ax, entries + _threshold_line(ax, series), None)
    return ax


def _reliability_curves(
    source: Any, model: str | None
) -> dict[str, tuple[Table, Table | None, str]]:
    if isinstance(source, Evaluated):
        evaluation = evaluation_of(source)
        tables = {
            one: reliability_table(
                EVEN_EDGES, evaluation.get(BINS, one), evaluation.schema.prevalence
            )
            for one in model_names(source, model)
            if "calibration_error" in source.models[one].metrics
        }
        if not tables:
            raise InputError("A reliability curve needs probabilities, and the report has none.")
        errors = {one: with_interval(source.get("calibration_error", model=one)) for one in tables}
        return {
            one if len(source.models) > 1 else "": (table, None, errors[one])
            for one, table in tables.items()
        }
    found: dict[str, tuple[Table, Table | None, str]] = {}
    for key, one in (source if isinstance(source, Mapping) else {"": source}).items():
        if isinstance(one, ClassSweeps):
            rows = state_of(one).rows
            weight, classes = rows.weights.values, range(len(one))
            one = calibration(rows.truth, rows.scores.values, labels=classes, sample_weight=weight)
        elif isinstance(one, Sweep):
            one = calibration(one)
        if not isinstance(one, Calibration):
            raise InputError(
                f"Cannot draw a {type(one).__name__}. Give a Calibration, a Sweep or a Report."
            )
        found[str(key)] = one.reliability, one.isotonic, decimal(one.calibration_error)
    return found


def reliability(
    source: ReliabilitySource, *, ax: Axes | None = None, model: str | None = None
) -> Axes:
    """How often things happen against the probability that they were given.

    A dot's area follows its bin's weight. A single summary also shows its isotonic fit.

    Parameters
    ----------
    source : Report, Calibration, Sweep, ClassSweeps, or dict of any of the last three by name
        Its scores must be probabilities.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sweep = rs.sweep([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    >>> rs.plot.reliability(sweep).get_ylabel()
    'Observed share'
    """
    found = _reliability_curves(source, model)
    ax = style.axes(ax)
    entries = []
    style.guide(ax, [0, 1], [0, 1])
    for number, (title, (bins, isotonic, error)) in enumerate(found.items()):
        look = style.stroke(number, 1.2)
        entries.append(
            (ax.plot(bins.predicted, bins.observed, **look)[0], style.entry(title, error))
        )
        sizes = 8 + 130 * bins.weight / bins.weight.max()
        ax.scatter(
            bins.predicted,
            bins.observed,
            sizes,
            color=look["color"],
            alpha=0.75,
            linewidth=0,
            zorder=3,
            clip_on=False,
        )
        if isotonic is not None and len(found) == 1:
            x = np.c_[isotonic.low, isotonic.high].ravel()
            y = isotonic.observed.repeat(2)
            entries.append((ax.plot(x, y, color=style.COLOURS[1], linewidth=1)[0], "isotonic fit"))
    style.frame(ax, "Predicted probability", "Observed share", "xy")
    style.legend(ax, entries, "upper left" if len(found) == 1 else None, "Calibration error")
    return ax


def net_benefit(source: CurveSource, *, ax: Axes | None = None, model: str | None = None) -> Axes:
    """A decision curve: the net benefit of acting on the model, against treating all or none.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        Its scores must be probabilities. Of many classes, the six weakest are shown.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> sweep = rs.sweep([0, 1, 0, 1], [0.2, 0.3, 0.6, 0.9])
    >>> rs.plot.net_benefit(sweep).get_ylabel()
    'Net benefit'
    """
    found = flattened(gather(source, model))
    tables = [series.curve.net_benefit() for series in found]
    ax = style.axes(ax)
    entries = []
    for number, (series, table) in enumerate(zip(found, tables, strict=True)):
        entries.append(
            (
                ax.plot(table.risk, table.net_benefit, **style.stroke(number))[0],
                name(series.name) or "model",
            )
        )
    everyone = {
        round(s.curve.positive_share, 12): table for s, table in zip(found, tables, strict=True)
    }
    guides = [style.guide(ax, table.risk, table.treat_all) for table in everyone.values()]
    entries += [(line, "treat all") for line in guides[:1]]
    entries.append((ax.axhline(0, color=style.MUTED, linewidth=1), "treat none"))
    top = max(everyone, default=0) or 1
    ax.set_ylim(-0.15 * top, 1.08 * top)
    style.frame(ax, "Risk at which treatment is worth it", "Net benefit", "x")
    style.legend(ax, entries, None)
    return ax

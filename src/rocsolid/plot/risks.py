"""The figures that read scores as risks: the calibration curve and the decision curve."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rocsolid.analysis.calibration import Calibration, calibration, reliability_table
from rocsolid.analysis.smooth_calibration import Clustered, smooth_curve
from rocsolid.evaluation.decision_curve import decision_curve
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.measures.calibration_error import BINS
from rocsolid.measures.calibration_line import LineSums
from rocsolid.measures.probabilities import EVEN_EDGES
from rocsolid.plot import style
from rocsolid.plot.lettering import name, translating
from rocsolid.plot.series import (
    Evaluated,
    colour_number,
    evaluation_of,
    flattened,
    gather,
    model_names,
    places_of,
)
from rocsolid.plot.sources import CurveSource, ReliabilitySource
from rocsolid.results.errors import InputError
from rocsolid.results.estimate import with_interval
from rocsolid.results.language import Language, tr
from rocsolid.results.table import Table
from rocsolid.results.text import decimal
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.summary import state_of
from rocsolid.summaries.sweep import Sweep


class _Curves(NamedTuple):
    """One model's calibration, and its error as text."""

    bins: Table
    smooth: Table | None
    isotonic: Table | None
    error: str
    number: int = 0

    @property
    def greatest(self) -> float:
        """The greatest probability to show. A bin of few rows and few positives may lie beyond."""
        bins, line = self.bins, self.smooth or self.bins
        sizes = np.array([bins.weight, bins.weight * bins.observed])
        large = (sizes > 0.02 * sizes.sum(axis=1, keepdims=True)).any(axis=0)
        return float(
            np.r_[
                line.predicted, line.observed, bins.predicted[large], bins.observed[large], 0
            ].max()
        )


def _smooth(evaluation: Evaluation, model: str) -> Table | None:
    """The curve of a single score. With clusters, its band needs the rows."""
    schema = evaluation.schema
    if schema.positive is None or not schema.models[model].probabilities:
        return None
    if evaluation.plan.add(LineSums(), [model]) or not (
        logits := evaluation.get(LineSums(), model).logits
    ):
        return None
    rows = evaluation.source.sweep(model, None) if schema.clustered else None
    level = None if schema.clustered and rows is None else evaluation.options.level
    return smooth_curve(logits, level, schema.prevalence, Clustered.of(rows) if rows else None)


def _of_report(report: Evaluated, model: str | None) -> dict[str, _Curves]:
    evaluation, names = evaluation_of(report), model_names(report, model)
    found = {
        one if len(report.models) > 1 else "": _Curves(
            reliability_table(EVEN_EDGES, evaluation.get(BINS, one), evaluation.schema.prevalence),
            _smooth(evaluation, one),
            None,
            with_interval(report.get("calibration_error", model=one)),
            colour_number(report, one, names),
        )
        for one in names
        if float(report.models[one].metrics.get("calibration_error", "nan")) >= 0
    }
    if not found:
        raise InputError("A reliability curve needs probabilities, and the report has none.")
    return found


def _of_summary(summary: Any) -> _Curves:
    if isinstance(summary, ClassSweeps):
        rows = state_of(summary).rows
        weight, classes = rows.weights.values, range(len(summary))
        one = calibration(rows.truth, rows.scores.values, labels=classes, sample_weight=weight)
        return _Curves(one.reliability, None, one.isotonic, decimal(one.calibration_error))
    one = calibration(summary) if isinstance(summary, Sweep) else summary
    if not isinstance(one, Calibration):
        raise InputError(
            f"Cannot draw a {type(one).__name__}. Give a Calibration, a Sweep or a Report."
        )
    return _Curves(
        one.reliability, one.smooth_curve(), one.isotonic, decimal(one.calibration_error)
    )


def _reach(greatest: float) -> tuple[float, float]:
    """The limits of an axis of probabilities. Small risks would be lost on the whole of it."""
    end = 1.1 * greatest if 0 < greatest < 0.5 else 1
    return -0.015 * end, 1.015 * end


@translating
def reliability(
    source: ReliabilitySource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    band: bool | None = None,
    lang: Language | None = None,
) -> Axes:
    """How often things happen against the probability that they were given.

    The line is the smooth calibration curve, or where there is none joins the bins. A dot's area
    follows its bin's weight. A single summary also shows its isotonic fit.

    Parameters
    ----------
    source : Report, Calibration, Sweep, ClassSweeps, or dict of any of the last three by name
        Its scores must be probabilities.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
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
    >>> rs.plot.reliability(sweep).get_ylabel()
    'Observed share'
    """
    if isinstance(source, Evaluated):
        found = _of_report(source, model)
    elif isinstance(source, Mapping):
        found = {
            str(key): _of_summary(source[key])._replace(number=number)
            for key, number in places_of(source, model).items()
        }
    else:
        found = {"": _of_summary(source)}
    ax, entries = style.axes(ax), []
    limits = _reach(max((one.greatest for one in found.values()), default=1))
    style.guide(ax, [0, 1], [0, 1])
    for title, (bins, smooth, isotonic, error, number) in found.items():
        look, line = style.stroke(number, 1.7 if smooth else 1.2), smooth or bins
        colour = look["color"]
        entries.append(
            (ax.plot(line.predicted, line.observed, **look)[0], style.entry(title, error))
        )
        if smooth and (alpha := style.band_opacity(band, len(found))):
            style.shade(ax, smooth.predicted, smooth.low, smooth.high, look, alpha)
        dots = np.array([bins.predicted, bins.observed, 8 + 130 * bins.weight / bins.weight.max()])
        dots = dots[:, dots[:2].max(axis=0) <= limits[1]]
        ax.scatter(
            *dots, color=colour, alpha=0.75, linewidth=0, zorder=3, clip_on=False, gid=look["gid"]
        )
        if isotonic is not None and len(found) == 1:
            x = np.c_[isotonic.low, isotonic.high].ravel()
            y = isotonic.observed.repeat(2)
            entries.append((ax.plot(x, y, color=style.ink(), linewidth=1)[0], tr("isotonic fit")))
    style.frame(ax, tr("Predicted probability"), tr("Observed share"))
    ax.set(xlim=limits, ylim=limits)
    style.legend(ax, entries, "best" if len(found) == 1 else None, tr("Calibration error"))
    return ax


@translating
def net_benefit(
    source: CurveSource,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    band: bool | None = None,
    lang: Language | None = None,
) -> Axes:
    """A decision curve: the net benefit of acting on the model, against treating all or none.

    Parameters
    ----------
    source : Report, Sweep, ClassSweeps, or dict of either summary by name
        Its scores must be probabilities. Of many classes, the six weakest are shown.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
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
    >>> rs.plot.net_benefit(sweep).get_ylabel()
    'Net benefit'
    """
    found = flattened(gather(source, model))
    tables = [series.curve.net_benefit() for series in found]
    ax, entries, alpha = style.axes(ax), [], style.band_opacity(band, len(found))
    everyone: dict[float, Table] = {}  # Treating all earns the same wherever the prevalence is.
    for number, (series, table) in enumerate(zip(found, tables, strict=True)):
        look = series.stroke(number)
        entries.append(
            (ax.plot(table.risk, table.net_benefit, **look)[0], name(series.name) or tr("model"))
        )
        if alpha and (rows := series.band_rows()) is not None:
            table = decision_curve(rows, level=series.level)
            style.shade(ax, table.risk, table.low, table.high, look, alpha)
        everyone[round(series.curve.positive_share, 12)] = table
    for number, table in enumerate(everyone.values()):
        line = style.guide(ax, table.risk, table.treat_all)
        entries += [] if number else [(line, tr("treat all"))]
        if "treat_all_low" in table.columns:
            ends = table.risk, table.treat_all_low, table.treat_all_high
            ax.fill_between(*ends, color=style.MUTED, alpha=0.12, linewidth=0)
    entries.append((ax.axhline(0, color=style.MUTED, linewidth=1), tr("treat none")))
    top = max(everyone, default=0) or 1
    greatest = max([0.05, *everyone, *(float(series.curve.scores[0]) for series in found)])
    ax.set(xlim=_reach(greatest), ylim=(-0.15 * top, 1.15 * top))
    style.frame(ax, tr("Risk at which treatment is worth it"), tr("Net benefit"))
    style.legend(ax, entries, None)
    return ax

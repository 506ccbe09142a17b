"""The risk-coverage curve."""

import numpy as np
from matplotlib.axes import Axes

from rocsolid.evaluation.risk_coverage import risk_coverage as curve_of
from rocsolid.plot import style
from rocsolid.plot.lettering import translating
from rocsolid.plot.series import Evaluated, colour_number, evaluation_of, model_names
from rocsolid.results.estimate import with_interval
from rocsolid.results.language import Language, tr

_MOST_POINTS = 1000


@translating
def risk_coverage(
    report: Evaluated,
    *,
    ax: Axes | None = None,
    model: str | None = None,
    lang: Language | None = None,
) -> Axes:
    """The error rate among a model's surest answers, against the share of the rows that they are.

    Parameters
    ----------
    report : Report
        Its models must have confidences or probabilities.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show. By default, those whose area is in the report, or else all.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    matplotlib.axes.Axes
        The axes drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> report = rs.evaluate([0, 1, 1], y_pred=[0, 1, 0], confidence=[0.9, 0.8, 0.6])
    >>> risk_coverage(report).get_ylabel()
    'Error rate among them'
    """
    names = model_names(report, model)
    names = [one for one in names if "aurc" in report.models[one].metrics] or names
    curves = {one: curve_of(evaluation_of(report), one) for one in names}
    ax, entries = style.axes(ax), []
    for one, curve in curves.items():
        some = np.unique(np.linspace(0, len(curve) - 1, min(len(curve), _MOST_POINTS)).astype(int))
        coverage, risk = curve.coverage[some], curve.risk[some]
        stroke = style.stroke(colour_number(report, one, names))
        (line,) = ax.step(np.r_[0 * coverage[:1], coverage], np.r_[risk[:1], risk], **stroke)
        ax.plot(coverage[-1:], risk[-1:], "o", color=stroke["color"], markersize=4)
        area = tr("area {value}", value=with_interval(report.get("aurc", model=one)))
        entries.append((line, style.entry(one if len(report.models) > 1 else "", area)))
    style.frame(
        ax, tr("Coverage: share of rows answered, surest first"), tr("Error rate among them"), "x"
    )
    top = 1.25 * ax.get_ylim()[1]
    ax.set_ylim(-0.015 * top, min(top, 1.015))
    style.legend(ax, entries, "upper left")
    return ax

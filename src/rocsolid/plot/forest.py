"""One metric with its interval, for each model or slice."""

import math
from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes

from rocsolid.evaluation.intervals import interval
from rocsolid.measures.registry import find_metric, measure
from rocsolid.plot import style
from rocsolid.plot.lettering import distinct_names, label_ticks, name, translating
from rocsolid.plot.series import Evaluated, colour_number, model_names, places_of, schema_of
from rocsolid.plot.sources import IntervalSource
from rocsolid.results.errors import InputError
from rocsolid.results.estimate import Estimate
from rocsolid.results.expressions import parse_expression
from rocsolid.results.language import Language, tr
from rocsolid.results.leaderboard import ComparisonData
from rocsolid.results.report import ReportData

_MOST_ROWS = 40
MARKERS = "osD^vP"
MOST_SERIES = len(MARKERS)


def forest_size(rows: int, series: int = 1) -> tuple[float, float]:
    """A figure size that gives each interval room."""
    return style.SIZE[0], 1.1 + 0.45 * (series > 1) + min(rows, _MOST_ROWS) * (
        0.16 + 0.08 * min(series, 4)
    )


@translating
def intervals(
    source: IntervalSource,
    metric: str | None = None,
    *,
    by: str | None = None,
    ax: Axes | None = None,
    model: str | None = None,
    lang: Language | None = None,
) -> Axes:
    """A dot and a bar for each model, or with `by` for each slice.

    Parameters
    ----------
    source : Report, or dict by name of Estimates or of summaries
        Of over 40 rows, a report's worst are shown, and a dict's lowest. A comparison shows its
        best models first: up to 40, or 6 with `by`.
    metric : str, optional
        By default a report's headline metric, or its recall by class, and otherwise the ROC AUC.
    by : str, optional
        One of the report's slicing columns, or "class".
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    model : str, optional
        The one model to show.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> report = rs.evaluate(["a", "b", "b", "c"], y_pred=["a", "b", "c", "c"])
    >>> rs.plot.intervals(report, "recall", by="class").get_xlabel()
    'Recall, with 95% interval'
    """
    overall: dict[str, float] = {}
    shown, low_is_good = list[int](), False
    best, names, numbers = "", dict[str, str](), dict[Any, int]()
    if isinstance(source, Evaluated) and isinstance(source, ReportData):
        metric = metric or ("recall" if by == "class" else source.headline)
        models, report = model_names(source, model), source
        low_is_good = find_metric(parse_expression(metric).metric).direction < 0
        if isinstance(source, ComparisonData) and model is None:
            models, best = _leaders(source, metric, MOST_SERIES if by else _MOST_ROWS)
            names = distinct_names(source.models, 24)
        numbers = {one: colour_number(source, one, models) for one in models}
        if by is None:
            columns = {"": {one: report.get(metric, model=one) for one in models}}
        else:
            asker: Any = report
            columns = {one: asker.get(metric, model=one, each=by) for one in models}
            schema = schema_of(source)
            shown = schema.shown(by if by in schema.slices else None)
            overall = (
                {}
                if by == "class"
                else {one: report.get(metric, model=one).value for one in models}
            )
    elif isinstance(source, Mapping) and source and by is None:
        if not all(isinstance(one, Estimate) for one in source.values()):
            metric = metric or "roc_auc"
        numbers = places_of(source, model)
        columns = {
            "": {
                key: one if isinstance(one, Estimate) else interval(one, metric or "")
                for key, one in source.items()
                if key in numbers
            }
        }
    else:
        raise InputError(
            "intervals takes a Report, or without by= a dict of Estimates or of summaries."
        )
    first = next(iter(columns.values()))
    keys = list(first)
    keys = [keys[at] for at in shown] or keys
    if len(keys) > _MOST_ROWS:
        keys = sorted(keys, key=lambda key: _at_best(first[key], low_is_good))[:_MOST_ROWS]
    ax = style.axes(ax, forest_size(len(keys), len(columns)))
    entries = []
    for place, (title, estimates) in enumerate(columns.items()):
        number = numbers[title] if by else 0
        colour = style.stroke(number)["color"] if by else style.ink()
        shift = 0.6 * ((place + 0.5) / len(columns) - 0.5)
        rows = [at + shift for at in range(len(keys))]
        own, gid = [estimates[key] for key in keys], style.stroke(number)["gid"] if by else None
        # Where each row is a model, it has that model's colour, if the colours go round.
        coloured = by is None and max(numbers.values()) < MOST_SERIES
        colours = [style.COLOURS[numbers[key]] for key in keys] if coloured else colour
        ends = [e.low for e in own], [e.high for e in own]
        ax.hlines(rows, *ends, colors=colours, linewidth=1.6, gid=gid)
        look: Any = {"color": colour, "markersize": 5, "clip_on": False, "gid": gid}
        (dots,) = ax.plot([e.value for e in own], rows, MARKERS[number % MOST_SERIES], **look)
        if len(columns) > 1:
            entries.append((dots, names.get(title) or name(title)))
        if title in overall and math.isfinite(overall[title]):
            ax.axvline(overall[title], color=colour, linewidth=0.9, linestyle="--", gid=gid)
    across, down = metric_title(metric), best if by is None else name(by)
    if level := next((e.level for e in first.values() if e.level), None):
        across = style.with_level(across, level)
    if len(keys) < len(first):
        cut = {"title": down, "n": len(keys), "of": len(first)}
        down = (
            tr("{title} ({n} highest of {of:,})", **cut)
            if low_is_good
            else tr("{title} ({n} lowest of {of:,})", **cut)
        )
    style.frame(ax, across, down)
    labels = {key: (by is None and names.get(key)) or name(key) for key in keys}
    for key in (key for key in keys if math.isnan(first[key].value)):
        labels[key] = tr("{name} (undefined)", name=labels[key])
    label_ticks(ax.yaxis, [*labels.values()], fontsize=9)
    ax.set_ylim(len(keys) - 0.4, -0.6)
    ax.locator_params(axis="x", nbins=5)
    ax.grid(False, axis="y")
    style.legend(ax, entries, None, best)
    return ax


def _at_best(estimate: Estimate, low_is_good: bool) -> float:
    """How good a value may be. Those that are surely bad sort first, and the unknown last."""
    if not estimate.method:
        return math.inf
    return -estimate.low if low_is_good else estimate.high


def _leaders(report: ComparisonData, metric: str, most: int) -> tuple[list[str], str]:
    """The best models on the metric, or else on the headline, and a note if others are left out."""
    ranked = metric if any(one.metric == metric for one in report.leaderboard) else report.headline
    order = [
        one.model
        for one in report.leaderboard
        if one.metric == ranked and one.model in report.models
    ]
    models = [*dict.fromkeys([*order, *report.models])]
    note = tr("{n} best of {of:,} by {metric}", n=most, of=len(models), metric=metric_title(ranked))
    return models[:most], note if len(models) > most else ""


def metric_title(metric: str | None) -> str:
    """A metric's name or expression, for an axis."""
    if metric is None:
        return tr("Value")
    expression = parse_expression(metric)
    return name(metric, 40) if expression.qualifiers else measure(expression.metric).title

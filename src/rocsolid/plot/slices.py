"""The gaps between slices, and a metric's course over periods."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rocsolid.measures.periods import periods_of
from rocsolid.measures.registry import measure_of, named
from rocsolid.plot import style
from rocsolid.plot.forest import MARKERS, MOST_SERIES, metric_title
from rocsolid.plot.lettering import distinct_names, label_ticks, letter, name, translating
from rocsolid.plot.series import Evaluated, colour_number, model_names, schema_of
from rocsolid.results.errors import InputError, listed
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import Language, labelled, phrases, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import decimal, width

DRIFT_SIZE = (4.8, 3.7)
_LETTERS_ACROSS, _MOST_BARS = 42, 16
_PSI_MARKS = (0.1, 0.25)  # By the usual rule of thumb, a moderate and a large shift.


def gaps_size(rows: int) -> tuple[float, float]:
    """A figure size that gives each gap and its note room."""
    return style.SIZE[0], 1.0 + 0.5 * rows


def _report(source: Any, figure: str) -> Any:
    if not isinstance(source, ReportData):
        raise InputError(f"{figure} takes a Report that has slices. Make one with by=.")
    return source


def _column(by: str | None, columns: list[str], kind: str) -> str:
    if by is not None and columns:
        return str(named(by, columns, kind))
    if len(columns) != 1:
        fix = f"has {listed(columns)}. Name one" if columns else "has none. Make it"
        raise InputError(f"This figure shows one {kind}, and the report {fix} with by=.")
    return columns[0]


@translating
def gaps(
    source: Evaluated,
    metric: str | None = None,
    *,
    by: str | None = None,
    ax: Axes | None = None,
    model: str | None = None,
    lang: Language | None = None,
) -> Axes:
    """The gap between the highest and the lowest slice, with its interval and those two slices.

    Parameters
    ----------
    source : Report
        Of many models, the first six are shown.
    metric : str, optional
        By default recall, FPR and the share flagged; without a positive class, accuracy.
    by : str, optional
        The slicing column, if there are several.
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
    >>> report = rs.evaluate([0, 1, 0, 1], [0.2, 0.3, 0.4, 0.9], by={"site": list("aabb")})
    >>> rs.plot.gaps(report).get_xlabel()
    'Gap by site, with 95% interval'
    """
    report = _report(source, "gaps")
    by = _column(by, [*schema_of(source).slices], "slicing column")
    models = model_names(source, model)[:MOST_SERIES]
    usual = [*dict.fromkeys(one.metric for one in report.gaps)] or [report.headline]
    rows = [(one, own) for one in ([metric] if metric else usual) for own in models]
    ax, names, reach = style.axes(ax, gaps_size(len(rows))), distinct_names(models, 20), 0.0
    for row, (one, own) in enumerate(rows):
        gap, number = report.get(one, model=own, gap=by), colour_number(source, own, models)
        colour = style.stroke(number)["color"]
        ax.hlines(row, gap.low, gap.high, color=colour, linewidth=1.6)
        ax.plot(gap.value, row, MARKERS[number], color=colour, markersize=5, clip_on=False)
        reach = np.fmax.reduce([reach, gap.value, gap.high])
        note = ax.annotate(
            "", (0, row), (5, 6), textcoords="offset points", fontsize=8.5, color=style.ink()
        )
        extremes = _extremes(report.get(one, model=own, each=by))
        letter(note, labelled(names[own], extremes) if len(models) > 1 else extremes)
        note.set_in_layout(False)
    style.frame(ax, style.with_level(tr("Gap by {by}", by=name(by)), source.level), "")
    titles = [metric_title(one) if own == models[0] else "" for one, own in rows]
    label_ticks(ax.yaxis, titles, fontsize=9)
    ax.set_xlim(0, 1.05 * reach or 1)
    ax.set_ylim(len(rows) - 0.6, -0.75)
    ax.locator_params(axis="x", nbins=5)
    ax.grid(False, axis="y")
    return ax


def _extremes(each: dict[Any, Estimate]) -> str:
    if undefined := [key for key, one in each.items() if math.isnan(one.value)]:
        first, n = name(undefined[0], 14), len(undefined) - 1
        if n:
            return tr("undefined for {slice} and {n:,} more", slice=first, n=n)
        return tr("undefined for {slice}", slice=first)
    order = sorted(each, key=lambda key: each[key].value)
    return phrases(
        tr("{value} for {slice}", value=decimal(each[key].value), slice=name(key, 12))
        for key in (order[-1], order[0])
    )


@translating
def drift(
    source: Evaluated,
    metric: str | None = None,
    *,
    by: str | None = None,
    ax: Axes | None = None,
    model: str | None = None,
    lang: Language | None = None,
) -> Axes:
    """A metric in each period, with its intervals and its trend. A ring marks a drift's worst.

    Parameters
    ----------
    source : Report
        With slices in time. Of many models, the first six are shown.
    metric : str, optional
        By default that of a `drift` finding, or else the one that ranking is judged by. For "psi",
        lines mark 0.1 and 0.25.
    by : str, optional
        The slicing column, if several are in time.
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
    >>> months = ["2026-01", "2026-01", "2026-02", "2026-02"]
    >>> report = rs.evaluate([0, 1, 0, 1], [0.2, 0.9, 0.4, 0.3], by={"month": months})
    >>> rs.plot.drift(report, "psi").get_ylabel()
    'PSI against 2026-01'
    """
    report, schema = _report(source, "drift"), schema_of(source)
    by = _column(by, [one for one in schema.slices if periods_of(schema, one)], "slicing in time")
    periods, models = periods_of(schema, by), model_names(source, model)[:MOST_SERIES]
    assert periods is not None
    when = {schema.slices[by][at]: time for at, time in zip(*periods, strict=True)}
    metric = metric or drifting_metrics(report, by, models)[0]
    ax, names, entries = style.axes(ax, DRIFT_SIZE), distinct_names(models, 24), []
    has_intervals = False
    for place, own in enumerate(models):
        each, number = report.get(metric, model=own, each=by), colour_number(source, own, models)
        tint = {key: style.stroke(number)[key] for key in ("color", "gid")}
        value, low, high = np.array([(e.value, e.low, e.high) for e in map(each.get, when)]).T
        has_intervals |= bool(np.isfinite(low).any())
        few, times = len(when) <= _MOST_BARS, periods.times
        shift = few * 0.012 * np.ptp(times) * (2 * place + 1 - len(models)) * has_intervals
        if few:
            ax.vlines(times + shift, low, high, linewidth=1.4, **tint)
        else:
            style.shade(ax, times, low, high, tint, 0.14)
        look: Any = {"marker": MARKERS[number], "markersize": 5 if few else 2, **tint}
        (line,) = ax.plot(times + shift, value, linewidth=0.8, **look)
        entries += [(line, names[own])] if len(models) > 1 else []
        for trend in report.trends:
            if (trend.by, trend.model, trend.metric) != (by, own, metric):
                continue
            ends = np.array([when[trend.first], when[trend.last]]) + shift
            ax.plot(ends, [trend.start, trend.end], linewidth=1.4, dashes=(4, 3), **tint)
            if trend.p_adjusted < 1 - source.level and metric != "prevalence":
                worst = when[trend.worst] + shift, each[trend.worst].value
                ax.plot(
                    *worst, "o", color=tint["color"], markersize=12, fillstyle="none", gid="worst"
                )
    title = style.with_level(_title(metric), source.level) if has_intervals else _title(metric)
    if metric == "psi":
        title = tr("PSI against {period}", period=name(next(iter(when))))
        for mark in _PSI_MARKS:
            style.guide(ax, periods.times[[0, -1]], [mark, mark])
        ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])
    style.frame(ax, name(by), style.folded(title, 34))
    _label_periods(ax, when)
    style.legend(ax, entries, None)
    return ax


def drifting_metrics(report: ReportData, by: str, models: list[str]) -> list[str]:
    """The metrics that findings name; with none, one that all these models have."""
    drifts = (one for one in report.findings if one.code == "drift" and one.model in models)
    fallen = [one.numbers["metric"] for one in drifts if one.numbers["by"] == by]
    tested = [one.metric for one in report.trends if one.by == by and one.model in models]
    common = [metric for metric in tested if tested.count(metric) == len(models)]
    shared = [metric for metric in fallen if metric in common or "auc" not in metric]
    return [*dict.fromkeys(shared)] or common[:1] or [report.headline]


def _title(metric: str) -> str:
    try:
        return measure_of(metric).title
    except InputError:  # It names a class.
        return metric_title(metric)


def _label_periods(ax: Axes, when: dict[Any, float]) -> None:
    """Name the periods from the first on, as many as have room."""
    labels = {time: name(key, 19) for key, time in when.items()}
    most = _LETTERS_ACROSS // (2 + max(map(width, labels.values())))
    ticks, room = [min(labels)], (max(labels) - min(labels)) / most
    for time in labels:
        ticks += [time] if time > ticks[-1] and time - ticks[-1] >= room else []
    label_ticks(ax.xaxis, [labels[time] for time in ticks], ticks)

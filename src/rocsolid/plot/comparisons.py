"""Models against one another: their paired differences, and their ranks over data sets."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rocsolid.measures.registry import measure_of, named
from rocsolid.plot import style
from rocsolid.plot.forest import metric_title
from rocsolid.plot.lettering import distinct_names, label_ticks, letter, translating
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import InputError, counted, listed, quoted
from rocsolid.results.language import Language, phrases, reworded, tr
from rocsolid.results.leaderboard import ComparisonData, Ranks
from rocsolid.results.report import ReportData
from rocsolid.results.text import p_text, plain, width

_MOST_ROWS = 60
_BETTER, _WORSE = reworded(tr("is better"), "better"), reworded(tr("is worse"), "worse")
_UNCLEAR, _UNJUDGED = tr("cannot tell"), tr("not judged")
_LOOKS: dict[str, dict[str, Any]] = {
    _BETTER: {"marker": "^"},
    _WORSE: {"marker": "v", "color": style.WRONG},
    _UNCLEAR: {"marker": "o", "color": style.MUTED, "markerfacecolor": "none"},
    _UNJUDGED: {"marker": "x", "color": style.MUTED},
}
_BAR_STEP = 0.45  # The height of a level of bars, in rows of names.


class _Row(NamedTuple):
    """A model less the reference, which are `gap.a` and `gap.b`."""

    title: str
    gap: Comparison

    @property
    def has_interval(self) -> bool:
        return self.outcome != _UNJUDGED and math.isfinite(self.gap.low + self.gap.high)

    @property
    def outcome(self) -> str:
        if self.gap.better is not None:
            return _BETTER if self.gap.better == self.gap.a else _WORSE
        return _UNJUDGED if self.gap.reason or math.isnan(self.gap.p_adjusted) else _UNCLEAR

    @property
    def label(self) -> str:
        if math.isnan(value := self.gap.difference):
            return tr("{name} (undefined)", name=self.title)
        if math.isinf(value):
            return self.title + f" ({value})"
        return self.title if self.has_interval else tr("{name} (no interval)", name=self.title)


def _chosen(metric: str | None, compared: Sequence[str], headline: str) -> str:
    """The metric asked for, as the report names it. By default the headline, or else the first."""
    if metric is None:
        return headline if headline in compared else compared[0]
    if (own := measure_of(metric).name) not in compared:
        raise InputError(
            f"The models were not compared on {quoted(metric)}. Choose from {listed([*compared])}."
        )
    return own


def _gain(gap: Comparison, direction: int) -> float:
    """How far `gap.a` is ahead. Of a metric with no better direction, how far it is above."""
    return gap.difference * (direction or 1)


def _best(models: Sequence[str], pairs: Sequence[Comparison], direction: int) -> str:
    """The model that is ahead in most pairs and behind in fewest; of equals, the first."""
    lead: dict[str, float] = {}
    for gap in pairs:
        if not math.isnan(sign := np.sign(_gain(gap, direction))):
            lead[gap.a], lead[gap.b] = lead.get(gap.a, 0) + sign, lead.get(gap.b, 0) - sign
    return max(models, key=lambda one: lead.get(one, -math.inf)) if lead else pairs[0].a


def _less(gap: Comparison, reference: str) -> Comparison:
    """A comparison with the reference, turned so that the reference is subtracted."""
    if gap.b == reference:
        return gap
    return replace(gap, a=gap.b, b=gap.a, difference=-gap.difference, low=-gap.high, high=-gap.low)


def _titled(metric: str) -> str:
    lower = measure_of(metric).metric.direction < 0
    return (
        tr("{metric} (lower is better)", metric=metric_title(metric))
        if lower
        else metric_title(metric)
    )


def _rows(report: ReportData, metric: str | None, model: str | None) -> tuple[list[_Row], str]:
    """The rows of the forest plot, and what they are differences of."""
    if not isinstance(report, ReportData) or not report.comparisons:
        raise InputError("This figure needs a report that compares two or more models.")
    compared = [*dict.fromkeys(gap.metric for gap in report.comparisons)]
    chosen, names = _chosen(metric, compared, report.headline), distinct_names(report.models)
    pairs = [gap for gap in report.comparisons if gap.metric == chosen]
    direction = measure_of(chosen).metric.direction
    reference = (
        _best([*names], pairs, direction) if model is None else named(model, [*names], "model")
    )
    others = [one for one in names if one != reference]
    if len(others) == 1 and metric is None:
        rows = [_Row(_titled(gap.metric), _less(gap, reference)) for gap in report.comparisons]
        pair = names[others[0]], names[reference]
        between = " − " if width("".join(pair)) <= 36 else "\n− "
        return rows, style.with_level(tr("Difference"), report.level) + f"\n{between.join(pair)}"
    gaps = [_less(gap, reference) for gap in pairs if reference in (gap.a, gap.b)]
    if not gaps:
        raise InputError(f"{quoted(reference)} was not compared on {chosen}. Name another model.")
    gaps.sort(key=lambda gap: (math.isnan(gap.difference), -_gain(gap, direction)))
    paired, nan = {gap.a for gap in gaps}, math.nan
    gaps += [
        Comparison(one, reference, chosen, nan, nan, nan, None, nan, nan, None, None)
        for one in others
        if one not in paired
    ]
    rows = [_Row(names[gap.a], gap) for gap in gaps]
    title = style.folded(
        style.with_level(_titled(chosen), report.level), 44 if direction >= 0 else 0
    )
    return rows, f"{title}\n" + tr("each model − {model}", model=names[reference])


def differences_size(
    report: ReportData, metric: str | None = None, model: str | None = None
) -> tuple[float, float]:
    """A figure size that gives each difference and its name room."""
    rows = _rows(report, metric, model)[0][:_MOST_ROWS]
    longest = max(width(plain(row.label)) for row in rows)
    return max(style.SIZE[0], 3.9 + style.LETTER * longest), 1.7 + 0.2 * len(rows)


@translating
def differences(
    report: ReportData,
    metric: str | None = None,
    *,
    model: str | None = None,
    ax: Axes | None = None,
    lang: Language | None = None,
) -> Axes:
    """A forest plot of each other model less a reference model, the best first.

    A marker's shape gives the verdict of the paired test, after Holm's adjustment. The intervals
    are not adjusted, so one may miss 0 although the data cannot tell.

    Parameters
    ----------
    report : Report
        A report or comparison of two or more models. Of over 60 others, the best are shown.
    metric : str, optional
        One of the compared metrics. By default the headline, or for two models a row for each.
    model : str, optional
        The reference. By default the best model on the metric.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> scores = {"new": [0.2, 0.7, 0.4, 0.9], "old": [0.2, 0.3, 0.4, 0.9]}
    >>> print(rs.plot.differences(rs.evaluate([0, 1, 0, 1], scores), model="old").get_xlabel())
    Difference, with 95% interval
    new − old
    """
    every, subject = _rows(report, metric, model)
    rows = every[:_MOST_ROWS]
    ax = style.axes(ax, differences_size(report, metric, model))
    ax.axvline(0, color=style.ink(), linewidth=0.9, zorder=1.5)
    entries = []
    for outcome, given in _LOOKS.items():
        look = {"color": style.ink()} | given
        own = {at: row for at, row in enumerate(rows) if row.outcome == outcome}
        if bars := {at: row.gap for at, row in own.items() if row.has_interval}:
            lows, highs = zip(*((gap.low, gap.high) for gap in bars.values()), strict=True)
            ax.hlines([*bars], lows, highs, color=look["color"], linewidth=1.6)
        values = {at: row.gap.difference for at, row in own.items()}
        if dots := {at: value for at, value in values.items() if math.isfinite(value)}:
            (line,) = ax.plot([*dots.values()], [*dots], linestyle="", markersize=6, **look)
            entries.append((line, outcome))
    cut = tr("{n} best of {of:,}", n=len(rows), of=len(every)) if len(rows) < len(every) else ""
    style.frame(ax, subject, cut)
    ax.xaxis.label.set_fontsize(9)
    label_ticks(ax.yaxis, [row.label for row in rows], fontsize=9)
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.locator_params(axis="x", nbins=5)
    style.legend(
        ax,
        entries,
        "lower right",
        bbox_to_anchor=(1, 1),
        ncols=len(entries),
        frameon=False,
        borderaxespad=0,
        handletextpad=0.1,
        columnspacing=0.8,
    )
    return ax


def _ranks(report: ReportData, metric: str | None) -> Ranks:
    if not isinstance(report, ComparisonData) or not report.ranks:
        raise InputError(
            "This figure needs a comparison over several data sets. For one, draw plot.differences."
        )
    by_metric = {one.metric: one for one in report.ranks}
    ranks = by_metric[_chosen(metric, [*by_metric], report.ranks[0].metric)]
    if not ranks.datasets:
        raise InputError(
            f"No data set has every model's {ranks.metric}, so there are no ranks to draw."
        )
    return ranks


def _bars(ranks: Ranks) -> list[tuple[int, list[float]]]:
    """Each group's level and its members' ranks. Bars that are well apart share a level."""
    clearance, ends, bars = 0.05 * len(ranks.mean_ranks), list[float](), []
    for members in sorted(sorted(ranks.mean_ranks[one] for one in group) for group in ranks.groups):
        level = next((at for at, end in enumerate(ends) if end + clearance < members[0]), len(ends))
        ends[level : level + 1] = [members[-1]]
        bars.append((level, members))
    return bars


def _depths(ranks: Ranks) -> tuple[float, float]:
    """How far below the axis the first and the last row of names are, in rows."""
    first = 1 + _BAR_STEP * max((level + 1 for level, _ in _bars(ranks)), default=0)
    return first, first + (len(ranks.mean_ranks) - 1) // 2


def critical_difference_size(report: ReportData, metric: str | None = None) -> tuple[float, float]:
    """A figure size that gives the bars, and the names on both sides, room."""
    ranks = _ranks(report, metric)
    longest = max(map(width, distinct_names(report.models).values())) + 7
    axis = 3.2 if len(ranks.mean_ranks) <= 12 else 5.4
    return axis + 2 * style.LETTER * longest, 1.1 + 0.2 * _depths(ranks)[1]


@translating
def critical_difference(
    report: ReportData,
    metric: str | None = None,
    *,
    ax: Axes | None = None,
    lang: Language | None = None,
) -> Axes:
    """Demšar's diagram of the models' mean ranks over data sets, the best on the left.

    A bar joins models of which no two differ by Wilcoxon's test with Holm's adjustment. That test
    is of each pair by itself, so no one distance in rank is critical.

    Parameters
    ----------
    report : Report
        A comparison over data sets.
    metric : str, optional
        One of the ranked metrics. By default the first.
    ax : Axes, optional
        Where to draw. By default, on a new figure.
    lang : {"en", "zh"}, optional
        The language. By default a Report's own, or else English.

    Returns
    -------
    Axes
        Those drawn on.

    Examples
    --------
    >>> import rocsolid as rs
    >>> table = {
    ...     "dataset": list("aaaabbbb"),
    ...     "label": [0, 1, 0, 1] * 2,
    ...     "score_old": [0.2, 0.3, 0.4, 0.9] * 2,
    ...     "score_new": [0.2, 0.7, 0.4, 0.9] * 2,
    ... }
    >>> print(rs.plot.critical_difference(rs.compare(table, dataset="dataset")).get_xlabel())
    Mean rank by ROC AUC
    2 data sets, Friedman's p = 0.50
    """
    ranks = _ranks(report, metric)
    ax = style.axes(ax, critical_difference_size(report, metric))
    order = sorted(ranks.mean_ranks.items(), key=lambda item: item[1])
    count, names, (first, last) = len(order), distinct_names(report.models), _depths(ranks)
    left, right = 1 - 0.04 * (count - 1), count + 0.04 * (count - 1)
    for place, (model, rank) in enumerate(order):
        # The outermost models take the top rows, so that no two lines cross.
        on_left = 2 * place < count
        edge, depth = (left, first + place) if on_left else (right, first + count - 1 - place)
        ax.plot([rank, rank, edge], [0, depth, depth], color=style.MUTED, linewidth=0.8)
        text = ax.annotate(
            "",
            (edge, depth),
            (-3 if on_left else 3, 0),
            textcoords="offset points",
            ha="right" if on_left else "left",
            va="center",
            fontsize=9,
            annotation_clip=False,
        )
        letter(text, f"{names[model]} ({rank:.2f})")
    for level, members in _bars(ranks):
        ax.plot(
            members,
            [_BAR_STEP * (level + 1)] * len(members),
            "o-",
            color=style.ink(),
            linewidth=2.4,
            markersize=3.6,
        )
    used, total = len(ranks.datasets), len(ranks.datasets) + len(ranks.left_out)
    basis = counted(used, "data set")
    if ranks.left_out:
        basis = tr("{n:,} of {of:,} data sets", n=used, of=total)
    test = p_text(ranks.p_value)
    test = test if math.isnan(ranks.p_value) else tr("Friedman's {test}", test=test)
    title = tr("Mean rank by {metric}", metric=metric_title(ranks.metric))
    style.frame(ax, title + "\n" + phrases([basis, test]), "")
    ax.grid(False)
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, color=style.MUTED, bounds=(1, count))
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ticks = MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]).tick_values(1, count)
    ax.set_xticks([1, *(tick for tick in ticks if 1 < tick <= count)])
    ax.set(xlim=(left, right), ylim=(last + 0.6, 0), yticks=[])
    return ax

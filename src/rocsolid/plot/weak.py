"""The weak slices that a search found, each beside the rest."""

from matplotlib.axes import Axes

from rocsolid.measures.registry import measure_of
from rocsolid.plot import style
from rocsolid.plot.lettering import label_ticks, name, translating
from rocsolid.results.errors import InputError, counted
from rocsolid.results.language import Language, phrases, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import plain, width
from rocsolid.results.weak_slices import WeakSlice, in_words

_MOST_ROWS = 12


def weak_slices_size(report: ReportData) -> tuple[float, float]:
    """A figure size that gives each slice room for its conditions."""
    labels = _labels(report)
    longest = max((width(line) for label in labels for line in label.split("\n")), default=0)
    return max(style.SIZE[0], 3.5 + style.LETTER * longest), 1.5 + 0.62 * len(labels)


@translating
def weak_slices(
    report: ReportData,
    *,
    ax: Axes | None = None,
    lang: Language | None = None,
) -> Axes:
    """Each weak slice's value with its interval, joined to the value that it is worse than.

    Parameters
    ----------
    report : Report
        One made with `find_slices`. Its first 12 slices are shown.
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
    >>> rows = range(2000)
    >>> y, age = [n % 2 for n in rows], [n // 25 for n in rows]
    >>> said = [n % 2 * (n % 7 > 3 if n >= 1500 else n % 7 > 0) for n in rows]
    >>> report = rs.evaluate(y, y_pred=said, find_slices={"age": age})
    >>> rs.plot.weak_slices(report).get_xlabel()
    'Rate of errors, with 95% interval'
    """
    if not (shown := getattr(report, "weak_slices", ())[:_MOST_ROWS]):
        raise InputError("The report has no weak slices to draw. Make it with find_slices.")
    ax, rows, colour = style.axes(ax, weak_slices_size(report)), range(len(shown)), style.WRONG
    values = [one.value for one in shown]
    others = [one.rest if one.against_value is None else one.against_value for one in shown]
    ax.hlines(rows, others, values, color=style.MUTED, linewidth=0.9, linestyle=(0, (1, 2)))
    ax.hlines(
        rows, [one.low for one in shown], [one.high for one in shown], color=colour, linewidth=1.6
    )
    (dots,) = ax.plot(values, rows, "o", color=colour, markersize=5, clip_on=False)
    (rings,) = ax.plot(others, rows, "o", color=style.ink(), markerfacecolor="none", clip_on=False)
    metrics = {one.metric for one in shown}
    title = tr("Rate of errors") if metrics <= {"fnr", "fpr"} else measure_of(shown[0].metric).title
    style.frame(ax, style.with_level(title, report.level), "")
    label_ticks(ax.yaxis, _labels(report), fontsize=8.5)
    ax.set_ylim(len(shown) - 0.4, -0.6)
    ax.grid(False, axis="y")
    paired = any(one.against is not None for one in shown)
    rest = tr("the rest, or the other model") if paired else tr("the other rows")
    style.legend(ax, [(dots, tr("the slice")), (rings, rest)], None)
    return ax


def _labels(report: ReportData) -> list[str]:
    return [_label(one, len(report.models) > 1) for one in report.weak_slices[:_MOST_ROWS]]


def _label(one: WeakSlice, several: bool) -> str:
    tests = [name(in_words([test]), 26) for test in one.where[-3:]]
    lines = [", ".join(tests)] if sum(map(len, tests)) < 34 else [", ".join(tests[:-1]), tests[-1]]
    kind = {"fnr": tr("misses"), "fpr": tr("false alarms")}.get(one.metric, "")
    who = name(one.model, 16)
    if one.against is not None:
        who = tr("{model} vs {other}", model=who, other=name(one.against, 16))
    facts = phrases(filter(None, (who if several else "", kind, counted(one.rows, "row"))))
    return "\n".join([*filter(None, lines), f"({plain(facts)})"])

"""The report that `compare` returns, and its sections."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rocsolid.comparison import by_slice, flips, leaderboard
from rocsolid.render.blocks import Bullets, Section
from rocsolid.render.long_table import TABLES, records_table
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report import (
    classes,
    comparisons,
    curves,
    drift,
    findings,
    gaps,
    gates,
    method,
    metrics,
    summary,
    top,
    weak_slices,
)
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS
from rocsolid.report.report import Report
from rocsolid.report.sections import SectionSpec, sections_of
from rocsolid.results.errors import counted
from rocsolid.results.language import in_language, tr
from rocsolid.results.leaderboard import ClassFlips, ComparisonData, Standing
from rocsolid.results.table import Table, object_column

_MOST_IN_FULL = 4  # Of more models, only the compared metrics are shown.


def _heading(report: ComparisonData) -> str:
    facts = [counted(len(report.models), "model"), *summary.facts_of(report)]
    if report.over == "datasets":
        datasets = sum(part.by == report.slices[0].by for part in report.slices)
        facts[1:] = [counted(datasets, "data set"), facts[1]]
    return summary.with_files(report, facts)


def _opening(report: Any) -> list[Section]:
    return [one._replace(title=_heading(report)) for one in summary.describe(report)]


def _banner(report: Any, figures: Figures) -> Chapter:
    return top.banner(_heading(report), report.verdict, summary.adjustment(report))


def _findings(report: Any, most: int = TEXT_ROWS) -> list[Section]:
    """As in a report, but no longer for many models."""
    sections = findings.describe(report)
    for section in sections:
        (bullets,) = section.blocks
        assert isinstance(bullets, Bullets)
        if (more := len(bullets.items) - most) > 0:
            cut = Bullets([*bullets.items[:most], tr("{n:,} more are in the JSON.", n=more)])
            return [section._replace(blocks=[cut])]
    return sections


def _board(report: Any, figures: Figures) -> Chapter:
    cards = [
        Card(section, most_columns=0, ranked=not at)
        for at, section in enumerate(leaderboard.describe(report))
    ]
    return Chapter(
        "leaderboard", tr("Leaderboard"), [*cards, *figures.of("differences", "ranks", "models")]
    )


def _of_a_pair(report: Any, most_rows: int = TEXT_ROWS) -> list[Section]:
    paired = comparisons.describe(report, most_rows) if len(report.models) == 2 else []
    return [*paired, *flips.describe(report, most_rows)]


def _pair(report: Any, figures: Figures) -> Chapter:
    return Chapter("comparison", tr("Comparison"), [*map(Card, _of_a_pair(report, PAGE_ROWS))])


def _slices(report: Any, figures: Figures) -> Chapter:
    title = tr("Data sets") if report.over == "datasets" else tr("Slices")
    keys = dict.fromkeys(("by", part.by) for part in report.slices)
    cards = [Card(one, key=key) for one, key in zip(by_slice.describe(report), keys, strict=True)]
    return Chapter("slices", title, [*cards, *figures.of("slices")])


def _is_in_full(report: ComparisonData) -> bool:
    """Whether it has all that a report has, of few enough models to show that."""
    models = report.models.values()
    return len(models) <= _MOST_IN_FULL and all(one.classes for one in models)


def _in_full(on_page: Callable[[Any, Figures], Chapter]) -> Callable[[Any, Figures], Chapter]:
    """A chapter of a report's detail, which means over runs, folds or data sets do not have."""

    def chapter(report: Any, figures: Figures) -> Chapter:
        from rocsolid.plot.gallery import shows_each_model

        return on_page(report, figures) if shows_each_model(report) else Chapter("none", "", [])

    return chapter


def _metrics(report: Any, figures: Figures) -> Chapter:
    """Every metric, unless the leaderboard has all that there are."""
    is_whole = all(one.classes for one in report.models.values())
    return metrics.on_page(report, figures) if is_whole else Chapter("none", "", [])


def _when_in_full(describe: Callable[[Any], list[Section]]) -> Callable[[Any], list[Section]]:
    return lambda report: [
        section._replace(detail=True)
        for section in (describe(report) if _is_in_full(report) else [])
    ]


def _flips_table(report: ComparisonData) -> Table:
    return records_table(ClassFlips, report.flips.classes if report.flips else ())


def _ranks_table(report: ComparisonData) -> Table:
    rows = [(one, *item) for one in report.ranks for item in one.mean_ranks.items()]
    return Table(
        {
            "metric": object_column(one.metric for one, _, _ in rows),
            "model": object_column(model for _, model, _ in rows),
            "mean_rank": [rank for _, _, rank in rows],
            "datasets": [len(one.datasets) for one, _, _ in rows],
            "friedman_p": [one.p_value for one, _, _ in rows],
        }
    )


COMPARISON_TABLES: dict[str, Callable[[Any], Table]] = {
    "metrics": TABLES["metrics"],
    "comparisons": TABLES["comparisons"],
    "leaderboard": lambda report: records_table(Standing, report.leaderboard),
    "weak_slices": TABLES["weak_slices"],
    "flips": _flips_table,
    "ranks": _ranks_table,
}


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonReport(Report, ComparisonData):
    """A Report on models from several tables. Each metric is a MeanEstimate.

    Over runs, folds or data sets it keeps no rows, so it answers only for the metrics that it was
    made with; and it has no confusion matrices, classes or curves.

    Attributes
    ----------
    over : {"runs", "folds", "datasets"} or None
        What the metrics are means over; None with one run of each model.
    leaderboard : tuple of Standing
        For each compared metric, the headline first: every model, the best first.
    flips : Flips or None
        For one run each of two models, the rows that change.
    ranks : tuple of Ranks
        Over data sets, for each compared metric.

    Examples
    --------
    >>> import rocsolid as rs
    >>> old = {"label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
    >>> new = {"label": [0, 1, 0, 1], "score": [0.2, 0.7, 0.4, 0.9]}
    >>> frame = rs.compare({"old": old, "new": new}, metrics="f1").to_pandas("leaderboard")
    >>> frame.model.tolist()
    ['new', 'old']
    """

    _tables: ClassVar[Mapping[str, Callable[[Any], Table]]] = COMPARISON_TABLES

    def to_latex(self) -> str:
        r"""The leaderboard as a table for a paper, and over data sets the table of those too.

        Returns
        -------
        str
            LaTeX that needs the package booktabs, and in Chinese also ctex.

        Examples
        --------
        >>> import rocsolid as rs
        >>> old = {"label": [0, 1, 0, 1], "score": [0.2, 0.3, 0.4, 0.9]}
        >>> new = {"label": [0, 1, 0, 1], "score": [0.2, 0.7, 0.4, 0.9]}
        >>> r"\toprule" in rs.compare({"old": old, "new": new}).to_latex()
        True
        """
        from rocsolid.render.latex import latex_table, sections_latex
        from rocsolid.report.order import as_shown

        with in_language(self.lang):
            tables = sections_latex(by_slice.describe(as_shown(self))) if self.slices else ""
            return "\n\n".join(filter(None, [latex_table(*leaderboard.for_a_paper(self)), tables]))


@sections_of.register
def _sections(report: ComparisonReport) -> Sequence[SectionSpec]:
    return (
        SectionSpec(describe=_opening, on_page=_banner),
        SectionSpec(describe=gates.describe, on_page=top.gate_outcomes),
        SectionSpec(describe=leaderboard.describe, on_page=_board),  # type: ignore[arg-type]
        SectionSpec(describe=_of_a_pair, on_page=_pair),
        SectionSpec(describe=weak_slices.describe, on_page=weak_slices.on_page),
        SectionSpec(describe=by_slice.describe, on_page=_slices),  # type: ignore[arg-type]
        SectionSpec(
            describe=_when_in_full(gaps.describe), on_page=_in_full(gaps.on_page), each_model=True
        ),
        SectionSpec(
            describe=_when_in_full(drift.describe), on_page=_in_full(drift.on_page), each_model=True
        ),
        SectionSpec(describe=_findings, on_page=top.attention),
        SectionSpec(on_page=top.headlines),
        SectionSpec(on_page=_in_full(curves.on_page), each_model=True),
        SectionSpec(on_page=_in_full(curves.risks_on_page), each_model=True),
        SectionSpec(describe=_when_in_full(metrics.describe), on_page=_metrics),
        SectionSpec(on_page=_in_full(classes.on_page), each_model=True),
        SectionSpec(on_page=method.on_page),
    )

"""The report on some runs, and its forms: blocks, a page, JSON and tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, cast

import numpy as np

from rocsolid.render.blocks import Block, Cell, Grid, Section
from rocsolid.render.long_table import records_table
from rocsolid.render.page.layout import Card, Chapter, Panel
from rocsolid.render.plain_data import FORMAT, strict
from rocsolid.report import findings, gates, method, summary, top
from rocsolid.report.brief import brief
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import counted, joined
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import (
    Language,
    in_language,
    labelled,
    phrases,
    reworded,
    sentences,
    tr,
    translated,
)
from rocsolid.results.report import Finding, Gate, ReportData
from rocsolid.results.table import Table, object_column
from rocsolid.results.text import p_cell, percent
from rocsolid.results.types import Array
from rocsolid.results.version import __version__
from rocsolid.retrieval.judging import id_text
from rocsolid.retrieval.names import title_of

TABLES = ("metrics", "comparisons", "queries")
_MOST_TILES, _MOST_CHOSEN = 4, 8


@dataclass(frozen=True)
class RunResult:
    """One run: the queries that count for it, and each metric's mean over them."""

    queries: int
    metrics: Mapping[str, Estimate]


@dataclass(frozen=True, eq=False)
class RunReport:
    """All that `rocsolid rank` says. Its fields, in order, are the keys of the JSON.

    Attributes:
        ids, values: The judged queries; and by model and metric their values, or NaN.
        chosen: The metrics that the user asked for, if any. It then holds no others.
    """

    queries: int
    level: float
    k: tuple[int, ...]
    min_relevance: float | None
    headline: str = field(metadata={"json": ("verdict", "headline", "passed")})
    models: Mapping[str, RunResult]
    comparisons: tuple[Comparison, ...]
    findings: tuple[Finding, ...]
    gates: tuple[Gate, ...]
    notes: tuple[str, ...]
    ids: Sequence[bytes] = field(metadata={"json": ()})
    values: Mapping[str, Mapping[str, Array]] = field(metadata={"json": ()})
    chosen: tuple[str, ...] = field(metadata={"json": ()})
    lang: Language = field(metadata={"json": ()})

    @property
    def passed(self) -> bool:
        """Whether every gate is met."""
        return all(gate.passed for gate in self.gates)

    @property
    def verdict(self) -> str:
        """The best model by the headline metric, and the others that it is known to beat."""
        models: Any = self.models
        main: Any = SimpleNamespace(name=self.headline, in_prose=title_of(self.headline))
        if upset := [one.a for one in self._against_the_best() if one.difference > 0]:
            said: str = tr(
                "No run is named the best: {best} has the highest {metric}, but trails {others} on "
                "the queries that they share.",
                best=self._best(),
                metric=main.in_prose,
                others=joined(upset),
            )
        else:
            said = summary.verdict(main, self._best(), models, self.comparisons, None)
        return translated(said, self.lang)

    def _best(self) -> str:
        return self._best_first()[0]

    def _best_first(self) -> list[str]:
        return sorted(self.models, key=lambda name: -self.models[name].metrics[self.headline].value)

    def _leading_metrics(self) -> Sequence[str]:
        """The few that say the most, the headline first."""
        usual = self.headline, "mean_average_precision", "mrr", f"recall(k={self.k[0]})"
        return self.chosen[:_MOST_CHOSEN] or usual

    def _against_the_best(self) -> list[Comparison]:
        """Each other run less the best on the headline metric, the nearest first."""
        best = self._best()
        own = [c for c in self.comparisons if c.metric == self.headline and best in (c.a, c.b)]
        turned = [
            replace(c, a=c.b, b=best, difference=0 - c.difference, low=0 - c.high, high=0 - c.low)
            if c.a == best
            else c
            for c in own
        ]
        return sorted(turned, key=lambda one: -one.difference)

    @property
    def as_report(self) -> ReportData:
        """Itself, for what reads only a report's `models`, `findings`, `gates` and `passed`."""
        return cast("ReportData", self)

    def preamble(self) -> list[str]:
        """The warnings, then how the files were read."""
        return [*summary.preamble(self.findings, None), sentences(*self.notes)]

    def to_dict(self) -> dict[str, Any]:
        """The JSON."""
        return {"format": FORMAT, "version": __version__, "task": "ranking", **strict(self)}

    def table(self, name: str) -> Table:
        """One of TABLES."""
        if name == "comparisons":
            return records_table(Comparison, self.comparisons)
        if name == "metrics":
            rows = [
                (model, metric, e.value, e.low, e.high, e.method, e.reason)
                for model, result in self.models.items()
                for metric, e in result.metrics.items()
            ]
            names = "model", "metric", "value", "low", "high", "method", "reason"
            columns = dict(zip(names, zip(*rows, strict=True), strict=True))
            numeric = {name: np.array(columns[name]) for name in names[2:5]}
            return Table({name: object_column(own) for name, own in columns.items()} | numeric)
        runs = list(self.values.values())
        whole = {
            "model": object_column(self.values).repeat(len(self.ids)),
            "query": np.tile(object_column(map(id_text, self.ids)), len(runs)),
        } | {metric: np.concatenate([own[metric] for own in runs]) for metric in runs[0]}
        counts = ~np.isnan(whole[self.headline])
        return Table({name: column[counts] for name, column in whole.items()})

    def sections(self) -> list[Section]:
        """What it says in text, Markdown or LaTeX."""
        return [
            Section(self._heading(), [*self.preamble(), self.verdict]),
            *gates.describe(self.as_report),
            *findings.describe(self.as_report),
            self._metrics(),
            *self._comparisons(),
        ]

    def in_brief(self) -> list[Section]:
        """What it says on one screen."""
        columns = {name: title_of(name) for name in self._leading_metrics()}
        return brief(self.as_report, self._heading(), [self.verdict], columns, self._best_first())

    def page(self) -> str:
        """One HTML page."""
        with in_language(self.lang):
            return self._page()

    def _page(self) -> str:
        from rocsolid.render.page.build import of_estimates, page_html

        order = self._best_first()
        tiles = [
            top.tile(title_of(name), {run: self.models[run].metrics[name] for run in order})
            for name in self._leading_metrics()[:_MOST_TILES]
        ]
        note = tr("Brackets hold {level} intervals over queries.", level=percent(self.level))
        headline = {run: own.metrics[self.headline] for run, own in self.models.items()}
        figures = of_estimates(headline, title_of(self.headline))
        compared: list[Panel] = [*map(Card, self._comparisons()), *figures.drawn]
        chapters = [
            top.banner(self._heading(), self.verdict),
            top.gate_outcomes(self.as_report, figures),
            top.attention_to(self.as_report, order),
            top.tiles(tiles, len(order), note),
            Chapter("ranking", tr("Ranking"), [Card(self._metrics())]),
            Chapter("comparison", tr("Comparison"), compared if len(order) > 1 else []),
            method.chapter({tr("Files"): sentences(*self.notes)}),
        ]
        return page_html(self._heading(), chapters, figures, self.gates)

    def _heading(self) -> str:
        count = len(self.models)  # Other languages keep their word for a run for seeds.
        runs = reworded(counted(count, "model"), str(counted(count, "run")))
        return phrases([runs, counted(self.queries, "query", "queries")])

    def _metrics(self) -> Section:
        results = self.models.values()
        rows: list[list[Cell]] = [
            [title_of(name), *(own.metrics[name] for own in results)]
            for name in next(iter(results)).metrics
        ]
        if any(own.queries != self.queries for own in results):
            rows.append([tr("Queries"), *(f"{own.queries:,}" for own in results)])
        title = tr("Means over queries, with {level} intervals", level=percent(self.level))
        return Section(title, [Grid([["", *self.models], *rows])])

    def _comparisons(self) -> list[Section]:
        """Two runs on every metric, or more against the best on the headline metric."""
        if not (found := self.comparisons):
            return []
        note = tr("Student's paired test, over the queries that both runs have.")
        if len(self.models) == 2:
            title, head = labelled(tr("Comparison"), f"{found[0].a} − {found[0].b}"), "p"
            rows = [[title_of(one.metric), *_outcome(one)] for one in found]
        else:
            title, head = (
                tr(
                    "Comparison with {best}, by {metric}",
                    best=self._best(),
                    metric=title_of(self.headline),
                ),
                tr("adjusted p"),
            )
            rows = [[one.a, *_outcome(one)] for one in self._against_the_best()]
            note = sentences(
                note,
                tr(
                    "P-values have Holm's adjustment across all pairs; the intervals do not. The "
                    "JSON has every pair on every metric."
                ),
            )
        blocks: list[Block] = [Grid([["", tr("difference"), head, tr("better")], *rows]), note]
        return [Section(title, blocks)]


def _outcome(one: Comparison) -> list[Cell]:
    gap = Estimate(one.difference, one.low, one.high)
    return [gap, p_cell(one.p_adjusted), one.better or tr("cannot tell")]

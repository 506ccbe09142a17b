"""The models in order, with those that cannot be told from the best."""

import math
from collections.abc import Iterator, Mapping, Sequence

from rocsolid.comparison.repeats import counted_over
from rocsolid.measures.metric import Measure
from rocsolid.render.blocks import Block, Cell, Grid, Section, title_of
from rocsolid.report.comparisons import TUNED, how_tested
from rocsolid.results.comparisons import Comparison
from rocsolid.results.errors import counted
from rocsolid.results.estimate import Estimate, MeanEstimate, as_mean
from rocsolid.results.language import reworded, sentences, tr
from rocsolid.results.leaderboard import ComparisonData, Ranks, Standing
from rocsolid.results.report import ModelResult
from rocsolid.results.text import decimal, p_cell, p_text, percent

_MANY = 8
_UNCOUNTED = {
    "runs": reworded(tr("several runs"), "runs"),
    "folds": tr("folds"),
    "datasets": tr("data sets"),
}
_MARKED = tr("Marked: the best, and those that this data cannot tell from it.")


def standings(
    one: Measure,
    models: Mapping[str, ModelResult],
    comparisons: Sequence[Comparison],
    ranks: Ranks | None,
) -> Iterator[Standing]:
    """The models that give a metric, the best first: by mean rank if any, and then by value."""
    values = {
        n: own.metrics[one.name].value for n, own in models.items() if one.name in own.metrics
    }
    costs = {
        name: (ranks.mean_ranks[name] if ranks else 0, -one.metric.direction * value)
        for name, value in values.items()
        if not math.isnan(value)
    }
    order = sorted(costs, key=costs.__getitem__)
    best = next(iter(order), None)
    against = {
        c.b if c.a == best else c.a: c
        for c in comparisons
        if c.metric == one.name and best in (c.a, c.b)
    }
    for name in [*order, *(name for name in values if name not in costs)]:
        rank = 1 + sum(cost < costs[name] for cost in costs.values()) if name in costs else None
        gap, low, high, p_value = 0.0 if name == best else math.nan, math.nan, math.nan, math.nan
        tied = True if name == best else None
        if c := against.get(name):
            turned = 0 - c.difference, -c.high, -c.low
            gap, low, high = (c.difference, c.low, c.high) if c.a == name else turned
            p_value = c.p_adjusted
            tied = None if c.reason == TUNED or math.isnan(p_value) else c.better != best
        yield Standing(one.name, name, rank, values[name], gap, low, high, p_value, tied)


def _by_metric(report: ComparisonData) -> dict[str, dict[str, Standing]]:
    found: dict[str, dict[str, Standing]] = {}
    for one in report.leaderboard:
        found.setdefault(one.metric, {})[one.model] = one
    return found


def _marked(board: Mapping[str, Standing]) -> set[str]:
    """The models to mark. Where no other is judged, neither is the best."""
    judged = sum(one.tied_with_best is not None for one in board.values()) > 1
    return {name for name, one in board.items() if judged and one.tied_with_best}


def _mean(report: ComparisonData, model: str, metric: str) -> MeanEstimate:
    return as_mean(report.models[model].metrics[metric])


def _mean_ranks(report: ComparisonData) -> Ranks | None:
    return next((own for own in report.ranks if own.metric == report.headline), None)


def _repeats(report: ComparisonData) -> tuple[str, bool]:
    """What the means are over, such as "5 runs"; and whether the models differ in that number."""
    assert report.over is not None
    counts = {_mean(report, model, report.headline).runs for model in report.models}
    if len(counts) == 1:
        return counted_over(report.over, counts.pop()), False
    return _UNCOUNTED[report.over], True


def describe(report: ComparisonData) -> list[Section]:
    """The headline metric in full, and then the values of the others."""
    boards, many = _by_metric(report), len(report.models) > _MANY
    notes: list[str] = [_MARKED] if any(map(_marked, boards.values())) else []
    notes += how_tested(report) if len(report.models) > 2 else []
    if ranks := _mean_ranks(report):
        count, p_value = counted(len(ranks.datasets), "data set"), p_text(ranks.p_value)
        notes.append(
            tr(
                "Friedman's test that the models rank alike on {datasets}: {test}.",
                datasets=count,
                test=p_value,
            )
        )
    blocks: list[Block] = [_headline(report, boards[report.headline])]
    level = percent(report.level)
    title = tr("Leaderboard, with {level} intervals", level=level)
    if report.over:
        title = tr(
            "Leaderboard: means over {repeats}, with {level} intervals",
            repeats=_repeats(report)[0],
            level=level,
        )
    sections = [Section(title, [*blocks, *([sentences(*notes)] if notes else [])])]
    if len(boards) > 1 and (report.over or len(report.models) > 2):
        sections.append(Section(tr("Other metrics"), [wide(report, [*boards][1:], True)], many))
    return sections


def _headline(report: ComparisonData, board: Mapping[str, Standing]) -> Grid:
    metric, marked = report.headline, _marked(board)
    means, size = [_mean(report, name, metric) for name in board], len(str(len(board)))
    columns: dict[str, Sequence[Cell]] = {
        "": [f"{one.rank or '-':>{size}}" for one in board.values()],
        tr("model"): [*board],
        title_of(metric): means,
    }
    if report.over:
        columns[tr("SD")] = ["" if math.isnan(one.sd) else decimal(one.sd) for one in means]
    if report.over and _repeats(report)[1]:
        columns[tr("runs")] = [f"{one.runs:,}" for one in means]
    if ranks := _mean_ranks(report):
        columns[tr("mean rank")] = [f"{ranks.mean_ranks[name]:.2f}" for name in board]
    rest = [*board.values()][1:]
    if len(board) > _MANY or ranks:  # There is no room for intervals, which are not adjusted.
        columns[tr("gap")] = ["", *(decimal(one.difference) for one in rest)]
        columns["p"] = [
            "",
            *("" if s.tied_with_best is None else p_cell(s.p_adjusted) for s in rest),
        ]
    elif rest:
        columns[tr("gap to the best")] = ["", *map(_gap, rest)]
    strong = [(at, 2) for at, name in enumerate(board, 1) if name in marked]
    return Grid([[*columns], *zip(*columns.values(), strict=True)], 2, strong)


def _gap(one: Standing) -> Estimate:
    judged = one.tied_with_best is not None
    return Estimate(one.difference, one.low, one.high) if judged else Estimate(one.difference)


def wide(report: ComparisonData, metrics: Sequence[str], terse: bool = False) -> Grid:
    """A row for each model and a column for each metric: a mean with its standard deviation, or
    else a value with its interval; if `terse`, the value alone."""
    boards = _by_metric(report)

    def cell(model: str, metric: str) -> Cell:
        if model not in boards[metric]:
            return ""
        found = _mean(report, model, metric)
        if terse or (report.over and math.isnan(found.sd)):
            return decimal(found.value)
        return f"{decimal(found.value)} ± {decimal(found.sd)}" if report.over else found

    models = list(boards[report.headline])
    rows: list[list[Cell]] = [[model, *(cell(model, one) for one in metrics)] for model in models]
    strong = [
        (models.index(model) + 1, column)
        for column, metric in enumerate(metrics, 1)
        for model in _marked(boards[metric])
    ]
    return Grid([["" if terse else tr("Model"), *map(title_of, metrics)], *rows], strong=strong)


def for_a_paper(report: ComparisonData) -> tuple[Grid, str]:
    """Every compared metric in one table, and its caption."""
    grid, level = wide(report, [*_by_metric(report)]), percent(report.level)
    models, more = [str(row[0]) for row in grid.rows[1:]], list[list[str]]()
    shown = tr("Values with {level} intervals", level=level)
    if report.over:
        repeats, uneven = _repeats(report)
        shown = tr("Mean ± standard deviation over {repeats}", repeats=repeats)
        counts = (str(_mean(report, model, report.headline).runs) for model in models)
        more += [[tr("Runs"), *counts]] if uneven else []
    if ranks := _mean_ranks(report):
        more.append([tr("Mean rank"), *(f"{ranks.mean_ranks[model]:.2f}" for model in models)])
    caption = tr("{values}, on {rows}.", values=shown, rows=counted(report.rows, "row"))
    if report.over == "datasets":
        caption = tr("{values}.", values=shown)
    if grid.strong:
        caption = sentences(
            caption,
            tr(
                "Bold: the best, and those that cannot be told from it at {level}, with Holm's "
                "adjustment.",
                level=level,
            )
            if len(models) > 2
            else tr(
                "Bold: the best, and those that cannot be told from it at {level}.", level=level
            ),
        )
    rows = [[*row, *cells] for row, *cells in zip(grid.rows, *more, strict=True)]
    return grid._replace(rows=rows), caption

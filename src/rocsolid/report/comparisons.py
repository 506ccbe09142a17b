"""The models against one another: paired differences, and where their ROC curves cross."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.curve_needs import Leads
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inference.paired import holm
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure_of
from rocsolid.measures.statistics import Pair
from rocsolid.render.blocks import Block, Bullets, Cell, Grid, Section, title_of
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.contents import PAGE_ROWS, TEXT_ROWS, ranked_by
from rocsolid.results.comparisons import Comparison, Crossing, Lead
from rocsolid.results.errors import joined, option
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import clauses, labelled, sentences, tr
from rocsolid.results.report import ReportData
from rocsolid.results.text import p_cell

_LEADS_KEPT = 6
# How a test's name reads in prose. Any other is shown as it is.
_TESTS = {
    "delong": tr("DeLong's"),
    "delong-adjusted": tr("DeLong's, adjusted for thin data,"),
    "paired-delta-adjusted": tr("the delta method, adjusted for thin data,"),
    "mcnemar": tr("McNemar's"),
    "paired-delta": tr("the delta method"),
    "bootstrap": tr("the bootstrap"),
    "unpaired": tr("the models' own intervals"),
    "runs-and-rows": tr("Student's, over both runs and rows,"),
    "nadeau-bengio": tr("Nadeau and Bengio's corrected test"),
    "wilcoxon": tr("Wilcoxon's signed ranks"),
}
TUNED = tr("a threshold was tuned on these rows, and the test takes it as fixed")


def plan(evaluation: Evaluation) -> None:
    """Every pair on each headline metric, and its ROC curves."""
    for one, pairs in _compared_pairs(evaluation).items():
        evaluation.plan.compare(pairs, one)
    evaluation.plan.add(Leads(), _curve_pairs(evaluation.schema))


def _compared_pairs(evaluation: Evaluation) -> dict[Measure, list[Pair]]:
    schema, chosen = evaluation.schema, evaluation.options.chosen
    pairs: dict[Measure, list[Pair]] = {}
    # The verdict rests on what all the models give.
    common = ranked_by(schema, chosen, *schema.models) if chosen else []
    for pair in itertools.combinations(schema.models, 2):
        for one in dict.fromkeys([*common, *ranked_by(schema, chosen, *pair)]):
            pairs.setdefault(one, []).append(pair)
    return pairs


def _curve_pairs(schema: Schema) -> list[Pair]:
    scored = [name for name, model in schema.models.items() if model.scored]
    return [] if schema.positive is None else list(itertools.combinations(scored, 2))


def compute(evaluation: Evaluation, later: Mapping[str, Any]) -> dict[str, Any]:
    """The comparisons and crossings of every pair of models."""
    return {
        "comparisons": compare(evaluation, _compared_pairs(evaluation)),
        "crossings": tuple(_crossings(evaluation)),
    }


def tuned_among(evaluation: Answers, one: Measure, models: Iterable[str]) -> list[str]:
    """The models whose value of a metric rests on a threshold that these same rows chose.

    Tuning stops at another point of the curve on each sample, so that of two equally good models
    one gets clearly more recall and the other clearly more precision.
    """
    cut = one.metric.at_a_threshold
    return [model for model in models if cut and evaluation.rules[model].source == "tuned"]


def compare(evaluation: Answers, asked: Mapping[Measure, list[Pair]]) -> tuple[Comparison, ...]:
    """Some pairs on each metric, with Holm's adjustment across a metric's pairs."""
    found, risk = [], 1 - evaluation.options.level
    for one, pairs in asked.items():
        tests, name = [test for (test,) in evaluation.differences(pairs, one)], one.name
        adjusted = holm([p_value for _, p_value in tests])
        for (a, b), (gap, p_value), p_adjusted in zip(pairs, tests, adjusted, strict=True):
            # A rank test can go against a difference of means that one data set makes.
            side = gap.low if gap.low * gap.high > 0 else gap.value
            ahead = a if side * one.metric.direction > 0 else b
            numbers = gap.value, gap.low, gap.high, gap.method, p_value, p_adjusted
            tuned = tuned_among(evaluation, one, (a, b))
            better = ahead if p_adjusted < risk and not tuned else None
            reason = gap.reason or (TUNED if tuned else None)
            found.append(Comparison(a, b, name, *numbers, better, reason))
    return tuple(found)


def _crossings(evaluation: Evaluation) -> Iterator[Crossing]:
    """For each pair of ROC curves, where each is the higher."""
    statistics = evaluation.statistics()
    for a, b in _curve_pairs(evaluation.schema):
        if (leads := statistics[Leads(), (a, b)]) is not None:
            largest = sorted(heapq.nlargest(_LEADS_KEPT, leads, key=lambda lead: abs(lead[2])))
            found = (Lead(a if gap > 0 else b, low, high, abs(gap)) for low, high, gap in largest)
            yield Crossing(a, b, max(len(leads) - 1, 0), tuple(found))


def describe(report: ReportData, most_rows: int = TEXT_ROWS) -> list[Section]:
    """The paired differences, then where the ROC curves cross."""
    found, several = report.comparisons, len(report.models) > 2
    blocks = [*_table(found, several, most_rows), *how_tested(report)] if found else []
    if report.crossings:
        blocks.append(Bullets([_crossing_text(crossing) for crossing in report.crossings[:6]]))
    title: str = tr("Comparison")
    title = title if several or not found else labelled(title, f"{found[0].a} − {found[0].b}")
    return [Section(title, blocks)] if blocks else []


def _table(found: Sequence[Comparison], several: bool, most_rows: int) -> list[Block]:
    """Every metric and pair in one table. Of many pairs, the surest differences."""
    if several and most_rows == TEXT_ROWS:  # A note names the metrics that are not judged.
        found = [one for one in found if one.reason != TUNED] or found
    by_metric = [list(own) for _, own in itertools.groupby(found, lambda c: c.metric)]
    most = max(3 * most_rows // len(by_metric), 1)
    rows, shown, in_columns = list[list[Cell]](), 0, several and most_rows > TEXT_ROWS
    for own in by_metric:
        surest = heapq.nsmallest(
            most, own, lambda c: 2 if math.isnan(c.p_adjusted) else c.p_adjusted
        )
        title, pairs = title_of(own[0].metric), own if len(own) <= most else surest
        shown += len(pairs)
        if not several:
            rows.append([title, *_outcome(own[0])])
        elif in_columns:
            rows += [[title, f"{c.a} − {c.b}", *_outcome(c)] for c in pairs]
        else:  # A terminal has no room for a column of metrics beside one of pairs.
            rows += [[title, "", "", ""], *([f"  {c.a} − {c.b}", *_outcome(c)] for c in pairs)]
    names = [""] * (2 if in_columns else 1)
    head = [*names, tr("difference"), tr("adjusted p") if several else "p", tr("better")]
    table = Grid([head, *rows], len(names))
    if shown == len(found):
        return [table]
    return [
        table,
        tr("These are the surest differences. The JSON has {n:,} more.", n=len(found) - shown),
    ]


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The tables, beside a figure of each model's intervals."""
    cards = [Card(section) for section in describe(report, PAGE_ROWS)]
    return Chapter("comparison", tr("Comparison"), [*cards, *figures.of("models")] if cards else [])


def how_tested(report: ReportData) -> list[str]:
    """Which tests were used, and what was not judged."""
    return [*filter(None, (_tests_text(report), _tuning_text(report)))]


def _outcome(one: Comparison) -> list[Cell]:
    """The difference, the p-value and the winner."""
    if one.reason == TUNED:
        return [Estimate(one.difference), tr("no test"), tr("not judged")]
    return [
        Estimate(one.difference, one.low, one.high),
        p_cell(one.p_adjusted),
        one.better or tr("cannot tell"),
    ]


def _tuning_text(report: ReportData) -> str:
    """Why some differences are not judged, if any is not."""
    names = {measure_of(c.metric).in_prose: None for c in report.comparisons if c.reason == TUNED}
    if not names:
        return ""
    return tr(
        "No winner is named on {metrics} at a threshold that was tuned on these rows: tuning alone "
        "makes equally good models differ there. Compare them on other rows, with {option}.",
        metrics=joined([*names], "or"),
        option=option("threshold"),
    )


def _tests_text(report: ReportData) -> str:
    by_test: dict[str, dict[str, None]] = {}
    for one in report.comparisons:
        if one.test and one.reason != TUNED:
            test = _TESTS.get(one.test, one.test)
            by_test.setdefault(test, {})[measure_of(one.metric).in_prose] = None
    used = clauses(
        tr("{test} for {metrics}", test=test, metrics=joined([*names]))
        for test, names in by_test.items()
    )
    adjusted = tr("P-values have Holm's adjustment across the pairs; the intervals do not.")
    listing = tr("Paired tests: {tests}.", tests=used or tr("none"))
    return sentences(listing, adjusted if len(report.models) > 2 else None)


def _crossing_text(crossing: Crossing) -> str:
    """Where each of two ROC curves leads."""
    a, b, leads = crossing.a, crossing.b, crossing.leads
    if not leads:
        return tr("{a} and {b} have the same ROC curve.", a=a, b=b)
    if not crossing.count:
        upper, lower = (a, b) if leads[0].model == a else (b, a)
        return tr(
            "The ROC curve of {upper} is nowhere below that of {lower}.", upper=upper, lower=lower
        )
    ranges = {
        model: [
            tr("{low:.3g} to {high:.3g}", low=x.fpr_low, high=x.fpr_high)
            for x in leads
            if x.model == model
        ]
        for model in (a, b)
    }
    where = clauses(
        tr("{model} leads at FPR {ranges}", model=model, ranges=joined(own))
        for model, own in ranges.items()
        if own
    )
    times = {1: tr("once"), 2: tr("twice")}.get(crossing.count, tr("{n:,} times", n=crossing.count))
    return sentences(
        tr("The ROC curves of {a} and {b} cross {times}.", a=a, b=b, times=times),
        tr("In the largest stretches, {leads}.", leads=where)
        if crossing.count >= len(leads)
        else tr("{leads}.", leads=where),
    )

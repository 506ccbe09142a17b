"""Each metric's change since a stored report."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rocsolid.evaluation.answers import Answers, unpaired_test
from rocsolid.evaluation.baseline import StoredModel, StoredReport
from rocsolid.evaluation.changes import check_alike, counterpart, matched, no_counterpart
from rocsolid.inference.paired import holm
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure_of
from rocsolid.render.blocks import Block, Bullets, Cell, Grid, Section, title_of
from rocsolid.render.page.layout import Card, Chapter, Figures
from rocsolid.report.comparisons import TUNED, tuned_among
from rocsolid.report.metrics import rule_text
from rocsolid.results.baseline import Baseline, Change, Outcome
from rocsolid.results.errors import counted, joined, option, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import phrases, reworded, sentences, tr
from rocsolid.results.report import Finding, ModelResult, ReportData, warning
from rocsolid.results.rule import Rule
from rocsolid.results.text import percent

TUNED_BASELINE = tr(
    "the baseline's threshold was tuned on its rows, and the test takes it as fixed"
)
_OUTCOMES = {
    "better": reworded(tr("better than the baseline"), "better"),
    "worse": reworded(tr("worse than the baseline"), "worse"),
    "higher": reworded(tr("higher than the baseline"), "higher"),
    "lower": reworded(tr("lower than the baseline"), "lower"),
}
_SHIFT = 1.1  # A note says when either class's share has grown or shrunk by this factor.
_LONGEST_TITLE = 22  # Beside a longer one, a terminal has no room to repeat the present value.
_MODELS_IN_FULL = 2  # The tables of more models are details, which Markdown folds away.


def plan(evaluation: Answers) -> None:
    """A baseline that does not suit the rows is refused here. It needs no statistic of its own."""
    if (stored := evaluation.options.baseline) is not None:
        check_alike(stored, evaluation.schema)


def compute(evaluation: Answers, later: Mapping[str, Any]) -> dict[str, Any]:
    """The changes in the metrics of `later["models"]`, and what to know in reading them."""
    if (stored := evaluation.options.baseline) is None:
        return {"baseline": None}
    models: Mapping[str, ModelResult] = later["models"]
    pairs = {name: own for name in models if (own := counterpart(stored, name)) is not None}
    found = {
        (change.model, metric): change
        for metric in dict.fromkeys(metric for name in pairs for metric in models[name].metrics)
        for change in _changes(evaluation, stored, models, pairs, metric)
    }
    order = ((name, metric) for name in pairs for metric in models[name].metrics)
    changes = tuple(found[key] for key in order if key in found)
    rules = {name: (stored.models[own].rule, models[name].rule) for name, own in pairs.items()}
    notes = [
        *_on_the_models(stored, models, pairs, changes),
        *_on_the_thresholds(rules),
        *_on_the_rows(evaluation, stored, models, pairs, later["prevalence"]),
    ]
    return {"baseline": Baseline(stored.file, stored.rows, stored.prevalence, changes, (*notes,))}


def tuning(evaluation: Answers, one: Measure, model: str) -> str | None:
    """Why a change is not judged, if either value rests on a threshold that its own rows chose."""
    if tuned_among(evaluation, one, [model]):
        return TUNED
    stored = evaluation.options.baseline
    if stored is None or (name := counterpart(stored, model)) is None:
        return None
    was_tuned = stored.models[name].rule.source == "tuned"
    return TUNED_BASELINE if was_tuned and one.metric.at_a_threshold else None


def on_unlike_cuts(
    evaluation: Answers, gate: str, one: Measure, models: Iterable[str]
) -> Iterator[Finding]:
    """A gate that sets a metric against the baseline's at another threshold."""
    stored = evaluation.options.baseline
    assert stored is not None
    for model in models if one.metric.at_a_threshold else ():
        was, now = stored.models[counterpart(stored, model) or ""].rule, evaluation.rules[model]
        if _cut(was) != _cut(now):
            message = tr(
                "The gate {gate} compares {model} at {now} with the baseline at {was}, which alone "
                "can decide it. Give both reports the same {option}.",
                gate=quoted(gate, 200),
                model=model,
                now=rule_text(now),
                was=rule_text(was),
                option=option("threshold"),
            )
            yield warning("baseline-threshold", message, require=gate, model=model)


def _changes(
    evaluation: Answers,
    stored: StoredReport,
    models: Mapping[str, ModelResult],
    pairs: Mapping[str, str],
    metric: str,
) -> Iterator[Change]:
    """One metric's change for each model that has it in both, with Holm's adjustment."""
    one, level = measure_of(metric), evaluation.options.level
    both = {
        name: (models[name].metrics[metric], stored.models[own].metrics[metric])
        for name, own in pairs.items()
        if metric in models[name].metrics and metric in stored.models[own].metrics
    }
    tests = [unpaired_test(now, was, level) for now, was in both.values()]
    adjusted = holm([p_value for _, p_value in tests])
    for name, (gap, p_value), p_adjusted in zip(both, tests, adjusted, strict=True):
        (now, was), tuned = both[name], tuning(evaluation, one, name)
        numbers = now.value, was.value, gap.value, gap.low, gap.high, p_value, p_adjusted
        outcome = _outcome(one, gap.value) if p_adjusted < 1 - level and not tuned else None
        yield Change(name, pairs[name], metric, *numbers, outcome, gap.reason or tuned)


def _outcome(one: Measure, difference: float) -> Outcome:
    if not one.metric.direction:
        return "higher" if difference > 0 else "lower"
    return "better" if difference * one.metric.direction > 0 else "worse"


def _on_the_models(
    stored: StoredReport,
    models: Mapping[str, ModelResult],
    pairs: Mapping[str, str],
    changes: tuple[Change, ...],
) -> Iterator[str]:
    """The models and the metrics that have no change."""
    if alone := [name for name in models if name not in pairs]:
        yield no_counterpart(stored, alone)
    ours = (metric for name in pairs for metric in models[name].metrics)
    theirs = (metric for own in pairs.values() for metric in stored.models[own].metrics)
    shared, now = {change.metric for change in changes}, dict.fromkeys(ours)
    if new := [metric for metric in now if metric not in shared]:
        yield tr("The baseline does not hold {metrics}.", metrics=joined(new, "or"))
    if gone := [metric for metric in dict.fromkeys(theirs) if metric not in now]:
        yield tr("Only the baseline holds {metrics}.", metrics=joined(gone))
    if "coverage" in (*new, *gone):
        yield tr(
            "Only one of the two reports leaves out abstentions, which alone can move every "
            "metric. Give both the same {option}.",
            option=option("abstain"),
        )


def _on_the_thresholds(rules: Mapping[str, tuple[Rule, Rule]]) -> Iterator[str]:
    """Given each model's stored rule and its present one: which differ, and which were tuned."""
    moved: dict[str, list[str]] = {}
    for name, (was, now) in rules.items():
        if _cut(was) != _cut(now):
            cuts = tr(
                "{was} in the baseline, and {now} here", was=rule_text(was), now=rule_text(now)
            )
            moved.setdefault(cuts, []).append(name)
    for both, names in moved.items():
        yield sentences(
            tr(
                "The predictions of {models} are cut differently: {cuts}.",
                models=joined(names),
                cuts=both,
            )
            if len(rules) > 1
            else tr("The predictions are cut differently: {cuts}.", cuts=both),
            tr("That alone can move recall, precision and the like."),
        )
    places = [
        rows
        for side, rows in enumerate((tr("the baseline's rows"), tr("these rows")))
        if any(pair[side].source == "tuned" for pair in rules.values())
    ]
    if places:
        yield tr(
            "No change is judged at a threshold that was tuned on {rows}: tuning alone makes "
            "equally good models differ there. Give both reports a {option} from other rows.",
            rows=joined(places, "or"),
            option=option("threshold"),
        )


def _cut(rule: Rule) -> tuple[object, bool, bool] | None:
    return None if rule.cut is None else (rule.cut, rule.strict, rule.lower_is_positive)


def _on_the_rows(
    evaluation: Answers,
    stored: StoredReport,
    models: Mapping[str, ModelResult],
    pairs: Mapping[str, str],
    prevalence: float | None,
) -> Iterator[str]:
    """Whether the two sets of rows are weighted alike, mixed alike, and perhaps the same."""
    if evaluation.schema.sampling != (stored.weights == "sampling"):
        yield (
            tr(
                "Only this report has sampling weights, so the two may describe different "
                "populations."
            )
            if evaluation.schema.sampling
            else tr(
                "Only the baseline has sampling weights, so the two may describe different "
                "populations."
            )
        )
    was, name = stored.prevalence, next(iter(pairs))
    if was is not None and prevalence is not None:
        shares = (was, prevalence), (1 - was, 1 - prevalence)
        if stored.restated_prevalence is None and any(max(s) > _SHIFT * min(s) for s in shares):
            yield tr(
                "The positives' share went from {was} to {now}. That alone moves average "
                "precision, precision, F1, accuracy and the like. To take it out, give both "
                "reports one {option}.",
                was=percent(was),
                now=percent(prevalence),
                option=option("prevalence"),
            )
        if not math.isclose(was, prevalence):
            return
    if _same_sizes(models[name], stored.models[pairs[name]]):
        yield tr(
            "Each class has as many rows as in the baseline. If they are the same rows, these "
            "intervals are too wide: `rocsolid compare` pairs the two sets of predictions."
        )


def _same_sizes(model: ModelResult, stored: StoredModel) -> bool:
    classes = matched([row.label for row in model.classes], stored.classes)
    return 0 < len(classes) == len(model.classes) and all(
        math.isclose(row.support, stored.classes[classes[row.label]].support)
        for row in model.classes
    )


def describe(report: ReportData, longest_title: float = _LONGEST_TITLE) -> list[Section]:
    """What the baseline is and how it differs, then a table of changes for each model."""
    if (baseline := report.baseline) is None:
        return []
    by_model = [list(own) for _, own in itertools.groupby(baseline.changes, lambda c: c.model)]
    size = [counted(baseline.rows, "row")]
    if baseline.prevalence is not None:
        size.append(tr("{share} positive", share=percent(baseline.prevalence)))
    adjusted = tr("Outcomes have Holm's adjustment across the models; the intervals do not.")
    opening: list[Block] = [
        sentences(
            tr(
                "Against {baseline} ({size}). The {level} intervals are unpaired: they count the "
                "chance in both sets of rows.",
                baseline=baseline.file or tr("a stored report"),
                size=phrases(size),
                level=percent(report.level),
            ),
            adjusted if len(by_model) > 1 else None,
        )
    ]
    opening += [Bullets(baseline.notes)] if baseline.notes else []
    folded = len(by_model) > _MODELS_IN_FULL
    tables = [Section(_title(own[0]), _table(own, longest_title), folded) for own in by_model]
    return [Section(tr("Baseline"), opening), *tables]


def on_page(report: ReportData, figures: Figures) -> Chapter:
    """The same, with the present values beside every title."""
    cards = [Card(section) for section in describe(report, math.inf)]
    return Chapter("baseline", tr("Changes"), cards)


def _title(change: Change) -> str:
    if change.model == change.baseline_model:
        return tr("Change: {model} − the baseline", model=change.model)
    return tr(
        "Change: {model} − the baseline's {other}", model=change.model, other=change.baseline_model
    )


def _table(changes: list[Change], longest_title: float) -> list[Block]:
    """One model's changes, and why any has no interval."""
    rows: list[list[Cell]] = [["", tr("baseline"), tr("now"), tr("change"), tr("outcome")]]
    untested: dict[str, list[str]] = {}
    for one in changes:
        gap = Estimate(one.difference, one.low, one.high)
        outcome = _OUTCOMES[one.outcome] if one.outcome else tr("cannot tell")
        if one.reason in (TUNED, TUNED_BASELINE):
            gap, outcome = Estimate(one.difference), tr("not judged")
        elif one.reason:
            outcome = tr("no test")
            untested.setdefault(one.reason, []).append(measure_of(one.metric).in_prose)
        values = Estimate(one.baseline_value), Estimate(one.value)
        rows.append([title_of(one.metric), *values, gap, outcome])
    if any(len(title_of(one.metric)) > longest_title for one in changes):
        rows = [[*row[:2], *row[3:]] for row in rows]
    reasons = [
        tr("No test of {metrics}: {reason}.", metrics=joined(names, "or"), reason=why)
        for why, names in untested.items()
    ]
    return [Grid(rows), *([sentences(*reasons)] if reasons else [])]

"""The fields of a comparison, from its answers."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from rocsolid.comparison import flips, leaderboard
from rocsolid.comparison.datasets import Datasets
from rocsolid.comparison.questions import Questions
from rocsolid.comparison.repeats import (
    Repeats,
    Sizes,
    on_few_rows,
    on_the_rows,
    sizes_of,
    slices_of,
)
from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import refusal
from rocsolid.measures.metric import Measure
from rocsolid.measures.registry import measure_of
from rocsolid.report import checks, comparisons, gates, sections, slices, summary, weak_slices
from rocsolid.report.checks import finding
from rocsolid.results.errors import InputError, joined, option, quoted
from rocsolid.results.estimate import MeanEstimate, as_mean
from rocsolid.results.language import sentences, tr
from rocsolid.results.report import Finding, Frozen, ModelResult, SliceResult

_FITTED = tr("With one run each, this is about these fitted models, not their methods.")


def fields_of(answers: Answers, questions: Questions) -> dict[str, Any]:
    """Those of a report, then the leaderboard, the flips and the ranks."""
    single = answers if isinstance(answers, Evaluation) else None
    if single:
        flips.plan(single)
    whole = single and not questions.chosen
    fields = _as_reported(single) if single and whole else _as_asked(answers, questions)
    compared = [fields["headline"], *(one.metric for one in fields["comparisons"])]
    measures = [*map(measure_of, dict.fromkeys(compared + fields.pop("compared", [])))]
    models, tested = fields["models"], fields["comparisons"]
    ranks = [answers.ranks(m, tested) if isinstance(answers, Datasets) else None for m in measures]
    board = [
        standing
        for one, own in zip(measures, ranks, strict=True)
        for standing in leaderboard.standings(one, models, tested, own)
    ]
    expected = answers.options.prevalence or fields["prevalence"]
    nearest = sorted(tested, key=lambda c: (math.isnan(c.difference), abs(c.difference)))
    verdict = summary.verdict(measures[0], board[0].model, models, nearest, expected)
    return fields | {
        "verdict": sentences(verdict, _FITTED) if single else _over(answers, verdict),
        "over": answers.over if isinstance(answers, Repeats) else None,
        "leaderboard": tuple(board),
        "flips": single and flips.count(single),
        "ranks": tuple(filter(None, ranks)),
    }


def _over(answers: Answers, verdict: str) -> str:
    assert isinstance(answers, Repeats)
    counted = {
        "runs": tr("The intervals allow for both the runs and the test rows."),
        "folds": tr("The intervals allow for the overlap of the folds' training rows."),
        "datasets": tr("The values are means over data sets, and the tests go by ranks."),
    }
    return sentences(verdict, counted[answers.over])


def _as_reported(evaluation: Evaluation) -> dict[str, Any]:
    """All that `report` gives for the joined table."""
    fields = sections.compute(evaluation)

    def of_one_run(models: Mapping[str, ModelResult]) -> Frozen[ModelResult]:
        return Frozen(
            (name, replace(own, metrics=Frozen(_means(own.metrics))))
            for name, own in models.items()
        )

    return fields | {
        "models": of_one_run(fields["models"]),
        "slices": tuple(replace(one, models=of_one_run(one.models)) for one in fields["slices"]),
        "findings": _distinct(fields["findings"]),
    }


def _means(estimates: Mapping[str, Any]) -> dict[str, MeanEstimate]:
    return {name: as_mean(one) for name, one in estimates.items()}


def _as_asked(answers: Answers, questions: Questions) -> dict[str, Any]:
    """The metrics that were asked for, with no matrices, classes or curves."""
    schema, options = answers.schema, answers.options
    shown = {model: _shown(answers, questions, model) for model in schema.models}
    ranked = (questions.compared(schema, model) for model in schema.models)
    compared = [m for m in dict.fromkeys(itertools.chain(*ranked)) if _giving(shown, m)]
    _check_chosen(answers, questions, shown)
    pairs = {one: [*itertools.combinations(_giving(shown, one), 2)] for one in compared}
    pairs = {one: own for one, own in pairs.items() if own}
    gates.plan(answers)
    for model, by in itertools.product(shown, (None, *schema.slices)):
        for one in shown[model]:
            answers.expect(model, one, by, None)
    for one, own in pairs.items():
        for a, b in own:
            answers.expect(a, one, None, b)
    (models,), sizes = _results(answers, shown, None), sizes_of(answers)
    prevalence = _prevalence(answers, sizes, None, None)
    common = [one for one in compared if len(_giving(shown, one)) == len(shown)]
    by_rarity = not questions.chosen and not isinstance(answers, Datasets) and len(common) > 1
    main = summary.headline(common, options.prevalence or prevalence if by_rarity else None)
    sliced = [[*_slices(answers, shown, sizes, by)] for by in schema.slices]
    clusters = answers.clusters if isinstance(answers, Repeats) else _clusters(answers)
    return {
        "task": schema.task,
        "rows": sizes[None, None].rows,
        "level": options.level,
        "labels": schema.labels,
        "positive": None if schema.positive is None else schema.pair[1],
        "prevalence": prevalence,
        "restated_prevalence": options.prevalence,
        "weights": schema.weight_kind,
        "clusters": clusters,
        "headline": main.name,
        "compared": [one.name for one in compared],
        "models": models,
        "comparisons": comparisons.compare(answers, pairs),
        "crossings": (),
        "slices": tuple(itertools.chain(*sliced)),
        "slice_summaries": tuple(one for parts in sliced for one in slices.summaries(parts)),
        "findings": _distinct([*_findings(answers, models, compared)]),
        **gates.compute(answers, {}),
        **(weak_slices.compute(answers, {}) if isinstance(answers, Evaluation) else {}),
    }


def _clusters(answers: Answers) -> int | None:
    assert isinstance(answers, Evaluation)
    return answers.design().cluster_count


def _shown(answers: Answers, questions: Questions, model: str) -> list[Measure]:
    if not isinstance(answers, Repeats):
        return questions.shown(answers.schema, model)
    if questions.chosen:
        return [one for one in questions.shown(answers.schema, model) if answers.has(model, one)]
    return [one for one in questions.shown(answers.schema, model) if answers.always_has(model, one)]


def _giving(shown: Mapping[str, Sequence[Measure]], one: Measure) -> list[str]:
    return [model for model, own in shown.items() if one in own]


def _check_chosen(
    answers: Answers, questions: Questions, shown: Mapping[str, Sequence[Measure]]
) -> None:
    """Refuse a metric that no model gives, and a choice by which some model cannot be ranked."""
    givers = [_giving(shown, one) for one in questions.chosen]
    unranked = all(len(own) < len(shown) for own in givers)
    for one, own in zip(questions.chosen, givers, strict=True):
        if not own or unranked:
            model = next(model for model in shown if model not in own)
            why = refusal(answers.schema, model, one) or f"{quoted(model)} does not give it."
            raise InputError(f"In {option('metrics', one.name)}: {why}")


def _results(
    answers: Answers, shown: Mapping[str, Sequence[Measure]], by: str | None
) -> list[Frozen[ModelResult]]:
    """Every model's results, for each slice."""
    columns = []
    for model, measures in shown.items():
        names, rule = [one.name for one in measures], answers.rules[model]
        rows = zip(*answers.estimates(model, measures, by), strict=True)
        metrics = (Frozen(_means(dict(zip(names, row, strict=True)))) for row in rows)
        columns.append([ModelResult(model, rule, None, own) for own in metrics])
    return [Frozen(zip(shown, row, strict=True)) for row in zip(*columns, strict=True)]


def _prevalence(answers: Answers, sizes: Sizes, by: str | None, value: Any) -> float | None:
    size = sizes[by, value]
    return None if answers.schema.positive is None else size.positive / size.weight


def _slices(
    answers: Answers, shown: Mapping[str, Sequence[Measure]], sizes: Sizes, by: str
) -> Iterator[SliceResult]:
    values = slices_of(answers.schema, by)
    for value, models in zip(values, _results(answers, shown, by), strict=True):
        share = _prevalence(answers, sizes, by, value)
        yield SliceResult(by, value, sizes[by, value].rows, share, models)


def _findings(
    answers: Answers, models: Mapping[str, ModelResult], compared: Sequence[Measure]
) -> Iterator[Finding]:
    yield from on_the_rows(answers)
    if isinstance(answers, Datasets):
        yield from answers.on_missing_cells(compared)
        yield from answers.on_too_few(compared[0])
    for result in filter(checks.is_reversed, models.values()):
        yield from checks.on_the_ranking(result, len(models) > 1)
    if tuned := [name for name, rule in answers.rules.items() if rule.source == "tuned"]:
        yield finding(
            "tuned-threshold",
            tr(
                "The threshold of {models} was chosen on the test rows, so the figures at it are "
                "optimistic. Set your own with {option}.",
                models=joined([*tuned[:6], *([tr("others")] if tuned[6:] else [])]),
                option=option("threshold"),
            ),
            models=tuned,
        )
    yield from gates.on_tuned_differences(answers)
    if isinstance(answers, Repeats):
        yield from answers.assumptions
    elif isinstance(answers, Evaluation):
        yield from on_few_rows(answers, sizes_of(answers))


def _distinct(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Each once, warnings first. Many tables raise the same doubt."""
    found = {(one.code, one.message, one.model): one for one in findings}
    return tuple(sorted(found.values(), key=lambda one: not one.warning))

"""The checks behind the findings. Each says nothing unless it is sure."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rocsolid.evaluation.curve_needs import EndTies
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.net_benefit import is_cut_at_risk
from rocsolid.measures.registry import measure
from rocsolid.report.calibration_check import on_calibration
from rocsolid.results.errors import counted, joined, listed, lower_for, more, option, quoted
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import sentences, tr, trn
from rocsolid.results.report import ClassResult, Confused, Finding, Frozen, ModelResult, warning
from rocsolid.results.rule import Rule
from rocsolid.results.text import decimal, percent

END_TIES = EndTies("one-vs-rest")
_READINGS = ((0.7, tr("low")), (0.85, tr("fair")), (0.95, tr("good")), (math.inf, tr("excellent")))


def finding(code: str, message: str, model: str | None = None, **numbers: Any) -> Finding:
    """A Finding with its numbers frozen."""
    return Finding(code, message, model, Frozen(numbers))


def on_cutting_differences(evaluation: Evaluation) -> Iterator[Finding]:
    """A threshold that may have been meant for one of two columns of logits."""
    for name, model in evaluation.schema.models.items():
        if model.difference and (
            threshold := evaluation.options.threshold_of(evaluation.schema, name)
        ):
            yield warning(
                "threshold-on-difference",
                tr(
                    "The threshold {threshold:g} cuts the difference of two scores that do not add "
                    "up to 1, on which 0 is even odds. To cut a probability, set {option}; to cut "
                    "one column, give that column alone.",
                    threshold=threshold,
                    option=option("logits", True),
                ),
                threshold=threshold,
            )


def on_net_benefits(evaluation: Evaluation, asked: Iterable[Measure]) -> Iterator[Finding]:
    """A net benefit that was asked for, where scores are cut somewhere else than at its risk."""
    risks = [one.options["risk"] for one in asked if one.metric.name == "net_benefit"]
    for name, rule in evaluation.rules.items():
        elsewhere = [risk for risk in risks if risk != rule.threshold]
        if rule.cut is None or not elsewhere or is_cut_at_risk(evaluation.schema, name, rule):
            continue
        cause = tr(
            "The net benefit of {model} at risk {risk:g} is that of treating the rows with a score "
            "{cut}, and not those with that risk.",
            model=name,
            risk=elsewhere[0],
            cut=rule.comparison,
        )
        advice = (
            tr("For the decision curve's value, leave {option} out.", option=option("threshold"))
            if evaluation.schema.models[name].probabilities
            else tr(
                "For the decision curve's value, give probabilities from 0 to 1, not percentages."
            )
        )
        yield warning("net-benefit-cut", sentences(cause, advice), model=name, risk=elsewhere[0])


def on_logits(schema: Schema) -> Iterator[Finding]:
    """Probabilities that were said to be logits."""
    for name, model in schema.models.items():
        if model.like_probabilities:
            yield warning(
                "looks-like-probabilities",
                tr(
                    "The scores of {model} could all be probabilities, but were read as logits. If "
                    "they are probabilities, that spoils the log loss and every figure at a "
                    "threshold: leave {option} out.",
                    model=quoted(name),
                    option=option("logits" if model.logits else "softmax", True),
                ),
            )


def is_reversed(result: ModelResult) -> bool:
    """Whether a model's AUC is clearly below chance."""
    auc = _auc(result)
    return auc is not None and auc.high < 0.5


def beats_chance(result: ModelResult) -> bool:
    """Whether a model's AUC is clearly above it."""
    auc = _auc(result)
    return auc is not None and auc.low > 0.5


def _auc(result: ModelResult) -> Estimate | None:
    return result.metrics.get("roc_auc") or result.metrics.get("roc_auc_macro")


def reading_of(result: ModelResult) -> tuple[float, str] | None:
    """A model's AUC and the usual word for it, unless it is reversed or has no interval."""
    if (auc := _auc(result)) is None or math.isnan(auc.low) or is_reversed(result):
        return None
    return auc.value, next(word for limit, word in _READINGS if auc.value < limit)


def on_the_ranking(result: ModelResult, several: bool) -> Iterator[Finding]:
    """How to read a model's areas."""
    auc = _auc(result)
    for name in ("roc_auc", "average_precision", "roc_auc_macro", "average_precision_macro"):
        if (area := result.metrics.get(name)) and area.bounds:
            yield finding(
                "binned-scores",
                tr(
                    "The scores were binned. The exact {metric} of these rows is from {low:.6f} to "
                    "{high:.6f}; more bins would narrow that.",
                    metric=measure(name).in_prose,
                    low=area.bounds[0],
                    high=area.bounds[1],
                ),
                result.name,
                metric=name,
                bounds=list(area.bounds),
            )
    if auc is None or math.isnan(auc.low):
        return
    if (reading := reading_of(result)) is None:
        turn = lower_for(result.name) if several else option("lower_is_positive", True)
        message = sentences(
            tr(
                "An AUC of {auc} is clearly below chance, so the score or the positive class is "
                "probably reversed.",
                auc=decimal(auc.value),
            ),
            tr(
                "Check {option}, or take this model's high scores as positive.",
                option=option("pos_label"),
            )
            if result.lower_is_positive
            else tr("Check {option}, or set {turn}.", option=option("pos_label"), turn=turn),
        )
        yield finding("auc-reversed", message, result.name, roc_auc=auc.value)
        return
    _, word = reading
    message = sentences(
        tr(
            "An AUC of {auc} is {word} by the usual rule of thumb.",
            auc=decimal(auc.value),
            word=word,
        ),
        tr("So high a score is worth a check for leakage.") if word == "excellent" else None,
        tr("It is not clearly better than chance.") if auc.low <= 0.5 else None,
    )
    yield finding("auc-reading", message, result.name, roc_auc=auc.value, reading=str(word))


def on_the_scores(
    evaluation: Evaluation, result: ModelResult, prevalence: float | None
) -> Iterator[Finding]:
    """Scores that are logits, hard labels, saturated or poorly calibrated."""
    name, model = result.name, evaluation.schema.models[result.name]
    of_classes = model.top_class or evaluation.schema.task == "multiclass"
    if model.difference:
        negative, positive = map(quoted, evaluation.schema.pair)
        yield finding(
            "looks-like-logits",
            tr(
                "The two scores of a row do not add up to 1, so they look like logits. Rows are "
                "ranked by the score for {positive} less that for {negative}; {option} turns each "
                "row into probabilities.",
                positive=positive,
                negative=negative,
                option=option("logits", True),
            ),
            name,
            **dict(zip(("low", "high"), map(float, model.score_range or ()), strict=True)),
        )
    elif model.score_range and not model.in_unit_range and of_classes:
        low, high = map(float, model.score_range)
        yield finding(
            "looks-like-logits",
            tr(
                "The class scores run from {low:.3g} to {high:.3g}, so they look like logits. They "
                "are ranked as given; {option} turns each row into probabilities, which changes "
                "the one-vs-rest areas.",
                low=low,
                high=high,
                option=option("logits", True),
            ),
            name,
            low=low,
            high=high,
        )
    at_ends, tied_pairs = _saturation(evaluation, name)
    if at_ends > 1 - 1e-12:
        yield finding(
            "hard-labels",
            tr(
                "The scores take at most two values, so the curves have one point and the areas "
                "say little. Give the model's probabilities or margins."
            ),
            name,
            tied_pairs=tied_pairs,
        )
        return
    if model.probabilities and at_ends >= 0.5 and tied_pairs >= 0.01:
        yield finding(
            "saturated-scores",
            tr(
                "{share} of the rows have the very highest or lowest score, where no threshold can "
                "part them. Save the scores with more digits, or as logits.",
                share=percent(at_ends),
            ),
            name,
            share=at_ends,
            tied_pairs=tied_pairs,
        )
    yield from on_calibration(evaluation, result, prevalence)


def _saturation(evaluation: Evaluation, name: str) -> tuple[float, float]:
    """The share of rows at the two extreme scores, and of the pairs of a positive and a negative
    that are tied there."""
    statistics, design = evaluation.statistics(), evaluation.design()
    if (END_TIES, name) not in statistics or design.rows[0] < 10 or not design.support.all():
        return 0.0, 0.0
    (ends,), (first, second) = statistics[END_TIES, name], design.support[0].tolist()
    tied_pairs = sum(float(pos) * float(neg) for pos, neg in ends)
    return float(sum(map(sum, ends)) / (first + second)), tied_pairs / first / second


def on_tuning(model: str, rule: Rule) -> Iterator[Finding]:
    """A threshold that was chosen on the rows that it is judged on."""
    if rule.source == "tuned":
        message = sentences(
            tr(
                "The threshold was chosen on this same data, for the best {objective}, so the "
                "figures at it are optimistic.",
                objective=rule.objective,
            )
            if rule.objective
            else tr(
                "The threshold was chosen on this same data, so the figures at it are optimistic."
            ),
            tr(
                "Check it on other rows, or set your own with {option}.", option=option("threshold")
            ),
        )
        yield finding("tuned-threshold", message, model, threshold=rule.threshold)


def on_the_predictions(result: ModelResult, multilabel: bool) -> Iterator[Finding]:
    """A tuned threshold, classes never predicted, and accuracy that guessing would earn."""
    name = result.name
    retune = (
        tr("Try another {option}.", option=option("threshold"))
        if result.rule.cut is not None
        else tr("Check the model and its labels.")
    )
    yield from on_tuning(name, result.rule)
    if missed := [row.label for row in result.classes if row.support and not row.predicted]:
        yield finding(
            "class-never-predicted",
            sentences(
                trn(
                    "{n:,} class is never predicted: {labels}.",
                    "{n:,} classes are never predicted: {labels}.",
                    len(missed),
                    labels=listed(missed),
                ),
                tr("Precision is undefined there, and counts as 0 in averages."),
                retune,
            ),
            name,
            labels=missed,
        )
    if multilabel or sum(row.support > 0 for row in result.classes) < 2:
        return
    largest = max(result.classes, key=lambda row: row.support)
    accuracy = result.metrics["accuracy"].value
    baseline = largest.support / sum(row.support for row in result.classes)
    if accuracy <= baseline + 1e-12:
        yield finding(
            "no-better-than-majority",
            tr(
                "An accuracy of {accuracy} is no better than always guessing {label} ({share}). "
                "Judge it by recall and precision.",
                accuracy=decimal(accuracy),
                label=quoted(largest.label),
                share=decimal(baseline),
            ),
            name,
            accuracy=accuracy,
            baseline=baseline,
        )


def on_weak_classes(result: ModelResult) -> Iterator[Finding]:
    """Classes of which most rows are surely missed."""
    weak = [row for row in result.classes if row.predicted and row.metrics["recall"].high < 0.5]
    weak.sort(key=lambda row: row.metrics["recall"].high)
    if not weak:
        return
    usual = {pair.true: pair for pair in reversed(result.most_confused)}
    shown = [_missed(row, usual.get(row.label)) for row in weak[:3]]
    if len(weak) > 3:
        shown.append(more(len(weak) - 3))
    yield finding(
        "weak-class",
        tr(
            "Most rows are missed in {classes}: {labels}.",
            classes=counted(len(weak), "class", "classes"),
            labels=joined(shown),
        ),
        result.name,
        labels=[row.label for row in weak],
    )


def _missed(row: ClassResult, pair: Confused | None) -> str:
    label, recall = quoted(row.label), decimal(row.metrics["recall"].value)
    if pair is None:
        return tr("{label} (recall {recall})", label=label, recall=recall)
    return tr(
        "{label} (recall {recall}; {share} are taken for {other})",
        label=label,
        recall=recall,
        share=percent(pair.share),
        other=quoted(pair.predicted),
    )


def on_the_thresholds(results: Mapping[str, ModelResult]) -> Iterator[Finding]:
    """Models of which only some had a threshold tuned."""
    tuned = [name for name, result in results.items() if result.threshold_source == "tuned"]
    if 0 < len(tuned) < len(results):
        yield finding(
            "unlike-thresholds",
            tr(
                "Only {models} had a threshold tuned, so accuracy, F1, precision and recall do not "
                "compare the models fairly. Give each its own {option}.",
                models=joined(tuned),
                option=option("threshold"),
            ),
            models=tuned,
        )

"""Metrics as plain floats, under keys that experiment trackers accept."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rocsolid.evaluation.answers import Answers
from rocsolid.evaluation.evaluation import Evaluation
from rocsolid.evaluation.lookup import Request, request
from rocsolid.inputs.doubts import warn_of
from rocsolid.inputs.schema import Schema
from rocsolid.measures.chosen import few_metrics
from rocsolid.measures.metric import EACH, Measure, Metric
from rocsolid.measures.registry import find_metric
from rocsolid.report import checks, label_checks
from rocsolid.report.contents import compared_measures, reported_measures
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.expressions import Expression, parse_expression, split_expressions
from rocsolid.results.report import Finding

_NOT_IN_A_KEY = re.compile(r"(?:[^\w.-]|\.(?=\.))+")
_SPELT_OUT = str.maketrans({"+": "plus", "#": "sharp", "<": "lt", ">": "gt", "≤": "le", "≥": "ge"})
_LONGEST_KEY = 250  # MLflow's limit.


class Wanted(NamedTuple):
    """An expression as it was written and parsed, and its key before any class or slice."""

    text: str
    expression: Expression
    key: str

    @property
    def metric(self) -> Metric:
        """The metric that it names."""
        return find_metric(self.expression.metric)


def only_counts(wanted: Sequence[Wanted] | None) -> bool:
    """Whether the true and predicted classes are all that is needed."""
    return bool(wanted) and all(one.metric.of_predictions for one in wanted or ())


def wanted_of(metrics: Any) -> list[Wanted] | None:
    """The value of `metrics`, checked as far as it can be without the rows."""
    if metrics is None:
        return None
    if isinstance(metrics, Mapping):
        found = [
            (_wanted(text) if isinstance(text, str) else _not_a_name(text))._replace(key=_word(key))
            for key, text in few_metrics(metrics.items())
        ]
    else:
        texts = (
            split_expressions(metrics)
            if not hasattr(metrics, "__iter__") or isinstance(metrics, str)
            else metrics
        )
        found = [
            _wanted(text) if isinstance(text, str) else _not_a_name(text)
            for text in few_metrics(texts)
        ]
    if not found:
        raise InputError(f"{option('metrics')} is empty. Name some, or leave it out.")
    return found


def _not_a_name(given: Any) -> Wanted:
    raise InputError(
        f"{option('metrics')} takes names, such as 'roc_auc', and not {quoted(given)}."
    )


@functools.lru_cache(1024)
def _wanted(text: str) -> Wanted:
    parsed = parse_expression(text)
    find_metric(parsed.metric)
    words = [f"{key}_{value}" for key, value in parsed.qualifiers.items() if key != "each"]
    return Wanted(
        text, parsed, _word("_".join([parsed.metric, *words, *filter(None, [parsed.end])]))
    )


def _word(text: Any) -> str:
    word = _NOT_IN_A_KEY.sub("_", str(text).translate(_SPELT_OUT))
    return "_" if word in ("", ".") else word


@functools.lru_cache(64)
def prefix_of(prefix: str) -> str:
    """The value of `prefix`, as it starts a key."""
    if not isinstance(prefix, str) or len(prefix) > _LONGEST_KEY // 2:
        raise InputError(f"{option('prefix')} takes a short text, such as 'val/'.")
    *folders, start = prefix.split("/")
    return "".join(f"{_word(one)}/" for one in folders if one) + _NOT_IN_A_KEY.sub("_", start)


def scores_of(answers: Answers, wanted: Sequence[Wanted] | None, prefix: str) -> dict[str, float]:
    """The numbers. Only an expression that needs an interval has one worked out."""
    prefix, schema = prefix_of(prefix), answers.schema
    asked = [*_requests(schema, wanted)]
    for one, asking, model in asked:
        if isinstance(own := answers.answering(asking.measure), Evaluation) and _is_plain(
            one, asking
        ):
            for measure in _measures(asking, schema):
                own.expect_values(model, measure, asking.by)
        else:
            asking.plan(own, model)
    found, named = dict[str, float](), dict[str, Any]()
    for one, asking, model in asked:
        several = asking.model is None and len(schema.models) > 1 + (asking.minus is not None)
        start = prefix + (f"{_word(model)}/" if several else "") + one.key
        for value, label, number in _numbers(answers.answering(asking.measure), one, asking, model):
            key = start + (f"_class_{_word(label)}" if asking.each_class else "")
            key += _word(f"_{asking.by}_{value}") if asking.each_slice else ""
            _check_key(
                key,
                named.setdefault(key, (asking, model, value, label))
                == (asking, model, value, label),
            )
            found[key] = float(number)
    return found


def _check_key(key: str, is_new: bool) -> None:
    if not is_new or len(key) > _LONGEST_KEY:
        fault = f"is over {_LONGEST_KEY} characters long" if is_new else "would name two numbers"
        raise InputError(
            f"The key {quoted(key)} {fault}. Give {option('metrics')} as a dict from keys of your "
            "own to metrics, with label= for each class."
        )


def _requests(
    schema: Schema, wanted: Sequence[Wanted] | None
) -> Iterator[tuple[Wanted, Request, str]]:
    for model in schema.models:
        for one in wanted or _headlines(schema, model):
            asking = request(schema, one.expression.metric, one.expression.qualifiers)
            if model == asking.model or (asking.model is None and model != asking.minus):
                yield one, asking, model


def _headlines(schema: Schema, model: str) -> list[Wanted]:
    shares = [one for one in reported_measures(schema, model) if one.metric.reads == "answers"]
    return [_wanted(one.name) for one in (*compared_measures(schema, model), *shares)]


def _is_plain(one: Wanted, asking: Request) -> bool:
    contrast = asking.minus or asking.baseline or asking.over or asking.versus is not None
    return not (one.expression.end or contrast)


def _measures(asking: Request, schema: Schema) -> list[Measure]:
    """Counts are had for all the classes at once."""
    at_once = asking.each_class and asking.measure.metric.reads == "counts" and not schema.invalid
    return [asking.measure._replace(label=EACH)] if at_once else asking.measures(schema)


def _numbers(
    answers: Answers, one: Wanted, asking: Request, model: str
) -> Iterator[tuple[Any, Any, float]]:
    """Each slice's value, class and number."""
    if not (isinstance(answers, Evaluation) and _is_plain(one, asking)):
        for value, label, estimate, _ in asking.answers(answers, model):
            yield value, label, getattr(estimate, one.expression.end or "value")
        return
    schema, by = answers.schema, asking.by
    values = [None] if by is None else schema.slices[by]
    for measure in _measures(asking, schema):
        labels = schema.labels if measure.label is EACH else [measure.label]
        numbers = answers.values(model, measure, by).reshape(len(values), len(labels))
        for label, by_slice in zip(labels, numbers.T.tolist(), strict=True):
            yield from ((values[at], label, by_slice[at]) for at in asking.places(schema))


def scores_with_doubts(
    evaluation: Evaluation, wanted: Sequence[Wanted] | None, prefix: str
) -> dict[str, float]:
    """The `scores_of` rows that get no report. What it would warn of becomes a warning."""
    cut = wanted is None or any(
        one.metric.at_a_threshold or one.metric.of_predictions for one in wanted
    )
    for own in filter(None, (evaluation, evaluation.as_multilabel)):
        if not cut:
            own.skip_tuning()
    asked = [asking for _, asking, _ in _requests(evaluation.schema, wanted)]
    if unused := [by for by in evaluation.schema.slices if all(one.by != by for one in asked)]:
        raise InputError(
            f"No metric is asked for by {quoted(unused[0])}. Name one, as in "
            f"'accuracy(each={unused[0]})', or leave {option('by')} out."
        )
    found = scores_of(evaluation, wanted, prefix)
    warn_of(checks.on_net_benefits(evaluation, [one.measure for one in asked]))
    warn_of([one for one in evaluation.warnings if one.warning] + [*_doubts(evaluation, cut)])
    return found


def _doubts(evaluation: Evaluation, cut: bool) -> Iterator[Finding]:
    schema = evaluation.schema
    yield from checks.on_logits(schema)
    yield from label_checks.on_one_hot_logits(evaluation)
    if not cut:
        return
    yield from checks.on_cutting_differences(evaluation)
    yield from label_checks.on_padded_rows(evaluation)
    for model, rule in evaluation.rules.items():
        yield from checks.on_tuning(model, rule)
        if isinstance(schema.labels[0], str):  # A small batch often lacks a numbered class.
            yield from label_checks.on_unknown_answers(evaluation, model)

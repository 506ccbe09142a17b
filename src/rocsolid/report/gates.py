"""Conditions that a report must meet, for CI."""

import math
from collections.abc import Iterator

from rocsolid.report.lookup import request
from rocsolid.report.study import Study
from rocsolid.results.errors import InputError, quoted
from rocsolid.results.expressions import Condition
from rocsolid.results.report import Gate
from rocsolid.summaries.registry import Measure


def check_gates(study: Study, condition: Condition) -> Iterator[Gate]:
    """A Gate for each model, slice and class that a condition applies to. Undefined fails."""
    expression = condition.expression
    try:
        asked = request(study, expression.metric, expression.qualifiers)
        others = [name for name in study.data.models if name != asked.minus]
        models = others if asked.model is None else [asked.model]
        refusals = {
            name: refusal for name in models if (refusal := _refusal(study, name, asked.measure))
        }
        if len(refusals) == len(models):
            raise InputError(next(iter(refusals.values()), "There is no other model to compare."))
        answers = {name: [*asked.answers(study, name)] for name in models if name not in refusals}
    except InputError as error:
        raise InputError(f"In the gate {quoted(condition.text, 200)}: {error}") from None
    for name in models:
        if name in refusals:
            yield Gate(condition.text, name, math.nan, False, math.nan, reason=refusals[name])
        for value, label, estimate in answers.get(name, ()):
            number = float(getattr(estimate, expression.end or "value"))
            gap = 0.0 if number == condition.limit else number - condition.limit
            margin = gap if condition.is_floor else -gap
            passed = bool(condition.holds(number))
            reason = estimate.reason if math.isnan(number) else None
            yield Gate(
                condition.text, name, number, passed, margin + 0.0, asked.by, value, label, reason
            )


def _refusal(study: Study, model: str, measure: Measure) -> str | None:
    try:
        study.evidence[model].check(measure)
    except InputError as error:
        return str(error)
    return None

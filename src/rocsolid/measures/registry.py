"""The metrics by name, and how a name with its options becomes a Measure."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from rocsolid.measures.metric import Measure, Metric
from rocsolid.results.errors import (
    InputError,
    check_choice,
    joined,
    listed,
    number_or_percent,
    option,
    quoted,
    suggestion,
)
from rocsolid.results.expressions import Condition, parse_expression
from rocsolid.results.types import AVERAGES

Family = TypeVar("Family", bound=Metric)

METRICS: dict[str, Metric] = {}
FORMS: list[Metric] = []  # Those whose name another has, and that other options ask for.
_BY_NAME: dict[str, Metric] = {}


def register(metric: Family) -> Family:
    """Make a metric known to every summary, the command and the gates."""
    if metric.name in METRICS:
        FORMS.append(metric)
        return metric
    METRICS[metric.name] = metric
    _BY_NAME.update(dict.fromkeys((metric.name, *metric.aliases), metric))
    return metric


def find_metric(name: str) -> Metric:
    """The metric of this name or alias."""
    return split_name(name)[0]


def split_name(name: str) -> tuple[Metric, str | None]:
    """The metric that a name such as "f1_macro" means, and the average in the name."""
    folded = str(name).lower()
    if folded in _BY_NAME:
        return _BY_NAME[folded], None
    stem, _, average = folded.rpartition("_")
    if stem in _BY_NAME and average in AVERAGES:
        return _BY_NAME[stem], average
    averaged = [f"{m.name}_{a}" for m in METRICS.values() if m.by_class for a in AVERAGES]
    hint = suggestion(folded, [*_BY_NAME, *averaged]) or f" The metrics are {joined([*METRICS])}."
    raise InputError(f"There is no metric named {quoted(name)}.{hint}")


def measure(name: str, /, average: str | None = None, label: Any = None, **options: Any) -> Measure:
    """Check a metric's name and options."""
    metric, named = split_name(name)
    metric = _form(metric, options)
    if average is not None:
        check_choice("average", average, AVERAGES)
    if named and average and named != average:
        raise InputError(f"{quoted(name)} and {option('average', average)} disagree. Give one.")
    average = named or average
    if average and label is not None:
        raise InputError(
            f"{metric.name} is for one label or is an average. Ask for one of the two."
        )
    if not metric.by_class and (label is not None or (average and not metric.averaged)):
        what = f"{metric.name} with {joined([*options])}" if metric in FORMS else metric.name
        raise InputError(f"{what} is one number for all classes. Name no label or average.")
    checked = {key: _check_option(metric, key, options.get(key)) for key in metric.options}
    return Measure(metric, average, label, checked)


def measure_of(name: str) -> Measure:
    """The measure that has this name in a report, such as "fbeta(beta=2)"."""
    expression = parse_expression(name)
    return measure(expression.metric, **expression.qualifiers)


def _form(metric: Metric, options: Mapping[str, Any]) -> Metric:
    """The first metric of this one's name that takes all of these options."""
    forms = [metric, *(form for form in FORMS if form.name == metric.name)]
    for form in forms:
        if options.keys() <= form.options.keys():
            return form
    takes = "; or ".join(joined([*form.options]) for form in forms if form.options)
    unknown = [key for key in options if all(key not in form.options for form in forms)]
    problem = (
        f"has no option {quoted(unknown[0])}" if unknown else f"cannot mix {joined([*options])}"
    )
    raise InputError(f"{metric.name} {problem}." + (f" It takes {takes}." if takes else ""))


def _check_option(metric: Metric, key: str, value: Any) -> float | str:
    allows, rule, kind = metric.options[key]
    if value is None:
        raise InputError(f"{metric.name} needs {key}, {rule}: write {metric.name}({key}=...).")
    with contextlib.suppress(TypeError, ValueError):
        is_share = kind is float and not allows(2)
        read = number_or_percent(value) if is_share else kind(value)
        if allows(read) and (isinstance(read, str) or math.isfinite(read)):
            return read
    raise InputError(f"{key}={value!r} does not suit {metric.name}. Give {rule}.")


_SHARE_OF = {
    **dict.fromkeys(("prevalence", "accuracy", "error_rate"), "rows"),
    **dict.fromkeys(("recall", "fnr"), "positive rows"),
    **dict.fromkeys(("specificity", "fpr"), "negative rows"),
    "precision": "rows flagged",
    "npv": "rows not flagged",
}


def check_limit(metric: Metric, condition: Condition) -> None:
    """Refuse a limit beyond the metric's greatest value. It is likely a percentage or a count."""
    limit = condition.limit
    if metric.name == "alerts" and condition.text.endswith("%"):
        raise InputError(
            f"{condition.text} gives a percentage, but alerts is a number of rows. For a share, "
            "name flagged."
        )
    if limit <= metric.high or "minus" in condition.expression.qualifiers:
        return
    advice = []
    if math.isfinite(limit) and not condition.text.endswith("%"):
        if limit <= 100:
            advice.append(f"For a percentage, write {limit:g}%.")
        if limit.is_integer() and metric.name == "flagged":
            sign = ">=" if condition.is_floor else "<="
            advice.append(f"For a number of rows, write alerts{sign}{limit:.0f}.")
        elif limit.is_integer() and limit < 1e15 and (whole := _SHARE_OF.get(metric.name)):
            example = 10 ** (len(f"{limit:.0f}") + 1)
            advice.append(
                f"It is a share of the {whole}, so divide a count by their number: "
                f"{limit:,.0f} of {example:,} is {limit / example:.15g}."
            )
    raise InputError(
        f"{condition.text} cannot {'hold' if condition.is_floor else 'fail'}, since "
        f"{metric.name} is at most {metric.high:g}. "
        + (" ".join(advice) or f"Give a limit of {metric.high:g} or less.")
    )


def named(wanted: Any, known: Sequence[Any], kind: str) -> Any:
    """The member of `known` that is `wanted`, or that it spells as text."""
    for spell in (lambda value: value, str, _as_number):
        for value in known:
            if spell(value) == spell(wanted):
                return value
    raise InputError(
        f"There is no {kind} {quoted(wanted)}. There is {listed(known, 10)}."
        + suggestion(str(wanted), map(str, known))
    )


def _as_number(value: Any) -> Any:
    text = str(value).lower()
    try:
        return float({"true": 1, "false": 0}.get(text, text))
    except ValueError:
        return value

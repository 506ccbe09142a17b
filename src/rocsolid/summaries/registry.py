"""What a metric is, and how a name with its options becomes one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from rocsolid.results.errors import (
    InputError,
    check_choice,
    joined,
    listed,
    option,
    quoted,
    suggestion,
)
from rocsolid.results.expressions import Condition
from rocsolid.results.types import AVERAGES, Array


class Counts(NamedTuple):
    """The four cells of any number of two-class matrices: arrays of one shape.

    Formulas must work on complex arrays too, which is how their derivatives are taken.
    """

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.fp + self.tn

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    @property
    def passed(self) -> Any:
        return self.fn + self.tn

    @property
    def total(self) -> Any:
        return self.positives + self.negatives

    def floats(self) -> "Counts":
        """As float64, in which no product of counts overflows."""
        return Counts(*(np.asarray(cell, np.float64) for cell in self))

    def at_prevalence(self, prevalence: Any) -> "Counts":
        """Each class rescaled so that the positives are this share of the same total."""
        total = self.total
        pos, neg = total * prevalence / self.positives, total * (1 - prevalence) / self.negatives
        return Counts(self.tp * pos, self.fp * neg, self.fn * pos, self.tn * neg)


@dataclass(frozen=True)
class Metric:
    """A registered metric.

    Attributes:
        undefined: When it has no value, as a clause.
        needs: What it is computed from.
        parts: For a count metric, its terms from Counts; by default a numerator and denominator.
        combine: The metric from those terms.
        direction: 1 if higher is better, -1 if lower is, 0 if neither.
        rate: Whether it is a share of rows, so that a binomial interval suits it.
        prevalence_free: Whether it stays the same when either class is made more common.
        overall: Its meaning for many classes where no class or average is named: "pooled" adds
            the parts over the classes; a pair names another metric and its average.
        undefined_as_zero: Whether an average counts an undefined class as 0, or skips it.
        by_class: Whether each class has a value of its own.
        options: The numbers that it must be given.
    """

    name: str
    title: str
    undefined: str
    needs: Literal["counts", "label sets", "scores", "class scores", "probabilities"] = "counts"
    parts: Callable[..., tuple[Any, ...]] = field(default=lambda: ())
    combine: Callable[..., Any] = np.divide
    direction: int = 1
    low: float = 0.0
    high: float = 1.0
    rate: bool = False
    prevalence_free: bool = False
    overall: Literal["pooled"] | tuple[str, str] | None = None
    undefined_as_zero: bool = False
    by_class: bool = True
    options: Mapping[str, "Option"] = field(default_factory=dict)
    aliases: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return find_metric, (self.name,)


class Option(NamedTuple):
    """A number that a metric takes."""

    allows: Callable[[float], bool]
    rule: str


class Measure(NamedTuple):
    """A metric with its options, and the class or the average that is meant."""

    metric: Metric
    average: str | None = None
    label: Any = None
    options: Mapping[str, float] = {}

    @property
    def name(self) -> str:
        """The name in a report, such as "f1_macro" or "fbeta(beta=2)"."""
        name = self.metric.name + (f"_{self.average}" if self.average else "")
        given = ", ".join(f"{key}={value:.15g}" for key, value in self.options.items())
        return f"{name}({given})" if given else name

    @property
    def title(self) -> str:
        """The name in prose."""
        title = self.metric.title.format_map(self.options)
        return f"{title}, {self.average}" if self.average else title

    @property
    def in_prose(self) -> str:
        """The name inside a sentence, such as "macro average precision"."""
        title = self.metric.title.format_map(self.options)
        title = title if title[1].isupper() or title[1].isdigit() else title[0].lower() + title[1:]
        return f"{self.average} {title}" if self.average else title

    def of(self, counts: Counts) -> Array:
        """A count metric's value for each matrix in `counts`; NaN where it is undefined."""
        with np.errstate(all="ignore"):
            return np.asarray(self.metric.combine(*self.metric.parts(counts, **self.options)))


METRICS: dict[str, Metric] = {}
_BY_NAME: dict[str, Metric] = {}


def register(metric: Metric) -> None:
    """Make a metric known to every summary, the command and the gates."""
    METRICS[metric.name] = metric
    _BY_NAME.update(dict.fromkeys((metric.name, *metric.aliases), metric))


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


def measure(name: str, average: str | None = None, label: Any = None, **options: Any) -> Measure:
    """Check a metric's name and options."""
    metric, named = split_name(name)
    if average is not None:
        check_choice("average", average, AVERAGES)
    if named and average and named != average:
        raise InputError(f"{quoted(name)} and {option('average', average)} disagree. Give one.")
    average = named or average
    if average and label is not None:
        raise InputError(
            f"{metric.name} is for one label or is an average. Ask for one of the two."
        )
    if not metric.by_class and (label is not None or (average and metric.name != "roc_auc_ovo")):
        raise InputError(f"{metric.name} is one number for all classes. Name no label or average.")
    for key in options.keys() - metric.options.keys():
        takes = f" It takes {joined([*metric.options])}." if metric.options else ""
        raise InputError(f"{metric.name} has no option {quoted(key)}.{takes}")
    checked = {key: _check_option(metric, key, options.get(key)) for key in metric.options}
    return Measure(metric, average, label, checked)


def _check_option(metric: Metric, key: str, value: Any) -> float:
    allows, rule = metric.options[key]
    if value is None:
        raise InputError(f"{metric.name} needs {key}, {rule}: write {metric.name}({key}=...).")
    try:
        number = float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not (math.isfinite(number) and allows(number)):
        raise InputError(f"{key}={value!r} does not suit {metric.name}. Give {rule}.")
    return number


def check_limit(metric: Metric, condition: Condition) -> None:
    """Refuse a limit beyond the metric's greatest value, which is most likely a percentage."""
    if condition.limit > metric.high and "minus" not in condition.expression.qualifiers:
        raise InputError(
            f"{condition.text} cannot {'hold' if condition.is_floor else 'fail'}, since "
            f"{metric.name} is at most {metric.high:g}. "
            f"For a percentage, write {condition.limit:g}%."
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


def from_area(metric: Metric, area: Any) -> Any:
    """An area, which is from 0 to 1, on a metric's own range. That makes the Gini of an AUC."""
    return metric.low + (metric.high - metric.low) * area

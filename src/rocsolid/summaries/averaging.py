"""A count metric over several classes, as terms that add up and a function of their sums."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.results.types import Array
from rocsolid.summaries.registry import Counts, Measure, find_metric


class Statistic(NamedTuple):
    """One number from the counts of every class against the rest, classes on the last axis.

    Each class's terms depend on that class's counts alone, so the derivatives for all classes
    can be taken at once.
    """

    terms: Callable[[Counts], tuple[Any, ...]]
    combine: Callable[..., Any]

    def of(self, counts: Counts) -> Array:
        """The value; NaN where it is undefined."""
        with np.errstate(all="ignore"):
            return np.asarray(self.combine(*(term.sum(axis=-1) for term in self.terms(counts))))


def one_class(measure: Measure, place: int, classes: int) -> Statistic:
    """The metric of one class against the rest."""
    chosen = np.arange(classes) == place
    parts = measure.metric.parts
    return Statistic(
        lambda counts: tuple(
            np.where(chosen, part, 0) for part in parts(counts, **measure.options)
        ),
        measure.metric.combine,
    )


def over_classes(measure: Measure) -> Statistic:
    """The metric's average over the classes; with no average named, its overall form."""
    metric, options = measure.metric, measure.options
    if measure.average is None and isinstance(metric.overall, tuple):
        name, average = metric.overall
        return _average(Measure(find_metric(name), average), undefined_as_zero=False)
    if measure.average is None:
        return Statistic(lambda counts: metric.parts(counts, **options), metric.combine)
    return _average(measure, metric.undefined_as_zero)


def _average(measure: Measure, undefined_as_zero: bool) -> Statistic:
    def occurring(counts: Counts) -> Any:
        return (counts.flagged + counts.fn).real > 0

    def pooled(counts: Counts) -> tuple[Any, ...]:
        occurs = occurring(counts)
        return tuple(cell * occurs for cell in counts)

    def weighed(counts: Counts) -> tuple[Any, ...]:
        values = measure.of(counts)
        weight = counts.positives if measure.average == "weighted" else occurring(counts) * 1.0
        defined = ~np.isnan(values) & (weight.real > 0)
        return np.where(defined, values, 0) * weight, weight * (defined | undefined_as_zero)

    if measure.average == "micro":
        return Statistic(pooled, lambda *cells: measure.of(Counts(*cells)))
    return Statistic(weighed, np.divide)

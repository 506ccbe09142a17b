"""Gaps and ratios over the slices of a column, from the slices' own estimates."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocsolid.evaluation.answers import Answers, Test
from rocsolid.inference import gaps
from rocsolid.inference.bounds import critical
from rocsolid.measures.metric import Measure
from rocsolid.results.errors import listed
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import labelled, tr

_METHOD = "tukey-mover"


class Extremes:
    """One model's metric in each slice of a column, or in those at some `places`."""

    def __init__(
        self,
        answers: Answers,
        model: str,
        measure: Measure,
        by: str,
        places: Sequence[int] | None = None,
    ) -> None:
        self._answers, self._asked = answers, (model, measure, by)
        (each,), names = answers.estimates(model, [measure], by), answers.schema.slices[by]
        self._places = np.arange(len(each)) if places is None else np.array(places, np.intp)
        self._each = [each[at] for at in self._places.tolist()]
        self._names = [names[at] for at in self._places.tolist()]
        self._ends = np.array([(one.value, one.low, one.high) for one in self._each]).T

    def lowest(self) -> tuple[Any, float]:
        """The slice with the smallest value, and that value."""
        return self._at(self._ends[0].argmin())

    def highest(self) -> tuple[Any, float]:
        """The slice with the largest value, and that value. Of equals it is the last."""
        return self._at(-1 - self._ends[0, ::-1].argmax())

    def surest_pair(self) -> tuple[tuple[Any, float], tuple[Any, float]]:
        """The lower and the higher of the two slices that most surely differ, with their values."""
        high, low = gaps.surest_pair(self._groups(self._answers.options.level))
        return self._at(low), self._at(high)

    def _at(self, place: Any) -> tuple[Any, float]:
        return self._names[place], self._each[place].value

    def _naming(self, lacking: Any, problem: str) -> str | None:
        """The reason that some slices give, if there are such."""
        if not len(at := np.flatnonzero(lacking)):
            return None
        why = self._each[at[0]].reason
        shown = np.argsort(self._answers.schema.shown(self._asked[2]))[self._places[at]]
        names = listed([self._names[place] for place in at[shown.argsort()].tolist()], 10)
        said = tr("{problem} for {by} {slices}", problem=problem, by=self._asked[2], slices=names)
        return labelled(said, why) if why else said

    def _no_value(self) -> str | None:
        name, values = self._asked[1].name, self._ends[0]
        return (
            self._naming(np.isnan(values), tr("{metric} is undefined", metric=name))
            or self._naming(np.isinf(values), tr("{metric} is infinite", metric=name))
            or (tr("{by} has only one slice", by=self._asked[2]) if len(values) < 2 else None)
        )

    def _no_interval(self) -> str | None:
        return self._naming(~np.isfinite(self._ends).all(axis=0), tr("there is no interval"))

    def _groups(self, level: float) -> gaps.Groups:
        """Intervals at the stricter level are the plain ones stretched, which is safe for a slice
        of a few rows. Where Student's t makes those at that level wider still, it is these."""
        (value, low, high), answers = self._ends, self._answers
        z, strict = critical(answers.options.level), gaps.critical_range(len(value), level)
        arms = np.array([value - low, high - value]) / z
        wide = arms * strict
        if (own := answers.student_ends(*self._asked, math.erf(strict / math.sqrt(2)))) is not None:
            wide = np.fmax(wide, [value - own[0][self._places], own[1][self._places] - value])
        correlation = answers.correlation(*self._asked)
        if isinstance(correlation, np.ndarray):
            correlation = correlation[np.ix_(self._places, self._places)]
        plain = gaps.Arms(value, *(arms * critical(level)))
        return gaps.Groups(plain, gaps.Arms(value, *wide), correlation)

    def gap(self, level: float | None = None) -> Test:
        """The largest value less the smallest, and the p-value of their all being equal."""
        if reason := self._no_value():
            return Estimate(math.nan, reason=reason), math.nan
        value, level = self.highest()[1] - self.lowest()[1], level or self._answers.options.level
        if reason := self._no_interval():
            return Estimate(value, reason=reason), math.nan
        low, high, p_value = gaps.gap(self._groups(level), level)
        metric = self._asked[1].metric
        return Estimate(value, low, min(high, metric.high - metric.low), level, _METHOD), p_value

    def ratio(self) -> Estimate:
        """The smallest value over the largest."""
        name, values, level = self._asked[1].name, self._ends[0], self._answers.options.level
        reason = self._no_value() or self._naming(
            values < 0, tr("{metric} is below 0", metric=name)
        )
        if reason or not values.any():
            return Estimate(
                math.nan, reason=reason or tr("{metric} is 0 in every slice", metric=name)
            )
        value = self.lowest()[1] / self.highest()[1]
        if reason := self._no_interval():
            return Estimate(value, reason=reason)
        low, high = gaps.ratio(self._groups(level))
        return Estimate(value, min(low, value), max(high, value), level, _METHOD)

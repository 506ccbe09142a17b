"""The risk-coverage curve: the error rate among the answers that a model is surest of.

Its area is the mean of that rate over the answered rows, each taken with all that are at least as
confident (Geifman, Uziel and El-Yaniv, 2019). Answers that tie stand or fall together.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient, rows_by_code
from rocsolid.inference import bounds
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.paired import Differences
from rocsolid.inputs.schema import Schema
from rocsolid.measures.mean_metric import paired_means
from rocsolid.measures.metric import Measure, Metric, Needs, models_in
from rocsolid.measures.registry import register
from rocsolid.measures.rows import ModelRows
from rocsolid.measures.statistics import Pair, RowSum, Statistics, Variance
from rocsolid.results.errors import InputError, option, quoted
from rocsolid.results.language import tr
from rocsolid.results.types import Array

MOST_CONFIDENCES = 2_000_000
TOO_MANY = tr(
    "there are over {n:,} distinct confidences; round them to fewer digits", n=MOST_CONFIDENCES
)


class RiskCurve(NamedTuple):
    """One slice's distinct confidences, from the highest, and the weight of the answers at each."""

    confidence: Array
    weight: Array
    wrong: Array

    @property
    def risk(self) -> Array:
        """The error rate at or above each confidence."""
        return np.asarray(self.wrong.cumsum() / self.weight.cumsum())

    @property
    def area(self) -> float:
        """The mean risk; NaN for no answers."""
        return float(quotient((self.weight * self.risk).sum(), self.weight.sum()))

    def derivatives(self) -> tuple[Array, Array]:
        """The area's by the weight of a right answer at each confidence, and what an error adds."""
        risk, total = self.risk, self.weight.sum()
        reach = self.weight / self.weight.cumsum()
        added, diluted = (own[::-1].cumsum()[::-1] for own in (reach, reach * risk))
        return (risk - self.area - diluted) / total, added / total


@dataclass(frozen=True)
class RiskCurves(RowSum[list[RiskCurve] | None]):
    """Each slice's; None past the limit. A part has four rows: slice, and then a RiskCurve's."""

    def of(self, rows: ModelRows) -> Array | None:
        weight = rows.weights.filled(len(rows.truth))
        group = np.zeros(len(weight)) if rows.group is None else rows.group
        wrong = weight * (rows.truth != rows.predicted)
        return self.merged([np.array([group, rows.confidence, weight, wrong])[:, weight > 0]])

    def merged(self, parts: Sequence[Array | None]) -> Array | None:
        if len(given := [part for part in parts if part is not None]) < len(parts):
            return None
        table = np.hstack(given)
        table = table[:, np.lexsort([-table[1], table[0]])]
        first = np.flatnonzero(np.diff(table[:2], prepend=-1).any(axis=0))
        if len(first) > MOST_CONFIDENCES:
            return None
        return np.vstack([table[:2, first], np.add.reduceat(table[2:], first, axis=1)])

    def finished(self, total: Any, schema: Schema, groups: int) -> list[RiskCurve] | None:
        if total is None:
            return None
        starts = total[0].searchsorted(np.arange(1, groups))
        return [RiskCurve(*own) for own in np.split(total[1:], starts, axis=1)]


RISK_CURVES = RiskCurves()


def has_confidence(schema: Schema, model: str) -> bool:
    """Whether a model says how sure it is of each answer, on rows as they were sampled."""
    own = schema.models[model]
    is_known = own.confidence or (own.probabilities and not schema.merged)
    return is_known and not schema.multilabel and schema.prevalence is None


class RiskArea(Metric):
    """Its variance is that of its influences, with one more error than was seen."""

    def applied(self, measure: Measure, schema: Schema, model: str) -> Measure:
        if not has_confidence(schema, model):
            raise InputError(
                f"{self.name} needs the confidence of each predicted class, and {quoted(model)} "
                "has none that suits. Give one, or each class's probability, for rows of one label "
                f"and without {option('prevalence')}."
            )
        return measure

    def value_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [RISK_CURVES]

    def _curves(self, statistics: Statistics, model: str) -> Iterator[RiskCurve]:
        nothing = [RiskCurve(*np.empty((3, 0)))] * len(statistics.design.rows)
        found: list[RiskCurve] | None = statistics[RISK_CURVES, model]
        return iter(found or nothing)

    def value(self, measure: Measure, statistics: Statistics, model: str) -> Array:
        return np.array([curve.area for curve in self._curves(statistics, model)])

    def methods(self, measure: Measure, schema: Schema) -> tuple[str, ...]:
        return ("delta",)

    def interval_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def _one_error(self, statistics: Statistics, model: str) -> Array:
        """The variance of one more error, at a confidence drawn from those of the answers."""
        design = statistics.design_of(model)
        squares = [
            quotient(curve.weight @ curve.derivatives()[1] ** 2, curve.weight.sum())
            for curve in self._curves(statistics, model)
        ]
        return np.asarray(squares * quotient(design.square, design.weight) ** 2)

    def interval(
        self, measure: Measure, statistics: Statistics, model: str, level: float, method: str | None
    ) -> Estimates:
        value, design = self.value(measure, statistics, model), statistics.design
        variance = statistics[Variance(measure), model].actual * design.student.factor
        rows, z = design.effective_rows, design.student.critical(level)
        centre = quotient(value * rows + 0.5, rows + 1)
        variance = variance + self._one_error(statistics, model) / 2
        found = bounds.by_delta(self.limits, value, centre, variance, rows, level, z)
        too_many = statistics[RISK_CURVES, model] is None
        return found._replace(
            reasons=np.array([TOO_MANY] * len(value), object) if too_many else None
        )

    def test_needs(self, measure: Measure, schema: Schema) -> Needs:
        return [Variance(measure)]

    def test(
        self, measure: Measure, statistics: Statistics, pairs: Sequence[Pair], level: float
    ) -> Differences:
        models, places = models_in(pairs)
        unseen = defined(np.array([self._one_error(statistics, model) for model in models]))
        return paired_means(measure, statistics, pairs, level, unseen[places].mean(axis=1))

    def influence(self, measure: Measure, rows: ModelRows, statistics: Statistics) -> Array:
        found, wrong = np.zeros(len(rows.truth)), rows.truth != rows.predicted
        slices: Any = {0: slice(None)} if rows.group is None else rows_by_code(rows.group)
        for group, curve in enumerate(self._curves(statistics, rows.name)):
            if group in slices and len(curve.weight):
                at, (right, added) = slices[group], curve.derivatives()
                place = (
                    (-curve.confidence).searchsorted(-rows.confidence[at]).clip(max=len(right) - 1)
                )
                found[at] = right[place] + wrong[at] * added[place]
        return found


register(
    RiskArea(
        "aurc",
        "Area under risk-coverage",
        tr("no row is answered"),
        reads="confidence",
        direction=-1,
        by_class=False,
        averaged=False,
    )
)

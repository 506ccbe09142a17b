"""All the models of a report on the same rows, and the numbers already worked out for them."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from rocsolid.analysis import bounds
from rocsolid.analysis.design import Design
from rocsolid.report.dataset import Dataset
from rocsolid.report.evidence import Evidence
from rocsolid.report.measured import Measured
from rocsolid.report.options import Options
from rocsolid.results.estimate import Estimate
from rocsolid.summaries.registry import Measure


class Study:
    """Answers for any model and metric. `by` names the slices; with None, lists have one entry."""

    def __init__(self, data: Dataset, options: Options) -> None:
        self.data, self.options = data, options
        self.evidence: Mapping[str, Evidence] = {
            name: Evidence(data, name, options) for name in data.models
        }
        self._known: dict[tuple[Any, ...], list[Estimate]] = {}
        self._differences: dict[tuple[Any, ...], list[tuple[Estimate, float]]] = {}
        self._designs: dict[str | None, Design] = {}
        self._measured: dict[tuple[str, str | None], Measured] = {}

    def measured(self, model: str, by: str | None = None) -> Measured:
        """One model's fits."""
        if by not in self._designs:
            self._designs[by] = self._design(by)
        if (model, by) not in self._measured:
            self._measured[model, by] = self._measure(self.evidence[model], self._designs[by])
        return self._measured[model, by]

    def _design(self, by: str | None) -> Design:
        return Design.of(self.data.sample_by(by), len(self.data.truth))

    def _measure(self, evidence: Evidence, design: Design) -> Measured:
        return Measured(evidence, design)

    def release(self) -> None:
        """Free the arrays that fits keep for each row. The estimates made so far stay."""
        self._measured, self._designs = {}, {}

    def detach(self) -> None:
        """Take what the figures need from rows that are about to go. Rows in memory stay."""

    def estimates(self, model: str, measure: Measure, by: str | None = None) -> list[Estimate]:
        """A metric for each slice."""
        if measure.label is not None and (
            every := self._known.get((model, by, measure.name, "classes"))
        ):
            return every[self.data.labels.index(measure.label) :: len(self.data.labels)]
        key = model, by, measure.name, (measure.label,)
        if key not in self._known:
            self._known[key] = self.measured(model, by).estimates(measure)
        return self._known[key]

    def by_class(self, model: str, measure: Measure, by: str | None = None) -> list[Estimate]:
        """A metric for each class, slice after slice."""
        key = model, by, measure.name, "classes"
        if key not in self._known:
            self._known[key] = self.measured(model, by).by_class(measure)
        return self._known[key]

    def differences(
        self, a: str, b: str, measure: Measure, by: str | None = None
    ) -> list[tuple[Estimate, float]]:
        """Model a's metric less b's, with its p-value, for each slice."""
        key = by, measure.name, (measure.label,)
        if (b, a, key) in self._differences:
            return [
                (replace(gap, value=0 - gap.value, low=-gap.high, high=-gap.low), p_value)
                for gap, p_value in self._differences[b, a, key]
            ]
        if (a, b, key) not in self._differences:
            *columns, test = self.measured(a, by).minus(self.measured(b, by), measure)
            numbers = zip(*(column.tolist() for column in columns), strict=True)
            each = zip(
                numbers, self.estimates(a, measure, by), self.estimates(b, measure, by), strict=True
            )
            self._differences[a, b, key] = [self._difference(*one, test) for one in each]
        return self._differences[a, b, key]

    def _difference(
        self, numbers: tuple[float, ...], a: Estimate, b: Estimate, test: str
    ) -> tuple[Estimate, float]:
        (value, low, high, p_value), level = numbers, self.options.level
        if not math.isfinite(value):
            return Estimate(value, reason=a.reason or b.reason or "a value is infinite"), math.nan
        if math.isnan(a.low + b.low + low) and test != "mcnemar":
            reason = a.reason or b.reason or bounds.TOO_FEW
            return Estimate(value, reason=reason), 1.0 if value == 0 else math.nan
        if high - low < 1e-13:
            # No row varies the difference, as with a perfect and a constant score. That is no
            # proof: the two models' own intervals then say how far it could be off.
            low = value - math.hypot(a.value - a.low, b.high - b.value)
            high = value + math.hypot(a.high - a.value, b.value - b.low)
            error = (value - low if value > 0 else high - value) / bounds.critical(level)
            p_value = math.erfc(abs(value) / error / math.sqrt(2)) if error else float(not value)
            test = "unpaired"
        return Estimate(value, low, high, level, test), p_value

"""All the models of a report on the same rows, and the numbers already worked out for them."""

import math
from collections.abc import Mapping
from typing import Any

from rocsolid.analysis import bounds
from rocsolid.inputs.sample import Sample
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
        self._samples: dict[str | None, Sample] = {None: data.sample}
        self._measured: dict[tuple[str, str | None], Measured] = {}

    def measured(self, model: str, by: str | None = None) -> Measured:
        """One model's fits."""
        if by is not None and by not in self._samples:
            self._samples[by] = self.data.sample.sliced(self.data.slices[by])
        if (model, by) not in self._measured:
            self._measured[model, by] = self._measure(self.evidence[model], self._samples[by])
        return self._measured[model, by]

    def _measure(self, evidence: Evidence, sample: Sample) -> Measured:
        return Measured(evidence, sample)

    def release(self) -> None:
        """Free the arrays that fits keep for each row. The estimates made so far stay."""
        self._measured, self._samples = {}, {None: self.data.sample}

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
        *columns, test = self.measured(a, by).minus(self.measured(b, by), measure)
        each = self.estimates(a, measure, by), self.estimates(b, measure, by)
        rows = zip(*(column.tolist() for column in columns), *each, strict=True)
        return [self._difference(*row, test) for row in rows]  # type: ignore[call-arg]

    def _difference(
        self,
        value: float,
        low: float,
        high: float,
        p_value: float,
        a: Estimate,
        b: Estimate,
        test: str,
    ) -> tuple[Estimate, float]:
        level = self.options.level
        if not math.isfinite(value):
            return Estimate(value, reason=a.reason or b.reason or "a value is infinite"), math.nan
        if math.isnan(a.low + b.low + low) and test != "mcnemar":
            return Estimate(value, reason=bounds.TOO_FEW), 1.0 if value == 0 else math.nan
        if high - low < 1e-13:
            # No row varies the difference, as with a perfect and a constant score. That is no
            # proof:
            # the two models' own intervals then say how far it could be off.
            low = value - math.hypot(a.value - a.low, b.high - b.value)
            high = value + math.hypot(a.high - a.value, b.value - b.low)
            error = (value - low if value > 0 else high - value) / bounds.critical(level)
            p_value, test = (
                math.erfc(abs(value) / error / math.sqrt(2)) if error else float(not value),
                "unpaired",
            )
        return Estimate(value, low, high, level, test), p_value

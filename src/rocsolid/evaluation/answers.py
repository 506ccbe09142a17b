"""What gates, comparisons and `report[...]` ask: of one evaluation, or of many repeats."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from rocsolid.evaluation.options import Options
from rocsolid.inference import bounds, paired
from rocsolid.inputs.schema import Schema
from rocsolid.measures.metric import Measure
from rocsolid.measures.statistics import Pair
from rocsolid.results.errors import listed
from rocsolid.results.estimate import Estimate
from rocsolid.results.language import tr
from rocsolid.results.report import Finding
from rocsolid.results.rule import Rule
from rocsolid.results.types import Array
from rocsolid.summaries.summary import Summary, state_of

Test = tuple[Estimate, float]  # A difference, and its p-value.

_INFINITE = tr("a value is infinite")


class Answers(ABC):
    """`by` names a slicing, and results are lists with an entry for each slice; None is one slice.

    Attributes:
        rules: How each model's predicted classes come about.
        warnings: The doubts that arose in reading the rows.
    """

    schema: Schema
    options: Options
    rules: dict[str, Rule]
    warnings: list[Finding]

    def answering(self, measure: Measure) -> "Answers":
        """What to ask for a measure."""
        return self

    def expect(self, model: str, measure: Measure, by: str | None, minus: str | None) -> None:
        """Take note of a question, so that all can be answered together."""
        return

    @abstractmethod
    def estimates(
        self, model: str, measures: Sequence[Measure], by: str | None = None
    ) -> list[list[Estimate]]:
        """Each metric for each slice."""

    @abstractmethod
    def differences(
        self, pairs: Sequence[Pair], measure: Measure, by: str | None = None
    ) -> list[list[Test]]:
        """For each pair and slice, the first model's metric less the second's."""

    def expect_contrast(self, model: str, measure: Measure, by: str) -> None:
        """Take note that slices will be set against one another."""
        self.expect(model, measure, by, None)

    def correlation(self, model: str, measure: Measure, by: str) -> Array | float:
        """That of each two slices' estimates, as a matrix or as one number for all.

        Where it is not known it is -1, at which a difference is the least sure.
        """
        return -1.0

    def student_ends(
        self, model: str, measure: Measure, by: str, level: float
    ) -> tuple[Array, Array] | None:
        """The ends of the slices' intervals at another level, if they rest on Student's t."""
        return None

    def between(
        self, model: str, measure: Measure, by: str, pairs: Sequence[tuple[int, int]]
    ) -> list[Test]:
        """For each pair of places, the metric in the first slice less that in the second."""
        (each,), names = self.estimates(model, [measure], by), self.schema.slices[by]
        correlation = self.correlation(model, measure, by)

        def test(a: int, b: int) -> Test:
            r = correlation[a, b] if isinstance(correlation, np.ndarray) else correlation
            found, p_value = unpaired_test(each[a], each[b], self.options.level, float(r))
            if lacking := [names[at] for at in (a, b) if math.isnan(each[at].low)]:
                found = replace(
                    found,
                    reason=tr(
                        "for {by} {slices}, {reason}",
                        by=by,
                        slices=listed(lacking),
                        reason=found.reason,
                    ),
                )
            return (replace(found, method="mover") if r and found.method else found), p_value

        return [test(*pair) for pair in pairs]


def answers_of(report: object) -> Answers:
    """What a Report asks. As with a summary's state, it is no part of the public interface."""
    return state_of(cast("Summary[Answers]", report))


def untested(a: Estimate, b: Estimate, lacking: str) -> Test:
    """A difference that has no test, and why."""
    return Estimate(a.value - b.value, reason=lacking if a.value == a.value else a.reason), math.nan


def turned_round(test: Test) -> Test:
    """The test of the opposite difference."""
    gap, p_value = test
    return replace(gap, value=0 - gap.value, low=-gap.high, high=-gap.low), p_value


def unpaired_test(a: Estimate, b: Estimate, level: float, correlation: float = 0.0) -> Test:
    """The difference of two estimates, which are by default taken to be independent."""
    value, low, high, p_value = paired.of_independent(
        (a.value, a.low, a.high), (b.value, b.low, b.high), level, correlation
    )
    if math.isnan(low + high):
        return Estimate(value, reason=a.reason or b.reason or _INFINITE), math.nan
    return Estimate(value, low, high, level, "unpaired"), p_value


def checked_test(
    numbers: list[float], a: Estimate, b: Estimate, test: str, level: float, span: float = math.inf
) -> Test:
    """A difference from its value, ends and p-value, given the two models' own estimates.

    No end passes `span`, the metric's greatest value less its least.
    """
    value, low, high, p_value = numbers
    if not math.isfinite(value):
        return Estimate(value, reason=a.reason or b.reason or _INFINITE), math.nan
    if math.isnan(a.low + b.low + low) and test != "mcnemar":
        reason = a.reason or b.reason or bounds.TOO_FEW
        return Estimate(value, reason=reason), 1.0 if value == 0 else math.nan
    if high - low < 1e-13:
        # No row varies the difference, as with a perfect and a constant score. That is no
        # proof: the two models' own intervals then say how far it could be off.
        return unpaired_test(a, b, level)
    return Estimate(value, max(low, -span), min(high, span), level, test), p_value

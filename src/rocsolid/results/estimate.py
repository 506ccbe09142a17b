"""One number, with how sure it is."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, SupportsFloat, overload

from rocsolid.results.text import decimal, percent, span


@dataclass(frozen=True, slots=True, repr=False)
class Estimate:
    """A metric's value with its confidence interval.

    It orders, rounds and formats as its value does, and `float(estimate)` gives that. Two are equal
    only if their intervals are too.

    Attributes
    ----------
    value : float
        The metric on the rows given; NaN where it is undefined.
    low, high : float
        The ends of the interval; NaN where there is none.
    level : float or None
        The interval's confidence level, such as 0.95.
    method : str or None
        The name of the method that gave the interval.
    reason : str or None
        Why the value or the interval is NaN.
    bounds : (float, float) or None
        Guaranteed limits on the exact value, where scores were binned.

    Examples
    --------
    >>> recall = Estimate(0.8, 0.584, 0.919, 0.95, "wilson")
    >>> recall
    0.800 (95% CI 0.584 to 0.919, wilson)
    >>> f"{recall:.0%}", recall.low
    ('80%', 0.584)
    >>> recall > 0.75, round(recall, 1)
    (True, 0.8)
    """

    value: float
    low: float = math.nan
    high: float = math.nan
    level: float | None = None
    method: str | None = None
    reason: str | None = None
    bounds: tuple[float, float] | None = None

    def __float__(self) -> float:
        return self.value

    def __lt__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.lt, other)

    def __le__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.le, other)

    def __gt__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.gt, other)

    def __ge__(self, other: SupportsFloat) -> bool:
        return self._compared(operator.ge, other)

    def _compared(self, compare: Callable[[Any, Any], bool], other: object) -> bool:
        return compare(self.value, other.value if isinstance(other, Estimate) else other)

    @overload
    def __round__(self, ndigits: None = None) -> int: ...

    @overload
    def __round__(self, ndigits: int) -> float: ...

    def __round__(self, ndigits: int | None = None) -> float:
        return round(self.value, ndigits)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        if math.isnan(self.value):
            return f"undefined ({self.reason})"
        if math.isnan(self.low) or self.level is None:
            return decimal(self.value) + (f" (no interval: {self.reason})" if self.reason else "")
        ends = span(self.low, self.high, " to ")
        return f"{decimal(self.value)} ({percent(self.level)} CI {ends}, {self.method})"


@dataclass(frozen=True, slots=True, repr=False)
class MeanEstimate(Estimate):
    """A metric's mean over runs, folds or data sets, with its confidence interval.

    Attributes
    ----------
    sd : float
        The sample standard deviation of their values; NaN for one alone.
    runs : int
        How many values the mean is of.

    Examples
    --------
    >>> MeanEstimate(0.8, 0.7, 0.9, 0.95, "runs", sd=0.02, runs=5)
    0.800 (95% CI 0.700 to 0.900, runs), SD 0.020 of 5
    """

    sd: float = math.nan
    runs: int = 1

    def __repr__(self) -> str:
        spread = "" if math.isnan(self.sd) else f", SD {decimal(self.sd)} of {self.runs:,}"
        return Estimate.__repr__(self) + spread


def as_mean(estimate: Estimate) -> MeanEstimate:
    """The mean of one run; an estimate that is a mean already, as it is."""
    if isinstance(estimate, MeanEstimate):
        return estimate
    return MeanEstimate(*(getattr(estimate, field.name) for field in fields(Estimate)))


def interval_text(estimate: Estimate) -> str:
    """The interval in brackets, or nothing if there is none."""
    return "" if math.isnan(estimate.low) else f"[{span(estimate.low, estimate.high, ', ')}]"


def with_interval(estimate: Estimate) -> str:
    """A value, and its interval if it has one."""
    return f"{decimal(estimate.value)} {interval_text(estimate)}".rstrip()

"""From a value and its variance to the ends of an interval, for arrays of them at once."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np

from rocsolid.results.estimate import Estimate
from rocsolid.results.language import tr
from rocsolid.results.types import Array

UNSEEN = "unseen-share"
FEW = 10  # The variance of fewer units than this is too uncertain to be taken as it stands.
TOO_FEW = tr("there are too few rows or clusters to measure the spread")


class Limits(NamedTuple):
    """The least and the greatest value of a metric; or arrays of them, for metrics of one kind."""

    low: Any
    high: Any

    @property
    def kind(self) -> tuple[bool, bool]:
        """Whether each end is finite."""
        return math.isfinite(np.ravel(self.low)[0]), math.isfinite(np.ravel(self.high)[0])


class Estimates(NamedTuple):
    """One metric for each of some groups or classes: arrays of one shape.

    Attributes:
        trials: The number of coin flips that would be as informative, where that is known.
        flat: Where the rows showed no variance, so that the ends come from `unseen_share`.
        reasons: Why an entry is undefined, where more can be said than the metric's own reason.
        adjusted: Where a correction for thin data applies, which the method's name then says.
    """

    value: Array
    low: Array
    high: Array
    level: float
    method: str
    trials: Array | None = None
    flat: Array | None = None
    reasons: Array | None = None
    adjusted: Any = False

    def at(self, index: Any) -> "Estimates":
        """Some of the entries."""
        trials, flat = self.trials, self.flat
        return Estimates(
            self.value[index],
            self.low[index],
            self.high[index],
            self.level,
            self.method,
            None if trials is None else trials[index],
            None if flat is None else flat[index],
            None if self.reasons is None else self.reasons[index],
            self.adjusted[index] if isinstance(self.adjusted, np.ndarray) else self.adjusted,
        )

    def with_exact_tails(self, z: Any, method: str) -> "Estimates":
        """Clopper and Pearson's ends for the same trials, if those are known."""
        if self.trials is None:
            return self
        trials = fewer_trials(self.trials, self.level, z)
        low, high = clopper_pearson(self.value, trials, self.level)
        return self._replace(low=low, high=high, method=method)

    def each(self, limits: Limits, undefined: str) -> list[Estimate]:
        """An Estimate for each entry, in row-major order. Its interval holds its value."""
        (floor, ceiling), found = limits, list[Estimate]()
        values, lows, highs = self.value.ravel(), self.low.ravel(), self.high.ravel()
        flat = [False] * len(values) if self.flat is None else self.flat.ravel().tolist()
        marks, level = self.adjusted, self.level
        marks = marks.ravel().tolist() if isinstance(marks, np.ndarray) else [marks] * len(values)
        names = self.method, f"{self.method}-adjusted"
        for value, low, high, is_flat, mark in zip(
            values.tolist(), lows.tolist(), highs.tolist(), flat, marks, strict=True
        ):
            if not floor <= low <= value <= high <= ceiling:
                low, high = min(max(low, floor), value), min(max(high, value), ceiling)
            if value != value:
                own = None if self.reasons is None else self.reasons.flat[len(found)]
                found.append(Estimate(math.nan, reason=own or undefined))
            elif low <= high:
                found.append(Estimate(value, low, high, level, UNSEEN if is_flat else names[mark]))
            else:
                found.append(Estimate(value, reason=TOO_FEW))
        return found


@functools.cache
def _normal(level: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf((1 + level) / 2)


def critical(level: float, degrees: Array | None = None) -> Any:
    """The two-sided critical value: the normal's, or Student's for these degrees of freedom."""
    if degrees is None:
        return _normal(level)
    from scipy.special import stdtrit

    return stdtrit(np.where(degrees > 0, degrees, np.nan), (1 + level) / 2)


def fewer_trials(trials: Array, level: float, z: Any) -> Array:
    """Korn and Graubard's adjustment: where `z` is Student's, the trials are cut down to match."""
    return np.asarray(trials * (critical(level) / z) ** 2)


def wilson(share: Array, trials: Array, z: Any) -> tuple[Array, Array]:
    """Wilson's score interval."""
    with np.errstate(all="ignore"):
        pull = z**2 / trials
        centre = (share + pull / 2) / (1 + pull)
        half = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return (centre - half) * (share != 0), np.where(share == 1, 1.0, centre + half)


def clopper_pearson(share: Array, trials: Array, level: float) -> tuple[Array, Array]:
    """The interval from the exact binomial tails."""
    from scipy.special import betaincinv

    hits, misses, tail = share * trials, (1 - share) * trials, (1 - level) / 2
    low, high = betaincinv(hits, misses + 1, tail), betaincinv(hits + 1, misses, 1 - tail)
    return np.where(share == 0, 0.0, low), np.where(share == 1, 1.0, high)


def on_logit_scale(value: Array, variance: Array, z: Any) -> tuple[Array, Array]:
    """A normal interval for the log odds of a value between 0 and 1."""
    with np.errstate(all="ignore"):
        factor = np.exp(z * np.sqrt(variance) / (value * (1 - value)))
        return value / (value + (1 - value) * factor), value / (value + (1 - value) / factor)


def unseen_share(trials: Any, level: float) -> Any:
    """The largest share of a population that this many draws could plausibly all have missed."""
    with np.errstate(all="ignore"):
        return -np.expm1(math.log((1 - level) / 2) / np.asarray(trials, np.float64))


def by_delta(
    limits: Limits, value: Array, centre: Array, variance: Array, rows: Array, level: float, z: Any
) -> Estimates:
    """An interval that respects the metric's range, from the variance that it has at `centre`.

    A bounded metric is treated as a share of as many coin flips as would have that variance, and
    gets Wilson's interval; where there is no variance, `rows` is that number. A metric bounded
    only below gets a normal interval for its logarithm.
    """
    width, finite = limits.high - limits.low, limits.kind
    with np.errstate(all="ignore"):
        if all(finite):
            trials = (centre - limits.low) * (limits.high - centre) / variance
            trials = np.where((variance > _NONE) & (trials > 0), trials, rows)
            low, high = wilson((value - limits.low) / width, trials, z)
            ends = limits.low + width * low, limits.low + width * high
            return Estimates(value, *ends, level, "delta-wilson", trials)
        error = np.where(variance > _NONE * centre**2, z * np.sqrt(variance), np.nan)
        if not finite[0]:
            return Estimates(value, value - error, value + error, level, "delta")
        middle = np.where((value > 0) & np.isfinite(value), value, centre)
        factor = np.exp(error / centre)
        return Estimates(value, middle / factor, middle * factor, level, "delta-log")


_NONE = 1e-28  # A bounded metric's variance below this is rounding error.


def has_variance(variance: Array) -> Array:
    """Whether a variance of a metric between 0 and 1 is more than rounding error."""
    return np.asarray(variance > _NONE)

"""The variance of a mean over runs that share their test rows, and over folds."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

_MOST_LENT = 10  # The degrees of freedom that other models may lend to one.


class Spread(NamedTuple):
    """How a metric varies between the runs of one model on the same rows.

    Attributes:
        variance: The sample variance of the runs' values.
        by_rows: The part of it that comes of runs erring on different rows. It would vanish with
            more rows, and is in the variance of the mean influence already.
        degrees: The number of runs, less 1.
        share: What the variance is multiplied by in the estimate: 1 over the runs, for a mean.
    """

    variance: float
    by_rows: float
    degrees: float
    share: float

    @property
    def added(self) -> float:
        """What it adds to the variance over rows."""
        return max(self.variance - self.by_rows, 0) * self.share

    @classmethod
    def of(cls, values: Sequence[float], of_each: float, of_mean: float) -> "Spread":
        """From the runs' values, their mean variance over rows, and that of their mean."""
        runs = len(values)
        by_rows = max(of_each - of_mean, 0) * runs / (runs - 1)
        return cls(float(np.var(values, ddof=1)), by_rows, runs - 1, 1 / runs)


def moderated(spreads: Mapping[str, Spread]) -> dict[str, Spread]:
    """The spreads of three or more models, each steadied by the others' as Smyth (2004) does.

    Among many models some have runs that agree by luck, and would win on that. So a small
    variance is drawn toward the mean of all, as far as they look alike, and gains degrees of
    freedom to match. A large one is not drawn down, and a model with no randomness is left alone.
    """
    from scipy.special import digamma, polygamma

    random = {model: one for model, one in spreads.items() if one.variance + one.by_rows > 0}
    if len(random) < 3:
        return dict(spreads)
    variances = np.array([max(one.variance, one.by_rows) for one in random.values()])
    half = np.array([one.degrees / 2 for one in random.values()])
    logs = np.log(variances) - digamma(half) + np.log(half)
    # How the true variances differ, taken a standard error high.
    unlike = logs.var(ddof=1) * (1 + 2 / math.sqrt(len(logs) - 1)) - polygamma(1, half).mean()
    lent = min(2 / max(unlike, 2 / _MOST_LENT), 2 * (half.sum() - half.max()))

    def steadied(one: Spread) -> Spread:
        drawn = (lent * variances.mean() + one.degrees * one.variance) / (lent + one.degrees)
        return one._replace(variance=max(drawn, one.variance), degrees=one.degrees + lent)

    return {model: steadied(one) if model in random else one for model, one in spreads.items()}


def with_runs(of_rows: float, degrees: float, spreads: Sequence[Spread]) -> tuple[float, float]:
    """A variance over rows with the runs' own added, and its degrees of freedom.

    Rows and runs are crossed random effects. The degrees are Satterthwaite's; those of the rows
    are infinite unless there are clusters.
    """
    variance = of_rows + sum(one.added for one in spreads)
    noise = of_rows**2 / degrees + sum((s.variance * s.share) ** 2 / s.degrees for s in spreads)
    least = min([degrees, *(one.degrees for one in spreads)])
    return variance, max(variance**2 / noise, least) if noise else math.inf


def corrected_variance(values: Sequence[float], test_share: float) -> float:
    """Nadeau and Bengio's variance of a mean over resamples that each test this share of the rows.

    Their training sets overlap, so the plain variance over their number is too small.

    >>> round(corrected_variance([0.7, 0.8, 0.9], 1 / 3), 6)
    0.008333
    """
    return float(np.var(values, ddof=1)) * (1 / len(values) + test_share / (1 - test_share))

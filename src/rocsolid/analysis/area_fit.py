"""Intervals for the AUC and the average precision of one score."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from rocsolid.analysis import bounds
from rocsolid.analysis.bounds import Estimates
from rocsolid.analysis.design import Design
from rocsolid.kernels import areas
from rocsolid.kernels.influence import AreaSums
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.placement import Scored
from rocsolid.kernels.ranges import Weight
from rocsolid.results.types import Array
from rocsolid.summaries.registry import Metric, from_area

AREAS = ("roc_auc", "average_precision")
METHODS = {
    "roc_auc": ("delong-logit", "delong"),
    "gini": ("delong-logit", "delong"),
    "average_precision": ("influence-logit",),
}


class AreaFit(NamedTuple):
    """An area and its variance, for each group.

    Attributes:
        units: The effective number of independent positives and negatives.
        odds: The weight of the negatives for each unit of the positives' weight.
        influence: Each row's influence, where the rows are aligned.
        hidden: For an average, the variance that its small classes have but do not show.
        bias: How far an average precision is expected to exceed the population's.
        bunching: The share of a cluster's rows that would come to the very top together.
    """

    name: str
    value: Array
    variance: Array
    units: Weight
    odds: Array
    influence: Any = None
    hidden: Any = 0.0
    bias: Any = 0.0
    bunching: Any = 1.0

    def numbers(self) -> list[Array]:
        """Everything that it has for each group."""
        columns = self.variance, *self.units, self.odds, self.hidden, self.bias, self.bunching
        return [self.value, *(np.broadcast_to(column, self.value.shape) for column in columns)]

    def with_numbers(self, numbers: Iterable[Array], influence: Any = None) -> "AreaFit":
        """The same area, with rearranged `numbers`."""
        value, spread, pos, neg, odds, *rest = numbers
        return AreaFit(self.name, value, spread, Weight(pos, neg), odds, influence, *rest)

    def estimates(
        self, metric: Metric, level: float, z: Any, method: str | None = None
    ) -> Estimates:
        """The intervals. `metric` may also be the Gini, which is the AUC rescaled."""
        method, value = method or METHODS[self.name][0], self.value
        spread = self.variance + self.hidden
        if method == "delong":
            low = value - z * np.sqrt(spread)
            high = value + z * np.sqrt(spread)
        else:
            low, high = bounds.on_logit_scale(value, spread, z)
        if self.name == "average_precision":
            drop = self.unseen_drop(level)
            widened = np.maximum(value - np.hypot(value - low, drop * value), low * (1 - drop))
            low = np.where(drop > 0, widened, low) - self.bias
        flat = ~bounds.has_spread(self.variance) | (value == 0) | (value == 1)
        if flat.any():
            floor, ceiling = self._without_spread(level)
            low, high = np.where(flat, floor, low), np.where(flat, ceiling, high)
        low = np.where(np.minimum(*self.units) > 1 + 1e-9, low, np.nan)
        # The variance of a few rows can be small by luck; this many trials is what they warrant.
        warranted = quotient(2 * self.units.pos * self.units.neg, self.units.pos + self.units.neg)
        trials = np.fmin(quotient(value * (1 - value), self.variance), warranted)
        value, low, high = (from_area(metric, end) for end in (value, low, high))
        return Estimates(metric, value, low, high, level, method, trials, flat)

    def unseen_drop(self, level: float) -> Array:
        """The share of an AP that heavy negatives at the very top, if the sample lacks them, take.

        Where a negative weighs much more than a positive, as after downsampling or at a lower
        prevalence, AP hangs on the few highest negatives. What negatives of twice a positive's
        weight would take is left to the variance, so like weights add nothing.
        """
        heavy, usual = (
            quotient(self.odds * self.bunching, self.units.neg),
            quotient(2, self.units.pos),
        )
        unseen = quotient(-math.log((1 - level) / 2) / 2, self.value)
        drop = 1 - quotient(1 - _lost_under(heavy * unseen), 1 - _lost_under(usual * unseen))
        return np.where((self.name == "average_precision") & (drop > 0), drop, 0)

    def unshown(self) -> Array:
        """The variance that the area lacks, to be believable for a class of few rows."""
        fewest = np.minimum(*self.units)
        pulled = (self.value * fewest + 0.5) / (fewest + 1)
        lacking = quotient(pulled * (1 - pulled), 2 * fewest) - np.nan_to_num(self.variance)
        return np.where((fewest > 0) & (fewest < bounds.FEW - 0.5) & (lacking > 0), lacking, 0)

    def _without_spread(self, level: float) -> tuple[Array, Array]:
        """Ends for a perfect or constant score, which shows no variance.

        The rows could have missed a share of either class that is ranked as badly, or as well,
        as can be. For the AUC this is a valid bound whatever the distributions are.
        """
        unseen = bounds.unseen_share(np.minimum(*self.units), level)
        kept = 1 - unseen
        if self.name == "average_precision":
            on_top = bounds.unseen_share(self.units.neg, level) * self.odds
            kept = 1 - np.maximum(bounds.unseen_share(self.units.pos, level), _lost_under(on_top))
        return self.value * kept, self.value + (1 - self.value) * unseen


def _lost_under(on_top: Array) -> Array:
    """What a perfect AP loses under negatives that weigh this much, the positives weighing 1."""
    with np.errstate(all="ignore"):
        return np.asarray(on_top * np.log1p(1 / on_top))


def _bessel(units: Any) -> Any:
    return np.where(units > 1 + 1e-9, quotient(units, units - 1), 1.0)


def _odds(whole: Weight, prevalence: float | None) -> Array:
    if prevalence is None:
        return np.atleast_1d(quotient(whole.neg, whole.pos))
    return np.full(np.size(whole.pos), (1 - prevalence) / prevalence)


def from_sums(name: str, sums: AreaSums, whole: Weight, prevalence: float | None) -> AreaFit:
    """The fit of independent rows, from the sums of their ranges."""
    if name == "roc_auc":
        value = areas.roc_area([sums.losses], whole)
        spread = sum(quotient(m.spread(m.mean) * _bessel(m.rows), m.weight**2) for m in sums.roc)
    else:
        value = areas.precision_area([sums.precision])
        # At a stated prevalence the classes' sizes are not left to chance.
        centres = (value, 0.0) if prevalence is None else (m.mean for m in sums.pr)
        parts = (m.spread(centre) for m, centre in zip(sums.pr, centres, strict=True))
        spread = quotient(sum(parts), float(whole.pos) ** 2)
    units = Weight(*(np.nan_to_num([moments.rows]) for moments in sums.roc))
    return AreaFit(name, np.array([value]), np.array([spread]), units, _odds(whole, prevalence))


def class_units(weighed: Scored, positive: Any, design: Design) -> Weight:
    """The effective number of independent positives and negatives in each group."""
    if not (design.weighted or design.clustered):
        return Weight(*(size.astype(np.float64) for size in weighed.whole))
    return Weight(design.effective_units(positive), design.effective_units(~positive))


def from_rows(
    name: str, weighed: Scored, units: Weight, design: Design, prevalence: float | None
) -> AreaFit:
    """The fit of aligned rows, in any groups and clusters, with each row's influence."""
    value, influence = linearised(name, weighed, units, design.clustered, prevalence)
    spread = design.variance(influence)
    fit = AreaFit(name, value, spread, units, _odds(weighed.whole, prevalence), influence)
    if name == "roc_auc" or not design.clustered:
        return fit
    # Clusters whose rows move as one multiply the variance by their size, and random ones by 1.
    effect = np.fmax(quotient(spread, design.by_row.variance(influence)), 1)
    return fit._replace(bunching=np.fmin(effect * quotient(design.units, design.by_row.units), 1))


def linearised(
    name: str, weighed: Scored, units: Weight, clustered: bool, prevalence: float | None
) -> tuple[Array, Any]:
    """An area for each group, and each row's influence on it.

    For independent rows the AUC's is scaled so that its squares add up to DeLong's variance.
    """
    whole, odds = weighed.whole, _odds(weighed.whole, prevalence)
    if name == "roc_auc":
        value, shares = weighed.roc()
        factors = (1.0, 1.0) if clustered else map(_bessel, units)
        scale = Weight(
            *(quotient(-np.sqrt(f), size) for f, size in zip(factors, whole, strict=True))
        )
        influence = weighed.to_rows(shares, Weight(1 - value, 1 - value), scale)
    else:
        factor = np.ones(len(odds))
        if prevalence is not None:
            factor = np.where(np.minimum(*whole) > 0, quotient(odds * whole.pos, whole.neg), 1)
        value, effects = weighed.precision(factor)
        centre = Weight(value, 0 * value) if prevalence is None else weighed.class_means(effects)
        if prevalence is not None:
            value = np.where(whole.neg > 0, value, np.nan)
        influence = weighed.to_rows(effects, centre, Weight(*[quotient(1, whole.pos)] * 2))
    return value, influence

"""Variances, intervals and paired tests for the AUC and average precision."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.areas import AP, AUC, AreaSums
from rocsolid._core.arrays import defined, quotient
from rocsolid._core.cells import Totals
from rocsolid._core.moments import Moments
from rocsolid.inference import bounds
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.design import Design
from rocsolid.inference.paired import Differences, normal_test
from rocsolid.results.types import Array


class AreaVariance(NamedTuple):
    """An area and its variance, for each group or each (group, class).

    Attributes:
        units: The effective number of independent positives and negatives.
        odds: The weight of the negatives for each unit of the positives' weight.
        floor: For an average, the variance that its small classes have but do not show.
        bias: How far an average precision is expected to exceed the population's.
        design_effect: The share of a cluster's rows that would come to the very top together.
    """

    is_precision: bool
    value: Array
    variance: Array
    units: Totals
    odds: Array
    floor: Any = 0.0
    bias: Any = 0.0
    design_effect: Any = 1.0

    @classmethod
    def of(cls, sums: AreaSums, area: int, prevalence: float | None, at: Any) -> "AreaVariance":
        """The variance for independent rows, of the groups of `sums` that an index picks."""
        moments = Moments(*(column[at, :, area].T for column in sums.moments))
        value, (pos, neg) = sums.values[at, area].T, sums.whole[at].T
        units = defined(moments.effective_size)
        if area == AUC:
            deviations = moments.squared_deviations(moments.mean) * _bessel(units)
            variance = quotient(deviations, moments.weight**2).sum(axis=0)
        else:
            deviations = moments.squared_deviations(_precision_centres(value, moments, prevalence))
            variance = quotient(deviations.sum(axis=0), moments.weight[0] ** 2)
        odds = quotient(neg, pos)
        if prevalence is not None:
            odds = np.full(odds.shape, (1 - prevalence) / prevalence)
            value = np.where(neg > 0, value, np.nan)
        return cls(area == AP, value.T, variance.T, Totals(units[0].T, units[1].T), odds.T)

    def in_clusters(self, variance: Array, units: Array, design: Design) -> "AreaVariance":
        """The same area, given its variance over clusters, and their effective number by class."""
        # Clusters whose rows move as one multiply the variance by their size, and random ones by 1.
        inflation = np.fmax(quotient(variance, self.variance), 1)
        share = (inflation.T * quotient(design.units, design.effective_rows)).T
        return self._replace(
            variance=variance,
            units=Totals(units[..., 0], units[..., 1]),
            design_effect=np.fmin(share, 1) if self.is_precision else 1.0,
        )

    def averaged(
        self, value: Array, variance: Array, shares: Array, bias: Array, design: Design
    ) -> "AreaVariance":
        """An average over these classes, which have these `shares` in it and each their `bias`."""
        units = Totals(np.minimum(self.units.pos.sum(axis=1), design.units), design.units)
        shares = defined(quotient(shares, shares.sum(axis=1, keepdims=True)))
        return self.with_units(value, variance, units)._replace(
            floor=(shares**2 * self.variance_floor()).sum(axis=1),
            # Each class's bias has the same sign, so it stays while the variance shrinks.
            bias=(shares * bias).sum(axis=1) * self.is_precision,
        )

    def with_units(self, value: Array, variance: Array, units: Totals) -> "AreaVariance":
        """An area of the same kind over many classes' scores."""
        return AreaVariance(self.is_precision, value, variance, units, quotient(*units[::-1]))

    def estimates(self, level: float, z: Any, method: str) -> Estimates:
        """The intervals: on the logit scale, but for the plain method "delong"."""
        value, variance = self.value, self.variance + self.floor
        if method == "delong":
            low, high = value - z * np.sqrt(variance), value + z * np.sqrt(variance)
        else:
            low, high = bounds.on_logit_scale(value, variance, z)
        if self.is_precision:
            drop = self.unseen_drop(level)
            widened = np.maximum(value - np.hypot(value - low, drop * value), low * (1 - drop))
            low = np.where(drop > 0, widened, low) - self.bias
        flat = ~bounds.has_variance(self.variance) | (value == 0) | (value == 1)
        if flat.any():
            floor, ceiling = self._without_variance(level)
            low, high = np.where(flat, floor, low), np.where(flat, ceiling, high)
        low = np.where(np.minimum(*self.units) > 1 + 1e-9, low, np.nan)
        # The variance of a few rows can be small by luck; this many trials is what they warrant.
        warranted = quotient(2 * self.units.pos * self.units.neg, self.units.pos + self.units.neg)
        trials = np.fmin(quotient(value * (1 - value), self.variance), warranted)
        return Estimates(value, low, high, level, method, trials, flat)

    def unseen_drop(self, level: float) -> Array:
        """The share of an AP that heavy negatives at the very top, if the sample lacks them, take.

        Where a negative weighs much more than a positive, as after downsampling or at a lower
        prevalence, AP hangs on the few highest negatives. What negatives of twice a positive's
        weight would take is left to the variance, so like weights add nothing.
        """
        heavy, usual = (
            quotient(self.odds * self.design_effect, self.units.neg),
            quotient(2, self.units.pos),
        )
        unseen = quotient(-math.log((1 - level) / 2) / 2, self.value)
        drop = 1 - quotient(1 - _lost_under(heavy * unseen), 1 - _lost_under(usual * unseen))
        return np.where((self.is_precision) & (drop > 0), drop, 0)

    def variance_floor(self) -> Array:
        """The variance that the area lacks, to be believable for a class of few rows."""
        fewest = np.minimum(*self.units)
        pulled = (self.value * fewest + 0.5) / (fewest + 1)
        lacking = quotient(pulled * (1 - pulled), 2 * fewest) - defined(self.variance)
        return np.where((fewest > 0) & (fewest < bounds.FEW - 0.5) & (lacking > 0), lacking, 0)

    def _without_variance(self, level: float) -> tuple[Array, Array]:
        """Ends for a perfect or constant score, which shows no variance.

        The rows could have missed a share of either class that is ranked as badly, or as well,
        as can be. For the AUC this is a valid bound whatever the distributions are.
        """
        unseen = bounds.unseen_share(np.minimum(*self.units), level)
        kept = 1 - unseen
        if self.is_precision:
            on_top = bounds.unseen_share(self.units.neg, level) * self.odds
            kept = 1 - np.maximum(bounds.unseen_share(self.units.pos, level), _lost_under(on_top))
        return self.value * kept, self.value + (1 - self.value) * unseen


def _lost_under(on_top: Array) -> Array:
    """What a perfect AP loses under negatives that weigh this much, the positives weighing 1."""
    with np.errstate(all="ignore"):
        return np.asarray(on_top * np.log1p(1 / on_top))


def _bessel(units: Any) -> Any:
    return np.where(units > 1 + 1e-9, quotient(units, units - 1), 1.0)


def _precision_centres(value: Array, moments: Moments, prevalence: float | None) -> Array:
    """What the positives' and the negatives' effects on AP vary about, on the first axis.

    At a stated prevalence the classes' sizes are not left to chance.
    """
    return np.array([value, 0 * value]) if prevalence is None else moments.mean


def influence_terms(
    sums: AreaSums, units: Array | None, prevalence: float | None
) -> tuple[Array, Array]:
    """The centre and the scale that make raw influences true ones, by (group, class, area).

    Given independent rows' effective `units` by (group, class), the AUC's are scaled so that their
    squares add up to DeLong's variance. Where an area is undefined, no row has any influence.
    """
    centre, scale = np.empty((2, len(sums.whole), 2, 2))
    centre[..., AUC] = 1 - sums.values[:, AUC, None]
    scale[..., AUC] = quotient(-1.0 if units is None else -np.sqrt(_bessel(units)), sums.whole)
    moments = Moments(*(column[..., AP].T for column in sums.moments))
    centre[..., AP] = _precision_centres(sums.values[:, AP], moments, prevalence).T
    scale[..., AP] = quotient(1, sums.whole[:, :1])
    usable = np.isfinite(centre) & np.isfinite(scale)
    return np.where(usable, centre, 0), np.where(usable, scale, 0)


def paired_test(
    areas: Sequence[AreaVariance], pairs: Array, variance: Array, design: Design, level: float
) -> Differences:
    """DeLong's test for the AUC, and its like for average precision.

    `pairs` has two places among `areas` for each line of `variance`. Where a class has few rows,
    the variance is floored and Student's distribution is used.
    """
    z, (first, second) = bounds.critical(level), pairs.T
    values = np.array([one.value for one in areas])
    unseen = np.array(
        [
            one.floor + one.variance_floor() / 2 + (one.unseen_drop(level) * one.value / z) ** 2
            for one in areas
        ]
    )
    degrees, fewest = design.degrees_of_freedom, np.minimum(*areas[0].units)
    if (few := fewest < bounds.FEW - 0.5).any():
        own = np.where(few, fewest - 1, np.inf)
        degrees = own if degrees is None else np.minimum(own, degrees)
    test = "paired-delta" if areas[0].is_precision else "delong"
    variance = variance + unseen[first] + unseen[second]
    return normal_test(values[first] - values[second], variance, degrees, level, test)

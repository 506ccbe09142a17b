"""Variances, intervals and paired tests for the AUC and average precision."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.areas import AP, AUC, AreaSums
from rocsolid._core.arrays import defined, quotient
from rocsolid._core.cells import Totals
from rocsolid._core.moments import Moments
from rocsolid.inference import bounds, small_samples
from rocsolid.inference.bounds import Estimates
from rocsolid.inference.design import Design
from rocsolid.inference.paired import Differences, normal_test
from rocsolid.inference.small_samples import Student, lost_under
from rocsolid.results.types import Array

_LIKE_SIZE = 2


class Thinness(NamedTuple):
    """How little an area rests on. Arrays have the classes on a first axis.

    Attributes:
        rows: The independent rows, each as heavy as a misranked one.
        variances: Each class's part in the variance of independent rows.
        heavier: How many times an unseen positive outweighs a usual one, and a negative a positive.
        classes: For an average, the areas that it is of, and their shares in it.
    """

    rows: Array
    variances: Array
    heavier: Any = (1.0, 1.0)
    student: Student = small_samples.KNOWN
    classes: "tuple[AreaVariance, Array] | None" = None


class AreaVariance(NamedTuple):
    """An area and its variance, for each group or each (group, class).

    Attributes:
        units: The effective number of independent positives and negatives.
        odds: The weight of the negatives for each unit of the positives' weight.
        floor: For an average, the variance that its small classes have but do not show.
        bias: How far an average precision is expected to exceed the population's.
        design_effect: The share of a cluster's rows that would come to the very top together.
        thin: What the default interval's corrections go by.
    """

    is_precision: bool
    value: Array
    variance: Array
    units: Totals
    odds: Array
    floor: Any = 0.0
    bias: Any = 0.0
    design_effect: Any = 1.0
    thin: "Thinness | None" = None

    @classmethod
    def of(cls, sums: AreaSums, area: int, prevalence: float | None, at: Any) -> "AreaVariance":
        """The variance for independent rows, of the groups of `sums` that an index picks."""
        moments = Moments(*(column[at, :, area].T for column in sums.moments))
        value, (pos, neg) = sums.values[at, area].T, sums.whole[at].T
        units = defined(moments.effective_size)
        if area == AUC:
            deviations = moments.squared_deviations(moments.mean) * _bessel(units)
            parts = quotient(deviations, moments.weight**2)
        else:
            deviations = moments.squared_deviations(_precision_centres(value, moments, prevalence))
            parts = quotient(deviations, moments.weight[0] ** 2)
        placements = Moments(*(column[at, :, AUC].T for column in sums.moments))
        excess = small_samples.misranked_excess(placements)
        odds = quotient(neg, pos)
        if prevalence is not None:
            odds = np.full(odds.shape, (1 - prevalence) / prevalence)
            value = np.where(neg > 0, value, np.nan)
        with np.errstate(invalid="ignore"):
            heavier = excess[0], np.fmax(quotient(odds * units[0], units[1]).round(9), 1)
        rows, variances, heavy = (np.array([a.T, b.T]) for a, b in (units / excess, parts, heavier))
        thin = Thinness(rows, variances, heavy)
        sizes = Totals(units[0].T, units[1].T)
        return cls(area == AP, value.T, parts.sum(axis=0).T, sizes, odds.T, thin=thin)

    def in_clusters(
        self, variance: Array, units: Array, effect: Array, design: Design
    ) -> "AreaVariance":
        """The same area, given its variance over clusters, and their effective number by class.

        `effect` is the design effect on the AUC, which clusters' prevalences have no part in.
        """
        # Clusters whose rows move as one multiply the variance by their size, and random ones by 1.
        inflation = np.fmax(quotient(variance, self.variance), 1)
        share = (inflation.T * quotient(design.units, design.effective_rows)).T
        assert self.thin is not None and design.clusters is not None
        clusters, parts = np.moveaxis(units, -1, 0), self.thin.variances
        number = design.clusters.number.reshape(-1, *[1] * (variance.ndim - 1))
        evenness = quotient(design.clusters.effective.reshape(number.shape), number)
        rows, ruling = small_samples.ranked_in_clusters(self.thin.rows, clusters, evenness, effect)
        student = Student.of(defined(parts) + quotient(1e-12, self.thin.rows), ruling, number)
        student = student._replace(factor=student.factor * quotient(number - 1, number))
        return self._replace(
            thin=self.thin._replace(rows=rows, student=student),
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
        found = self.with_units(value, variance, variance, units, design)
        assert found.thin is not None
        return found._replace(
            thin=found.thin._replace(classes=(self, shares)),
            floor=(shares**2 * self.variance_floor()).sum(axis=1),
            # Each class's bias has the same sign, so it stays while the variance shrinks.
            bias=(shares * bias).sum(axis=1) * self.is_precision,
        )

    def with_units(
        self, value: Array, variance: Array, by_row: Array, units: Totals, design: Design
    ) -> "AreaVariance":
        """An area of the same kind over many classes' scores."""
        rows = small_samples.independent_rows(design.effective_rows, design.units, variance, by_row)
        thin = Thinness(
            np.array([rows, rows]), np.array([by_row, 0 * by_row]), student=design.student
        )
        odds = quotient(*units[::-1])
        return AreaVariance(self.is_precision, value, variance, units, odds, thin=thin)

    def unseen(self, level: float, alike: bool = False) -> tuple[Array, Array]:
        """How far unseen rows could lower it and raise it; or could if all rows weighed `alike`."""
        assert self.thin is not None
        rows, odds, heavier = self.thin.rows, self.odds, self.thin.heavier
        if self.thin.classes is not None:
            each, shares = self.thin.classes
            arms = (shares * defined(own) for own in each.unseen(level, alike))
            down, up = (np.sqrt((own**2).sum(axis=1)) for own in arms)
            return down, up
        if alike:
            rows, odds = np.array([rows[0] * heavier[0], rows[1]]), odds / heavier[1]
        if self.is_precision:
            return small_samples.unseen_in_ap(self.value, rows, odds, level)
        return small_samples.unseen_in_auc(self.value, rows, 1 if alike else heavier[0], level)

    def reaches(self, level: float) -> tuple[Array, Array, Array]:
        """How far unseen rows could move it; could if all weighed alike; and what weight adds."""
        assert self.thin is not None
        reach, alike = np.hypot(*self.unseen(level)), np.hypot(*self.unseen(level, alike=True))
        if self.is_precision or self.thin.classes is not None:
            return reach, alike, reach - alike
        # The negatives being fewer must not hide what heavy positives add.
        rows = np.array([self.thin.rows[0], np.full_like(self.thin.rows[1], np.inf)])
        own = self._replace(thin=self.thin._replace(rows=rows))
        return reach, alike, np.hypot(*own.unseen(level)) - np.hypot(*own.unseen(level, alike=True))

    def adjusted(self, level: float, method: str) -> Estimates:
        """The default: the interval on the logit scale, with the corrections for thin data."""
        assert self.thin is not None
        value, student = self.value, self.thin.student
        z, variance = student.critical(level), defined(self.variance) * student.factor
        varies = bounds.has_variance(variance) & (value > 0) & (value < 1)
        ends = (np.where(varies, end, value) for end in bounds.on_logit_scale(value, variance, z))
        low, high = small_samples.widened(value, (next(ends), next(ends)), self.unseen(level))
        measurable = (np.minimum(*self.units) > 1 + 1e-9) & np.isfinite(z * student.factor)
        low = np.where(measurable, low - self.bias, np.nan)
        return Estimates(value, low, high, level, method, self._trials())

    def _trials(self) -> Array:
        # The variance of a few rows can be small by luck; this many trials is what they warrant.
        warranted = quotient(2 * self.units.pos * self.units.neg, self.units.pos + self.units.neg)
        return np.asarray(
            np.fmin(quotient(self.value * (1 - self.value), self.variance), warranted)
        )

    def estimates(self, level: float, z: Any, method: str) -> Estimates:
        """The intervals that are asked for by name: on the logit scale, but for plain "delong"."""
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
        return Estimates(value, low, high, level, method, self._trials(), flat)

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
        drop = 1 - quotient(1 - lost_under(heavy * unseen), 1 - lost_under(usual * unseen))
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
            kept = 1 - np.maximum(bounds.unseen_share(self.units.pos, level), lost_under(on_top))
        return self.value * kept, self.value + (1 - self.value) * unseen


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


def unpaired_test(area: AreaVariance, pairs: Array, level: float) -> Differences:
    """DeLong's test for the AUCs of two groups of independent rows, as in pROC: Welch's t test.

    It is NaN where it would not hold its level: for few rows in a class; and for few misranked
    rows, whose skewness cancels only between groups of like size.
    """
    value, variance = area.value[pairs.T], area.variance[pairs.T]
    rows, fewest = np.add(*area.units)[pairs.T], np.minimum(*area.units)[pairs.T]
    alike = fewest.max(axis=0) <= _LIKE_SIZE * fewest.min(axis=0)
    misranked = (fewest * np.minimum(value, 1 - value)).min(axis=0)
    holds = ((fewest >= small_samples.NORMAL_FROM) & bounds.has_variance(variance)).all(axis=0)
    holds &= alike | (misranked >= bounds.FEW)
    degrees = quotient(variance.sum(axis=0) ** 2, quotient(variance**2, rows - 1).sum(axis=0))
    total = np.where(holds, variance.sum(axis=0), np.nan)
    return normal_test(value[0] - value[1], total, degrees, level, "delong-unpaired")


def paired_test(
    areas: Sequence[AreaVariance], pairs: Array, variance: Array, level: float, test: str
) -> Differences:
    """DeLong's test for the AUC, and its like for average precision, corrected for thin data.

    `pairs` has two places among `areas` for each line of `variance`. The name of the `test` gains
    "-adjusted" wherever a correction applies.
    """
    thin = [one.thin for one in areas if one.thin is not None]

    def of_pairs(each: Sequence[Any], choose: Any = np.maximum) -> Array:
        first, second = np.array([np.broadcast_to(own, variance.shape[1:]) for own in each])[
            pairs.T
        ]
        return np.asarray(choose(first, second))

    gap = of_pairs([one.value for one in areas], np.subtract)
    reach, alike, heavy = map(of_pairs, zip(*(one.reaches(level) for one in areas), strict=True))
    rows = of_pairs([own.rows.min(axis=0) for own in thin], np.minimum)
    doubt = small_samples.few_rows(rows)
    degrees = quotient(np.maximum(rows - 1, 1), doubt)
    if thin[0].student.degrees is not None:
        degrees = np.minimum(degrees, of_pairs([own.student.degrees for own in thin], np.minimum))
    variance = variance * of_pairs([own.student.factor for own in thin])
    unseen = small_samples.unseen_variance(alike, heavy, doubt, level)
    found = normal_test(gap, variance + unseen, degrees, level, test)
    reach = small_samples.reach_of(reach, found.high - gap)
    low, high = small_samples.growing_arms(gap, found.high - gap, reach)
    adjusted = (reach > 0) | (unseen > 0) | (thin[0].student.degrees is not None)
    return Differences(gap, low, high, found.p_value, np.where(adjusted, f"{test}-adjusted", test))

"""The calibration slope, intercept and ratio of observed to expected, and their variances.

The definitions are those of Van Calster and others (2016), after Cox (1958). Each variance is the
sandwich, a sum of squared influences. Beside it stands what the fitted risks lead one to expect of
it, for `small_samples.toward_expected`.
"""

from typing import Any, NamedTuple

import numpy as np

from rocsolid._core.arrays import defined, quotient
from rocsolid._core.logits import CERTAIN, Fault, Logits, Nodes, expit
from rocsolid.results.language import tr
from rocsolid.results.types import Array

NO_SLOPE = {
    Fault.NONE: None,
    Fault.ONE_CLASS: tr("the rows are all of one class"),
    Fault.REFUTED: tr("a probability of exactly 0 or 1 was wrong, and its logit is infinite"),
    Fault.CONSTANT: tr("the probabilities between 0 and 1 are all the same"),
    Fault.SEPARATED: tr("the probabilities separate the classes, or all but do"),
}


class Residual(NamedTuple):
    """For each group, an estimate on which a row's influence is (y - fitted) (c + d x).

    Here x is the row's logit, and fitted = scale × expit(intercept + slope × x).
    """

    intercept: Array
    slope: Array
    scale: Array
    c: Array
    d: Array | None = None

    def lever(self, rows: Nodes) -> Array:
        """Each row's c + d x. An infinite logit has no part in a slope."""
        if self.d is None:
            return rows.spread(self.c)
        return np.asarray((rows.spread(self.c) + rows.spread(self.d) * rows.logit) * _finite(rows))

    def of(self, rows: Nodes) -> Array:
        """Each row's influence."""
        intercept, slope, scale = map(rows.spread, self[:3])
        fitted = scale * expit(intercept + slope * rows.logit)
        return np.asarray((rows.positive - fitted) * self.lever(rows))


def _finite(rows: Nodes) -> Array:
    return np.asarray(np.abs(rows.logit) < CERTAIN)


class Strata(NamedTuple):
    """The negatives and the positives of each group: arrays of shape (2, groups).

    Attributes:
        factor: What their weights are multiplied by, to restate them for a prevalence.
        fixed: Whether a prevalence is stated, so that their sizes are no matter of chance.
    """

    weight: Array
    square: Array
    factor: Array
    fixed: bool

    @classmethod
    def of(cls, logits: Logits, prevalence: float | None) -> "Strata":
        """Those of some rows."""
        weight = _by_class(logits.nodes, 1.0)
        square = weight if logits.squares is None else _by_class(logits.squares, 1.0)
        if prevalence is None:
            return cls(weight, square, np.ones_like(weight), False)
        shares = np.array([[1 - prevalence], [prevalence]]) * weight.sum(axis=0)
        return cls(weight, square, np.where(weight.all(axis=0), quotient(shares, weight), 1), True)

    @property
    def smaller(self) -> Array:
        """The effective number of rows in each group's smaller class."""
        return np.asarray(defined(quotient(self.weight**2, self.square)).min(axis=0))

    @property
    def typical(self) -> Array:
        """The restated weight of a typical row."""
        return np.asarray(self.factor * quotient(self.square, self.weight))

    def restated(self, rows: Nodes) -> Nodes:
        """The rows at the stated prevalence."""
        if not self.fixed:
            return rows
        return rows._replace(weight=rows.weight * _of_class(rows, self.factor))


def _by_class(rows: Nodes, values: Any) -> Array:
    return np.array([rows.total(values * ~rows.positive), rows.total(values * rows.positive)])


def _of_class(rows: Nodes, by_class: Array) -> Array:
    return np.where(rows.positive, rows.spread(by_class[1]), rows.spread(by_class[0]))


class Fitted(NamedTuple):
    """One estimate for each group.

    Attributes:
        means: The mean influence in each of the Strata if those are fixed, and otherwise 0.
        sandwich: Its variance, were the rows independent.
        expected: What the fitted risks lead one to expect of that.
    """

    value: Array
    residual: Residual
    strata: Strata
    means: Array
    sandwich: Array
    expected: Array

    def influence(self, rows: Nodes) -> Array:
        """The derivative by each row's weight."""
        plain = self.residual.of(rows) - _of_class(rows, self.means)
        return defined(plain * _of_class(rows, self.strata.factor))


class LogisticLine(NamedTuple):
    """The logistic calibration of each group.

    Attributes:
        faults: Why each slope is undefined, as a Fault.
        logits: The rows that it was fitted to, if they are one group.
    """

    slope: Fitted
    intercept: Fitted
    ratio: Fitted
    faults: Array
    logits: Logits | None

    @classmethod
    def of(cls, logits: Logits, prevalence: float | None) -> "LogisticLine":
        """Fit some rows."""
        strata = Strata.of(logits, prevalence)
        rows = strata.restated(logits.nodes)
        (start, slope, shift), faults = rows.fit()
        zero, one, x = np.zeros(rows.groups), np.ones(rows.groups), rows.logit
        with np.errstate(all="ignore"):
            on_line = expit(rows.spread(start) + rows.spread(slope) * x)
            variance = on_line * (1 - on_line) * _finite(rows)
            centre = rows.total(variance * x) / rows.total(variance)
            lever = 1 / rows.total(variance * (x - rows.spread(centre)) ** 2)
            of_slope = Residual(start, slope, one, -centre * lever, lever)
            shifted, given = expit(rows.spread(shift) + x), expit(x)
            of_shift = Residual(shift, one, one, 1 / rows.total(shifted * (1 - shifted)))
            expected = rows.total(given)
            ratio = strata.weight[1] * strata.factor[1] / expected
            of_ratio = Residual(zero, one, ratio, 1 / expected)
            sample = _Sample(logits, strata)
            return cls(
                sample.fitted(slope, of_slope, on_line, on_line),
                sample.fitted(shift, of_shift, shifted, shifted),
                sample.fitted(ratio, of_ratio, rows.spread(ratio) * given, shifted),
                faults,
                logits if rows.groups == 1 else None,
            )


class _Sample:
    """What the variances of the three estimates share."""

    def __init__(self, logits: Logits, strata: Strata) -> None:
        self._logits, self._strata, self._restated = logits, strata, strata.restated(logits.nodes)
        self._typical = strata.typical

    def fitted(self, value: Array, residual: Residual, fitted: Array, risk: Array) -> Fitted:
        """An estimate with its variances, given each node's fitted value and its risk."""
        (rows, squares), strata = self._logits, self._strata
        lever, means = residual.lever(rows), 0 * strata.weight
        own, if_negative = (rows.positive - fitted) * lever, -fitted * lever
        if_positive = if_negative + lever
        if strata.fixed:
            means = _by_class(rows, own) / strata.weight
            if_negative, if_positive = (
                if_negative - rows.spread(means[0]),
                if_positive - rows.spread(means[1]),
            )
        if squares or strata.fixed:
            rows = squares or rows
            own = Fitted(value, residual, strata, means, value, value).influence(rows)
        sandwich = rows.total(own * own)
        expected = self._typical[0] * self._restated.total((1 - risk) * if_negative**2)
        expected += self._typical[1] * self._restated.total(risk * if_positive**2)
        return Fitted(value, residual, strata, means, sandwich, expected)

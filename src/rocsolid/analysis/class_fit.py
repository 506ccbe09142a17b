"""Intervals for the areas of many classes: each class, and their averages.

The classes share rows, so an average's variance needs each row's influence summed over them.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rocsolid.analysis.area_fit import AREAS, AreaFit, class_units, from_rows, linearised
from rocsolid.analysis.design import Design
from rocsolid.analysis.held import Held, Here
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.placement import Scored, Weighed
from rocsolid.kernels.ranges import Weight
from rocsolid.results.types import Array
from rocsolid.summaries.aligned import weighed_rows
from rocsolid.summaries.class_sweeps import ClassSweeps, class_shares
from rocsolid.summaries.one_vs_one import OneVsOne, class_support, mean_of_classes, pair_effects

_PARTS = 8  # Classes are summed in this many fixed parts, so that threads change no rounding.


class EveryClass(NamedTuple):
    """What a pass over the classes finds. Arrays have the shape (groups, classes).

    Attributes:
        fits: By area, without the influence.
        summed: By area and average, each row's influence summed over the classes.
    """

    fits: dict[str, AreaFit]
    support: Array
    summed: dict[tuple[str, str | None], Any]
    one_vs_one: Array | None


class ClassFit(ABC):
    """The areas of class scores, for each group of the rows in `design`."""

    def __init__(
        self, sweeps: Held[ClassSweeps], classes: int, multilabel: bool, design: Design
    ) -> None:
        self.sweeps, self.design = sweeps, design
        self.classes, self.multilabel = classes, multilabel
        self._averages: dict[tuple[str, str | None], AreaFit] = {}

    @abstractmethod
    def of_class(self, name: str, place: int) -> AreaFit:
        """One class's area, with each row's influence."""

    @abstractmethod
    def _every_class(self) -> EveryClass:
        """Make the pass over the classes."""

    @abstractmethod
    def _pooled(self) -> tuple[Scored, Any, Design]:
        """Every (class, row) pair as a row of its own: its order, whether it is positive, and
        how it was sampled."""

    @cached_property
    def _all(self) -> EveryClass:
        return self._every_class()

    @cached_property
    def _support(self) -> Array:
        classes = self.classes
        return np.asarray(
            self.sweeps.sum(
                lambda sweeps, sample: class_support(sweeps._truth, classes, sample),
                self.design.samples,
            )
        )

    @cached_property
    def _pairs(self) -> Held[OneVsOne]:
        support = self._support
        return self.sweeps.map(
            lambda sweeps, sample: OneVsOne(sweeps._truth, sample, support), self.design.samples
        )

    def by_class(self, name: str) -> AreaFit:
        """Every class's area, with shape (groups, classes)."""
        return self._all.fits[name]._replace(bias=0.0)

    def average(self, name: str, average: str | None) -> AreaFit:
        """An average over the classes, or the one-vs-one AUC, with each row's influence."""
        if average == "micro":
            return self._micro[name]
        if (name, average) not in self._averages:
            self._averages[name, average] = self._average(name, average)
        return self._averages[name, average]

    def _average(self, name: str, average: str | None) -> AreaFit:
        each = self._all.fits["roc_auc" if name == "roc_auc_ovo" else name]
        shares = class_shares(each.value, self._all.support, average)
        if name == "roc_auc_ovo":
            value, influence = self._one_vs_one()
        else:
            value, influence = self._mean(each, shares, average)
        rows = self.design.units
        units = Weight(np.minimum(each.units.pos.sum(axis=1), rows), rows)
        shares = np.nan_to_num(quotient(shares, shares.sum(axis=1, keepdims=True)))
        return self._fit(each.name, value, units, influence)._replace(
            hidden=(shares**2 * each.unshown()).sum(axis=1),
            # Each class's bias has the same sign, so it stays while the variance shrinks.
            bias=(shares * each.bias).sum(axis=1),
        )

    def _fit(self, name: str, value: Array, units: Weight, influence: Any) -> AreaFit:
        spread = self.design.variance(influence)
        return AreaFit(name, value, spread, units, quotient(units.neg, units.pos), influence)

    def _mean(self, each: AreaFit, shares: Array, average: str | None) -> tuple[Array, Any]:
        values, whole = np.nan_to_num(each.value), shares.sum(axis=1)
        value = quotient((shares * values).sum(axis=1), whole)
        influence = self._all.summed[each.name, average]
        if average == "weighted":  # A row also adds to the share of its own classes.
            gaps = np.nan_to_num((values - value[:, None]) * (shares > 0))
            influence = influence + self.sweeps.rows(
                lambda sweeps, sample: _of_own_classes(gaps, sweeps._truth, sample),
                self.design.samples,
            )
        return value, influence * self.design.at_rows(np.where(whole > 0, quotient(1, whole), 0))

    def _one_vs_one(self) -> tuple[Array, Any]:
        assert self._all.one_vs_one is not None
        effects = self._all.summed["roc_auc_ovo", None]
        means = self._pairs.sum(OneVsOne.class_means, effects)
        influence = self._pairs.rows(lambda pairs, own: pairs.influence(own, means), effects)
        return mean_of_classes(self._all.one_vs_one, self._support), influence

    @cached_property
    def _micro(self) -> dict[str, AreaFit]:
        weighed, positive, pooled = self._pooled()
        sides = class_units(weighed, positive, pooled)
        units = Weight(*(np.minimum(side, self.design.units) for side in sides))
        fits = {}
        for name in AREAS:
            value, influence = linearised(name, weighed, units, self.design.clustered, None)
            fits[name] = self._fit(name, value, units, self._over_classes(influence))
        return fits

    def _over_classes(self, values: Any) -> Any:
        """For each row, the sum of a value for each (class, row) pair."""
        return self.sweeps.rows(
            lambda sweeps, own: own.reshape(len(sweeps), -1).sum(axis=0), values
        )


def class_fits(weighed: Scored, positive: Any, design: Design) -> dict[str, AreaFit]:
    """Both areas of a class against the rest."""
    units = class_units(weighed, positive, design)
    auc, precision = (from_rows(name, weighed, units, design, None) for name in AREAS)
    return {
        auc.name: auc,
        precision.name: precision._replace(bias=weighed.precision_bias(units.pos)),
    }


def _of_own_classes(values: Array, truth: Array, sample: Sample) -> Array:
    """For each row, the sum of a value by (group, class) over the row's true classes."""
    group = 0 if sample.group is None else sample.group
    if truth.ndim == 1:
        return np.asarray(values[group, truth])
    return np.asarray(sum(values[group, place] * true for place, true in enumerate(truth)))


class ClassFitInMemory(ClassFit):
    """Takes one class at a time, so that no array is larger than the rows."""

    def __init__(self, sweeps: ClassSweeps, design: Design) -> None:
        super().__init__(Here(sweeps), len(sweeps), sweeps._truth.ndim == 2, design)
        self._sweeps = sweeps

    def _weighed(self, place: int) -> tuple[Weighed, Array]:
        sweeps, positive = self._sweeps, self._sweeps._positive(place)
        scores, sample = sweeps._scores(place), self.design.sample
        return weighed_rows(positive, scores, sample, sweeps._lower), positive

    def of_class(self, name: str, place: int) -> AreaFit:
        weighed, positive = self._weighed(place)
        units = class_units(weighed, positive, self.design)
        return from_rows(name, weighed, units, self.design, None)

    def _over(self, places: Array, shares: Array | None) -> tuple[list[Any], dict[Any, Array]]:
        found, summed = [], dict[Any, Array]()

        def add(key: tuple[str, str | None], values: Array) -> None:
            if key in summed:
                summed[key] += values
            else:
                summed[key] = values.copy()

        for place in places.tolist():
            weighed, positive = self._weighed(place)
            fits, area = class_fits(weighed, positive, self.design), None
            for name, fit in fits.items():
                add((name, "macro"), fit.influence)
                add((name, "weighted"), fit.influence * self.design.at_rows(weighed.whole.pos))
                fits[name] = fit._replace(influence=None)
            if shares is not None:
                area, effects = pair_effects(Weighed(weighed.placement, shares))
                add(("roc_auc_ovo", None), effects)
            found.append((fits, weighed.whole.pos * 1.0, area))
        return found, summed

    def _every_class(self) -> EveryClass:
        shares = None if self.multilabel else self._pairs.rows(OneVsOne.shares)
        chunks = np.array_split(np.arange(self.classes), min(_PARTS, self.classes))
        parts = self._sweeps._each(lambda places: self._over(places, shares), chunks)
        fits, support, areas = zip(*(one for found, _ in parts for one in found), strict=True)
        return EveryClass(
            {name: _side_by_side([fit[name] for fit in fits]) for name in AREAS},
            np.stack(support, axis=1),
            {key: sum(summed[key] for _, summed in parts) for key in parts[0][1]},
            None if self.multilabel else np.stack(areas, axis=1),
        )

    def _pooled(self) -> tuple[Scored, Any, Design]:
        positive, scores, pooled = self._sweeps._pooled_rows(self.design.sample)
        weighed = weighed_rows(positive, scores, pooled, self._sweeps._lower)
        return weighed, positive, Design.of(pooled, len(positive))


def _side_by_side(fits: list[AreaFit]) -> AreaFit:
    numbers = zip(*(fit.numbers() for fit in fits), strict=True)
    return fits[0].with_numbers(np.stack(column, axis=1) for column in numbers)

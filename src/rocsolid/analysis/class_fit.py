"""Intervals for the areas of many classes: each class, and their averages.

The classes share rows, so an average's variance needs each row's influence summed over them.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from rocsolid.analysis import variance
from rocsolid.analysis.area_fit import (
    AREAS,
    AreaFit,
    class_units,
    from_rows,
    linearised,
    precision_bias,
)
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.moments import quotient
from rocsolid.kernels.placement import Weighed
from rocsolid.kernels.ranges import Weight
from rocsolid.results.types import Array
from rocsolid.summaries.aligned import weighed_rows
from rocsolid.summaries.class_sweeps import ClassSweeps, class_shares
from rocsolid.summaries.one_vs_one import OneVsOne

_PARTS = 8  # Classes are summed in this many fixed parts, so that threads change no rounding.


class _Pass(NamedTuple):
    fits: dict[str, list[AreaFit]]  # By area, for each class, without the influence.
    support: list[Array]
    summed: dict[tuple[str, str | None], Array]  # The rows' influence, by area and average.
    one_vs_one: list[Array]


class ClassFit:
    """The areas of ClassSweeps, for each group of the rows in `sample`."""

    def __init__(self, sweeps: ClassSweeps, sample: Sample) -> None:
        self._sweeps, self.sample = sweeps, sample
        self._pairs = (
            OneVsOne(sweeps._truth, len(sweeps), sample) if sweeps._truth.ndim == 1 else None
        )

    def _weighed(self, place: int) -> tuple[Array, Weighed]:
        positive, sweeps = self._sweeps._positive(place), self._sweeps
        return positive, weighed_rows(positive, sweeps._scores(place), self.sample, sweeps._lower)

    def of_class(self, name: str, place: int) -> AreaFit:
        """One class's area, with each row's influence."""
        positive, weighed = self._weighed(place)
        return from_rows(
            name, weighed, class_units(weighed, positive, self.sample), self.sample, None
        )

    def _over(self, places: Array) -> _Pass:
        sample, found = self.sample, _Pass({name: [] for name in AREAS}, [], {}, [])

        def add(key: tuple[str, str | None], values: Array) -> None:
            if key in found.summed:
                found.summed[key] += values
            else:
                found.summed[key] = values.copy()

        for place in places.tolist():
            positive, weighed = self._weighed(place)
            units, support = class_units(weighed, positive, sample), sample.sums(positive)
            found.support.append(support)
            for name in AREAS:
                fit = from_rows(name, weighed, units, sample, None)
                assert fit.influence is not None
                bias = (
                    precision_bias(weighed, units) if name == "average_precision" else 0 * support
                )
                found.fits[name].append(fit._replace(influence=None, bias=bias))
                add((name, "macro"), fit.influence)
                add((name, "weighted"), fit.influence * sample.at_rows(support))
            if self._pairs is not None:
                area, effects = self._pairs.of_class(place, weighed.placement)
                found.one_vs_one.append(area)
                add(("roc_auc_ovo", None), effects)
        return found

    @cached_property
    def _all(self) -> _Pass:
        chunks = np.array_split(np.arange(len(self._sweeps)), min(_PARTS, len(self._sweeps)))
        parts = self._sweeps._each(self._over, chunks)
        return _Pass(
            {name: [fit for part in parts for fit in part.fits[name]] for name in AREAS},
            [support for part in parts for support in part.support],
            {key: sum(part.summed[key] for part in parts) for key in parts[0].summed},  # type: ignore[misc]
            [area for part in parts for area in part.one_vs_one],
        )

    def by_class(self, name: str) -> AreaFit:
        """Every class's area, with shape (groups, classes)."""
        fits = self._all.fits[name]
        columns = zip(*((f.value, f.variance, *f.units, f.odds) for f in fits), strict=True)
        value, spread, pos, neg, odds = (np.stack(column, axis=1) for column in columns)
        return AreaFit(name, value, spread, Weight(pos, neg), odds)

    def average(self, name: str, average: str | None) -> AreaFit:
        """An average over the classes, or the one-vs-one AUC, with each row's influence."""
        if average == "micro":
            return self._micro[name]
        sample, each = self.sample, self.by_class("roc_auc" if name == "roc_auc_ovo" else name)
        shares = class_shares(each.value, np.stack(self._all.support, axis=1), average)
        whole = shares.sum(axis=1)
        if name == "roc_auc_ovo":
            assert self._pairs is not None
            summed = self._all.summed[name, None]
            value, influence = self._pairs.combined(np.stack(self._all.one_vs_one, axis=1), summed)
        else:
            values = np.nan_to_num(each.value)
            value, influence = (
                quotient((shares * values).sum(axis=1), whole),
                self._all.summed[name, average],
            )
            if average == "weighted":  # A row also adds to the share of its own classes.
                influence = influence + self._of_own_classes(
                    (values - value[:, None]) * (shares > 0)
                )
            influence = influence * sample.at_rows(np.where(whole > 0, quotient(1, whole), 0))
        rows = variance.effective_units(np.ones(len(influence), bool), sample)
        units = Weight(np.minimum(each.units.pos.sum(axis=1), rows), rows)
        spread = variance.variance(influence, sample)
        shares = np.nan_to_num(quotient(shares, whole[:, None]))
        hidden = (shares**2 * each.unshown()).sum(axis=1)
        # Each class's bias has the same sign, so it stays while the average's variance shrinks.
        bias = (shares * np.stack([fit.bias for fit in self._all.fits[each.name]], axis=1)).sum(
            axis=1
        )
        return AreaFit(
            each.name, value, spread, units, quotient(units.neg, units.pos), influence, hidden, bias
        )

    def _of_own_classes(self, values: Array) -> Array:
        """For each row, the sum of a value by (group, class) over the row's true classes."""
        truth, values = self._sweeps._truth, np.nan_to_num(values)
        group = 0 if self.sample.group is None else self.sample.group
        if truth.ndim == 1:
            return np.asarray(values[group, truth])
        return np.asarray(sum(values[group, place] * true for place, true in enumerate(truth)))

    @cached_property
    def _micro(self) -> dict[str, AreaFit]:
        positive, scores, pooled = self._sweeps._pooled_rows(self.sample)
        weighed = weighed_rows(positive, scores, pooled, self._sweeps._lower)
        rows = variance.effective_units(np.ones(self._sweeps._truth.shape[-1], bool), self.sample)
        units = Weight(*(np.minimum(side, rows) for side in class_units(weighed, positive, pooled)))
        fits = {}
        for name in AREAS:
            value, influence = linearised(
                name, weighed, units, self.sample.cluster is not None, None
            )
            influence = influence.reshape(len(self._sweeps), -1).sum(axis=0)
            spread = variance.variance(influence, self.sample)
            fits[name] = AreaFit(
                name, value, spread, units, quotient(units.neg, units.pos), influence
            )
        return fits

"""The areas of class scores in blocks. The classes are the groups of a single sort."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from rocsolid.analysis.area_fit import AreaFit
from rocsolid.analysis.class_fit import ClassFit, EveryClass, class_fits
from rocsolid.analysis.design import Design
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.placement import Scored
from rocsolid.results.types import Array
from rocsolid.scatter.design import ScatteredDesign
from rocsolid.scatter.shards import Shards
from rocsolid.scatter.sorting import Lane, Sorting
from rocsolid.scatter.weighed import ScatteredWeighed
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.one_vs_one import OneVsOne, pair_effects


class ScatteredClassFit(ClassFit):
    """Each (class, row) pair is a row of a lane, class after class."""

    sweeps: Shards[ClassSweeps]
    design: ScatteredDesign

    def __init__(
        self, sweeps: Shards[ClassSweeps], outline: ClassSweeps, design: ScatteredDesign
    ) -> None:
        super().__init__(sweeps, len(outline), outline._truth.ndim == 2, design)
        self._lower = outline._lower
        self._pooled_lanes = sweeps.map(
            lambda block, sample: Lane(*block._pooled_rows(sample)), design.samples
        )
        self._lanes = self._pooled_lanes.map(_by_class, sweeps, design.samples)

    def _sorting(self, lanes: Shards[Lane]) -> Sorting:
        return Sorting(lanes, self.design.rows * self.classes, self._lower, traced=True)

    @cached_property
    def by_class_sorting(self) -> Sorting:
        """The pairs by class, then by the design's group, then by score."""
        if self.multilabel:
            return self._sorting(self._lanes)
        return self._sorting(self._lanes.map(_with_shares, self._pairs))

    @cached_property
    def pooled_sorting(self) -> Sorting:
        """The pairs by the design's group, then by score."""
        return self._sorting(self._pooled_lanes)

    def _design_of(self, lanes: Shards[Lane], **changes: Any) -> ScatteredDesign:
        classes, owners = self.classes, self.design.owners
        return replace(
            self.design,
            samples=lanes.map(lambda lane: lane.sample),
            everyone=lanes.map(lambda lane: np.ones(len(lane.positive))),
            owners=owners and owners.map(lambda own: np.tile(own, classes)),
            rows=self.design.rows * classes,
            **changes,
        )

    @cached_property
    def _fits(self) -> tuple[ScatteredWeighed, ScatteredDesign, dict[str, AreaFit]]:
        design = self._design_of(self._lanes, groups=self.classes * self.design.groups)
        weighed = ScatteredWeighed.of(self.by_class_sorting, design.groups)
        return weighed, design, class_fits(weighed, self._lanes.map(_positive), design)

    def _table(self, by_lane_group: Array) -> Array:
        return by_lane_group.reshape(self.classes, -1).T

    def _every_class(self) -> EveryClass:
        weighed, design, fits = self._fits
        tables = {}
        summed = dict[tuple[str, str | None], Any]()
        areas = None
        for name, fit in fits.items():
            tables[name] = fit.with_numbers(map(self._table, fit.numbers()))
            by_support = fit.influence * design.at_rows(weighed.whole.pos)
            summed[name, "macro"] = self._over_classes(fit.influence)
            summed[name, "weighted"] = self._over_classes(by_support)
        if not self.multilabel:
            by_group, effects = pair_effects(weighed.by_shares())
            areas, summed["roc_auc_ovo", None] = self._table(by_group), self._over_classes(effects)
        return EveryClass(tables, self._table(weighed.whole.pos * 1.0), summed, areas)

    def of_class(self, name: str, place: int) -> AreaFit:
        every, classes = self.by_class(name), self.classes
        influence = self._fits[2][name].influence.map(lambda own: own.reshape(classes, -1)[place])
        return every.with_numbers((column[:, place] for column in every.numbers()), influence)

    def _pooled(self) -> tuple[Scored, Any, Design]:
        weighed = ScatteredWeighed.of(self.pooled_sorting, self.design.groups)
        design = self._design_of(self._pooled_lanes, clustered=False)
        return weighed, self._pooled_lanes.map(_positive), design


def _positive(lane: Lane) -> Array:
    return lane.positive


def _by_class(pooled: Lane, sweeps: ClassSweeps, sample: Sample) -> Lane:
    """A pooled lane with groups, and clusters, of its own for each class."""
    classes = np.arange(len(sweeps))[:, None]
    slices = np.zeros(sweeps._truth.shape[-1], np.intp) if sample.group is None else sample.group
    group = classes * sample.groups + slices
    cluster = (
        None if sample.cluster is None else (classes * sample.clusters + sample.cluster).ravel()
    )
    groups = len(classes) * sample.groups
    return pooled._replace(sample=Sample(pooled.sample.weight, cluster, group.ravel(), groups))


def _with_shares(lane: Lane, pairs: OneVsOne) -> Lane:
    return lane._replace(shares=np.tile(pairs.shares(), pairs.support.shape[1]))

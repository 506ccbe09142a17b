"""The Study of rows in blocks."""

import math
from dataclasses import replace

import numpy as np

from rocsolid.analysis.design import Design
from rocsolid.report.dataset import Dataset
from rocsolid.report.options import Options
from rocsolid.report.study import Study
from rocsolid.results.estimate import Estimate
from rocsolid.results.types import Array
from rocsolid.scatter.design import ScatteredDesign
from rocsolid.scatter.evidence import ScatteredEvidence
from rocsolid.scatter.outline import Outline
from rocsolid.scatter.shards import RowsGoneError, Shards
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.registry import Measure

_GONE = Estimate(
    math.nan,
    reason="it needs the rows, which were not kept in memory; name it in require= to have it "
    "worked out with the report",
)


class ScatteredStudy(Study):
    """Answers from the blocks while their Pool is open, and afterwards from the sums taken.

    Args:
        datasets: Blocks that have the same labels, and number their slices alike.
        ids, owners: Each row's id, and its cluster as numbered in all blocks, if it has such.
    """

    def __init__(
        self,
        outline: Outline,
        options: Options,
        datasets: Shards[Dataset],
        ids: Shards[object] | None,
        owners: Shards[Array] | None,
    ) -> None:
        self._datasets = datasets
        self._whole = design = ScatteredDesign(
            samples=datasets.map(lambda data: data.sample),
            everyone=datasets.map(lambda data: np.ones(len(data.truth))),
            groups=1,
            weighted=outline.weighted,
            sampling=outline.sampling,
            clustered=owners is not None,
            owners=owners,
            rows=outline.size,
        )
        if design.clustered:
            outline = replace(outline, cluster_count=int(design.clusters[0]))
        super().__init__(outline, options)
        self.evidence = {
            name: ScatteredEvidence(outline, name, options, datasets, ids, design)
            for name in outline.models
        }

    def _design(self, by: str | None) -> Design:
        if by is None:
            return self._whole
        samples = self._datasets.map(lambda data: data.sample_by(by))
        return replace(
            self._whole,
            samples=samples.kept() if self._whole.clustered else samples,  # Those take a sort.
            groups=len(self.data.slice_values(by)),
        )

    def release(self) -> None:
        """Keep the fits: they hold no rows here, and could not be made again."""

    def detach(self) -> None:
        for evidence in self.evidence.values():
            if isinstance(ranking := evidence.ranking, ClassSweeps):
                ranking.micro(), ranking[ranking.labels[0]]

    def _groups(self, by: str | None) -> int:
        return 1 if by is None else len(self.data.slice_values(by))

    def estimates(self, model: str, measure: Measure, by: str | None = None) -> list[Estimate]:
        try:
            return super().estimates(model, measure, by)
        except RowsGoneError:
            if measure.metric.needs != "counts" or measure.average is None:
                return [_GONE] * self._groups(by)
            values, _ = self.measured(model, by).counts.slopes(
                measure
            )  # Only its interval is lost.
            return [replace(_GONE, value=value) for value in values.tolist()]

    def differences(
        self, a: str, b: str, measure: Measure, by: str | None = None
    ) -> list[tuple[Estimate, float]]:
        try:
            return super().differences(a, b, measure, by)
        except RowsGoneError:
            return [(_GONE, math.nan)] * self._groups(by)

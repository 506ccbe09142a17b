"""Every number of one model, with its interval, for all the rows or for each slice of them."""

from functools import cached_property, partial

import numpy as np

from rocsolid.analysis import area_fit, intervals, outcomes, paired
from rocsolid.analysis.area_fit import AreaFit
from rocsolid.analysis.bounds import Estimates
from rocsolid.analysis.calibration import reliability
from rocsolid.analysis.class_fit import ClassFit
from rocsolid.analysis.count_fit import CountFit
from rocsolid.analysis.design import Design
from rocsolid.analysis.mean_fit import MeanFit, gap_estimates
from rocsolid.analysis.paired import Differences
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.counting import Cells
from rocsolid.kernels.influence import AreaSums
from rocsolid.kernels.placement import Scored
from rocsolid.kernels.ranges import Weight
from rocsolid.report.evidence import Evidence
from rocsolid.report.resampled import needs_bootstrap
from rocsolid.results.estimate import Estimate
from rocsolid.results.table import Table
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.multilabel import is_row_mean
from rocsolid.summaries.probabilities import EVEN_EDGES, Bins
from rocsolid.summaries.registry import Measure
from rocsolid.summaries.sweep import Sweep


class Measured:
    """A model's Evidence, for each group of the rows in `design`."""

    def __init__(self, evidence: Evidence, design: Design) -> None:
        self.evidence, self.design, self._options = evidence, design, evidence.options
        self._areas: dict[str, AreaFit] = {}
        self._joint: dict[str, Cells] = {}

    @cached_property
    def counts(self) -> CountFit:
        """The fit of the predicted classes."""
        rows = self.evidence.blocks.map(
            lambda block, sample: block.predictions._replace(sample=sample), self.design.samples
        )
        return CountFit(self.evidence.confusion, rows, self.design)

    @cached_property
    def _classes(self) -> ClassFit:
        return self.evidence.class_fit(self.design)

    @cached_property
    def _sums(self) -> AreaSums:
        assert isinstance(self.evidence.ranking, Sweep)
        return self.evidence.ranking._area_sums()

    @cached_property
    def _weighed(self) -> tuple[Scored, Weight]:
        weighed = self.evidence.weighed(self.design)
        positive = self.evidence.blocks.rows(lambda block: block.positive)
        return weighed, area_fit.class_units(weighed, positive, self.design)

    def _area(self, measure: Measure, aligned: bool) -> AreaFit:
        ranking = self.evidence.ranking
        name = intervals.area_of(measure)
        if isinstance(ranking, ClassSweeps):
            return intervals.class_area(self._classes, ranking, measure)
        assert ranking is not None
        prevalence = ranking._prevalence
        if not (aligned or self.evidence.aligned or self.design.groups > 1):
            return area_fit.from_sums(name, self._sums, ranking._ranges.total, prevalence)
        if name not in self._areas:
            self._areas[name] = area_fit.from_rows(name, *self._weighed, self.design, prevalence)
        return self._areas[name]

    @cached_property
    def _bins(self) -> Bins:
        return Bins(*self.evidence.blocks.sum(_bin_sums, self.design.samples))

    def reliability(self) -> Table:
        """The binned reliability curve of the first group."""
        return reliability(EVEN_EDGES, self._bins, self._options.prevalence)

    def _is_mean(self, measure: Measure) -> bool:
        """Whether the measure is a mean of a value for each row."""
        if measure.metric.needs == "probabilities" or measure.metric.name == "top_k_accuracy":
            return True
        return self.evidence.data.task == "multilabel" and is_row_mean(measure)

    def _mean(self, measure: Measure) -> MeanFit:
        bins = self._bins if measure.metric.name == "calibration_error" else None
        means = self.evidence.blocks.map(
            partial(Evidence.row_mean, measure=measure, bins=bins), self.design.samples
        )
        return MeanFit.over(means, self.design, self._options.prevalence)

    def closed_form(self, measure: Measure) -> Estimates | None:
        """The metric for each group, unless it needs the bootstrap."""
        self.evidence.check(measure)
        metric, level = measure.metric, self._options.level
        z = self.design.critical(level)
        if metric.name == "calibration_error":
            gaps = self._bins.gaps(self._options.prevalence)
            by_cluster = self._mean(measure) if self.design.clustered else None
            return gap_estimates(metric, gaps, self.counts.units(), z, level, by_cluster)
        if self._is_mean(measure):
            return self._mean(measure).estimates(metric, level)
        if metric.needs == "counts":
            return self.counts.estimates(measure, level)
        if needs_bootstrap(measure):
            return None
        return self._area(measure, False).estimates(metric, level, z)

    def estimates(self, measure: Measure) -> list[Estimate]:
        """The metric for each group."""
        found = self.closed_form(measure)
        return self.evidence.resampled(measure, self.design) if found is None else found.each()

    def by_class(self, measure: Measure) -> list[Estimate]:
        """The metric of each class against the rest, group after group."""
        metric, level = measure.metric, self._options.level
        if metric.needs == "counts":
            return self.counts.by_class(measure, level).each()
        z = np.reshape(self.design.critical(level), (-1, 1))
        return self._classes.by_class(metric.name).estimates(metric, level, z).each()

    def minus(self, other: "Measured", measure: Measure) -> Differences:
        """This model's metric less another's on the same rows, for each group."""
        self.evidence.check(measure)
        other.evidence.check(measure)
        design, level, metric = self.design, self._options.level, measure.metric
        if needs_bootstrap(measure):
            return self.evidence.resampled_difference(other.evidence, measure, design)
        if self._is_mean(measure):
            fits = self._mean(measure), other._mean(measure)
            (first, mine), (second, theirs) = ((fit.value, fit.influence()) for fit in fits)
            unseen = 2 / self.counts.units() ** 2 * metric.rate
        elif metric.needs != "counts":
            areas = self._area(measure, True), other._area(measure, True)
            return paired.of_areas(*areas, design, level).times(metric.high - metric.low)
        elif design.clustered or self.evidence.data.task == "multilabel":
            (first, mine), (second, theirs) = (m.counts.linear(measure) for m in (self, other))
            unseen = paired.unseen_disagreement(self.counts, other.counts, measure)
        else:
            joint = self._joint_cells(other)
            return paired.of_counts(joint, self.counts, other.counts, measure, level)
        with np.errstate(invalid="ignore"):
            difference = first - second
        spread = design.variance(mine - theirs) + unseen
        return paired.normal_test(difference, spread, design.freedom, level, "paired-delta")

    def _joint_cells(self, other: "Measured") -> Cells:
        if (name := other.evidence.name) not in self._joint:
            count = partial(outcomes.joint_cells, classes=self.counts.classes)
            self._joint[name] = self.counts.rows.reduce(
                count, outcomes.merged_cells, other.counts.rows
            )
        return self._joint[name]


def _bin_sums(block: Evidence, sample: Sample) -> object:
    return np.array(block.probabilities(sample).bins)

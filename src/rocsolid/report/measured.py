"""Every number of one model, with its interval, for all the rows or for each slice of them."""

import math
from functools import cached_property

import numpy as np

from rocsolid.analysis import area_fit, intervals, paired, resamplings, variance
from rocsolid.analysis.area_fit import AreaFit
from rocsolid.analysis.bounds import Estimates
from rocsolid.analysis.calibration import reliability
from rocsolid.analysis.class_fit import ClassFit
from rocsolid.analysis.count_fit import CountFit
from rocsolid.analysis.mean_fit import MeanFit, gap_estimates
from rocsolid.analysis.paired import Differences
from rocsolid.inputs.sample import Sample
from rocsolid.kernels.counting import Cells
from rocsolid.kernels.influence import AreaSums, area_sums
from rocsolid.kernels.ordered import OrderedRanges
from rocsolid.kernels.placement import Weighed
from rocsolid.report.evidence import Evidence
from rocsolid.results.estimate import Estimate
from rocsolid.results.table import Table
from rocsolid.results.types import Array
from rocsolid.summaries.aligned import weighed_ranges, weighed_rows
from rocsolid.summaries.class_sweeps import ClassSweeps
from rocsolid.summaries.multilabel import MultilabelConfusion
from rocsolid.summaries.probabilities import Probabilities
from rocsolid.summaries.registry import Measure
from rocsolid.summaries.row_means import RowMean
from rocsolid.summaries.sweep import Sweep

_RESAMPLES = 2000


class Measured:
    """A model's Evidence, for each group of the rows in `sample`."""

    def __init__(self, evidence: Evidence, sample: Sample) -> None:
        self.evidence, self.sample, self._options = evidence, sample, evidence.options
        self._areas: dict[str, AreaFit] = {}
        self._joint: dict[str, Cells] = {}

    @cached_property
    def counts(self) -> CountFit:
        """The fit of the predicted classes."""
        return CountFit(
            self.evidence.confusion, self.evidence.predictions._replace(sample=self.sample)
        )

    @cached_property
    def _classes(self) -> ClassFit:
        assert isinstance(self.evidence.ranking, ClassSweeps)
        return ClassFit(self.evidence.ranking, self.sample)

    @cached_property
    def _sums(self) -> AreaSums:
        sweep = self.evidence.ranking
        assert isinstance(sweep, Sweep)
        return area_sums(sweep._ranges, sweep._ranges.total, sweep._odds)

    @cached_property
    def _weighed(self) -> Weighed:
        evidence = self.evidence
        assert isinstance(evidence.ranking, Sweep) and evidence.model.scores is not None
        ranges = evidence.ranking._ranges
        if self.sample.group is None and evidence.aligned and isinstance(ranges, OrderedRanges):
            return weighed_ranges(ranges)
        return weighed_rows(
            evidence.positive, evidence.model.scores, self.sample, evidence.ranking._lower
        )

    def _area(self, measure: Measure, aligned: bool) -> AreaFit:
        ranking, name, sample = self.evidence.ranking, intervals.area_of(measure), self.sample
        if isinstance(ranking, ClassSweeps):
            return intervals.class_area(self._classes, ranking, measure)
        assert ranking is not None
        if not (aligned or self.evidence.aligned or sample.group is not None):
            return area_fit.from_sums(name, self._sums, ranking._ranges.total, ranking._prevalence)
        if name not in self._areas:
            units = area_fit.class_units(self._weighed, self.evidence.positive, sample)
            self._areas[name] = area_fit.from_rows(
                name, self._weighed, units, sample, ranking._prevalence
            )
        return self._areas[name]

    @cached_property
    def _probabilities(self) -> Probabilities:
        return self.evidence.probabilities(self.sample)

    def reliability(self) -> Table:
        """The binned reliability curve of the first group."""
        rows = self._probabilities
        return reliability(rows.edges, rows.bins, self._options.prevalence)

    def _row_mean(self, measure: Measure) -> RowMean | None:
        """The measure as a mean over rows, if it is one."""
        evidence, metric = self.evidence, measure.metric
        if metric.needs == "probabilities":
            return self._probabilities.row_mean(metric.name, self._options.prevalence)
        if metric.name == "top_k_accuracy" and isinstance(evidence.ranking, ClassSweeps):
            return evidence.ranking._top_k(int(measure.options["k"]), self.sample)
        if metric.needs in ("counts", "label sets") and isinstance(
            evidence.confusion, MultilabelConfusion
        ):
            mean = evidence.confusion._row_mean(measure)
            return mean and mean._replace(sample=self.sample)
        return None

    def closed_form(self, measure: Measure) -> Estimates | None:
        """The metric for each group, unless it needs the bootstrap."""
        self.evidence.check(measure)
        metric, level = measure.metric, self._options.level
        if (mean := self._row_mean(measure)) is not None:
            if metric.name != "calibration_error":
                return MeanFit(mean).estimates(metric, level)
            gaps, noise = self._probabilities.bins.gaps(self._options.prevalence)
            units = self.counts.units()
            return gap_estimates(metric, gaps, noise, units, mean, level)
        if metric.needs in ("counts", "label sets"):
            return self.counts.estimates(measure, level)
        if _needs_bootstrap(measure):
            return None
        return self._area(measure, False).estimates(
            metric, level, variance.critical_value(self.sample, level)
        )

    def estimates(self, measure: Measure) -> list[Estimate]:
        """The metric for each group."""
        if (found := self.closed_form(measure)) is not None:
            return found.each()
        level, rng = self._options.level, self._options.rng
        return [
            intervals.resampled(ranking, measure, level, _RESAMPLES, rng)
            for ranking in map(self.evidence.ranking_of, self._group_rows())
        ]

    def _group_rows(self) -> list[Array | None]:
        if self.sample.group is None:
            return [None]
        edges = np.bincount(self.sample.group).cumsum()[:-1]
        return [*np.split(self.sample.group.argsort(kind="stable"), edges)]

    def by_class(self, measure: Measure) -> list[Estimate]:
        """The metric of each class against the rest, group after group."""
        level = self._options.level
        if measure.metric.needs == "counts":
            return self.counts.by_class(measure, level).each()
        z = np.reshape(variance.critical_value(self.sample, level), (-1, 1))
        return (
            self._classes.by_class(measure.metric.name).estimates(measure.metric, level, z).each()
        )

    def minus(self, other: "Measured", measure: Measure) -> Differences:
        """This model's metric less another's on the same rows, for each group."""
        self.evidence.check(measure)
        other.evidence.check(measure)
        sample, level, metric = self.sample, self._options.level, measure.metric
        if _needs_bootstrap(measure):
            parts = [
                self._resampled_difference(other, measure, rows) for rows in self._group_rows()
            ]
            value, low, high, p_value = np.array(parts).T
            return Differences(value, low, high, p_value, "bootstrap")
        if (
            metric.needs == "counts"
            and sample.cluster is None
            and self.evidence.data.task != "multilabel"
        ):
            return paired.of_counts(
                self._joint_cells(other), self.counts, other.counts, measure, level
            )
        if means := [mean for m in (self, other) if (mean := m._row_mean(measure))]:
            (first, mine), (second, theirs) = (
                (f.value, f.influence()) for f in map(MeanFit, means)
            )
            unseen = 2 / self.counts.units() ** 2 * metric.rate
        elif metric.needs == "counts":
            (first, mine), (second, theirs) = (m.counts.linear(measure) for m in (self, other))
            unseen = paired.unseen_disagreement(self.counts, other.counts, measure)
        else:
            gap = paired.of_areas(
                self._area(measure, True), other._area(measure, True), sample, level
            )
            factor = 2 if metric.name == "gini" else 1
            return gap._replace(
                value=factor * gap.value, low=factor * gap.low, high=factor * gap.high
            )
        with np.errstate(invalid="ignore"):
            difference = first - second
        spread = variance.variance(mine - theirs, sample) + unseen
        return paired.normal_test(
            difference, spread, variance.freedom(sample), level, "paired-delta"
        )

    def _joint_cells(self, other: "Measured") -> Cells:
        if other.evidence.name not in self._joint:
            assert self.counts.rows is not None and other.counts.rows is not None
            cells = paired.joint_cells(self.counts.rows, other.counts.rows, self.counts.classes)
            self._joint[other.evidence.name] = cells
        return self._joint[other.evidence.name]

    def _resampled_difference(
        self, other: "Measured", measure: Measure, rows: Array | None
    ) -> list[float]:
        first, second = (model.evidence.ranking_of(rows) for model in (self, other))
        resampling = resamplings.of_difference(first, second, measure)
        values = resampling.replicates(_RESAMPLES, self._options.rng)
        value = first._value(measure) - second._value(measure)
        low, high = resampling.ends(value, values, self._options.level).tolist()
        beyond = min(np.count_nonzero(values <= 0), np.count_nonzero(values >= 0))
        p_value = min(2 * (beyond + 1) / (np.count_nonzero(values == values) + 1), 1.0)
        return [
            value,
            low,
            high,
            math.nan if low != low else p_value,
        ]


def _needs_bootstrap(measure: Measure) -> bool:
    name = measure.metric.name
    if name == "roc_auc_ovo":
        return measure.average == "weighted"
    return measure.metric.needs == "scores" and name not in area_fit.METHODS
